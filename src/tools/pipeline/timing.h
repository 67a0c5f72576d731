// Timing a crowd, for muster_bench() and the benchmarks.
#ifndef MU_TOOLS_PIPELINE_TIMING_H
#define MU_TOOLS_PIPELINE_TIMING_H

#include "muster/world.h"
#include "tools/support/job.h"

#define MU_TIMED_STEP (1.0F / 60)

// Every character is at full detail, and is evaluated every frame.
typedef enum mu_workload {
    MU_ONE_CLIP,   // the clip that moves the most tracks
    MU_TWO_CLIPS,  // that and the runner-up, blended
    MU_ALL_CLIPS,  // each character plays one at random
    MU_WRITE_FLOOR // no animation: only writing as many palette bytes
} mu_workload;

// What one character of a timed crowd plays.
typedef struct mu_timed_playback {
    uint32_t clip;        // MUSTER_NONE if the asset has no clip
    uint32_t second_clip; // or MUSTER_NONE
    float blend;
    float phase;
} mu_timed_playback;

typedef struct mu_timed_crowd {
    mu_workload workload;
    uint32_t count;
    muster_world *world;
    mu_arena arena;
    mu_timed_playback *playbacks;
    muster_matrix *floor; // two palettes per character, as the world has
    uint32_t palette_size;
    uint32_t frame_count;
} mu_timed_crowd;

// Spawns the crowd and runs its first frames. Destroy it even after a failure.
bool mu_timed_crowd_init(muster_job *job, mu_timed_crowd *crowd, const muster_asset *asset,
                         mu_workload workload, uint32_t count, const muster_world_options *options);
void mu_timed_crowd_destroy(mu_timed_crowd *crowd);

// Runs one frame, and gives the seconds that it took.
bool mu_timed_crowd_step(muster_job *job, mu_timed_crowd *crowd, double *seconds);

// Sorts the values. A fraction of 0.5 gives the median.
double mu_quantile(double *values, size_t count, double fraction);

#endif
