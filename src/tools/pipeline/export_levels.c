#include "base/sized.h"
#include "tools/pipeline/chain_files.h"
#include "tools/support/path.h"

void muster_export_levels_options_init(muster_export_levels_options *options, size_t size) {
    const muster_export_levels_options defaults = {.max_error_mm = INFINITY};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

bool muster_check_levels(muster_job *job, const muster_lod_options *options) {
    return mu_count_planned_levels(job, options) > 0;
}

static bool protect_inputs(muster_job *job, muster_strings paths) {
    for (size_t i = 0; i < paths.count; i++) {
        if (!mu_file_protect(job, paths.items[i])) {
            return false;
        }
    }
    return true;
}

// Whatever can be refused without the chain is refused before it is built.
static muster_chain *build_chain(muster_job *job, const mu_model *model, const mu_chain_files *files) {
    uint32_t level_count = mu_count_planned_levels(job, files->options.lod);
    bool ok = level_count > 0 && protect_inputs(job, files->options.other_inputs) &&
              mu_chain_files_check(job, files, level_count);
    return ok ? mu_chain_build(job, model, files->options.lod, 0) : NULL;
}

static bool is_within_limit(muster_result *result, const muster_chain *chain, float max_error_mm) {
    for (uint32_t i = 0; i < chain->level_count; i++) {
        mu_result_limit_error(result, chain->source->path, i, &chain->levels[i].error, max_error_mm,
                              i == 0 ? "that comes of its four influences per vertex, so allow more error"
                                     : NULL);
    }
    return result->refusal.status == MUSTER_OK;
}

muster_result *muster_export_levels(muster_job *job, const muster_model *model, const char *folder,
                                    const muster_export_levels_options *options) {
    mu_chain_files files = {.folder = folder, .has_report = true};
    muster_export_levels_options *chosen = &files.options;
    muster_export_levels_options_init(chosen, sizeof *chosen);
    if (!MU_SIZED_ACCEPT(muster_export_levels_options, chosen, options, &job->error) ||
        !mu_require(job, model && folder, __func__, "a model and a folder") ||
        !mu_require(job, mu_engine_find(chosen->engine) != NULL, __func__, "a known engine") ||
        !mu_require(job, chosen->max_error_mm >= 0, __func__, "a max_error_mm of zero or more") ||
        !mu_require(job, !chosen->name || (chosen->name[0] && mu_path_name(chosen->name) == chosen->name),
                    __func__, "a name with no folder") ||
        !mu_require(job, mu_strings_are_whole(chosen->other_inputs), __func__, "a path per other input")) {
        return NULL;
    }
    muster_result *result = mu_result_create(job);
    if (!result) {
        return NULL;
    }
    files.stem = chosen->name ? chosen->name : mu_path_stem(&result->outputs.arena, model->path);
    muster_chain *chain = mu_job_check(job, &result->outputs.arena) ? build_chain(job, model, &files) : NULL;
    if (chain) {
        chain->result->lod0_on_node = chosen->lod0_on_node && chosen->engine == MUSTER_ENGINE_GLTF;
    }
    json_t *json = chain ? mu_chain_to_json(chain) : NULL;
    bool ok = chain && (!is_within_limit(result, chain, chosen->max_error_mm) ||
                        mu_chain_files_encode(job, &files, (mu_engine_model){chain->result, chain->bounds},
                                              chain, json, result));
    muster_chain_destroy(chain);
    return mu_result_finish(job, result, ok, json);
}
