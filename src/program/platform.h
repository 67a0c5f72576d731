// All that the programs ask of the operating system.
#ifndef PROGRAM_PLATFORM_H
#define PROGRAM_PLATFORM_H

#include <stdbool.h>
#include <stdio.h>

#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
#else
#define PATH_SEPARATORS "/"
#endif

// Sets the process up, and gives main()'s arguments in UTF-8. They last as long as the process.
char **platform_start(int *count, char **words);

// As fopen(), remove() and a rename() that replaces, for UTF-8 paths of any length.
FILE *platform_open(const char *path, bool to_write);
bool platform_remove(const char *path);
bool platform_replace(const char *from, const char *to);

// Whether the stream is a terminal that obeys escape codes.
bool platform_is_terminal(FILE *stream);

#endif
