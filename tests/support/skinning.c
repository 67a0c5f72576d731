#include "support/skinning.h"

void test_skin_surface(const mu_surface *surface, const mu_pose *pose, mu_matrix *palette, mu_vec3 *positions,
                       mu_vec3 *normals) {
    mu_surface_palette(surface, pose, palette);
    mu_surface_morph(surface, pose, positions);
    if (normals) {
        mu_surface_morph_normals(surface, pose, normals);
    }
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        mu_matrix blend = mu_surface_vertex_matrix(surface, palette, vertex);
        positions[vertex] = mu_matrix_point(&blend, positions[vertex]);
        if (normals) {
            normals[vertex] = mu_matrix_normal(&blend, normals[vertex]);
        }
    }
}
