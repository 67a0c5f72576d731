// Where a model's nodes and parts go in the file. Every node keeps its name, parent and
// transform. A mesh sits on its own node where it can, and otherwise on a new child of it.
#include "tools/io/common/hidden.h"
#include "tools/io/common/named_levels.h"
#include "tools/io/fbx/writer.h"

#include <string.h>

#define SAME_VOLUME 1e-3F      // relative; bind spaces that differ by more have a real scale between them
#define MOST_LISTED_BONES 8192 // over all meshes of LOD0; about 6 MB
#define LOOSENING 1e-5F        // of a bone's coordinates: well past their rounding, and far too little to see

static int32_t add_fbx_node(mu_fbx_writer *writer, const char *name, mu_fbx_role role, int32_t parent) {
    mu_fbx_out_node fbx_node = {name, role, parent, mu_transform_identity(), .bind = mu_matrix_identity()};
    if (parent != MU_NONE) {
        fbx_node.bind = writer->fbx_nodes.items[parent].bind;
    }
    return name && MU_LIST_PUSH(&writer->arena, &writer->fbx_nodes, fbx_node)
               ? (int32_t)writer->fbx_nodes.count - 1
               : MU_NONE;
}

static bool add_nodes(mu_fbx_writer *writer) {
    for (size_t i = 0; i < writer->model->nodes.count; i++) {
        const mu_node *node = &writer->model->nodes.items[i];
        const char *name = node->name[0] ? node->name : mu_arena_format(&writer->arena, "node%zu", i);
        if (add_fbx_node(writer, name, MU_FBX_EMPTY, MU_NONE) == MU_NONE) {
            return false;
        }
        writer->fbx_nodes.items[i].parent = node->parent;
        writer->fbx_nodes.items[i].rest = node->rest;
        writer->fbx_nodes.items[i].bind = writer->rest.worlds[i];
    }
    return true;
}

static bool has_triangles(const mu_mesh *mesh) {
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (mu_fbx_corner_count(&mesh->primitives[p]) > 0) {
            return true;
        }
    }
    return false;
}

// Under a LOD group a rigid part has left its node, so it is skinned to it.
static mu_skin skin_of(mu_fbx_writer *writer, const mu_part *part) {
    const mu_model *model = writer->model;
    if (part->skin != MU_NONE) {
        return model->skins.items[part->skin];
    }
    if (!writer->lod_group || (model->skins.count == 0 && model->clips.count == 0)) {
        return (mu_skin){0};
    }
    mu_matrix identity = mu_matrix_identity();
    return (mu_skin){.name = "",
                     .joint_count = 1,
                     .joints = MU_COPY(&writer->arena, int32_t, &part->node, 1),
                     .inverse_binds = MU_COPY(&writer->arena, mu_matrix, &identity, 1)};
}

static void list_hidden_meshes(mu_fbx_writer *writer) {
    const mu_model *model = writer->model;
    for (size_t i = 0; i < model->other_parts.count; i++) {
        const mu_part *part = &model->other_parts.items[i];
        if (mu_part_is_hidden(model, part) && has_triangles(&model->meshes.items[part->mesh])) {
            mu_fbx_out_mesh mesh = {.part = *part, .is_hidden = true, .to_node = mu_matrix_identity()};
            mesh.skin = part->skin == MU_NONE ? mesh.skin : model->skins.items[part->skin];
            MU_LIST_PUSH(&writer->arena, &writer->meshes, mesh);
            writer->fbx_nodes.items[part->node].part_count++;
        }
    }
}

// At LOD0 a mesh lists its whole skeleton, so that meshes can swap bones. Where that would make most of the
// file, only a skin's first mesh does. Below LOD0 none does, so that an engine computes no idle matrix.
static void choose_bone_lists(mu_fbx_writer *writer) {
    bool *is_listed = MU_NEW(&writer->arena, bool, writer->model->skins.count);
    size_t cluster_count = 0;
    for (size_t i = 0; i < writer->meshes.count; i++) {
        cluster_count += writer->meshes.items[i].level == 0 ? writer->meshes.items[i].skin.joint_count : 0;
    }
    for (size_t i = 0; is_listed && i < writer->meshes.count; i++) {
        mu_fbx_out_mesh *mesh = &writer->meshes.items[i];
        if (mesh->level == 0 && mesh->part.skin != MU_NONE) {
            mesh->lists_every_bone = cluster_count <= MOST_LISTED_BONES || !is_listed[mesh->part.skin];
            is_listed[mesh->part.skin] = true;
        }
    }
}

static bool list_meshes(mu_fbx_writer *writer) {
    const mu_model *model = writer->model;
    for (uint32_t level = 0; level < model->level_count; level++) {
        for (size_t i = 0; i < model->levels[level].parts.count; i++) {
            const mu_part *part = &model->levels[level].parts.items[i];
            mu_fbx_out_mesh mesh = {.part = *part,
                                    .level = level,
                                    .skin = skin_of(writer, part),
                                    .to_node = mu_matrix_identity()};
            if (has_triangles(&model->meshes.items[part->mesh])) {
                MU_LIST_PUSH(&writer->arena, &writer->meshes, mesh);
            }
            writer->fbx_nodes.items[part->node].part_count++;
        }
    }
    list_hidden_meshes(writer);
    choose_bone_lists(writer);
    return !writer->arena.failed;
}

// Blender needs all of a skin's joints in one armature, so the nodes that join them are bones too.
// `below` is scratch for a count per node.
static void mark_joints(mu_fbx_writer *writer, const mu_skin *skin, uint32_t *below) {
    mu_fbx_out_node *fbx_nodes = writer->fbx_nodes.items;
    size_t node_count = writer->model->nodes.count;
    memset(below, 0, node_count * sizeof *below);
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        fbx_nodes[skin->joints[joint]].role = MU_FBX_BONE;
        below[skin->joints[joint]]++;
    }
    for (size_t i = node_count; i-- > 0;) {
        int32_t node = writer->rest.order[i];
        if (below[node] > 0 && below[node] < skin->joint_count) {
            fbx_nodes[node].role = MU_FBX_BONE;
        }
        if (fbx_nodes[node].parent != MU_NONE) {
            below[fbx_nodes[node].parent] += below[node];
        }
    }
}

static bool mark_bones(mu_fbx_writer *writer) {
    mu_fbx_out_node *fbx_nodes = writer->fbx_nodes.items;
    size_t node_count = writer->model->nodes.count;
    uint32_t *below = MU_NEW(&writer->arena, uint32_t, node_count);
    for (size_t i = 0; below && i < writer->meshes.count; i++) {
        mark_joints(writer, &writer->meshes.items[i].skin, below);
    }
    for (size_t i = 0; i < node_count; i++) { // end bones and sockets
        mu_fbx_out_node *fbx_node = &fbx_nodes[writer->rest.order[i]];
        if (fbx_node->parent != MU_NONE && fbx_nodes[fbx_node->parent].role == MU_FBX_BONE &&
            fbx_node->part_count == 0) {
            fbx_node->role = MU_FBX_BONE;
        }
    }
    return below != NULL;
}

static bool add_lod_group(mu_fbx_writer *writer, int32_t *level_nodes) {
    int32_t group = add_fbx_node(writer, "LODGroup", MU_FBX_LOD_GROUP, MU_NONE);
    for (uint32_t level = 0; group != MU_NONE && level < writer->model->level_count; level++) {
        const char *name = mu_arena_format(&writer->arena, "Level%u", level);
        level_nodes[level] = add_fbx_node(writer, name, MU_FBX_EMPTY, group);
    }
    return !writer->arena.failed;
}

static bool has_child(const mu_fbx_writer *writer, int32_t node) {
    for (size_t i = 0; i < writer->fbx_nodes.count; i++) {
        if (writer->fbx_nodes.items[i].parent == node) {
            return true;
        }
    }
    return false;
}

static bool assign_node(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh, const int32_t *level_nodes) {
    const mu_fbx_out_node *node = &writer->fbx_nodes.items[mesh->part.node];
    size_t stem_length = strlen(node->name);
    int32_t named_level = mu_level_in_name(node->name, &stem_length);
    bool has_levels = writer->model->level_count > 1 && !mesh->is_hidden;
    bool is_grouped = writer->lod_group && !mesh->is_hidden;
    bool is_free = node->role == MU_FBX_EMPTY && node->part_count == 1 && !is_grouped &&
                   !(mesh->is_hidden && has_child(writer, mesh->part.node)); // which would be hidden too
    if (is_free && (!has_levels || named_level == (int32_t)mesh->level)) {
        mesh->fbx_node = mesh->part.node;
        writer->fbx_nodes.items[mesh->fbx_node].role = MU_FBX_MESH;
        return true;
    }
    const char *name =
        has_levels ? mu_arena_format(&writer->arena, "%.*s_LOD%u", (int)stem_length, node->name, mesh->level)
                   : mu_arena_format(&writer->arena, "%s_mesh", node->name);
    if (is_grouped && mesh->skin.joint_count == 0) {
        mesh->to_node = node->bind;
    }
    mesh->fbx_node =
        add_fbx_node(writer, name, MU_FBX_MESH, is_grouped ? level_nodes[mesh->level] : mesh->part.node);
    return mesh->fbx_node != MU_NONE;
}

// An importer would take an empty node with a level's name for that level, or rename the real one.
static void retire_level_names(mu_fbx_writer *writer) {
    mu_fbx_out_node *fbx_nodes = writer->fbx_nodes.items;
    bool *has_children = MU_NEW(&writer->arena, bool, writer->fbx_nodes.count);
    for (size_t i = 0; has_children && i < writer->fbx_nodes.count; i++) {
        if (fbx_nodes[i].parent != MU_NONE) {
            has_children[fbx_nodes[i].parent] = true;
        }
    }
    for (size_t i = 0; has_children && i < writer->model->nodes.count; i++) {
        size_t stem_length;
        if (fbx_nodes[i].role == MU_FBX_MESH || mu_level_in_name(fbx_nodes[i].name, &stem_length) < 0) {
            continue;
        }
        if (fbx_nodes[i].part_count > 0 && writer->model->level_count > 1) {
            fbx_nodes[i].name = mu_arena_substring(&writer->arena, fbx_nodes[i].name, stem_length);
        }
        if (fbx_nodes[i].role == MU_FBX_EMPTY && !has_children[i]) {
            fbx_nodes[i].role = MU_FBX_LEFT_OUT;
        }
    }
}

// How far two matrices differ in turn and scale, relative to the first.
static float linear_difference(const mu_matrix *a, const mu_matrix *b) {
    float difference = 0;
    float size = 1e-30F;
    for (int column = 0; column < 3; column++) {
        difference += mu_distance(mu_matrix_column(a, column), mu_matrix_column(b, column));
        size += mu_length(mu_matrix_column(a, column));
    }
    return difference / size;
}

static uint32_t topmost_joint(const mu_fbx_writer *writer, const mu_skin *skin) {
    uint32_t best = 0;
    uint32_t best_depth = UINT32_MAX;
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        uint32_t depth = 0;
        for (int32_t at = skin->joints[joint]; at != MU_NONE; at = writer->fbx_nodes.items[at].parent) {
            depth++;
        }
        best = depth < best_depth ? joint : best;
        best_depth = MU_MIN(depth, best_depth);
    }
    return best;
}

// Where the vertices were in the world when they were bound. Inverse binds do not say, and any answer
// skins the same; but a bone has one bind matrix for all meshes, and it should be near its rest pose.
static mu_matrix find_bind_space(const mu_fbx_writer *writer, const mu_fbx_out_mesh *mesh) {
    const mu_skin *skin = &mesh->skin;
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        const mu_fbx_out_node *bone = &writer->fbx_nodes.items[skin->joints[joint]];
        if (bone->is_bound) {
            return mu_matrix_multiply(&bone->bind, &skin->inverse_binds[joint]);
        }
    }
    uint32_t top = topmost_joint(writer, skin);
    mu_matrix at_rest =
        mu_matrix_multiply(&writer->fbx_nodes.items[skin->joints[top]].bind, &skin->inverse_binds[top]);
    mu_matrix identity = mu_matrix_identity();
    const mu_matrix *node = &writer->rest.worlds[mesh->part.node]; // FBX's way; glTF's is the identity
    const mu_matrix *usual =
        linear_difference(&at_rest, node) <= linear_difference(&at_rest, &identity) ? node : &identity;
    float volume = mu_matrix_determinant(usual) / mu_matrix_determinant(&at_rest);
    return fabsf(volume - 1) < SAME_VOLUME ? *usual : at_rest;
}

static void bind_mesh(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh) {
    mu_matrix space = find_bind_space(writer, mesh);
    mu_matrix to_node;
    mu_matrix unused;
    mu_matrix_invert(&writer->fbx_nodes.items[mesh->fbx_node].bind, &to_node);
    to_node = mu_matrix_multiply(&to_node, &space);
    if (mu_matrix_invert(&to_node, &unused)) {
        mesh->to_node = to_node;
    }
    writer->fbx_nodes.items[mesh->fbx_node].is_bound = true;
    for (uint32_t joint = 0; joint < mesh->skin.joint_count; joint++) {
        mu_fbx_out_node *bone = &writer->fbx_nodes.items[mesh->skin.joints[joint]];
        mu_matrix to_mesh;
        if (!bone->is_bound && mu_matrix_invert(&mesh->skin.inverse_binds[joint], &to_mesh)) {
            bone->bind = mu_matrix_multiply(&space, &to_mesh);
            bone->is_bound = true;
        }
    }
}

// A node that no skin binds keeps its rest transform beneath its parent. A bone is bound without its
// scale, which then belongs to the pose: Blender's bones have no scale at rest.
static void follow_bound_parents(mu_fbx_writer *writer) {
    mu_fbx_out_node *fbx_nodes = writer->fbx_nodes.items;
    for (size_t i = 0; i < writer->fbx_nodes.count; i++) {
        mu_fbx_out_node *fbx_node =
            &fbx_nodes[i < writer->model->nodes.count ? (size_t)writer->rest.order[i] : i];
        if (fbx_node->is_bound) {
            continue;
        }
        mu_transform rest = fbx_node->rest;
        if (fbx_node->role == MU_FBX_BONE) {
            rest.scale =
                mu_v3(copysignf(1, rest.scale.x), copysignf(1, rest.scale.y), copysignf(1, rest.scale.z));
        }
        mu_matrix local = mu_matrix_from_transform(&rest);
        fbx_node->bind = fbx_node->parent == MU_NONE
                             ? local
                             : mu_matrix_multiply(&fbx_nodes[fbx_node->parent].bind, &local);
    }
}

// Real skins first: a rigid part that is skinned to its node goes where they leave that node.
static void bind_meshes(mu_fbx_writer *writer) {
    follow_bound_parents(writer);
    for (size_t i = 0; i < writer->meshes.count; i++) {
        if (writer->meshes.items[i].part.skin != MU_NONE) {
            bind_mesh(writer, &writer->meshes.items[i]);
        }
    }
    follow_bound_parents(writer);
    for (size_t i = 0; i < writer->meshes.count; i++) {
        mu_fbx_out_mesh *mesh = &writer->meshes.items[i];
        if (mesh->part.skin == MU_NONE && mesh->skin.joint_count > 0) {
            writer->fbx_nodes.items[mesh->part.node].is_bound = true;
            bind_mesh(writer, mesh);
        }
    }
}

// Blender connects a bone that is bound exactly on its parent's Y axis, and then ignores its
// translation. A step to the side keeps it free.
static void loosen(mu_fbx_out_node *bone, const mu_fbx_out_node *parent) {
    mu_vec3 position = mu_matrix_column(&bone->bind, 3);
    mu_vec3 offset = mu_sub(position, mu_matrix_column(&parent->bind, 3));
    mu_vec3 along = mu_normalize(mu_matrix_column(&parent->bind, 1));
    float margin = LOOSENING * (mu_length(position) + mu_length(offset));
    if (mu_dot(offset, along) > 0 && mu_length(mu_cross(offset, along)) < margin / 2) {
        mu_vec3 step = mu_scale(mu_normalize(mu_matrix_column(&parent->bind, 0)), margin);
        bone->bind.m[0][3] += step.x;
        bone->bind.m[1][3] += step.y;
        bone->bind.m[2][3] += step.z;
    }
}

static void loosen_bones(mu_fbx_writer *writer) {
    for (size_t i = 0; i < writer->model->nodes.count; i++) {
        mu_fbx_out_node *fbx_node = &writer->fbx_nodes.items[writer->rest.order[i]];
        if (fbx_node->role == MU_FBX_BONE && fbx_node->parent != MU_NONE) {
            loosen(fbx_node, &writer->fbx_nodes.items[fbx_node->parent]);
        }
    }
}

bool mu_fbx_lay_out(mu_fbx_writer *writer) {
    const mu_model *model = writer->model;
    int32_t level_nodes[MUSTER_MAX_LEVELS] = {0};
    writer->material_ids = MU_NEW(&writer->arena, int64_t, model->materials.count + 1);
    writer->images = MU_COPY(&writer->arena, mu_image, model->images.items, model->images.count);
    writer->video_ids = MU_NEW(&writer->arena, int64_t, model->images.count);
    if (!mu_pose_init(&writer->rest, &writer->arena, model) || !add_nodes(writer) || !list_meshes(writer) ||
        !mark_bones(writer) || (writer->lod_group && !add_lod_group(writer, level_nodes))) {
        return false;
    }
    for (size_t i = 0; i < writer->meshes.count; i++) {
        if (!assign_node(writer, &writer->meshes.items[i], level_nodes)) {
            return false;
        }
        writer->fbx_nodes.items[writer->meshes.items[i].fbx_node].is_hidden =
            writer->meshes.items[i].is_hidden;
    }
    retire_level_names(writer);
    bind_meshes(writer);
    loosen_bones(writer);
    return !writer->arena.failed;
}
