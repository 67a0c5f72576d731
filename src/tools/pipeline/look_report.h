// The page and the JSON of `muster check`, which grow by a look at a time.
#ifndef MU_TOOLS_PIPELINE_LOOK_REPORT_H
#define MU_TOOLS_PIPELINE_LOOK_REPORT_H

#include "tools/outfit/look_check.h"

#include <jansson.h>

typedef struct mu_checked_look {
    bool is_default;
    uint64_t seed;
    mu_item_placement placed[MU_MAX_WARDROBE_SLOTS];
    size_t placed_count;
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
    mu_look_check check;
} mu_checked_look;

typedef struct mu_look_report {
    muster_job *job;
    mu_arena *arena;
    const mu_fitted_wardrobe *fitted;
    json_t *looks; // for the caller to release
    size_t flagged_count;
    mu_buffer findings, sections;
} mu_look_report;

bool mu_look_report_init(muster_job *job, mu_arena *arena, const mu_fitted_wardrobe *fitted,
                         mu_look_report *report);
bool mu_look_report_add(mu_look_report *report, const mu_checked_look *look);

// Check the arena afterwards.
mu_bytes mu_look_report_page(const mu_look_report *report, mu_arena *arena);

#endif
