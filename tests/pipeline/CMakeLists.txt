if(MUSTER_TOOLS)
  muster_add_script_test(pipeline_batch test_batch.py)
endif()
