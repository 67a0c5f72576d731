// What all the characters of one kind share when they wear one garment.
#ifndef MU_RUNTIME_GARMENT_PREPARED_GARMENT_H
#define MU_RUNTIME_GARMENT_PREPARED_GARMENT_H

#include "runtime/garment/driver_mesh.h"
#include "runtime/garment/section.h"

typedef struct mu_prepared_garment {
    mu_arena arena;
    muster_world *world;
    muster_kind kind; // the garment's, to which this has a reference
    muster_kind body_kind;
    const muster_asset *body;
    const struct mu_prepared_garment *under; // NULL: it lies on the body
    mu_garment_asset garment;
    float margin; // the furthest that it is from the body, over whatever it lies on
    uint32_t wearer_count;
    mu_mesh_set *mesh_set;                     // the fitted form
    mu_driver_mesh drivers[MUSTER_MAX_LEVELS]; // the live form's, unless it lies on another garment
    uint64_t first_mesh_id;                    // of the live form's meshes, level after level
    uint32_t mesh_count;
} mu_prepared_garment;

// Fails if the garment was made for another body, or for another garment than `under`.
mu_prepared_garment *mu_prepared_garment_create(muster_world *world, muster_kind kind, muster_kind body_kind,
                                                const mu_prepared_garment *under);

// It is freed once no frame draws its mesh set.
void mu_prepared_garment_release(mu_prepared_garment *prepared);

#endif
