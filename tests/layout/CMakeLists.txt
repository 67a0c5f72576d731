muster_add_script_test(layout test_layout.py)

# Every internal header in one unit, so that no two may define one name. The vector layer's back ends
# exclude each other, and come in through simd.h.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
     ${PROJECT_SOURCE_DIR}/src/base/*.h ${PROJECT_SOURCE_DIR}/src/runtime/*.h ${PROJECT_SOURCE_DIR}/src/tools/*.h)
list(FILTER headers EXCLUDE REGEX "^base/simd/(avx2|sse2|neon|simd128|scalar|portable)")
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
list(JOIN headers "" includes)
file(CONFIGURE OUTPUT all_headers.c CONTENT "${includes}")
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.c)
target_link_libraries(all_headers PRIVATE muster_build)
