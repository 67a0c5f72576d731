// How different a level looks from its source, by size on screen. Results are the same at any thread count.
// docs/levels.md gives the method.
#ifndef MU_TOOLS_MEASURE_PICTURE_METER_H
#define MU_TOOLS_MEASURE_PICTURE_METER_H

#include "tools/measure/subject.h"

#define MU_CHANGE_BUDGET 0.5F // pixels
#define MU_STRAY_BUDGET 0.01F // of the figure's pixels
#define MU_USUAL_CEILING 512  // pixels: the largest size that is tried, unless a level is meant for more
#define MU_LARGEST_SIZE 2048
#define MU_MAX_PICTURE_SIZES 12 // the powers of two from 2, and one more

typedef struct mu_picture_difference {
    float change; // as a share of the change from moving the source by one pixel
    float stray;  // the share of pixels with a colour that the other picture has nowhere near
} mu_picture_difference;

typedef struct mu_picture_error {
    float size;
    mu_picture_difference whole;
    mu_picture_difference head; // zero if there is none, or if it is too small to make out
} mu_picture_error;

typedef struct mu_picture_measurement {
    float good_to; // the largest whole size up to which it is within the budgets; 0 if there is none
    mu_picture_error errors[MU_MAX_PICTURE_SIZES]; // at the sizes that were tried, ascending
    uint32_t error_count;
} mu_picture_measurement;

// A level to look at. It takes the source's poses as an mu_candidate does.
typedef struct mu_picture_candidate {
    const mu_texture_cache *textures; // of its model
    const mu_level *level;
} mu_picture_candidate;

// The source's pictures at one size.
typedef struct mu_reference_pictures {
    mu_picture_set set;
    mu_picture_sums whole; // from moving them by a pixel
    mu_picture_sums head;
} mu_reference_pictures;

// Set the first two fields. It draws the source once for each size.
typedef struct mu_picture_meter {
    const mu_subject *subject;
    mu_arena *arena;
    MU_LIST(mu_reference_pictures) references;
} mu_picture_meter;

bool mu_picture_meter_compare(muster_job *job, mu_picture_meter *meter, mu_picture_candidate candidate,
                              float size, mu_picture_error *error);

// Tries the powers of two up to `ceiling`, and `asked` unless that is 0, until one is over the budget.
bool mu_picture_meter_measure(muster_job *job, mu_picture_meter *meter, mu_picture_candidate candidate,
                              float asked, float ceiling, mu_picture_measurement *result);

// The worst of the figures, as a multiple of its budget.
float mu_picture_excess(const mu_picture_error *error);

#endif
