tilecheck_unit_tests(USES devices/cpu devices/vulkan)
target_link_libraries(vulkan_tests PRIVATE random_flow)
# With LLVM's optimiser, lavapipe miscompiles one of the programs (baselines/vulkan/loop-exit.comp).
set_property(TEST unit.vulkan APPEND PROPERTY ENVIRONMENT
             GALLIVM_PERF=nopt MESA_SHADER_CACHE_DISABLE=true)
