#include "cli/commands.h"

#include "base/text.h"
#include "tools/support/platform.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <string.h>

static const cli_command *const commands[] = {
    &cli_inspect, &cli_lod,   &cli_measure,  &cli_bake,    &cli_pose, &cli_bench,
    &cli_wrap,    &cli_dress, &cli_wardrobe, &cli_convert, NULL,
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

static cli_status run_with_job(cli *call) {
    muster_job_options options;
    muster_job_options_init(&options, sizeof options);
    options.warn = cli_show_warning;
    options.progress = cli_show_progress;
    options.user = call;
    if (!cli_count(call, "--threads", 1, MU_MAX_WORKERS, &options.thread_count)) {
        return CLI_BAD_USAGE;
    }
    muster_error error;
    call->job = muster_job_create(&options, &error);
    if (!call->job) {
        fprintf(stderr, "error: %s\n", error.message);
        return CLI_FAILED;
    }
    cli_status status = mu_job_check(call->job, &call->arena) ? call->command->run(call) : cli_fail(call);
    cli_clear_progress(call);
    muster_job_destroy(call->job);
    return status;
}

static cli_status run(const cli_command *command, int count, char **arguments) {
    cli call = {.command = command};
    cli_status status = CLI_DONE;
    if (!cli_parse(&call, count, arguments)) {
        status = CLI_BAD_USAGE;
    } else if (cli_has(&call, "--help")) {
        cli_print_help(command);
    } else {
        status = run_with_job(&call);
    }
    mu_arena_clear(&call.arena);
    if (fflush(stdout) != 0 && status == CLI_DONE) {
        fputs("error: cannot write to standard output; check where it leads\n", stderr);
        return CLI_FAILED;
    }
    return status;
}

static int dispatch(int argc, char **argv) {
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
        if (mu_text_distance((*command)->name, name) < mu_text_distance(nearest, name)) {
            nearest = (*command)->name;
        }
    }
    mu_make_printable(name);
    fprintf(stderr, "error: unknown command '%s'; did you mean 'muster %s'?\n", name, nearest);
    return CLI_BAD_USAGE;
}

int main(int argc, char **argv) {
    mu_arena arena = {0};
    argv = mu_platform_start(&arena, &argc, argv);
    int status = dispatch(argc, argv);
    mu_arena_clear(&arena);
    return status;
}
