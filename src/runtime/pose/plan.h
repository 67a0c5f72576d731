// A plan says what the kernel must do for one list of palette entries: the tracks to sample and the joints to
// compose, and none that the palette or a pinned joint does not need.
#ifndef MU_RUNTIME_POSE_PLAN_H
#define MU_RUNTIME_POSE_PLAN_H

#include "runtime/asset/asset.h"

// Palettes are written in runs of this many matrices, which is three cache lines.
#define MU_PALETTE_RUN 4

#define MU_IDENTITY_SLOT 0

// A slot holds one matrix for each of eight characters, and is used again once nothing needs it.
typedef struct mu_plan_step {
    uint16_t slot;
    uint16_t parent_slot;
    mu_kernel_joint joint;
} mu_plan_step;

typedef struct mu_plan_track {
    uint16_t track;
    uint16_t local;
    uint16_t joint;
    bool is_scale;
} mu_plan_track;

typedef struct mu_track_list {
    mu_plan_track *rotations; // with room for one per joint
    mu_plan_track *vectors;   // with room for two
    uint32_t rotation_count;
    uint32_t vector_count;
} mu_track_list;

typedef struct mu_plan_entry {
    uint32_t joint; // or MUSTER_NONE
    uint16_t slot;
    uint16_t steps_before; // how many steps must have run
} mu_plan_entry;

typedef struct mu_pose_plan {
    const muster_asset *asset; // the one with the clip set
    mu_plan_entry *entries;    // padded with the identity to whole runs
    uint32_t entry_count;
    mu_plan_step *steps;
    uint32_t step_count;
    mu_track_list tracks;
    mu_track_list ik_tracks; // those, and then any that only IK needs
    uint16_t *joint_slots;   // when the kernel ends, those of pinned joints still hold their matrices
    uint16_t *workspace;
} mu_pose_plan;

static inline uint32_t mu_whole_runs(uint32_t matrix_count) {
    return (matrix_count + MU_PALETTE_RUN - 1) / MU_PALETTE_RUN * MU_PALETTE_RUN;
}

// Adds the tracks that the joint has, bound for the locals that `joint` names.
void mu_track_list_add(mu_track_list *list, const muster_asset *asset, const mu_kernel_joint *joint);

// Makes room for the largest plan. The caller then fills in each entry's joint.
bool mu_pose_plan_init(mu_pose_plan *plan, mu_arena *arena, const muster_asset *asset, uint32_t entry_count);

// Pins each joint whose count is not zero. Allocates nothing.
void mu_pose_plan_build(mu_pose_plan *plan, const uint32_t *joint_uses);

#endif
