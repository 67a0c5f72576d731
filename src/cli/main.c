#include "cli/commands.h"
#include "cli/depfile.h"

#include "program/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 28
#define MAX_THREADS 256 // a job starts no more

static const option common_options[] = {
    {"--json", NULL, "print the result as JSON"},
    {"--threads", "N", "threads to use (default: one for each processor)"},
    {"--depfile", "FILE.d", "write the files that the output came from, for Make or Ninja"},
    {"--list-files", NULL, "with --json, add the paths that were \"read\" and \"written\""},
    {"--help", NULL, "show this help"},
    {0},
};

static const cli_command *const commands[] = {
    &cli_inspect, &cli_lod,   &cli_batch,    &cli_measure, &cli_bake,    &cli_pose, &cli_bench,
    &cli_wrap,    &cli_dress, &cli_wardrobe, &cli_check,   &cli_convert, NULL,
};

static void print_overview(FILE *stream) {
    fputs("Usage: muster COMMAND [OPTIONS]\n\nTurns one rigged character into an equipped crowd.\n\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++) {
        const char *summary = (*command)->summary;
        fprintf(stream, "  %-9s %.*s\n", (*command)->name, (int)strcspn(summary, "\n"), summary);
    }
    fputs("\nRun 'muster COMMAND --help' for its options, or 'muster --version'.\n", stream);
}

static cli_status run_parsed(cli *call) {
    const cli_command *command = call->command;
    arguments *args = call->args;
    if (arguments_has(args, "--help")) {
        printf("Usage: muster %s %s\n\n%s\n\nOptions:\n", command->name, command->usage, command->summary);
        arguments_print_help(args, HELP_COLUMN);
        return CLI_DONE;
    }
    if (args->operands.count < command->min_operands || args->operands.count > command->max_operands) {
        arguments_refuse(args, "expected: muster %s %s", command->name, command->usage);
        return CLI_BAD_USAGE;
    }
    if (!arguments_count(args, "--threads", 1, MAX_THREADS, &call->thread_count)) {
        return CLI_BAD_USAGE;
    }
    const char *depfile = arguments_value(args, "--depfile");
    if (depfile && !cli_check_extension(call, depfile, ".d")) { // which also keeps it off the inputs
        return CLI_BAD_USAGE;
    }
    call->json = arguments_has(args, "--json");
    cli_start_job(call);
    cli_status status = command->run(call);
    cli_clear_progress(call);
    cli_note_inputs(call);
    if (status == CLI_DONE && depfile && !cli_write_depfile(call, depfile)) {
        status = CLI_FAILED;
    }
    muster_job_destroy(call->job);
    free((void *)call->read.items);
    free((void *)call->written.items);
    return status;
}

static cli_status run(const cli_command *command, int count, char **words) {
    arguments args = {.tables = {command->options, common_options}};
    cli call = {.command = command, .args = &args};
    cli_status status = arguments_parse(&args, count, words) ? run_parsed(&call) : CLI_BAD_USAGE;
    if (status == CLI_BAD_USAGE) {
        fprintf(stderr, "error: %s (see 'muster %s --help')\n", args.problem, command->name);
    }
    arguments_free(&args);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == CLI_DONE) {
        fputs("error: cannot write to standard output; check where it leads\n", stderr);
        return CLI_FAILED;
    }
    return status;
}

int main(int argc, char **argv) {
    argv = platform_start(&argc, argv);
    if (argc < 2) {
        print_overview(stderr);
        return CLI_BAD_USAGE;
    }
    char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return CLI_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("muster %s\n", muster_version());
        return CLI_DONE;
    }
    const char *nearest = "--help";
    for (const cli_command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return (int)run(*command, argc - 2, argv + 2);
        }
        if (edit_distance((*command)->name, name) < edit_distance(nearest, name)) {
            nearest = (*command)->name;
        }
    }
    muster_make_printable(name);
    fprintf(stderr, "error: unknown command '%s'; did you mean 'muster %s'?\n", name, nearest);
    return CLI_BAD_USAGE;
}
