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

// Whether the stream is a terminal that obeys escape codes.
bool platform_is_terminal(FILE *stream);

#endif
