// One character's pose, for the joints that are asked for. It runs the kernel on the stack, and allocates
// nothing.
#ifndef MU_RUNTIME_POSE_QUERY_H
#define MU_RUNTIME_POSE_QUERY_H

#include "runtime/pose/kernel.h"

#define MU_QUERY_CHUNK 16 // joints that are sampled together

typedef struct mu_pose_query {
    mu_pose_group group;
    bool uses_avx2;
    bool has_solved;
    mu_lanes ik_locals[MU_MAX_IK_JOINTS * MU_LOCALS_PER_JOINT];
} mu_pose_query;

// The program must outlive the query.
void mu_pose_query_init(mu_pose_query *query, const muster_asset *asset, const mu_pose_program *program,
                        bool uses_avx2);

// Relative to their parents, and not folded: of `count` joints from `first` on.
void mu_query_locals(mu_pose_query *query, uint32_t first, uint32_t count, mu_transform *locals);

// In model space. MUSTER_NONE is the origin.
mu_matrix mu_query_joint_model(mu_pose_query *query, uint32_t joint);

// In model space, for every joint.
void mu_query_models(mu_pose_query *query, mu_matrix *models);

// Some joints' tracks, sampled for a group.
typedef struct mu_sampled_joints {
    mu_kernel_joint joints[MU_QUERY_CHUNK]; // with their places in the locals below
    mu_plan_track rotations[MU_QUERY_CHUNK];
    mu_plan_track vectors[2 * MU_QUERY_CHUNK];
    mu_track_list tracks;
    mu_lanes locals[MU_QUERY_CHUNK * MU_LOCALS_PER_JOINT];
} mu_sampled_joints;

// Of up to MU_QUERY_CHUNK joints, with no overrides and no IK.
void mu_sample_joints(const mu_pose_group *group, bool uses_avx2, const uint32_t *joints, uint32_t count,
                      mu_sampled_joints *sampled);

// A joint in model space, given its parent's among `models`.
mu_matrix mu_joint_model(const muster_asset *asset, uint32_t joint, const mu_transform *local,
                         const mu_matrix *models);

// Skinning matrices for any entries, from a model-space pose.
void mu_entries_to_palette(const muster_asset *asset, const mu_palette_entry *entries, uint32_t count,
                           const mu_matrix *corrections, const mu_matrix *models, mu_matrix *palette);

#endif
