// Adding the parts' extra bones to the body's skeleton.
#include "tools/outfit/assembly.h"

#include <string.h>

#define SAME_TRANSFORM 1e-5F // between the elements of two matrices: an exporter's rounding

static bool same_transform(const mu_transform *a, const mu_transform *b) {
    mu_matrix first = mu_matrix_from_transform(a);
    mu_matrix second = mu_matrix_from_transform(b);
    return mu_matrix_near(&first, &second, SAME_TRANSFORM);
}

// Parts share an extra bone only if it is the same one, and not merely of the same name.
static int32_t add_extra_node(mu_wardrobe_assembly *assembly, const mu_node *source, int32_t parent) {
    mu_model *model = assembly->model;
    for (size_t i = assembly->body->nodes.count; i < model->nodes.count; i++) {
        const mu_node *node = &model->nodes.items[i];
        if (node->parent == parent && strcmp(node->name, source->name) == 0 &&
            same_transform(&node->rest, &source->rest)) {
            return (int32_t)i;
        }
    }
    mu_node node = {.name = source->name, .parent = parent, .rest = source->rest};
    bool added = MU_LIST_PUSH(&model->arena, &model->nodes, node);
    return added ? (int32_t)model->nodes.count - 1 : MU_NONE;
}

bool mu_assembly_map_node(muster_job *job, mu_wardrobe_assembly *assembly, const mu_model *model,
                          int32_t node, int32_t *mapped) {
    const mu_node *nodes = model->nodes.items;
    while (mapped[node] == MU_NONE) {
        int32_t top = node; // the highest node that is not mapped yet
        while (nodes[top].parent != MU_NONE && mapped[nodes[top].parent] == MU_NONE) {
            top = nodes[top].parent;
        }
        int32_t parent = nodes[top].parent == MU_NONE ? MU_NONE : mapped[nodes[top].parent];
        mapped[top] = add_extra_node(assembly, &nodes[top], parent);
        if (!mu_job_check(job, &assembly->model->arena)) {
            return false;
        }
    }
    return true;
}
