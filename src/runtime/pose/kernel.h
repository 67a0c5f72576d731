// Poses eight characters of one skeleton at once, each with its own clips and times.
#ifndef MU_RUNTIME_POSE_KERNEL_H
#define MU_RUNTIME_POSE_KERNEL_H

#include "base/cpu.h"
#include "runtime/pose/clip_mix.h"
#include "runtime/pose/plan.h"

#define MU_GROUP 8             // characters
#define MU_LOCALS_PER_JOINT 10 // a rotation, a translation and a scale

typedef struct mu_lanes {
    float lane[MU_GROUP];
} mu_lanes;

typedef struct mu_lanes_matrix {
    mu_lanes m[3][4];
} mu_lanes_matrix;

// One thread's, for skeletons of up to some number of joints.
typedef struct mu_pose_scratch {
    mu_lanes *locals;       // MU_LOCALS_PER_JOINT per joint
    mu_lanes_matrix *slots; // one per joint, and one more
} mu_pose_scratch;

// A group of fewer than eight repeats one of them. Either all have clips to mix, or none has.
typedef struct mu_pose_group {
    const mu_pose_plan *plan;
    const mu_clip_mix *mixes[MU_GROUP];
    mu_matrix *palettes[MU_GROUP]; // aligned to a cache line
} mu_pose_group;

// The first fills in the locals. The second makes palettes of them, with streaming stores.
typedef void mu_pose_stage(const mu_pose_group *group, const mu_pose_scratch *scratch);
MU_DECLARE_KERNEL(mu_pose_stage, mu_sample_group);
MU_DECLARE_KERNEL(mu_pose_stage, mu_compose_group);

// Only writes `count` matrices, in whole runs, as the kernel would: the floor under its time.
typedef void mu_palette_filler(mu_matrix *palette, size_t count);
MU_DECLARE_KERNEL(mu_palette_filler, mu_fill_palette);

#endif
