// What the subcommands share: arguments, a job, and printing. Results go to standard output, and
// progress, warnings and errors to standard error.
#ifndef CLI_H
#define CLI_H

#include "tools/support/job.h"

#include <jansson.h>

typedef enum cli_status {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_BAD_USAGE = 2
} cli_status;

typedef struct cli_option {
    const char *name;  // "--output"; "-o" stands for it
    const char *value; // the value's name in the help, or NULL for a flag
    const char *help;
} cli_option;

typedef struct cli_given {
    const cli_option *option;
    const char *value;
} cli_given;

typedef struct cli cli;

// Every command also takes --help, --json and --threads.
typedef struct cli_command {
    const char *name;
    const char *usage; // what follows the name
    const char *summary;
    const cli_option *options; // ends with an empty one
    size_t min_operands;
    size_t max_operands;
    cli_status (*run)(cli *call);
} cli_command;

struct cli {
    const cli_command *command;
    muster_job *job; // prints its warnings and progress
    mu_arena arena;  // cleared when the command returns
    MU_LIST(const char *) operands;
    MU_LIST(cli_given) given;
    bool json;
    bool progress_showing;
};

bool cli_parse(cli *call, int count, char **arguments);
void cli_print_help(const cli_command *command);

bool cli_has(const cli *call, const char *name);

// The last value given, or NULL.
const char *cli_value(const cli *call, const char *name);

// Every value of a repeated option, in order. NULL, with a count of zero, if memory ran out.
const char **cli_values(cli *call, const char *name, size_t *count);

// These print the usage error when they are false. An absent number leaves `value` as it was.
bool cli_required(const cli *call, const char *name, const char **value);
bool cli_float(const cli *call, const char *name, float low, float high, float *value);
bool cli_count(const cli *call, const char *name, uint32_t low, uint32_t high, uint32_t *value);

// Prints the message and returns CLI_BAD_USAGE.
cli_status cli_usage_error(const cli *call, const char *format, ...) MU_PRINTF(2, 3);

// Prints the job's error, as JSON too if that was asked for, and returns CLI_FAILED.
cli_status cli_fail(cli *call);

// Prints one line of results, with control characters made harmless.
void cli_print(cli *call, const char *format, ...) MU_PRINTF(2, 3);

// For each row of a list: the heading comes before row 0, so an empty list has none.
void cli_print_heading(cli *call, uint32_t index, const char *heading);

// Prints the value and releases it. NULL counts as having run out of memory.
cli_status cli_print_json(cli *call, json_t *value);

// The job's callbacks; `user` is the call.
void cli_show_warning(void *user, const char *message);
bool cli_show_progress(void *user, const char *stage, float fraction);
void cli_clear_progress(cli *call);

#endif
