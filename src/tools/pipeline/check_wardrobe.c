// `muster check`: a seeded sample of a wardrobe's looks, as a page and as JSON.
#include "base/random.h"
#include "base/sized.h"
#include "muster/wardrobe.h"
#include "runtime/outfit/wardrobe_asset.h"
#include "tools/outfit/storing.h"
#include "tools/pipeline/look_report.h"
#include "tools/pipeline/result.h"
#include "tools/support/path.h"

#define DEFAULT_LOOKS 12
#define MOST_LOOKS 1000
#define POSES_PER_LOOK 3

typedef struct wardrobe_check {
    muster_job *job;
    mu_arena arena;
    muster_check_options options;
    mu_wardrobe wardrobe;
    mu_fitted_wardrobe fitted;
    muster_baked *baked;
    muster_asset *asset;
    mu_wardrobe_asset tables; // so that a seed gives the look that it gives in a game
    mu_frames frames;
    mu_look_report report;
} wardrobe_check;

void muster_check_options_init(muster_check_options *options, size_t size) {
    const muster_check_options defaults = {.look_count = DEFAULT_LOOKS, .seed = 1};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool prepare(wardrobe_check *run, const char *path) {
    muster_job *job = run->job;
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.auto_levels = run->options.auto_levels;
    if (!mu_wardrobe_fit_for_bake(job, path, run->options.load, &options, &run->wardrobe, &run->fitted)) {
        return false;
    }
    run->baked = mu_wardrobe_bake(job, &run->fitted, NULL);
    size_t size = 0;
    const void *data = run->baked ? muster_baked_data(run->baked, &size) : NULL;
    run->asset = data ? muster_asset_load(data, size, &job->options.allocator, &job->error) : NULL;
    if (!run->asset || !mu_wardrobe_asset_load(&run->tables, &run->arena, run->asset, &job->error)) {
        return false;
    }
    // A body with no clips is posed as it was for the fit.
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
    mu_wardrobe_resolve_look(&run->wardrobe, NULL, 0, look);
    mu_model *dressed = mu_wardrobe_dress(job, &run->fitted, look);
    bool synthetic = false;
    if (!mu_wardrobe_sources_keep(job, &run->fitted.sources, dressed) ||
        !mu_add_synthetic_motion(job, dressed, &synthetic)) {
        return false;
    }
    if (synthetic) {
        run->fitted.model->clips.count = 0;
        (void)MU_LIST_PUSH(&run->fitted.model->arena, &run->fitted.model->clips, dressed->clips.items[0]);
    }
    return mu_job_check(job, &run->fitted.model->arena) &&
           mu_frames_choose(job, &run->arena, dressed, 1, &run->frames);
}

static void choose_look(const wardrobe_check *run, mu_checked_look *look) {
    uint32_t items[MU_MAX_WARDROBE_SLOTS];
    mu_wardrobe_resolve_look(&run->wardrobe, NULL, 0, look->values);
    if (!look->is_default) {
        mu_wardrobe_asset_random_look(&run->tables, look->seed, items, look->values);
    }
    for (uint32_t slot = 0; !look->is_default && slot < run->wardrobe.slots.count; slot++) {
        if (items[slot] != MUSTER_NONE) {
            look->placed[look->placed_count++] = (mu_item_placement){items[slot], slot};
        }
    }
    mu_wardrobe_apply_items(&run->wardrobe, look->placed, look->placed_count, look->values);
}

// Look 0 is the default. The poses are among those for measuring, on which nothing was fitted.
static bool check_look(wardrobe_check *run, uint32_t index) {
    mu_checked_look look = {.is_default = index == 0, .seed = run->options.seed + index - 1};
    choose_look(run, &look);
    mu_random random = {look.seed};
    mu_moment moments[POSES_PER_LOOK];
    for (size_t i = 0; i < POSES_PER_LOOK; i++) {
        moments[i] = run->frames.measuring.items[mu_random_below(&random, run->frames.measuring.count)];
    }
    bool done =
        mu_progress(run->job, "Checking looks", (float)index / (float)(run->options.look_count + 1)) &&
        mu_check_look(run->job, &run->fitted, look.values, (mu_moments){moments, POSES_PER_LOOK},
                      &look.check) &&
        mu_look_report_add(&run->report, &look);
    muster_model_destroy(look.check.dressed);
    return done;
}

muster_result *muster_check_wardrobe(muster_job *job, const char *path, const char *page_path,
                                     const muster_check_options *options) {
    wardrobe_check run = {job, .arena = mu_job_arena(job)};
    muster_check_options_init(&run.options, sizeof run.options);
    if (!MU_SIZED_ACCEPT(muster_check_options, &run.options, options, &job->error) ||
        !mu_require(job, path && page_path && mu_path_has_extension(page_path, ".html"), __func__,
                    "a wardrobe, and a path that ends in .html") ||
        !mu_require(job, run.options.look_count <= MOST_LOOKS, __func__, "at most 1000 looks")) {
        return NULL;
    }
    muster_result *result = mu_result_create(job);
    bool ok = result && prepare(&run, path) && mu_look_report_init(job, &run.arena, &run.fitted, &run.report);
    for (uint32_t i = 0; ok && i <= run.options.look_count; i++) {
        ok = check_look(&run, i);
    }
    ok = ok && mu_outputs_add(job, &result->outputs, page_path,
                              mu_look_report_page(&run.report, &result->outputs.arena));
    json_t *json = ok ? json_pack("{so sI sO}", "file", mu_json_printable(page_path), "flagged",
                                  (json_int_t)run.report.flagged_count, "looks", run.report.looks)
                      : NULL;
    json_decref(run.report.looks);
    muster_asset_destroy(run.asset);
    muster_baked_destroy(run.baked);
    mu_fitted_wardrobe_release(&run.fitted);
    mu_arena_clear(&run.wardrobe.arena);
    mu_arena_clear(&run.arena);
    return mu_result_finish(job, result, ok, json);
}
