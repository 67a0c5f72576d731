#include "tools/simplify/lane_mesh.h"

void mu_lane_mesh_read(const mu_lane_mesh *mesh, const mu_lane_point *all, uint32_t block_count,
                       uint32_t point, mu_lane_point *blocks) {
    for (size_t block = 0; block < block_count; block++) {
        blocks[block] = all ? all[block * mesh->point_count + point] : (mu_lane_point){0};
    }
}

void mu_lane_mesh_write(const mu_lane_mesh *mesh, mu_lane_point *all, uint32_t block_count, uint32_t point,
                        const mu_lane_point *blocks) {
    for (size_t block = 0; all && block < block_count; block++) {
        all[block * mesh->point_count + point] = blocks[block];
    }
}

mu_vec3 mu_lane_mesh_interpolate(const mu_lane_mesh *mesh, uint32_t pose, mu_surface_point at) {
    mu_vec3 position = {0};
    for (uint32_t i = 0; i < 3; i++) {
        mu_vec3 corner = mu_lane_mesh_point(mesh, pose, mesh->indices[3 * at.triangle + i]);
        position = mu_add_scaled(position, corner, mu_barycentric(at, i));
    }
    return position;
}

mu_vec3 mu_lane_mesh_normal(const mu_lane_mesh *mesh, uint32_t pose, uint32_t triangle) {
    const uint32_t *points = mesh->indices + 3 * (size_t)triangle;
    mu_vec3 a = mu_lane_mesh_point(mesh, pose, points[0]);
    mu_vec3 b = mu_lane_mesh_point(mesh, pose, points[1]);
    mu_vec3 c = mu_lane_mesh_point(mesh, pose, points[2]);
    return mu_triangle_normal(a, b, c);
}

float mu_lane_mesh_area(const mu_lane_mesh *mesh, uint32_t triangle) {
    const uint32_t *points = mesh->indices + 3 * (size_t)triangle;
    mu_v8 a = mu_v8_load(mesh->posed[points[0]].xyz);
    mu_v8 ab = mu_v8_sub(mu_v8_load(mesh->posed[points[1]].xyz), a);
    mu_v8 ac = mu_v8_sub(mu_v8_load(mesh->posed[points[2]].xyz), a);
    mu_v8 normal = mu_v8_cross(ab, ac);
    return mu_f8_sum(mu_f8_sqrt(mu_v8_dot(normal, normal))) / (2 * MU_LANES);
}

static void add_edge_samples(const mu_lane_mesh *mesh, uint32_t triangle, float edges_above, float weight,
                             mu_area_samples *samples) {
    static const float midpoints[3][2] = {{0.5F, 0}, {0.5F, 0.5F}, {0, 0.5F}};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t twin = mesh->adjacency.twins[3 * triangle + i];
        float twin_area = twin == MU_NO_CORNER ? 0 : mu_lane_mesh_area(mesh, twin / 3);
        bool shared = twin != MU_NO_CORNER && twin_area > edges_above;
        if (!shared || twin / 3 > triangle) {
            float area = mu_lane_mesh_area(mesh, triangle) + (shared ? twin_area : 0);
            samples->items[samples->count++] =
                (mu_area_sample){{triangle, midpoints[i][0], midpoints[i][1]}, weight * area};
        }
    }
}

// The weights are those of two quadrature rules for a triangle's corners, centre and edge midpoints:
// 1/20, 9/20 and 2/15, of degree 3; or without the edges 1/12 and 3/4, of degree 2.
bool mu_lane_mesh_samples(const mu_lane_mesh *mesh, float edges_above, mu_arena *arena,
                          mu_area_samples *samples) {
    *samples = (mu_area_samples){0};
    if (!MU_LIST_RESERVE(arena, samples, mesh->point_count + 4 * (size_t)mesh->triangle_count + 1)) {
        return false;
    }
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        samples->items[point] = (mu_area_sample){mu_corner_point(mu_lane_mesh_corner_of(mesh, point)), 0};
    }
    samples->count = mesh->point_count + mesh->triangle_count;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        float area = mu_lane_mesh_area(mesh, triangle);
        bool with_edges = area > edges_above;
        float centre_weight = with_edges ? 9.0F / 20 : 3.0F / 4;
        samples->items[mesh->point_count + triangle] =
            (mu_area_sample){{triangle, 1.0F / 3, 1.0F / 3}, centre_weight * area};
        for (uint32_t i = 0; i < 3; i++) {
            samples->items[mesh->indices[3 * triangle + i]].area += area / (with_edges ? 20.0F : 12.0F);
        }
        if (with_edges) {
            add_edge_samples(mesh, triangle, edges_above, 2.0F / 15, samples);
        }
    }
    return true;
}

bool mu_lane_mesh_bvh(muster_job *job, mu_arena *arena, const mu_lane_mesh *mesh, uint32_t pose,
                      mu_posed_bvh *bvh) {
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, mesh->point_count);
    for (uint32_t point = 0; positions && point < mesh->point_count; point++) {
        positions[point] = mu_lane_mesh_point(mesh, pose, point);
    }
    return mu_job_check(job, arena) &&
           mu_posed_bvh_build(job, arena, positions, mesh->indices, mesh->triangle_count, bvh);
}
