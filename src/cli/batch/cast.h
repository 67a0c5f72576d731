// A settings file: a cast of characters, with options for all and for each. docs/pipeline.md has the format.
#ifndef CLI_BATCH_CAST_H
#define CLI_BATCH_CAST_H

#include "cli/cli.h"

#define CAST_MAX_STEPS 2

// One run of a command, in the settings file's folder.
typedef struct cast_step {
    const char *command;
    muster_strings words; // that follow the command's name
} cast_step;

typedef struct cast_member {
    const char *name; // of its outputs
    const char *file;
    cast_step steps[CAST_MAX_STEPS]; // in order
    size_t step_count;
    size_t *needs; // the indices of the members whose outputs it reads
    size_t need_count;
} cast_member;

// Paths are as the file has them, from `folder`. All of it lasts as long as the call's arguments.
typedef struct cast {
    const char *folder; // the settings file's, with its last separator; or ""
    const char *output;
    cast_member *members;
    size_t count;
} cast;

// If it is false, the arguments' `problem` says why.
bool cast_read(cli *call, const char *path, cast *all);

// The same path, from the working folder.
const char *cast_path(cli *call, const cast *all, const char *path);

#endif
