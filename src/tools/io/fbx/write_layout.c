// Where a character's nodes and parts go in the file. Every node keeps its name, parent and
// transform. A mesh sits on its own node where it can, and otherwise on a new child of it.
#include "tools/io/common/named_levels.h"
#include "tools/io/fbx/writer.h"

#include <string.h>

static int32_t add_model(mu_fbx_writer *writer, const char *name, mu_fbx_role role, int32_t parent) {
    mu_fbx_out_model model = {name, role, parent, mu_transform_identity(), .bind = mu_matrix_identity()};
    if (parent != MU_NONE) {
        model.bind = writer->models.items[parent].bind;
    }
    return name && MU_LIST_PUSH(&writer->arena, &writer->models, model) ? (int32_t)writer->models.count - 1
                                                                        : MU_NONE;
}

static bool add_nodes(mu_fbx_writer *writer) {
    for (size_t i = 0; i < writer->character->nodes.count; i++) {
        const mu_node *node = &writer->character->nodes.items[i];
        const char *name = node->name[0] ? node->name : mu_arena_format(&writer->arena, "node%zu", i);
        if (add_model(writer, name, MU_FBX_EMPTY, MU_NONE) == MU_NONE) {
            return false;
        }
        writer->models.items[i].parent = node->parent;
        writer->models.items[i].rest = node->rest;
        writer->models.items[i].bind = writer->rest.worlds[i];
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
    const mu_character *character = writer->character;
    if (part->skin != MU_NONE) {
        return character->skins.items[part->skin];
    }
    if (!writer->lod_group || (character->skins.count == 0 && character->clips.count == 0)) {
        return (mu_skin){0};
    }
    mu_matrix identity = mu_matrix_identity();
    return (mu_skin){.name = "",
                     .joint_count = 1,
                     .joints = MU_COPY(&writer->arena, int32_t, &part->node, 1),
                     .inverse_binds = MU_COPY(&writer->arena, mu_matrix, &identity, 1)};
}

static bool list_meshes(mu_fbx_writer *writer) {
    const mu_character *character = writer->character;
    for (uint32_t level = 0; level < character->level_count; level++) {
        for (size_t i = 0; i < character->levels[level].parts.count; i++) {
            const mu_part *part = &character->levels[level].parts.items[i];
            mu_fbx_out_mesh mesh = {.part = *part,
                                    .level = level,
                                    .skin = skin_of(writer, part),
                                    .to_model = mu_matrix_identity()};
            if (has_triangles(&character->meshes.items[part->mesh])) {
                MU_LIST_PUSH(&writer->arena, &writer->meshes, mesh);
            }
            writer->models.items[part->node].part_count++;
        }
    }
    return !writer->arena.failed;
}

// Blender needs all of a skin's joints in one armature, so the nodes that join them are bones too.
// `below` is scratch for a count a node.
static void mark_joints(mu_fbx_writer *writer, const mu_skin *skin, uint32_t *below) {
    mu_fbx_out_model *models = writer->models.items;
    size_t node_count = writer->character->nodes.count;
    memset(below, 0, node_count * sizeof *below);
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        models[skin->joints[joint]].role = MU_FBX_BONE;
        below[skin->joints[joint]]++;
    }
    for (size_t i = node_count; i-- > 0;) {
        int32_t node = writer->rest.order[i];
        if (below[node] > 0 && below[node] < skin->joint_count) {
            models[node].role = MU_FBX_BONE;
        }
        if (models[node].parent != MU_NONE) {
            below[models[node].parent] += below[node];
        }
    }
}

static bool mark_bones(mu_fbx_writer *writer) {
    mu_fbx_out_model *models = writer->models.items;
    size_t node_count = writer->character->nodes.count;
    uint32_t *below = MU_NEW(&writer->arena, uint32_t, node_count);
    for (size_t i = 0; below && i < writer->meshes.count; i++) {
        mark_joints(writer, &writer->meshes.items[i].skin, below);
    }
    for (size_t i = 0; i < node_count; i++) { // end bones and sockets
        mu_fbx_out_model *model = &models[writer->rest.order[i]];
        if (model->parent != MU_NONE && models[model->parent].role == MU_FBX_BONE && model->part_count == 0) {
            model->role = MU_FBX_BONE;
        }
    }
    return below != NULL;
}

static bool add_lod_group(mu_fbx_writer *writer, int32_t *level_models) {
    int32_t group = add_model(writer, "LODGroup", MU_FBX_LOD_GROUP, MU_NONE);
    for (uint32_t level = 0; group != MU_NONE && level < writer->character->level_count; level++) {
        const char *name = mu_arena_format(&writer->arena, "Level%u", level);
        level_models[level] = add_model(writer, name, MU_FBX_EMPTY, group);
    }
    return !writer->arena.failed;
}

static bool place_mesh(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh, const int32_t *level_models) {
    const mu_fbx_out_model *node = &writer->models.items[mesh->part.node];
    size_t stem_length = strlen(node->name);
    int32_t named_level = mu_level_in_name(node->name, &stem_length);
    bool has_levels = writer->character->level_count > 1;
    bool is_free = node->role == MU_FBX_EMPTY && node->part_count == 1 && !writer->lod_group;
    if (is_free && (!has_levels || named_level == (int32_t)mesh->level)) {
        mesh->model = mesh->part.node;
        writer->models.items[mesh->model].role = MU_FBX_MESH;
        return true;
    }
    const char *name =
        has_levels ? mu_arena_format(&writer->arena, "%.*s_LOD%u", (int)stem_length, node->name, mesh->level)
                   : mu_arena_format(&writer->arena, "%s_mesh", node->name);
    if (writer->lod_group && mesh->skin.joint_count == 0) {
        mesh->to_model = node->bind;
    }
    mesh->model =
        add_model(writer, name, MU_FBX_MESH, writer->lod_group ? level_models[mesh->level] : mesh->part.node);
    return mesh->model != MU_NONE;
}

// An importer would take an empty node with a level's name for that level, or rename the real one.
static void retire_level_names(mu_fbx_writer *writer) {
    mu_fbx_out_model *models = writer->models.items;
    bool *has_children = MU_NEW(&writer->arena, bool, writer->models.count);
    for (size_t i = 0; has_children && i < writer->models.count; i++) {
        if (models[i].parent != MU_NONE) {
            has_children[models[i].parent] = true;
        }
    }
    for (size_t i = 0; has_children && i < writer->character->nodes.count; i++) {
        size_t stem_length;
        if (models[i].role == MU_FBX_MESH || mu_level_in_name(models[i].name, &stem_length) < 0) {
            continue;
        }
        if (models[i].part_count > 0 && writer->character->level_count > 1) {
            models[i].name = mu_arena_substring(&writer->arena, models[i].name, stem_length);
        }
        if (models[i].role == MU_FBX_EMPTY && !has_children[i]) {
            models[i].role = MU_FBX_LEFT_OUT;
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
        for (int32_t at = skin->joints[joint]; at != MU_NONE; at = writer->models.items[at].parent) {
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
        const mu_fbx_out_model *bone = &writer->models.items[skin->joints[joint]];
        if (bone->is_bound) {
            return mu_matrix_multiply(&bone->bind, &skin->inverse_binds[joint]);
        }
    }
    uint32_t top = topmost_joint(writer, skin);
    mu_matrix at_rest =
        mu_matrix_multiply(&writer->models.items[skin->joints[top]].bind, &skin->inverse_binds[top]);
    mu_matrix identity = mu_matrix_identity();
    const mu_matrix *node = &writer->rest.worlds[mesh->part.node]; // FBX's way; glTF's is the identity
    const mu_matrix *usual =
        linear_difference(&at_rest, node) <= linear_difference(&at_rest, &identity) ? node : &identity;
    float volume = mu_matrix_determinant(usual) / mu_matrix_determinant(&at_rest);
    return fabsf(volume - 1) < 1e-3F ? *usual : at_rest;
}

static void bind_mesh(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh) {
    mu_matrix space = find_bind_space(writer, mesh);
    mu_matrix to_model;
    mu_matrix unused;
    mu_matrix_invert(&writer->models.items[mesh->model].bind, &to_model);
    to_model = mu_matrix_multiply(&to_model, &space);
    if (mu_matrix_invert(&to_model, &unused)) {
        mesh->to_model = to_model;
    }
    writer->models.items[mesh->model].is_bound = true;
    for (uint32_t joint = 0; joint < mesh->skin.joint_count; joint++) {
        mu_fbx_out_model *bone = &writer->models.items[mesh->skin.joints[joint]];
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
    mu_fbx_out_model *models = writer->models.items;
    for (size_t i = 0; i < writer->models.count; i++) {
        mu_fbx_out_model *model =
            &models[i < writer->character->nodes.count ? (size_t)writer->rest.order[i] : i];
        if (model->is_bound) {
            continue;
        }
        mu_transform rest = model->rest;
        if (model->role == MU_FBX_BONE) {
            rest.scale =
                mu_v3(copysignf(1, rest.scale.x), copysignf(1, rest.scale.y), copysignf(1, rest.scale.z));
        }
        mu_matrix local = mu_matrix_from_transform(&rest);
        model->bind =
            model->parent == MU_NONE ? local : mu_matrix_multiply(&models[model->parent].bind, &local);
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
            writer->models.items[mesh->part.node].is_bound = true;
            bind_mesh(writer, mesh);
        }
    }
}

// Blender connects a bone that is bound exactly on its parent's Y axis, and then ignores its
// translation. A few parts in a million to the side are enough to keep it free.
static void loosen(mu_fbx_out_model *bone, const mu_fbx_out_model *parent) {
    mu_vec3 position = mu_matrix_column(&bone->bind, 3);
    mu_vec3 offset = mu_sub(position, mu_matrix_column(&parent->bind, 3));
    mu_vec3 along = mu_normalize(mu_matrix_column(&parent->bind, 1));
    float margin = 1e-5F * (mu_length(position) + mu_length(offset));
    if (mu_dot(offset, along) > 0 && mu_length(mu_cross(offset, along)) < margin / 2) {
        mu_vec3 step = mu_scale(mu_normalize(mu_matrix_column(&parent->bind, 0)), margin);
        bone->bind.m[0][3] += step.x;
        bone->bind.m[1][3] += step.y;
        bone->bind.m[2][3] += step.z;
    }
}

static void loosen_bones(mu_fbx_writer *writer) {
    for (size_t i = 0; i < writer->character->nodes.count; i++) {
        mu_fbx_out_model *model = &writer->models.items[writer->rest.order[i]];
        if (model->role == MU_FBX_BONE && model->parent != MU_NONE) {
            loosen(model, &writer->models.items[model->parent]);
        }
    }
}

bool mu_fbx_lay_out(mu_fbx_writer *writer) {
    const mu_character *character = writer->character;
    int32_t level_models[MUSTER_MAX_LEVELS] = {0};
    writer->material_ids = MU_NEW(&writer->arena, int64_t, character->materials.count + 1);
    writer->video_ids = MU_NEW(&writer->arena, int64_t, character->images.count);
    if (!mu_pose_init(&writer->rest, &writer->arena, character) || !add_nodes(writer) ||
        !list_meshes(writer) || !mark_bones(writer) ||
        (writer->lod_group && !add_lod_group(writer, level_models))) {
        return false;
    }
    for (size_t i = 0; i < writer->meshes.count; i++) {
        if (!place_mesh(writer, &writer->meshes.items[i], level_models)) {
            return false;
        }
    }
    retire_level_names(writer);
    bind_meshes(writer);
    loosen_bones(writer);
    return !writer->arena.failed;
}
