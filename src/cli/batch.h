// The inputs of a batch, and the names of their outputs, which share one folder.
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "cli/cli.h"

typedef struct cli_batch {
    muster_strings paths; // with folders and patterns expanded, and each once
    const char **names;   // per path: its stem, and where two would be alike, what tells them apart
    bool is_list;         // more than one file was asked for, however many were found
} cli_batch;

// From the call's operands. If it is false, `problem` says why.
bool cli_plan_batch(cli *call, cli_batch *batch, char problem[LINE_BYTES]);

#endif
