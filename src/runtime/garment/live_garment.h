// The live form of one garment on one character in a world.
#ifndef MU_RUNTIME_GARMENT_LIVE_GARMENT_H
#define MU_RUNTIME_GARMENT_LIVE_GARMENT_H

#include "runtime/garment/dynamic_mesh.h"
#include "runtime/garment/prepared_garment.h"

#define MU_MAX_GARMENT_LAYERS 4 // one on another

// One garment of the stack that leads from the body up to the live one.
typedef struct mu_live_layer {
    const mu_prepared_garment *prepared;
    const float *morph_weights; // its own morphs'; NULL if it has none
    mu_vec3 *positions;         // what it lies on: the driver, or LOD0 of the layer before
    mu_vec3 *normals;
} mu_live_layer;

typedef struct mu_live_garment {
    mu_arena arena;
    muster_character character;
    mu_live_layer layers[MU_MAX_GARMENT_LAYERS];
    uint32_t layer_count;
    mu_driver_pose pose;
    mu_dynamic_mesh dynamic;
    bool stale;          // a morph weight has changed
    uint32_t list_index; // in the world's list
    struct mu_live_garment *next_discarded;
} mu_live_garment;

// `layers` have their first two fields set. NULL, with the world's error set, if memory ran out.
mu_live_garment *mu_live_garment_create(muster_world *world, muster_character character,
                                        const mu_live_layer *layers, uint32_t count);
void mu_live_garment_destroy(mu_live_garment *live);

// Follows the character's committed pose. It may run on a worker, with NULL for `tasks`.
void mu_live_garment_update(mu_live_garment *live, const muster_world *world, mu_tasks *tasks);

bool mu_live_garment_draw(const mu_live_garment *live, muster_world *world);

#endif
