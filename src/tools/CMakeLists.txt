muster_add_sources(muster_build_objects)
target_link_libraries(muster_build_objects PUBLIC PkgConfig::jansson PkgConfig::zlib meshoptimizer::meshoptimizer)
target_link_libraries(muster_build PUBLIC muster)

if(stb_FOUND)
  target_link_libraries(muster_build_objects PUBLIC PkgConfig::stb)
  target_compile_definitions(muster_build_objects PUBLIC MU_HAVE_STB)
endif()

if(stb_FOUND AND webp_FOUND)
  target_link_libraries(muster_build_objects PUBLIC PkgConfig::webp)
  target_compile_definitions(muster_build_objects PUBLIC MU_HAVE_WEBP)
endif()

if(MUSTER_DRACO AND draco_FOUND)
  target_sources(muster_build_objects PRIVATE io/gltf/draco.cpp)
  set_target_properties(muster_build_objects PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(muster_build_objects PUBLIC PkgConfig::draco)
  target_compile_definitions(muster_build_objects PUBLIC MU_HAVE_DRACO)
endif()

# Users install the Unity script as one file.
include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(unity_sections SetUp.cs UnityCheck.cs Chain.cs Json.cs Takes.cs Surface.cs Check.cs)
list(TRANSFORM unity_sections PREPEND ${PROJECT_SOURCE_DIR}/integrations/unity/)
muster_embed(unity_script.inc ${unity_sections})
muster_embed(godot_script.inc ${PROJECT_SOURCE_DIR}/integrations/godot/import/muster_levels.gd)
set_source_files_properties(pipeline/engine_unity.c pipeline/engine_godot.c TARGET_DIRECTORY muster_build_objects
                            PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
