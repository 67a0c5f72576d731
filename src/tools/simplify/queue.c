#include "tools/simplify/queue.h"

void mu_queue_push(mu_arena *arena, mu_queue *queue, mu_offer offer) {
    if (!MU_LIST_PUSH(arena, queue, offer)) {
        return;
    }
    size_t place = queue->count - 1;
    for (; place > 0 && offer.cost < queue->items[(place - 1) / 2].cost; place = (place - 1) / 2) {
        queue->items[place] = queue->items[(place - 1) / 2];
    }
    queue->items[place] = offer;
}

mu_offer mu_queue_pop(mu_queue *queue) {
    mu_offer *offers = queue->items;
    mu_offer cheapest = offers[0];
    mu_offer last = offers[--queue->count];
    size_t place = 0;
    for (size_t child = 1; child < queue->count; child = 2 * place + 1) {
        child += child + 1 < queue->count && offers[child + 1].cost < offers[child].cost;
        if (!(offers[child].cost < last.cost)) {
            break;
        }
        offers[place] = offers[child];
        place = child;
    }
    offers[place] = last;
    return cheapest;
}
