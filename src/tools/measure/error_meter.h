// Compares several levels with their source on many frames, in parallel. The source is posed once a frame.
#ifndef MU_TOOLS_MEASURE_ERROR_METER_H
#define MU_TOOLS_MEASURE_ERROR_METER_H

#include "tools/measure/measure.h"

typedef struct mu_gauge mu_gauge;

// One frame to read, and what was read there.
typedef struct mu_reading {
    mu_moment moment;
    uint32_t candidates; // a bit for each one to read
    bool with_mean;
    // Distances under the value that `largest` starts with are not sought.
    float largest[MU_MAX_MEASURED_LEVELS];
    float mean_square[MU_MAX_MEASURED_LEVELS];
} mu_reading;

// It lives in `arena`. NULL on failure.
mu_gauge *mu_gauge_create(muster_job *job, mu_arena *arena, const mu_model *source,
                          const mu_candidate *candidates, uint32_t candidate_count);

// Successive readings take their means from different points.
void mu_gauge_read(muster_job *job, mu_gauge *gauge, mu_reading *readings, uint32_t count);

#endif
