#include "tools/lod/chain.h"

#include "base/assert.h"
#include "base/sized.h"
#include "tools/lod/chain_builder.h"
#include "tools/lod/selection.h"
#include "tools/support/arguments.h"

#include <stdio.h>
#include <string.h>

#define PREPARING_PROGRESS 0.01F // of the progress
#define BUILDING_PROGRESS 0.75F  // of the progress; measuring has the rest
#define QUICK_CEILING 2          // times a level's size: the largest that a quick chain tries it at
#define UNREADABLE                                                                                           \
    "the texture of material '%s' cannot be read; embed it as PNG or JPEG, with its coordinates"

void muster_lod_options_init(muster_lod_options *options, size_t size) {
    const muster_lod_options defaults = {.rounds = 2,
                                         .keep_morphs = true,
                                         .pixel_budget = 1,
                                         .screen_pixels = 1080,
                                         .cull_below = 0.01F,
                                         .cull_below_pixels = 2};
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
    } lists[] = {{"levels", options->levels},
                 {"kept_bones", options->kept_bones},
                 {"meshes", options->meshes},
                 {"excluded_meshes", options->excluded_meshes},
                 {"clips", options->clips},
                 {"excluded_clips", options->excluded_clips},
                 {"importance", options->importance},
                 {"locked", options->locked},
                 {"dropped_meshes", options->dropped_meshes},
                 {"switch_heights", options->switch_heights}};
    for (size_t i = 0; i < MU_COUNT(lists); i++) {
        if (!mu_strings_are_whole(lists[i].strings)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                               "a muster_lod_options needs a text in each entry of its %s", lists[i].name);
        }
    }
    return true;
}

uint32_t mu_count_planned_levels(muster_job *job, const muster_lod_options *options) {
    mu_arena scratch = mu_job_arena(job);
    mu_chain_builder work = {.job = job};
    muster_switch_rule switch_by;
    bool ok =
        mu_lod_options_accept(job, options, &work.options) && mu_plan_levels(&work, &scratch, &switch_by);
    mu_arena_clear(&scratch);
    return ok ? work.plan_count + 1 : 0;
}

static bool begin_stage(muster_job *job, const char *stage, float start, float span) {
    job->progress_start = start;
    job->progress_span = span;
    return mu_progress(job, stage, 0);
}

static bool inspect_source(mu_chain_builder *work) {
    muster_job *job = work->job;
    const mu_model *source = work->chain->source;
    mu_arena scratch = mu_job_arena(job);
    mu_posed_mesh rest;
    bool ok = mu_posed_mesh_init(job, &scratch, source, &source->levels[0], 0, &rest);
    if (ok) {
        work->chain->bounds = mu_posed_mesh_bounds(&rest);
        size_t primitive_count = 0;
        for (size_t i = 0; i < source->levels[0].parts.count; i++) {
            primitive_count += source->meshes.items[source->levels[0].parts.items[i].mesh].primitive_count;
        }
        work->has_other_topology = primitive_count > rest.surface.submesh_count;
        for (uint32_t i = 0; i < rest.surface.submesh_count; i++) {
            work->has_groups = work->has_groups || rest.surface.submeshes[i].part.group != 0;
        }
    }
    mu_arena_clear(&scratch);
    return ok && (mu_bounds_size(work->chain->bounds) > 0 ||
                  MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                              "%s: has no size in its rest pose; check the scale of its root", source->path));
}

// A kept node counts too, since the game may move it.
static bool *flag_moving_nodes(mu_arena *arena, const mu_model *model, const bool *kept) {
    bool *moves = MU_COPY(arena, bool, kept, model->nodes.count);
    for (const mu_clip *clip = model->clips.items; moves && clip < model->clips.items + model->clips.count;
         clip++) {
        for (uint32_t i = 0; i < clip->channel_count; i++) {
            moves[clip->channels[i].node] |= clip->channels[i].target != MU_MORPH_WEIGHTS;
        }
    }
    return moves;
}

static bool add_made_up_motion(muster_job *job, muster_chain *chain) {
    mu_moments real = chain->frames.training;
    mu_moments *all = &chain->shaping_frames.training;
    chain->shaping_frames = chain->frames;
    all->items = MU_NEW(&chain->arena, mu_moment, real.count + MU_MADE_UP_POSES);
    if (!mu_job_check(job, &chain->arena) || !mu_add_made_up_motion(job, chain->animated, &chain->made_up)) {
        return false;
    }
    memcpy(all->items, real.items, real.count * sizeof *real.items);
    memcpy(all->items + real.count, chain->made_up.poses.items,
           chain->made_up.poses.count * sizeof *real.items);
    all->count += chain->made_up.poses.count;
    chain->shaping_frames.made_up_count = chain->made_up.poses.count;
    return true;
}

static bool prepare(mu_chain_builder *work, const mu_model *model) {
    muster_job *job = work->job;
    muster_chain *chain = work->chain;
    if (!mu_plan_levels(work, &chain->arena, &chain->switch_by) ||
        !begin_stage(job, "choosing poses", 0, PREPARING_PROGRESS)) {
        return false;
    }
    chain->pixel_budget = work->options.pixel_budget;
    chain->screen_pixels = work->options.screen_pixels;
    chain->has_own_heights = work->plans[0].start > 0;
    chain->source = mu_select_source(job, model, &work->options, &chain->synthetic);
    chain->animated = chain->source ? mu_model_view(job, chain->source) : NULL;
    if (!chain->animated || !inspect_source(work) || !mu_resolve_plans(work)) {
        return false;
    }
    chain->moving_nodes = flag_moving_nodes(&chain->arena, model, chain->kept_nodes);
    return mu_frames_choose(job, &chain->arena, chain->source, MU_TRAINING_POSES, &chain->frames) &&
           add_made_up_motion(job, chain) &&
           mu_texture_cache_init(job, &chain->arena, chain->animated, &chain->textures);
}

// Number 0 is LOD0, and then come the plans.
static bool begin_level(const mu_chain_builder *work, mu_reference *reference, uint32_t number) {
    snprintf(reference->stage, sizeof reference->stage, "building LOD%u", work->chain->level_count);
    float span = BUILDING_PROGRESS / ((float)work->plan_count + 0.5F); // LOD0 is quicker
    float start = number ? span * ((float)number - 0.5F) : PREPARING_PROGRESS;
    return begin_stage(work->job, reference->stage, start, number ? span : span / 2 - start);
}

static bool look_at_level(const mu_chain_builder *work, mu_reference *reference, const mu_built_level *built,
                          mu_chain_level *level) {
    float ceiling = MU_USUAL_CEILING;
    if (work->chain->switch_by == MUSTER_SWITCH_BY_PICTURE && level->asked_pixels == 0 && level->asked[0]) {
        ceiling *= 2; // or a level that keeps half the triangles would wait too long
    }
    if (work->has_groups && work->chain->switch_by != MUSTER_SWITCH_BY_PICTURE) {
        return true; // a wardrobe reports no picture figures
    }
    if (work->chain->manner.quick && level->asked_pixels > 0) {
        ceiling = QUICK_CEILING * level->asked_pixels;
    }
    if (work->chain->manner.trusts) {
        level->pictures.good_to = level->asked_pixels > 0 ? level->asked_pixels : ceiling;
        return true;
    }
    if (!level->asked[0] && built->weights == MU_WEIGHTS_SOURCE) {
        level->pictures.good_to = ceiling;
        return true;
    }
    return mu_picture_meter_measure(work->job, &reference->meter,
                                    (mu_picture_candidate){&work->chain->textures, &built->chosen},
                                    level->asked_pixels, ceiling, &level->pictures);
}

static bool build_planned(mu_chain_builder *work, mu_reference *reference, const mu_level_plan *plan,
                          mu_built_level *built) {
    const mu_level_spec *spec = &plan->spec;
    const mu_chain_level *previous = &work->chain->levels[work->chain->level_count - 1];
    mu_simplify_request request = {.influences = spec->influences,
                                   .dropped_nodes = plan->dropped_nodes,
                                   .rounds = work->options.rounds,
                                   .keep_morphs = work->options.keep_morphs};
    bool is_partial = spec->drops_hidden || plan->left_out;
    *built =
        (mu_built_level){.counted = is_partial ? mu_reference_counted(reference, spec->drops_hidden) : NULL};
    if (is_partial && !built->counted) {
        return false;
    }
    return spec->unit == MU_SIZE_PIXELS
               ? mu_build_pixel_level(reference, spec, request, built - 1, previous->pictures.good_to, built)
               : mu_build_level(reference, spec, request, previous->counts, built);
}

static mu_chain_level describe_level(const mu_level_plan *plan, const mu_built_level *built) {
    mu_chain_level level = {
        .asked = "", .counted = built->counted, .counts = built->counts, .weights = built->weights};
    if (plan) {
        level.asked = plan->spec.text;
        level.sized_by_error = plan->spec.unit == MU_SIZE_ERROR;
        level.asked_pixels = plan->spec.unit == MU_SIZE_PIXELS ? (float)plan->spec.size : 0;
        level.seen_alone = plan->spec.drops_hidden;
        level.is_merged = mu_is_merged(built->kind);
        level.is_shell = built->kind == MU_BASE_SHELL;
        level.left_out = plan->left_out;
        level.dropped_nodes = built->dropped_nodes;
    }
    return level;
}

static bool earns_its_place(const mu_chain_builder *work, const mu_level_plan *plan,
                            const mu_chain_level *level) {
    const muster_chain *chain = work->chain;
    const mu_chain_level *previous = level - 1;
    bool saves = (float)level->counts.triangles <= MU_WORTH_A_LEVEL * (float)previous->counts.triangles ||
                 (level->is_merged && !previous->is_merged && previous->counts.draws > 1) ||
                 level->left_out != previous->left_out;
    if (plan->spec.optional &&
        (!saves || (level->pictures.good_to < level->asked_pixels / 2 && !level->is_merged))) {
        return false;
    }
    bool shows = chain->switch_by != MUSTER_SWITCH_BY_PICTURE || plan->start > 0 ||
                 chain->pixel_budget * level->pictures.good_to / chain->screen_pixels > work->cull_below;
    if (!shows && !chain->manner.quick) {
        mu_warn(
            work->job,
            "%s: level '%s' is left out, since it looks wrong even where the character is culled; give it "
            "more triangles, or cull later",
            chain->source->path, plan->spec.text);
    }
    return shows;
}

// A `plan` of NULL is LOD0's. Sets `ends` if no later level can be made either.
static bool add_level(mu_chain_builder *work, mu_reference *reference, const mu_level_plan *plan,
                      bool *ends) {
    muster_chain *chain = work->chain;
    uint32_t number = chain->level_count;
    mu_built_level *built = &work->built[number];
    if (!(plan ? build_planned(work, reference, plan, built) : mu_build_first_level(reference, built))) {
        return false;
    }
    if (plan && built->counts.triangles == 0) {
        *ends = !plan->spec.optional;
        if (*ends) {
            mu_warn(work->job, "%s: the chain ends at LOD%u, since no level can be made smaller than that",
                    chain->source->path, number - 1);
        }
        return true;
    }
    MU_ASSERT(number == 0 || built->counts.triangles <= built[-1].counts.triangles);
    mu_chain_level *level = &chain->levels[number];
    *level = describe_level(plan, built);
    if (!look_at_level(work, reference, built, level)) {
        return false;
    }
    work->level_plans[number] = plan;
    chain->level_count += !plan || earns_its_place(work, plan, level);
    return true;
}

// A texture that cannot be read would be baked as white, and no picture would show it. A wardrobe's
// near levels are baked without it too, so its chains go on.
static bool check_textures(mu_chain_builder *work, const mu_appearance *appearance) {
    const mu_submesh_look *look = appearance->looks;
    while (look < appearance->looks + appearance->surface.submesh_count && !look->lacks_texture) {
        look++;
    }
    bool warned = false;
    for (uint32_t i = 0; look < appearance->looks + appearance->surface.submesh_count && i < work->plan_count;
         i++) {
        mu_level_spec *spec = &work->plans[i].spec;
        const char *path = work->chain->source->path;
        if (strstr(spec->text, "+merge")) {
            return MU_JOB_FAIL(work->job, MUSTER_ERROR_DATA,
                               "%s: level '%s' cannot be baked, since " UNREADABLE, path, spec->text,
                               look->material.name);
        }
        if (spec->unit == MU_SIZE_PIXELS && !warned) {
            mu_warn(work->job,
                    "%s: no level is merged, and pictures are judged untextured, since " UNREADABLE, path,
                    look->material.name);
            warned = true;
        }
        spec->merges = false;
        spec->separate = true;
    }
    return true;
}

static bool build_levels(mu_chain_builder *work) {
    mu_reference reference;
    const bool *left_out = NULL;
    bool ends = false;
    bool ok = mu_reference_init(work->job, work->chain, &work->options, NULL, &reference) &&
              (work->chain->manner.trusts || check_textures(work, &reference.subject.appearance));
    for (uint32_t number = 0; ok && !ends && number <= work->plan_count; number++) {
        const mu_level_plan *plan = number > 0 ? &work->plans[number - 1] : NULL;
        if (plan && plan->left_out != left_out) {
            left_out = plan->left_out;
            mu_reference_clear(&reference);
            ok = mu_reference_init(work->job, work->chain, &work->options, left_out, &reference);
        }
        ok = ok && begin_level(work, &reference, number) && add_level(work, &reference, plan, &ends);
    }
    mu_reference_clear(&reference);
    return ok;
}

static bool finish(mu_chain_builder *work, const mu_model *model, size_t first_warning) {
    muster_job *job = work->job;
    muster_chain *chain = work->chain;
    mu_warn_about_chain(work, model, mu_set_screen_heights(work));
    for (size_t i = first_warning; i < job->warnings.count; i++) {
        const char *warning = mu_arena_string(&chain->arena, job->warnings.items[i]);
        (void)MU_LIST_PUSH(&chain->arena, &chain->warnings, warning);
    }
    return mu_job_check(job, &chain->arena) && mu_assemble_chain(work, model) &&
           mu_progress(job, "measuring", 1);
}

static bool start_chain(muster_job *job, const mu_model *model, const muster_lod_options *options,
                        mu_chain_builder *work) {
    mu_arena arena = mu_job_arena(job);
    *work = (mu_chain_builder){.job = job, .chain = MU_NEW(&arena, muster_chain, 1)};
    if (!mu_job_check(job, &arena)) {
        return false;
    }
    work->chain->arena = arena;
    return mu_lod_options_accept(job, options, &work->options) && prepare(work, model);
}

static muster_chain *end_chain(const mu_chain_builder *work, bool ok) {
    work->job->progress_span = 0;
    if (!ok) {
        muster_chain_destroy(work->chain);
        return NULL;
    }
    return work->chain;
}

muster_chain *mu_chain_build(muster_job *job, const mu_model *model, const muster_lod_options *options,
                             size_t first_warning) {
    mu_chain_builder work;
    bool ok = start_chain(job, model, options, &work) && build_levels(&work) &&
              begin_stage(job, "measuring", BUILDING_PROGRESS, 1 - BUILDING_PROGRESS) &&
              mu_measure_chain(&work) && finish(&work, model, first_warning);
    return end_chain(&work, ok);
}

muster_chain *mu_chain_build_unmeasured(muster_job *job, const mu_model *model,
                                        const muster_lod_options *options, mu_chain_manner manner) {
    // A trusting chain's warnings would speak of levels that the user never sees.
    muster_job_options given = job->options;
    size_t warning_count = job->warnings.count;
    job->options.warn = manner.trusts ? NULL : given.warn;
    mu_chain_builder work;
    bool ok = start_chain(job, model, options, &work);
    for (uint32_t i = 0; ok && i < work.plan_count; i++) {
        MU_ASSERT(work.plans[i].spec.unit == MU_SIZE_PIXELS);
        work.plans[i].spec.optional = manner.optional;
        work.chain->manner = manner;
    }
    ok = ok && build_levels(&work);
    if (ok) {
        (void)mu_set_screen_heights(&work);
    }
    job->options = given;
    job->warnings.count = manner.trusts ? warning_count : job->warnings.count;
    return end_chain(&work, ok && mu_assemble_chain(&work, model));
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
