#include "base/intern.h"

#include <string.h>

const void *mu_intern_hashed(mu_arena *arena, mu_intern_table *table, uint64_t hash, const void *data,
                             size_t size) {
    mu_hash_cursor cursor = mu_hash_map_find(&table->map, hash);
    for (uint32_t index; mu_hash_cursor_next(&cursor, &index);) {
        mu_interned *found = table->blocks.items[index];
        if (found->hash == hash && found->size == size && memcmp(found + 1, data, size) == 0) {
            found->ref_count++;
            return found + 1;
        }
    }
    mu_interned *added = size <= UINT32_MAX ? mu_arena_allocate(arena, 1, sizeof *added + size) : NULL;
    uint32_t index;
    bool has_index = added && MU_POOL_ACQUIRE(arena, &table->pool, &table->blocks, mu_interned *, &index);
    if (!has_index || !mu_hash_map_add(arena, &table->map, hash, index)) {
        if (has_index) {
            mu_pool_release(&table->pool, index);
        }
        mu_arena_release(arena, added);
        return NULL;
    }
    *added = (mu_interned){hash, NULL, (uint32_t)size, index, 1};
    table->blocks.items[index] = added;
    return memcpy(added + 1, data, size);
}

void mu_intern_release(mu_arena *arena, mu_intern_table *table, const void *block) {
    mu_interned *interned = block ? mu_interned_of(block) : NULL;
    MU_ASSERT(!interned || interned->ref_count > 0);
    if (interned && --interned->ref_count == 0) {
        mu_hash_map_remove(&table->map, interned->hash, interned->index);
        mu_pool_release(&table->pool, interned->index);
        mu_arena_release(arena, interned);
    }
}
