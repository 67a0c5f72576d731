// What the subcommands share: arguments, a job, and printing. Results go to standard output, and
// progress, warnings and errors to standard error.
#ifndef CLI_H
#define CLI_H

#include "program/arguments.h"

#include <muster/build.h>

#include <jansson.h>

typedef enum cli_status {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_BAD_USAGE = 2 // the arguments hold the problem, which main() prints
} cli_status;

typedef struct cli cli;

// Every command also takes the common options of main.c, such as --json.
typedef struct cli_command {
    const char *name;
    const char *usage; // what follows the name
    const char *summary;
    const option *options;
    size_t min_operands;
    size_t max_operands;
    cli_status (*run)(cli *call);
} cli_command;

// Each is there once.
typedef struct cli_paths {
    const char **items;
    size_t count, capacity;
} cli_paths;

struct cli {
    const cli_command *command;
    arguments *args;
    uint32_t thread_count;
    muster_job *job;         // prints its warnings and progress
    cli_paths read, written; // `read` has what cli_note_inputs() has taken from the job so far
    bool json;
    bool progress_showing;
};

// Rows for a command that loads a model.
#define CLI_INPUT_OPTIONS                                                                                    \
    {"--clips", "PATH", "add the clips of a file, a folder or a quoted pattern; may be repeated"},           \
        BONE_MAP_OPTION, OUTSIDE_FILES_OPTION

#define CLI_TEXTURES_OPTION                                                                                  \
    {                                                                                                        \
        "--textures", "HOW",                                                                                 \
            "in a .muster: rgba pixels (the default), encoded as PNG or JPEG, or bc with mips"               \
    }

bool cli_read_textures(arguments *args, muster_texture_storage *storage);

// Replaces the call's job by a fresh one, with no warnings yet.
void cli_start_job(cli *call);

bool cli_strings_have(muster_strings strings, const char *text);
bool cli_paths_have(const cli_paths *paths, const char *path);
void cli_note_file(cli *call, cli_paths *paths, const char *path);
void cli_note_inputs(cli *call);

// Obeys --allow-outside-files, and --clips and --bone-map if `with_clips`, which garments and levels do
// without.
muster_model *cli_load_model(cli *call, const char *path, bool with_clips);

// The models that the paths name, each of which may be a folder or a pattern. One that names none gets a
// warning.
muster_strings cli_find_models(cli *call, muster_strings paths);

// The value of --output. NULL, with the usage problem set, if it is missing.
const char *cli_output(cli *call);

// Whether the output has one of the extensions, given as in ".glb, .gltf or .fbx". Sets the usage problem.
bool cli_check_extension(cli *call, const char *output, const char *extensions);

#define CLI_MODEL_EXTENSIONS ".glb, .gltf or .fbx"

// Prints one line of results, with control characters made harmless.
void cli_print(cli *call, const char *format, ...) PRINTF_LIKE(2, 3);

// Prints an error line, and nothing else.
void cli_print_error(cli *call, const char *message);

// Prints the error, as JSON too if that was asked for, and returns CLI_FAILED.
cli_status cli_fail(cli *call, const char *message);

// Prints a result's JSON as text, so that the two cannot disagree.
typedef void cli_printer(cli *call, const json_t *json);

// Saves and destroys the result, which is NULL if its tool failed. Gives its JSON, which has an "error"
// if anything failed, and nothing else unless it is just over --max-error.
json_t *cli_save(cli *call, muster_result *result);

// Prints what cli_save() gave, as JSON or as text, and releases it.
cli_status cli_show(cli *call, json_t *json, cli_printer *print);

// Both of those, which is how most commands end.
cli_status cli_finish(cli *call, muster_result *result, cli_printer *print);

// Prints a value, and releases it.
void cli_print_json(cli *call, json_t *json);

// Prints "Wrote PATH" for each of the result's "files".
void cli_print_files(cli *call, const json_t *json);

// Prints a baked asset's size and levels.
void cli_print_asset_summary(cli *call, const json_t *asset);

void cli_clear_progress(cli *call);

// An object's member: 0 or "" if there is none.
double cli_number(const json_t *object, const char *key);
const char *cli_text(const json_t *object, const char *key);
const char *cli_text_at(const json_t *array, size_t index);

// NULL unless the file is there, and holds an object.
json_t *cli_read_json(const char *path);

#endif
