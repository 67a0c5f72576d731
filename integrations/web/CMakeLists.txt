# muster.wasm: the public functions that the package calls, and an allocator. dev.sh builds it as MinSizeRel.
muster_list_functions(muster.h public_functions)
file(GLOB sources CONFIGURE_DEPENDS src/*.ts)
list(FILTER sources EXCLUDE REGEX "/abi\\.ts$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(functions)
foreach(source IN LISTS sources)
  file(READ ${source} text)
  foreach(name IN LISTS public_functions)
    if(text MATCHES "\\.${name}[^a-z_]")
      list(APPEND functions ${name})
    endif()
  endforeach()
endforeach()
list(APPEND functions malloc free)
list(TRANSFORM functions PREPEND LINKER:--export=)

add_executable(muster_wasm host.c $<TARGET_OBJECTS:muster_objects>)
set_target_properties(muster_wasm PROPERTIES OUTPUT_NAME muster SUFFIX .wasm)
# Under 2 GiB, an address is the same number signed and unsigned.
target_link_options(muster_wasm PRIVATE -mexec-model=reactor ${functions}
                    LINKER:--strip-all,--compress-relocations,--max-memory=2147418112)

if(NOT CMAKE_BUILD_TYPE STREQUAL MinSizeRel)
  return()
endif()

function(muster_compile_with pattern)
  get_target_property(sources muster_objects SOURCES)
  list(FILTER sources INCLUDE REGEX "/(${pattern})\\.c$")
  set_source_files_properties(${sources} TARGET_DIRECTORY muster_objects PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

# The download matters, so only what runs for every character is built for speed. The other kernels are a third
# smaller if the compiler chooses what to inline.
target_compile_options(muster_objects PRIVATE -Oz -fno-vectorize -fno-slp-vectorize)
muster_compile_with("kernel_ik" -Dalways_inline=)
muster_compile_with("follow_kernel|skin_kernel" -Os -Dalways_inline=)
muster_compile_with("kernel_sample|kernel_compose" -O2 -fslp-vectorize)
muster_compile_with("cull_kernel|visibility|posing|grouping|instances" -Os)
