#include "tools/io/common/limits.h"

// Counts the ancestors of `node` up to the first whose depth is known, then notes theirs too.
static bool find_depth(muster_job *job, const mu_model *model, int32_t node, uint32_t *depths) {
    const mu_node *nodes = model->nodes.items;
    uint32_t depth = 0;
    int32_t known = node;
    for (; known != MU_NONE && depths[known] == 0; known = nodes[known].parent) {
        if (++depth > model->nodes.count) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: node %d '%s' is its own ancestor; break the cycle of nodes", model->path,
                               known, nodes[known].name);
        }
    }
    depth += known == MU_NONE ? 0 : depths[known];
    if (depth > MU_MAX_NODE_DEPTH) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                           "%s: node %d '%s' is nested past the limit of %d; flatten the hierarchy",
                           model->path, node, nodes[node].name, MU_MAX_NODE_DEPTH);
    }
    for (; node != known; node = nodes[node].parent) {
        depths[node] = depth--;
    }
    return true;
}

bool mu_check_nodes(muster_job *job, const mu_model *model) {
    if (model->nodes.count > MU_MAX_NODES) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                           "%s: has %zu nodes, over the limit of %d; export the character alone", model->path,
                           model->nodes.count, MU_MAX_NODES);
    }
    mu_arena scratch = mu_job_arena(job);
    uint32_t *depths = MU_NEW(&scratch, uint32_t, model->nodes.count);
    bool ok = mu_job_check(job, &scratch);
    for (size_t i = 0; ok && i < model->nodes.count; i++) {
        ok = find_depth(job, model, (int32_t)i, depths);
    }
    mu_arena_clear(&scratch);
    return ok;
}

bool mu_check_level_sizes(muster_job *job, const mu_model *model) {
    for (uint32_t i = 0; i < model->level_count; i++) {
        size_t vertices = mu_level_vertex_count(model, &model->levels[i]);
        size_t triangles = mu_level_triangle_count(model, &model->levels[i]);
        if (vertices > MU_MAX_VERTICES || triangles > MU_MAX_TRIANGLES) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                               "%s: has %zu vertices and %zu triangles, over the limit of %u and %u; "
                               "export a lighter mesh",
                               model->path, vertices, triangles, MU_MAX_VERTICES, MU_MAX_TRIANGLES);
        }
    }
    return true;
}
