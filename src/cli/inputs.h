// Loading a model in the same way for every command.
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/cli.h"
#include "tools/model/model.h"

// Rows for a command's options.
#define CLI_CLIPS_OPTION                                                                                     \
    { "--clips", "FILE", "add this file's clips, matched by bone name; may be repeated" }
#define CLI_OUTSIDE_FILES_OPTION                                                                             \
    { "--allow-outside-files", NULL, "read linked files from outside the model's or wardrobe's folder" }
#define CLI_INPUT_OPTIONS CLI_CLIPS_OPTION, CLI_OUTSIDE_FILES_OPTION

// What both options ask for. False if memory ran out.
bool cli_load_options(cli *call, muster_load_options *options);

// Obeys both options. On NULL, return cli_fail(); otherwise free it with muster_model_destroy().
mu_model *cli_load_model(cli *call, const char *path);

// The same without --clips, for a command's further inputs: garments, parts and levels.
mu_model *cli_load_model_alone(cli *call, const char *path);

#endif
