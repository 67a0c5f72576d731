// Interning: equal blocks of bytes are stored once, with a count of references, so that two are equal only if
// their addresses are. A block never moves or changes.
#ifndef MU_BASE_INTERN_H
#define MU_BASE_INTERN_H

#include "base/hash.h"
#include "base/pool.h"

// It lies just before its block.
typedef struct mu_interned {
    _Alignas(16) uint64_t hash;
    void *user; // NULL until the caller sets it
    uint32_t size;
    uint32_t index; // below the most blocks that the table has held at once
    uint32_t ref_count;
} mu_interned;

// All zero is empty.
typedef struct mu_intern_table {
    mu_hash_map map;
    mu_pool pool;
    MU_LIST(mu_interned *) blocks;
} mu_intern_table;

static inline mu_interned *mu_interned_of(const void *block) {
    return (mu_interned *)block - 1;
}

// NULL has none.
static inline size_t mu_interned_size(const void *block) {
    return block ? mu_interned_of(block)->size : 0;
}

// The table's copy of the bytes, with one more reference. NULL if memory ran out.
const void *mu_intern_hashed(mu_arena *arena, mu_intern_table *table, uint64_t hash, const void *data,
                             size_t size);

static inline const void *mu_intern(mu_arena *arena, mu_intern_table *table, const void *data, size_t size) {
    return mu_intern_hashed(arena, table, mu_hash_words(0, data, size), data, size);
}

// Frees the block with its last reference. NULL is ignored.
void mu_intern_release(mu_arena *arena, mu_intern_table *table, const void *block);

#endif
