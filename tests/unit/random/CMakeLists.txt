tilecheck_unit_tests(USES random)
