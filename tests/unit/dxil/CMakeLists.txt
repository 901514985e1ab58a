if(TILECHECK_DXIL)
  tilecheck_unit_tests(USES dxil)
endif()
