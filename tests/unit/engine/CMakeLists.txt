tilecheck_unit_tests(USES devices/cpu)
target_link_libraries(engine_tests PRIVATE random_flow)
