#include "tools/garment/vertex_binding.h"

#include "base/assert.h"

mu_vertex_binding mu_vertex_binding_make(const uint32_t *vertices, const float *weights, uint32_t count) {
    MU_ASSERT(count >= 3 && count <= MU_BINDING_SLOTS);
    mu_vertex_binding binding = {.count = (uint8_t)count};
    float sum = 0;
    long given = 0;
    for (uint32_t slot = 0; slot < MU_BINDING_SLOTS; slot++) {
        binding.vertices[slot] = vertices[slot < count ? slot : 0];
    }
    // Rounding the running sum keeps the total exact.
    for (uint32_t slot = 0; slot < count; slot++) {
        sum += MU_MAX(weights[slot], 0);
        long due = slot + 1 < count ? lroundf(MU_MIN(sum, 1) * MU_BINDING_WEIGHT_SUM) : MU_BINDING_WEIGHT_SUM;
        binding.weights[slot] = (uint8_t)(due - given);
        given = due;
    }
    return binding;
}

mu_matrix mu_vertex_binding_frame(const mu_vertex_binding *binding, const mu_vec3 *positions,
                                  const mu_vec3 *normals, bool flat) {
    mu_vec3 origin = {0};
    mu_vec3 up = {0};
    for (uint32_t slot = 0; slot < binding->count; slot++) {
        origin = mu_add_scaled(origin, positions[slot], mu_vertex_binding_weight(binding, slot));
        up = mu_add_scaled(up, normals[slot], mu_vertex_binding_weight(binding, slot));
    }
    mu_vec3 z = mu_normalize(flat ? mu_triangle_normal(positions[0], positions[1], positions[2]) : up);
    mu_vec3 y = mu_normalize(mu_cross(z, mu_sub(positions[1], positions[0])));
    return mu_matrix_from_columns(mu_cross(y, z), y, z, origin);
}

mu_matrix mu_vertex_binding_mesh_frame(const mu_vertex_binding *binding, const mu_posed_mesh *body,
                                       bool flat) {
    mu_vec3 positions[MU_BINDING_SLOTS];
    mu_vec3 normals[MU_BINDING_SLOTS];
    for (uint32_t slot = 0; slot < MU_BINDING_SLOTS; slot++) {
        positions[slot] = body->positions[binding->vertices[slot]];
        normals[slot] = body->normals[binding->vertices[slot]];
    }
    return mu_vertex_binding_frame(binding, positions, normals, flat);
}
