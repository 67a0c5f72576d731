// The joints, their frames, and the joint that each of a surface's bones follows.
#include "runtime/asset/fold.h"
#include "tools/bake/key_rate.h"
#include "tools/bake/steps.h"
#include "tools/support/text.h"

#define SCALE_NOISE 4e-5F

static bool is_near(float a, float b) {
    return fabsf(a - b) <= SCALE_NOISE * fabsf(b);
}

static bool is_uniform(mu_vec3 scale) {
    return is_near(scale.y, scale.x) && is_near(scale.z, scale.x);
}

mu_vec3 mu_bake_tidy_scale(mu_vec3 scale) {
    if (!is_uniform(scale)) {
        return scale;
    }
    float mean = (scale.x + scale.y + scale.z) / 3;
    mean = is_near(mean, 1) ? 1 : mean;
    return mu_v3(mean, mean, mean);
}

bool mu_baker_is_skinned(const mu_baker *baker, const mu_section *section) {
    return section->skinned && !baker->is_rigid &&
           baker->roles[baker->model->skins.items[section->part.skin].joints[0]] == MU_ROLE_RIG;
}

mu_joint_frame mu_baker_frame(const mu_baker *baker, uint32_t joint) {
    return joint == MUSTER_NONE ? mu_frame_identity() : baker->joints.items[joint].frame;
}

mu_bone_home mu_baker_home(const mu_baker *baker, int32_t node) {
    mu_bone_home home = {MUSTER_NONE, mu_matrix_identity()};
    if (baker->roles[node] != MU_ROLE_RIG) {
        home.to_joint = baker->rest.worlds[node];
        return home;
    }
    for (; node != MU_NONE && node != baker->carrier; node = mu_baker_node(baker, node)->parent) {
        home.joint = baker->node_joints[node];
        if (home.joint != MUSTER_NONE) {
            return home;
        }
        mu_matrix local = mu_matrix_from_transform(&mu_baker_node(baker, node)->rest);
        home.to_joint = mu_matrix_multiply(&local, &home.to_joint);
    }
    if (node != baker->carrier) {
        mu_matrix to_carrier;
        mu_matrix_invert(&baker->rest.worlds[baker->carrier], &to_carrier);
        home.to_joint = mu_matrix_multiply(&to_carrier, &home.to_joint);
    }
    return home;
}

// Marks the nodes that something hangs from: a rigid mesh or a socket.
static void mark_anchors(const mu_baker *baker, bool *anchors) {
    const mu_model *model = baker->model;
    for (uint32_t level = 0; level < baker->level_count; level++) {
        const mu_surface *surface = &baker->levels[level].surface;
        for (uint32_t i = 0; i < surface->section_count; i++) {
            anchors[surface->sections[i].part.node] |= !surface->sections[i].skinned;
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        anchors[i] |= mu_text_starts_with(model->nodes.items[i].name, MU_SOCKET_PREFIX);
    }
    for (size_t i = 0; i < baker->options.socket_count; i++) {
        int32_t node = mu_baker_socket_owner(baker, baker->options.sockets[i].bone);
        if (node != MU_NONE) {
            anchors[node] = true;
        }
    }
}

// The rig's bones, the animated nodes that carry something, and all above either. What hangs still
// from a joint needs none of its own.
static bool *choose_joints(const mu_baker *baker) {
    size_t count = baker->model->nodes.count;
    bool *anchors = MU_NEW(baker->arena, bool, count);
    bool *chosen = MU_NEW(baker->arena, bool, count);
    if (baker->arena->failed || baker->is_rigid) {
        return chosen;
    }
    mark_anchors(baker, anchors);
    for (size_t i = count; i-- > 0;) {
        int32_t node = baker->rest.order[i];
        int32_t parent = mu_baker_node(baker, node)->parent;
        bool moves = baker->is_bone[node] || (anchors[node] && baker->is_animated[node]);
        chosen[node] |= moves && baker->roles[node] == MU_ROLE_RIG;
        if (parent != MU_NONE) {
            anchors[parent] |= anchors[node];
            chosen[parent] |= chosen[node];
        }
    }
    return chosen;
}

// A joint's first inverse bind decides, since a level that uses that one needs no correction.
static mu_matrix *find_bind_poses(const mu_baker *baker) {
    mu_matrix *binds = MU_COPY(baker->arena, mu_matrix, baker->rest.worlds, baker->model->nodes.count);
    for (uint32_t level = baker->level_count; binds && level-- > 0;) {
        const mu_surface *surface = &baker->levels[level].surface;
        for (uint32_t i = surface->section_count; i-- > 0;) {
            const mu_section *section = &surface->sections[i];
            for (uint32_t j = 0; section->skinned && j < section->bone_count; j++) {
                const mu_bone *bone = &surface->bones[section->first_bone + j];
                mu_matrix_invert(&bone->inverse_bind, &binds[bone->node]);
            }
        }
    }
    return binds;
}

static bool keeps_uniform_scale(const mu_channel *channel) {
    bool uniform = true;
    for (uint32_t key = 0; key < channel->key_count; key++) {
        const float *value = mu_channel_key(channel, key);
        uniform &= is_uniform(mu_v3(value[0], value[1], value[2]));
        if (channel->interpolation == MU_CUBIC) {
            uniform &= is_uniform(mu_v3(value[-3], value[-2], value[-1])) &&
                       is_uniform(mu_v3(value[3], value[4], value[5]));
        }
    }
    return uniform;
}

static bool *find_stretched_nodes(const mu_baker *baker) {
    const mu_model *model = baker->model;
    bool *stretched = MU_NEW(baker->arena, bool, model->nodes.count);
    for (size_t i = 0; stretched && i < model->nodes.count; i++) {
        stretched[i] = !is_uniform(model->nodes.items[i].rest.scale);
    }
    for (size_t i = 0; stretched && i < model->clips.count; i++) {
        for (uint32_t j = 0; j < model->clips.items[i].channel_count; j++) {
            const mu_channel *channel = &model->clips.items[i].channels[j];
            stretched[channel->node] |= channel->target == MU_SCALE && !keeps_uniform_scale(channel);
        }
    }
    return stretched;
}

static mu_joint_frame frame_of(const mu_matrix *bind, bool stretched, float scale_at_rest) {
    mu_transform parts = mu_matrix_decompose(bind);
    float scale = (fabsf(parts.scale.x) + parts.scale.y + parts.scale.z) / 3;
    if (!(scale > 1e-12F && scale < 1e12F)) {
        return mu_frame_identity();
    }
    // With the very same number, the folded scale is one, and the runtime skips it.
    scale = is_near(scale, scale_at_rest) ? scale_at_rest : scale;
    return (mu_joint_frame){stretched ? mu_quat_identity() : parts.rotation, parts.translation, scale};
}

static bool add_joint(mu_baker *baker, int32_t node, const mu_matrix *bind, bool stretched) {
    const mu_node *source = mu_baker_node(baker, node);
    mu_file_joint joint = {
        .name = mu_baker_add_text(baker, source->name),
        .parent = source->parent == MU_NONE ? MUSTER_NONE : baker->node_joints[source->parent],
        .rest = {source->rest.translation, mu_quat_normalize(source->rest.rotation),
                 mu_bake_tidy_scale(source->rest.scale)},
        .rotation_track = MUSTER_NONE,
        .translation_track = MUSTER_NONE,
        .scale_track = MUSTER_NONE,
    };
    joint.frame = frame_of(bind, stretched, mu_baker_frame(baker, joint.parent).scale * joint.rest.scale.x);
    baker->node_joints[node] = (uint32_t)baker->joints.count;
    return MU_LIST_PUSH(baker->arena, &baker->joints, joint) &&
           MU_LIST_PUSH(baker->arena, &baker->joint_nodes, node);
}

static bool find_homes(mu_baker *baker, mu_baked_level *level) {
    level->homes = MU_NEW(baker->arena, mu_bone_home, level->surface.bone_count);
    for (uint32_t i = 0; level->homes && i < level->surface.bone_count; i++) {
        const mu_bone *bone = &level->surface.bones[i];
        mu_bone_home home = mu_baker_home(baker, bone->node);
        home.to_joint = mu_matrix_multiply(&home.to_joint, &bone->inverse_bind);
        level->homes[i] = home;
    }
    return level->homes != NULL;
}

bool mu_bake_skeleton(mu_baker *baker) {
    size_t count = baker->model->nodes.count;
    baker->node_joints = MU_NEW(baker->arena, uint32_t, count);
    const bool *chosen = choose_joints(baker);
    const mu_matrix *binds = find_bind_poses(baker);
    const bool *stretched = find_stretched_nodes(baker);
    bool done = !baker->arena->failed;
    for (size_t i = 0; done && i < count; i++) {
        int32_t node = baker->rest.order[i];
        baker->node_joints[node] = MUSTER_NONE;
        done = !chosen[node] || add_joint(baker, node, &binds[node], stretched[node]);
    }
    if (baker->joints.count > MU_MAX_JOINTS) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_LIMIT,
                            "the rig has %zu joints, over the limit of %d; export fewer bones",
                            baker->joints.count, MU_MAX_JOINTS);
    }
    for (uint32_t i = 0; done && i < baker->level_count; i++) {
        done = find_homes(baker, &baker->levels[i]);
    }
    return done;
}
