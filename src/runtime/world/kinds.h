// A kind is an asset that is prepared in a world.
#ifndef MU_RUNTIME_WORLD_KINDS_H
#define MU_RUNTIME_WORLD_KINDS_H

#include "base/hash.h"
#include "runtime/world/cull.h"
#include "runtime/world/hooks.h"

typedef struct mu_kind {
    const muster_asset *asset; // NULL while the record is free
    uint32_t prepare_count;
    uint32_t ref_count; // characters, items, modules and jobs, and one while it is prepared
    muster_animation_lod lod;
    mu_cull_params cull_params;
    mu_mesh_set *mesh_set; // its own meshes
    uint32_t skeleton;
    uint64_t first_image_id;
} mu_kind;

typedef struct mu_kind_store {
    mu_pool pool;
    MU_LIST(mu_kind) records;
    mu_hash_map by_asset;
    mu_hash_map by_image; // the address of each image, to its kind
    uint64_t last_image_id;
} mu_kind_store;

// NULL for a stale handle.
mu_kind *mu_kind_find(const muster_world *world, muster_kind kind);

// NULL, with the world's error set, unless the kind is prepared.
mu_kind *mu_kind_require_prepared(muster_world *world, muster_kind kind);

#endif
