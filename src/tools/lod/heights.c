#include "tools/lod/heights.h"

#define STEP 0.98F  // the least that one height is under the one before
#define LEAST 1e-6F // a stored height of zero would mean none

uint32_t mu_set_screen_heights(muster_chain *chain, float cull_below) {
    mu_chain_level *levels = chain->levels;
    uint32_t last = chain->level_count - 1;
    float allowance = chain->pixel_budget * mu_bounds_size(chain->bounds) / chain->screen_pixels;
    float ceiling = 1;
    for (uint32_t i = 0; i < last; i++) {
        float error = levels[i + 1].error.all_frames_max;
        levels[i].screen_height = error * ceiling > allowance ? allowance / error : ceiling;
        ceiling = levels[i].screen_height * STEP;
    }
    levels[last].screen_height = fmaxf(cull_below, LEAST);
    uint32_t early = 0;
    for (uint32_t i = last; i > 0 && levels[i - 1].screen_height <= levels[i].screen_height; i--) {
        levels[i - 1].screen_height = levels[i].screen_height / STEP;
        early = i;
    }
    return early;
}
