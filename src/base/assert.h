// Checks of what Muster itself must keep true. A caller's mistake or a bad file is an error, never an
// assert. They run only with MUSTER_ASSERTS, as in the tests; keep each one O(1), and out of the inner
// loops of kernels.
#ifndef MU_BASE_ASSERT_H
#define MU_BASE_ASSERT_H

#ifdef MU_ASSERTS
#undef NDEBUG
#include <assert.h>
#define MU_ASSERT(condition) assert(condition)
#else
#define MU_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
