// A binary heap of edge collapses and component removals, cheapest first. An outdated entry stays in it,
// and is told by its version.
#ifndef MU_TOOLS_SIMPLIFY_COLLAPSE_QUEUE_H
#define MU_TOOLS_SIMPLIFY_COLLAPSE_QUEUE_H

#include "base/memory.h"

typedef struct mu_collapse_candidate {
    float cost;
    uint32_t a; // an edge's ends, or a component and MU_NO_POINT
    uint32_t b;
    uint32_t version;   // the sum of theirs when the cost was found
    uint32_t deferrals; // times that it was put back because it would harm the mesh
} mu_collapse_candidate;

typedef MU_LIST(mu_collapse_candidate) mu_collapse_queue;

// Check the arena for failure.
void mu_collapse_queue_push(mu_arena *arena, mu_collapse_queue *queue, mu_collapse_candidate candidate);

// The queue must not be empty.
mu_collapse_candidate mu_collapse_queue_pop(mu_collapse_queue *queue);

#endif
