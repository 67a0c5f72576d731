#include "cli/commands.h"

static void print_draft(cli *call, const json_t *draft) {
    cli_print(call,
              "Wrote %s, with %.0f parts and %.0f props. Its slots and sockets are guesses: check them.",
              cli_text(draft, "file"), cli_number(draft, "parts"), cli_number(draft, "props"));
}

static cli_status run(cli *call) {
    const char *path = cli_output(call);
    if (!path || !cli_check_extension(call, path, ".json")) {
        return CLI_BAD_USAGE;
    }
    const char *const *operands = call->args->operands.items;
    muster_load_options load = arguments_load_options(call->args);
    bool writable = muster_job_check_output(call->job, path);
    return cli_finish(
        call, writable ? muster_draft_wardrobe(call->job, operands[0], operands[1], path, &load) : NULL,
        print_draft);
}

static const option options[] = {
    {"--output", "FILE", "the .json to write; it must not exist yet"},
    OUTSIDE_FILES_OPTION,
    {0},
};

const cli_command cli_wardrobe = {
    .name = "wardrobe",
    .usage = "BODY FOLDER -o OUT.json",
    .summary = "Draft a wardrobe from a folder of parts and props, to finish by hand.",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
