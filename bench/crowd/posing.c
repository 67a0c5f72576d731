// From sampling to finished palettes, for a crowd at full detail.
#include "comparisons.h"

#include "tools/pipeline/timing.h"
#include "tools/support/platform.h"

#include <stdio.h>

enum {
    ONE_THREAD,
    TWO_THREADS,
    FLOOR,
    FLOOR_TWO_THREADS,
    OURS_COUNT,
    PEER = OURS_COUNT,
    CONTENDER_COUNT
};

#define SAMPLE_COUNT (BENCH_ROUNDS * BENCH_BURST)

typedef struct race {
    muster_job *job;
    peer *other;
    mu_timed_crowd crowds[OURS_COUNT];
    double seconds[CONTENDER_COUNT][SAMPLE_COUNT];
} race;

static void line_up(race *run, const muster_asset *asset, mu_workload workload, uint32_t count) {
    for (int i = 0; i < OURS_COUNT; i++) {
        muster_world_options options;
        muster_world_options_init(&options, sizeof options);
        options.thread_count = i == TWO_THREADS || i == FLOOR_TWO_THREADS ? 2 : 1;
        bench_require(mu_timed_crowd_init(run->job, &run->crowds[i], asset,
                                          i < FLOOR ? workload : MU_WRITE_FLOOR, count, &options),
                      &run->job->error);
    }
    if (!run->other) {
        return;
    }
    const mu_timed_crowd *crowd = &run->crowds[ONE_THREAD];
    peer_clear(run->other);
    for (const mu_timed_playback *playback = crowd->playbacks; playback < crowd->playbacks + count;
         playback++) {
        peer_spawn(run->other, playback->clip, playback->second_clip, playback->blend, playback->phase);
    }
    for (uint32_t i = 0; i < crowd->frame_count; i++) {
        peer_update(run->other, MU_TIMED_STEP);
    }
}

static double time_frame(race *run, int contender) {
    double seconds = 0;
    if (contender != PEER) {
        bench_require(mu_timed_crowd_step(run->job, &run->crowds[contender], &seconds), &run->job->error);
    } else if (run->other) {
        double start = mu_platform_seconds();
        peer_update(run->other, MU_TIMED_STEP);
        seconds = mu_platform_seconds() - start;
    }
    return seconds;
}

// Shows that both did the same work: the median over characters of their mesh's largest distance.
static double disagreement(const race *run, const muster_asset *asset) {
    const muster_frame *frame = muster_get_frame(run->crowds[ONE_THREAD].world);
    const muster_mesh *mesh = muster_asset_mesh(asset, 0, 0);
    double worst[64] = {0};
    uint32_t count = MU_MIN(frame->instance_count, (uint32_t)MU_COUNT(worst));
    for (uint32_t i = 0; i < count; i++) {
        const muster_matrix *palette = frame->palettes + muster_frame_instance(frame, i)->palette;
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            uint32_t entry = mesh->entries[vertex * mesh->influence_count];
            muster_matrix theirs = peer_palette_entry(run->other, i, entry);
            float distance = mu_distance(mu_matrix_point(&palette[entry], mesh->positions[vertex]),
                                         mu_matrix_point(&theirs, mesh->positions[vertex]));
            worst[i] = MU_MAX(worst[i], distance);
        }
    }
    return mu_quantile(worst, count, 0.5);
}

static void run_race(race *run, const muster_asset *asset, mu_workload workload, uint32_t count,
                     const char *label) {
    line_up(run, asset, workload, count);
    for (int round = 0; round < BENCH_ROUNDS; round++) {
        for (int contender = 0; contender < CONTENDER_COUNT; contender++) {
            for (int i = 0; i < BENCH_BURST; i++) {
                run->seconds[contender][round * BENCH_BURST + i] = time_frame(run, contender);
            }
        }
    }
    double ns[CONTENDER_COUNT];
    for (int i = 0; i < CONTENDER_COUNT; i++) {
        ns[i] = mu_quantile(run->seconds[i], SAMPLE_COUNT, 0.5) * 1e9 / count;
    }
    printf("%-10s %7.0f %7.0f %10.0f %9.0f %8.2fx", label, ns[ONE_THREAD], ns[FLOOR], ns[TWO_THREADS],
           ns[FLOOR_TWO_THREADS], ns[ONE_THREAD] / ns[TWO_THREADS]);
    if (run->other) {
        printf(" %7.0f %8.1fx %9.2f", ns[PEER], ns[PEER] / ns[ONE_THREAD], disagreement(run, asset) * 1e3);
    }
    printf("\n");
    for (int i = 0; i < OURS_COUNT; i++) {
        mu_timed_crowd_destroy(&run->crowds[i]);
    }
}

void bench_posing(muster_job *job, const muster_asset *asset, peer *other, uint32_t count) {
    race run = {.job = job, .other = other};
    printf("\n%u characters, median ns a character\n", count);
    printf("            Muster   Floor  2 threads  Floor, 2   Scaling%s\n",
           other ? "     ozz  Speed-up  Apart, mm" : "");
    run_race(&run, asset, MU_ONE_CLIP, count, "One clip");
    run_race(&run, asset, MU_TWO_CLIPS, count, "Two clips");
    run_race(&run, asset, MU_ALL_CLIPS, count, "All clips");
}
