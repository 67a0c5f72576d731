// The live form of one garment on one character in a world.
#ifndef MU_RUNTIME_GARMENT_LIVE_H
#define MU_RUNTIME_GARMENT_LIVE_H

#include "runtime/garment/dynamic.h"
#include "runtime/garment/fitting.h"

#define MU_MAX_GARMENT_LAYERS 4 // one on another

// One garment of the stack that leads from the body up to the live one.
typedef struct mu_live_layer {
    const mu_fitting *fitting;
    const float *morph_weights; // its own morphs'; NULL if it has none
    mu_vec3 *positions;         // what it lies on: the driver, or LOD0 of the layer before
    mu_vec3 *normals;
} mu_live_layer;

typedef struct mu_live {
    mu_arena arena;
    muster_character character;
    mu_live_layer layers[MU_MAX_GARMENT_LAYERS];
    uint32_t layer_count;
    mu_driver_pose pose;
    mu_dynamic dynamic;
    bool stale;     // a morph weight has changed
    uint32_t place; // in the world's list
    struct mu_live *next_discarded;
} mu_live;

// `layers` have their first two fields set. NULL, with the world's error set, if memory ran out.
mu_live *mu_live_create(muster_world *world, muster_character character, const mu_live_layer *layers,
                        uint32_t count);
void mu_live_destroy(mu_live *live);

// Follows the character's committed pose. It may run on a worker, with NULL for `tasks`.
void mu_live_update(mu_live *live, const muster_world *world, mu_tasks *tasks);

bool mu_live_draw(const mu_live *live, muster_world *world);

#endif
