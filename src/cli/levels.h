// What `lod` and `measure` share: the choice of meshes and clips, the error limit and the table.
#ifndef CLI_LEVELS_H
#define CLI_LEVELS_H

#include "cli/cli.h"

// clang-format off
#define CLI_LEVEL_OPTIONS \
    {"--mesh", "NAME", "use only the meshes that match; may be repeated, like the next three"}, \
    {"--exclude-mesh", "NAME", "leave out the meshes that match"}, \
    {"--clip", "NAME", "take the motion only from the clips that match"}, \
    {"--exclude-clip", "NAME", "take no motion from the clips that match"}, \
    {"--max-error", "MM", "fail if a level's worst error over all frames is larger"}, \
    {"--progress", NULL, "print progress as lines, for another program to read"}, \
    CLI_INPUT_OPTIONS
// clang-format on

// Starts `options` from the defaults. False on bad usage.
bool cli_read_level_options(arguments *args, muster_lod_options *options, float *max_error_mm);

// Takes the JSON of a chain or of a measurement.
void cli_print_levels(cli *call, const json_t *result);

// Rows for a command that can write an engine's folder.
#define CLI_ENGINE_OPTIONS                                                                                   \
    {"--for", "ENGINE", "godot, web, unity or unreal: write a folder that the engine uses as it is"}, {      \
        "--force", NULL, "replace files there that Muster did not make"                                      \
    }

// Leaves `engine` alone without --for.
bool cli_read_engine(arguments *args, muster_engine *engine);

// Prints the path of each of the result's "files", which are in the output folder.
void cli_print_folder(cli *call, const json_t *result);

#endif
