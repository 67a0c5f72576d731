#include "base/sized.h"
#include "muster/inspect.h"
#include "tools/lod/selection.h"
#include "tools/measure/visibility.h"
#include "tools/pipeline/result.h"

typedef struct comparison {
    muster_job *job;
    muster_result *result;
    float max_error_mm;
    mu_arena scratch;
    mu_model *source;
    mu_frames frames;
    mu_texture_cache textures;
    mu_subject subject;
    mu_picture_meter meter;
    const bool *seen; // NULL, or the source's triangles that millimetres are taken from
    json_t *levels;
} comparison;

void muster_measure_options_init(muster_measure_options *options, size_t size) {
    const muster_measure_options defaults = {.max_error_mm = INFINITY};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool add_level(comparison *work, const mu_texture_cache *textures, uint32_t number,
                      const mu_measurement *error) {
    const mu_model *model = textures->model;
    mu_level_counts counts;
    mu_picture_measurement pictures;
    if (!mu_count_level(work->job, model, &model->levels[number], &counts) ||
        !mu_picture_meter_measure(work->job, &work->meter,
                                  (mu_picture_candidate){textures, &model->levels[number]}, 0,
                                  MU_USUAL_CEILING, &pictures)) {
        return false;
    }
    mu_result_limit_error(work->result, model->path, number, error, work->max_error_mm, NULL);
    json_t *level = json_pack("{sosi}", "file", mu_json_printable(model->path), "level", (int)number);
    bool ok = json_object_update_new(
                  level, mu_level_to_json(work->source, &counts, error, &pictures, work->seen != NULL)) == 0;
    mu_json_append(&work->levels, level);
    return ok || mu_fail_memory(&work->job->error);
}

// A model that holds a chain gives a row for each of its levels.
static bool measure_model(comparison *work, const mu_model *given) {
    mu_model *model = mu_model_view(work->job, given);
    if (!model) {
        return false;
    }
    mu_candidate candidates[MUSTER_MAX_LEVELS];
    mu_measurement errors[MUSTER_MAX_LEVELS];
    for (uint32_t i = 0; i < model->level_count; i++) {
        candidates[i] = (mu_candidate){model, &model->levels[i], MU_MEASURE_PEAK, work->seen};
    }
    bool ok = (mu_number_nameless_clips(model) || mu_fail_memory(&work->job->error)) &&
              mu_measure(work->job, &work->scratch, work->source, &work->frames, candidates,
                         model->level_count, errors);
    mu_arena images = mu_job_arena(work->job);
    mu_texture_cache textures;
    ok = ok && mu_texture_cache_init(work->job, &images, model, &textures);
    for (uint32_t i = 0; ok && i < model->level_count; i++) {
        ok = add_level(work, &textures, i, &errors[i]);
    }
    mu_arena_clear(&images);
    muster_model_destroy(model);
    return ok;
}

static bool study_source(comparison *work, bool seen_alone) {
    muster_job *job = work->job;
    const mu_level *level = &work->source->levels[0];
    mu_posed_mesh rest;
    mu_visibility visibility = {0};
    work->meter = (mu_picture_meter){&work->subject, .arena = &work->scratch};
    bool ok = mu_frames_choose(job, &work->scratch, work->source, MU_TRAINING_POSES, &work->frames) &&
              mu_texture_cache_init(job, &work->scratch, work->source, &work->textures) &&
              mu_posed_mesh_init(job, &work->scratch, work->source, level, 0, &rest) &&
              mu_subject_init(job, &work->scratch, level, &work->frames, &work->textures,
                              mu_bounds_size(mu_posed_mesh_bounds(&rest)), &work->subject) &&
              (!seen_alone || mu_find_visibility(job, &work->scratch, &work->subject, MU_SEARCH_SHOTS,
                                                 MU_SEARCH_SIZE, &visibility));
    work->seen = visibility.seen;
    return ok;
}

static bool measure_models(comparison *work, const mu_model *const *models, size_t count) {
    muster_job *job = work->job;
    bool ok = true;
    job->progress_span = 1 / (float)count;
    for (size_t i = 0; ok && i < count; i++) {
        job->progress_start = (float)i * job->progress_span;
        ok = measure_model(work, models[i]);
    }
    job->progress_span = 0;
    return ok;
}

muster_result *muster_measure(muster_job *job, const muster_model *source, const muster_model *const *models,
                              size_t count, const muster_measure_options *options) {
    muster_measure_options chosen;
    muster_measure_options_init(&chosen, sizeof chosen);
    muster_lod_options selection;
    bool given = source && models && count > 0;
    for (size_t i = 0; given && i < count; i++) {
        given = models[i] != NULL;
    }
    if (!MU_SIZED_ACCEPT(muster_measure_options, &chosen, options, &job->error) ||
        !mu_lod_options_accept(job, chosen.lod, &selection) ||
        !mu_require(job, given, __func__, "a source and at least one model to measure") ||
        !mu_require(job, chosen.max_error_mm >= 0, __func__, "a max_error_mm of zero or more")) {
        return NULL;
    }
    comparison work = {.job = job,
                       .result = mu_result_create(job),
                       .max_error_mm = chosen.max_error_mm,
                       .scratch = mu_job_arena(job),
                       .levels = json_array()};
    bool synthetic = false;
    work.source = work.result ? mu_select_source(job, source, &selection, &synthetic) : NULL;
    bool ok = work.source && study_source(&work, chosen.visible_only) && measure_models(&work, models, count);
    json_t *json = ok ? mu_motion_to_json(work.source, &work.frames, synthetic) : NULL;
    ok = ok && (json_object_set(json, "levels", work.levels) == 0 || mu_fail_memory(&job->error));
    json_decref(work.levels);
    muster_model_destroy(work.source);
    mu_arena_clear(&work.scratch);
    return mu_result_finish(job, work.result, ok, json);
}
