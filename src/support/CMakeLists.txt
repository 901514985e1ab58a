tilecheck_folder()
target_link_libraries(tilecheck_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                      ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES
                            COMPILE_DEFINITIONS TILECHECK_VERSION="${PROJECT_VERSION}")
