#include "base/sized.h"
#include "muster/export.h"
#include "tools/io/load_save.h"
#include "tools/pipeline/garment_report.h"
#include "tools/pipeline/result.h"
#include "tools/support/path.h"

#include <string.h>

#define POKE_INTERVAL 4 // poke-through is slow to find, so it is sought in one of so many poses

void muster_export_garment_options_init(muster_export_garment_options *options, size_t size) {
    const muster_export_garment_options defaults = {.report = true};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static double millimetres(float metres) {
    return isfinite(metres) ? round(1e6 * metres) / 1000 : 0;
}

static double percent(float share) {
    return round(1e5 * share) / 1000;
}

static json_t *moment_json(const mu_garment_fit *fit, mu_moment moment) {
    const mu_clip *clips = fit->body_model->clips.items;
    const char *clip = moment.clip == MU_NONE ? NULL : clips[moment.clip].name;
    return json_pack("{ss? sf}", "clip", clip, "time", round(1e4 * moment.time) / 1e4);
}

static json_t *form_json(const mu_garment_fit *fit, const mu_form_quality *form) {
    return json_pack("{sf sf so sf so}", "rest_max_mm", millimetres(form->rest_error), "edge_growth_max_mm",
                     millimetres(form->growth.value), "edge_growth_frame",
                     moment_json(fit, form->growth.moment), "poke_through_percent", percent(form->poke_share),
                     "poke_through_frame", moment_json(fit, form->worst_poke.moment));
}

static json_t *describe(const mu_garment_fit *fit, const mu_garment_quality *quality,
                        const muster_result *result) {
    const mu_binding *binding = &fit->binding.packed;
    const mu_form_quality *fitted = &quality->forms[MU_FORM_FITTED];
    const mu_node *nodes = fit->garment->nodes.items;
    json_t *distance =
        json_pack("{sf sf sf}", "median", millimetres(quality->distance_median), "p95",
                  millimetres(quality->distance_p95), "max", millimetres(quality->distance_max));
    return json_pack(
        "{ss ss sI sI sf sI so so so so sf sf ss? sf so}", "mode", fit->options.plain ? "plain" : "default",
        "pose", fit->pose == MUSTER_GARMENT_POSE_BIND ? "bind" : "rest", "vertices",
        (json_int_t)binding->vertex_count, "refused_vertices", (json_int_t)fit->binding.rejected_count,
        "binding_bytes_per_vertex",
        round(100.0 * (double)mu_binding_bytes(binding) / binding->vertex_count) / 100, "influences",
        (json_int_t)fit->options.influences, "distance_mm", distance, "live",
        form_json(fit, &quality->forms[MU_FORM_LIVE]), "fitted", form_json(fit, fitted), "plain",
        form_json(fit, &quality->forms[MU_FORM_PLAIN]), "fitted_rms_mm", millimetres(fitted->reference_rms),
        "fitted_max_mm", millimetres(fitted->reference_max.value), "suggested_socket",
        quality->socket_node == MU_NONE ? NULL : nodes[quality->socket_node].name, "binding_seconds",
        round(1000 * fit->binding_seconds) / 1000, "files", mu_result_paths(result));
}

static bool add_report(mu_garment_fit *fit, const mu_garment_quality *quality, const char *path,
                       mu_outputs *outputs) {
    int stem_length = (int)(strlen(path) - strlen(mu_path_extension(path)));
    const char *page_path = mu_arena_format(&outputs->arena, "%.*s.wrap.html", stem_length, path);
    mu_bytes html;
    return mu_garment_report(fit, quality, &outputs->arena, &html) &&
           mu_outputs_add(fit->job, outputs, page_path, html);
}

static bool add_garment(mu_garment_fit *fit, const char *path, mu_outputs *outputs) {
    if (fit->use != MU_FIT_LIVE) {
        mu_model *view = mu_model_view(fit->job, fit->garment);
        bool ok = view && mu_garment_match_levels(fit, view) && mu_garment_restore_rest(fit, view) &&
                  mu_model_encode(fit->job, view, path, outputs);
        muster_model_destroy(view);
        return ok;
    }
    muster_baked *baked = mu_garment_fit_bake(fit);
    if (!baked) {
        return false;
    }
    mu_bytes bytes;
    const void *data = muster_baked_data(baked, &bytes.size);
    bytes.data = MU_COPY(&outputs->arena, uint8_t, data, bytes.size);
    muster_baked_destroy(baked);
    return mu_outputs_add(fit->job, outputs, path, bytes);
}

muster_result *muster_export_garment(muster_job *job, const muster_model *body, const muster_model *garment,
                                     const char *path, const muster_export_garment_options *options) {
    muster_export_garment_options chosen;
    muster_export_garment_options_init(&chosen, sizeof chosen);
    if (!MU_SIZED_ACCEPT(muster_export_garment_options, &chosen, options, &job->error) ||
        !mu_require(job, body && garment, __func__, "a body and a garment") ||
        !mu_require(job, path && (mu_model_can_write(path) || mu_path_has_extension(path, ".muster")),
                    __func__, "a path that ends in .muster, .glb, .gltf or .fbx")) {
        return NULL;
    }
    mu_garment_fit fit;
    mu_garment_quality quality;
    mu_garment_use use = mu_path_has_extension(path, ".muster") ? MU_FIT_LIVE : MU_FIT_MODEL;
    bool is_fitted = mu_garment_fit_init_for(use, job, body, garment, chosen.bind, &fit);
    muster_result *result = is_fitted ? mu_result_create(job) : NULL;
    mu_garment_quality_request request = {fit.body.training.frames.measuring, POKE_INTERVAL, NULL};
    bool ok = result && mu_garment_measure(&fit, &request, &quality) &&
              add_garment(&fit, path, &result->outputs) &&
              (!chosen.report || add_report(&fit, &quality, path, &result->outputs));
    json_t *json = ok ? describe(&fit, &quality, result) : NULL;
    mu_garment_fit_release(&fit);
    return mu_result_finish(job, result, ok, json);
}
