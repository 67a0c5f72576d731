if(NOT MUSTER_TOOLS)
  return()
endif()

# The machine's own Blender, which on Debian 12 is the oldest that the add-on supports.
muster_add_script_test(blender_addon test_addon.py ONLY test_installed LABELS slow)

foreach(suite current window)
  muster_add_script_test(blender_${suite} test_addon.py ONLY test_${suite} LABELS slow engines)
  set_property(TEST blender_${suite} APPEND PROPERTY ENVIRONMENT MUSTER_BLENDER=${MUSTER_BLENDER})
endforeach()
add_dependencies(tests_engines blender_addon)
