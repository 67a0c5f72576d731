#include "runtime/pose/plan.h"

#include <string.h>

#define NO_SLOT UINT16_MAX

typedef struct planner {
    mu_pose_plan *plan;
    uint16_t *readers; // for each joint: the children, entries and pins that have yet to read it
    uint16_t *chain;
    uint16_t *free_slots;
    uint32_t free_count;
    uint16_t next_slot;
} planner;

bool mu_pose_plan_init(mu_pose_plan *plan, mu_arena *arena, const muster_asset *asset, uint32_t entry_count) {
    size_t joint_count = asset->info.joint_count;
    *plan = (mu_pose_plan){.asset = asset, .entry_count = mu_whole_runs(entry_count)};
    plan->entries = MU_NEW(arena, mu_plan_entry, plan->entry_count);
    plan->steps = MU_NEW(arena, mu_plan_step, joint_count);
    plan->tracks.rotations = MU_NEW(arena, mu_plan_track, joint_count);
    plan->tracks.vectors = MU_NEW(arena, mu_plan_track, 2 * joint_count);
    plan->joint_slots = MU_NEW(arena, uint16_t, joint_count);
    plan->workspace = MU_NEW(arena, uint16_t, 3 * joint_count);
    if (arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < plan->entry_count; i++) {
        plan->entries[i].joint = MUSTER_NONE;
    }
    return true;
}

// A joint's first reader makes it a reader of its parent.
static void add_reader(planner *work, uint32_t joint) {
    while (joint != MUSTER_NONE && work->readers[joint]++ == 0) {
        joint = work->plan->asset->joints[joint].parent;
    }
}

static uint16_t read_slot(planner *work, uint32_t joint) {
    if (joint == MUSTER_NONE) {
        return MU_IDENTITY_SLOT;
    }
    uint16_t slot = work->plan->joint_slots[joint];
    if (--work->readers[joint] == 0) {
        work->free_slots[work->free_count++] = slot;
    }
    return slot;
}

void mu_track_list_add(mu_track_list *list, const muster_asset *asset, const mu_kernel_joint *joint) {
    const mu_file_joint *stored = &asset->file_joints[joint->index];
    if (joint->rotation != MU_AT_REST) {
        list->rotations[list->rotation_count++] =
            (mu_plan_track){(uint16_t)stored->rotation_track, joint->rotation, joint->index, false};
    }
    if (joint->translation != MU_AT_REST) {
        list->vectors[list->vector_count++] =
            (mu_plan_track){(uint16_t)stored->translation_track, joint->translation, joint->index, false};
    }
    if (joint->scale != MU_AT_REST) {
        list->vectors[list->vector_count++] =
            (mu_plan_track){(uint16_t)stored->scale_track, joint->scale, joint->index, true};
    }
}

// The step may write over its parent's slot, if it is the last to read that.
static void add_step(planner *work, uint32_t joint) {
    mu_pose_plan *plan = work->plan;
    const mu_file_joint *stored = &plan->asset->file_joints[joint];
    mu_plan_step *step = &plan->steps[plan->step_count++];
    step->parent_slot = read_slot(work, stored->parent);
    step->slot = work->free_count ? work->free_slots[--work->free_count] : work->next_slot++;
    step->joint = plan->asset->folded_joints[joint].kernel;
    mu_track_list_add(&plan->tracks, plan->asset, &step->joint);
    plan->joint_slots[joint] = step->slot;
}

static void add_steps_down_to(planner *work, uint32_t joint) {
    const mu_pose_plan *plan = work->plan;
    uint32_t depth = 0;
    for (; joint != MUSTER_NONE && plan->joint_slots[joint] == NO_SLOT;
         joint = plan->asset->joints[joint].parent) {
        work->chain[depth++] = (uint16_t)joint;
    }
    while (depth > 0) {
        add_step(work, work->chain[--depth]);
    }
}

static void add_ik_tracks(mu_pose_plan *plan) {
    const muster_asset *asset = plan->asset;
    plan->ik_tracks = plan->tracks;
    for (uint32_t i = 0; i < asset->ik_joint_count; i++) {
        if (plan->joint_slots[asset->ik_joints[i]] == NO_SLOT) {
            mu_track_list_add(&plan->ik_tracks, asset, &asset->folded_joints[asset->ik_joints[i]].kernel);
        }
    }
}

void mu_pose_plan_build(mu_pose_plan *plan, const uint32_t *joint_uses) {
    const muster_asset *asset = plan->asset;
    size_t joint_count = asset->info.joint_count;
    planner work = {
        .plan = plan,
        .readers = plan->workspace,
        .chain = plan->workspace + joint_count,
        .free_slots = plan->workspace + 2 * joint_count,
        .next_slot = MU_IDENTITY_SLOT + 1,
    };
    memset(work.readers, 0, joint_count * sizeof *work.readers);
    memset(plan->joint_slots, 0xFF, joint_count * sizeof *plan->joint_slots);
    plan->step_count = plan->tracks.rotation_count = plan->tracks.vector_count = 0;
    for (uint32_t i = 0; i < plan->entry_count; i++) {
        add_reader(&work, plan->entries[i].joint);
    }
    for (uint32_t joint = 0; joint < joint_count; joint++) {
        add_reader(&work, joint_uses[joint] ? joint : MUSTER_NONE);
    }
    for (uint32_t i = 0; i < plan->entry_count; i++) {
        mu_plan_entry *entry = &plan->entries[i];
        add_steps_down_to(&work, entry->joint);
        // A step ahead, so that the kernel has work to do while it waits for the entry's matrix.
        add_steps_down_to(&work, i + 1 < plan->entry_count ? entry[1].joint : MUSTER_NONE);
        entry->steps_before = (uint16_t)plan->step_count;
        entry->slot = read_slot(&work, entry->joint);
    }
    for (uint32_t joint = 0; joint < joint_count; joint++) {
        add_steps_down_to(&work, joint_uses[joint] ? joint : MUSTER_NONE);
    }
    add_ik_tracks(plan);
}
