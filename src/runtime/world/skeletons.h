// What the kinds of one clip set share in a world: a pose plan for each list of joints that their palettes
// have. Characters with one plan are posed in the same vectors, whatever their meshes and bind poses.
#ifndef MU_RUNTIME_WORLD_SKELETONS_H
#define MU_RUNTIME_WORLD_SKELETONS_H

#include "base/hash.h"
#include "base/pool.h"
#include "runtime/pose/plan.h"

typedef struct mu_shared_plan {
    mu_pose_plan plan;
    mu_arena arena;
    uint32_t ref_count;               // levels of mesh sets
    const mu_matrix **no_corrections; // a NULL per entry
    struct mu_shared_plan *next;
} mu_shared_plan;

typedef struct mu_skeleton {
    const muster_asset *clip_set; // NULL while the record is free
    uint32_t ref_count;           // kinds
    uint32_t *joint_uses;         // per joint, the items on its sockets
    mu_shared_plan *plans;
    bool plans_are_stale; // a joint came into use or went out of it
} mu_skeleton;

typedef struct mu_skeleton_store {
    mu_pool pool;
    MU_LIST(mu_skeleton) records;
    mu_hash_map by_clip_set;
    bool any_stale;
} mu_skeleton_store;

static inline uint64_t mu_hash_address(const void *address) {
    return mu_mix((uintptr_t)address);
}

// MUSTER_NONE if no kind plays that asset's clips.
uint32_t mu_skeleton_find(const muster_world *world, const muster_asset *clip_set);

// Adds a reference, and the record if it is new. False, with the error set, if memory runs out.
bool mu_skeleton_ref(muster_world *world, const muster_asset *clip_set, uint32_t *skeleton);
void mu_skeleton_unref(muster_world *world, uint32_t index);

// MUSTER_NONE, the origin, is ignored.
void mu_skeleton_count_use(muster_world *world, uint32_t index, uint32_t joint, bool in_use);

// The plan for entries with these joints, with a reference for the caller. NULL if memory ran out.
mu_shared_plan *mu_plan_ref(muster_world *world, uint32_t index, const uint32_t *joints, uint32_t count);
void mu_plan_unref(muster_world *world, uint32_t skeleton, mu_shared_plan *plan); // NULL is ignored

// Builds the stale plans again.
void mu_skeletons_replan(muster_world *world);

// As the world ends.
void mu_skeletons_destroy(muster_world *world);

#endif
