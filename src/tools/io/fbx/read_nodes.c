// FBX nodes as plain nodes. Pivots and pre-rotations fold into the transform. A node that escapes
// its parent's scale gets the inverse of it, or, where that scale is non-uniform, the parent's scale moves
// to a helper node beneath the parent.
#include "tools/io/fbx/reader.h"

#include "base/assert.h"
#include "tools/io/common/limits.h"
#include "tools/io/common/named_levels.h"

#define LEAST_SCALE 1e-6F // a smaller one hides the node, and has no useful inverse
#define SCALE_NOISE 2e-4F // relative; what exporters leave in a scale that is meant to be uniform

enum {
    INHERIT_BY_AXIS = 0, // "RrSs"
    INHERIT_NO_SCALE = 2 // "Rrs", Maya's segment scale compensation
};

const char *const mu_fbx_vector_names[MU_FBX_VECTOR_COUNT] = {
    "Lcl Translation", "Lcl Rotation",  "Lcl Scaling",   "PreRotation",  "PostRotation",
    "RotationOffset",  "RotationPivot", "ScalingOffset", "ScalingPivot", "Visibility",
};

// T * Roff * Rp * Rpre * R * Rpost^-1 * Rp^-1 * Soff * Sp * S * Sp^-1
static mu_transform fold_vectors(const mu_fbx_node *fbx_node, const mu_fbx_vectors *vectors, double metres) {
    const double(*of)[3] = vectors->of;
    mu_quat rotation = mu_fbx_euler(of[MU_FBX_ROTATION], fbx_node->rotation_order);
    if (fbx_node->rotation_active) {
        rotation = mu_quat_multiply(mu_fbx_euler(of[MU_FBX_PRE_ROTATION], 0), rotation);
        rotation = mu_quat_multiply(rotation, mu_quat_conjugate(mu_fbx_euler(of[MU_FBX_POST_ROTATION], 0)));
    }
    double before_turn[3];
    double after_turn[3];
    for (size_t i = 0; i < 3; i++) {
        double scaled_origin = of[MU_FBX_SCALING_PIVOT][i] * (1 - of[MU_FBX_SCALING][i]);
        double pivot = of[MU_FBX_ROTATION_PIVOT][i];
        before_turn[i] = (scaled_origin + of[MU_FBX_SCALING_OFFSET][i] - pivot) * metres;
        after_turn[i] = (pivot + of[MU_FBX_ROTATION_OFFSET][i] + of[MU_FBX_TRANSLATION][i]) * metres;
    }
    mu_vec3 translation = mu_add(mu_quat_rotate(rotation, mu_fbx_vec3(before_turn)), mu_fbx_vec3(after_turn));
    bool is_hidden = fbx_node->hides_by_scale && of[MU_FBX_VISIBILITY][0] <= 0;
    return (mu_transform){translation, mu_quat_normalize(rotation),
                          is_hidden ? mu_v3(0, 0, 0) : mu_fbx_vec3(of[MU_FBX_SCALING])};
}

// Whether one factor can undo the scale.
static bool is_uniform(mu_vec3 scale) {
    float spread = MU_MAX(fabsf(scale.y - scale.x), fabsf(scale.z - scale.x));
    return fabsf(scale.x) > LEAST_SCALE && spread <= SCALE_NOISE * fabsf(scale.x);
}

static bool is_usable(const mu_fbx_vectors *vectors, const mu_transform *local) {
    for (size_t i = 0; i < MU_FBX_VECTOR_COUNT; i++) {
        if (!isfinite(vectors->of[i][0] + vectors->of[i][1] + vectors->of[i][2])) {
            return false;
        }
    }
    return isfinite(mu_length(local->translation) + mu_length(local->scale));
}

bool mu_fbx_evaluate_node(mu_fbx_reader *reader, const mu_fbx_node *fbx_node, const mu_fbx_vectors *vectors,
                          mu_vec3 parent_scale, mu_vec3 source_scale, mu_fbx_node_pose *pose) {
    *pose = (mu_fbx_node_pose){fold_vectors(fbx_node, vectors, reader->metres), {1, 1, 1}};
    if (!fbx_node->plain) {
        MU_ASSERT(fbx_node->parent != MU_NONE);
        pose->local.scale = mu_multiply(pose->local.scale, source_scale);
        pose->parent_scale = parent_scale;
        reader->fbx_nodes[fbx_node->parent].needs_helper |= !is_uniform(parent_scale);
    }
    return is_usable(vectors, &pose->local) ||
           MU_FBX_DAMAGED(&reader->document, fbx_node->object->record->offset,
                          "the transform of '%s' is NaN or infinite", fbx_node->object->name);
}

mu_transform mu_fbx_node_transform(const mu_fbx_reader *reader, const mu_fbx_node *fbx_node,
                                   const mu_fbx_node_pose *pose) {
    mu_transform local = pose->local;
    if (fbx_node->needs_helper) {
        local.scale = mu_v3(1, 1, 1);
    }
    if (fbx_node->parent == MU_NONE) {
        const mu_transform *axes = &reader->axes;
        local.translation = mu_quat_rotate(axes->rotation, mu_multiply(local.translation, axes->scale));
        local.rotation = mu_quat_multiply(axes->rotation, local.rotation);
        local.scale = mu_multiply(local.scale, axes->scale);
    } else if (reader->fbx_nodes[fbx_node->parent].needs_helper) {
        local.translation = mu_multiply(local.translation, pose->parent_scale);
    } else {
        local.scale = mu_scale(local.scale, 1 / pose->parent_scale.x);
    }
    return local;
}

mu_fbx_object *mu_fbx_node_geometry(const mu_fbx_node *fbx_node) {
    return mu_fbx_first_linked(&fbx_node->object->members, "Geometry", "Mesh");
}

static int32_t find_parent(const mu_fbx_object *object) {
    for (size_t i = 0; i < object->owners.count; i++) {
        const mu_fbx_link *link = &object->owners.items[i];
        if (link->property.size == 0 && mu_fbx_object_is(link->other, "Model", NULL)) {
            return link->other->made;
        }
    }
    return MU_NONE;
}

static void read_fbx_node(const mu_fbx_object *object, mu_fbx_node *fbx_node) {
    fbx_node->parent = find_parent(object);
    fbx_node->scale_node = object->made;
    for (size_t axis = 0; axis < 3; axis++) {
        fbx_node->vectors.of[MU_FBX_SCALING][axis] = 1;
    }
    fbx_node->vectors.of[MU_FBX_VISIBILITY][0] = 1;
    for (size_t i = 0; i < MU_FBX_VECTOR_COUNT; i++) {
        mu_fbx_property_vector(object, mu_fbx_vector_names[i], fbx_node->vectors.of[i]);
    }
    fbx_node->rotation_active = mu_fbx_property_integer(object, "RotationActive", 1) &&
                                !mu_fbx_property_integer(object, "RotationSpaceForLimitOnly", 0);
    int64_t order = mu_fbx_property_integer(object, "RotationOrder", 0);
    fbx_node->rotation_order = fbx_node->rotation_active && order > 0 && order < 6 ? (uint32_t)order : 0;
}

static mu_vec3 rest_scale(const mu_fbx_reader *reader, int32_t fbx_node) {
    return fbx_node == MU_NONE ? mu_v3(1, 1, 1) : reader->fbx_nodes[fbx_node].rest.local.scale;
}

static bool evaluate_rest(mu_fbx_reader *reader, mu_fbx_node *fbx_node) {
    int64_t inherit = mu_fbx_property_integer(fbx_node->object, "InheritType", 1);
    fbx_node->plain =
        fbx_node->parent == MU_NONE || (inherit != INHERIT_BY_AXIS && inherit != INHERIT_NO_SCALE);
    fbx_node->scale_source = MU_NONE;
    if (!fbx_node->plain) {
        fbx_node->scale_source =
            inherit == INHERIT_BY_AXIS ? fbx_node->parent : reader->fbx_nodes[fbx_node->parent].scale_source;
    }
    return mu_fbx_evaluate_node(reader, fbx_node, &fbx_node->vectors, rest_scale(reader, fbx_node->parent),
                                rest_scale(reader, fbx_node->scale_source), &fbx_node->rest);
}

static bool list_fbx_nodes(mu_fbx_reader *reader) {
    const mu_fbx_scene *scene = &reader->scene;
    for (size_t i = 0; i < scene->object_count; i++) {
        if (mu_fbx_object_is(&scene->objects[i], "Model", NULL)) {
            scene->objects[i].made = (int32_t)reader->fbx_node_count++;
        }
    }
    reader->fbx_nodes = MU_NEW(&reader->arena, mu_fbx_node, reader->fbx_node_count);
    if (!reader->fbx_nodes) {
        return mu_fail_memory(&reader->job->error);
    }
    for (size_t i = 0; i < scene->object_count; i++) {
        const mu_fbx_object *object = &scene->objects[i];
        if (object->made != MU_NONE) {
            reader->fbx_nodes[object->made].object = object;
            read_fbx_node(object, &reader->fbx_nodes[object->made]);
        }
    }
    return true;
}

bool mu_fbx_read_nodes(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    if (!list_fbx_nodes(reader)) {
        return false;
    }
    for (size_t i = 0; i < reader->fbx_node_count; i++) {
        const mu_fbx_node *fbx_node = &reader->fbx_nodes[i];
        mu_node node = {.name = mu_arena_string(&model->arena, fbx_node->object->name),
                        .parent = fbx_node->parent};
        MU_LIST_PUSH(&model->arena, &model->nodes, node);
    }
    if (!mu_job_check(reader->job, &model->arena) || !mu_check_nodes(reader->job, model)) {
        return false;
    }
    reader->order = mu_model_node_order(model, &reader->arena);
    if (!reader->order) {
        return mu_fail_memory(&reader->job->error);
    }
    if (!mu_fbx_read_visibility(reader)) {
        return false;
    }
    for (size_t i = 0; i < reader->fbx_node_count; i++) {
        if (!evaluate_rest(reader, &reader->fbx_nodes[reader->order[i]])) {
            return false;
        }
    }
    return true;
}

// Levels are known by name, so a mesh beneath the nth child of a LOD group is named for level n.
static bool name_grouped_levels(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    int32_t *levels = MU_NEW(&reader->arena, int32_t, reader->fbx_node_count); // one more than the level
    if (!levels) {
        return mu_fail_memory(&reader->job->error);
    }
    for (size_t i = 0; i < reader->fbx_node_count; i++) {
        int32_t index = reader->order[i];
        const mu_fbx_node *fbx_node = &reader->fbx_nodes[index];
        if (levels[index] == 0 && fbx_node->parent != MU_NONE) {
            levels[index] = levels[fbx_node->parent];
        }
        if (mu_fbx_object_is(fbx_node->object, "Model", "LodGroup")) {
            const mu_fbx_object *child;
            size_t cursor = 0;
            for (int32_t n = 1;
                 (child = mu_fbx_next_linked(&fbx_node->object->members, "Model", NULL, &cursor));) {
                levels[child->made] = n++;
            }
        }
        mu_node *node = &model->nodes.items[index];
        if (levels[index] > 0 && mu_fbx_node_geometry(fbx_node) && mu_level_in_name(node->name, NULL) < 0) {
            node->name = mu_arena_format(&model->arena, "%s_LOD%d", node->name, levels[index] - 1);
        }
    }
    return mu_job_check(reader->job, &model->arena);
}

bool mu_fbx_finish_nodes(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    MU_ASSERT(model->nodes.count == reader->fbx_node_count); // no helper has been added yet
    if (!name_grouped_levels(reader)) {
        return false;
    }
    for (size_t i = 0; i < reader->fbx_node_count; i++) {
        int32_t index = reader->order[i];
        mu_fbx_node *fbx_node = &reader->fbx_nodes[index];
        mu_node *node = &model->nodes.items[index];
        node->rest = mu_fbx_node_transform(reader, fbx_node, &fbx_node->rest);
        if (fbx_node->plain && fbx_node->parent != MU_NONE) {
            node->parent = reader->fbx_nodes[fbx_node->parent].scale_node;
        }
        if (fbx_node->needs_helper) {
            mu_node helper = {.name = mu_arena_format(&model->arena, "%s_scale", node->name),
                              .parent = index,
                              .rest = mu_transform_identity()};
            helper.rest.scale = fbx_node->rest.local.scale;
            fbx_node->scale_node = (int32_t)model->nodes.count;
            MU_LIST_PUSH(&model->arena, &model->nodes, helper);
        }
    }
    return mu_job_check(reader->job, &model->arena);
}
