// Finds the closest point in eight poses at once, by walking over the surface from the last answer.
// That is quick, and cannot jump to a limb that merely lies near. For kernels only.
#ifndef MU_TOOLS_SIMPLIFY_SURFACE_WALK_H
#define MU_TOOLS_SIMPLIFY_SURFACE_WALK_H

#include "tools/simplify/lane_math.h"
#include "tools/simplify/lane_mesh.h"

#include <string.h>

enum {
    MU_WALK_CACHE = 128,    // a direct-mapped cache of those already tried
    MU_WALK_MAX_STEPS = 64, // a walk that is cut short carries on in the next pass
    MU_WALK_LARGE_FAN = 32, // triangles around one point
    MU_WALK_ALL_LANES = 0xFF
};

// Ways out of a triangle. The first two are followed by one for each further edge or corner.
enum {
    MU_WALK_ACROSS_EDGE = 0,
    MU_WALK_AROUND_CORNER = 3,
    MU_WALK_AROUND_ALL = 6
};

#define MU_WALK_ON_CORNER 0.999F // a barycentric weight above this is the corner itself

typedef struct mu_walk {
    const mu_lane_mesh *mesh;
    const mu_lane_point *posed;
    mu_v8 query;
    mu_hit8 best;
    mu_f8 triangles; // the bits of each lane's best triangle
    uint64_t stamp;  // the sample, so that `seen` needs no clearing
    uint64_t seen[MU_WALK_CACHE];
} mu_walk;

typedef struct mu_walk_hits {
    uint32_t triangles[MU_LANES];
    float u[MU_LANES];
    float v[MU_LANES];
} mu_walk_hits;

MU_INLINE mu_f8 mu_walk_splat_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return mu_f8_splat(value);
}

MU_INLINE mu_walk_hits mu_walk_read(const mu_walk *search) {
    mu_walk_hits hits;
    float bits[MU_LANES];
    mu_f8_store(bits, search->triangles);
    memcpy(hits.triangles, bits, sizeof bits);
    mu_f8_store(hits.u, search->best.u);
    mu_f8_store(hits.v, search->best.v);
    return hits;
}

MU_INLINE mu_hit8 mu_walk_hit(const mu_walk *search, uint32_t triangle) {
    const uint32_t *points = search->mesh->indices + 3 * (size_t)triangle;
    const mu_lane_point *posed = search->posed;
    return mu_closest_on_triangle(search->query, mu_lane_load(&posed[points[0]]),
                                  mu_lane_load(&posed[points[1]]), mu_lane_load(&posed[points[2]]));
}

// Returns the lanes in which it is the nearest so far.
static inline uint32_t mu_walk_try_triangle(mu_walk *search, uint32_t triangle) {
    uint64_t *seen = &search->seen[triangle % MU_WALK_CACHE];
    if (*seen == (search->stamp | triangle)) {
        return 0;
    }
    *seen = search->stamp | triangle;
    mu_hit8 hit = mu_walk_hit(search, triangle);
    mu_f8 nearer = mu_hit8_keep_nearer(&search->best, hit.u, hit.v, hit.offset);
    search->best.inside = mu_f8_select(nearer, hit.inside, search->best.inside);
    search->best.normal = mu_v8_select(nearer, hit.normal, search->best.normal);
    search->triangles = mu_f8_select(nearer, mu_walk_splat_bits(triangle), search->triangles);
    return mu_f8_bits(nearer);
}

// Trying all of a large fan for each of its samples would take quadratic time. An even choice of its
// triangles finds the right side, and those next to the corner's own lead on from there.
static inline uint32_t mu_walk_try_large_fan(mu_walk *search, uint32_t corner) {
    const mu_lane_mesh *mesh = search->mesh;
    uint32_t point = mesh->indices[corner];
    uint32_t stride = 2 * mu_adjacency_fan_size(&mesh->adjacency, point) / MU_WALK_LARGE_FAN;
    uint32_t changed = 0;
    for (uint32_t i = mesh->adjacency.fan_starts[point]; i < mesh->adjacency.fan_starts[point + 1];
         i += stride) {
        changed |= mu_walk_try_triangle(search, mesh->adjacency.fan_corners[i] / 3);
    }
    const uint32_t edges[2] = {corner, mu_previous_corner(corner)};
    for (int side = 0; side < 2; side++) {
        uint32_t edge = mesh->adjacency.twins[edges[side]];
        for (int i = 0; edge != MU_NO_CORNER && i < MU_WALK_LARGE_FAN / 4; i++) {
            changed |= mu_walk_try_triangle(search, edge / 3);
            edge = mesh->adjacency
                       .twins[mesh->indices[edge] == point ? mu_previous_corner(edge) : mu_next_corner(edge)];
        }
    }
    return changed;
}

static inline uint32_t mu_walk_try_fan(mu_walk *search, uint32_t corner) {
    const mu_lane_mesh *mesh = search->mesh;
    uint32_t point = mesh->indices[corner];
    if (mu_adjacency_fan_size(&mesh->adjacency, point) > MU_WALK_LARGE_FAN) {
        return mu_walk_try_large_fan(search, corner);
    }
    uint32_t changed = 0;
    for (uint32_t i = mesh->adjacency.fan_starts[point]; i < mesh->adjacency.fan_starts[point + 1]; i++) {
        changed |= mu_walk_try_triangle(search, mesh->adjacency.fan_corners[i] / 3);
    }
    return changed;
}

// Where something nearer than a point on the rim of a triangle may lie.
MU_INLINE uint32_t mu_walk_exit(float u, float v) {
    float first = 1 - u - v;
    if (first > MU_WALK_ON_CORNER || u > MU_WALK_ON_CORNER || v > MU_WALK_ON_CORNER) {
        return MU_WALK_AROUND_CORNER + (uint32_t)(u > MU_WALK_ON_CORNER) +
               2 * (uint32_t)(v > MU_WALK_ON_CORNER);
    }
    return MU_WALK_ACROSS_EDGE + (v == 0 ? 0 : 1 + (uint32_t)(u == 0));
}

// Looks beyond the best triangle of each pending lane. Returns the lanes that found better.
static inline uint32_t mu_walk_step(mu_walk *search, uint32_t pending, float wide_above) {
    uint32_t far =
        mu_f8_bits(mu_f8_less(mu_f8_splat(wide_above * wide_above), search->best.distance_squared));
    pending &= far | ~mu_f8_bits(search->best.inside);
    if (!pending) {
        return 0;
    }
    mu_walk_hits hits = mu_walk_read(search);
    uint32_t changed = 0;
    uint64_t last_tried = UINT64_MAX;
    for (uint32_t lane = 0; lane < MU_LANES; lane++) {
        if (!((pending & ~changed) >> lane & 1)) {
            continue;
        }
        uint32_t first = 3 * hits.triangles[lane];
        uint32_t way = far >> lane & 1 ? MU_WALK_AROUND_ALL : mu_walk_exit(hits.u[lane], hits.v[lane]);
        uint64_t trying = (uint64_t)first << 8 | way;
        if (trying == last_tried) {
            continue;
        }
        last_tried = trying;
        if (way == MU_WALK_AROUND_ALL) {
            changed |= mu_walk_try_fan(search, first);
            changed |= mu_walk_try_fan(search, first + 1);
            changed |= mu_walk_try_fan(search, first + 2);
        } else if (way >= MU_WALK_AROUND_CORNER) {
            changed |= mu_walk_try_fan(search, first + way - MU_WALK_AROUND_CORNER);
        } else if (search->mesh->adjacency.twins[first + way] != MU_NO_CORNER) {
            changed |= mu_walk_try_triangle(search, search->mesh->adjacency.twins[first + way] / 3);
        }
    }
    return changed;
}

static inline void mu_walk_to_closest(mu_walk *search, uint32_t hint, float wide_above) {
    search->stamp += (uint64_t)1 << 32;
    search->seen[hint % MU_WALK_CACHE] = search->stamp | hint;
    search->best = mu_walk_hit(search, hint);
    search->triangles = mu_walk_splat_bits(hint);
    uint32_t pending = MU_WALK_ALL_LANES;
    for (int i = 0; pending && i < MU_WALK_MAX_STEPS; i++) {
        pending = mu_walk_step(search, pending, wide_above);
    }
}

#endif
