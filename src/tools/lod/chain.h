// The inside of a chain: its levels and every figure about them. Lengths are in metres.
#ifndef MU_TOOLS_LOD_CHAIN_H
#define MU_TOOLS_LOD_CHAIN_H

#include "muster/lod.h"
#include "tools/measure/measure.h"
#include "tools/support/platform.h"

#define MU_MAX_ROUNDS 64
#define MU_MAX_CULL_BELOW 0.5F

typedef enum mu_level_weights {
    MU_WEIGHTS_SOURCE, // LOD0 left as it was, or a level with no skin
    MU_WEIGHTS_FITTED,
    MU_WEIGHTS_CUT // the fit lost to the plain cut in training
} mu_level_weights;

typedef struct mu_chain_level {
    const char *asked;   // "0.1:2:twist,fingers"; "" for LOD0
    bool sized_by_error; // its triangle count was sought on all frames, the measuring ones too
    mu_level_counts counts;
    mu_level_weights weights;
    mu_measurement error; // with the weights that the level has
    // Both choices, to MU_MEASURE_MOTION. With MU_WEIGHTS_SOURCE they equal `error`.
    mu_measurement fitted;
    mu_measurement cut;
    float screen_height;       // below it the next level shows, or nothing
    const bool *dropped_nodes; // per node; NULL for LOD0
} mu_chain_level;

struct muster_chain {
    mu_arena arena;
    // What the levels were built from and measured against: the chosen meshes as its only level, and
    // the chosen or synthetic clips. Moments and by-clip errors index these clips.
    mu_model *source;
    mu_model *animated; // the levels, with the clips of `source`: pose this one for pictures
    mu_model *result;   // the levels, with the model's own clips: write this one
    mu_frames frames;
    bool synthetic;
    mu_chain_level levels[MUSTER_MAX_LEVELS];
    uint32_t level_count;
    mu_bounds bounds; // of the source at rest; its longest side and centre are the reference size and point
    float pixel_budget;
    float screen_pixels;
    mu_string_list warnings;
};

// Lays a caller's options, which may be NULL, over the defaults. Fails if a list has an entry of NULL.
bool mu_lod_options_accept(muster_job *job, const muster_lod_options *given, muster_lod_options *options);

// muster_chain_build(), whose `warnings` also list the job's from number `first_warning` on, such as
// those from reading the model.
muster_chain *mu_chain_build(muster_job *job, const mu_model *model, const muster_lod_options *options,
                             size_t first_warning);

#endif
