# The add-on, assembled in godot/addons/muster under the build folder. Godot itself writes the C header.
set(MUSTER_GODOT "" CACHE FILEPATH "The path of Godot 4.6 or later; without it the add-on is not built")
if(NOT EXISTS "${MUSTER_GODOT}")
  if(MUSTER_GODOT)
    message(WARNING "There is no ${MUSTER_GODOT}, so the Godot add-on is not built")
    set(MUSTER_GODOT "" CACHE FILEPATH "Godot 4.6 or later" FORCE)
  endif()
  return()
endif()

execute_process(COMMAND ${MUSTER_GODOT} --headless --quiet --dump-gdextension-interface
                WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

set(addon ${PROJECT_BINARY_DIR}/godot/addons/muster)
string(TOLOWER ${CMAKE_SYSTEM_NAME}.${CMAKE_SYSTEM_PROCESSOR} platform)
string(REPLACE amd64 x86_64 platform ${platform})
add_library(muster_godot MODULE)
muster_add_sources(muster_godot)
target_include_directories(muster_godot SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(muster_godot PRIVATE muster)
target_link_options(muster_godot PRIVATE $<$<BOOL:${MINGW}>:-static>)
muster_export_only(muster_godot muster_godot_init)
set_target_properties(muster_godot PROPERTIES PREFIX lib OUTPUT_NAME muster_godot.${platform}
                                              LIBRARY_OUTPUT_DIRECTORY ${addon}/bin)

add_custom_target(godot_addon ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/addons/muster ${addon}
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${addon}
  DEPENDS muster_godot)

if(NOT MUSTER_TOOLS)
  return()
endif()

# The demo makes that folder a project. Its assets are made once: delete godot/baked to make them again.
set(baked ${PROJECT_BINARY_DIR}/godot/baked)
set(samples ${PROJECT_SOURCE_DIR}/assets)
add_custom_command(OUTPUT ${baked}/wardrobe.muster COMMENT "Baking the Godot demo's assets" VERBATIM
  COMMAND muster_cli lod ${samples}/guard.glb --auto --for godot -o ${baked}/guard
  COMMAND muster_cli bake ${baked}/guard/guard.glb --controller ${samples}/guard.controller.json -o ${baked}/guard.muster
  COMMAND muster_cli lod ${samples}/sword.glb ${samples}/shield.glb --level 0.4 --level 0.1 -o items
  COMMAND muster_cli bake items/sword.glb -o ${baked}/sword.muster
  COMMAND muster_cli bake items/shield.glb -o ${baked}/shield.muster
  COMMAND muster_cli bake ${samples}/guard.wardrobe.json -o ${baked}/wardrobe.muster)
add_custom_target(godot_demo
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/demo ${PROJECT_BINARY_DIR}/godot
  DEPENDS ${baked}/wardrobe.muster)
add_dependencies(godot_demo godot_addon)
