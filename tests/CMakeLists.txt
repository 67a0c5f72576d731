# Labels:
#   slow     left out under the sanitizers, unless named: real characters, outside programs, long runs
#   threads  also run under ThreadSanitizer
#   outfits  also run with -DMUSTER_OUTFITS=OFF
#   engines  run by `./dev engines` alone, which finds the engines that they need
# Every other C test also gets the label `portable`, and runs on the targets of `./dev cross`.
# A test that needs the real characters finds them in MUSTER_SHARED, and skips if they are absent.
set(MUSTER_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Real characters and the independent judge")

find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET GLOBAL cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_subdirectory(support)

function(muster_set_up_test name labels)
  set(scratch ${PROJECT_BINARY_DIR}/scratch/${name})
  file(MAKE_DIRECTORY ${scratch})
  set_tests_properties(${name} PROPERTIES
    LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 600 WORKING_DIRECTORY ${scratch}
    ENVIRONMENT "MUSTER_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};MUSTER_SHARED=${MUSTER_SHARED};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests;PYTHONDONTWRITEBYTECODE=1")
endfunction()

# muster_add_test(NAME SOURCES a.c... [LABELS ...]): a cmocka program, run in a scratch folder of its own.
function(muster_add_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LABELS" ${ARGN})
  add_executable(test_${name} ${test_SOURCES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
  if(NOT "slow" IN_LIST test_LABELS AND NOT name MATCHES "^view_")
    list(APPEND test_LABELS portable)
  endif()
  muster_set_up_test(${name} "${test_LABELS}")
  foreach(label IN LISTS test_LABELS)
    add_dependencies(tests_${label} test_${name})
  endforeach()
endfunction()

# muster_add_script_test(NAME SCRIPT [ONLY PATTERN] [LABELS ...]): a unittest script that ends in
# support.harness.main(), or those of its tests that match.
function(muster_add_script_test name script)
  cmake_parse_arguments(test "" "ONLY" "LABELS" ${ARGN})
  add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script} -k "*${test_ONLY}*")
  muster_set_up_test(${name} "${test_LABELS}")
endfunction()

foreach(label slow threads outfits engines portable)
  add_custom_target(tests_${label})
  if(MUSTER_TOOLS)
    add_dependencies(tests_${label} muster_cli)
  endif()
endforeach()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  if(NOT folder MATCHES "/support$")
    add_subdirectory(${folder})
  endif()
endforeach()
