// The interpreter of pose programs, for eight characters of one clip set at once. Their programs may differ
// in any way, and no character's result depends on the others', to the bit.
#ifndef MU_RUNTIME_POSE_KERNEL_H
#define MU_RUNTIME_POSE_KERNEL_H

#include "base/cpu.h"
#include "runtime/pose/plan.h"
#include "runtime/pose/program.h"

#define MU_GROUP 8             // characters
#define MU_LOCALS_PER_JOINT 10 // a rotation, a translation and a scale

typedef struct mu_lanes {
    float lane[MU_GROUP];
} mu_lanes;

typedef struct mu_lanes_matrix {
    mu_lanes m[3][4];
} mu_lanes_matrix;

// A group of fewer than eight repeats its first in the other lanes.
typedef struct mu_pose_group {
    const muster_asset *asset;
    uint32_t count;
    const mu_pose_program *programs[MU_GROUP];
} mu_pose_group;

// Steps 1 to 3 of the programs, for the listed tracks. Rotations come out with a length of MU_ROOT_TWO.
typedef void mu_sample_kernel(const mu_pose_group *group, const mu_track_list *tracks, mu_lanes *locals);
MU_DECLARE_KERNEL(mu_sample_kernel, mu_sample_group);

// Step 5. The locals must hold the tracks of all the asset's `ik_joints`.
typedef void mu_ik_kernel(const mu_pose_group *group, mu_lanes *locals);
MU_DECLARE_KERNEL(mu_ik_kernel, mu_solve_group);

typedef struct mu_palette_targets {
    const mu_pose_plan *plan;
    mu_matrix *palettes[MU_GROUP];                 // aligned to a cache line
    const mu_matrix *const *corrections[MU_GROUP]; // per entry of the plan; each may be NULL
    mu_lanes_matrix *slots;                        // scratch: one per joint, and one more
} mu_palette_targets;

// Step 4, and then the palettes, with streaming stores.
typedef void mu_compose_kernel(const mu_pose_group *group, const mu_lanes *locals,
                               const mu_palette_targets *to);
MU_DECLARE_KERNEL(mu_compose_kernel, mu_compose_group);

// Only writes `count` matrices, in whole runs, as the kernel would: the floor under its time.
typedef void mu_palette_filler(mu_matrix *palette, size_t count);
MU_DECLARE_KERNEL(mu_palette_filler, mu_fill_palette);

static inline mu_vec3 mu_lane_vector(const mu_lanes *local, uint32_t lane) {
    return mu_v3(local[0].lane[lane], local[1].lane[lane], local[2].lane[lane]);
}

static inline mu_quat mu_lane_rotation(const mu_lanes *local, uint32_t lane) {
    const float unit = 1 / MU_ROOT_TWO;
    return (mu_quat){local[0].lane[lane] * unit, local[1].lane[lane] * unit, local[2].lane[lane] * unit,
                     local[3].lane[lane] * unit};
}

#endif
