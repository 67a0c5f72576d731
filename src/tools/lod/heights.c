#include "tools/lod/chain_builder.h"

#define HEIGHT_RATIO 0.98F // of the height before, at most, so that heights descend strictly
#define MIN_HEIGHT 1e-6F   // a stored height of zero would mean none

// At screen height h, an error e covers e / size * h * screen_pixels pixels. By distance, a level may show
// once that is within the pixel budget.
static float earliest_start(const muster_chain *chain, const mu_chain_level *level) {
    float pixels = chain->switch_by == MUSTER_SWITCH_BY_PICTURE
                       ? level->pictures.good_to
                       : mu_bounds_size(chain->bounds) / fmaxf(level->error.all_frames_max, MU_TINY);
    if (level->is_merged) { // millimetres know nothing of its texture's size
        pixels = fminf(pixels, level->pictures.good_to);
    }
    float start = chain->pixel_budget * pixels / chain->screen_pixels;
    if (level->left_out == level[-1].left_out) {
        return start;
    }
    // It is not measured from the mesh that goes here, so that must not go early.
    float before = level - 1 > chain->levels ? level[-2].screen_height : 1;
    return fminf(start, level->asked_pixels > 0 ? level->asked_pixels / chain->screen_pixels : before / 2);
}

uint32_t mu_set_screen_heights(const mu_chain_builder *work) {
    mu_chain_level *levels = work->chain->levels;
    uint32_t last = work->chain->level_count - 1;
    float ceiling = 1;
    for (uint32_t i = 0; i < last; i++) {
        float asked = work->level_plans[i + 1]->start;
        levels[i].screen_height =
            asked > 0 ? asked : fminf(earliest_start(work->chain, &levels[i + 1]), ceiling);
        ceiling = levels[i].screen_height * HEIGHT_RATIO;
    }
    levels[last].screen_height = fmaxf(work->cull_below, MIN_HEIGHT);
    uint32_t early = 0;
    for (uint32_t i = last; i > 0 && levels[i - 1].screen_height <= levels[i].screen_height; i--) {
        levels[i - 1].screen_height = levels[i].screen_height / HEIGHT_RATIO;
        early = i;
    }
    return early;
}
