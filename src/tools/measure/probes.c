#include "tools/measure/probes.h"

#include "base/assert.h"

enum {
    MIN_SUBSET = 256, // between these, a subset has a point per triangle of the finer surface
    MAX_SUBSET = 3072,
    CLIMB_STARTS = 8, // the farthest probes, from which the maximum is sought by hill climbing
    CLIMB_STEPS = 8
};

// A probe under this fraction of the largest distance is not worth climbing from.
#define CLIMB_THRESHOLD 0.75F

// In barycentric units. The stride shrinks slowly after a step that gained, and fast after one that did not.
#define FIRST_STRIDE 0.25F
#define STRIDE_AFTER_GAIN 0.8F
#define STRIDE_AFTER_LOSS 0.4F

// Never zero, so that a surface with no area still gets its points.
static double area_of(const mu_posed_mesh *mesh, uint32_t triangle) {
    mu_vec3 normal = mu_posed_mesh_face_normal(mesh, triangle);
    return fmin(fmax(0.5 * mu_length(normal), 1e-30), 1e30);
}

static float longest_edge(const mu_posed_mesh *mesh, uint32_t triangle) {
    float longest = 0;
    for (size_t i = 0; i < 3; i++) {
        longest =
            fmaxf(longest, mu_edge_length(mesh->surface.indices, mesh->positions, 3 * (size_t)triangle + i));
    }
    return longest;
}

// The R2 low-discrepancy sequence covers a square evenly; its far half is folded into the triangle.
static mu_probe spread_point(uint32_t triangle, uint32_t number) {
    float u = (float)fmod(0.5 + number * 0.7548776662466927, 1);
    float v = (float)fmod(0.5 + number * 0.5698402909980532, 1);
    return (mu_probe){.at = {triangle, u + v > 1 ? 1 - u : u, u + v > 1 ? 1 - v : v}};
}

static void sample_faces(mu_arena *arena, const mu_posed_mesh *mesh, const bool *counted, mu_probes *probes) {
    uint32_t triangle_count = mesh->surface.triangle_count;
    double total = 0;
    for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
        total += !counted || counted[triangle] ? area_of(mesh, triangle) : 0;
    }
    uint32_t spread_count = probes->subset_size * MU_PROBE_SUBSETS;
    double area_per_probe = total / spread_count;
    double covered = 0;
    uint32_t placed = 0;
    for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
        if (counted && !counted[triangle]) {
            continue;
        }
        covered += area_of(mesh, triangle);
        uint32_t first = placed;
        for (; placed < spread_count && (placed + 0.5) * area_per_probe < covered; placed++) {
            uint32_t subset = placed % MU_PROBE_SUBSETS;
            probes->all.items[subset * probes->subset_size + placed / MU_PROBE_SUBSETS] =
                spread_point(triangle, placed);
        }
        if (placed == first && longest_edge(mesh, triangle) > 2 * sqrt(area_per_probe)) {
            (void)MU_LIST_PUSH(arena, &probes->all, (mu_probe){.at = {triangle, 1.0F / 3, 1.0F / 3}});
        }
    }
}

static void sample_vertices(mu_arena *arena, const mu_surface *surface, const bool *counted,
                            mu_probes *probes) {
    bool *placed = MU_NEW(arena, bool, surface->vertex_count);
    for (uint32_t i = 0; placed && i < 3 * surface->triangle_count; i++) {
        if (!placed[surface->indices[i]] && (!counted || counted[i / 3])) {
            placed[surface->indices[i]] = true;
            (void)MU_LIST_PUSH(arena, &probes->all, (mu_probe){.at = mu_corner_point(i)});
        }
    }
    mu_arena_release(arena, placed);
}

bool mu_probes_init(mu_arena *arena, const mu_posed_mesh *from, const bool *counted, const mu_posed_mesh *to,
                    mu_probes *probes) {
    const mu_surface *surface = &from->surface;
    uint32_t triangle_count = MU_MAX(surface->triangle_count, to->surface.triangle_count);
    *probes = (mu_probes){.subset_size = MU_MIN(MU_MAX(triangle_count, MIN_SUBSET), MAX_SUBSET)};
    size_t spread_count = (size_t)probes->subset_size * MU_PROBE_SUBSETS;
    if (!MU_LIST_RESERVE(arena, &probes->all, spread_count + surface->vertex_count)) {
        return false;
    }
    probes->all.count = spread_count;
    sample_faces(arena, from, counted, probes);
    sample_vertices(arena, surface, counted, probes);
    uint32_t hint = MU_NO_TRIANGLE;
    for (mu_probe *probe = probes->all.items; probe < probes->all.items + probes->all.count; probe++) {
        mu_hit hit = mu_bvh_closest(&to->bvh, mu_posed_mesh_point(from, probe->at), hint);
        hint = hit.at.triangle == MU_NO_TRIANGLE ? 0 : hit.at.triangle;
        probe->closest_at_rest = (mu_surface_point){hint, hit.at.u, hit.at.v};
    }
    return !arena->failed;
}

double mu_probes_mean_square(const mu_probes *probes, uint32_t subset, const mu_posed_mesh *from,
                             const mu_posed_mesh *to, float *largest) {
    MU_ASSERT(subset < MU_PROBE_SUBSETS);
    const mu_probe *first = probes->all.items + (size_t)subset * probes->subset_size;
    double sum = 0;
    for (const mu_probe *probe = first; probe < first + probes->subset_size; probe++) {
        uint32_t hint = probe->closest_at_rest.triangle;
        float distance = mu_bvh_distance(&to->bvh, mu_posed_mesh_point(from, probe->at), 0, &hint);
        sum += (double)distance * distance;
        *largest = MU_MAX(*largest, distance);
    }
    return sum / probes->subset_size;
}

typedef struct far_point {
    mu_surface_point at;
    uint32_t hint;
    float distance;
} far_point;

// Keeps the farthest probes, in descending order and one per triangle.
static void keep_farthest(far_point *farthest, far_point candidate) {
    size_t slot = 0;
    while (slot + 1 < CLIMB_STARTS &&
           (farthest[slot].distance == 0 || farthest[slot].at.triangle != candidate.at.triangle)) {
        slot++;
    }
    if (candidate.distance <= farthest[slot].distance) {
        return;
    }
    for (; slot > 0 && farthest[slot - 1].distance < candidate.distance; slot--) {
        farthest[slot] = farthest[slot - 1];
    }
    farthest[slot] = candidate;
}

// The distance peaks between probes, so walk uphill across the triangle in ever shorter steps.
static float climb(far_point best, const mu_posed_mesh *from, const mu_posed_mesh *to) {
    static const float moves[6][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}};
    float stride = FIRST_STRIDE;
    for (int step = 0; step < CLIMB_STEPS; step++) {
        far_point start = best;
        for (size_t i = 0; i < MU_COUNT(moves); i++) {
            mu_surface_point next = start.at;
            uint32_t hint = start.hint;
            next.u = mu_clamp(next.u + stride * moves[i][0], 0, 1);
            next.v = mu_clamp(next.v + stride * moves[i][1], 0, 1 - next.u);
            float distance = mu_bvh_distance(&to->bvh, mu_posed_mesh_point(from, next), best.distance, &hint);
            best = distance > best.distance ? (far_point){next, hint, distance} : best;
        }
        stride *= best.distance > start.distance ? STRIDE_AFTER_GAIN : STRIDE_AFTER_LOSS;
    }
    return best.distance;
}

float mu_probes_largest(const mu_probes *probes, const mu_posed_mesh *from, const mu_posed_mesh *to,
                        float known) {
    far_point farthest[CLIMB_STARTS] = {0};
    float threshold = CLIMB_THRESHOLD * known;
    for (size_t i = 0; i < probes->all.count; i++) {
        const mu_probe *probe = &probes->all.items[i];
        mu_vec3 position = mu_posed_mesh_point(from, probe->at);
        // The closest point at rest bounds the distance, and nearly always stays close enough to save a
        // search.
        mu_vec3 gap = mu_sub(position, mu_posed_mesh_point(to, probe->closest_at_rest));
        if (mu_dot(gap, gap) <= threshold * threshold) {
            continue;
        }
        uint32_t hint = probe->closest_at_rest.triangle;
        float distance = mu_bvh_distance(&to->bvh, position, threshold, &hint);
        if (distance > threshold) {
            keep_farthest(farthest, (far_point){probe->at, hint, distance});
            threshold =
                fmaxf(threshold, fmaxf(CLIMB_THRESHOLD * distance, farthest[CLIMB_STARTS - 1].distance));
        }
    }
    for (size_t i = 0; i < CLIMB_STARTS && farthest[i].distance > CLIMB_THRESHOLD * known; i++) {
        known = fmaxf(known, climb(farthest[i], from, to));
    }
    return known;
}
