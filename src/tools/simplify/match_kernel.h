// Measures a level against its source, eight poses at once, and turns the errors into quadrics on its points.
#ifndef MU_TOOLS_SIMPLIFY_MATCH_KERNEL_H
#define MU_TOOLS_SIMPLIFY_MATCH_KERNEL_H

#include "tools/simplify/reduced_mesh.h"

// One block, in one direction.
typedef struct mu_match_pass {
    const mu_level_setup *setup;
    const mu_lane_mesh *level;
    mu_correspondence *correspondence;
    bool from_level;
    uint32_t block;
    float typical_error;       // the RMS so far
    float peak_onset;          // the distance beyond which errors count to the fourth power
    float wide_above;          // the distance beyond which the walk looks further, in case of a local minimum
    mu_lane_quadric *quadrics; // per point of the level; added to

    double squared_error; // results: the sum over the area, and the largest
    double area;
    float squared_peak;
} mu_match_pass;

typedef struct mu_match_kernel {
    void (*match)(mu_match_pass *pass);

    // After a match from the source: adds quadrics that keep inner layers under outer ones.
    void (*separate_layers)(mu_match_pass *pass);
} mu_match_kernel;

MU_DECLARE_KERNEL(const mu_match_kernel, mu_match_kernels);

#endif
