pkg_check_modules(glfw IMPORTED_TARGET GLOBAL glfw3>=3.3)
pkg_check_modules(epoxy IMPORTED_TARGET GLOBAL epoxy)
if(NOT glfw_FOUND OR NOT epoxy_FOUND OR NOT stb_FOUND)
  message(STATUS "GLFW, libepoxy or stb is missing: muster-view is left out")
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/shaders shaders/*.glsl)
set(shader_rows "")
foreach(shader IN LISTS shaders)
  muster_embed(${shader}.inc ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader})
  string(APPEND shader_rows "{\"${shader}\", (const unsigned char[]){\n#include \"${shader}.inc\"\n0}},\n")
endforeach()
file(CONFIGURE OUTPUT shader_files.inc CONTENT "${shader_rows}")

# The part that a renderer of your own would replace. The tests link it too.
add_library(muster_render STATIC
  camera.c display.c render/frame_buffers.c render/gpu_timer.c render/program.c
  render/vertex_buffer.c render/renderer.c render/resources.c render/textures.c)
target_include_directories(muster_render PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(muster_render PUBLIC muster_program PkgConfig::glfw PkgConfig::epoxy PkgConfig::stb)
pkg_get_variable(epoxy_has_egl epoxy epoxy_has_egl)
if(epoxy_has_egl)
  target_compile_definitions(muster_render PRIVATE VIEW_HAVE_EGL EGL_NO_X11)
endif()

include(GNUInstallDirs)
muster_add_program(muster_view muster-view muster_render)
target_sources(muster_view PRIVATE
  asset_builder.c benchmark.c dressed_levels.c file_scene.c sampled_frame.c main.c options.c viewer.c wardrobe_panel.c
  ui/canvas.c ui/font.c ui/panel.c
  demos/crowd.c demos/equipment.c demos/lod.c demos/outfit.c demos/player.c demos/wrap.c)
set_source_files_properties(asset_builder.c PROPERTIES COMPILE_DEFINITIONS
  "VIEW_SOURCE_SAMPLES=\"${PROJECT_SOURCE_DIR}/assets\";VIEW_INSTALLED_SAMPLES=\"${CMAKE_INSTALL_FULL_DATADIR}/muster/assets\"")
