// Measures a level against its source, eight poses at once, and turns the errors into pulls on its points.
#ifndef MU_TOOLS_SIMPLIFY_MATCH_KERNEL_H
#define MU_TOOLS_SIMPLIFY_MATCH_KERNEL_H

#include "tools/simplify/draft.h"

// One block, in one direction.
typedef struct mu_match_pass {
    const mu_plan *plan;
    const mu_lane_mesh *level;
    mu_matching *matching;
    bool from_level;
    uint32_t block;
    float typical_error;    // the RMS so far
    float peak_onset;       // the distance beyond which errors count to the fourth power
    float wide_above;       // the distance beyond which the walk looks further, in case it is stuck
    mu_lane_quadric *pulls; // added to: what the errors ask of each of the level's points

    double squared_error; // results: the sum over the area, and the largest
    double area;
    float squared_peak;
} mu_match_pass;

typedef struct mu_match_kernel {
    void (*match)(mu_match_pass *pass);

    // After a match from the source: adds pulls that keep inner layers under outer ones.
    void (*separate_layers)(mu_match_pass *pass);
} mu_match_kernel;

MU_DECLARE_KERNEL(const mu_match_kernel, mu_match_kernels);

#endif
