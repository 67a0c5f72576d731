#include "tools/bake/skeleton.h"

#include "base/assert.h"
#include "runtime/asset/fold.h"

#define SCALE_NOISE 4e-5F // relative; what exporters leave when they decompose a float matrix
// Past this or its inverse, the determinant of a frame nears the ends of a float.
#define EXTREME_SCALE 1e12F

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

mu_joint_frame mu_skeleton_frame(const mu_baked_skeleton *skeleton, uint32_t joint) {
    MU_ASSERT(joint == MUSTER_NONE || joint < skeleton->joints.count);
    return joint == MUSTER_NONE ? mu_frame_identity() : skeleton->joints.items[joint].frame;
}

// The joint that a node moves with, and the transform to it from `offset` under the node.
static mu_joint_binding bind_node(const mu_baked_skeleton *skeleton, int32_t node, const mu_matrix *offset) {
    const mu_bake_rig *rig = skeleton->rig;
    const mu_matrix *worlds = rig->input->rest.worlds;
    if (rig->roles[node] != MU_ROLE_RIG) {
        return (mu_joint_binding){MUSTER_NONE, mu_matrix_multiply(&worlds[node], offset)};
    }
    mu_matrix to_joint = mu_matrix_identity();
    for (; node != MU_NONE && node != rig->rigid_bone && skeleton->node_joints[node] == MUSTER_NONE;
         node = mu_bake_node(rig->input, node)->parent) {
        mu_matrix local = mu_matrix_from_transform(&mu_bake_node(rig->input, node)->rest);
        to_joint = mu_matrix_multiply(&local, &to_joint);
    }
    if (node == MU_NONE && rig->rigid_bone != MU_NONE) {
        mu_matrix to_bone;
        mu_matrix_invert(&worlds[rig->rigid_bone], &to_bone);
        to_joint = mu_matrix_multiply(&to_bone, &to_joint);
    }
    uint32_t joint = node == MU_NONE ? MUSTER_NONE : skeleton->node_joints[node];
    return (mu_joint_binding){joint, mu_matrix_multiply(&to_joint, offset)};
}

mu_joint_binding *mu_skeleton_bind(const mu_baked_skeleton *skeleton, const mu_surface *surface) {
    mu_joint_binding *bindings = MU_NEW(skeleton->rig->input->arena, mu_joint_binding, surface->bone_count);
    for (uint32_t i = 0; bindings && i < surface->bone_count; i++) {
        bindings[i] = bind_node(skeleton, surface->bones[i].node, &surface->bones[i].inverse_bind);
    }
    return bindings;
}

// Marks the nodes that hold a rigid mesh or a socket.
static void mark_holders(const mu_baked_levels *levels, const mu_socket_sources *sockets, bool *holds) {
    for (uint32_t level = 0; level < levels->count; level++) {
        const mu_surface *surface = &levels->items[level].surface;
        for (uint32_t i = 0; i < surface->submesh_count; i++) {
            holds[surface->submeshes[i].part.node] |= !surface->submeshes[i].skinned;
        }
    }
    for (size_t i = 0; i < sockets->count; i++) {
        holds[sockets->items[i].node] = true;
    }
}

// The rig's bones, the animated nodes that hold something, and all above either. A node that never
// moves against a joint needs none of its own.
static bool *choose_joints(const mu_bake_rig *rig, const mu_baked_levels *levels,
                           const mu_socket_sources *sockets) {
    const mu_bake_input *input = rig->input;
    size_t count = input->model->nodes.count;
    bool *holds = MU_NEW(input->arena, bool, count);
    bool *chosen = MU_NEW(input->arena, bool, count);
    if (input->arena->failed || rig->is_rigid) {
        return chosen;
    }
    mark_holders(levels, sockets, holds);
    for (size_t i = count; i-- > 0;) {
        int32_t node = input->rest.order[i];
        int32_t parent = mu_bake_node(input, node)->parent;
        bool moves = rig->is_bone[node] || (holds[node] && rig->is_animated[node]);
        chosen[node] |= moves && rig->roles[node] == MU_ROLE_RIG;
        if (parent != MU_NONE) {
            holds[parent] |= holds[node];
            chosen[parent] |= chosen[node];
        }
    }
    return chosen;
}

// A joint's first inverse bind decides, since a level that uses that one needs no correction.
static mu_matrix *find_bind_poses(const mu_bake_input *input, const mu_baked_levels *levels) {
    mu_matrix *binds = MU_COPY(input->arena, mu_matrix, input->rest.worlds, input->model->nodes.count);
    for (uint32_t level = levels->count; binds && level-- > 0;) {
        const mu_surface *surface = &levels->items[level].surface;
        for (uint32_t i = surface->submesh_count; i-- > 0;) {
            const mu_submesh *submesh = &surface->submeshes[i];
            for (uint32_t j = 0; submesh->skinned && j < submesh->bone_count; j++) {
                const mu_bone *bone = &surface->bones[submesh->first_bone + j];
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

static bool *find_stretched_nodes(const mu_bake_input *input) {
    const mu_model *model = input->model;
    bool *stretched = MU_NEW(input->arena, bool, model->nodes.count);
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
    if (!(scale > 1 / EXTREME_SCALE && scale < EXTREME_SCALE)) {
        return mu_frame_identity();
    }
    // With the very same number, the folded scale is one, and the runtime skips it.
    scale = is_near(scale, scale_at_rest) ? scale_at_rest : scale;
    return (mu_joint_frame){stretched ? mu_quat_identity() : parts.rotation, parts.translation, scale};
}

static bool add_joint(mu_baked_skeleton *skeleton, mu_section_writer *writer, int32_t node,
                      const mu_matrix *bind, bool stretched) {
    const mu_bake_input *input = skeleton->rig->input;
    const mu_node *source = mu_bake_node(input, node);
    mu_file_joint joint = {
        .name = mu_sections_add_text(writer, source->name),
        .parent = source->parent == MU_NONE ? MUSTER_NONE : skeleton->node_joints[source->parent],
        .rest = {source->rest.translation, mu_quat_normalize(source->rest.rotation),
                 mu_bake_tidy_scale(source->rest.scale)},
        .rotation_track = MUSTER_NONE,
        .translation_track = MUSTER_NONE,
        .scale_track = MUSTER_NONE,
    };
    MU_ASSERT(source->parent == MU_NONE || joint.parent != MUSTER_NONE);
    joint.frame =
        frame_of(bind, stretched, mu_skeleton_frame(skeleton, joint.parent).scale * joint.rest.scale.x);
    skeleton->node_joints[node] = (uint32_t)skeleton->joints.count;
    return MU_LIST_PUSH(input->arena, &skeleton->joints, joint) &&
           MU_LIST_PUSH(input->arena, &skeleton->joint_nodes, node);
}

bool mu_bake_skeleton(const mu_bake_rig *rig, const mu_baked_levels *levels, const mu_socket_sources *sockets,
                      mu_section_writer *writer, mu_baked_skeleton *skeleton) {
    const mu_bake_input *input = rig->input;
    size_t count = input->model->nodes.count;
    *skeleton = (mu_baked_skeleton){.rig = rig, .node_joints = MU_NEW(input->arena, uint32_t, count)};
    const bool *chosen = choose_joints(rig, levels, sockets);
    const mu_matrix *binds = find_bind_poses(input, levels);
    const bool *stretched = find_stretched_nodes(input);
    bool done = !input->arena->failed;
    for (size_t i = 0; done && i < count; i++) {
        int32_t node = input->rest.order[i];
        skeleton->node_joints[node] = MUSTER_NONE;
        done = !chosen[node] || add_joint(skeleton, writer, node, &binds[node], stretched[node]);
    }
    if (skeleton->joints.count > MU_MAX_JOINTS) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_LIMIT,
                            "the rig has %zu joints, over the limit of %d; export fewer bones",
                            skeleton->joints.count, MU_MAX_JOINTS);
    }
    return done && mu_skeleton_add_sockets(skeleton, sockets, writer);
}

bool mu_skeleton_add_sockets(mu_baked_skeleton *skeleton, const mu_socket_sources *sockets,
                             mu_section_writer *writer) {
    bool done = true;
    for (size_t i = 0; done && i < sockets->count; i++) {
        const mu_socket_source *source = &sockets->items[i];
        mu_joint_binding binding = bind_node(skeleton, source->node, &source->local);
        mu_file_socket socket = {.key = mu_sections_add_text(writer, source->key),
                                 .joint = binding.joint,
                                 .local = binding.to_joint};
        done = MU_LIST_PUSH(skeleton->rig->input->arena, &skeleton->sockets, socket);
    }
    return done;
}
