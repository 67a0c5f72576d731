// Matching a part's bones to the body's. The body's skeleton wins.
#include "tools/outfit/fitting.h"

#include <string.h>

#define SAME_PLACE 1e-5F // between the elements of two matrices

// "mixamorig:Hips" and "Armature|Hips" are both "Hips".
static const char *without_namespace(const char *name) {
    const char *start = name;
    for (const char *letter = name; *letter; letter++) {
        if (*letter == ':' || *letter == '|') {
            start = letter + 1;
        }
    }
    return start;
}

int32_t mu_wardrobe_match_node(const mu_model *body, const char *name) {
    int32_t best = MU_NONE;
    int best_rank = 0;
    for (int32_t node = 0; name[0] && node < (int32_t)body->nodes.count; node++) {
        const char *other = body->nodes.items[node].name;
        if (strcmp(without_namespace(other), without_namespace(name)) != 0) {
            continue;
        }
        // A mesh often shares its name with a bone.
        int rank = 1 + (strcmp(other, name) == 0) + 2 * mu_model_is_joint(body, node);
        if (rank > best_rank) {
            best = node;
            best_rank = rank;
        }
    }
    return best;
}

static bool same_transform(const mu_transform *a, const mu_transform *b) {
    mu_matrix first = mu_matrix_from_transform(a);
    mu_matrix second = mu_matrix_from_transform(b);
    return mu_matrix_near(&first, &second, SAME_PLACE);
}

// Parts share an extra bone only if it is the same one, and not merely of the same name.
static int32_t add_extra_node(mu_fitted_wardrobe *fitted, const mu_node *source, int32_t parent) {
    mu_model *model = fitted->model;
    for (size_t i = fitted->body->nodes.count; i < model->nodes.count; i++) {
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

bool mu_wardrobe_map_node(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *model, int32_t node,
                          int32_t *mapped) {
    const mu_node *nodes = model->nodes.items;
    while (mapped[node] == MU_NONE) {
        // The highest node that is not mapped yet, or the first on the way up that the body has.
        int32_t top = node;
        int32_t match =
            mu_model_is_joint(model, top) ? mu_wardrobe_match_node(fitted->body, nodes[top].name) : MU_NONE;
        while (match == MU_NONE && nodes[top].parent != MU_NONE && mapped[nodes[top].parent] == MU_NONE) {
            top = nodes[top].parent;
            match = mu_wardrobe_match_node(fitted->body, nodes[top].name);
        }
        int32_t parent = nodes[top].parent == MU_NONE ? MU_NONE : mapped[nodes[top].parent];
        mapped[top] = match != MU_NONE ? match : add_extra_node(fitted, &nodes[top], parent);
        if (!mu_job_check(job, &fitted->model->arena)) {
            return false;
        }
    }
    return true;
}
