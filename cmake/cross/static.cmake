# For CMAKE_PROJECT_INCLUDE: programs that load no library but the system's own.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
add_link_options(-static)
