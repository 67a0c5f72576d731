// The one allocator of generational handles. It hands out indices into arrays of the caller's, the most
// recently released first, and counts each index's uses so that a stale handle is told from a live one.
#ifndef MU_BASE_POOL_H
#define MU_BASE_POOL_H

#include "base/assert.h"
#include "base/memory.h"

#define MU_POOL_IN_USE UINT32_MAX

typedef struct mu_pool_slot {
    uint32_t generation; // from 1, and never 0, which no handle has
    uint32_t next_free;  // MU_POOL_IN_USE, or the next free index plus one, or 0 at the list's end
} mu_pool_slot;

// All zero is an empty pool.
typedef struct mu_pool {
    MU_LIST(mu_pool_slot) slots;
    uint32_t first_free; // plus one
} mu_pool;

// One past the highest index that was ever acquired.
static inline uint32_t mu_pool_end(const mu_pool *pool) {
    return (uint32_t)pool->slots.count;
}

// The index that mu_pool_acquire() will give, so that the caller can first make room for its record.
static inline uint32_t mu_pool_next(const mu_pool *pool) {
    return pool->first_free ? pool->first_free - 1 : mu_pool_end(pool);
}

static inline bool mu_pool_in_use(const mu_pool *pool, uint32_t index) {
    return index < pool->slots.count && pool->slots.items[index].next_free == MU_POOL_IN_USE;
}

static inline uint32_t mu_pool_generation(const mu_pool *pool, uint32_t index) {
    return pool->slots.items[index].generation;
}

// Any two numbers are safe to ask about.
static inline bool mu_pool_is_live(const mu_pool *pool, uint32_t index, uint32_t generation) {
    return mu_pool_in_use(pool, index) && mu_pool_generation(pool, index) == generation;
}

// Makes room for indices below `count`. False if memory ran out.
bool mu_pool_reserve(mu_arena *arena, mu_pool *pool, size_t count);

// False if memory ran out, which leaves the pool as it was.
bool mu_pool_acquire(mu_arena *arena, mu_pool *pool, uint32_t *index);

// The same, and grows `records`, a MU_LIST of `type`, to hold the index. A new record is all zero.
#define MU_POOL_ACQUIRE(arena, pool, records, type, index)                                                   \
    ((mu_pool_next(pool) < (records)->count || MU_LIST_PUSH(arena, records, (type){0})) &&                   \
     mu_pool_acquire(arena, pool, index))

void mu_pool_release(mu_pool *pool, uint32_t index);

// Whether the free list holds each index that is not in use, once.
bool mu_pool_validate(const mu_pool *pool);

#endif
