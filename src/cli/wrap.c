#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/json.h"

#include "tools/io/load_save.h"
#include "tools/pipeline/garment_report.h"
#include "tools/simplify/simplify.h"
#include "tools/support/path.h"

#include <string.h>

enum {
    POKE_INTERVAL = 4
};

static void print_form(cli *call, const char *name, const mu_form_quality *form) {
    cli_print(call, "%-15s %13.1f mm %13.2f%%", name, 1000 * form->growth.value, 100 * form->poke_share);
}

static void print_figures(cli *call, const mu_garment_fit *fit, const mu_garment_quality *quality) {
    const mu_level_binding *binding = &fit->binding;
    const mu_form_quality *fitted = &quality->forms[MU_FORM_FITTED];
    cli_print(call, "Bound %u vertices in %.2f s; %u were filled in from their neighbours",
              binding->packed.vertex_count, fit->binding_seconds, binding->rejected_count);
    cli_print(call, "Distance from the body: median %.1f mm, 95%% within %.1f mm, furthest %.1f mm",
              1000 * quality->distance_median, 1000 * quality->distance_p95, 1000 * quality->distance_max);
    cli_print(call, "%-15s %16s %14s", "In motion", "most edge growth", "poke-through");
    print_form(call, "Live binding", &quality->forms[MU_FORM_LIVE]);
    print_form(call, "Fitted weights", fitted);
    if (!fit->options.plain) {
        print_form(call, "Plain binding", &quality->forms[MU_FORM_PLAIN]);
    }
    cli_print(call, "With %u weights a vertex it is %.2f mm RMS from the live binding, and %.1f mm at most",
              fit->options.influences, 1000 * fitted->reference_rms, 1000 * fitted->reference_max.value);
    if (quality->socket_node != MU_NONE) {
        cli_print(call, "If it is rigid, a socket on '%s' would serve better",
                  fit->garment->nodes.items[quality->socket_node].name);
    }
}

static cli_status print_result(cli *call, const mu_garment_fit *fit, const mu_garment_quality *quality,
                               const mu_outputs *outputs) {
    if (!call->json) {
        print_figures(call, fit, quality);
        for (size_t i = 0; i < outputs->files.count; i++) {
            cli_print(call, "Wrote %s", outputs->files.items[i].path);
        }
        return CLI_DONE;
    }
    json_t *files = json_array();
    for (size_t i = 0; i < outputs->files.count; i++) {
        cli_json_append(&files, cli_json_text(call, outputs->files.items[i].path));
    }
    json_t *result = mu_wrap_json(fit, quality);
    json_t *more = json_pack("{sf so so}", "binding_seconds", round(1000 * fit->binding_seconds) / 1000,
                             "files", files, "warnings", cli_json_warnings(call));
    if (json_object_update_new(result, more) != 0) {
        json_decref(result);
        result = NULL;
    }
    return cli_print_json(call, result);
}

static bool add_report(mu_garment_fit *fit, const mu_garment_quality *quality, const char *path,
                       mu_outputs *outputs) {
    int stem_length = (int)(strlen(path) - strlen(mu_path_extension(path)));
    const char *page_path = mu_arena_format(&outputs->arena, "%.*s.wrap.html", stem_length, path);
    mu_bytes html;
    return mu_wrap_page(fit, quality, &outputs->arena, &html) &&
           mu_outputs_add(fit->job, outputs, page_path, html);
}

static bool add_garment(mu_garment_fit *fit, const char *path, mu_outputs *outputs) {
    if (!mu_path_has_extension(path, ".muster")) {
        return mu_model_encode(fit->job, fit->garment, path, outputs);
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

static cli_status wrap(cli *call, const mu_model *body, const mu_model *garment,
                       const muster_bind_options *options, const char *path) {
    mu_garment_fit fit;
    mu_garment_quality quality;
    mu_outputs outputs = mu_outputs_make(call->job);
    bool ok = mu_garment_fit_init(call->job, body, garment, options, &fit);
    mu_garment_quality_request request = {fit.body.training.frames.measuring, POKE_INTERVAL, NULL};
    ok = ok && mu_garment_measure(&fit, &request, &quality) && add_garment(&fit, path, &outputs) &&
         (cli_has(call, "--no-report") || add_report(&fit, &quality, path, &outputs)) &&
         mu_outputs_commit(call->job, &outputs);
    cli_status status = ok ? print_result(call, &fit, &quality, &outputs) : cli_fail(call);
    mu_arena_clear(&outputs.arena);
    mu_garment_fit_release(&fit);
    return status;
}

static cli_status run(cli *call) {
    const char *path;
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.plain = cli_has(call, "--plain");
    if (!cli_required(call, "--output", &path) ||
        !cli_count(call, "--influences", 1, MU_MAX_LEVEL_INFLUENCES, &options.influences)) {
        return CLI_BAD_USAGE;
    }
    if (!mu_model_can_write(path) && !mu_path_has_extension(path, ".muster")) {
        return cli_usage_error(call, "the output '%s' must end in .muster, .glb, .gltf or .fbx", path);
    }
    mu_model *body = cli_load_model(call, call->operands.items[0]);
    mu_model *garment = body ? cli_load_model_alone(call, call->operands.items[1]) : NULL;
    cli_status status = garment ? wrap(call, body, garment, &options, path) : cli_fail(call);
    muster_model_destroy(garment);
    muster_model_destroy(body);
    return status;
}

static const cli_option options[] = {
    {"--output", "FILE", ".muster: the binding; .glb, .gltf or .fbx: the garment with fitted weights"},
    {"--plain", NULL, "bind to the closest triangle, and mend nothing"},
    {"--influences", "N", "fitted weights a vertex, 1 to 8 (default 4)"},
    {"--no-report", NULL, "do not write <output>.wrap.html"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_wrap = {
    .name = "wrap",
    .usage = "BODY GARMENT -o OUT [OPTIONS]",
    .summary = "Make a garment with no weights follow a body.\nModel the garment over the body's rest pose.",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
