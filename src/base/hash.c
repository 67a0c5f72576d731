#include "base/hash.h"

#include "base/assert.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

typedef struct mu_hash_slot {
    uint32_t hash;
    uint32_t value_plus_one; // zero in an empty slot
} mu_hash_slot;

static void insert(mu_hash_map *map, mu_hash_slot slot) {
    uint32_t mask = map->capacity - 1;
    uint32_t at = slot.hash & mask;
    while (map->slots[at].value_plus_one) {
        at = (at + 1) & mask;
    }
    map->slots[at] = slot;
    map->count++;
}

static bool grow(mu_arena *arena, mu_hash_map *map) {
    if (map->capacity > UINT32_MAX / 2) {
        arena->failed = true;
        return false;
    }
    mu_hash_map grown = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY};
    grown.slots = MU_NEW(arena, mu_hash_slot, grown.capacity);
    if (!grown.slots) {
        return false;
    }
    // Starting at an empty slot keeps the order of a run that wraps round the end.
    uint32_t start = 0;
    while (start < map->capacity && map->slots[start].value_plus_one) {
        start++;
    }
    for (uint32_t i = 0; i < map->capacity; i++) {
        mu_hash_slot slot = map->slots[(start + i) & (map->capacity - 1)];
        if (slot.value_plus_one) {
            insert(&grown, slot);
        }
    }
    mu_arena_release(arena, map->slots);
    *map = grown;
    return true;
}

bool mu_hash_map_add(mu_arena *arena, mu_hash_map *map, uint64_t hash, uint32_t value) {
    MU_ASSERT(value < UINT32_MAX);
    if (map->count >= map->capacity / 2 && !grow(arena, map)) {
        return false;
    }
    insert(map, (mu_hash_slot){(uint32_t)hash, value + 1});
    return true;
}

void mu_hash_map_remove(mu_hash_map *map, uint64_t hash, uint32_t value) {
    MU_ASSERT(map->count > 0);
    uint32_t mask = map->capacity - 1;
    uint32_t gap = (uint32_t)hash & mask;
    while (map->slots[gap].hash != (uint32_t)hash || map->slots[gap].value_plus_one != value + 1) {
        MU_ASSERT(map->slots[gap].value_plus_one != 0);
        gap = (gap + 1) & mask;
    }
    // Backward-shift deletion: a later entry of the run fills the gap, unless its home slot is past it.
    for (uint32_t at = (gap + 1) & mask; map->slots[at].value_plus_one; at = (at + 1) & mask) {
        if (((at - map->slots[at].hash) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap] = (mu_hash_slot){0};
    map->count--;
}

mu_hash_cursor mu_hash_map_find(const mu_hash_map *map, uint64_t hash) {
    return (mu_hash_cursor){map, (uint32_t)hash, (uint32_t)hash & (map->capacity - 1)};
}

bool mu_hash_cursor_next(mu_hash_cursor *cursor, uint32_t *value) {
    const mu_hash_map *map = cursor->map;
    while (map->count > 0 && map->slots[cursor->slot].value_plus_one) {
        mu_hash_slot slot = map->slots[cursor->slot];
        cursor->slot = (cursor->slot + 1) & (map->capacity - 1);
        if (slot.hash == cursor->hash) {
            *value = slot.value_plus_one - 1;
            return true;
        }
    }
    return false;
}

uint64_t mu_hash_words(uint64_t seed, const void *data, size_t size) {
    const char *bytes = data;
    uint64_t hash = mu_mix(seed ^ size);
    for (; size >= sizeof hash; bytes += sizeof hash, size -= sizeof hash) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        hash = mu_mix(hash ^ word);
    }
    return mu_hash(hash, bytes, size);
}
