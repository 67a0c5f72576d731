// Which triangles meet at each vertex and along each edge. Weld the indices first, or seams count as
// borders. A corner is a position in the index buffer, and also names the half-edge that it starts.
#ifndef MU_TOOLS_MESH_ADJACENCY_H
#define MU_TOOLS_MESH_ADJACENCY_H

#include "base/memory.h"
#include "tools/mesh/surface_point.h"

#define MU_NO_CORNER UINT32_MAX

typedef struct mu_adjacency {
    uint32_t *fan_starts;  // per vertex, and one more: where its corners start in `fan_corners`
    uint32_t *fan_corners; // ascending within a fan
    // Per corner: another triangle's half-edge between the same two vertices, or MU_NO_CORNER on a
    // border. One that runs the opposite way is preferred. A face's own back is never its neighbour.
    uint32_t *twins;
} mu_adjacency;

// False if memory ran out.
bool mu_adjacency_build(mu_arena *arena, const uint32_t *indices, uint32_t triangle_count,
                        uint32_t vertex_count, mu_adjacency *adjacency);

static inline uint32_t mu_adjacency_fan_size(const mu_adjacency *adjacency, uint32_t vertex) {
    return adjacency->fan_starts[vertex + 1] - adjacency->fan_starts[vertex];
}

// The triangle across the edge that a corner starts, or MU_NO_TRIANGLE.
static inline uint32_t mu_adjacency_neighbour(const mu_adjacency *adjacency, uint32_t corner) {
    return adjacency->twins[corner] == MU_NO_CORNER ? MU_NO_TRIANGLE : adjacency->twins[corner] / 3;
}

#endif
