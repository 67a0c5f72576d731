#include "cli/assets.h"
#include "cli/commands.h"
#include "cli/timing.h"
#include "runtime/world/hooks.h"

#define MOST_CHARACTERS 10000000
#define MOST_FRAMES 100000

static const struct {
    const char *key;
    const char *label;
} workloads[] = {
    [MU_ONE_CLIP] = {"one_clip", "One clip"},
    [MU_TWO_CLIPS] = {"two_clips", "Two clips blended"},
    [MU_ALL_CLIPS] = {"all_clips", "All clips mixed"},
    [MU_WRITE_FLOOR] = {"write_floor", "Only writing palettes"},
};

typedef struct bench {
    uint32_t count;
    uint32_t frame_count;
    muster_world_options options;
    const char *kernel;
    uint32_t thread_count;
    double frame_seconds[MU_COUNT(workloads)]; // medians
} bench;

static bool time_workload(cli *call, bench *run, const muster_asset *asset, mu_workload workload) {
    double *times = MU_NEW(&call->arena, double, run->frame_count);
    if (!mu_job_check(call->job, &call->arena)) {
        return false;
    }
    mu_timed_crowd crowd;
    bool done = mu_timed_crowd_init(call->job, &crowd, asset, workload, run->count, &run->options);
    for (uint32_t i = 0; done && i < run->frame_count; i++) {
        done = mu_timed_crowd_step(call->job, &crowd, &times[i]);
    }
    if (done) {
        run->frame_seconds[workload] = mu_quantile(times, run->frame_count, 0.5);
        run->kernel = muster_world_kernel(crowd.world);
        run->thread_count = mu_tasks_worker_count(mu_world_tasks(crowd.world));
    }
    mu_timed_crowd_destroy(&crowd);
    return done;
}

// NULL if memory ran out.
static json_t *by_workload(const bench *run, double factor) {
    json_t *object = json_object();
    for (size_t i = 0; i < MU_COUNT(workloads); i++) {
        if (json_object_set_new(object, workloads[i].key, json_real(run->frame_seconds[i] * factor)) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static cli_status print_results(cli *call, const bench *run, const muster_asset *asset) {
    uint32_t entries = muster_asset_level(asset, 0)->entry_count;
    if (call->json) {
        return cli_print_json(call, json_pack("{si si ss si si so so}", "count", (int)run->count, "threads",
                                              (int)run->thread_count, "kernel", run->kernel, "frames",
                                              (int)run->frame_count, "palette_entries", (int)entries,
                                              "ns_per_character", by_workload(run, 1e9 / run->count),
                                              "frame_ms", by_workload(run, 1e3)));
    }
    cli_print(call, "%u characters of %u bones, at full detail every frame; %s kernel, %u %s", run->count,
              entries, run->kernel, run->thread_count, run->thread_count == 1 ? "thread" : "threads");
    cli_print(call, "%-22s %15s %15s", "", "Frame time, ms", "ns a character");
    for (size_t i = 0; i < MU_COUNT(workloads); i++) {
        cli_print(call, "%-22s %15.2f %15.0f", workloads[i].label, run->frame_seconds[i] * 1e3,
                  run->frame_seconds[i] * 1e9 / run->count);
    }
    return CLI_DONE;
}

static cli_status run(cli *call) {
    const char *path = call->operands.items[0];
    bench plan = {.count = 10000, .frame_count = 60};
    if (!cli_count(call, "--count", 1, MOST_CHARACTERS, &plan.count) ||
        !cli_count(call, "--frames", 1, MOST_FRAMES, &plan.frame_count)) {
        return CLI_BAD_USAGE;
    }
    muster_world_options_init(&plan.options, sizeof plan.options);
    plan.options.thread_count = call->job->options.thread_count;
    plan.options.portable_kernel = cli_has(call, "--portable");
    muster_asset *asset = cli_load_asset(call, path, NULL);
    bool done = asset != NULL;
    for (size_t i = 0; done && i < MU_COUNT(workloads); i++) {
        done = time_workload(call, &plan, asset, (mu_workload)i);
    }
    cli_status status = done ? print_results(call, &plan, asset) : cli_fail(call);
    muster_asset_destroy(asset);
    return status;
}

static const cli_option options[] = {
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
