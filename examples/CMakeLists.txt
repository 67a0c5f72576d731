# Builds within Muster's tree, or on its own against an installed Muster.
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET Muster::muster)
  project(MusterExamples LANGUAGES C)
  find_package(Muster REQUIRED)
endif()

foreach(name crowd ik layers outfit ragdoll rewind riders server)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE Muster::muster)
endforeach()
