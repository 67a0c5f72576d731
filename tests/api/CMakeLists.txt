if(MUSTER_TOOLS)
  muster_add_test(api SOURCES test_api.c inputs.c)
  muster_add_test(api_failures SOURCES test_failures.c inputs.c)
endif()
