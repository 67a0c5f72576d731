#include "tools/lod/selection.h"

#include "tools/io/common/mesh_choice.h"
#include "tools/model/name_match.h"
#include "tools/model/training_poses.h"
#include "tools/support/text.h"

#include <string.h>

#define LONGEST_FRAME 0.043F // seconds, at 24 frames a second

// A mesh or a clip, which goes by either name.
typedef struct named_item {
    const char *name;
    const char *other_name;
    bool chosen;
} named_item;

typedef struct name_filter {
    const char *path;
    const char *noun; // "mesh"
    named_item *items;
    size_t count;
} name_filter;

bool mu_number_nameless_clips(mu_model *model) {
    for (size_t i = 0; i < model->clips.count; i++) {
        mu_clip *clip = &model->clips.items[i];
        const char *name = clip->name[0] ? clip->name : mu_arena_format(&model->arena, "#%zu", i);
        if (!name) {
            return false;
        }
        clip->name = name;
    }
    return true;
}

static bool mark_matches(muster_job *job, const name_filter *filter, const char *wanted, bool chosen) {
    const char *nearest = NULL;
    bool found = false;
    for (named_item *item = filter->items; item < filter->items + filter->count; item++) {
        if (mu_name_fits(item->name, wanted) || mu_name_fits(item->other_name, wanted)) {
            item->chosen = chosen;
            found = true;
        } else if (!nearest || mu_text_distance(item->name, wanted) < mu_text_distance(nearest, wanted)) {
            nearest = item->name;
        }
    }
    if (!found && !nearest) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                           "%s: has no %s at all, so not '%s' either; leave it out", filter->path,
                           filter->noun, wanted);
    }
    return found || MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s: no %s matches '%s'; did you mean '%s'?",
                                filter->path, filter->noun, wanted, nearest);
}

static bool apply_filter(muster_job *job, const name_filter *filter, muster_strings included,
                         muster_strings excluded) {
    for (size_t i = 0; i < filter->count; i++) {
        filter->items[i].chosen = included.count == 0;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < included.count; i++) {
        ok = mark_matches(job, filter, included.items[i], true);
    }
    for (size_t i = 0; ok && i < excluded.count; i++) {
        ok = mark_matches(job, filter, excluded.items[i], false);
    }
    return ok;
}

static name_filter filter_of_meshes(mu_arena *arena, const mu_model *model) {
    const mu_part_list *parts = &model->levels[0].parts;
    name_filter filter = {model->path, "mesh", MU_NEW(arena, named_item, parts->count), parts->count};
    for (size_t i = 0; filter.items && i < filter.count; i++) {
        filter.items[i].name = model->nodes.items[parts->items[i].node].name;
        filter.items[i].other_name = model->meshes.items[parts->items[i].mesh].name;
    }
    return filter;
}

bool mu_flag_parts(muster_job *job, const mu_model *model, const char *wanted, bool *flags) {
    mu_arena scratch = mu_job_arena(job);
    name_filter filter = filter_of_meshes(&scratch, model);
    bool ok = mu_job_check(job, &scratch) && mark_matches(job, &filter, wanted, true);
    for (size_t i = 0; ok && i < filter.count; i++) {
        flags[i] |= filter.items[i].chosen;
    }
    mu_arena_clear(&scratch);
    return ok;
}

static bool select_meshes(muster_job *job, mu_model *view, const muster_lod_options *options) {
    mu_part_list *parts = &view->levels[0].parts;
    name_filter filter = filter_of_meshes(&view->arena, view);
    if (!mu_job_check(job, &view->arena) ||
        !apply_filter(job, &filter, options->meshes, options->excluded_meshes)) {
        return false;
    }
    parts->count = 0;
    for (size_t i = 0; i < filter.count; i++) {
        if (filter.items[i].chosen) {
            parts->items[parts->count++] = parts->items[i];
        }
    }
    return mu_level_triangle_count(view, &view->levels[0]) > 0 ||
           MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: %s", view->path,
                       parts->count < filter.count ? "the chosen meshes have no triangles; exclude fewer"
                                                   : "has no triangles; export the mesh with its faces");
}

static bool select_clips(muster_job *job, mu_model *view, const muster_lod_options *options) {
    name_filter filter = {view->path, "clip", MU_NEW(&view->arena, named_item, view->clips.count),
                          view->clips.count};
    if (!filter.items || !mu_number_nameless_clips(view)) {
        return mu_fail_memory(&job->error);
    }
    for (size_t i = 0; i < filter.count; i++) {
        filter.items[i].name = view->clips.items[i].name;
        filter.items[i].other_name = mu_arena_format(&view->arena, "#%zu", i);
    }
    if (!mu_job_check(job, &view->arena) ||
        !apply_filter(job, &filter, options->clips, options->excluded_clips)) {
        return false;
    }
    view->clips.count = 0;
    for (size_t i = 0; i < filter.count; i++) {
        if (filter.items[i].chosen) {
            view->clips.items[view->clips.count++] = view->clips.items[i];
        }
    }
    return true;
}

// Exporters give a character with no animation one take, which holds its pose for a frame.
static bool has_only_a_pose(const mu_model *model) {
    const mu_clip *clip = model->clips.items;
    return model->clips.count == 1 && model->skins.count > 0 && clip->end - clip->start <= LONGEST_FRAME;
}

mu_model *mu_select_source(muster_job *job, const mu_model *model, const muster_lod_options *options,
                           bool *synthetic) {
    mu_model *view = mu_model_view(job, model);
    if (!view) {
        return NULL;
    }
    view->level_count = 1;
    memset(view->levels + 1, 0, sizeof view->levels - sizeof view->levels[0]);
    bool ok = mu_show_named_meshes(job, options->meshes, options->excluded_meshes, view) &&
              select_meshes(job, view, options) && select_clips(job, view, options);
    bool is_pose = ok && options->clips.count == 0 && has_only_a_pose(view);
    view->clips.count -= is_pose;
    if (!ok || !mu_add_synthetic_motion(job, view, synthetic)) {
        muster_model_destroy(view);
        return NULL;
    }
    if (*synthetic) {
        mu_warn(job,
                "%s: %s, so the motion is synthetic: each joint bends through plausible "
                "angles; add the real clips with --clips",
                model->path, is_pose ? "its only clip holds one pose" : "there is no clip");
    }
    return view;
}
