if(NOT TILECHECK_HAS_VULKAN)
  tilecheck_folder(USES job compile kernel SOURCES absent.cpp)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/absent\\.cpp$")
tilecheck_folder(USES job compile kernel SOURCES ${sources})
target_include_directories(tilecheck_devices_vulkan SYSTEM PRIVATE ${TILECHECK_VULKAN_HEADERS})
