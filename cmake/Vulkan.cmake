# Looks for Vulkan headers and a shared glslang that know cooperative vectors and FP8, and sets
# TILECHECK_HAS_VULKAN. Nothing is linked: the program loads the Vulkan loader and glslang when a
# Vulkan device is opened, so that no other command needs them or waits for them.

option(TILECHECK_VULKAN "Build the Vulkan device, if its packages are found" ON)
set(TILECHECK_VULKAN_PREFIX "" CACHE PATH "Where recent Vulkan headers and glslang are installed")
set(TILECHECK_HAS_VULKAN OFF)
if(NOT TILECHECK_VULKAN OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(STATUS "Building without the Vulkan device")
  return()
endif()

find_path(vulkan_include vulkan/vulkan_core.h HINTS ${TILECHECK_VULKAN_PREFIX}/include NO_CACHE)
find_path(glslang_include glslang/build_info.h HINTS ${TILECHECK_VULKAN_PREFIX}/include NO_CACHE)
find_library(glslang_library libglslang.so HINTS ${TILECHECK_VULKAN_PREFIX}/lib NO_CACHE)
if(vulkan_include AND glslang_include AND glslang_library)
  file(STRINGS ${vulkan_include}/vulkan/vulkan_core.h knows_fp8 REGEX "define VK_EXT_shader_float8 ")
  file(STRINGS ${glslang_include}/glslang/build_info.h line REGEX "define GLSLANG_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" glslang_major "${line}")
endif()
if(NOT knows_fp8 OR glslang_major LESS 16)
  message(NOTICE "Building without the Vulkan device: it needs Vulkan headers 1.4.317 and a shared "
                 "glslang 16, or later ones. TILECHECK_VULKAN_PREFIX says where they are.")
  return()
endif()
set(TILECHECK_HAS_VULKAN ON)

# The headers are linked apart, so that no other package of the prefix hides the system's.
set(TILECHECK_VULKAN_HEADERS ${PROJECT_BINARY_DIR}/vulkan-include)
file(MAKE_DIRECTORY ${TILECHECK_VULKAN_HEADERS})
file(CREATE_LINK ${vulkan_include}/vulkan ${TILECHECK_VULKAN_HEADERS}/vulkan SYMBOLIC)
file(CREATE_LINK ${vulkan_include}/vk_video ${TILECHECK_VULKAN_HEADERS}/vk_video SYMBOLIC)
file(CREATE_LINK ${glslang_include}/glslang ${TILECHECK_VULKAN_HEADERS}/glslang SYMBOLIC)

if(TILECHECK_VULKAN_PREFIX)
  # In the build tree the prefix gives the loader, glslang, and the newer C++ library that its
  # validation layer needs. An installed program takes glslang along, and uses the system's loader.
  include(GNUInstallDirs)
  set(private_libraries ${CMAKE_INSTALL_LIBDIR}/tilecheck)
  file(RELATIVE_PATH from_program /${CMAKE_INSTALL_BINDIR} /${private_libraries})
  list(APPEND CMAKE_BUILD_RPATH ${TILECHECK_VULKAN_PREFIX}/lib)
  list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${from_program}")
  install(DIRECTORY ${TILECHECK_VULKAN_PREFIX}/lib/ DESTINATION ${private_libraries} FILES_MATCHING
          REGEX "/libglslang[^/]*\\.so\\.[0-9.]+$" REGEX "/libSPIRV-Tools(-opt)?\\.so$"
          REGEX "/lib/[^./]+$" EXCLUDE)
endif()
