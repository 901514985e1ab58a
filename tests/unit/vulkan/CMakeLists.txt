tilecheck_unit_tests(USES devices/cpu devices/vulkan)
target_link_libraries(vulkan_tests PRIVATE random_flow)
