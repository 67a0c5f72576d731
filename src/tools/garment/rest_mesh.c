#include "tools/garment/rest_mesh.h"

#include "tools/mesh/weld.h"

#define FARTHEST_VERTEX 1e6F // metres; it keeps products of lengths within a float's range

bool mu_rest_mesh_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                       mu_posed_mesh *rest) {
    if (!mu_posed_mesh_init(job, arena, model, level, MU_WITH_ENGINE_NORMALS, rest)) {
        return false;
    }
    for (uint32_t i = 0; i < rest->surface.vertex_count; i++) {
        if (!(mu_length(rest->positions[i]) < FARTHEST_VERTEX)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: vertex %u is more than 1000 km away; check the model's scale",
                               model->path, i);
        }
    }
    return true;
}

static bool same_skinning(const void *surface, uint32_t a, uint32_t b) {
    return mu_surface_same_skinning(surface, a, b);
}

bool mu_rest_mesh_weld(muster_job *job, mu_arena *arena, const mu_posed_mesh *rest, mu_rest_weld *weld) {
    const mu_surface *surface = &rest->surface;
    mu_weld_input input = {.positions = rest->positions,
                           .vertex_count = surface->vertex_count,
                           .tolerance = MU_WELD_TOLERANCE * mu_bounds_size(mu_posed_mesh_bounds(rest)),
                           .accept = same_skinning,
                           .context = surface};
    weld->welded = mu_weld(arena, &input);
    weld->normals = MU_NEW(arena, mu_vec3, surface->vertex_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (size_t corner = 0; corner < 3 * (size_t)surface->triangle_count; corner++) {
        uint32_t vertex = surface->indices[corner];
        mu_vec3 normal = mu_corners_normal(surface->indices + corner / 3 * 3, rest->positions);
        // A mirrored node turns its triangles over, and its normals say so.
        float side = mu_dot(normal, rest->normals[vertex]) < 0 ? -1 : 1;
        mu_vec3 *sum = &weld->normals[weld->welded[vertex]];
        *sum = mu_add_scaled(*sum, normal, side);
    }
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        weld->normals[i] = mu_normalize(weld->normals[weld->welded[i]]);
    }
    return true;
}
