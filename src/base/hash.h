// Hashing that is the same on every platform, and the one hash map.
#ifndef MU_BASE_HASH_H
#define MU_BASE_HASH_H

#include "base/memory.h"

// The finaliser of SplitMix64: every bit of the result depends on every bit of the value.
static inline uint64_t mu_mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
    value = (value ^ value >> 27) * 0x94D049BB133111EBU;
    return value ^ value >> 31;
}

// FNV-1a, then mixed. Chain calls by passing one result as the next seed.
static inline uint64_t mu_hash(uint64_t seed, const void *data, size_t size) {
    const uint8_t *bytes = data;
    uint64_t hash = seed ^ 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ bytes[i]) * 0x100000001B3U;
    }
    return mu_mix(hash);
}

// For large blocks: eight bytes at a time, read as little-endian. A change within one word always shows.
uint64_t mu_hash_words(uint64_t seed, const void *data, size_t size);

// Maps hashes to indices into an array of the caller's, which holds the keys. A hash may have several
// values, so a lookup walks them and compares the keys. All zero is an empty map.
typedef struct mu_hash_map {
    struct mu_hash_slot *slots; // open addressing with linear probing, at most half full
    uint32_t capacity;          // zero or a power of two
    uint32_t count;
} mu_hash_map;

typedef struct mu_hash_cursor {
    const mu_hash_map *map;
    uint32_t hash;
    uint32_t slot;
} mu_hash_cursor;

// `value` is below UINT32_MAX. False if memory ran out, which leaves the map as it was.
bool mu_hash_map_add(mu_arena *arena, mu_hash_map *map, uint64_t hash, uint32_t value);

// The pair must be in the map.
void mu_hash_map_remove(mu_hash_map *map, uint64_t hash, uint32_t value);

// A cursor before the values of a hash. It is valid until the map changes.
mu_hash_cursor mu_hash_map_find(const mu_hash_map *map, uint64_t hash);

// Gives the next value, in the order in which they were added; false after the last.
bool mu_hash_cursor_next(mu_hash_cursor *cursor, uint32_t *value);

#endif
