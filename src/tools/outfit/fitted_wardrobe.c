#include "tools/outfit/fitting.h"

#include "muster/lod.h"
#include "tools/model/training_poses.h"

#include <string.h>

bool mu_wardrobe_keep(muster_job *job, mu_fitted_wardrobe *fitted, mu_model *model) {
    if (!model) {
        return false;
    }
    if (!MU_LIST_PUSH(&fitted->sources_arena, &fitted->sources, model)) {
        muster_model_destroy(model);
        return mu_fail_memory(&job->error);
    }
    return true;
}

static bool choose_training(muster_job *job, const mu_model *model, mu_training *training) {
    mu_arena scratch = mu_job_arena(job);
    mu_frames frames;
    bool done = mu_frames_choose(job, &scratch, model, MU_TRAINING_POSES, &frames);
    if (done) {
        training->count = frames.training.count;
        memcpy(training->moments, frames.training.items, training->count * sizeof *training->moments);
    }
    mu_arena_clear(&scratch);
    return done;
}

static bool fit(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *const *models) {
    mu_model *body = mu_model_view(job, models[MU_BODY]);
    if (!mu_wardrobe_keep(job, fitted, body) || !mu_wardrobe_name_body_morphs(job, body)) {
        return false;
    }
    fitted->body = body;
    fitted->model = mu_model_view(job, fitted->body);
    bool synthetic = false;
    mu_training training;
    if (!fitted->model || !mu_wardrobe_gather(job, fitted, models) ||
        !mu_add_synthetic_motion(job, fitted->model, &synthetic) ||
        !choose_training(job, fitted->model, &training) ||
        !mu_wardrobe_match_levels(job, fitted, &training) || !mu_wardrobe_make_racks(job, fitted) ||
        !mu_wardrobe_mark(job, fitted, &training)) {
        return false;
    }
    if (synthetic) {
        mu_warn(job, "%s: has no clips, so covered skin was found in synthetic poses; add some with --clips",
                fitted->body->path);
        fitted->model->clips.count = 0;
    }
    return mu_wardrobe_make_atlas(job, fitted);
}

bool mu_wardrobe_fit(muster_job *job, const mu_wardrobe *wardrobe, const mu_model *const *models,
                     mu_fitted_wardrobe *fitted) {
    *fitted = (mu_fitted_wardrobe){.wardrobe = wardrobe, .sources_arena = mu_job_arena(job)};
    return fit(job, fitted, models);
}

static mu_model *load_model(muster_job *job, mu_fitted_wardrobe *fitted, const char *path, mu_origin origin,
                            const muster_load_options *options) {
    mu_model *model = muster_model_load(job, path, options);
    if (!model && strcmp(origin, path) != 0) {
        mu_error_set(&job->error, job->error.status, "%s: %s", origin, job->error.message);
    }
    return mu_wardrobe_keep(job, fitted, model) ? model : NULL;
}

mu_model *mu_wardrobe_load_model(muster_job *job, mu_fitted_wardrobe *fitted, const char *path,
                                 mu_origin origin) {
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    options.allow_outside_files = fitted->allow_outside_files;
    return load_model(job, fitted, path, origin, &options);
}

// Parts that come from one file share its model.
static const mu_model *load_part(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *const *models,
                                 size_t index) {
    const mu_wardrobe_part *parts = fitted->wardrobe->parts.items;
    for (size_t i = MU_BODY + 1; i < index; i++) {
        if (strcmp(parts[i].path, parts[index].path) == 0) {
            return models[i];
        }
    }
    return mu_wardrobe_load_model(job, fitted, parts[index].path, parts[index].origin);
}

bool mu_fitted_wardrobe_load(muster_job *job, const mu_wardrobe *wardrobe, const muster_load_options *load,
                             mu_fitted_wardrobe *fitted) {
    *fitted = (mu_fitted_wardrobe){.wardrobe = wardrobe, .sources_arena = mu_job_arena(job)};
    fitted->allow_outside_files = load && load->allow_outside_files;
    const mu_model **models = MU_NEW(&fitted->sources_arena, const mu_model *, wardrobe->parts.count);
    bool done = mu_job_check(job, &fitted->sources_arena) &&
                (fitted->allow_outside_files || mu_wardrobe_check_links(job, wardrobe));
    for (size_t i = 0; done && i < wardrobe->parts.count; i++) {
        const mu_wardrobe_part *part = &wardrobe->parts.items[i];
        models[i] = i == MU_BODY ? load_model(job, fitted, part->path, part->origin, load)
                                 : load_part(job, fitted, models, i);
        done = models[i] != NULL;
    }
    return done && fit(job, fitted, models);
}

void mu_fitted_wardrobe_release(mu_fitted_wardrobe *fitted) {
    muster_chain_destroy(fitted->chain);
    muster_model_destroy(fitted->model);
    for (size_t i = 0; i < fitted->sources.count; i++) {
        muster_model_destroy(fitted->sources.items[i]);
    }
    mu_arena_clear(&fitted->sources_arena);
    *fitted = (mu_fitted_wardrobe){0};
}
