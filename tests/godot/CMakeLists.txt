if(NOT MUSTER_TOOLS)
  return()
endif()

muster_add_script_test(godot_folder test_folder.py LABELS slow)

# These skip without Godot. They share the project that the first one makes.
set(suites project scripting forward_plus gl_compatibility editor)
foreach(suite IN LISTS suites)
  muster_add_script_test(godot_${suite} test_engine.py ONLY test_${suite} LABELS slow engines)
  set_property(TEST godot_${suite} APPEND PROPERTY ENVIRONMENT MUSTER_GODOT=${MUSTER_GODOT})
  set_tests_properties(godot_${suite} PROPERTIES FIXTURES_REQUIRED godot_project)
endforeach()
set_tests_properties(godot_project PROPERTIES FIXTURES_REQUIRED "" FIXTURES_SETUP godot_project)
if(TARGET godot_demo)
  add_dependencies(tests_engines godot_demo)
endif()
