// The world's module for garments: who wears what, and in which form. The calls here are for snapshots.
#ifndef MU_RUNTIME_GARMENT_GARMENTS_H
#define MU_RUNTIME_GARMENT_GARMENTS_H

#include "base/pool.h"
#include "runtime/garment/live_garment.h"

// Links are indices of other worn garments, or MUSTER_NONE.
typedef struct mu_worn_garment {
    uint32_t next;  // on the same character, newest first
    uint32_t under; // the garment that it lies on
    muster_character character;
    mu_prepared_garment *prepared;
    mu_live_garment *live; // NULL in the fitted form
    float *morph_weights;
} mu_worn_garment;

typedef struct mu_garments {
    mu_arena arena;
    muster_world *world;
    mu_pool pool;
    MU_LIST(mu_worn_garment) records;
    MU_LIST(uint32_t) first_worn; // per character
    MU_LIST(mu_prepared_garment *) prepared;
    MU_LIST(mu_live_garment *) live;
    mu_live_garment *discarded; // the latest frame may still point into these
} mu_garments;

// These two install the module if need be.

// It lasts until a frame starts with nobody wearing it. NULL if it does not fit.
mu_prepared_garment *mu_garments_prepare(muster_world *world, muster_kind kind, muster_kind body_kind,
                                         const mu_prepared_garment *under);

// Makes room for garments and characters with indices below those.
bool mu_garments_reserve(muster_world *world, uint32_t garment_end, uint32_t character_end);

// At an index that the pool has in use, and releases on failure. `worn` has its character, its `under` and
// its `prepared`. `morph_weights` is NULL for the rest weights.
bool mu_garments_put_on(mu_garments *garments, uint32_t index, mu_worn_garment worn, muster_garment_form form,
                        const float *morph_weights);

// It cannot fail.
void mu_garments_take_off_all(muster_world *world, muster_character character);

#endif
