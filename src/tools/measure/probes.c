#include "tools/measure/probes.h"

enum {
    LEAST_SHARE = 256, // between these, a share has a point for each triangle of the finer surface
    MOST_SHARE = 3072,
    CLIMBERS = 8,
    CLIMB_STEPS = 8
};

// A probe under this share of the largest distance is not worth climbing from.
#define PROMISING 0.75F

static inline mu_vec3 position_of(mu_surface_point spot, const mu_stance *on) {
    return mu_interpolate(spot, on->positions, on->actor->surface.indices);
}

static mu_vec3 corner_of(const mu_stance *stance, uint32_t triangle, size_t corner) {
    return stance->positions[stance->actor->surface.indices[3 * (size_t)triangle + corner % 3]];
}

// Never zero, so that a surface with no area still gets its points.
static double area_of(const mu_stance *stance, uint32_t triangle) {
    mu_vec3 normal = mu_triangle_normal(corner_of(stance, triangle, 0), corner_of(stance, triangle, 1),
                                        corner_of(stance, triangle, 2));
    return fmin(fmax(0.5 * mu_length(normal), 1e-30), 1e30);
}

static float longest_edge(const mu_stance *stance, uint32_t triangle) {
    float longest = 0;
    for (size_t i = 0; i < 3; i++) {
        longest =
            fmaxf(longest, mu_distance(corner_of(stance, triangle, i), corner_of(stance, triangle, i + 1)));
    }
    return longest;
}

// Steps by two irrational numbers cover a square evenly; its far half is folded into the triangle.
static mu_probe spread_point(uint32_t triangle, uint32_t number) {
    float u = (float)fmod(0.5 + number * 0.7548776662466927, 1);
    float v = (float)fmod(0.5 + number * 0.5698402909980532, 1);
    return (mu_probe){.own = {triangle, u + v > 1 ? 1 - u : u, u + v > 1 ? 1 - v : v}};
}

static void place_on_faces(mu_arena *arena, const mu_stance *on, mu_probes *probes) {
    uint32_t triangle_count = on->actor->surface.triangle_count;
    double total = 0;
    for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
        total += area_of(on, triangle);
    }
    uint32_t spread_count = probes->share_size * MU_PROBE_SHARES;
    double each = total / spread_count;
    double covered = 0;
    uint32_t placed = 0;
    for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
        covered += area_of(on, triangle);
        uint32_t first = placed;
        for (; placed < spread_count && (placed + 0.5) * each < covered; placed++) {
            uint32_t share = placed % MU_PROBE_SHARES;
            probes->all.items[share * probes->share_size + placed / MU_PROBE_SHARES] =
                spread_point(triangle, placed);
        }
        if (placed == first && longest_edge(on, triangle) > 2 * sqrt(each)) {
            (void)MU_LIST_PUSH(arena, &probes->all, (mu_probe){.own = {triangle, 1.0F / 3, 1.0F / 3}});
        }
    }
}

static void place_on_vertices(mu_arena *arena, const mu_surface *surface, mu_probes *probes) {
    bool *placed = MU_NEW(arena, bool, surface->vertex_count);
    for (uint32_t i = 0; placed && i < 3 * surface->triangle_count; i++) {
        if (!placed[surface->indices[i]]) {
            placed[surface->indices[i]] = true;
            (void)MU_LIST_PUSH(arena, &probes->all, (mu_probe){.own = {i / 3, i % 3 == 1, i % 3 == 2}});
        }
    }
    mu_arena_release(arena, placed);
}

bool mu_probes_place(mu_arena *arena, const mu_stance *from, const mu_stance *to, mu_probes *probes) {
    const mu_surface *surface = &from->actor->surface;
    uint32_t triangle_count = MU_MAX(surface->triangle_count, to->actor->surface.triangle_count);
    *probes = (mu_probes){.share_size = MU_MIN(MU_MAX(triangle_count, LEAST_SHARE), MOST_SHARE)};
    size_t spread_count = (size_t)probes->share_size * MU_PROBE_SHARES;
    if (!MU_LIST_RESERVE(arena, &probes->all, spread_count + surface->vertex_count)) {
        return false;
    }
    probes->all.count = spread_count;
    place_on_faces(arena, from, probes);
    place_on_vertices(arena, surface, probes);
    uint32_t hint = MU_NO_TRIANGLE;
    for (mu_probe *probe = probes->all.items; probe < probes->all.items + probes->all.count; probe++) {
        mu_hit hit = mu_bvh_closest(&to->tree, position_of(probe->own, from), hint);
        hint = hit.at.triangle == MU_NO_TRIANGLE ? 0 : hit.at.triangle;
        probe->partner = (mu_surface_point){hint, hit.at.u, hit.at.v};
    }
    return !arena->failed;
}

double mu_probes_mean_square(const mu_probes *probes, uint32_t share, const mu_stance *from,
                             const mu_stance *to, float *largest) {
    const mu_probe *first = probes->all.items + (size_t)share * probes->share_size;
    double sum = 0;
    for (const mu_probe *probe = first; probe < first + probes->share_size; probe++) {
        uint32_t hint = probe->partner.triangle;
        float distance = mu_bvh_distance(&to->tree, position_of(probe->own, from), 0, &hint);
        sum += (double)distance * distance;
        *largest = MU_MAX(*largest, distance);
    }
    return sum / probes->share_size;
}

typedef struct climber {
    mu_surface_point spot;
    uint32_t hint;
    float distance;
} climber;

// Keeps the farthest probes, in descending order and one a triangle.
static void enlist(climber *climbers, climber candidate) {
    size_t slot = 0;
    while (slot + 1 < CLIMBERS &&
           (climbers[slot].distance == 0 || climbers[slot].spot.triangle != candidate.spot.triangle)) {
        slot++;
    }
    if (candidate.distance <= climbers[slot].distance) {
        return;
    }
    for (; slot > 0 && climbers[slot - 1].distance < candidate.distance; slot--) {
        climbers[slot] = climbers[slot - 1];
    }
    climbers[slot] = candidate;
}

// The distance peaks between probes, so walk uphill across the triangle in ever shorter steps.
static float climb(climber best, const mu_stance *from, const mu_stance *to) {
    static const float moves[6][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}};
    float stride = 0.25F;
    for (int step = 0; step < CLIMB_STEPS; step++) {
        climber start = best;
        for (size_t i = 0; i < MU_COUNT(moves); i++) {
            mu_surface_point next = start.spot;
            uint32_t hint = start.hint;
            next.u = mu_clamp(next.u + stride * moves[i][0], 0, 1);
            next.v = mu_clamp(next.v + stride * moves[i][1], 0, 1 - next.u);
            float distance = mu_bvh_distance(&to->tree, position_of(next, from), best.distance, &hint);
            best = distance > best.distance ? (climber){next, hint, distance} : best;
        }
        stride *= best.distance > start.distance ? 0.8F : 0.4F;
    }
    return best.distance;
}

float mu_probes_largest(const mu_probes *probes, const mu_stance *from, const mu_stance *to, float known) {
    climber climbers[CLIMBERS] = {0};
    float bar = PROMISING * known;
    for (size_t i = 0; i < probes->all.count; i++) {
        const mu_probe *probe = &probes->all.items[i];
        mu_vec3 position = position_of(probe->own, from);
        // The partner bounds the distance, and nearly always stays close enough to save a search.
        mu_vec3 gap = mu_sub(position, position_of(probe->partner, to));
        if (mu_dot(gap, gap) <= bar * bar) {
            continue;
        }
        uint32_t hint = probe->partner.triangle;
        float distance = mu_bvh_distance(&to->tree, position, bar, &hint);
        if (distance > bar) {
            enlist(climbers, (climber){probe->own, hint, distance});
            bar = fmaxf(bar, fmaxf(PROMISING * distance, climbers[CLIMBERS - 1].distance));
        }
    }
    for (size_t i = 0; i < CLIMBERS && climbers[i].distance > PROMISING * known; i++) {
        known = fmaxf(known, climb(climbers[i], from, to));
    }
    return known;
}
