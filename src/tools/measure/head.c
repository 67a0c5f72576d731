#include "tools/measure/head.h"

#include "tools/model/bone_groups.h"
#include "tools/rig/humanoid.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define HEAD_REACH 1.8F // times the median distance from its centre

static bool flag_heads(const mu_model *model, const int32_t *order, int32_t known, bool *in_head) {
    bool any = false;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const mu_node *node = &model->nodes.items[order[i]];
        in_head[order[i]] = node->parent != MU_NONE &&
                            (order[i] == known || mu_names_a_head(node->name) || in_head[node->parent]);
        any |= in_head[order[i]];
    }
    return any;
}

bool *mu_head_nodes(mu_arena *arena, const mu_model *model) {
    const int32_t *order = mu_model_node_order(model, arena);
    bool *in_head = MU_NEW(arena, bool, model->nodes.count);
    mu_rig rig;
    if (!arena->failed && !flag_heads(model, order, MU_NONE, in_head) && mu_rig_init(&rig, arena, model)) {
        mu_humanoid humanoid = mu_find_humanoid(&rig);
        flag_heads(model, order, humanoid.found ? humanoid.head : MU_NONE, in_head);
    }
    return arena->failed ? NULL : in_head;
}

static bool follows_head(const mu_surface *surface, const bool *head_nodes, size_t vertex) {
    float weight = 0;
    for (size_t i = vertex * surface->influence_count; i < (vertex + 1) * surface->influence_count; i++) {
        weight += head_nodes[surface->bones[surface->vertex_bones[i]].node] ? surface->vertex_weights[i] : 0;
    }
    return weight > 0.5F;
}

static float median(float *values, size_t count) {
    qsort(values, count, sizeof *values, mu_compare_floats);
    return values[count / 2];
}

// A face has more vertices than the hair around it, so their medians find it.
static void leave_out_far_vertices(const mu_posed_mesh *rest, const uint32_t *vertices, size_t count,
                                   float *values, bool *in_head) {
    float centre[3];
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++) {
            mu_vec3 position = rest->positions[vertices[i]];
            values[i] = (const float[]){position.x, position.y, position.z}[axis];
        }
        centre[axis] = median(values, count);
    }
    mu_vec3 middle = mu_v3(centre[0], centre[1], centre[2]);
    for (size_t i = 0; i < count; i++) {
        values[i] = mu_distance(rest->positions[vertices[i]], middle);
    }
    float reach = HEAD_REACH * median(values, count);
    for (size_t i = 0; i < count; i++) {
        in_head[vertices[i]] = mu_distance(rest->positions[vertices[i]], middle) <= reach;
    }
}

bool *mu_head_vertices(mu_arena *arena, const mu_posed_mesh *rest) {
    const mu_surface *surface = &rest->surface;
    mu_arena scratch = mu_arena_make(&arena->allocator);
    const bool *head_nodes = mu_head_nodes(&scratch, rest->pose.model);
    uint32_t *vertices = MU_NEW(&scratch, uint32_t, surface->vertex_count);
    float *values = MU_NEW(&scratch, float, surface->vertex_count);
    size_t count = 0;
    for (uint32_t vertex = 0; !scratch.failed && vertex < surface->vertex_count; vertex++) {
        if (follows_head(surface, head_nodes, vertex)) {
            vertices[count++] = vertex;
        }
    }
    bool *in_head = count > 0 ? MU_NEW(arena, bool, surface->vertex_count) : NULL;
    if (in_head) {
        leave_out_far_vertices(rest, vertices, count, values, in_head);
    }
    arena->failed |= scratch.failed;
    mu_arena_clear(&scratch);
    return in_head;
}
