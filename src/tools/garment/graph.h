// A garment as a graph of welded vertices, along whose edges motion is smoothed. Its links run one way,
// which mesh/adjacency.h cannot hold.
#ifndef MU_TOOLS_GARMENT_GRAPH_H
#define MU_TOOLS_GARMENT_GRAPH_H

#include "base/math.h"
#include "base/memory.h"

// `from` follows `to`. An edge of the mesh is two of these. A link, which holds a button or a lining to
// the cloth, is one.
typedef struct mu_garment_edge {
    uint32_t from, to;
    float length; // at rest
    bool is_link;
} mu_garment_edge;

typedef struct mu_garment_graph {
    uint32_t vertex_count;
    uint32_t *of_mesh_vertex; // per vertex of the mesh: the graph's
    uint32_t *indices;        // the mesh's triangles, over the graph's vertices
    uint32_t triangle_count;
    mu_vec3 *positions; // per vertex, at rest
    mu_vec3 *normals;
    uint32_t *components; // per vertex: its connected component, without regard to links
    uint32_t component_count;
    MU_LIST(mu_garment_edge) edges; // sorted by `from`
    uint32_t *first_edges;          // per vertex, and one more
} mu_garment_graph;

typedef struct mu_garment_graph_input {
    const mu_vec3 *positions;
    const mu_vec3 *normals;
    const uint32_t *welded; // as from mu_weld()
    uint32_t vertex_count;
    const uint32_t *indices;
    uint32_t triangle_count;
} mu_garment_graph_input;

// False if memory ran out.
bool mu_garment_graph_build(mu_arena *arena, const mu_garment_graph_input *mesh, mu_garment_graph *graph);

// From the positions and the triangles' winding, by area.
void mu_garment_graph_update_normals(mu_garment_graph *graph);

// Sorts the edges, measures them and drops repeats. Call it after adding links.
void mu_garment_graph_sort(mu_garment_graph *graph);

#endif
