# `./dev web` runs the package's own tests.
add_executable(web_native_scene native_scene.c)
set_target_properties(web_native_scene PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(web_native_scene PRIVATE muster)

muster_add_script_test(web_command test_command.py LABELS slow)
