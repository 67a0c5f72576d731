// The node tree, the scene, skins, and the parts that instance meshes.
#include "tools/io/common/limits.h"
#include "tools/io/gltf/reader.h"

#include <string.h>

static mu_matrix matrix_from_columns(const float columns[16]) {
    mu_matrix matrix;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            matrix.m[row][column] = columns[4 * column + row];
        }
    }
    return matrix;
}

static bool is_finite(const mu_transform *transform) {
    float numbers[sizeof *transform / sizeof(float)];
    memcpy(numbers, transform, sizeof numbers);
    for (size_t i = 0; i < MU_COUNT(numbers); i++) {
        if (!isfinite(numbers[i])) {
            return false;
        }
    }
    return true;
}

static mu_transform read_transform(mu_gltf_reader *reader, const json_t *json) {
    mu_transform transform = mu_transform_identity();
    float v[16];
    if (mu_gltf_numbers(reader, json, "matrix", v, 16)) {
        mu_matrix matrix = matrix_from_columns(v);
        transform = mu_matrix_decompose(&matrix);
    }
    if (mu_gltf_numbers(reader, json, "translation", v, 3)) {
        transform.translation = mu_v3(v[0], v[1], v[2]);
    }
    if (mu_gltf_numbers(reader, json, "rotation", v, 4)) {
        mu_quat q = {v[0], v[1], v[2], v[3]};
        // One that is already of unit length keeps its bits, so that files pass through unchanged.
        transform.rotation = fabsf(mu_quat_dot(q, q) - 1) < 1e-6F ? q : mu_quat_normalize(q);
    }
    if (mu_gltf_numbers(reader, json, "scale", v, 3)) {
        transform.scale = mu_v3(v[0], v[1], v[2]);
    }
    if (!is_finite(&transform)) {
        mu_gltf_report(reader, "its transform is too large to be finite");
    }
    return transform;
}

static void adopt_children(mu_gltf_reader *reader, int32_t parent) {
    const json_t *children = mu_gltf_list(reader, mu_gltf_enter(reader, "nodes", parent), "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        int32_t index = mu_gltf_as_index(reader, json_array_get(children, i), "children", "nodes");
        if (index == MU_NONE) {
            return;
        }
        mu_node *child = &reader->model->nodes.items[index];
        if (child->parent != MU_NONE && child->parent != parent) {
            mu_gltf_report(reader, "its child nodes[%d] '%s' has a second parent, or is in a cycle", index,
                           child->name);
        }
        child->parent = parent;
    }
}

// A file with no scene shows all its nodes.
static void mark_scene(mu_gltf_reader *reader) {
    mu_model *model = reader->model;
    mu_node *nodes = model->nodes.items;
    reader->location[0] = '\0';
    if (mu_gltf_count(reader, "scenes") == 0) {
        return;
    }
    int32_t scene = mu_gltf_index(reader, reader->root, "scene", "scenes");
    const json_t *roots = mu_gltf_list(reader, mu_gltf_enter(reader, "scenes", MU_MAX(scene, 0)), "nodes");
    for (size_t i = 0; i < model->nodes.count; i++) {
        nodes[i].outside_scene = true;
    }
    for (size_t i = 0; i < json_array_size(roots); i++) {
        int32_t node = mu_gltf_as_index(reader, json_array_get(roots, i), "nodes", "nodes");
        for (; node != MU_NONE && nodes[node].outside_scene; node = nodes[node].parent) {
            nodes[node].outside_scene = false;
        }
    }
    const int32_t *order = mu_model_node_order(model, &reader->scratch);
    for (size_t i = 0; order && i < model->nodes.count; i++) {
        mu_node *node = &nodes[order[i]];
        if (node->parent != MU_NONE) {
            node->outside_scene = nodes[node->parent].outside_scene;
        }
    }
}

static const char *camera_or_light_of(const json_t *json) {
    if (json_object_get(json, "camera")) {
        return "camera";
    }
    return mu_gltf_extension(json, "KHR_lights_punctual") ? "light" : NULL;
}

bool mu_gltf_read_nodes(mu_gltf_reader *reader) {
    size_t count = mu_gltf_count(reader, "nodes");
    reader->location[0] = '\0';
    mu_gltf_within_limit(reader, count, MU_MAX_NODES, "nodes");
    for (size_t i = 0; mu_gltf_ok(reader) && i < count; i++) {
        const json_t *json = mu_gltf_enter(reader, "nodes", i);
        mu_node node = {.name = mu_gltf_name(reader, json),
                        .parent = MU_NONE,
                        .rest = read_transform(reader, json),
                        .camera_or_light = camera_or_light_of(json)};
        MU_LIST_PUSH(reader->arena, &reader->model->nodes, node);
        reader->node_targets[i] =
            (mu_gltf_node_target){.level = MU_NONE, .node = (int32_t)i, .mesh = MU_NONE};
    }
    for (size_t i = 0; mu_gltf_ok(reader) && i < count; i++) {
        adopt_children(reader, (int32_t)i);
    }
    if (mu_gltf_ok(reader) && mu_gltf_require(reader, mu_check_nodes(reader->job, reader->model))) {
        mark_scene(reader);
    }
    return mu_gltf_ok(reader);
}

static mu_skin read_skin(mu_gltf_reader *reader, json_t *json) {
    const json_t *joints = mu_gltf_list(reader, json, "joints");
    size_t count = json_array_size(joints);
    mu_gltf_within_limit(reader, count, MU_MAX_NODES, "joints");
    mu_skin skin = {.name = mu_gltf_name(reader, json),
                    .joint_count = (uint32_t)count,
                    .joints = MU_NEW(reader->arena, int32_t, count),
                    .inverse_binds = MU_NEW(reader->arena, mu_matrix, count)};
    int32_t accessor = mu_gltf_index(reader, json, "inverseBindMatrices", "accessors");
    mu_gltf_array binds = {0};
    if (count == 0) {
        mu_gltf_report(reader, "has no joints");
    }
    if (accessor != MU_NONE && mu_gltf_floats(reader, accessor, false, &binds) &&
        (binds.width != 16 || binds.count < count)) {
        mu_gltf_report(reader, "has too few inverse bind matrices for its %zu joints", count);
    }
    for (size_t i = 0; mu_gltf_ok(reader) && i < count; i++) {
        skin.joints[i] = mu_gltf_as_index(reader, json_array_get(joints, i), "joints", "nodes");
        skin.inverse_binds[i] =
            binds.values ? matrix_from_columns(binds.values + 16 * i) : mu_matrix_identity();
    }
    skin.passthrough = mu_gltf_passthrough(reader, json, "name joints inverseBindMatrices");
    return skin;
}

bool mu_gltf_read_skins(mu_gltf_reader *reader) {
    for (size_t i = 0; mu_gltf_ok(reader) && i < mu_gltf_count(reader, "skins"); i++) {
        mu_skin skin = read_skin(reader, mu_gltf_enter(reader, "skins", i));
        MU_LIST_PUSH(reader->arena, &reader->model->skins, skin);
    }
    return mu_gltf_ok(reader);
}

// How many joints a skin needs to serve the mesh: zero if it has no weights.
static uint32_t count_joints_used(const mu_mesh *mesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const mu_primitive *primitive = &mesh->primitives[i];
        for (size_t slot = 0; slot < (size_t)primitive->vertex_count * primitive->influence_count; slot++) {
            count = MU_MAX(count, primitive->joints[slot] + 1U);
        }
    }
    return count;
}

// Per node of the model: whether KHR_node_visibility hides it for good. One that a clip may show is not.
static bool *find_hidden(mu_gltf_reader *reader) {
    const mu_model *model = reader->model;
    bool *hidden = MU_NEW(&reader->scratch, bool, model->nodes.count);
    const int32_t *order = mu_model_node_order(model, &reader->scratch);
    if (!hidden || !order) {
        return NULL;
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        hidden[i] = mu_gltf_is_invisible(mu_gltf_element(reader, "nodes", i));
    }
    for (size_t i = 0; i < mu_gltf_count(reader, "animations"); i++) {
        const json_t *channels = json_object_get(mu_gltf_element(reader, "animations", i), "channels");
        for (size_t j = 0; j < json_array_size(channels); j++) {
            const char *pointer = mu_gltf_pointer_of(json_object_get(json_array_get(channels, j), "target"));
            int32_t node = mu_gltf_take_index(&pointer, "/nodes/", model->nodes.count);
            if (node != MU_NONE && strstr(pointer, MU_GLTF_VISIBILITY)) {
                hidden[node] = false;
            }
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        int32_t parent = model->nodes.items[order[i]].parent;
        hidden[order[i]] |= parent != MU_NONE && hidden[parent];
    }
    return hidden;
}

static void add_part(mu_gltf_reader *reader, mu_part part, int32_t level, const bool *hidden) {
    mu_model *model = reader->model;
    if (model->nodes.items[part.node].outside_scene || (hidden[part.node] && level == MU_NONE)) {
        MU_LIST_PUSH(reader->arena, &model->other_parts, part);
        return;
    }
    for (uint32_t i = 0; i < model->level_count; i++) {
        if (level == MU_NONE || level == (int32_t)i) {
            MU_LIST_PUSH(reader->arena, &model->levels[i].parts, part);
        }
    }
}

static void read_part(mu_gltf_reader *reader, const json_t *json, size_t index, const uint32_t *joints_used,
                      const bool *hidden) {
    mu_part part = {.node = reader->node_targets[index].node,
                    .mesh = mu_gltf_index(reader, json, "mesh", "meshes"),
                    .skin = mu_gltf_index(reader, json, "skin", "skins")};
    if (part.mesh == MU_NONE) {
        return;
    }
    const mu_mesh *mesh = &reader->model->meshes.items[part.mesh];
    if (joints_used[part.mesh] == 0) {
        part.skin = MU_NONE;
    }
    if (part.skin != MU_NONE && joints_used[part.mesh] > reader->model->skins.items[part.skin].joint_count) {
        mu_gltf_report(reader, "its mesh uses joint %u, which is out of range for skins[%d]",
                       joints_used[part.mesh] - 1, part.skin);
    }
    if (mesh->morph_count > 0 && json_object_get(json, "weights")) {
        part.morph_weights = MU_NEW(reader->arena, float, mesh->morph_count);
    }
    if (part.morph_weights) {
        mu_gltf_numbers(reader, json, "weights", part.morph_weights, mesh->morph_count);
    }
    reader->node_targets[index].mesh = part.mesh;
    reader->node_targets[index].morph_weights = part.morph_weights;
    if (reader->mesh_nodes[part.mesh] == MU_NONE) {
        reader->mesh_nodes[part.mesh] = (int32_t)index;
    }
    if (mesh->primitive_count > 0) {
        add_part(reader, part, reader->node_targets[index].level, hidden);
    }
}

static mu_passthrough_json node_passthrough(mu_gltf_reader *reader, json_t *json) {
    json_t *attributes = json_object_get(mu_gltf_extension(json, MU_GLTF_INSTANCING), "attributes");
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        mu_gltf_inline_accessor(reader, attributes, json_object_iter_key(at), false);
    }
    return mu_gltf_passthrough(reader, json,
                               "name children matrix translation rotation scale mesh skin weights");
}

bool mu_gltf_read_parts(mu_gltf_reader *reader) {
    mu_model *model = reader->model;
    uint32_t *joints_used = MU_NEW(&reader->scratch, uint32_t, model->meshes.count);
    for (size_t i = 0; joints_used && i < model->meshes.count; i++) {
        joints_used[i] = count_joints_used(&model->meshes.items[i]);
    }
    const bool *hidden = find_hidden(reader);
    for (size_t i = 0; joints_used && hidden && mu_gltf_ok(reader) && i < mu_gltf_count(reader, "nodes");
         i++) {
        json_t *json = mu_gltf_enter(reader, "nodes", i);
        read_part(reader, json, i, joints_used, hidden);
        if (i < model->nodes.count) {
            model->nodes.items[i].passthrough = node_passthrough(reader, json);
        }
    }
    return mu_gltf_ok(reader);
}
