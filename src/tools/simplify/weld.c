// Exporters split vertices along seams and hard edges. Two are rejoined when they lie together, move
// together, and end an edge that is open on both sides. Closed parts that merely touch have no such
// edge, so they stay apart.
#include "tools/mesh/disjoint_sets.h"
#include "tools/mesh/sweep.h"
#include "tools/simplify/source.h"

#include <stdlib.h>

#define WELD_TOLERANCE 1e-6F  // of a primitive's size: rounding, and nothing that an artist made
#define MOVED_TOLERANCE 2e-5F // after a change of bind space, which rounds more
#define WEIGHT_TOLERANCE 0.005F
enum {
    SEARCH_LIMIT = 256
}; // keeps a pile of unlike vertices from taking quadratic time

typedef struct sorted_vertex {
    mu_swept_vertex swept;
    float tolerance;
    const mu_section *section;
} sorted_vertex;

typedef struct half_edge {
    uint64_t spots;   // the ends' first twins, lower first
    uint32_t ends[2]; // the vertices, in the same order
} half_edge;

static int compare_edges(const void *left, const void *right) {
    const half_edge *a = left;
    const half_edge *b = right;
    if (a->spots != b->spots) {
        return a->spots < b->spots ? -1 : 1;
    }
    int end = a->ends[0] == b->ends[0];
    return (a->ends[end] > b->ends[end]) - (a->ends[end] < b->ends[end]);
}

static mu_vec3 position_of(const sorted_vertex *at) {
    return at->section->primitive->positions[at->swept.vertex - at->section->first_vertex];
}

static mu_vec3 morph_of(const sorted_vertex *at, uint32_t morph) {
    const mu_vec3 *offsets = at->section->primitive->morphs[morph].positions;
    return offsets ? offsets[at->swept.vertex - at->section->first_vertex] : mu_v3(0, 0, 0);
}

static bool same_skinning(mu_skinning a, mu_skinning b) {
    float shared = 0;
    for (uint32_t i = 0; i < a.count; i++) {
        for (uint32_t j = 0; j < b.count; j++) {
            shared += a.bones[i] == b.bones[j] ? MU_MIN(a.weights[i], b.weights[j]) : 0;
        }
    }
    return shared > 1 - WEIGHT_TOLERANCE;
}

static bool are_twins(const mu_source *source, const sorted_vertex *a, const sorted_vertex *b) {
    if (mu_distance(position_of(a), position_of(b)) > a->tolerance) {
        return false;
    }
    // Each part has its own morphs, so only those of one part can be compared.
    uint32_t morph_count = a->section->part_index == b->section->part_index ? a->section->morph_count : 0;
    for (uint32_t morph = 0; morph < morph_count; morph++) {
        if (mu_distance(morph_of(a, morph), morph_of(b, morph)) > 10 * a->tolerance) {
            return false;
        }
    }
    return same_skinning(mu_source_skinning(source, a->swept.vertex),
                         mu_source_skinning(source, b->swept.vertex));
}

static void sort_vertices(const mu_surface *surface, float tolerance, sorted_vertex *sorted) {
    for (uint32_t i = 0; i < surface->section_count; i++) {
        const mu_section *section = &surface->sections[i];
        const mu_primitive *primitive = section->primitive;
        mu_bounds bounds = mu_bounds_empty();
        for (uint32_t j = 0; j < primitive->index_count; j++) {
            bounds = mu_bounds_include(bounds, primitive->positions[primitive->indices[j]]);
        }
        for (uint32_t j = 0; j < primitive->vertex_count; j++) {
            mu_vec3 p = primitive->positions[j];
            uint32_t vertex = section->first_vertex + j;
            sorted[vertex] =
                (sorted_vertex){mu_sweep_vertex(p, vertex), tolerance * mu_bounds_size(bounds), section};
        }
    }
    qsort(sorted, surface->vertex_count, sizeof *sorted, mu_sweep_compare);
}

// Names each vertex by the first of those that lie and move with it.
static uint32_t *find_spots(const mu_source *source, mu_arena *scratch) {
    uint32_t count = source->surface.vertex_count;
    sorted_vertex *sorted = MU_NEW(scratch, sorted_vertex, count);
    uint32_t *spots = mu_sets_create(scratch, count);
    if (scratch->failed) {
        return NULL;
    }
    sort_vertices(&source->surface, source->has_moved_sections ? MOVED_TOLERANCE : WELD_TOLERANCE, sorted);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t back = 1; back <= MU_MIN(i, SEARCH_LIMIT); back++) {
            const sorted_vertex *other = &sorted[i - back];
            if (sorted[i].swept.key - other->swept.key > sorted[i].tolerance) {
                break;
            }
            if (are_twins(source, &sorted[i], other)) {
                spots[sorted[i].swept.vertex] = spots[other->swept.vertex];
                break;
            }
        }
    }
    return spots;
}

// Leaves out the triangles that have two corners on one spot.
static void keep_triangles(mu_source *source, const uint32_t *spots) {
    for (size_t i = 0; i < source->surface.triangle_count; i++) {
        const uint32_t *vertices = source->surface.indices + 3 * i;
        uint32_t a = spots[vertices[0]];
        uint32_t b = spots[vertices[1]];
        uint32_t c = spots[vertices[2]];
        if (a == b || b == c || c == a) {
            continue;
        }
        for (size_t j = 0; j < 3; j++) {
            source->corner_vertices[3 * (size_t)source->mesh.triangle_count + j] = vertices[j];
        }
        source->mesh.triangle_count++;
    }
}

static void join_open_edges(const half_edge *edges, uint32_t count, uint32_t *sets) {
    const half_edge *open = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const half_edge *edge = &edges[i];
        bool closed_before = i > 0 && compare_edges(edge - 1, edge) == 0;
        bool closed_after = i + 1 < count && compare_edges(edge, edge + 1) == 0;
        if (closed_before || closed_after) {
            continue;
        }
        if (open && open->spots == edge->spots) {
            mu_sets_join(sets, open->ends[0], edge->ends[0]);
            mu_sets_join(sets, open->ends[1], edge->ends[1]);
        }
        open = edge;
    }
}

static bool join_vertices(mu_source *source, const uint32_t *spots, mu_arena *scratch) {
    uint32_t corner_count = 3 * source->mesh.triangle_count;
    half_edge *edges = MU_NEW(scratch, half_edge, corner_count);
    uint32_t *sets = mu_sets_create(scratch, source->surface.vertex_count);
    uint32_t *numbers = MU_NEW(scratch, uint32_t, source->surface.vertex_count); // point + 1
    if (scratch->failed) {
        return false;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        uint32_t a = source->corner_vertices[corner];
        uint32_t b = source->corner_vertices[mu_next_corner(corner)];
        uint32_t low = spots[a] < spots[b] ? a : b;
        uint32_t high = low == a ? b : a;
        edges[corner] = (half_edge){(uint64_t)spots[low] << 32 | spots[high], {low, high}};
    }
    qsort(edges, corner_count, sizeof *edges, compare_edges);
    join_open_edges(edges, corner_count, sets);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        uint32_t *number = &numbers[mu_sets_find(sets, source->corner_vertices[corner])];
        *number = *number ? *number : ++source->mesh.point_count;
        source->mesh.corners[corner] = *number - 1;
    }
    return true;
}

bool mu_source_weld(mu_source *source, mu_arena *arena) {
    mu_arena scratch = mu_arena_make(&arena->allocator);
    size_t corner_count = 3 * (size_t)source->surface.triangle_count;
    source->corner_vertices = MU_NEW(arena, uint32_t, corner_count);
    source->mesh.corners = MU_NEW(arena, uint32_t, corner_count);
    const uint32_t *spots = arena->failed ? NULL : find_spots(source, &scratch);
    if (spots) {
        keep_triangles(source, spots);
    }
    bool ok = spots && join_vertices(source, spots, &scratch) && mu_lane_mesh_link(&source->mesh, arena);
    mu_arena_clear(&scratch);
    return ok;
}
