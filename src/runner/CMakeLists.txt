tilecheck_folder(USES devices diagnosis measure)
target_link_libraries(tilecheck_runner PRIVATE nlohmann_json::nlohmann_json)
