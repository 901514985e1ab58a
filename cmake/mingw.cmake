# Cross-compiles for 64-bit Windows with Debian's MinGW:
#   cmake -B build/windows --toolchain cmake/mingw.cmake
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
# The other variant has no std::thread.
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CXX_FLAGS_INIT -Wa,-mbig-obj)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# Debian has no MinGW build of LLVM, yaml-cpp or GoogleTest.
foreach(part IN ITEMS DXIL PIPELINE TESTS)
  set(TILECHECK_${part} OFF CACHE BOOL "")
endforeach()

# The other libraries need only their headers, so the host's will do. They are linked into a folder
# of their own, because the rest of /usr/include is for Linux.
function(borrow_from_host package target folder)
  set(include ${CMAKE_BINARY_DIR}/host_headers)
  file(MAKE_DIRECTORY ${include})
  file(CREATE_LINK /usr/include/${folder} ${include}/${folder} SYMBOLIC)
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}Config.cmake "
    if(NOT TARGET ${target})
      add_library(${target} INTERFACE IMPORTED GLOBAL)
      target_include_directories(${target} INTERFACE \"${include}\")
      ${ARGN}
    endif()")
endfunction()

borrow_from_host(Boost Boost::headers boost)
borrow_from_host(CLI11 CLI11::CLI11 CLI)
borrow_from_host(nlohmann_json nlohmann_json::nlohmann_json nlohmann)
# One file keeps all of fmt's functions, which spares every other file from compiling them.
borrow_from_host(fmt fmt::fmt fmt [[
  file(CONFIGURE OUTPUT fmt.cpp CONTENT "#include <fmt/format.h>\n")
  add_library(fmt_functions STATIC ${CMAKE_CURRENT_BINARY_DIR}/fmt.cpp)
  target_compile_options(fmt_functions PRIVATE -DFMT_HEADER_ONLY -fkeep-inline-functions -O0)
  target_include_directories(fmt_functions SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/host_headers)
  target_link_libraries(fmt::fmt INTERFACE fmt_functions)]])
