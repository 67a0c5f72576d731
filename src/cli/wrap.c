#include "cli/commands.h"

#define MAX_INFLUENCES 8 // as muster_bind_options allows

static void print_form(cli *call, const char *name, const json_t *form) {
    cli_print(call, "%-15s %13.1f mm %13.2f%%", name, cli_number(form, "edge_growth_max_mm"),
              cli_number(form, "poke_through_percent"));
}

static void print_garment(cli *call, const json_t *garment) {
    const json_t *distance = json_object_get(garment, "distance_mm");
    cli_print(call, "Bound %.0f vertices in %.2f s; %.0f were filled in from their neighbours",
              cli_number(garment, "vertices"), cli_number(garment, "binding_seconds"),
              cli_number(garment, "refused_vertices"));
    cli_print(call, "Distance from the body: median %.1f mm, 95%% within %.1f mm, furthest %.1f mm",
              cli_number(distance, "median"), cli_number(distance, "p95"), cli_number(distance, "max"));
    cli_print(call, "%-15s %16s %14s", "In motion", "most edge growth", "poke-through");
    print_form(call, "Live binding", json_object_get(garment, "live"));
    print_form(call, "Fitted weights", json_object_get(garment, "fitted"));
    if (!arguments_has(call->args, "--plain")) {
        print_form(call, "Plain binding", json_object_get(garment, "plain"));
    }
    cli_print(call,
              "With %.0f weights per vertex it is %.2f mm RMS from the live binding, and %.1f mm at most",
              cli_number(garment, "influences"), cli_number(garment, "fitted_rms_mm"),
              cli_number(garment, "fitted_max_mm"));
    if (json_is_string(json_object_get(garment, "suggested_socket"))) {
        cli_print(call, "If it is rigid, a socket on '%s' would serve better",
                  cli_text(garment, "suggested_socket"));
    }
    cli_print_files(call, garment);
}

static cli_status run(cli *call) {
    arguments *args = call->args;
    muster_bind_options bind;
    muster_bind_options_init(&bind, sizeof bind);
    bind.plain = arguments_has(args, "--plain");
    muster_export_garment_options chosen;
    muster_export_garment_options_init(&chosen, sizeof chosen);
    chosen.bind = &bind;
    chosen.report = !arguments_has(args, "--no-report");
    const char *path = cli_output(call);
    if (!path || !arguments_count(args, "--influences", 1, MAX_INFLUENCES, &bind.influences) ||
        !cli_check_extension(call, path, ".muster, " CLI_MODEL_EXTENSIONS)) {
        return CLI_BAD_USAGE;
    }
    muster_model *body = cli_load_model(call, args->operands.items[0], true);
    muster_model *garment = body ? cli_load_model(call, args->operands.items[1], false) : NULL;
    muster_result *result = garment ? muster_export_garment(call->job, body, garment, path, &chosen) : NULL;
    muster_model_destroy(garment);
    muster_model_destroy(body);
    return cli_finish(call, result, print_garment);
}

static const option options[] = {
    {"--output", "FILE", ".muster: the binding; .glb, .gltf or .fbx: the garment with fitted weights"},
    {"--plain", NULL, "bind to the closest triangle, and mend nothing"},
    {"--influences", "N", "fitted weights per vertex, 1 to 8 (default 4)"},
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
