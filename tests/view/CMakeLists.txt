if(NOT MUSTER_TOOLS)
  return()
endif()

muster_add_test(attach SOURCES test_attach.c)

if(NOT TARGET muster_view)
  return()
endif()

muster_add_test(view_gpu SOURCES test_gpu.c)
target_link_libraries(test_view_gpu PRIVATE muster_render muster_program muster_build)
muster_add_script_test(view_file test_file.py)
muster_add_script_test(view_textures test_textures.py)
muster_add_script_test(view_demos test_demos.py LABELS slow)
muster_add_script_test(view_window test_window.py)
muster_add_script_test(view_wardrobe test_wardrobe.py LABELS slow)

# Mesa's software renderer gives the same pixels everywhere. It keeps memory until the process ends.
set_property(TEST view_gpu view_file view_textures view_demos view_window view_wardrobe APPEND PROPERTY ENVIRONMENT
  LIBGL_ALWAYS_SOFTWARE=1 MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR} ASAN_OPTIONS=detect_leaks=0)
