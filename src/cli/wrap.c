#include "cli/commands.h"

#include <string.h>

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
    if (strcmp(cli_text(garment, "pose"), "bind") == 0) {
        cli_print(call, "It was modelled over the bind pose");
    }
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

static bool read_pose(arguments *args, muster_garment_pose *pose) {
    static const choice choices[] = {{"auto", MUSTER_GARMENT_POSE_AUTO},
                                     {"rest", MUSTER_GARMENT_POSE_REST},
                                     {"bind", MUSTER_GARMENT_POSE_BIND},
                                     {0}};
    int chosen = (int)*pose;
    bool ok = arguments_choice(args, "--pose", choices, &chosen);
    *pose = (muster_garment_pose)chosen;
    return ok;
}

static bool read_bind_options(arguments *args, muster_bind_options *bind) {
    muster_bind_options_init(bind, sizeof *bind);
    bind->plain = arguments_has(args, "--plain");
    bind->meshes = arguments_values(args, "--mesh");
    bind->excluded_meshes = arguments_values(args, "--exclude-mesh");
    bind->excluded_body_meshes = arguments_values(args, "--exclude-body-mesh");
    bind->excluded_bones = arguments_values(args, "--exclude-bone");
    bind->rigid = arguments_values(args, "--rigid");
    bind->keep_weights = arguments_values(args, "--keep-weights");
    return read_pose(args, &bind->pose) && cli_read_textures(args, &bind->textures) &&
           arguments_count(args, "--influences", 1, MAX_INFLUENCES, &bind->influences);
}

static cli_status run(cli *call) {
    arguments *args = call->args;
    muster_bind_options bind;
    muster_export_garment_options chosen;
    muster_export_garment_options_init(&chosen, sizeof chosen);
    chosen.bind = &bind;
    chosen.report = !arguments_has(args, "--no-report");
    const char *path = cli_output(call);
    if (!path || !read_bind_options(args, &bind) ||
        !cli_check_extension(call, path, ".muster, " CLI_MODEL_EXTENSIONS)) {
        return CLI_BAD_USAGE;
    }
    // The body, the garment, the body that it was made for, and what is worn beneath.
    const char *named[] = {args->operands.items[0], args->operands.items[1],
                           arguments_value(args, "--made-for")};
    muster_strings over = arguments_values(args, "--over");
    size_t count = COUNT(named) + over.count;
    muster_model **models = arguments_allocate(args, count, sizeof *models);
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++) {
        const char *file = i < COUNT(named) ? named[i] : over.items[i - COUNT(named)];
        models[i] = file ? cli_load_model(call, file, i == 0) : NULL;
        loaded = models[i] || !file;
    }
    bind.made_for = models[2];
    bind.over = (const muster_model *const *)models + COUNT(named);
    bind.over_count = over.count;
    muster_result *result =
        loaded ? muster_export_garment(call->job, models[0], models[1], path, &chosen) : NULL;
    for (size_t i = 0; i < count; i++) {
        muster_model_destroy(models[i]);
    }
    return cli_finish(call, result, print_garment);
}

static const option options[] = {
    {"--output", "FILE", ".muster: the binding; .glb, .gltf or .fbx: the garment with fitted weights"},
    {"--pose", "POSE", "the body's pose that it was modelled over: rest, bind or auto (the default)"},
    {"--made-for", "BODY", "refit it from this other body, which it was modelled over"},
    {"--over", "FILE", "a garment that is worn beneath it; may be repeated"},
    {"--mesh", "NAME", "wrap only the garment's meshes that match; may be repeated, like those below"},
    {"--exclude-mesh", "NAME", "leave out the garment's meshes that match"},
    {"--exclude-body-mesh", "NAME", "do not bind to the body's meshes that match"},
    {"--exclude-bone", "NAME", "take no weight from the bones that match; NAME+ includes those below"},
    {"--rigid", "REGION", "move each piece as one: a mesh, material, attribute, box:X,Y,Z,X,Y,Z or all"},
    {"--keep-weights", "REGION", "keep the garment's own skin weights there"},
    {"--plain", NULL, "bind to the closest triangle, and mend nothing"},
    {"--influences", "N", "fitted weights per vertex, 1 to 8 (default 4)"},
    CLI_TEXTURES_OPTION,
    {"--no-report", NULL, "do not write <output>.wrap.html"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_wrap = {
    .name = "wrap",
    .usage = "BODY GARMENT -o OUT [OPTIONS]",
    .summary = "Make a garment with no weights follow a body.\nModel the garment over the body's rest pose "
               "or its bind pose.",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
