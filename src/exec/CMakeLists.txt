# `inspect` needs only the reading of shader files.
set(sources memory_limit.cpp shader_file.cpp)
if(TILECHECK_PIPELINE)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
endif()
tilecheck_folder(USES pipeline devices check compile worker SOURCES ${sources})
