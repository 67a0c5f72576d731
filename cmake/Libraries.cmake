# The static and the shared form of each library, and the programs that use them.

# A library's sources go into <name>_objects, so that both forms compile once. The tests link the static
# form, where they can reach internal functions.
function(muster_add_library name)
  add_library(${name}_objects OBJECT)
  target_link_libraries(${name}_objects PUBLIC Threads::Threads $<$<BOOL:${UNIX}>:m>)
  add_library(${name} STATIC)
  add_library(Muster::${name} ALIAS ${name})
  target_link_libraries(${name} PUBLIC $<BUILD_INTERFACE:${name}_objects>
                        INTERFACE $<INSTALL_INTERFACE:Threads::Threads> $<INSTALL_INTERFACE:$<$<BOOL:${UNIX}>:m>>)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# The functions of the headers that an umbrella header includes.
function(muster_list_functions umbrella result)
  set(folder ${PROJECT_SOURCE_DIR}/include)
  file(READ ${folder}/muster/${umbrella} text)
  string(REGEX MATCHALL "muster/[a-z_]+\\.h" headers "${text}")
  set(functions)
  foreach(header IN LISTS headers ITEMS muster/${umbrella})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${header})
    file(READ ${folder}/${header} text)
    string(REGEX MATCHALL "\nMUSTER_API[^(;]*\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*[ *\n](muster_[a-z0-9_]+)\\($" "\\1")
    list(APPEND functions ${declarations})
  endforeach()
  set(${result} ${functions} PARENT_SCOPE)
endfunction()

# An export list, and not dllexport, lets one set of objects serve the static library on Windows too.
function(muster_export_only target functions)
  set(file ${PROJECT_BINARY_DIR}/${target}.exports)
  if(WIN32)
    list(JOIN functions "\n" lines)
    file(CONFIGURE OUTPUT ${file}.def CONTENT "EXPORTS\n${lines}\n")
    target_sources(${target} PRIVATE ${file}.def)
    return()
  endif()
  if(APPLE)
    list(JOIN functions "\n_" lines)
    file(CONFIGURE OUTPUT ${file} CONTENT "_${lines}\n")
    target_link_options(${target} PRIVATE LINKER:-exported_symbols_list,${file})
  else()
    list(JOIN functions ";\n" lines)
    file(CONFIGURE OUTPUT ${file} CONTENT "{ global:\n${lines};\nlocal: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${file})
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${file})
endfunction()

# Further arguments are object libraries whose internal functions it uses.
function(muster_add_shared_library name umbrella)
  add_library(${name}_shared SHARED)
  add_library(Muster::${name}_shared ALIAS ${name}_shared)
  target_link_libraries(${name}_shared PRIVATE ${name}_objects ${ARGN})
  target_include_directories(${name}_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${name}_shared PROPERTIES OUTPUT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0)
  if(MSVC) # where the import library would have the static one's name
    set_target_properties(${name}_shared PROPERTIES ARCHIVE_OUTPUT_NAME ${name}_shared)
  endif()
  muster_list_functions(${umbrella} functions)
  muster_export_only(${name}_shared "${functions}")
endfunction()

# A program links the shared libraries if they are built, so that the linker keeps it to the public API.
function(muster_add_program target name)
  add_executable(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(${target} PRIVATE ${ARGN} muster_program
                        muster_build$<$<BOOL:${MUSTER_SHARED_LIBRARIES}>:_shared>)
endfunction()
