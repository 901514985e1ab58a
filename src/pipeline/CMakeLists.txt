option(TILECHECK_PIPELINE "Build exec and export, which need yaml-cpp and zlib" ON)

if(TILECHECK_PIPELINE)
  find_package(yaml-cpp REQUIRED)
  find_package(ZLIB REQUIRED)
  tilecheck_folder(USES job oracle)
  # Version 0.8 renamed the target.
  target_link_libraries(tilecheck_pipeline PRIVATE ZLIB::ZLIB
    $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
  target_compile_definitions(tilecheck_pipeline PUBLIC TILECHECK_HAS_PIPELINE)
else()
  # `inspect` still writes its starter.
  tilecheck_folder(USES job oracle SOURCES format.cpp write.cpp)
endif()
