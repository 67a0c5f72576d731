#include "tools/mesh/adjacency.h"

#include "base/assert.h"

// Searches the smaller of the two ends' fans.
static uint32_t find_twin(const mu_adjacency *adjacency, const uint32_t *indices, uint32_t corner) {
    uint32_t from = indices[corner];
    uint32_t to = indices[mu_next_corner(corner)];
    uint32_t apex = indices[mu_previous_corner(corner)];
    uint32_t hub = mu_adjacency_fan_size(adjacency, from) <= mu_adjacency_fan_size(adjacency, to) ? from : to;
    uint32_t rim = hub == from ? to : from;
    uint32_t twin = MU_NO_CORNER;
    for (uint32_t i = adjacency->fan_starts[hub]; i < adjacency->fan_starts[hub + 1]; i++) {
        uint32_t other = adjacency->fan_corners[i];
        uint32_t next = indices[mu_next_corner(other)];
        uint32_t previous = indices[mu_previous_corner(other)];
        if ((next != rim && previous != rim) || next == apex || previous == apex) {
            continue;
        }
        twin = next == rim ? other : mu_previous_corner(other);
        if (indices[twin] == to) {
            break;
        }
    }
    return twin;
}

bool mu_adjacency_build(mu_arena *arena, const uint32_t *indices, uint32_t triangle_count,
                        uint32_t vertex_count, mu_adjacency *adjacency) {
    uint32_t corner_count = 3 * triangle_count;
    uint32_t *starts = MU_NEW(arena, uint32_t, (size_t)vertex_count + 2);
    adjacency->fan_starts = starts;
    adjacency->fan_corners = MU_NEW(arena, uint32_t, corner_count);
    adjacency->twins = MU_NEW(arena, uint32_t, corner_count);
    if (arena->failed) {
        return false;
    }
    // A counting sort. The counts start two places on, so that filling the fans leaves their starts.
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        MU_ASSERT(indices[corner] < vertex_count);
        starts[indices[corner] + 2]++;
    }
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        starts[vertex + 2] += starts[vertex + 1];
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        adjacency->fan_corners[starts[indices[corner] + 1]++] = corner;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        adjacency->twins[corner] = find_twin(adjacency, indices, corner);
    }
    return true;
}
