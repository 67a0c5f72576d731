#include "runtime/world/world.h"

uint32_t mu_skeleton_find(const muster_world *world, const muster_asset *clip_set) {
    mu_hash_cursor cursor = mu_hash_map_find(&world->skeletons.by_clip_set, mu_hash_address(clip_set));
    for (uint32_t index; mu_hash_cursor_next(&cursor, &index);) {
        if (mu_skeleton_at(world, index)->clip_set == clip_set) {
            return index;
        }
    }
    return MUSTER_NONE;
}

static bool add_skeleton(muster_world *world, const muster_asset *clip_set, uint32_t *index) {
    mu_skeleton_store *store = &world->skeletons;
    if (!MU_POOL_ACQUIRE(&world->arena, &store->pool, &store->records, mu_skeleton, index)) {
        return false;
    }
    uint32_t *joint_uses = MU_NEW(&world->arena, uint32_t, clip_set->info.joint_count);
    if (!joint_uses ||
        !mu_hash_map_add(&world->arena, &store->by_clip_set, mu_hash_address(clip_set), *index)) {
        mu_arena_release(&world->arena, joint_uses);
        mu_pool_release(&store->pool, *index);
        return false;
    }
    *mu_skeleton_at(world, *index) = (mu_skeleton){.clip_set = clip_set, .joint_uses = joint_uses};
    return true;
}

bool mu_skeleton_ref(muster_world *world, const muster_asset *clip_set, uint32_t *skeleton) {
    *skeleton = mu_skeleton_find(world, clip_set);
    if (*skeleton == MUSTER_NONE && !add_skeleton(world, clip_set, skeleton)) {
        return mu_fail_memory(&world->error);
    }
    mu_skeleton_at(world, *skeleton)->ref_count++;
    return true;
}

void mu_skeleton_unref(muster_world *world, uint32_t index) {
    mu_skeleton *skeleton = mu_skeleton_at(world, index);
    MU_ASSERT(skeleton->ref_count > 0);
    if (--skeleton->ref_count == 0) {
        MU_ASSERT(!skeleton->plans);
        mu_hash_map_remove(&world->skeletons.by_clip_set, mu_hash_address(skeleton->clip_set), index);
        mu_arena_release(&world->arena, skeleton->joint_uses);
        *skeleton = (mu_skeleton){0};
        mu_pool_release(&world->skeletons.pool, index);
    }
}

void mu_skeleton_count_use(muster_world *world, uint32_t index, uint32_t joint, bool in_use) {
    mu_skeleton *skeleton = mu_skeleton_at(world, index);
    if (joint == MUSTER_NONE) {
        return;
    }
    MU_ASSERT(in_use || skeleton->joint_uses[joint] > 0);
    skeleton->joint_uses[joint] += in_use ? 1 : UINT32_MAX;
    if (skeleton->joint_uses[joint] == (in_use ? 1U : 0U)) {
        skeleton->plans_are_stale = world->skeletons.any_stale = true;
    }
}

static bool has_joints(const mu_pose_plan *plan, const uint32_t *joints, uint32_t count) {
    bool same = plan->entry_count == mu_whole_runs(count);
    for (uint32_t i = 0; same && i < plan->entry_count; i++) {
        same = plan->entries[i].joint == (i < count ? joints[i] : MUSTER_NONE);
    }
    return same;
}

static mu_shared_plan *add_plan(muster_world *world, mu_skeleton *skeleton, const uint32_t *joints,
                                uint32_t count) {
    mu_arena arena = mu_arena_make(&world->arena.allocator);
    mu_shared_plan *shared = MU_NEW(&arena, mu_shared_plan, 1);
    const mu_matrix **no_corrections = MU_NEW(&arena, const mu_matrix *, mu_whole_runs(count));
    if (arena.failed || !mu_pose_plan_init(&shared->plan, &arena, skeleton->clip_set, count)) {
        mu_arena_clear(&arena);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        shared->plan.entries[i].joint = joints[i];
    }
    mu_pose_plan_build(&shared->plan, skeleton->joint_uses);
    shared->arena = arena;
    shared->no_corrections = no_corrections;
    shared->next = skeleton->plans;
    return skeleton->plans = shared;
}

mu_shared_plan *mu_plan_ref(muster_world *world, uint32_t index, const uint32_t *joints, uint32_t count) {
    mu_skeleton *skeleton = mu_skeleton_at(world, index);
    mu_shared_plan *shared = skeleton->plans;
    while (shared && !has_joints(&shared->plan, joints, count)) {
        shared = shared->next;
    }
    shared = shared ? shared : add_plan(world, skeleton, joints, count);
    if (shared) {
        shared->ref_count++;
    }
    return shared;
}

void mu_plan_unref(muster_world *world, uint32_t skeleton, mu_shared_plan *plan) {
    if (!plan || --plan->ref_count > 0) {
        return;
    }
    mu_shared_plan **source = &mu_skeleton_at(world, skeleton)->plans;
    while (*source != plan) {
        source = &(*source)->next;
    }
    *source = plan->next;
    mu_arena_clear(&plan->arena);
}

void mu_skeletons_replan(muster_world *world) {
    for (uint32_t i = 0; world->skeletons.any_stale && i < world->skeletons.records.count; i++) {
        mu_skeleton *skeleton = mu_skeleton_at(world, i);
        for (mu_shared_plan *shared = skeleton->plans; shared && skeleton->plans_are_stale;
             shared = shared->next) {
            mu_pose_plan_build(&shared->plan, skeleton->joint_uses);
        }
        skeleton->plans_are_stale = false;
    }
    world->skeletons.any_stale = false;
}

void mu_skeletons_destroy(muster_world *world) {
    for (uint32_t i = 0; i < world->skeletons.records.count; i++) {
        for (mu_shared_plan *next = mu_skeleton_at(world, i)->plans; next;) {
            mu_shared_plan *shared = next;
            next = shared->next;
            mu_arena_clear(&shared->arena);
        }
    }
}
