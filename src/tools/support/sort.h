// Comparators for qsort(). All sort in ascending order.
#ifndef MU_TOOLS_SUPPORT_SORT_H
#define MU_TOOLS_SUPPORT_SORT_H

#include "base/math.h"

#include <stdint.h>
#include <string.h>

static inline int mu_compare_floats(const void *a, const void *b) {
    return MU_COMPARE(*(const float *)a, *(const float *)b);
}

static inline int mu_compare_doubles(const void *a, const void *b) {
    return MU_COMPARE(*(const double *)a, *(const double *)b);
}

// For an array of `const char *`, or of structs that start with one.
static inline int mu_compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// An index to be sorted by a key. Equal keys go by index, so every C library gives the same order.
typedef struct mu_keyed_index {
    double key;
    uint32_t index;
} mu_keyed_index;

static inline int mu_compare_keyed_indices(const void *left, const void *right) {
    const mu_keyed_index *a = left;
    const mu_keyed_index *b = right;
    return a->key != b->key ? MU_COMPARE(a->key, b->key) : MU_COMPARE(a->index, b->index);
}

#endif
