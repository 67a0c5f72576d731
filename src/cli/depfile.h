// A rule in Make's syntax, which Ninja reads too, that says what a command's output came from.
#ifndef CLI_DEPFILE_H
#define CLI_DEPFILE_H

#include "cli/cli.h"

// The target is the first file that the command wrote. False, with an error printed, on failure.
bool cli_write_depfile(cli *call, const char *path);

#endif
