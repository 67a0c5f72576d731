// Reporting failures. A message is one line that names the file, the place and the cure.
#ifndef MU_BASE_ERROR_H
#define MU_BASE_ERROR_H

#include "muster/base.h"

#include <stdarg.h>

#if defined(__MINGW32__)
#define MU_PRINTF(at, first) __attribute__((format(gnu_printf, at, first)))
#elif defined(__GNUC__)
#define MU_PRINTF(at, first) __attribute__((format(printf, at, first)))
#else
#define MU_PRINTF(at, first)
#endif

// The arguments may include the error's own message, to add context to it.
void mu_error_set(muster_error *error, muster_status status, const char *format, ...) MU_PRINTF(3, 4);

// Sets the error and is false, so that a function can `return MU_FAIL(...)`.
#define MU_FAIL(error, ...) (mu_error_set(error, __VA_ARGS__), mu_false())

static inline bool mu_false(void) {
    return false;
}

static inline bool mu_fail_memory(muster_error *error) {
    return MU_FAIL(error, MUSTER_ERROR_MEMORY, "out of memory; free some, or use a smaller input");
}

#endif
