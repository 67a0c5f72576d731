// Public structs that may gain fields start with a `uint32_t size`. These copies let a caller that
// was compiled against an older or a newer header keep working.
#ifndef MU_BASE_SIZED_H
#define MU_BASE_SIZED_H

#include "base/error.h"

#include <string.h>

// Fills the caller's struct of `size` bytes from ours, and stamps that size on it.
static inline void mu_sized_write(void *theirs, size_t size, const void *ours, size_t our_size) {
    uint32_t stamp = (uint32_t)size;
    if (size < sizeof stamp) {
        return;
    }
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    memcpy(theirs, &stamp, sizeof stamp);
}

// Lays the caller's struct, which may be NULL, over ours, which holds the defaults. It refuses one with no
// size, whose fields would otherwise be ignored without a word.
static inline bool mu_sized_accept(void *ours, size_t our_size, const void *theirs, const char *type,
                                   muster_error *error) {
    if (!theirs) {
        return true;
    }
    uint32_t size;
    memcpy(&size, theirs, sizeof size);
    if (size == 0) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "a %s has no size; start it with %s_init()", type, type);
    }
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return true;
}

#define MU_SIZED_ACCEPT(type, ours, theirs, error) mu_sized_accept(ours, sizeof(type), theirs, #type, error)

#endif
