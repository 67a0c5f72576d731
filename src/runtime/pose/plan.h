// A plan is the kernel's program for one palette: the tracks to sample and the joints to compose,
// and none that the palette or a pinned joint does not need.
#ifndef MU_RUNTIME_POSE_PLAN_H
#define MU_RUNTIME_POSE_PLAN_H

#include "runtime/asset/asset.h"

// Palettes are written in runs of this many matrices, which is three cache lines.
#define MU_PALETTE_RUN 4

// The length of the kernel's quaternions.
#define MU_ROOT_TWO 1.41421356237F

#define MU_IDENTITY_SLOT 0
#define MU_AT_REST UINT16_MAX // in place of a local: the step's own constant serves

// A slot holds one matrix for each of eight characters, and is used again once nothing needs it.
// A local is one float for each of them: a rotation takes four in a row, and a vector three.
typedef struct mu_plan_step {
    uint16_t slot;
    uint16_t parent_slot;
    uint16_t rotation; // locals
    uint16_t translation;
    uint16_t scale;
    bool scales;
    mu_vec3 pivot;
    mu_transform rest; // folded, with a rotation of length MU_ROOT_TWO
} mu_plan_step;

typedef struct mu_plan_track {
    uint16_t track;
    uint16_t local;
    float mask; // how much of the masked layer its joint takes
} mu_plan_track;

typedef struct mu_plan_entry {
    const mu_matrix *correction; // may be NULL
    uint32_t joint;              // or MUSTER_NONE
    uint16_t slot;
    uint16_t steps_before; // how many steps must have run
} mu_plan_entry;

typedef struct mu_pose_plan {
    const muster_asset *asset;
    uint32_t serial;        // the owner's, to tell plans apart by
    mu_plan_entry *entries; // padded with the identity to whole runs
    uint32_t entry_count;
    mu_plan_step *steps;
    uint32_t step_count;
    mu_plan_track *rotations;
    uint32_t rotation_count;
    mu_plan_track *vectors;
    uint32_t vector_count;
    uint16_t *joint_slots; // when the kernel ends, those of pinned joints still hold their matrices
    uint16_t *workspace;
} mu_pose_plan;

static inline uint32_t mu_whole_runs(uint32_t matrix_count) {
    return (matrix_count + MU_PALETTE_RUN - 1) / MU_PALETTE_RUN * MU_PALETTE_RUN;
}

// Makes room for the largest plan. The caller then fills in each entry's joint and correction.
bool mu_pose_plan_init(mu_pose_plan *plan, mu_arena *arena, const muster_asset *asset, uint32_t entry_count);

// Pins the joint of each socket whose count is not zero. Allocates nothing.
void mu_pose_plan_build(mu_pose_plan *plan, const uint32_t *socket_uses);

#endif
