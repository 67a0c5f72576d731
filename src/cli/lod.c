#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/levels.h"

#define MAX_ROUNDS 64 // this and the next are muster_chain_build()'s limits
#define MAX_CULL_BELOW 0.5F

static bool read_switch_rule(arguments *args, muster_switch_rule *rule) {
    static const choice choices[] = {
        {"picture", MUSTER_SWITCH_BY_PICTURE}, {"distance", MUSTER_SWITCH_BY_DISTANCE}, {0}};
    int chosen = (int)*rule;
    bool ok = arguments_choice(args, "--switch-by", choices, &chosen);
    *rule = (muster_switch_rule)chosen;
    return ok;
}

static bool read_levels(arguments *args, muster_lod_options *lod) {
    static const char *const automatic[] = {"auto"};
    lod->levels = arguments_values(args, "--level");
    if (arguments_has(args, "--auto") && lod->levels.count > 0) {
        return arguments_refuse(args, "--auto is a whole chain; leave out --level, or list every size, as in "
                                      "--level 256px --level 64px");
    }
    lod->levels = arguments_has(args, "--auto") ? (muster_strings){automatic, 1} : lod->levels;
    lod->kept_bones = arguments_values(args, "--keep");
    lod->importance = arguments_values(args, "--importance");
    lod->locked = arguments_values(args, "--lock");
    lod->dropped_meshes = arguments_values(args, "--drop-mesh");
    lod->switch_heights = arguments_values(args, "--switch-at");
    lod->keep_morphs = !arguments_has(args, "--no-morphs");
    if (arguments_has(args, "--cull-below")) {
        lod->cull_below_pixels = lod->cull_below * lod->screen_pixels;
    }
    return read_switch_rule(args, &lod->switch_by);
}

static bool read_options(cli *call, muster_export_levels_options *chosen, muster_lod_options *lod) {
    arguments *args = call->args;
    muster_export_levels_options_init(chosen, sizeof *chosen);
    if (!cli_read_level_options(args, lod, &chosen->max_error_mm) || !cli_output(call) ||
        !cli_read_engine(args, &chosen->engine) ||
        !arguments_count(args, "--rounds", 0, MAX_ROUNDS, &lod->rounds) ||
        !arguments_float(args, "--pixel-budget", 0.001F, 1000, &lod->pixel_budget) ||
        !arguments_float(args, "--screen-height", 1, 100000, &lod->screen_pixels) ||
        !arguments_float(args, "--cull-below", 0, MAX_CULL_BELOW, &lod->cull_below) ||
        !read_levels(args, lod)) {
        return false;
    }
    chosen->lod = lod;
    chosen->strip = arguments_has(args, "--strip");
    chosen->split = arguments_has(args, "--split") || chosen->strip;
    chosen->force = arguments_has(args, "--force");
    chosen->lod0_on_node = arguments_has(args, "--lod0-on-node");
    if (chosen->lod0_on_node && chosen->engine != MUSTER_ENGINE_GLTF) {
        return arguments_refuse(args, "--lod0-on-node is for the plain GLB; leave out it or --for");
    }
    return muster_check_levels(call->job, lod) ||
           arguments_refuse(args, "%s", muster_job_error(call->job)->message);
}

static void print_chain(cli *call, const json_t *chain) {
    cli_print_levels(call, chain);
    cli_print_folder(call, chain);
}

// Each character has a job of its own, so that its report lists its own warnings alone.
static json_t *export_levels(cli *call, const char *path, const muster_export_levels_options *chosen) {
    cli_start_job(call);
    char json_path[LINE_BYTES];
    snprintf(json_path, sizeof json_path, "%s/%s.lod.json", cli_output(call), chosen->name);
    muster_model *model =
        muster_job_check_output(call->job, json_path) ? cli_load_model(call, path, true) : NULL;
    muster_result *result = model ? muster_export_levels(call->job, model, cli_output(call), chosen) : NULL;
    muster_model_destroy(model);
    return cli_save(call, result);
}

static cli_status run(cli *call) {
    muster_export_levels_options chosen;
    muster_lod_options lod;
    if (!read_options(call, &chosen, &lod)) {
        return CLI_BAD_USAGE;
    }
    cli_inputs inputs;
    char problem[LINE_BYTES];
    if (!cli_find_inputs(call, &inputs, problem)) {
        return cli_fail(call, problem);
    }
    muster_strings paths = inputs.paths;
    const char *name = arguments_value(call->args, "--name");
    if (name && (paths.count > 1 || file_name(name) != name)) {
        arguments_refuse(call->args, "--name is for one character, and has no folder");
        return CLI_BAD_USAGE;
    }
    chosen.other_inputs = paths; // protected from the start, though they are read one by one
    // A batch's JSON is one array, which is printed at the end.
    json_t *batch = call->json && inputs.is_list ? json_array() : NULL;
    bool failed = false;
    for (size_t i = 0; i < paths.count; i++) {
        chosen.name = name ? name : inputs.names[i];
        json_t *chain = export_levels(call, paths.items[i], &chosen);
        const char *error = cli_text(chain, "error");
        failed = failed || error[0];
        if (!batch) {
            cli_show(call, chain, print_chain);
            continue;
        }
        if (error[0]) {
            cli_print_error(call, error);
        }
        if (json_array_append_new(batch, chain) != 0) {
            out_of_memory();
        }
    }
    if (batch) {
        cli_print_json(call, batch);
    }
    return failed ? CLI_FAILED : CLI_DONE;
}

static const option options[] = {
    {"--output", "DIR", "the folder for the model, its JSON and its report"},
    {"--name", "NAME", "for those files, in place of the model's own"},
    {"--auto", NULL, "a level for each size on screen from 512 to 8 pixels, judged by its pictures"},
    {"--level", "SPEC", "one level after LOD0; may be repeated, up to 7 times"},
    {"--keep", "BONES", "groups, names or patterns of bones that no level drops"},
    {"--importance", "WHAT=FACTOR",
     "count errors there so many times; WHAT is mesh:, material:, bone: or attribute: and a name"},
    {"--lock", "WHAT", "keep those vertices where they are, in every level"},
    {"--drop-mesh", "NAME@LEVEL", "leave a mesh out from that level down, as in Cape@2 or Cape@64px"},
    {"--switch-by", "RULE", "picture or distance (default: picture if a size is in pixels)"},
    {"--switch-at", "HEIGHTS", "where each level starts, as in 0.3,120px,40px, in place of the rule"},
    {"--rounds", "N", "further tries that protect the worst places (default: 2)"},
    {"--no-morphs", NULL, "drop the morphs below LOD0"},
    {"--pixel-budget", "PIXELS", "the error that may show on screen (default: 1)"},
    {"--screen-height", "PIXELS", "the screen that the switch heights are for (default: 1080)"},
    {"--cull-below", "SHARE",
     "hide it under this share of the screen (default: 0.01), or 2 pixels with --auto"},
    {"--split", NULL, "also write each level as a plain <name>_LOD<n>.glb"},
    {"--strip", NULL, "as --split, but without the joints, morphs and images that a level does not use"},
    {"--lod0-on-node", NULL, "in the GLB, keep LOD0's mesh on its own node, not on a child"},
    CLI_ENGINE_OPTIONS,
    CLI_LEVEL_OPTIONS,
    {0},
};

const cli_command cli_lod = {
    .name = "lod",
    .usage = "FILE... -o DIR [--auto | --level SIZE[:INFLUENCES[:BONES,...]]...]",
    .summary = "Build levels of detail fitted to the character's motion, and measure them.\n"
               "--auto makes the cheapest level that looks right at each size on screen. Without it, the\n"
               "default levels are 0.5:4, 0.25:2:twist and 0.1:2:twist,fingers.\n"
               "SIZE is pixels on screen (64px), a ratio of the triangles (0.25), a count (1500tris) or a\n"
               "worst error (5mm). After it, +merge makes one mesh with one baked material, +separate\n"
               "never does, and +visible drops what no view sees: 1500tris+merge:2:25bones.\n"
               "BONES are those to do without: the groups fingers, twist and face, names, and patterns\n"
               "with * and ?. A count such as 24bones drops those that matter least.",
    .options = options,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run,
};
