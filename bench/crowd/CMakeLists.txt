if(NOT MUSTER_TOOLS)
  return()
endif()

set(MUSTER_OZZ "" CACHE PATH "An installed ozz-animation 0.16, for the crowd benchmark to compare with")

add_library(bench_crowd_support STATIC inputs.c)
target_link_libraries(bench_crowd_support PUBLIC muster_build)

add_executable(bench_town town.c)
add_executable(bench_crowd main.c posing.c skinning.c peer_rig.c)
target_link_libraries(bench_town PRIVATE bench_crowd_support)
target_link_libraries(bench_crowd PRIVATE bench_crowd_support)

if(NOT MUSTER_OZZ)
  target_sources(bench_crowd PRIVATE peer_absent.c)
  return()
endif()

enable_language(CXX)
target_sources(bench_crowd PRIVATE peer_ozz.cpp)
set_source_files_properties(peer_ozz.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-Wno-ignored-attributes")
target_compile_features(bench_crowd PRIVATE cxx_std_17)
target_include_directories(bench_crowd SYSTEM PRIVATE ${MUSTER_OZZ}/include)
foreach(part animation_offline animation geometry base)
  find_library(ozz_${part} NAMES ozz_${part} ozz_${part}_r PATHS ${MUSTER_OZZ}/lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
  target_link_libraries(bench_crowd PRIVATE ${ozz_${part}})
endforeach()
