// Checks on the arguments of public functions.
#ifndef MU_TOOLS_SUPPORT_ARGUMENTS_H
#define MU_TOOLS_SUPPORT_ARGUMENTS_H

#include "muster/lod.h"
#include "tools/support/job.h"

// Fails unless `given`, with a message such as "muster_dress() needs a path".
static inline bool mu_require(muster_job *job, bool given, const char *function, const char *needs) {
    return given || MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s() needs %s", function, needs);
}

// Whether a caller's list has a string in every entry.
static inline bool mu_strings_are_whole(muster_strings strings) {
    for (size_t i = 0; i < strings.count; i++) {
        if (!strings.items || !strings.items[i]) {
            return false;
        }
    }
    return true;
}

#endif
