tilecheck_unit_tests(USES program)
