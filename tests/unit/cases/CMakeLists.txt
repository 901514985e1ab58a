tilecheck_unit_tests(USES cases devices/cpu)
