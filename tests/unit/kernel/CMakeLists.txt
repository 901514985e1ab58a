tilecheck_unit_tests(USES kernel)
