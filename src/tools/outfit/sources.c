#include "tools/outfit/sources.h"

#include "muster/lod.h"
#include "tools/image/codec.h"
#include "tools/support/file.h"
#include "tools/support/names.h"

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

const mu_model *mu_wardrobe_sources_load(muster_job *job, mu_wardrobe_sources *sources, const char *path,
                                         mu_origin origin) {
    size_t known = mu_names_find(MU_NAMES("file", sources->files.items, sources->files.count), path);
    if (known < sources->files.count) {
        return sources->files.items[known].model;
    }
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    options.allow_outside_files = sources->allow_outside_files;
    mu_source_file file = {path, load_model(job, sources, path, origin, &options)};
    if (file.model) {
        (void)MU_LIST_PUSH(&sources->arena, &sources->files, file);
    }
    return file.model && mu_job_check(job, &sources->arena) ? file.model : NULL;
}

const mu_model **mu_wardrobe_sources_load_parts(muster_job *job, mu_wardrobe_sources *sources,
                                                const mu_wardrobe *wardrobe,
                                                const muster_load_options *load) {
    const mu_wardrobe_part *parts = wardrobe->parts.items;
    const mu_model **models = MU_NEW(&sources->arena, const mu_model *, wardrobe->parts.count);
    bool done = mu_job_check(job, &sources->arena) &&
                (sources->allow_outside_files || mu_wardrobe_check_links(job, wardrobe));
    for (size_t i = 0; done && i < wardrobe->parts.count; i++) {
        if (!mu_wardrobe_part_has_model(&parts[i])) {
            continue;
        }
        models[i] = i == MU_BODY ? load_model(job, sources, parts[i].path, parts[i].origin, load)
                                 : mu_wardrobe_sources_load(job, sources, parts[i].path, parts[i].origin);
        done = models[i] != NULL;
    }
    return done ? models : NULL;
}

bool mu_wardrobe_read_image(muster_job *job, mu_arena *arena, mu_origin origin, const char *path,
                            mu_bytes *bytes, mu_pixels *pixels) {
    if (!mu_file_read(job, arena, path, bytes)) {
        return MU_JOB_FAIL(job, job->error.status, "%s: %s", origin, job->error.message);
    }
    return !pixels ||
           (mu_image_decode(job, arena, *bytes, pixels) &&
            (pixels->rgba || MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                                         "%s: cannot decode %s; save it as PNG or JPEG", origin, path)));
}

void mu_wardrobe_sources_release(mu_wardrobe_sources *sources) {
    muster_chain_destroy(sources->chain);
    for (size_t i = 0; i < sources->models.count; i++) {
        muster_model_destroy(sources->models.items[i]);
    }
    mu_arena_clear(&sources->arena);
}
