#include "tools/simplify/lane_mesh.h"

// On a two-sided sheet the twin is on the same side, and a face's own back is no neighbour.
static uint32_t find_twin(const mu_lane_mesh *mesh, uint32_t corner) {
    uint32_t from = mesh->corners[corner];
    uint32_t to = mesh->corners[mu_next_corner(corner)];
    uint32_t apex = mesh->corners[mu_previous_corner(corner)];
    uint32_t hub = mu_fan_size(mesh, from) <= mu_fan_size(mesh, to) ? from : to;
    uint32_t rim = hub == from ? to : from;
    uint32_t twin = MU_ABSENT;
    for (uint32_t i = mesh->fan_starts[hub]; i < mesh->fan_starts[hub + 1]; i++) {
        uint32_t other = mesh->fan_corners[i];
        uint32_t next = mesh->corners[mu_next_corner(other)];
        uint32_t previous = mesh->corners[mu_previous_corner(other)];
        if ((next != rim && previous != rim) || next == apex || previous == apex) {
            continue;
        }
        twin = next == rim ? other : mu_previous_corner(other);
        if (mesh->corners[twin] == to) {
            break;
        }
    }
    return twin;
}

bool mu_lane_mesh_link(mu_lane_mesh *mesh, mu_arena *arena) {
    uint32_t corner_count = 3 * mesh->triangle_count;
    uint32_t *starts = MU_NEW(arena, uint32_t, (size_t)mesh->point_count + 2);
    mesh->fan_corners = MU_NEW(arena, uint32_t, corner_count);
    mesh->twins = MU_NEW(arena, uint32_t, corner_count);
    mesh->fan_starts = starts;
    if (arena->failed) {
        return false;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        starts[mesh->corners[corner] + 2]++;
    }
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        starts[point + 2] += starts[point + 1];
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        mesh->fan_corners[starts[mesh->corners[corner] + 1]++] = corner;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        mesh->twins[corner] = find_twin(mesh, corner);
    }
    return true;
}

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

mu_vec3 mu_lane_mesh_place(const mu_lane_mesh *mesh, uint32_t pose, mu_surface_point place) {
    mu_vec3 position = {0};
    for (uint32_t i = 0; i < 3; i++) {
        mu_vec3 corner = mu_lane_mesh_point(mesh, pose, mesh->corners[3 * place.triangle + i]);
        position = mu_add_scaled(position, corner, mu_barycentric(place, i));
    }
    return position;
}

mu_vec3 mu_lane_mesh_normal(const mu_lane_mesh *mesh, uint32_t pose, uint32_t triangle) {
    const uint32_t *points = mesh->corners + 3 * (size_t)triangle;
    mu_vec3 a = mu_lane_mesh_point(mesh, pose, points[0]);
    mu_vec3 b = mu_lane_mesh_point(mesh, pose, points[1]);
    mu_vec3 c = mu_lane_mesh_point(mesh, pose, points[2]);
    return mu_triangle_normal(a, b, c);
}

float mu_lane_mesh_area(const mu_lane_mesh *mesh, uint32_t triangle) {
    const uint32_t *points = mesh->corners + 3 * (size_t)triangle;
    mu_v8 a = mu_v8_load(mesh->posed[points[0]].xyz);
    mu_v8 ab = mu_v8_sub(mu_v8_load(mesh->posed[points[1]].xyz), a);
    mu_v8 ac = mu_v8_sub(mu_v8_load(mesh->posed[points[2]].xyz), a);
    mu_v8 normal = mu_v8_cross(ab, ac);
    return mu_f8_sum(mu_f8_sqrt(mu_v8_dot(normal, normal))) / (2 * MU_LANES);
}

static void add_edge_samples(const mu_lane_mesh *mesh, uint32_t triangle, float edges_above, float share,
                             mu_sample_list *samples) {
    static const float middles[3][2] = {{0.5F, 0}, {0.5F, 0.5F}, {0, 0.5F}};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t twin = mesh->twins[3 * triangle + i];
        float twin_area = twin == MU_ABSENT ? 0 : mu_lane_mesh_area(mesh, twin / 3);
        bool shared = twin != MU_ABSENT && twin_area > edges_above;
        if (!shared || twin / 3 > triangle) {
            float area = mu_lane_mesh_area(mesh, triangle) + (shared ? twin_area : 0);
            samples->items[samples->count++] =
                (mu_sample){{triangle, middles[i][0], middles[i][1]}, share * area};
        }
    }
}

// The shares are those of the quadrature rules for these points: of degree 3 with edges, 2 without.
bool mu_lane_mesh_samples(const mu_lane_mesh *mesh, float edges_above, mu_arena *arena,
                          mu_sample_list *samples) {
    *samples = (mu_sample_list){0};
    if (!MU_LIST_RESERVE(arena, samples, mesh->point_count + 4 * (size_t)mesh->triangle_count + 1)) {
        return false;
    }
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        samples->items[point] = (mu_sample){mu_corner_point(mesh->fan_corners[mesh->fan_starts[point]]), 0};
    }
    samples->count = mesh->point_count + mesh->triangle_count;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        float area = mu_lane_mesh_area(mesh, triangle);
        bool with_edges = area > edges_above;
        float middle_share = with_edges ? 9.0F / 20 : 3.0F / 4;
        samples->items[mesh->point_count + triangle] =
            (mu_sample){{triangle, 1.0F / 3, 1.0F / 3}, middle_share * area};
        for (uint32_t i = 0; i < 3; i++) {
            samples->items[mesh->corners[3 * triangle + i]].area += area / (with_edges ? 20.0F : 12.0F);
        }
        if (with_edges) {
            add_edge_samples(mesh, triangle, edges_above, 2.0F / 15, samples);
        }
    }
    return true;
}
