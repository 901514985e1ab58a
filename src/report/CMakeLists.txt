tilecheck_folder(USES runner)
target_link_libraries(tilecheck_report PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(tilecheck_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The page, its style and its script become one string in the program.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             page/page.html page/page.css page/page.js)
file(READ page/page.html page)
file(READ page/page.css style)
file(READ page/page.js script)
string(REPLACE "@style@" "${style}" page "${page}")
string(REPLACE "@script@" "${script}" page "${page}")
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
