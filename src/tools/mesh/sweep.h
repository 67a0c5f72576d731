// An order in which vertices that lie together are neighbours, for finding them without a grid.
#ifndef MU_TOOLS_MESH_SWEEP_H
#define MU_TOOLS_MESH_SWEEP_H

#include "base/math.h"

typedef struct mu_swept_vertex {
    double key; // the distance along a direction that no modelling grid follows
    uint32_t vertex;
} mu_swept_vertex;

static inline mu_swept_vertex mu_sweep_vertex(mu_vec3 position, uint32_t vertex) {
    return (mu_swept_vertex){0.4472 * position.x + 0.7311 * position.y + 0.5153 * position.z, vertex};
}

// For qsort(), on these or on any struct that starts with one.
static inline int mu_sweep_compare(const void *left, const void *right) {
    const mu_swept_vertex *a = left;
    const mu_swept_vertex *b = right;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return a->vertex < b->vertex ? -1 : 1;
}

#endif
