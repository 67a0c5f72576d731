// Checking a whole world from a test.
#ifndef TEST_RUNTIME_VALIDATE_H
#define TEST_RUNTIME_VALIDATE_H

#include "runtime/world/hooks.h"
#include "support/testing.h"

static inline void assert_world_valid(const muster_world *world) {
    muster_error error;
    if (!mu_world_validate(world, &error)) {
        fail_msg("%s", error.message);
    }
}

#endif
