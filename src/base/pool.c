#include "base/pool.h"

bool mu_pool_reserve(mu_arena *arena, mu_pool *pool, size_t count) {
    return count <= pool->slots.count || MU_LIST_RESERVE(arena, &pool->slots, count - pool->slots.count);
}

bool mu_pool_acquire(mu_arena *arena, mu_pool *pool, uint32_t *index) {
    *index = mu_pool_next(pool);
    if (!pool->first_free && !MU_LIST_PUSH(arena, &pool->slots, (mu_pool_slot){0})) {
        return false;
    }
    mu_pool_slot *slot = &pool->slots.items[*index];
    MU_ASSERT(slot->next_free != MU_POOL_IN_USE);
    pool->first_free = slot->next_free;
    *slot = (mu_pool_slot){slot->generation == UINT32_MAX ? 1 : slot->generation + 1, MU_POOL_IN_USE};
    return true;
}

void mu_pool_release(mu_pool *pool, uint32_t index) {
    MU_ASSERT(mu_pool_in_use(pool, index));
    pool->slots.items[index].next_free = pool->first_free;
    pool->first_free = index + 1;
}

bool mu_pool_validate(const mu_pool *pool) {
    uint32_t free_count = 0;
    for (uint32_t i = 0; i < mu_pool_end(pool); i++) {
        free_count += !mu_pool_in_use(pool, i);
    }
    for (uint32_t next = pool->first_free; next; next = pool->slots.items[next - 1].next_free) {
        if (next > mu_pool_end(pool) || mu_pool_in_use(pool, next - 1) || free_count-- == 0) {
            return false;
        }
    }
    return free_count == 0;
}
