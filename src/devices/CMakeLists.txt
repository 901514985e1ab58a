file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tilecheck_folder(USES devices/cpu check devices/vulkan devices/d3d12 dxil kernel SOURCES ${sources})
