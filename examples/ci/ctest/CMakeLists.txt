cmake_minimum_required(VERSION 3.18)
project(driver_tests NONE)
enable_testing()

set(TILECHECK_ARGS "--device;vulkan" CACHE STRING "What to run, and on which device")

include(Tilecheck.cmake)
tilecheck_add_tests(linalg SHARDS 4 BASELINE known-failures.csv ARGS ${TILECHECK_ARGS})
