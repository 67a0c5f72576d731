// The budget's one control is a cutoff, a screen height. A character of height h below it takes the level of
// h * h / cutoff, so the smallest give way first, and one below cutoff / MU_CUTOFF_OVER_HIDDEN is hidden.
#ifndef MU_RUNTIME_WORLD_BUDGET_H
#define MU_RUNTIME_WORLD_BUDGET_H

#include "muster/budget.h"

#define MU_CUTOFF_OVER_HIDDEN 256
#define MU_PRESSURE_PER_OCTAVE 32

// A budget may be out of reach, so nobody above 1/16 of the screen's height is hidden for it.
#define MU_MAX_PRESSURE (12 * MU_PRESSURE_PER_OCTAVE)

// What the budget has learned from earlier frames. Snapshots hold it. A load is a cost over its limit.
typedef struct mu_budget_state {
    uint32_t pressure;    // the cutoff, in steps of its logarithm; 0: none
    uint32_t last_relief; // the steps that it last fell by
    uint32_t relief_age;  // frames since then
    uint32_t calm_frames; // since it last rose
    float triangle_load;  // of the latest frame
    float ceiling;        // it falls only at loads below this; 0: the load that a failed relief settles at
    uint32_t dynamic_triangles; // of the latest frame, which are not known until a frame's end
} mu_budget_state;

typedef struct mu_budget {
    uint64_t triangles;
    float milliseconds;
    float draw_milliseconds;
    float time_load; // smoothed
    mu_budget_state state;
} mu_budget;

static inline bool mu_budget_is_set(const mu_budget *budget) {
    return budget->triangles > 0 || budget->milliseconds > 0;
}

// 0 if there is none.
float mu_budget_cutoff(const mu_budget *budget);

// Reacts to the last frame, whose timings the world still has.
void mu_budget_begin_frame(muster_world *world);

// Raises the cutoff if the visibility pass has counted too many triangles, and is then true: the pass must
// run again. `attempt` counts those runs.
bool mu_budget_tighten(muster_world *world, uint32_t attempt);

// Counts the finished frame's triangles.
void mu_budget_end_frame(muster_world *world);

#endif
