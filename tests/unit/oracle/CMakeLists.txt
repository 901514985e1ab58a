tilecheck_unit_tests(USES oracle)
