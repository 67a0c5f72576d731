muster_add_test(gltf_model SOURCES test_model.c)
foreach(name reading bad_files writing levels clip_files obj sizes)
  muster_add_script_test(gltf_${name} test_${name}.py)
endforeach()
foreach(name extensions real_files three)
  muster_add_script_test(gltf_${name} test_${name}.py LABELS slow)
endforeach()

# A locale with a decimal comma, since few machines have one installed. Without it that test skips.
find_program(localedef localedef)
if(localedef)
  execute_process(COMMAND ${localedef} --force -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
                  OUTPUT_QUIET ERROR_QUIET)
  set_property(TEST gltf_model APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()
