# What the tools need. The runtime needs none of it.

find_package(PkgConfig REQUIRED)

pkg_check_modules(jansson IMPORTED_TARGET jansson)
if(NOT jansson_FOUND)
  message(FATAL_ERROR "The tools need jansson: install it, or pass -DMUSTER_TOOLS=OFF for the runtime alone")
endif()

find_package(meshoptimizer CONFIG)
if(NOT meshoptimizer_FOUND)
  message(FATAL_ERROR "The tools need meshoptimizer: install it, or pass -DMUSTER_TOOLS=OFF for the runtime alone")
endif()

get_target_property(meshoptimizer_type meshoptimizer::meshoptimizer TYPE)
if(meshoptimizer_type STREQUAL "STATIC_LIBRARY")
  enable_language(CXX) # to link its runtime
endif()

pkg_check_modules(zlib IMPORTED_TARGET zlib)
if(NOT zlib_FOUND)
  message(FATAL_ERROR "The tools need zlib: install it, or pass -DMUSTER_TOOLS=OFF for the runtime alone")
endif()

pkg_check_modules(stb IMPORTED_TARGET stb)
if(NOT stb_FOUND)
  message(STATUS "stb is missing: textures pass through, but are not decoded")
endif()

pkg_check_modules(webp IMPORTED_TARGET libwebp)
if(NOT webp_FOUND)
  message(STATUS "libwebp is missing: WebP textures pass through, but are not decoded")
endif()

option(MUSTER_DRACO "Read Draco-compressed glTF, if libdraco is installed" ON)
if(MUSTER_DRACO)
  pkg_check_modules(draco IMPORTED_TARGET draco)
endif()
if(MUSTER_DRACO AND draco_FOUND)
  enable_language(CXX)
else()
  message(STATUS "libdraco is missing or turned off: Draco-compressed glTF is refused")
endif()
