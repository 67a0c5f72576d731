// Union-find over an array of parents. A set is named by its lowest member.
#ifndef MU_TOOLS_MESH_DISJOINT_SETS_H
#define MU_TOOLS_MESH_DISJOINT_SETS_H

#include "base/memory.h"

// Each member starts in a set of its own. NULL if memory ran out.
static inline uint32_t *mu_sets_create(mu_arena *arena, uint32_t count) {
    uint32_t *parents = MU_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; parents && i < count; i++) {
        parents[i] = i;
    }
    return parents;
}

static inline uint32_t mu_sets_find(uint32_t *parents, uint32_t member) {
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

static inline void mu_sets_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = mu_sets_find(parents, a);
    b = mu_sets_find(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

// Replaces each parent by its set's number, counted from zero, and returns the number of sets.
static inline uint32_t mu_sets_number(uint32_t *parents, uint32_t count) {
    uint32_t set_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        parents[i] = parents[i] == i ? set_count++ : parents[parents[i]];
    }
    return set_count;
}

#endif
