tilecheck_folder(USES program)
target_link_libraries(tilecheck_caps PUBLIC nlohmann_json::nlohmann_json)
