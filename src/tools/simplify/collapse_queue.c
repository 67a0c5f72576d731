#include "tools/simplify/collapse_queue.h"

#include "base/assert.h"

void mu_collapse_queue_push(mu_arena *arena, mu_collapse_queue *queue, mu_collapse_candidate candidate) {
    if (!MU_LIST_PUSH(arena, queue, candidate)) {
        return;
    }
    size_t slot = queue->count - 1;
    for (; slot > 0 && candidate.cost < queue->items[(slot - 1) / 2].cost; slot = (slot - 1) / 2) {
        queue->items[slot] = queue->items[(slot - 1) / 2];
    }
    queue->items[slot] = candidate;
}

mu_collapse_candidate mu_collapse_queue_pop(mu_collapse_queue *queue) {
    MU_ASSERT(queue->count > 0);
    mu_collapse_candidate *heap = queue->items;
    mu_collapse_candidate cheapest = heap[0];
    mu_collapse_candidate last = heap[--queue->count];
    size_t slot = 0;
    for (size_t child = 1; child < queue->count; child = 2 * slot + 1) {
        child += child + 1 < queue->count && heap[child + 1].cost < heap[child].cost;
        if (!(heap[child].cost < last.cost)) {
            break;
        }
        heap[slot] = heap[child];
        slot = child;
    }
    heap[slot] = last;
    return cheapest;
}
