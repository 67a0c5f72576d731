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

// The directions in which an image's right and its top lie on the surface.
typedef struct image_axes {
    mu_vec3 right, up;
} image_axes;

// The edges are  e_i = du_i U + dv_i V,  so with  d = du_0 dv_1 - du_1 dv_0,
//     U = (dv_1 e_0 - dv_0 e_1) / d   and   -V = (du_1 e_0 - du_0 e_1) / d.
// V runs down the image. Only the directions matter, so the sign of d is enough.
static image_axes find_axes(const mu_primitive *primitive, const mu_attribute *uvs, const uint32_t *corners) {
    mu_vec3 edges[2];
    float du[2];
    float dv[2];
    const float *origin = uvs->values + (size_t)corners[0] * uvs->width;
    for (int i = 0; i < 2; i++) {
        const float *uv = uvs->values + (size_t)corners[i + 1] * uvs->width;
        edges[i] = mu_sub(primitive->positions[corners[i + 1]], primitive->positions[corners[0]]);
        du[i] = uv[0] - origin[0];
        dv[i] = uv[1] - origin[1];
    }
    float sign = du[0] * dv[1] - du[1] * dv[0] < 0 ? -1 : 1;
    mu_vec3 right = mu_add_scaled(mu_scale(edges[0], dv[1]), edges[1], -dv[0]);
    mu_vec3 up = mu_add_scaled(mu_scale(edges[0], du[1]), edges[1], -du[0]);
    return (image_axes){mu_normalize(mu_scale(right, sign)), mu_normalize(mu_scale(up, sign))};
}

float *mu_primitive_make_tangents(mu_arena *arena, const mu_primitive *primitive) {
    MU_ASSERT(primitive->normals);
    const mu_attribute *uvs = mu_primitive_find_attribute(primitive, "TEXCOORD_0");
    float *tangents = MU_NEW(arena, float, 4 * (size_t)primitive->vertex_count);
    image_axes *sums = MU_NEW(arena, image_axes, primitive->vertex_count);
    if (!tangents || !sums) {
        return NULL;
    }
    for (size_t i = 0; uvs && uvs->width >= 2 && i + 2 < primitive->index_count; i += 3) {
        image_axes axes = find_axes(primitive, uvs, &primitive->indices[i]);
        for (size_t corner = i; corner < i + 3; corner++) {
            image_axes *sum = &sums[primitive->indices[corner]];
            *sum = (image_axes){mu_add(sum->right, axes.right), mu_add(sum->up, axes.up)};
        }
    }
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        mu_vec3 normal = primitive->normals[i];
        mu_vec3 tangent = mu_add_scaled(sums[i].right, normal, -mu_dot(sums[i].right, normal));
        if (mu_length(tangent) < CANCELLED) {
            tangent = mu_cross(normal, fabsf(normal.y) < NEAR_VERTICAL ? mu_v3(0, 1, 0) : mu_v3(1, 0, 0));
        }
        tangent = mu_normalize(tangent);
        memcpy(&tangents[4 * i], &tangent, sizeof tangent);
        tangents[4 * i + 3] = mu_dot(mu_cross(normal, tangent), sums[i].up) < 0 ? -1 : 1;
    }
    mu_arena_release(arena, sums);
    return tangents;
}
