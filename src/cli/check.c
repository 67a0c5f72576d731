#include "cli/commands.h"

#define MOST_LOOKS 1000

static void print_look(cli *call, const json_t *look) {
    const json_t *levels = json_object_get(look, "levels");
    for (size_t level = 0; level < json_array_size(levels); level++) {
        const json_t *flags = json_object_get(json_array_get(levels, level), "flags");
        for (size_t i = 0; i < json_array_size(flags); i++) {
            const char *text = cli_text(json_array_get(flags, i), "text");
            if (json_is_null(json_object_get(look, "seed"))) {
                cli_print(call, "The default look, LOD%zu: %s", level, text);
            } else {
                cli_print(call, "Seed %.0f, LOD%zu: %s", cli_number(look, "seed"), level, text);
            }
        }
    }
}

static void print_check(cli *call, const json_t *check) {
    const json_t *looks = json_object_get(check, "looks");
    for (size_t i = 0; i < json_array_size(looks); i++) {
        print_look(call, json_array_get(looks, i));
    }
    cli_print(call, "%.0f of %zu looks are flagged. Wrote %s", cli_number(check, "flagged"),
              json_array_size(looks), cli_text(check, "file"));
}

static cli_status run(cli *call) {
    const char *path = cli_output(call);
    muster_check_options chosen;
    muster_check_options_init(&chosen, sizeof chosen);
    uint32_t seed = (uint32_t)chosen.seed;
    if (!path || !cli_check_extension(call, path, ".html") ||
        !arguments_count(call->args, "--looks", 0, MOST_LOOKS, &chosen.look_count) ||
        !arguments_count(call->args, "--seed", 0, INT32_MAX, &seed)) {
        return CLI_BAD_USAGE;
    }
    const char *wardrobe = call->args->operands.items[0];
    if (!has_extension(wardrobe, ".json")) {
        arguments_refuse(call->args, "check takes a wardrobe's .json file, not %s", wardrobe);
        return CLI_BAD_USAGE;
    }
    muster_load_options load = arguments_load_options(call->args);
    chosen.load = &load;
    chosen.seed = seed;
    chosen.auto_levels = arguments_has(call->args, "--auto");
    bool writable = muster_job_check_output(call->job, path);
    return cli_finish(call, writable ? muster_check_wardrobe(call->job, wardrobe, path, &chosen) : NULL,
                      print_check);
}

static const option options[] = {
    {"--output", "FILE", "the .html to write"},
    {"--looks", "N", "random looks after the default one (default 12)"},
    {"--seed", "N", "the first look's seed; the rest count on from it (default 1)"},
    {"--auto", NULL, "check the automatic levels, in place of the wardrobe's own"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_check = {
    .name = "check",
    .usage = "WARDROBE.json -o OUT.html [OPTIONS]",
    .summary = "Draw a wardrobe's looks at every level, and flag holes, lost parts and poke-through.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
