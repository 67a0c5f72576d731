// No rigid shape is near both a fist and an open hand, and one that is fitted to both is a heap of
// shards. So a level is fitted to a source whose dropped bones are frozen in their mean pose.
#include "tools/simplify/source.h"

static void add_transform(mu_transform *sum, const mu_transform *transform, float weight) {
    sum->translation = mu_add_scaled(sum->translation, transform->translation, weight);
    sum->scale = mu_add_scaled(sum->scale, transform->scale, weight);
    float signed_weight = mu_quat_dot(sum->rotation, transform->rotation) < 0 ? -weight : weight;
    sum->rotation.x += signed_weight * transform->rotation.x;
    sum->rotation.y += signed_weight * transform->rotation.y;
    sum->rotation.z += signed_weight * transform->rotation.z;
    sum->rotation.w += signed_weight * transform->rotation.w;
}

// Averaging each joint's rotation, and not the vertices, keeps the fingers' lengths and girths.
bool mu_source_find_mean_palette(mu_source *source, mu_arena *arena, const mu_moment *training) {
    size_t node_count = source->model->nodes.count;
    mu_transform *sums = MU_NEW(arena, mu_transform, node_count);
    source->mean_palette = MU_NEW(arena, mu_matrix, source->surface.bone_count);
    mu_pose pose;
    if (!mu_pose_init(&pose, arena, source->model)) {
        return false;
    }
    uint32_t real_count = source->pose_count - source->guidance.made_up_poses;
    uint32_t moving_count = 0;
    for (uint32_t i = 0; i < real_count; i++) {
        moving_count += training[i].clip != MU_NONE;
    }
    for (uint32_t i = 0; i < real_count; i++) {
        mu_pose_sample(&pose, training[i]);
        for (size_t node = 0; training[i].clip != MU_NONE && node < node_count; node++) {
            add_transform(&sums[node], &pose.locals[node], 1 / (float)moving_count);
        }
    }
    for (size_t node = 0; moving_count > 0 && node < node_count; node++) {
        pose.locals[node] = sums[node];
        pose.locals[node].rotation = mu_quat_normalize(sums[node].rotation);
    }
    mu_pose_update(&pose);
    mu_surface_palette(&source->surface, &pose, source->mean_palette);
    return true;
}

static void freeze_bone(mu_source *source, uint32_t bone, uint32_t ancestor) {
    mu_matrix inverse;
    if (!mu_matrix_invert(&source->mean_palette[ancestor], &inverse)) {
        return;
    }
    mu_matrix offset = mu_matrix_multiply(&inverse, &source->mean_palette[bone]);
    for (uint32_t pose = 0; pose < source->rig.block_count * MU_LANES; pose++) {
        mu_matrix ancestor_matrix = mu_rig_get(&source->rig, ancestor, pose);
        mu_matrix frozen = mu_matrix_multiply(&ancestor_matrix, &offset);
        mu_rig_set(&source->rig, bone, pose, &frozen);
    }
}

const mu_source *mu_source_freeze_bones(const mu_source *source, mu_arena *arena, const uint16_t *bone_remap,
                                        const bool *frozen) {
    const mu_lane_rig *rig = &source->rig;
    mu_source *copy = MU_COPY(arena, mu_source, source, 1);
    mu_lane_matrix *palette =
        MU_COPY(arena, mu_lane_matrix, rig->palette, (size_t)rig->block_count * rig->bone_count);
    if (arena->failed) {
        return NULL;
    }
    copy->rig.palette = palette;
    for (uint32_t bone = 0; bone < rig->bone_count; bone++) {
        if (frozen[bone]) {
            freeze_bone(copy, bone, bone_remap[bone]);
        }
    }
    return mu_source_pose_points(copy, arena) ? copy : NULL;
}
