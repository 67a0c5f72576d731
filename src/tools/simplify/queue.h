// The collapses and removals on offer, cheapest first.
#ifndef MU_TOOLS_SIMPLIFY_QUEUE_H
#define MU_TOOLS_SIMPLIFY_QUEUE_H

#include "base/memory.h"

typedef struct mu_offer {
    float cost;
    uint32_t a; // an edge's ends, or a piece and MU_ABSENT
    uint32_t b;
    uint32_t version; // the sum of theirs when it was priced
    uint32_t refusals;
} mu_offer;

typedef MU_LIST(mu_offer) mu_queue;

// Check the arena for failure.
void mu_queue_push(mu_arena *arena, mu_queue *queue, mu_offer offer);

// The queue must not be empty.
mu_offer mu_queue_pop(mu_queue *queue);

#endif
