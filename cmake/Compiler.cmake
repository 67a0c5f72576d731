# How every target of the project is compiled.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT WASI)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

if(MSVC)
  add_compile_options(/W3 /utf-8 $<$<BOOL:${MUSTER_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  set(MUSTER_AVX2_FLAGS /arch:AVX2)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wvla -fno-math-errno $<$<BOOL:${MUSTER_WERROR}>:-Werror>
                      "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wstrict-prototypes;-Wmissing-prototypes>")
  set(MUSTER_AVX2_FLAGS -mavx2 -mfma -mf16c)
endif()

if(APPLE)
  add_compile_definitions(_DARWIN_C_SOURCE)
elseif(UNIX OR WASI)
  add_compile_definitions(_DEFAULT_SOURCE)
endif()

if(MUSTER_SANITIZE)
  add_compile_options(-fsanitize=${MUSTER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MUSTER_SANITIZE})
endif()

# Asks the compiler, since CMAKE_SYSTEM_PROCESSOR misleads in cross and universal builds.
include(CheckCSourceCompiles)
check_c_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main(void) { return 0; }" MUSTER_TARGETS_X86_64)
if(MUSTER_AVX2 AND MUSTER_TARGETS_X86_64)
  add_compile_definitions(MU_HAVE_AVX2)
endif()
if(MUSTER_ASSERTS)
  add_compile_definitions(MU_ASSERTS)
endif()
if(MUSTER_OUTFITS)
  add_compile_definitions(MU_HAVE_OUTFITS)
endif()

# Compiles each source once for each instruction set. See src/base/cpu.h.
function(muster_add_kernel target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT MUSTER_AVX2 OR NOT MUSTER_TARGETS_X86_64)
    return()
  endif()
  foreach(source IN LISTS ARGN)
    string(REGEX REPLACE "\\.c$" "_avx2.c" wrapper ${CMAKE_CURRENT_BINARY_DIR}/${source})
    file(CONFIGURE OUTPUT ${wrapper}
         CONTENT "#define MU_BUILDING_AVX2\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
    target_sources(${target} PRIVATE ${wrapper})
    set_source_files_properties(${wrapper} TARGET_DIRECTORY ${target}
                                PROPERTIES COMPILE_OPTIONS "${MUSTER_AVX2_FLAGS}")
  endforeach()
endfunction()

# muster_add_sources(TARGET [EXCLUDE REGEX]): adds the C files under the current folder. One with "kernel" in its
# name is a kernel, and one that ends in _posix, _windows or _wasi is for that system alone. WASI is POSIX without
# threads.
function(muster_add_sources target)
  cmake_parse_arguments(given "" EXCLUDE "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  if(given_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${given_EXCLUDE})
  endif()
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.c$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.c$")
  endif()
  if(WASI)
    list(FILTER sources EXCLUDE REGEX "thread_posix\\.c$")
  else()
    list(FILTER sources EXCLUDE REGEX "_wasi\\.c$")
  endif()
  foreach(source IN LISTS sources)
    if(source MATCHES kernel)
      muster_add_kernel(${target} ${source})
    else()
      target_sources(${target} PRIVATE ${source})
    endif()
  endforeach()
endfunction()
