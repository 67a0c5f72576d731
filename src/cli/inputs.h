// The inputs of a batch, and the names of their outputs, which share one folder.
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/cli.h"

typedef struct cli_inputs {
    muster_strings paths; // with folders and patterns expanded, and each once
    const char **names;   // per path: its stem, and where two would be alike, what tells them apart
    bool is_list;         // more than one file was asked for, however many were found
} cli_inputs;

// As cli_find_models(), but a folder or a pattern gives no `<name>@<clip>` that lies beside a model `<name>`.
muster_strings cli_find_characters(cli *call, muster_strings paths);

// Gives the paths their names. If it is false, `problem` says why.
bool cli_name_outputs(arguments *args, cli_inputs *batch, char problem[LINE_BYTES]);

// From the call's operands. If it is false, `problem` says why.
bool cli_find_inputs(cli *call, cli_inputs *batch, char problem[LINE_BYTES]);

#endif
