// Lists of names: finding one, and suggesting the nearest to a misspelt one.
#ifndef MU_TOOLS_SUPPORT_NAMES_H
#define MU_TOOLS_SUPPORT_NAMES_H

#include <stddef.h>

// `count` structs, `stride` bytes apart, that each start with a `const char *`.
// A model's nodes and clips are such lists.
typedef struct mu_names {
    const char *what; // "clip"
    const void *items;
    size_t count;
    size_t stride;
} mu_names;

#define MU_NAMES(what, items, count) ((mu_names){what, items, count, sizeof *(items)})

const char *mu_names_at(mu_names names, size_t index);

// The first of that name, or `names.count`.
size_t mu_names_find(mu_names names, const char *name);

// NULL if there are no names.
const char *mu_names_nearest(mu_names names, const char *name);

#endif
