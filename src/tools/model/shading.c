#include "tools/model/shading.h"

#include "base/assert.h"

#include <string.h>

#define CANCELLED 1e-4F    // a sum of unit vectors this short has no direction left
#define NEAR_VERTICAL 0.9F // the cross product of such a normal with Y is too short to trust

mu_vec3 *mu_primitive_make_normals(mu_arena *arena, const mu_primitive *primitive) {
    mu_vec3 *normals = MU_NEW(arena, mu_vec3, primitive->vertex_count);
    const mu_vec3 *positions = primitive->positions;
    for (size_t i = 0; normals && i + 2 < primitive->index_count; i += 3) {
        const uint32_t *corners = &primitive->indices[i];
        mu_vec3 normal =
            mu_triangle_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
        for (int corner = 0; corner < 3; corner++) {
            normals[corners[corner]] = mu_add(normals[corners[corner]], normal);
        }
    }
    for (uint32_t i = 0; normals && i < primitive->vertex_count; i++) {
        mu_vec3 normal = mu_normalize(normals[i]);
        normals[i] = mu_dot(normal, normal) > 0 ? normal : mu_v3(0, 1, 0);
    }
    return normals;
}

// The edges are  e_i = du_i U + dv_i V,  so with  d = du_0 dv_1 - du_1 dv_0,
//     U = (dv_1 e_0 - dv_0 e_1) / d   and   -V = (du_1 e_0 - du_0 e_1) / d.
// V runs down the image. Only the directions matter, so the sign of d is enough.
mu_image_axes mu_triangle_image_axes(const mu_vec3 *positions, const uint32_t *corners,
                                     const float *const uvs[3]) {
    mu_vec3 edges[2];
    float du[2];
    float dv[2];
    for (int i = 0; i < 2; i++) {
        edges[i] = mu_sub(positions[corners[i + 1]], positions[corners[0]]);
        du[i] = uvs[i + 1][0] - uvs[0][0];
        dv[i] = uvs[i + 1][1] - uvs[0][1];
    }
    float sign = du[0] * dv[1] - du[1] * dv[0] < 0 ? -1 : 1;
    mu_vec3 right = mu_add_scaled(mu_scale(edges[0], dv[1]), edges[1], -dv[0]);
    mu_vec3 up = mu_add_scaled(mu_scale(edges[0], du[1]), edges[1], -du[0]);
    return (mu_image_axes){mu_normalize(mu_scale(right, sign)), mu_normalize(mu_scale(up, sign))};
}

mu_vec3 mu_tangent_across(mu_vec3 normal, mu_vec3 direction) {
    mu_vec3 tangent = mu_add_scaled(direction, normal, -mu_dot(direction, normal));
    if (mu_length(tangent) < CANCELLED) {
        tangent = mu_cross(normal, fabsf(normal.y) < NEAR_VERTICAL ? mu_v3(0, 1, 0) : mu_v3(1, 0, 0));
    }
    return mu_normalize(tangent);
}

float *mu_primitive_make_tangents(mu_arena *arena, const mu_primitive *primitive) {
    MU_ASSERT(primitive->normals);
    const mu_attribute *uvs = mu_primitive_find_attribute(primitive, "TEXCOORD_0");
    float *tangents = MU_NEW(arena, float, 4 * (size_t)primitive->vertex_count);
    mu_image_axes *sums = MU_NEW(arena, mu_image_axes, primitive->vertex_count);
    if (!tangents || !sums) {
        return NULL;
    }
    for (size_t i = 0; uvs && uvs->width >= 2 && i + 2 < primitive->index_count; i += 3) {
        const uint32_t *corners = &primitive->indices[i];
        const float *const corner_uvs[3] = {uvs->values + (size_t)corners[0] * uvs->width,
                                            uvs->values + (size_t)corners[1] * uvs->width,
                                            uvs->values + (size_t)corners[2] * uvs->width};
        mu_image_axes axes = mu_triangle_image_axes(primitive->positions, corners, corner_uvs);
        for (size_t corner = i; corner < i + 3; corner++) {
            mu_image_axes *sum = &sums[primitive->indices[corner]];
            *sum = (mu_image_axes){mu_add(sum->right, axes.right), mu_add(sum->up, axes.up)};
        }
    }
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        mu_vec3 normal = primitive->normals[i];
        mu_vec3 tangent = mu_tangent_across(normal, sums[i].right);
        memcpy(&tangents[4 * i], &tangent, sizeof tangent);
        tangents[4 * i + 3] = mu_dot(mu_cross(normal, tangent), sums[i].up) < 0 ? -1 : 1;
    }
    mu_arena_release(arena, sums);
    return tangents;
}
