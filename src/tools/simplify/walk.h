// Finds the closest point in eight poses at once, by walking over the surface from the last answer.
// That is quick, and cannot jump to a limb that merely lies near. For kernels only.
#ifndef MU_TOOLS_SIMPLIFY_WALK_H
#define MU_TOOLS_SIMPLIFY_WALK_H

#include "tools/simplify/lane_math.h"
#include "tools/simplify/lane_mesh.h"

#include <string.h>

enum {
    REMEMBERED_TRIANGLES = 128,
    MOST_STEPS = 64,
    LARGE_FAN = 32, // triangles around one point
    ALL_LANES = 0xFF
};

// Ways out of a triangle. The first two are followed by one for each further edge or corner.
enum {
    ACROSS_EDGE = 0,
    AROUND_CORNER = 3,
    AROUND_ALL = 6
};

#define ON_CORNER 0.999F // a share above this is the corner itself

typedef struct walk {
    const mu_lane_mesh *mesh;
    const mu_lane_point *posed;
    mu_v8 query;
    hit8 best;
    mu_f8 triangles; // the bits of each lane's best triangle
    uint64_t stamp;  // the sample, so that `seen` needs no clearing
    uint64_t seen[REMEMBERED_TRIANGLES];
} walk;

typedef struct lane_places {
    uint32_t triangles[MU_LANES];
    float u[MU_LANES];
    float v[MU_LANES];
} lane_places;

MU_INLINE mu_f8 splat_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return mu_f8_splat(value);
}

MU_INLINE lane_places read_places(const walk *search) {
    lane_places places;
    float bits[MU_LANES];
    mu_f8_store(bits, search->triangles);
    memcpy(places.triangles, bits, sizeof bits);
    mu_f8_store(places.u, search->best.u);
    mu_f8_store(places.v, search->best.v);
    return places;
}

MU_INLINE hit8 hit_triangle(const walk *search, uint32_t triangle) {
    const uint32_t *points = search->mesh->corners + 3 * (size_t)triangle;
    const mu_lane_point *posed = search->posed;
    return closest_on_triangle(search->query, load_point(&posed[points[0]]), load_point(&posed[points[1]]),
                               load_point(&posed[points[2]]));
}

// Returns the lanes in which it is the nearest so far.
static inline uint32_t try_triangle(walk *search, uint32_t triangle) {
    uint64_t *seen = &search->seen[triangle % REMEMBERED_TRIANGLES];
    if (*seen == (search->stamp | triangle)) {
        return 0;
    }
    *seen = search->stamp | triangle;
    hit8 hit = hit_triangle(search, triangle);
    mu_f8 nearer = keep_nearer(&search->best, hit.u, hit.v, hit.miss);
    search->best.inside = mu_f8_select(nearer, hit.inside, search->best.inside);
    search->best.normal = mu_v8_select(nearer, hit.normal, search->best.normal);
    search->triangles = mu_f8_select(nearer, splat_bits(triangle), search->triangles);
    return mu_f8_bits(nearer);
}

// Trying all of a large fan for each of its samples would take quadratic time. An even choice of its
// triangles finds the right side, and those next to the corner's own lead on from there.
static inline uint32_t try_large_fan(walk *search, uint32_t corner) {
    const mu_lane_mesh *mesh = search->mesh;
    uint32_t point = mesh->corners[corner];
    uint32_t stride = 2 * mu_fan_size(mesh, point) / LARGE_FAN;
    uint32_t changed = 0;
    for (uint32_t i = mesh->fan_starts[point]; i < mesh->fan_starts[point + 1]; i += stride) {
        changed |= try_triangle(search, mesh->fan_corners[i] / 3);
    }
    const uint32_t spokes[2] = {corner, mu_previous_corner(corner)};
    for (int side = 0; side < 2; side++) {
        uint32_t spoke = mesh->twins[spokes[side]];
        for (int i = 0; spoke != MU_ABSENT && i < LARGE_FAN / 4; i++) {
            changed |= try_triangle(search, spoke / 3);
            spoke = mesh->twins[mesh->corners[spoke] == point ? mu_previous_corner(spoke)
                                                              : mu_next_corner(spoke)];
        }
    }
    return changed;
}

static inline uint32_t try_fan(walk *search, uint32_t corner) {
    const mu_lane_mesh *mesh = search->mesh;
    uint32_t point = mesh->corners[corner];
    if (mu_fan_size(mesh, point) > LARGE_FAN) {
        return try_large_fan(search, corner);
    }
    uint32_t changed = 0;
    for (uint32_t i = mesh->fan_starts[point]; i < mesh->fan_starts[point + 1]; i++) {
        changed |= try_triangle(search, mesh->fan_corners[i] / 3);
    }
    return changed;
}

// Where something nearer than a place on the rim of a triangle may lie.
MU_INLINE uint32_t way_out(float u, float v) {
    float first = 1 - u - v;
    if (first > ON_CORNER || u > ON_CORNER || v > ON_CORNER) {
        return AROUND_CORNER + (uint32_t)(u > ON_CORNER) + 2 * (uint32_t)(v > ON_CORNER);
    }
    return ACROSS_EDGE + (v == 0 ? 0 : 1 + (uint32_t)(u == 0));
}

// Looks beyond the best triangle of each pending lane. Returns the lanes that found better.
static inline uint32_t step(walk *search, uint32_t pending, float wide_above) {
    uint32_t far =
        mu_f8_bits(mu_f8_less(mu_f8_splat(wide_above * wide_above), search->best.distance_squared));
    pending &= far | ~mu_f8_bits(search->best.inside);
    if (!pending) {
        return 0;
    }
    lane_places places = read_places(search);
    uint32_t changed = 0;
    uint64_t last_tried = UINT64_MAX;
    for (uint32_t lane = 0; lane < MU_LANES; lane++) {
        if (!((pending & ~changed) >> lane & 1)) {
            continue;
        }
        uint32_t first = 3 * places.triangles[lane];
        uint32_t way = far >> lane & 1 ? AROUND_ALL : way_out(places.u[lane], places.v[lane]);
        uint64_t trying = (uint64_t)first << 8 | way;
        if (trying == last_tried) {
            continue;
        }
        last_tried = trying;
        if (way == AROUND_ALL) {
            changed |= try_fan(search, first);
            changed |= try_fan(search, first + 1);
            changed |= try_fan(search, first + 2);
        } else if (way >= AROUND_CORNER) {
            changed |= try_fan(search, first + way - AROUND_CORNER);
        } else if (search->mesh->twins[first + way] != MU_ABSENT) {
            changed |= try_triangle(search, search->mesh->twins[first + way] / 3);
        }
    }
    return changed;
}

static inline void find_closest(walk *search, uint32_t home, float wide_above) {
    search->stamp += (uint64_t)1 << 32;
    search->seen[home % REMEMBERED_TRIANGLES] = search->stamp | home;
    search->best = hit_triangle(search, home);
    search->triangles = splat_bits(home);
    uint32_t pending = ALL_LANES;
    for (int i = 0; pending && i < MOST_STEPS; i++) {
        pending = step(search, pending, wide_above);
    }
}

#endif
