add_library(idle_driver MODULE idle_driver.cpp)
target_include_directories(idle_driver SYSTEM PRIVATE ${TILECHECK_VULKAN_HEADERS})
target_link_libraries(idle_driver PRIVATE tilecheck_options ${CMAKE_DL_LIBS})
target_compile_options(idle_driver PRIVATE -O0)
file(GENERATE OUTPUT idle_driver.json CONTENT [[
{"file_format_version": "1.0.1",
 "ICD": {"api_version": "1.4.0", "library_path": "$<TARGET_FILE:idle_driver>"}}
]])
