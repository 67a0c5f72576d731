// Exporters split vertices along seams and hard edges. Two are rejoined when they lie together, move
// together, and end an edge that is open on both sides. Closed parts that merely touch have no such
// edge, so they stay apart. Meshes of different groups (see mu_part) often hold copies of the same hands or
// face, so they are joined only where the border of one continues the surface of another.
#include "tools/mesh/weld.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/simplify/source.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define MORPH_TOLERANCE 10 // times that of the positions

typedef struct weld_context {
    const mu_source *source;
    const float *tolerances; // per vertex
} weld_context;

typedef struct half_edge {
    uint64_t groups;  // the ends' groups, lower first
    uint32_t ends[2]; // the vertices, in the same order
    uint32_t mesh_group;
    bool reversed; // its triangle runs from the second end to the first
} half_edge;

static int compare_edges(const void *left, const void *right) {
    const half_edge *a = left;
    const half_edge *b = right;
    if (a->groups != b->groups) {
        return MU_COMPARE(a->groups, b->groups);
    }
    if (a->mesh_group != b->mesh_group) {
        return MU_COMPARE(a->mesh_group, b->mesh_group);
    }
    int end = a->ends[0] == b->ends[0];
    return MU_COMPARE(a->ends[end], b->ends[end]);
}

static mu_vec3 morph_offset(const mu_submesh *submesh, uint32_t morph, uint32_t vertex) {
    const mu_vec3 *offsets = submesh->primitive->morphs[morph].positions;
    return offsets ? offsets[vertex - submesh->first_vertex] : mu_v3(0, 0, 0);
}

// Stricter than mu_surface_same_skinning(): the inverse binds must agree too, since positions are
// compared in bind space.
static bool same_skinning(mu_skinning a, mu_skinning b) {
    float shared = 0;
    for (uint32_t i = 0; i < a.count; i++) {
        for (uint32_t j = 0; j < b.count; j++) {
            shared += a.bones[i] == b.bones[j] ? MU_MIN(a.weights[i], b.weights[j]) : 0;
        }
    }
    return shared > 1 - MU_WELD_WEIGHT_TOLERANCE;
}

static bool move_together(const void *context, uint32_t a, uint32_t b) {
    const weld_context *weld = context;
    const mu_submesh *first = mu_surface_submesh_of_vertex(&weld->source->surface, a);
    const mu_submesh *second = mu_surface_submesh_of_vertex(&weld->source->surface, b);
    // Each part has its own morphs, so only those of one part can be compared.
    uint32_t morph_count = first->part_index == second->part_index ? first->morph_count : 0;
    for (uint32_t morph = 0; morph < morph_count; morph++) {
        if (mu_distance(morph_offset(first, morph, a), morph_offset(second, morph, b)) >
            MORPH_TOLERANCE * weld->tolerances[a]) {
            return false;
        }
    }
    return same_skinning(mu_source_skinning(weld->source, a), mu_source_skinning(weld->source, b));
}

// Per vertex: the one that stands for its group, whose vertices all lie and move together.
static uint32_t *group_vertices(const mu_source *source, mu_arena *scratch) {
    const mu_surface *surface = &source->surface;
    mu_vec3 *positions = MU_NEW(scratch, mu_vec3, surface->vertex_count);
    float *tolerances = MU_NEW(scratch, float, surface->vertex_count);
    if (scratch->failed) {
        return NULL;
    }
    float tolerance = source->has_moved_submeshes ? MU_MOVED_WELD_TOLERANCE : MU_WELD_TOLERANCE;
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        const mu_primitive *primitive = surface->submeshes[i].primitive;
        mu_bounds bounds = mu_bounds_empty();
        for (uint32_t j = 0; j < primitive->index_count; j++) {
            bounds = mu_bounds_include(bounds, primitive->positions[primitive->indices[j]]);
        }
        for (uint32_t j = 0; j < primitive->vertex_count; j++) {
            positions[surface->submeshes[i].first_vertex + j] = primitive->positions[j];
            tolerances[surface->submeshes[i].first_vertex + j] = tolerance * mu_bounds_size(bounds);
        }
    }
    return mu_weld(scratch, &(mu_weld_input){.positions = positions,
                                             .vertex_count = surface->vertex_count,
                                             .tolerances = tolerances,
                                             .accept = move_together,
                                             .context = &(weld_context){source, tolerances}});
}

// Leaves out the triangles that have two corners in one group, or no importance.
static void keep_triangles(mu_source *source, const uint32_t *groups) {
    for (size_t i = 0; i < source->surface.triangle_count; i++) {
        const uint32_t *vertices = source->surface.indices + 3 * i;
        uint32_t a = groups[vertices[0]];
        uint32_t b = groups[vertices[1]];
        uint32_t c = groups[vertices[2]];
        if (a == b || b == c || c == a ||
            (source->guidance.importance && source->guidance.importance[i] == 0)) {
            continue;
        }
        for (size_t j = 0; j < 3; j++) {
            source->corner_vertices[3 * (size_t)source->mesh.triangle_count + j] = vertices[j];
        }
        source->surface_triangles[source->mesh.triangle_count++] = (uint32_t)i;
    }
}

static void join_edges(const half_edge *a, const half_edge *b, uint32_t *sets) {
    mu_sets_join(sets, a->ends[0], b->ends[0]);
    mu_sets_join(sets, a->ends[1], b->ends[1]);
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
        if (open && open->groups == edge->groups && open->mesh_group == edge->mesh_group) {
            join_edges(open, edge, sets);
        }
        open = edge;
    }
}

// Among coincident edges: the only one of its mesh group, or one of group 0, which the others may cut.
static bool can_be_sewn(const half_edge *edges, uint32_t count, uint32_t index) {
    uint32_t group = edges[index].mesh_group;
    return group == 0 || ((index == 0 || edges[index - 1].mesh_group != group) &&
                          (index + 1 == count || edges[index + 1].mesh_group != group));
}

// Coincident borders are sewn if some run each way. Copies of one border all run the same way.
static void sew_coincident_edges(const half_edge *edges, uint32_t count, uint32_t *sets) {
    const half_edge *border = NULL;
    bool runs[2] = {false, false};
    for (uint32_t i = 0; i < count; i++) {
        if (can_be_sewn(edges, count, i)) {
            runs[edges[i].reversed] = true;
            border = edges[i].mesh_group != 0 ? &edges[i] : border;
        }
    }
    for (uint32_t i = 0; border && runs[0] && runs[1] && i < count; i++) {
        if (can_be_sewn(edges, count, i)) {
            join_edges(border, &edges[i], sets);
        }
    }
}

static void sew_mesh_groups(const half_edge *edges, uint32_t count, uint32_t *sets) {
    for (uint32_t first = 0, end = 1; end <= count; end++) {
        if (end == count || edges[end].groups != edges[first].groups) {
            sew_coincident_edges(edges + first, end - first, sets);
            first = end;
        }
    }
}

static bool join_vertices(mu_source *source, const uint32_t *groups, mu_arena *scratch) {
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
        uint32_t low = groups[a] < groups[b] ? a : b;
        uint32_t high = low == a ? b : a;
        uint32_t mesh_group = mu_source_submesh(source, corner / 3)->part.group;
        edges[corner] =
            (half_edge){(uint64_t)groups[low] << 32 | groups[high], {low, high}, mesh_group, low != a};
    }
    qsort(edges, corner_count, sizeof *edges, compare_edges);
    join_open_edges(edges, corner_count, sets);
    sew_mesh_groups(edges, corner_count, sets);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        uint32_t *number = &numbers[mu_sets_find(sets, source->corner_vertices[corner])];
        *number = *number ? *number : ++source->mesh.point_count;
        source->mesh.indices[corner] = *number - 1;
    }
    return true;
}

bool mu_source_weld(mu_source *source, mu_arena *arena) {
    mu_arena scratch = mu_arena_make(&arena->allocator);
    size_t corner_count = 3 * (size_t)source->surface.triangle_count;
    source->corner_vertices = MU_NEW(arena, uint32_t, corner_count);
    source->surface_triangles = MU_NEW(arena, uint32_t, source->surface.triangle_count);
    source->mesh.indices = MU_NEW(arena, uint32_t, corner_count);
    const uint32_t *groups = arena->failed ? NULL : group_vertices(source, &scratch);
    if (groups) {
        keep_triangles(source, groups);
    }
    bool ok = groups && join_vertices(source, groups, &scratch) && mu_lane_mesh_link(&source->mesh, arena);
    mu_arena_clear(&scratch);
    return ok;
}
