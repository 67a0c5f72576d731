// Comparing paths, however they are spelled, and whether or not their files have been built yet.
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "program/arguments.h"

bool path_is_absolute(const char *path);

// Absolute, with links followed, '/' between its parts and none at its end. The comparisons below take
// such paths, and ignore case, as some file systems do.
const char *path_resolve(arguments *args, const char *path);

// The same for the folder that holds the file.
const char *path_resolve_folder(arguments *args, const char *file);

// Whether the path is the folder, or anywhere below it.
bool path_is_within(const char *path, const char *folder);

// Neither `*` nor `?` stands for a separator.
bool path_matches(const char *path, const char *pattern);

#endif
