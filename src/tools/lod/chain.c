#include "tools/lod/chain.h"

#include "base/assert.h"
#include "base/sized.h"
#include "tools/lod/bone_choice.h"
#include "tools/lod/heights.h"
#include "tools/lod/level.h"
#include "tools/lod/selection.h"
#include "tools/model/posed_mesh.h"
#include "tools/support/arguments.h"

#include <stdio.h>
#include <string.h>

#define PREPARING_PROGRESS 0.01F // of the progress
#define BUILDING_PROGRESS 0.75F  // of the progress; measuring has the rest
#define REST_ERROR_LIMIT 0.01F   // of the body's height: a level further off at rest gets a warning
#define FLAT_BELOW 0.2F          // of its longest side: a lower body is judged by that side, not its height

typedef struct chain_builder {
    mu_level_builder builder;
    muster_lod_options options;
    mu_level_specs specs;
    mu_built_level built[MUSTER_MAX_LEVELS];
    bool has_other_topology;
} chain_builder;

void muster_lod_options_init(muster_lod_options *options, size_t size) {
    const muster_lod_options defaults = {
        .rounds = 2, .keep_morphs = true, .pixel_budget = 1, .screen_pixels = 1080, .cull_below = 0.01F};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

bool mu_lod_options_accept(muster_job *job, const muster_lod_options *given, muster_lod_options *options) {
    muster_lod_options_init(options, sizeof *options);
    if (!MU_SIZED_ACCEPT(muster_lod_options, options, given, &job->error)) {
        return false;
    }
    const struct {
        const char *name;
        muster_strings strings;
    } lists[] = {{"levels", options->levels}, {"kept_bones", options->kept_bones},
                 {"meshes", options->meshes}, {"excluded_meshes", options->excluded_meshes},
                 {"clips", options->clips},   {"excluded_clips", options->excluded_clips}};
    for (size_t i = 0; i < MU_COUNT(lists); i++) {
        if (!mu_strings_are_whole(lists[i].strings)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                               "a muster_lod_options needs a text in each entry of its %s", lists[i].name);
        }
    }
    return true;
}

static bool check_options(muster_job *job, const muster_lod_options *options) {
    bool valid = options->pixel_budget > 0 && isfinite(options->pixel_budget) &&
                 options->screen_pixels >= 1 && isfinite(options->screen_pixels) &&
                 options->cull_below >= 0 && options->cull_below <= MU_MAX_CULL_BELOW &&
                 options->rounds <= MU_MAX_ROUNDS;
    return valid ||
           MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                       "a chain needs a positive pixel budget and screen height, a cull height from 0 to "
                       "0.5, and at most %d rounds",
                       MU_MAX_ROUNDS);
}

static bool begin_stage(muster_job *job, const char *stage, float start, float span) {
    job->progress_start = start;
    job->progress_span = span;
    return mu_progress(job, stage, 0);
}

static bool inspect_source(chain_builder *work) {
    muster_job *job = work->builder.job;
    const mu_model *source = work->builder.chain->source;
    mu_arena scratch = mu_job_arena(job);
    mu_posed_mesh rest;
    bool ok = mu_posed_mesh_init(job, &scratch, source, &source->levels[0], 0, &rest);
    if (ok) {
        work->builder.chain->bounds = mu_posed_mesh_bounds(&rest);
        size_t primitive_count = 0;
        for (size_t i = 0; i < source->levels[0].parts.count; i++) {
            primitive_count += source->meshes.items[source->levels[0].parts.items[i].mesh].primitive_count;
        }
        work->has_other_topology = primitive_count > rest.surface.submesh_count;
        for (uint32_t i = 0; i < rest.surface.submesh_count; i++) {
            work->builder.skinned = work->builder.skinned || rest.surface.submeshes[i].skinned;
        }
    }
    mu_arena_clear(&scratch);
    return ok && (mu_bounds_size(work->builder.chain->bounds) > 0 ||
                  MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                              "%s: has no size in its rest pose; check the scale of its root", source->path));
}

// All levels' bones are settled first, so that a wrong name fails at once.
static bool choose_bones(chain_builder *work) {
    muster_job *job = work->builder.job;
    muster_chain *chain = work->builder.chain;
    size_t node_count = chain->source->nodes.count;
    mu_string_list kept_names = {0};
    for (size_t i = 0; i < work->options.kept_bones.count; i++) {
        mu_split_at_commas(&chain->arena, work->options.kept_bones.items[i], &kept_names);
    }
    bool *kept = MU_NEW(&chain->arena, bool, node_count *MUSTER_MAX_LEVELS);
    bool ok = mu_job_check(job, &chain->arena) && mu_flag_bones(job, chain->source, kept_names, kept);
    for (uint32_t i = 0; ok && i < work->specs.count; i++) {
        const mu_level_spec *spec = &work->specs.items[i];
        bool *dropped = kept + (i + 1) * node_count;
        chain->levels[i + 1].dropped_nodes = dropped;
        ok = mu_flag_bones(job, chain->source, spec->dropped, dropped);
        for (size_t node = 0; node < node_count; node++) {
            dropped[node] = dropped[node] && !kept[node];
        }
        ok =
            ok && (spec->bone_limit == 0 || mu_drop_cheapest_bones(job, chain->source, chain->frames.training,
                                                                   kept, spec->bone_limit, dropped));
    }
    return ok;
}

static bool prepare(chain_builder *work, const mu_model *model) {
    muster_job *job = work->builder.job;
    muster_chain *chain = work->builder.chain;
    if (!check_options(job, &work->options) ||
        !mu_level_specs_parse(job, &chain->arena, work->options.levels, &work->specs) ||
        !begin_stage(job, "choosing poses", 0, PREPARING_PROGRESS)) {
        return false;
    }
    chain->pixel_budget = work->options.pixel_budget;
    chain->screen_pixels = work->options.screen_pixels;
    chain->source = mu_select_source(job, model, &work->options, &chain->synthetic);
    chain->animated = chain->source ? mu_model_view(job, chain->source) : NULL;
    if (!chain->animated || !inspect_source(work) ||
        !mu_frames_choose(job, &chain->arena, chain->source, MU_TRAINING_POSES, &chain->frames) ||
        !choose_bones(work)) {
        return false;
    }
    mu_moments training = chain->frames.training;
    work->builder.simplifier =
        mu_simplifier_create(job, chain->source, &chain->source->levels[0], training.items, training.count);
    return work->builder.simplifier != NULL;
}

static bool build_level(chain_builder *work, uint32_t number) {
    char stage[32];
    snprintf(stage, sizeof stage, "building LOD%u", number);
    float span = BUILDING_PROGRESS / ((float)work->specs.count + 0.5F); // LOD0 is quicker
    float start = number ? span * ((float)number - 0.5F) : PREPARING_PROGRESS;
    if (!begin_stage(work->builder.job, stage, start, number ? span : span / 2 - start)) {
        return false;
    }
    if (number == 0) {
        return mu_build_first_level(&work->builder, &work->built[0]);
    }
    mu_simplify_request request = {
        .influences = work->specs.items[number - 1].influences,
        .dropped_nodes = work->builder.chain->levels[number].dropped_nodes,
        .rounds = work->options.rounds,
        .keep_morphs = work->options.keep_morphs,
    };
    return mu_build_level(&work->builder, &work->specs.items[number - 1], request,
                          work->built[number - 1].counts, &work->built[number]);
}

static bool build_levels(chain_builder *work) {
    muster_chain *chain = work->builder.chain;
    for (uint32_t number = 0; number <= work->specs.count; number++) {
        if (!build_level(work, number)) {
            return false;
        }
        const mu_built_level *built = &work->built[number];
        if (built->counts.triangles == 0) {
            mu_warn(work->builder.job,
                    "%s: the chain ends at LOD%u, since no level can be made smaller than that",
                    chain->source->path, number - 1);
            break;
        }
        MU_ASSERT(number == 0 || built->counts.triangles < built[-1].counts.triangles);
        mu_chain_level *level = &chain->levels[chain->level_count++];
        level->asked = number ? work->specs.items[number - 1].text : "";
        level->sized_by_error = number && work->specs.items[number - 1].unit == MU_SIZE_ERROR;
        level->counts = built->counts;
        level->weights = built->weights;
    }
    return true;
}

static bool measure_levels(chain_builder *work) {
    muster_job *job = work->builder.job;
    muster_chain *chain = work->builder.chain;
    mu_candidate candidates[MU_MAX_MEASURED_LEVELS];
    mu_measurement results[MU_MAX_MEASURED_LEVELS];
    uint32_t count = 0;
    uint32_t first = chain->levels[0].weights == MU_WEIGHTS_SOURCE; // such a LOD0 is the source itself
    for (uint32_t i = first; i < chain->level_count; i++) {
        candidates[count++] = (mu_candidate){chain->animated, &work->built[i].chosen, MU_MEASURE_PEAK};
        if (work->builder.skinned) {
            candidates[count++] =
                (mu_candidate){chain->animated, &work->built[i].alternative, MU_MEASURE_MOTION};
        }
    }
    mu_measurement none = {.worst_frame = chain->frames.measuring.items[0]};
    none.peak_frame = none.worst_frame;
    none.clips = MU_NEW(&chain->arena, mu_deviation, chain->source->clips.count);
    if (!begin_stage(job, "measuring", BUILDING_PROGRESS, 1 - BUILDING_PROGRESS) ||
        !mu_measure(job, &chain->arena, chain->source, &chain->frames, candidates, count, results)) {
        return false;
    }
    const mu_measurement *next = results;
    for (uint32_t i = 0; i < chain->level_count; i++) {
        mu_chain_level *level = &chain->levels[i];
        level->error = i < first ? none : *next++;
        mu_measurement alternative = level->weights == MU_WEIGHTS_SOURCE ? level->error : *next++;
        level->fitted = level->weights == MU_WEIGHTS_CUT ? alternative : level->error;
        level->cut = level->weights == MU_WEIGHTS_CUT ? level->error : alternative;
    }
    return true;
}

static void warn_about_request(const chain_builder *work, uint32_t number) {
    muster_job *job = work->builder.job;
    const char *path = work->builder.chain->source->path;
    const mu_chain_level *levels = work->builder.chain->levels;
    const mu_chain_level *level = &levels[number];
    const mu_level_spec *spec = &work->specs.items[number - 1];
    double triangles = spec->size * (spec->unit == MU_SIZE_RATIO ? (double)levels[0].counts.triangles : 1);
    if (spec->unit == MU_SIZE_ERROR && level->error.all_frames_max > spec->size / 1000) {
        mu_warn(job, "%s: LOD%u misses '%s' even at %zu triangles; allow it more error, influences or bones",
                path, number, spec->text, level->counts.triangles);
    } else if (spec->unit != MU_SIZE_ERROR && triangles >= (double)levels[number - 1].counts.triangles) {
        mu_warn(job, "%s: LOD%u has %zu triangles, fewer than '%s' allows, so as to be smaller than LOD%u",
                path, number, level->counts.triangles, spec->text, number - 1);
    }
    if (spec->bone_limit && level->counts.bones > spec->bone_limit) {
        mu_warn(job,
                "%s: LOD%u has %u bones, not %u, since roots, kept bones and rigid meshes stay; ask for more",
                path, number, level->counts.bones, spec->bone_limit);
    }
}

static bool drops_a_bone(const muster_chain *chain, const mu_chain_level *level) {
    return level->dropped_nodes && memchr(level->dropped_nodes, true, chain->source->nodes.count);
}

// A snake or a flying carpet has next to no height, and is judged by its longest side as a prop is.
static void warn_about_rest(const chain_builder *work, uint32_t number) {
    const muster_chain *chain = work->builder.chain;
    const mu_chain_level *level = &chain->levels[number];
    float size = mu_bounds_size(chain->bounds);
    float height = chain->bounds.max.y - chain->bounds.min.y;
    bool stands = work->builder.skinned && height > FLAT_BELOW * size;
    if (level->error.rest.max <= REST_ERROR_LIMIT * (stands ? height : size)) {
        return;
    }
    bool lost_bones = level->counts.bones < chain->levels[0].counts.bones && drops_a_bone(chain, level);
    mu_warn(work->builder.job,
            "%s: LOD%u is %.1f mm off at rest, over 1%% of the %s; if that shows, give it more triangles%s",
            chain->source->path, number, 1000 * level->error.rest.max,
            stands ? "body's height" : "model's size",
            lost_bones ? " or bones (a dropped bone holds its usual pose, such as a fist)" : "");
}

static void warn_about_level(const chain_builder *work, uint32_t number) {
    const muster_chain *chain = work->builder.chain;
    const mu_chain_level *level = &chain->levels[number];
    warn_about_rest(work, number);
    if (level->weights == MU_WEIGHTS_CUT && level->cut.training.rms < level->fitted.training.rms) {
        mu_warn(work->builder.job,
                "%s: LOD%u uses the plain cut of the weights, which beat the fit in training",
                chain->source->path, number);
    }
    if (number > 0) {
        warn_about_request(work, number);
    }
}

static void warn_about_chain(const chain_builder *work, const mu_model *model, uint32_t early_level) {
    muster_job *job = work->builder.job;
    if (model->level_count > 1) {
        mu_warn(job, "%s: already has levels; the new chain starts from its LOD0 and replaces the others",
                model->path);
    }
    if (work->has_other_topology) {
        mu_warn(job, "%s: its lines and points are in LOD0 alone", model->path);
    }
    for (uint32_t number = 0; number < work->builder.chain->level_count; number++) {
        warn_about_level(work, number);
    }
    if (early_level) {
        mu_warn(
            job,
            "%s: LOD%u is over the pixel budget even where the character is culled; give it more triangles, "
            "or cull later",
            model->path, early_level);
    }
}

// The result gets the model's meshes and the chosen levels', and none with the weights that lost.
static bool assemble(chain_builder *work, const mu_model *model) {
    muster_chain *chain = work->builder.chain;
    mu_model *animated = chain->animated;
    mu_model *result = chain->result = mu_model_view(work->builder.job, model);
    if (!result) {
        return false;
    }
    animated->level_count = result->level_count = chain->level_count;
    for (uint32_t i = 0; i < MUSTER_MAX_LEVELS; i++) {
        animated->levels[i] = work->built[i].chosen;
        animated->levels[i].screen_height = chain->levels[i].screen_height;
        result->levels[i] = (mu_level){.screen_height = chain->levels[i].screen_height};
        for (size_t j = 0; j < animated->levels[i].parts.count; j++) {
            mu_part part = animated->levels[i].parts.items[j];
            if ((size_t)part.mesh >= model->meshes.count) {
                (void)MU_LIST_PUSH(&result->arena, &result->meshes, animated->meshes.items[part.mesh]);
                part.mesh = (int32_t)result->meshes.count - 1;
            }
            (void)MU_LIST_PUSH(&result->arena, &result->levels[i].parts, part);
        }
    }
    return mu_job_check(work->builder.job, &result->arena);
}

static bool finish(chain_builder *work, const mu_model *model, size_t first_warning) {
    muster_job *job = work->builder.job;
    muster_chain *chain = work->builder.chain;
    warn_about_chain(work, model, mu_set_screen_heights(chain, work->options.cull_below));
    for (size_t i = first_warning; i < job->warnings.count; i++) {
        const char *warning = mu_arena_string(&chain->arena, job->warnings.items[i]);
        (void)MU_LIST_PUSH(&chain->arena, &chain->warnings, warning);
    }
    return mu_job_check(job, &chain->arena) && assemble(work, model) && mu_progress(job, "measuring", 1);
}

muster_chain *mu_chain_build(muster_job *job, const mu_model *model, const muster_lod_options *options,
                             size_t first_warning) {
    mu_arena arena = mu_job_arena(job);
    muster_chain *chain = MU_NEW(&arena, muster_chain, 1);
    if (!mu_job_check(job, &arena)) {
        return NULL;
    }
    chain->arena = arena;
    chain_builder work = {.builder = {.job = job, .chain = chain}};
    bool ok =
        mu_lod_options_accept(job, options, &work.options) && prepare(&work, model) && build_levels(&work);
    mu_simplifier_destroy(work.builder.simplifier);
    ok = ok && measure_levels(&work) && finish(&work, model, first_warning);
    job->progress_span = 0;
    if (!ok) {
        muster_chain_destroy(chain);
        return NULL;
    }
    return chain;
}

muster_chain *muster_chain_build(muster_job *job, const muster_model *model,
                                 const muster_lod_options *options) {
    if (!mu_require(job, model != NULL, __func__, "a model")) {
        return NULL;
    }
    return mu_chain_build(job, model, options, job->warnings.count);
}

const muster_model *muster_chain_model(const muster_chain *chain) {
    return chain ? chain->result : NULL;
}

void muster_chain_destroy(muster_chain *chain) {
    if (chain) {
        muster_model_destroy(chain->result);
        muster_model_destroy(chain->animated);
        muster_model_destroy(chain->source);
        mu_arena_clear(&chain->arena);
    }
}
