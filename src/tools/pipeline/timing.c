#include "tools/pipeline/timing.h"

#include "base/pages.h"
#include "base/random.h"
#include "runtime/world/hooks.h"
#include "tools/support/platform.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define WARM_UP_FRAMES 2 // so that both of a character's palettes have been touched
#define FLOOR_GRAIN 256  // characters per task: enough that handing one out costs little

static uint32_t moving_tracks(const muster_asset *asset, uint32_t clip) {
    const mu_file_clip *stored = &asset->file_clips[clip];
    return stored->rotations.frame_width + stored->coarse[0].row_width + stored->coarse[1].row_width +
           stored->floats.frame_width / 3;
}

// `other_than` if there is no other.
static uint32_t busiest_clip(const muster_asset *asset, uint32_t other_than) {
    uint32_t best = other_than;
    for (uint32_t clip = 0; clip < asset->info.clip_count; clip++) {
        if (clip != other_than &&
            (best == other_than || moving_tracks(asset, clip) > moving_tracks(asset, best))) {
            best = clip;
        }
    }
    return best;
}

static void choose_playback(mu_timed_crowd *crowd, const muster_asset *asset) {
    uint32_t first = busiest_clip(asset, MUSTER_NONE);
    uint32_t second = crowd->workload == MU_TWO_CLIPS ? busiest_clip(asset, first) : MUSTER_NONE;
    bool at_random = crowd->workload == MU_ALL_CLIPS && asset->info.clip_count > 0;
    mu_random random = {1};
    for (uint32_t i = 0; i < crowd->count; i++) {
        mu_timed_playback *playback = &crowd->playbacks[i];
        playback->clip = at_random ? mu_random_below(&random, asset->info.clip_count) : first;
        playback->second_clip = second;
        playback->blend = 0.1F + 0.8F * mu_random_unit(&random);
        playback->phase = mu_random_unit(&random);
    }
}

static bool fail_as_world(muster_job *job, const mu_timed_crowd *crowd) {
    job->error = *muster_world_error(crowd->world);
    return false;
}

static bool spawn_crowd(muster_job *job, mu_timed_crowd *crowd, const muster_asset *asset) {
    muster_animation_lod every_frame;
    muster_animation_lod_init(&every_frame, sizeof every_frame);
    muster_kind kind = muster_prepare(crowd->world, asset, &every_frame, &job->error);
    muster_play_options play;
    muster_play_options_init(&play, sizeof play);
    for (uint32_t i = 0; kind.generation && i < crowd->count; i++) {
        play.second_clip = crowd->playbacks[i].second_clip;
        play.blend = crowd->playbacks[i].blend;
        play.phase = crowd->playbacks[i].phase;
        muster_character character = muster_spawn(crowd->world, kind, NULL);
        uint32_t clip = crowd->playbacks[i].clip == MUSTER_NONE ? MUSTER_REST_POSE : crowd->playbacks[i].clip;
        if (!character.generation || !muster_play(crowd->world, character, clip, &play)) {
            return fail_as_world(job, crowd);
        }
    }
    return kind.generation != 0;
}

bool mu_timed_crowd_init(muster_job *job, mu_timed_crowd *crowd, const muster_asset *asset,
                         mu_workload workload, uint32_t count, const muster_world_options *options) {
    *crowd = (mu_timed_crowd){.workload = workload, .count = count, .arena = mu_job_arena(job)};
    crowd->palette_size = mu_whole_runs(asset->levels[0].info.entry_count);
    crowd->playbacks = MU_NEW(&crowd->arena, mu_timed_playback, count);
    if (workload == MU_WRITE_FLOOR) {
        size_t matrix_count = (size_t)2 * count * crowd->palette_size;
        crowd->floor = mu_allocate(&crowd->arena.allocator, matrix_count, sizeof(mu_matrix));
        if (!crowd->floor) {
            return mu_fail_memory(&job->error);
        }
        mu_prefer_huge_pages(crowd->floor, matrix_count * sizeof(mu_matrix));
    }
    crowd->world = mu_job_check(job, &crowd->arena) ? muster_world_create(options, &job->error) : NULL;
    if (!crowd->world) {
        return false;
    }
    choose_playback(crowd, asset);
    bool ready = workload == MU_WRITE_FLOOR || spawn_crowd(job, crowd, asset);
    for (int i = 0; ready && i < WARM_UP_FRAMES; i++) {
        double seconds;
        ready = mu_timed_crowd_step(job, crowd, &seconds);
    }
    return ready;
}

void mu_timed_crowd_destroy(mu_timed_crowd *crowd) {
    muster_world_destroy(crowd->world);
    mu_release(&crowd->arena.allocator, crowd->floor);
    mu_arena_clear(&crowd->arena);
}

static void fill_floor(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const mu_timed_crowd *crowd = context;
    size_t first = (size_t)(crowd->frame_count % 2) * crowd->count + begin;
    MU_PICK_KERNEL(mu_world_uses_avx2(crowd->world), mu_fill_palette)
    (crowd->floor + first * crowd->palette_size, (size_t)(end - begin) * crowd->palette_size);
}

bool mu_timed_crowd_step(muster_job *job, mu_timed_crowd *crowd, double *seconds) {
    double start = mu_platform_seconds();
    if (crowd->workload == MU_WRITE_FLOOR) {
        mu_parallel_for(mu_world_tasks(crowd->world), crowd->count, FLOOR_GRAIN, fill_floor, crowd);
    } else if (!muster_update(crowd->world, MU_TIMED_STEP)) {
        return fail_as_world(job, crowd);
    }
    *seconds = mu_platform_seconds() - start;
    crowd->frame_count++;
    return true;
}

double mu_quantile(double *values, size_t count, double fraction) {
    qsort(values, count, sizeof *values, mu_compare_doubles);
    return values[MU_MIN((size_t)(fraction * (double)count), count - 1)];
}
