// Building a model's chain of levels, fitted to its own motion and measured. docs/levels.md
// describes the options and the figures.
#ifndef MUSTER_LOD_H
#define MUSTER_LOD_H

#include "muster/model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_chain muster_chain;

typedef struct muster_strings {
    const char *const *items;
    size_t count;
} muster_strings;

// When a level takes over from the one before.
typedef enum muster_switch_rule {
    MUSTER_SWITCH_BY_DEFAULT = 0,  // by picture if a level's size is in pixels, and otherwise by distance
    MUSTER_SWITCH_BY_DISTANCE = 1, // once its worst error is within the pixel budget
    MUSTER_SWITCH_BY_PICTURE = 2   // once it looks like the source
} muster_switch_rule;

// Bones, meshes and clips are given by name, or by a pattern with `*` and `?`.
typedef struct muster_lod_options {
    uint32_t size;         // set by muster_lod_options_init()
    muster_strings levels; // after LOD0, each as "64px" or "0.1:2:twist"; "auto" alone; none: three by ratio
    muster_strings kept_bones;      // no level drops these
    muster_strings meshes;          // none: all
    muster_strings excluded_meshes; // left out of every level
    muster_strings clips;           // the motion to fit and measure; none: all. The model keeps every clip
    muster_strings excluded_clips;
    uint32_t rounds;               // further tries that protect the worst places, 0 to 64
    bool keep_morphs;              // below LOD0
    float pixel_budget;            // the error that may show, in pixels
    float screen_pixels;           // the screen's height
    float cull_below;              // the share of the screen's height under which the character is hidden
    muster_strings importance;     // each as "material:Skin=4": how many times an error there counts
    muster_strings locked;         // each as "mesh:Collar": vertices that stay as they are
    muster_strings dropped_meshes; // each as "Cape@2" or "Cape@64px": left out from that level down
    muster_strings switch_heights; // where each level after LOD0 starts, as "0.25" of the screen or "120px"
    muster_switch_rule switch_by;
    float cull_below_pixels; // in place of `cull_below`, if a level's size is in pixels
} muster_lod_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_lod_options_init(muster_lod_options *options, size_t size);

// Fails as muster_chain_build() would on a wrong entry of `levels`, but before any model has been read.
MUSTER_API bool muster_check_levels(muster_job *job, const muster_lod_options *options);

// Builds and measures levels, starting from the model's LOD0. `options` may be NULL. The model must
// outlive the chain.
MUSTER_API muster_chain *muster_chain_build(muster_job *job, const muster_model *model,
                                            const muster_lod_options *options);

// The model with its levels and switch heights, to save or bake. It belongs to the chain.
MUSTER_API const muster_model *muster_chain_model(const muster_chain *chain);

// Every figure, as the text of a .lod.json file. It belongs to the chain. NULL if memory ran out.
MUSTER_API const char *muster_chain_json(muster_job *job, muster_chain *chain);

// Frees the chain, with its model and its JSON. NULL is ignored.
MUSTER_API void muster_chain_destroy(muster_chain *chain);

#ifdef __cplusplus
}
#endif

#endif
