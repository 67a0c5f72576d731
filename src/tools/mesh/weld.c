// Sweep and prune along one axis: vertices that lie together are near each other once sorted by
// their distance along it, so no grid is needed.
#include "tools/mesh/weld.h"

#include "tools/support/sort.h"

#include <stdlib.h>

enum {
    SEARCH_LIMIT = 256 // keeps a pile of unlike vertices from taking quadratic time
};

// The axis is a unit vector that no modelling grid follows.
static double sweep_key(mu_vec3 position) {
    return 0.4472 * position.x + 0.7311 * position.y + 0.5153 * position.z;
}

// The nearest earlier vertex in the sweep that welds to this one, or else this one.
static uint32_t find_partner(const mu_weld_input *input, const mu_keyed_index *sorted, uint32_t rank) {
    uint32_t vertex = sorted[rank].index;
    float tolerance = input->tolerances ? input->tolerances[vertex] : input->tolerance;
    for (uint32_t back = 1; back <= MU_MIN(rank, SEARCH_LIMIT); back++) {
        const mu_keyed_index *other = &sorted[rank - back];
        if (sorted[rank].key - other->key > tolerance) {
            break;
        }
        if (mu_distance(input->positions[vertex], input->positions[other->index]) <= tolerance &&
            (!input->accept || input->accept(input->context, vertex, other->index))) {
            return other->index;
        }
    }
    return vertex;
}

uint32_t *mu_weld(mu_arena *arena, const mu_weld_input *input) {
    uint32_t *welded = MU_NEW(arena, uint32_t, input->vertex_count);
    mu_keyed_index *sorted = MU_NEW(arena, mu_keyed_index, input->vertex_count);
    if (!welded || !sorted) {
        return NULL;
    }
    for (uint32_t vertex = 0; vertex < input->vertex_count; vertex++) {
        sorted[vertex] = (mu_keyed_index){sweep_key(input->positions[vertex]), vertex};
        welded[vertex] = vertex;
    }
    qsort(sorted, input->vertex_count, sizeof *sorted, mu_compare_keyed_indices);
    for (uint32_t rank = 0; rank < input->vertex_count; rank++) {
        welded[sorted[rank].index] = welded[find_partner(input, sorted, rank)];
    }
    mu_arena_release(arena, sorted);
    return welded;
}
