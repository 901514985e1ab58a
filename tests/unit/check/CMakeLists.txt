if(TILECHECK_DXIL AND TILECHECK_PIPELINE)
  tilecheck_unit_tests(USES exec)
endif()
