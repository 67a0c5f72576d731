// All that the programs ask of the operating system.
#ifndef PROGRAM_PLATFORM_H
#define PROGRAM_PLATFORM_H

#include "program/support.h"

#include <stdbool.h>
#include <stdint.h>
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

bool platform_exists(const char *path);

// The absolute path, with links followed and '/' between its parts. False if there is no such file or folder.
bool platform_resolve(const char *path, char resolved[LINE_BYTES]);

// Those that a file at the path would need. One that cannot be made shows when the file is opened.
void platform_make_folders(const char *path);

uint32_t platform_processor_count(void);

#define PLATFORM_MAX_PROCESSES 64 // as many as Windows waits for at once

typedef intptr_t platform_process;

typedef struct platform_launch {
    const char *const *words; // after the program's name; they end with NULL
    const char *folder;       // to run in, or ""
    const char *output;       // files for its two streams
    const char *errors;
} platform_launch;

// Starts this program again. False, with errno set, on failure.
bool platform_run_self(const platform_launch *launch, platform_process *process);

// Returns the index of one that has ended.
size_t platform_wait_for_any(const platform_process *processes, size_t count);

// Whether the stream is a terminal that obeys escape codes.
bool platform_is_terminal(FILE *stream);

#endif
