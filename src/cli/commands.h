// The subcommands, in the order of the help. Each has a file of its own.
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/cli.h"

extern const cli_command cli_inspect;
extern const cli_command cli_lod;
extern const cli_command cli_batch;
extern const cli_command cli_measure;
extern const cli_command cli_bake;
extern const cli_command cli_pose;
extern const cli_command cli_bench;
extern const cli_command cli_wrap;
extern const cli_command cli_dress;
extern const cli_command cli_wardrobe;
extern const cli_command cli_check;
extern const cli_command cli_convert;

#endif
