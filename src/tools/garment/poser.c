#include "tools/garment/poser.h"

mu_poser *mu_posers_create(mu_arena *arena, const mu_model *model, const mu_surface *surface,
                           uint32_t count) {
    mu_poser *posers = MU_NEW(arena, mu_poser, count);
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        posers[i].surface = surface;
        posers[i].palette = MU_NEW(arena, mu_matrix, surface->bone_count);
        posers[i].positions = MU_NEW(arena, mu_vec3, surface->vertex_count);
        posers[i].normals = MU_NEW(arena, mu_vec3, surface->vertex_count);
        (void)mu_pose_init(&posers[i].pose, arena, model);
    }
    return posers;
}

void mu_poser_sample(mu_poser *poser, mu_moment moment) {
    const mu_surface *surface = poser->surface;
    mu_pose_sample(&poser->pose, moment);
    mu_surface_palette(surface, &poser->pose, poser->palette);
    mu_surface_morph(surface, &poser->pose, poser->positions);
    mu_surface_morph_normals(surface, &poser->pose, poser->normals);
    for (const mu_section *section = surface->sections; section < surface->sections + surface->section_count;
         section++) {
        uint32_t end = section->first_vertex + section->primitive->vertex_count;
        for (uint32_t vertex = section->first_vertex; vertex < end; vertex++) {
            mu_matrix blend = mu_surface_vertex_matrix(surface, poser->palette, vertex);
            mu_vec3 normal = poser->normals[vertex];
            poser->positions[vertex] = mu_matrix_point(&blend, poser->positions[vertex]);
            poser->normals[vertex] = section->skinned ? mu_normalize(mu_matrix_vector(&blend, normal))
                                                      : mu_matrix_normal(&blend, normal);
        }
    }
}
