#include "tools/outfit/sources.h"

#include "muster/lod.h"

#include <string.h>

bool mu_wardrobe_sources_keep(muster_job *job, mu_wardrobe_sources *sources, mu_model *model) {
    if (!model) {
        return false;
    }
    if (!MU_LIST_PUSH(&sources->arena, &sources->models, model)) {
        muster_model_destroy(model);
        return mu_fail_memory(&job->error);
    }
    return true;
}

static mu_model *load_model(muster_job *job, mu_wardrobe_sources *sources, const char *path, mu_origin origin,
                            const muster_load_options *options) {
    mu_model *model = muster_model_load(job, path, options);
    if (!model && strcmp(origin, path) != 0) {
        mu_error_set(&job->error, job->error.status, "%s: %s", origin, job->error.message);
    }
    return mu_wardrobe_sources_keep(job, sources, model) ? model : NULL;
}

mu_model *mu_wardrobe_sources_load(muster_job *job, mu_wardrobe_sources *sources, const char *path,
                                   mu_origin origin) {
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    options.allow_outside_files = sources->allow_outside_files;
    return load_model(job, sources, path, origin, &options);
}

// Parts that come from one file share its model.
static const mu_model *load_part(muster_job *job, mu_wardrobe_sources *sources, const mu_wardrobe_part *parts,
                                 const mu_model *const *models, size_t index) {
    for (size_t i = MU_BODY + 1; i < index; i++) {
        if (strcmp(parts[i].path, parts[index].path) == 0) {
            return models[i];
        }
    }
    return mu_wardrobe_sources_load(job, sources, parts[index].path, parts[index].origin);
}

const mu_model **mu_wardrobe_sources_load_parts(muster_job *job, mu_wardrobe_sources *sources,
                                                const mu_wardrobe *wardrobe,
                                                const muster_load_options *load) {
    const mu_wardrobe_part *parts = wardrobe->parts.items;
    const mu_model **models = MU_NEW(&sources->arena, const mu_model *, wardrobe->parts.count);
    bool done = mu_job_check(job, &sources->arena) &&
                (sources->allow_outside_files || mu_wardrobe_check_links(job, wardrobe));
    for (size_t i = 0; done && i < wardrobe->parts.count; i++) {
        models[i] = i == MU_BODY ? load_model(job, sources, parts[i].path, parts[i].origin, load)
                                 : load_part(job, sources, parts, models, i);
        done = models[i] != NULL;
    }
    return done ? models : NULL;
}

void mu_wardrobe_sources_release(mu_wardrobe_sources *sources) {
    muster_chain_destroy(sources->chain);
    for (size_t i = 0; i < sources->models.count; i++) {
        muster_model_destroy(sources->models.items[i]);
    }
    mu_arena_clear(&sources->arena);
}
