#include "tools/measure/measure.h"
#include "tools/model/surface.h"

// Returns the most influences on one of the submesh's vertices.
static uint32_t mark_bones(const mu_surface *surface, const mu_submesh *submesh, bool *used_nodes) {
    uint32_t max_influences = 0;
    for (uint32_t i = 0; i < submesh->primitive->index_count; i++) {
        size_t first =
            ((size_t)submesh->first_vertex + submesh->primitive->indices[i]) * surface->influence_count;
        uint32_t slot = 0;
        for (; slot < surface->influence_count && surface->vertex_weights[first + slot] > 0; slot++) {
            used_nodes[surface->bones[surface->vertex_bones[first + slot]].node] = true;
        }
        max_influences = MU_MAX(max_influences, slot);
    }
    return max_influences;
}

bool mu_count_level(muster_job *job, const mu_model *model, const mu_level *level, mu_level_counts *counts) {
    mu_arena scratch = mu_job_arena(job);
    mu_surface surface;
    bool *used_nodes = MU_NEW(&scratch, bool, model->nodes.count);
    bool ok = mu_surface_init(job, &scratch, model, level, &surface);
    if (ok) {
        *counts = (mu_level_counts){.triangles = surface.triangle_count,
                                    .vertices = surface.vertex_count,
                                    .draws = surface.submesh_count};
        for (uint32_t i = 0; i < surface.submesh_count; i++) {
            uint32_t influences = mark_bones(&surface, &surface.submeshes[i], used_nodes);
            counts->influences = MU_MAX(counts->influences, influences);
            counts->skinning_work += (size_t)influences * surface.submeshes[i].primitive->vertex_count;
        }
        for (size_t node = 0; node < model->nodes.count; node++) {
            counts->bones += used_nodes[node];
        }
    }
    mu_arena_clear(&scratch);
    return ok;
}
