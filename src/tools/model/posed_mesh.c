#include "tools/model/posed_mesh.h"

#include "base/assert.h"
#include "tools/model/reveal.h"

static bool allocate(mu_arena *arena, const mu_model *model, mu_posed_mesh *mesh) {
    mesh->palette = MU_NEW(arena, mu_matrix, mesh->surface.bone_count);
    mesh->positions = MU_NEW(arena, mu_vec3, mesh->surface.vertex_count);
    if (mesh->with & (MU_WITH_NORMALS | MU_WITH_ENGINE_NORMALS)) {
        mesh->normals = MU_NEW(arena, mu_vec3, mesh->surface.vertex_count);
    }
    return mu_pose_init(&mesh->pose, arena, model) && !arena->failed;
}

static void skin_submesh(mu_posed_mesh *mesh, const mu_submesh *submesh) {
    bool as_engines = submesh->skinned && mesh->with & MU_WITH_ENGINE_NORMALS;
    uint32_t end = submesh->first_vertex + submesh->primitive->vertex_count;
    for (uint32_t vertex = submesh->first_vertex; vertex < end; vertex++) {
        mu_matrix blend = mu_surface_vertex_matrix(&mesh->surface, mesh->palette, vertex);
        mesh->positions[vertex] = mu_matrix_point(&blend, mesh->positions[vertex]);
        if (mesh->normals) {
            mu_vec3 normal = mesh->normals[vertex];
            mesh->normals[vertex] = as_engines ? mu_normalize(mu_matrix_vector(&blend, normal))
                                               : mu_matrix_normal(&blend, normal);
        }
    }
}

static void skin(mu_posed_mesh *mesh) {
    const mu_surface *surface = &mesh->surface;
    mu_surface_palette(surface, &mesh->pose, mesh->palette);
    mu_surface_morph(surface, &mesh->pose, mesh->positions);
    if (mesh->normals) {
        mu_surface_morph_normals(surface, &mesh->pose, mesh->normals);
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        skin_submesh(mesh, &surface->submeshes[i]);
    }
}

bool mu_posed_mesh_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                        uint32_t with, mu_posed_mesh *mesh) {
    *mesh = (mu_posed_mesh){.with = with};
    if (!mu_surface_init(job, arena, model, level, &mesh->surface)) {
        return false;
    }
    if (!allocate(arena, model, mesh)) {
        return mu_fail_memory(&job->error);
    }
    if (with & MU_WITH_ALL_SHOWN) {
        mu_pose_reveal(&mesh->pose);
    }
    skin(mesh);
    return !(with & MU_WITH_BVH) || mu_posed_bvh_build(job, arena, mesh->positions, mesh->surface.indices,
                                                       mesh->surface.triangle_count, &mesh->bvh);
}

mu_posed_mesh *mu_posed_mesh_copies(mu_arena *arena, const mu_posed_mesh *source, uint32_t with,
                                    uint32_t count) {
    MU_ASSERT(!(with & ~source->with & MU_WITH_BVH));
    mu_posed_mesh *copies = MU_NEW(arena, mu_posed_mesh, count);
    for (uint32_t i = 0; copies && i < count; i++) {
        copies[i] = (mu_posed_mesh){.surface = source->surface, .with = with};
        if (!allocate(arena, source->pose.model, &copies[i]) ||
            (with & MU_WITH_BVH && !mu_posed_bvh_init(&copies[i].bvh, arena, source->bvh.tree))) {
            return NULL;
        }
    }
    return copies;
}

void mu_posed_mesh_sample(mu_posed_mesh *mesh, mu_moment moment) {
    mu_pose_sample(&mesh->pose, moment);
    mu_posed_mesh_update(mesh);
}

void mu_posed_mesh_update(mu_posed_mesh *mesh) {
    skin(mesh);
    if (mesh->with & MU_WITH_BVH) {
        mu_bvh_refit(&mesh->bvh, mesh->positions);
    }
}
