#include "tools/lod/heights.h"

#define HEIGHT_RATIO 0.98F // of the height before, at most, so that heights descend strictly
#define MIN_HEIGHT 1e-6F   // a stored height of zero would mean none

// At screen height h, an error e covers e / size * h * screen_pixels pixels. A level may show once
// that is within the pixel budget.
uint32_t mu_set_screen_heights(muster_chain *chain, float cull_below) {
    mu_chain_level *levels = chain->levels;
    uint32_t last = chain->level_count - 1;
    float allowed_error = chain->pixel_budget * mu_bounds_size(chain->bounds) / chain->screen_pixels;
    float ceiling = 1;
    for (uint32_t i = 0; i < last; i++) {
        float error = levels[i + 1].error.all_frames_max;
        levels[i].screen_height = error * ceiling > allowed_error ? allowed_error / error : ceiling;
        ceiling = levels[i].screen_height * HEIGHT_RATIO;
    }
    levels[last].screen_height = fmaxf(cull_below, MIN_HEIGHT);
    uint32_t early = 0;
    for (uint32_t i = last; i > 0 && levels[i - 1].screen_height <= levels[i].screen_height; i--) {
        levels[i - 1].screen_height = levels[i].screen_height / HEIGHT_RATIO;
        early = i;
    }
    return early;
}
