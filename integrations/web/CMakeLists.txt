# muster.wasm: the runtime's public functions and an allocator, with no glue of its own.
muster_list_functions(muster.h functions)
list(APPEND functions malloc free)
list(TRANSFORM functions PREPEND LINKER:--export=)

add_executable(muster_wasm $<TARGET_OBJECTS:muster_objects>)
set_target_properties(muster_wasm PROPERTIES OUTPUT_NAME muster SUFFIX .wasm LINKER_LANGUAGE C)
# Under 2 GiB, an address is the same number signed and unsigned.
target_link_options(muster_wasm PRIVATE -mexec-model=reactor LINKER:--strip-all,--compress-relocations,--max-memory=2147418112
                    ${functions})

# The download matters, so only the code that runs for every character is built for speed.
if(CMAKE_BUILD_TYPE STREQUAL MinSizeRel)
  get_target_property(sources muster_objects SOURCES)
  list(FILTER sources INCLUDE REGEX "/(kernel_(sample|compose)|[a-z]+_kernel|visibility|posing|grouping|instances)\\.c$")
  set_source_files_properties(${sources} TARGET_DIRECTORY muster_objects PROPERTIES COMPILE_OPTIONS -O2)
endif()
