// The inside of a chain: its levels and every figure about them. Lengths are in metres.
#ifndef MU_TOOLS_LOD_CHAIN_H
#define MU_TOOLS_LOD_CHAIN_H

#include "muster/lod.h"
#include "tools/measure/measure.h"
#include "tools/measure/picture_meter.h"
#include "tools/support/platform.h"

#define MU_MAX_ROUNDS 64
#define MU_MAX_CULL_BELOW 0.5F
#define MU_BAKED_INFIX "_Baked_LOD" // between the model's name and the level's number, in a baked material's

typedef enum mu_level_weights {
    MU_WEIGHTS_SOURCE, // LOD0 left as it was, or a level with no skin
    MU_WEIGHTS_FITTED,
    MU_WEIGHTS_CUT // the fit lost to the plain cut in training
} mu_level_weights;

typedef struct mu_chain_level {
    const char *asked;   // "0.1:2:twist,fingers"; "" for LOD0
    bool sized_by_error; // its triangle count was sought on all frames, the measuring ones too
    float asked_pixels;  // 0 unless its size is in pixels
    bool seen_alone;     // hidden surfaces are dropped, and its millimetres are over what is seen
    bool is_merged;
    bool is_shell;
    const bool *counted;  // NULL, or per triangle of the source: whether its millimetres are taken from there
    const bool *left_out; // NULL, or per part of the source: whether the artist dropped it
    mu_level_counts counts;
    mu_picture_measurement pictures;
    float made_up_max; // the worst error in the made-up motion
    mu_level_weights weights;
    mu_measurement error; // with the weights that the level has
    // Both choices, to MU_MEASURE_MOTION. With MU_WEIGHTS_SOURCE they equal `error`.
    bool has_cut; // a level that is merged or fitted to pictures has none
    mu_measurement fitted;
    mu_measurement cut;
    float screen_height;       // below it the next level shows, or nothing
    const bool *dropped_nodes; // per node; NULL for LOD0
} mu_chain_level;

static inline const char *mu_level_form(const mu_chain_level *level) {
    return level->is_shell ? "shell" : level->is_merged ? "merged" : "separate";
}

// How a chain is built for a caller that takes its levels and reports nothing.
typedef struct mu_chain_manner {
    bool optional; // a level that saves little is left out
    bool quick;    // smaller searches and shorter fits, since a wardrobe builds several chains
    bool trusts;   // the caller measures the levels later and prunes their morphs, so this does neither
} mu_chain_manner;

struct muster_chain {
    mu_arena arena;
    mu_chain_manner manner;
    // What the levels were built from and measured against: the chosen meshes as its only level, and
    // the chosen or synthetic clips. Moments and by-clip errors index these clips.
    mu_model *source;
    mu_model *animated; // the levels, with the clips of `source`: pose this one for pictures
    mu_model *result;   // the levels, with the model's own clips: write this one
    mu_frames frames;
    bool synthetic;
    // `animated` may have one more clip, for the bones and morphs that no other moves. These frames train on
    // it too.
    mu_made_up_motion made_up;
    mu_frames shaping_frames;
    const bool *kept_nodes;       // per node: whether no level may drop it
    const bool *moving_nodes;     // per node: whether any of the model's clips has keys for it
    mu_texture_cache textures;    // of `animated`
    bool has_own_heights;         // the user's, in place of the rule
    muster_switch_rule switch_by; // never the default
    mu_chain_level levels[MUSTER_MAX_LEVELS];
    uint32_t level_count;
    mu_bounds bounds; // of the source at rest; its longest side and centre are the reference size and point
    float pixel_budget;
    float screen_pixels;
    mu_string_list warnings;
};

// Lays a caller's options, which may be NULL, over the defaults. Fails if a list has an entry of NULL.
bool mu_lod_options_accept(muster_job *job, const muster_lod_options *given, muster_lod_options *options);

// The levels that `options` ask for, LOD0 included. Zero if they are wrong.
uint32_t mu_count_planned_levels(muster_job *job, const muster_lod_options *options);

// muster_chain_build(), whose `warnings` also list the job's from number `first_warning` on, such as
// those from reading the model.
muster_chain *mu_chain_build(muster_job *job, const mu_model *model, const muster_lod_options *options,
                             size_t first_warning);

// A chain of sizes in pixels, with no figures in millimetres and no warnings about its levels.
muster_chain *mu_chain_build_unmeasured(muster_job *job, const mu_model *model,
                                        const muster_lod_options *options, mu_chain_manner manner);

#endif
