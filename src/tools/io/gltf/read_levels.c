// MSFT_lod. A chain's head is in the scene, and each node that it lists takes its place, with its
// whole subtree, at one coarser level.
#include "tools/io/common/limits.h"
#include "tools/io/gltf/reader.h"

#include <float.h>
#include <string.h>

#define SAME_COVERAGE 1e-4F // relative; tools print it to different numbers of digits

static const json_t *chain_of(const mu_gltf_reader *reader, size_t node) {
    return mu_gltf_extension(mu_gltf_element(reader, "nodes", node), MU_GLTF_LOD);
}

static const json_t *extra_of(const mu_gltf_reader *reader, size_t node, const char *key) {
    return json_object_get(json_object_get(mu_gltf_element(reader, "nodes", node), "extras"), key);
}

static bool fail_conflict(mu_gltf_reader *reader, int32_t first, int32_t second, const char *why) {
    const mu_node *nodes = reader->model->nodes.items;
    if (mu_gltf_ok(reader)) {
        mu_error_set(
            &reader->job->error, MUSTER_ERROR_DATA,
            "%s: the MSFT_lod chains of node %d '%s' and node %d '%s' conflict: %s; make them one chain",
            reader->model->path, first, nodes[first].name, second, nodes[second].name, why);
    }
    return mu_gltf_require(reader, false);
}

// A chain may leave the last height out, or all of them.
static void read_heights(mu_gltf_reader *reader, int32_t head, int32_t first_head) {
    mu_model *model = reader->model;
    const json_t *extras = json_object_get(mu_gltf_element(reader, "nodes", head), "extras");
    size_t count = json_array_size(json_object_get(extras, MU_GLTF_COVERAGE));
    count = count + 1 == model->level_count ? count : model->level_count;
    float heights[MUSTER_MAX_LEVELS];
    if (!mu_gltf_numbers(reader, extras, MU_GLTF_COVERAGE, heights, count)) {
        return;
    }
    model->levels_by_picture |= json_integer_value(json_object_get(extras, MU_GLTF_BY_PICTURE)) == 1;
    for (size_t i = 0; i < count; i++) {
        float *known = &model->levels[i].screen_height;
        if (*known != 0 && fabsf(*known - heights[i]) > SAME_COVERAGE * fabsf(*known)) {
            fail_conflict(reader, first_head, head, "their screen coverages differ");
        }
        *known = heights[i];
    }
}

// `heads` has, for each node, the head of the chain that it is in.
static bool read_chain(mu_gltf_reader *reader, int32_t head, int32_t first_head, int32_t *heads) {
    mu_model *model = reader->model;
    mu_gltf_enter(reader, "nodes", head);
    const json_t *ids = mu_gltf_list(reader, chain_of(reader, head), "ids");
    size_t count = json_array_size(ids) + 1;
    if (!mu_gltf_within_limit(reader, count, MUSTER_MAX_LEVELS, "levels")) {
        return false;
    }
    if (head != first_head && count != model->level_count) {
        return fail_conflict(reader, first_head, head, "their lengths differ");
    }
    model->level_count = (uint32_t)count;
    for (size_t level = 0; level < count; level++) {
        int32_t node =
            level ? mu_gltf_as_index(reader, json_array_get(ids, level - 1), MU_GLTF_LOD, "nodes") : head;
        if (node == MU_NONE) {
            return false;
        }
        if (heads[node] == head) {
            return MU_GLTF_FAIL(reader, "its MSFT_lod chain lists nodes[%d] twice", node);
        }
        if (heads[node] != MU_NONE) {
            return fail_conflict(reader, heads[node], head, "they share a node");
        }
        heads[node] = head;
        reader->node_targets[node].level = (int32_t)level;
    }
    read_heights(reader, head, first_head);
    return mu_gltf_ok(reader);
}

// Hangs each coarser node beside its head, and hands its level down to its subtree.
static bool join_scene(mu_gltf_reader *reader, int32_t *heads) {
    mu_model *model = reader->model;
    mu_node *nodes = model->nodes.items;
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (heads[i] != MU_NONE && nodes[i].outside_scene) {
            nodes[i].parent = nodes[heads[i]].parent;
            nodes[i].outside_scene = false;
        }
    }
    const int32_t *order = mu_model_node_order(model, &reader->scratch);
    if (!order || !mu_gltf_require(reader, mu_check_nodes(reader->job, model))) {
        return mu_gltf_ok(reader);
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        int32_t node = order[i];
        int32_t parent = nodes[node].parent;
        if (parent == MU_NONE || heads[parent] == MU_NONE) {
            continue;
        }
        if (heads[node] != MU_NONE && heads[node] != heads[parent]) {
            return fail_conflict(reader, heads[parent], heads[node], "one lies inside the other");
        }
        if (heads[node] == MU_NONE) {
            heads[node] = heads[parent];
            reader->node_targets[node].level = reader->node_targets[parent].level;
        }
        nodes[node].outside_scene = false;
    }
    return true;
}

static bool is_twin(const mu_gltf_reader *reader, size_t index, const int32_t *heads) {
    return heads[index] != MU_NONE && (size_t)heads[index] != index &&
           json_integer_value(extra_of(reader, heads[index], MU_GLTF_STAND_IN)) == MU_GLTF_ON_NODE_VERSION;
}

// The node that this one was written for, or MU_NONE if it is a node in its own right.
static int32_t original_of(const mu_gltf_reader *reader, size_t index, const int32_t *heads) {
    const mu_node *nodes = reader->model->nodes.items;
    bool twin = is_twin(reader, index, heads);
    bool is_child =
        heads[index] != MU_NONE &&
        json_integer_value(extra_of(reader, heads[index], MU_GLTF_STAND_IN)) == MU_GLTF_STAND_IN_VERSION;
    mu_transform written = twin ? nodes[heads[index]].rest : mu_transform_identity();
    if ((!twin && !is_child) || memcmp(&nodes[index].rest, &written, sizeof written) != 0) {
        return MU_NONE;
    }
    return twin ? heads[index] : nodes[index].parent;
}

// Whether a node, a skin or a clip would miss the nodes from `first` on.
static bool are_needed(const mu_gltf_reader *reader, int32_t first, const int32_t *heads) {
    const mu_model *model = reader->model;
    bool needed = false;
    for (size_t i = 0; i < model->nodes.count; i++) {
        needed |= model->nodes.items[i].parent >= first || (is_twin(reader, i, heads) && heads[i] >= first);
    }
    for (size_t i = 0; i < model->skins.count; i++) {
        for (uint32_t j = 0; j < model->skins.items[i].joint_count; j++) {
            needed |= model->skins.items[i].joints[j] >= first;
        }
    }
    for (size_t i = 0; i < mu_gltf_count(reader, "animations"); i++) {
        const json_t *channels = json_object_get(mu_gltf_element(reader, "animations", i), "channels");
        for (size_t j = 0; j < json_array_size(channels); j++) {
            const json_t *target = json_object_get(json_array_get(channels, j), "target");
            const char *path = json_string_value(json_object_get(target, "path"));
            double node = json_number_value(json_object_get(target, "node"));
            needed |= node >= first && node < (double)model->nodes.count &&
                      !is_twin(reader, (size_t)node, heads) &&
                      mu_gltf_find_name(mu_gltf_target_names, path) != MU_MORPH_WEIGHTS;
        }
    }
    return needed;
}

// The writer's stand-ins come last, so the other nodes keep their numbers. If another tool has moved
// or changed them, they stay, as a hand-made chain's nodes do.
static void fold_stand_ins(mu_gltf_reader *reader, const int32_t *heads) {
    mu_model *model = reader->model;
    size_t first = model->nodes.count;
    while (first > 0 && original_of(reader, first - 1, heads) != MU_NONE) {
        first--;
    }
    if (are_needed(reader, (int32_t)first, heads)) {
        return;
    }
    for (size_t i = first; i < model->nodes.count; i++) {
        reader->node_targets[i].node = original_of(reader, i, heads);
        model->lod0_on_node |= is_twin(reader, i, heads);
    }
    model->nodes.count = first;
}

// Levels that only names mark have no head, so the document may give their heights.
static void read_document_heights(mu_gltf_reader *reader) {
    const json_t *extras = json_object_get(reader->root, "extras");
    const json_t *heights = json_object_get(extras, MU_GLTF_COVERAGE);
    for (size_t i = 0; i < MU_MIN(json_array_size(heights), MUSTER_MAX_LEVELS); i++) {
        double height = json_number_value(json_array_get(heights, i));
        reader->model->levels[i].screen_height = height > 0 && height <= FLT_MAX ? (float)height : 0;
    }
    reader->model->levels_by_picture = json_integer_value(json_object_get(extras, MU_GLTF_BY_PICTURE)) == 1;
}

bool mu_gltf_read_levels(mu_gltf_reader *reader) {
    size_t count = reader->model->nodes.count;
    int32_t *heads = mu_arena_unset_indices(&reader->scratch, count);
    if (!heads) {
        return mu_gltf_ok(reader);
    }
    int32_t first_head = MU_NONE;
    for (int32_t i = 0; mu_gltf_ok(reader) && i < (int32_t)count; i++) {
        if (chain_of(reader, i) && !reader->model->nodes.items[i].outside_scene) {
            first_head = first_head == MU_NONE ? i : first_head;
            read_chain(reader, i, first_head, heads);
        }
    }
    if (first_head == MU_NONE) {
        read_document_heights(reader);
    }
    mu_gltf_remove_chain(reader->root);
    if (first_head == MU_NONE || !mu_gltf_ok(reader) || !join_scene(reader, heads)) {
        return mu_gltf_ok(reader);
    }
    for (size_t i = 0; i < count; i++) {
        int32_t level = reader->node_targets[i].level;
        if (level != MU_NONE && reader->model->nodes.items[i].camera_or_light) {
            reader->model->levels[level].has_camera_or_light = true;
        }
    }
    fold_stand_ins(reader, heads);
    for (size_t i = 0; i < count; i++) {
        mu_gltf_remove_chain(mu_gltf_element(reader, "nodes", i));
    }
    return true;
}
