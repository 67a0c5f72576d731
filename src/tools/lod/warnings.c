// What a chain's user should know or act on.
#include "tools/lod/chain_builder.h"

#define REST_ERROR_RATIO 3 // times the worst error in motion
#define REST_ERROR_PIXELS 8

static void warn_about_locks(const mu_chain_builder *work, uint32_t number, double asked) {
    size_t triangles = work->chain->levels[number].counts.triangles;
    if (work->options.locked.count > 0 && (double)triangles > asked + 1) {
        mu_warn(work->job,
                "%s: LOD%u has %zu triangles, more than '%s' allows, to hold its locked vertices; lock fewer",
                work->chain->source->path, number, triangles, work->level_plans[number]->spec.text);
    }
}

static void warn_about_request(const mu_chain_builder *work, uint32_t number) {
    muster_job *job = work->job;
    const char *path = work->chain->source->path;
    const mu_chain_level *levels = work->chain->levels;
    const mu_chain_level *level = &levels[number];
    const mu_level_spec *spec = &work->level_plans[number]->spec;
    bool is_counted = spec->unit == MU_SIZE_RATIO || spec->unit == MU_SIZE_TRIANGLES;
    double triangles = spec->size * (spec->unit == MU_SIZE_RATIO ? (double)levels[0].counts.triangles : 1);
    if (spec->unit == MU_SIZE_PIXELS && level->pictures.good_to < floor(spec->size)) {
        mu_warn(job, "%s: LOD%u looks right only up to %.0f px, not %.0f, even at %zu triangles; %s", path,
                number, level->pictures.good_to, spec->size, level->counts.triangles,
                spec->merges ? "keep its materials with +separate, or allow it more influences or bones"
                             : "allow it more influences or bones");
    } else if (spec->unit == MU_SIZE_ERROR && level->error.all_frames_max > spec->size / 1000) {
        mu_warn(job, "%s: LOD%u misses '%s' even at %zu triangles; allow it more error, influences or bones",
                path, number, spec->text, level->counts.triangles);
    } else if (is_counted && triangles >= (double)levels[number - 1].counts.triangles) {
        mu_warn(job, "%s: LOD%u has %zu triangles, fewer than '%s' allows, so as to be smaller than LOD%u",
                path, number, level->counts.triangles, spec->text, number - 1);
    }
    warn_about_locks(work, number, is_counted ? triangles : INFINITY);
    if (spec->bone_limit && level->counts.bones > spec->bone_limit) {
        mu_warn(job,
                "%s: LOD%u has %u bones, not %u, since roots, kept bones and rigid meshes stay; ask for more",
                path, number, level->counts.bones, spec->bone_limit);
    }
}

// Switch heights go by the clips. That misleads only if the rest pose is far worse, and only if the game
// shows it.
static void warn_about_rest(const mu_chain_builder *work, uint32_t number) {
    const muster_chain *chain = work->chain;
    const mu_measurement *error = &chain->levels[number].error;
    float pixels = number > 0 ? chain->levels[number - 1].screen_height * chain->screen_pixels : 0;
    float shown = error->rest.max / mu_bounds_size(chain->bounds) * pixels;
    if (error->rest.max > REST_ERROR_RATIO * error->all_frames_max &&
        shown > REST_ERROR_PIXELS * chain->pixel_budget) {
        mu_warn(work->job,
                "%s: LOD%u is %.0f mm off at rest, %.0f pixels where it starts, since a dropped bone holds "
                "the pose that the clips give it; if the game shows the rest pose, name that bone in --keep",
                chain->source->path, number, 1000 * error->rest.max, shown);
    }
}

static void warn_about_level(const mu_chain_builder *work, uint32_t number) {
    const muster_chain *chain = work->chain;
    const mu_chain_level *level = &chain->levels[number];
    warn_about_rest(work, number);
    if (level->weights == MU_WEIGHTS_CUT && level->cut.training.rms < level->fitted.training.rms) {
        mu_warn(work->job, "%s: LOD%u uses the plain cut of the weights, which beat the fit in training",
                chain->source->path, number);
    }
    if (number > 0) {
        warn_about_request(work, number);
    }
}

void mu_warn_about_chain(const mu_chain_builder *work, const mu_model *model, uint32_t early_level) {
    muster_job *job = work->job;
    if (model->level_count > 1) {
        mu_warn(job, "%s: already has levels; the new chain starts from its LOD0 and replaces the others",
                model->path);
    }
    if (work->has_other_topology) {
        mu_warn(job, "%s: its lines and points are in LOD0 alone", model->path);
    }
    for (uint32_t number = 0; number < work->chain->level_count; number++) {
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
