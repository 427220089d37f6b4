if(NOMEN_BUILD_PROFILING)
  nomen_test(tools_test SOURCES tools_test.cc)
  add_dependencies(tools_test nomen-load nomen-timer nomend)
endif()
