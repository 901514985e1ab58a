add_library(random_flow STATIC random_flow.cpp)
target_include_directories(random_flow PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random_flow PUBLIC tilecheck_job)
