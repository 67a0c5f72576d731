// Triangles of an indexed mesh, their corners, and points on them.
#ifndef MU_TOOLS_MESH_SURFACE_POINT_H
#define MU_TOOLS_MESH_SURFACE_POINT_H

#include "base/math.h"

#define MU_NO_TRIANGLE UINT32_MAX

// The point a + u (b - a) + v (c - a), for the triangle's corners a, b and c.
typedef struct mu_surface_point {
    uint32_t triangle;
    float u, v;
} mu_surface_point;

// The barycentric weight of corner 0, 1 or 2.
static inline float mu_barycentric(mu_surface_point point, uint32_t corner) {
    const float weights[] = {1 - point.u - point.v, point.u, point.v};
    return weights[corner];
}

// A corner is a position in an index buffer: 3 * triangle + 0, 1 or 2.
static inline mu_surface_point mu_corner_point(uint32_t corner) {
    return (mu_surface_point){corner / 3, (float)(corner % 3 == 1), (float)(corner % 3 == 2)};
}

static inline uint32_t mu_next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline uint32_t mu_previous_corner(uint32_t corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

// Interpolates positions, normals or any other vectors of the vertices.
static inline mu_vec3 mu_interpolate(mu_surface_point point, const mu_vec3 *values, const uint32_t *indices) {
    const uint32_t *corners = indices + 3 * (size_t)point.triangle;
    mu_vec3 a = values[corners[0]];
    mu_vec3 along = mu_add_scaled(a, mu_sub(values[corners[1]], a), point.u);
    return mu_add_scaled(along, mu_sub(values[corners[2]], a), point.v);
}

// The length of the edge that starts at a corner.
static inline float mu_edge_length(const uint32_t *indices, const mu_vec3 *positions, size_t corner) {
    return mu_distance(positions[indices[corner]], positions[indices[mu_next_corner((uint32_t)corner)]]);
}

// Interpolates an attribute of `width` floats per vertex.
static inline void mu_interpolate_floats(mu_surface_point point, const float *values, uint32_t width,
                                         const uint32_t *indices, float *result) {
    const uint32_t *corners = indices + 3 * (size_t)point.triangle;
    const float *a = values + (size_t)corners[0] * width;
    const float *b = values + (size_t)corners[1] * width;
    const float *c = values + (size_t)corners[2] * width;
    for (uint32_t i = 0; i < width; i++) {
        result[i] = a[i] + point.u * (b[i] - a[i]) + point.v * (c[i] - a[i]);
    }
}

// `corners` points at the triangle's three indices.
static inline mu_vec3 mu_corners_centre(const uint32_t *corners, const mu_vec3 *positions) {
    mu_vec3 sum = mu_add(mu_add(positions[corners[0]], positions[corners[1]]), positions[corners[2]]);
    return mu_scale(sum, 1.0F / 3);
}

// Twice as long as the triangle's area.
static inline mu_vec3 mu_corners_normal(const uint32_t *corners, const mu_vec3 *positions) {
    return mu_triangle_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
}

#endif
