muster_add_program(muster_cli muster)
muster_add_sources(muster_cli)
target_link_libraries(muster_cli PRIVATE PkgConfig::jansson PkgConfig::zlib)
