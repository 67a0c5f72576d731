#include "tools/garment/graph.h"

#include "base/assert.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/mesh/surface_point.h"
#include "tools/support/sort.h"

#include <stdlib.h>

// An edge of the mesh comes before a link between the same vertices, and so is the one that stays.
static int compare_edges(const void *left, const void *right) {
    const mu_garment_edge *a = left;
    const mu_garment_edge *b = right;
    if (a->from != b->from) {
        return MU_COMPARE(a->from, b->from);
    }
    return a->to != b->to ? MU_COMPARE(a->to, b->to) : MU_COMPARE(a->is_link, b->is_link);
}

void mu_garment_graph_sort(mu_garment_graph *graph) {
    mu_garment_edge *edges = graph->edges.items;
    qsort(edges, graph->edges.count, sizeof *edges, compare_edges);
    uint32_t kept = 0;
    size_t next = 0;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        graph->first_edges[vertex] = kept;
        for (uint32_t last = vertex; next < graph->edges.count && edges[next].from == vertex; next++) {
            if (edges[next].to != last && edges[next].to != vertex) {
                last = edges[next].to;
                edges[kept] = edges[next];
                edges[kept++].length = mu_distance(graph->positions[vertex], graph->positions[last]);
            }
        }
    }
    MU_ASSERT(next == graph->edges.count);
    graph->first_edges[graph->vertex_count] = kept;
    graph->edges.count = kept;
}

void mu_garment_graph_update_normals(mu_garment_graph *graph) {
    memset(graph->normals, 0, graph->vertex_count * sizeof *graph->normals);
    for (size_t corner = 0; corner < 3 * (size_t)graph->triangle_count; corner++) {
        mu_vec3 *sum = &graph->normals[graph->indices[corner]];
        *sum = mu_add(*sum, mu_corners_normal(graph->indices + corner / 3 * 3, graph->positions));
    }
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        graph->normals[vertex] = mu_normalize(graph->normals[vertex]);
    }
}

static void add_vertices(const mu_garment_graph_input *mesh, mu_garment_graph *graph) {
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (mesh->welded[vertex] == vertex) {
            graph->of_mesh_vertex[vertex] = graph->vertex_count;
            graph->positions[graph->vertex_count] = mesh->positions[vertex];
            graph->normals[graph->vertex_count++] = mesh->normals[vertex];
        }
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        graph->of_mesh_vertex[vertex] = graph->of_mesh_vertex[mesh->welded[vertex]];
    }
}

bool mu_garment_graph_build(mu_arena *arena, const mu_garment_graph_input *mesh, mu_garment_graph *graph) {
    uint32_t corner_count = 3 * mesh->triangle_count;
    *graph = (mu_garment_graph){
        .of_mesh_vertex = MU_NEW(arena, uint32_t, mesh->vertex_count),
        .indices = MU_NEW(arena, uint32_t, corner_count),
        .triangle_count = mesh->triangle_count,
        .positions = MU_NEW(arena, mu_vec3, mesh->vertex_count),
        .normals = MU_NEW(arena, mu_vec3, mesh->vertex_count),
        .components = mu_sets_create(arena, mesh->vertex_count),
        .first_edges = MU_NEW(arena, uint32_t, (size_t)mesh->vertex_count + 1),
    };
    if (!MU_LIST_RESERVE(arena, &graph->edges, 2 * (size_t)corner_count + 1) || arena->failed) {
        return false;
    }
    add_vertices(mesh, graph);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        uint32_t a = graph->of_mesh_vertex[mesh->indices[corner]];
        uint32_t b = graph->of_mesh_vertex[mesh->indices[mu_next_corner(corner)]];
        graph->indices[corner] = a;
        graph->edges.items[graph->edges.count++] = (mu_garment_edge){.from = a, .to = b};
        graph->edges.items[graph->edges.count++] = (mu_garment_edge){.from = b, .to = a};
        mu_sets_join(graph->components, a, b);
    }
    graph->component_count = mu_sets_number(graph->components, graph->vertex_count);
    mu_garment_graph_sort(graph);
    return true;
}
