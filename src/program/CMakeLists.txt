# What muster and muster-view share. Its users link the libraries, in the form that suits them.
add_library(muster_program STATIC)
muster_add_sources(muster_program)
target_link_libraries(muster_program PUBLIC $<$<BOOL:${UNIX}>:m>)
