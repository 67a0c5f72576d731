#include "cli/commands.h"

// Far past any real use, so that a slip of the hand is caught before it takes all memory or all day.
#define MAX_CHARACTERS 10000000
#define MAX_FRAMES 100000

static const struct {
    const char *key;
    const char *label;
} workloads[] = {
    {"one_clip", "One clip"},
    {"two_clips", "Two clips blended"},
    {"all_clips", "All clips mixed"},
    {"write_floor", "Only writing palettes"},
};

static void print_timings(cli *call, const json_t *timings) {
    double threads = cli_number(timings, "threads");
    cli_print(call, "%.0f characters of %.0f bones, at full detail every frame; %s kernel, %.0f %s",
              cli_number(timings, "count"), cli_number(timings, "palette_entries"),
              cli_text(timings, "kernel"), threads, threads == 1 ? "thread" : "threads");
    cli_print(call, "%-22s %15s %15s", "", "Frame time, ms", "ns a character");
    for (size_t i = 0; i < COUNT(workloads); i++) {
        cli_print(call, "%-22s %15.2f %15.0f", workloads[i].label,
                  cli_number(json_object_get(timings, "frame_ms"), workloads[i].key),
                  cli_number(json_object_get(timings, "ns_per_character"), workloads[i].key));
    }
}

static cli_status run(cli *call) {
    arguments *args = call->args;
    muster_bench_options chosen;
    muster_bench_options_init(&chosen, sizeof chosen);
    chosen.portable_kernel = arguments_has(args, "--portable");
    if (!arguments_count(args, "--count", 1, MAX_CHARACTERS, &chosen.character_count) ||
        !arguments_count(args, "--frames", 1, MAX_FRAMES, &chosen.frame_count)) {
        return CLI_BAD_USAGE;
    }
    json_t *timings = cli_save(call, muster_bench(call->job, args->operands.items[0], &chosen));
    json_object_del(timings, "warnings"); // it never has any
    return cli_show(call, timings, print_timings);
}

static const option options[] = {
    {"--count", "N", "characters in the crowd (default 10000)"},
    {"--frames", "N", "frames to take the median of (default 60)"},
    {"--portable", NULL, "do without AVX2 even where the processor has it"},
    {0},
};

const cli_command cli_bench = {
    .name = "bench",
    .usage = "FILE.muster [OPTIONS]",
    .summary = "Animate a crowd of a baked character, and time it.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
