#include "base/sized.h"
#include "muster/inspect.h"
#include "runtime/world/hooks.h"
#include "tools/pipeline/asset_file.h"
#include "tools/pipeline/result.h"
#include "tools/pipeline/timing.h"

typedef struct timings {
    const char *kernel;
    uint32_t thread_count;
    double frame_seconds[MU_WRITE_FLOOR + 1]; // the median, per workload
} timings;

void muster_bench_options_init(muster_bench_options *options, size_t size) {
    const muster_bench_options defaults = {.character_count = 10000, .frame_count = 60};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool time_workload(muster_job *job, mu_asset_file *file, const muster_bench_options *options,
                          mu_workload workload, timings *timed) {
    double *times = MU_NEW(&file->arena, double, options->frame_count);
    if (!mu_job_check(job, &file->arena)) {
        return false;
    }
    muster_world_options world;
    muster_world_options_init(&world, sizeof world);
    world.thread_count = job->options.thread_count;
    world.allocator = job->options.allocator;
    world.tasks = job->options.tasks;
    world.portable_kernel = options->portable_kernel;
    mu_timed_crowd crowd;
    bool ok = mu_timed_crowd_init(job, &crowd, file->asset, workload, options->character_count, &world);
    for (uint32_t i = 0; ok && i < options->frame_count; i++) {
        ok = mu_timed_crowd_step(job, &crowd, &times[i]);
    }
    if (ok) {
        timed->frame_seconds[workload] = mu_quantile(times, options->frame_count, 0.5);
        timed->kernel = muster_world_kernel(crowd.world);
        timed->thread_count = mu_tasks_worker_count(mu_world_tasks(crowd.world));
    }
    mu_timed_crowd_destroy(&crowd);
    return ok;
}

static json_t *by_workload(const timings *timed, double factor) {
    const double *seconds = timed->frame_seconds;
    return json_pack("{sf sf sf sf}", "one_clip", seconds[MU_ONE_CLIP] * factor, "two_clips",
                     seconds[MU_TWO_CLIPS] * factor, "all_clips", seconds[MU_ALL_CLIPS] * factor,
                     "write_floor", seconds[MU_WRITE_FLOOR] * factor);
}

static json_t *describe(const muster_asset *asset, const muster_bench_options *options,
                        const timings *timed) {
    return json_pack("{sI si ss sI si so so}", "count", (json_int_t)options->character_count, "threads",
                     (int)timed->thread_count, "kernel", timed->kernel, "frames",
                     (json_int_t)options->frame_count, "palette_entries",
                     (int)muster_asset_level(asset, 0)->entry_count, "ns_per_character",
                     by_workload(timed, 1e9 / options->character_count), "frame_ms", by_workload(timed, 1e3));
}

muster_result *muster_bench(muster_job *job, const char *asset_path, const muster_bench_options *options) {
    muster_bench_options chosen;
    muster_bench_options_init(&chosen, sizeof chosen);
    if (!MU_SIZED_ACCEPT(muster_bench_options, &chosen, options, &job->error) ||
        !mu_require(job, asset_path && chosen.character_count > 0 && chosen.frame_count > 0, __func__,
                    "a path, and at least one character and one frame")) {
        return NULL;
    }
    mu_asset_file file;
    timings timed = {0};
    muster_result *result = mu_asset_file_open(job, asset_path, &file) ? mu_result_create(job) : NULL;
    bool ok = result != NULL;
    for (size_t i = 0; ok && i < MU_COUNT(timed.frame_seconds); i++) {
        ok = time_workload(job, &file, &chosen, (mu_workload)i, &timed);
    }
    json_t *json = ok ? describe(file.asset, &chosen, &timed) : NULL;
    mu_asset_file_close(&file);
    return mu_result_finish(job, result, ok, json);
}
