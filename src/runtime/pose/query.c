#include "runtime/pose/query.h"

void mu_pose_query_init(mu_pose_query *query, const muster_asset *asset, const mu_pose_program *program,
                        bool uses_avx2) {
    query->group =
        (mu_pose_group){asset, 1, {program, program, program, program, program, program, program, program}};
    query->uses_avx2 = uses_avx2;
    query->has_solved = false;
}

static void move_local(uint16_t *local, uint32_t place) {
    *local = *local == MU_AT_REST ? MU_AT_REST : (uint16_t)place;
}

void mu_sample_joints(const mu_pose_group *group, bool uses_avx2, const uint32_t *joints, uint32_t count,
                      mu_sampled_joints *sampled) {
    sampled->tracks = (mu_track_list){.rotations = sampled->rotations, .vectors = sampled->vectors};
    for (uint32_t i = 0; i < count; i++) {
        mu_kernel_joint *joint = &sampled->joints[i];
        *joint = group->asset->folded_joints[joints[i]].kernel;
        move_local(&joint->rotation, i * MU_LOCALS_PER_JOINT);
        move_local(&joint->translation, i * MU_LOCALS_PER_JOINT + 4);
        move_local(&joint->scale, i * MU_LOCALS_PER_JOINT + 7);
        mu_track_list_add(&sampled->tracks, group->asset, joint);
    }
    MU_PICK_KERNEL(uses_avx2, mu_sample_group)(group, &sampled->tracks, sampled->locals);
}

static void solve(mu_pose_query *query) {
    const muster_asset *asset = query->group.asset;
    mu_plan_track rotations[MU_MAX_IK_JOINTS];
    mu_plan_track vectors[2 * MU_MAX_IK_JOINTS];
    mu_track_list tracks = {.rotations = rotations, .vectors = vectors};
    for (uint32_t i = 0; i < asset->ik_joint_count; i++) {
        mu_track_list_add(&tracks, asset, &asset->folded_joints[asset->ik_joints[i]].kernel);
    }
    MU_PICK_KERNEL(query->uses_avx2, mu_sample_group)(&query->group, &tracks, query->ik_locals);
    MU_PICK_KERNEL(query->uses_avx2, mu_solve_group)(&query->group, query->ik_locals);
    query->has_solved = true;
}

// What has no track keeps the very numbers of the rest pose.
static mu_transform unfold_lane(const muster_asset *asset, const mu_kernel_joint *joint,
                                const mu_lanes *locals) {
    const mu_file_joint *stored = &asset->file_joints[joint->index];
    mu_joint_frame parent = mu_asset_frame(asset, stored->parent);
    mu_transform local = stored->rest;
    if (joint->rotation != MU_AT_REST) {
        local.rotation =
            mu_unfold_rotation(&parent, &stored->frame, mu_lane_rotation(&locals[joint->rotation], 0));
    }
    if (joint->translation != MU_AT_REST) {
        local.translation = mu_unfold_translation(&parent, mu_lane_vector(&locals[joint->translation], 0));
    }
    if (joint->scale != MU_AT_REST) {
        local.scale = mu_scale(mu_lane_vector(&locals[joint->scale], 0), stored->frame.scale / parent.scale);
    }
    return local;
}

// Of up to MU_QUERY_CHUNK joints.
static void find_locals(mu_pose_query *query, const uint32_t *joints, uint32_t count, mu_transform *locals) {
    const muster_asset *asset = query->group.asset;
    const mu_pose_program *program = query->group.programs[0];
    bool at_rest = program->sample_count == 0 && !program->inertia.offsets;
    mu_sampled_joints sampled;
    if (!at_rest) {
        mu_sample_joints(&query->group, query->uses_avx2, joints, count, &sampled);
    }
    for (uint32_t i = 0; i < count; i++) {
        const mu_folded_joint *joint = &asset->folded_joints[joints[i]];
        const mu_joint_override *override = mu_find_override(program, joints[i]);
        if (override) {
            locals[i] = override->local;
        } else if (program->goals && joint->turned_by_ik) {
            if (!query->has_solved) {
                solve(query);
            }
            locals[i] = unfold_lane(asset, &joint->kernel, query->ik_locals);
        } else {
            locals[i] = at_rest ? asset->joints[joints[i]].rest
                                : unfold_lane(asset, &sampled.joints[i], sampled.locals);
        }
    }
}

void mu_query_locals(mu_pose_query *query, uint32_t first, uint32_t count, mu_transform *locals) {
    for (uint32_t done = 0; done < count; done += MU_QUERY_CHUNK) {
        uint32_t joints[MU_QUERY_CHUNK];
        for (uint32_t i = 0; i < MU_QUERY_CHUNK; i++) {
            joints[i] = first + done + i;
        }
        find_locals(query, joints, MU_MIN(count - done, MU_QUERY_CHUNK), locals + done);
    }
}

mu_matrix mu_query_joint_model(mu_pose_query *query, uint32_t joint) {
    mu_matrix model = mu_matrix_identity();
    while (joint != MUSTER_NONE) {
        uint32_t joints[MU_QUERY_CHUNK];
        mu_transform locals[MU_QUERY_CHUNK];
        uint32_t count = 0;
        for (; joint != MUSTER_NONE && count < MU_QUERY_CHUNK;
             joint = query->group.asset->joints[joint].parent) {
            joints[count++] = joint;
        }
        find_locals(query, joints, count, locals);
        for (uint32_t i = 0; i < count; i++) {
            mu_matrix local = mu_matrix_from_transform(&locals[i]);
            model = mu_matrix_multiply(&local, &model);
        }
    }
    return model;
}

void mu_query_models(mu_pose_query *query, mu_matrix *models) {
    const muster_asset *asset = query->group.asset;
    for (uint32_t first = 0; first < asset->info.joint_count; first += MU_QUERY_CHUNK) {
        mu_transform locals[MU_QUERY_CHUNK];
        uint32_t count = MU_MIN(asset->info.joint_count - first, MU_QUERY_CHUNK);
        mu_query_locals(query, first, count, locals);
        for (uint32_t i = 0; i < count; i++) {
            models[first + i] = mu_joint_model(asset, first + i, &locals[i], models);
        }
    }
}

mu_matrix mu_joint_model(const muster_asset *asset, uint32_t joint, const mu_transform *local,
                         const mu_matrix *models) {
    uint32_t parent = asset->joints[joint].parent;
    mu_matrix matrix = mu_matrix_from_transform(local);
    return parent == MUSTER_NONE ? matrix : mu_matrix_multiply(&models[parent], &matrix);
}

void mu_entries_to_palette(const muster_asset *asset, const mu_palette_entry *entries, uint32_t count,
                           const mu_matrix *corrections, const mu_matrix *models, mu_matrix *palette) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t joint = entries[i].joint;
        palette[i] = joint == MUSTER_NONE
                         ? mu_matrix_identity()
                         : mu_matrix_multiply(&models[joint], &asset->folded_joints[joint].frame_inverse);
        if (entries[i].correction != MUSTER_NONE) {
            palette[i] = mu_matrix_multiply(&palette[i], &corrections[entries[i].correction]);
        }
    }
}
