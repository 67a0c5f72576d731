// How deep what lies under a part must sink to stay beneath it, found with rays in one pose after another.
#ifndef MU_TOOLS_OUTFIT_TUCK_DEPTH_H
#define MU_TOOLS_OUTFIT_TUCK_DEPTH_H

#include "tools/outfit/tuck_surface.h"

// A point of the lower part, or of the upper one, where the two are compared.
typedef struct mu_depth_sample {
    mu_surface_point lower;
    mu_surface_point upper; // MU_NO_TRIANGLE until something needs it
    float needed;           // the most in any pose, in metres; below zero, the room that is left
    bool of_upper;          // it follows `upper`, and `lower` is where it needed most
} mu_depth_sample;

typedef struct mu_depth_test {
    const mu_tuck_surface *lower;
    const mu_posed_part *upper;
    float clearance; // in metres
    bool slides;     // it will be posed, and gets the samples that only motion needs
    MU_LIST(mu_depth_sample) samples;
} mu_depth_test;

// Takes samples at rest, wherever triangles that `states` keeps lie alongside the upper part. Set the first
// four fields before, and check the arena afterwards.
void mu_depth_test_begin(mu_arena *arena, mu_depth_test *test, const uint8_t *states);

// Tests the samples in the level's latest pose, which the lower surface must be in.
void mu_depth_test_pose(muster_job *job, const mu_depth_test *test);

#endif
