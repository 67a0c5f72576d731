// Seeded random numbers (SplitMix64), the same on every platform.
#ifndef MU_BASE_RANDOM_H
#define MU_BASE_RANDOM_H

#include "base/hash.h"

typedef struct mu_random {
    uint64_t state; // any value is a good seed
} mu_random;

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

#endif
