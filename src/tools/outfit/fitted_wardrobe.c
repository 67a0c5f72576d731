#include "tools/outfit/fitting.h"

#include "tools/outfit/preflight.h"

bool mu_fitted_wardrobe_fit(muster_job *job, mu_fitted_wardrobe *fitted) {
    const mu_model *const *models = fitted->part_models;
    mu_wardrobe_assembly assembly;
    bool synthetic = false;
    mu_frames frames;
    if (!mu_assembly_init(job, fitted->wardrobe, &fitted->sources, models, &assembly) ||
        !mu_add_synthetic_motion(job, assembly.model, &synthetic) ||
        !mu_frames_choose(job, &fitted->sources.arena, assembly.model, MU_TRAINING_POSES, &frames) ||
        !mu_assembly_match_levels(job, &assembly, frames.training) ||
        !mu_wardrobe_merge_levels(job, &assembly, fitted) ||
        !mu_wardrobe_mark(job, fitted, frames.training)) {
        return false;
    }
    if (synthetic) {
        mu_warn(job, "%s: has no clips, so covered skin was found in synthetic poses; add some with --clips",
                assembly.body->path);
        fitted->model->clips.count = 0;
    }
    return mu_wardrobe_add_variants(job, fitted) && mu_wardrobe_add_dyes(job, fitted) &&
           mu_wardrobe_make_atlas(job, fitted) &&
           (!fitted->wardrobe->auto_levels || mu_wardrobe_add_far_levels(job, fitted));
}

bool mu_fitted_wardrobe_open(muster_job *job, const mu_wardrobe *wardrobe, const muster_load_options *load,
                             mu_fitted_wardrobe *fitted) {
    *fitted = (mu_fitted_wardrobe){.wardrobe = wardrobe, .sources.arena = mu_job_arena(job)};
    fitted->sources.allow_outside_files = load && load->allow_outside_files;
    fitted->part_models = mu_wardrobe_sources_load_parts(job, &fitted->sources, wardrobe, load);
    return fitted->part_models && mu_preflight_names(job, wardrobe, fitted->part_models);
}

bool mu_fitted_wardrobe_load(muster_job *job, const mu_wardrobe *wardrobe, const muster_load_options *load,
                             mu_fitted_wardrobe *fitted) {
    return mu_fitted_wardrobe_open(job, wardrobe, load, fitted) && mu_fitted_wardrobe_fit(job, fitted);
}

void mu_fitted_wardrobe_release(mu_fitted_wardrobe *fitted) {
    muster_model_destroy(fitted->model);
    mu_wardrobe_sources_release(&fitted->sources);
    *fitted = (mu_fitted_wardrobe){0};
}
