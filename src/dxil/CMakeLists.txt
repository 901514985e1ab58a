option(TILECHECK_DXIL "Read DXIL, which needs LLVM 19" ON)
if(NOT TILECHECK_DXIL)
  tilecheck_folder(USES program SOURCES container.cpp)
  return()
endif()

tilecheck_folder(USES program)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
target_compile_definitions(tilecheck_dxil PUBLIC TILECHECK_HAS_DXIL)
target_include_directories(tilecheck_dxil SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# The static reader alone: loading the shared library would cost more than most commands take.
target_link_libraries(tilecheck_dxil PRIVATE LLVMBitReader)
target_link_options(tilecheck_dxil INTERFACE LINKER:--as-needed)
