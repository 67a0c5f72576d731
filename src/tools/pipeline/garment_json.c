#include "tools/pipeline/garment_report.h"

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

json_t *mu_wrap_json(const mu_garment_fit *fit, const mu_garment_quality *quality) {
    const mu_binding *binding = &fit->binding.packed;
    const mu_form_quality *fitted = &quality->forms[MU_FORM_FITTED];
    const mu_node *nodes = fit->garment->nodes.items;
    json_t *distance =
        json_pack("{sf sf sf}", "median", millimetres(quality->distance_median), "p95",
                  millimetres(quality->distance_p95), "max", millimetres(quality->distance_max));
    return json_pack("{ss sI sI sf sI so so so so sf sf ss?}", "mode",
                     fit->options.plain ? "plain" : "default", "vertices", (json_int_t)binding->vertex_count,
                     "refused_vertices", (json_int_t)fit->binding.rejected_count, "binding_bytes_per_vertex",
                     round(100.0 * (double)mu_binding_bytes(binding) / binding->vertex_count) / 100,
                     "influences", (json_int_t)fit->options.influences, "distance_mm", distance, "live",
                     form_json(fit, &quality->forms[MU_FORM_LIVE]), "fitted", form_json(fit, fitted), "plain",
                     form_json(fit, &quality->forms[MU_FORM_PLAIN]), "fitted_rms_mm",
                     millimetres(fitted->reference_rms), "fitted_max_mm",
                     millimetres(fitted->reference_max.value), "suggested_socket",
                     quality->socket_node == MU_NONE ? NULL : nodes[quality->socket_node].name);
}
