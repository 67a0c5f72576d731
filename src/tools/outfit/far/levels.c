// The last step for automatic levels: the far ones are added, and those are kept that earn their place.
#include "tools/outfit/far/levels.h"

#include "tools/lod/level.h"
#include "tools/model/copy_material.h"

#define HIGHEST_OVER_SIZE 4 // pixels: a far level is tried up to this far above the size that it was made for
#define LEAST_RANGE 1.1F    // of sizes, for a level to show in

static bool add_levels(mu_far_source *source, mu_look_figures *figures, uint32_t *count) {
    mu_far_shape shapes[MUSTER_MAX_LEVELS];
    bool ok = mu_far_make_shapes(source, shapes);
    for (uint32_t i = 0; i < *count; i++) {
        figures[i].good_to = MU_USUAL_CEILING;
    }
    for (uint32_t i = 0; ok && i + 1 < source->chain->level_count; i++, ++*count) {
        mu_far_copy_list copies = {0};
        figures[*count].good_to = ceilf(shapes[i].size + HIGHEST_OVER_SIZE);
        ok = mu_progress(source->job, "Painting far levels", (float)i / (float)source->chain->level_count) &&
             mu_far_list_copies(source, &shapes[i], &copies) &&
             mu_far_paint_level(source, &shapes[i], &copies, &source->fitted->levels[*count]);
    }
    return ok;
}

// A level stays if it saves triangles or draws, and shows for some range of sizes. Returns how many do.
static uint32_t keep_useful_levels(mu_merged_level *levels, mu_look_figures *figures, uint32_t count,
                                   float cull) {
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        const mu_look_figures next = figures[i];
        while (kept > 1 && next.good_to * LEAST_RANGE > figures[kept - 1].good_to &&
               next.triangles < figures[kept - 1].triangles) {
            kept--;
        }
        const mu_look_figures *before = &figures[kept - 1];
        bool saves = next.triangles <= MU_WORTH_A_LEVEL * before->triangles || next.draws < before->draws;
        if (saves && next.good_to > cull) {
            figures[kept] = next;
            figures[kept].good_to =
                kept > 1 ? MU_MIN(next.good_to, before->good_to / LEAST_RANGE) : next.good_to;
            levels[kept] = levels[i];
            kept += figures[kept].good_to > cull;
        }
    }
    return kept;
}

static bool settle_levels(const mu_far_source *source, mu_look_figures *figures, uint32_t count) {
    mu_fitted_wardrobe *fitted = source->fitted;
    mu_model *model = fitted->model;
    muster_lod_options rule;
    muster_lod_options_init(&rule, sizeof rule);
    mu_material_copier copier = {.from = source->chain->animated, .to = model};
    model->level_count = keep_useful_levels(fitted->levels, figures, count, rule.cull_below_pixels);
    model->levels_by_picture = true;
    bool ok = true;
    for (uint32_t i = 0; ok && i < model->level_count; i++) {
        mu_merged_level *merged = &fitted->levels[i];
        float end = i + 1 < model->level_count ? figures[i + 1].good_to : rule.cull_below_pixels;
        model->levels[i] = (mu_level){.screen_height = end / rule.screen_pixels};
        for (uint32_t j = 0; ok && merged->is_far && j < merged->triangle_count; j++) {
            ok = mu_copy_material(source->job, &copier, merged->materials[j], &merged->materials[j]);
        }
    }
    return ok;
}

bool mu_wardrobe_add_far_levels(muster_job *job, mu_fitted_wardrobe *fitted) {
    mu_far_source source = {job, mu_job_arena(job), .fitted = fitted};
    mu_look_figures figures[MUSTER_MAX_LEVELS] = {0};
    uint32_t count = fitted->model->level_count;
    bool ok = mu_far_source_init(&source) && add_levels(&source, figures, &count) &&
              mu_measure_looks(&source, count, figures) && settle_levels(&source, figures, count);
    mu_far_source_clear(&source);
    return ok;
}
