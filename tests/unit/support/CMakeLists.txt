tilecheck_unit_tests(USES support)
