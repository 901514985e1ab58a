tilecheck_unit_tests(USES diagnosis)
