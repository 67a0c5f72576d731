// Seeded random numbers and hashing (SplitMix64), the same on every platform.
#ifndef MU_BASE_RANDOM_H
#define MU_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct mu_random {
    uint64_t state; // any value is a good seed
} mu_random;

static inline uint64_t mu_mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
    value = (value ^ value >> 27) * 0x94D049BB133111EBU;
    return value ^ value >> 31;
}

static inline uint32_t mu_random_next(mu_random *random) {
    random->state += 0x9E3779B97F4A7C15U;
    return (uint32_t)(mu_mix(random->state) >> 32);
}

// From 0 up to, but not including, 1.
static inline float mu_random_unit(mu_random *random) {
    return (float)(mu_random_next(random) >> 8) / (float)(1 << 24);
}

static inline uint32_t mu_random_below(mu_random *random, uint32_t limit) {
    return (uint32_t)((uint64_t)mu_random_next(random) * limit >> 32);
}

// Chain calls by passing one result as the next seed.
static inline uint64_t mu_hash(uint64_t seed, const void *data, size_t size) {
    const uint8_t *bytes = data;
    uint64_t hash = seed ^ 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ bytes[i]) * 0x100000001B3U;
    }
    return mu_mix(hash);
}

#endif
