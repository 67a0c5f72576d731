#include "tools/rig/armature.h"

#include "tools/model/key_rate.h"
#include "tools/rig/rotation.h"

#define SAME_SCALE 1e-3F

static mu_vec3 scale_of(const mu_model *model, int32_t node) {
    return model->nodes.items[node].rest.scale;
}

static mu_vec3 ratio_of(mu_vec3 a, mu_vec3 b) {
    return mu_v3(a.x / b.x, a.y / b.y, a.z / b.z);
}

void mu_rescale_keys(const mu_model *from, const mu_model *to, mu_channel *channels, size_t count,
                     mu_arena *arena) {
    for (size_t i = 0; i < count; i++) {
        mu_channel *channel = &channels[i];
        mu_vec3 old = scale_of(from, channel->node);
        mu_vec3 wanted = scale_of(to, channel->node);
        if (channel->target != MU_SCALE || mu_distance(old, wanted) == 0) {
            continue;
        }
        mu_vec3 ratio = ratio_of(wanted, old);
        const float factors[] = {ratio.x, ratio.y, ratio.z};
        size_t float_count = 3 * mu_channel_value_count(channel);
        channel->values = MU_COPY(arena, float, channel->values, float_count);
        for (size_t at = 0; channel->values && at < float_count; at++) {
            channel->values[at] *= factors[at % 3];
        }
    }
}

static bool has_changing_scale(const mu_model *model, int32_t node) {
    bool changes = false;
    for (size_t i = 0; i < model->clips.count; i++) {
        const mu_clip *clip = &model->clips.items[i];
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            const mu_channel *channel = &clip->channels[j];
            changes |= channel->node == node && channel->target == MU_SCALE && mu_channel_moves(channel);
        }
    }
    return changes;
}

// The child of `node`, or the root if that is MU_NONE, that holds most of the bones and is no joint itself.
static int32_t next_holder(const mu_rig *rig, const uint32_t *bones_under, uint32_t bone_count,
                           int32_t node) {
    for (int32_t child = 0; child < rig->count; child++) {
        if (mu_rig_parent(rig, child) == node && 2 * bones_under[child] > bone_count) {
            return rig->nodes[child].is_joint ? MU_NONE : child;
        }
    }
    return MU_NONE;
}

// A mirror is undone along the node's axis that lies nearest to the world's X, so that the rig still stands.
static mu_vec3 even_scale(const mu_rig *rig, int32_t node, bool keeps_mirror) {
    mu_vec3 own = scale_of(rig->model, node);
    float size = cbrtf(fabsf(own.x * own.y * own.z));
    bool is_even = fabsf(fabsf(own.x) - size) + fabsf(fabsf(own.y) - size) <= SAME_SCALE * size;
    float scale[] = {own.x, own.y, own.z};
    int across = 0;
    for (int axis = 0; axis < 3; axis++) {
        scale[axis] = is_even ? scale[axis] : copysignf(size, scale[axis]);
        across = fabsf(mu_normalize(mu_matrix_column(&rig->bind[node], axis)).x) >
                         fabsf(mu_normalize(mu_matrix_column(&rig->bind[node], across)).x)
                     ? axis
                     : across;
    }
    scale[across] *= !keeps_mirror && own.x * own.y * own.z < 0 ? -1.0F : 1.0F;
    return size > 0 && isfinite(size) ? mu_v3(scale[0], scale[1], scale[2]) : own;
}

static void rescale_bind_pose(mu_rig *rig, int32_t holder, mu_vec3 factors) {
    mu_matrix scale =
        mu_matrix_from_transform(&(mu_transform){.rotation = mu_quat_identity(), .scale = factors});
    mu_matrix old = rig->bind[holder];
    mu_matrix even = mu_matrix_multiply(&old, &scale);
    for (int32_t node = 0; node < rig->count; node++) {
        if (mu_rig_contains(rig, holder, node)) {
            mu_matrix local = mu_matrix_relative(&old, &rig->bind[node]);
            rig->bind[node] = mu_matrix_multiply(&even, &local);
        }
    }
}

// Per node, the bones strictly under it. Gives their count in all.
static uint32_t count_bones(const mu_rig *rig, uint32_t *bones_under) {
    uint32_t count = 0;
    for (int32_t rank = rig->count - 1; rank >= 0; rank--) {
        int32_t node = rig->rest.order[rank];
        count += rig->nodes[node].is_bone;
        if (mu_rig_parent(rig, node) != MU_NONE) {
            bones_under[mu_rig_parent(rig, node)] += bones_under[node] + rig->nodes[node].is_bone;
        }
    }
    return count;
}

// An export from a left-handed program may need its mirror: with it, the bones named left are on the left.
static bool needs_mirror(const mu_rig *rig, const mu_humanoid *body) {
    return body->found && rig->has_bind &&
           mu_bone_name_meaning(mu_rig_name(rig, body->sides[MU_LEFT][MU_UPPER_LEG]), rig->prefix).side ==
               MU_LEFT;
}

static void copy_clips(const mu_model *model, mu_model *even, mu_arena *arena) {
    even->clips.items = MU_COPY(arena, mu_clip, model->clips.items, model->clips.count);
    for (size_t i = 0; !arena->failed && i < even->clips.count; i++) {
        mu_clip *clip = &even->clips.items[i];
        clip->channels = MU_COPY(arena, mu_channel, clip->channels, clip->channel_count);
        mu_rescale_keys(model, even, clip->channels, arena->failed ? 0 : clip->channel_count, arena);
    }
}

bool mu_rig_even_armature(mu_rig *rig, const mu_humanoid *body, mu_arena *arena) {
    const mu_model *model = rig->model;
    mu_model *even = MU_COPY(arena, mu_model, model, 1);
    mu_node *nodes = MU_COPY(arena, mu_node, model->nodes.items, model->nodes.count);
    uint32_t *bones_under = MU_NEW(arena, uint32_t, rig->count);
    rig->bind = MU_COPY(arena, mu_matrix, rig->bind, rig->count);
    if (arena->failed) {
        return false;
    }
    even->nodes.items = nodes;
    uint32_t bone_count = count_bones(rig, bones_under);
    bool keeps_mirror = needs_mirror(rig, body);
    bool changed = false;
    for (int32_t node = MU_NONE; (node = next_holder(rig, bones_under, bone_count, node)) != MU_NONE;) {
        mu_vec3 scale = even_scale(rig, node, keeps_mirror);
        if (mu_distance(scale, nodes[node].rest.scale) > 0 && !has_changing_scale(model, node)) {
            rescale_bind_pose(rig, node, ratio_of(scale, nodes[node].rest.scale));
            nodes[node].rest.scale = scale;
            changed = true;
        }
    }
    if (changed) {
        copy_clips(model, even, arena);
        rig->model = even;
        (void)mu_pose_init(&rig->rest, arena, even);
    }
    return changed;
}
