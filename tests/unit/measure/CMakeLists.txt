tilecheck_unit_tests(USES measure)
