# For CMAKE_PROJECT_INCLUDE: programs that load no library, and so run on any Linux.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
add_link_options(-static)
