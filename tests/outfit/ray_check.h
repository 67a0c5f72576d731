// Looking at a dressed body with rays from all round, for holes and for skin that pokes through.
#ifndef TEST_OUTFIT_RAY_CHECK_H
#define TEST_OUTFIT_RAY_CHECK_H

#include "tools/model/pose.h"
#include "tools/outfit/fitted_wardrobe.h"

// Counts of rays.
typedef struct test_ray_counts {
    size_t seen;    // hit something
    size_t insides; // see the inside of the body, where with nothing removed they would not
    size_t gaps;    // pass where removed skin was, and hit nothing or the back of a part
    size_t pokes;   // hit skin that has a part just behind it
} test_ray_counts;

// Adds to `counts`, from several directions with `side` by `side` rays each.
void test_cast_rays(muster_job *job, const mu_fitted_wardrobe *fitted, const bool *worn, uint32_t level,
                    mu_moment moment, uint32_t side, test_ray_counts *counts);

#endif
