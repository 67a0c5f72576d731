// Compares several levels with their source on many frames, in parallel. The source is posed once per frame.
#ifndef MU_TOOLS_MEASURE_ERROR_METER_H
#define MU_TOOLS_MEASURE_ERROR_METER_H

#include "tools/measure/measure.h"

typedef struct mu_error_meter mu_error_meter;

// One frame to measure, and its errors per candidate.
typedef struct mu_frame_errors {
    mu_moment moment;
    uint32_t candidates; // a bit per candidate to measure
    bool with_mean;
    // Distances under the value that `largest` starts with are not sought.
    float largest[MU_MAX_MEASURED_LEVELS];
    float mean_square[MU_MAX_MEASURED_LEVELS];
} mu_frame_errors;

// It lives in `arena`. NULL on failure.
mu_error_meter *mu_error_meter_create(muster_job *job, mu_arena *arena, const mu_model *source,
                                      const mu_candidate *candidates, uint32_t candidate_count);

// Successive frames take their means from different points.
void mu_error_meter_run(muster_job *job, mu_error_meter *meter, mu_frame_errors *frames, uint32_t count);

#endif
