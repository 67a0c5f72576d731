#include "cli/commands.h"

#include <float.h>
#include <math.h>

static bool read_numbers(arguments *args, const char *name, size_t most, float *numbers, size_t *count) {
    const char *text = arguments_value(args, name);
    *count = text ? parse_numbers(text, most, numbers) : 0;
    return !text || *count > 0 ||
           arguments_refuse(args, "%s takes up to %zu numbers with commas between, not '%s'", name, most,
                            text);
}

static bool read_intervals(arguments *args, muster_animation_lod *lod) {
    float intervals[MUSTER_MAX_BANDS];
    size_t count;
    if (!read_numbers(args, "--intervals", MUSTER_MAX_BANDS, intervals, &count)) {
        return false;
    }
    bool valid = count == 0 || count == lod->band_count;
    for (uint32_t i = 0; valid && i < lod->band_count; i++) {
        float interval = count ? intervals[i] : (float)(1U << i);
        valid = interval >= 1 && interval <= MUSTER_MAX_INTERVAL && interval == floorf(interval);
        lod->intervals[i] = valid ? (uint32_t)interval : 0;
    }
    return valid ||
           arguments_refuse(
               args, "--intervals takes whole numbers from 1 to %d, and one more of them than --bands has",
               MUSTER_MAX_INTERVAL);
}

static bool read_animation_lod(arguments *args, muster_animation_lod *lod) {
    muster_animation_lod_init(lod, sizeof *lod);
    float point[3] = {0};
    size_t edges;
    size_t axes;
    if (!read_numbers(args, "--bands", MUSTER_MAX_BANDS - 1, lod->distances, &edges) ||
        !read_numbers(args, "--band-point", 3, point, &axes)) {
        return false;
    }
    if (axes != 0 && axes != 3) {
        return arguments_refuse(args, "--band-point takes three numbers, as in 0,1,0");
    }
    lod->band_count = (uint32_t)edges + 1;
    lod->prompt_events = arguments_has(args, "--prompt-events");
    lod->point = (muster_vec3){point[0], point[1], point[2]};
    return read_intervals(args, lod) &&
           arguments_float(args, "--band-hysteresis", 0, FLT_MAX, &lod->hysteresis) &&
           arguments_count(args, "--unseen-interval", 1, MUSTER_MAX_INTERVAL, &lod->unseen_interval);
}

static muster_baked *bake_input(cli *call, const muster_bake_options *chosen) {
    const char *path = call->args->operands.items[0];
    if (has_extension(path, ".json")) {
        muster_load_options load = arguments_load_options(call->args);
        return muster_bake_wardrobe(call->job, path, &load, chosen);
    }
    muster_model *model = cli_load_model(call, path, true);
    muster_baked *baked = model ? muster_bake(call->job, model, chosen) : NULL;
    muster_model_destroy(model);
    return baked;
}

// Bytes that the runtime would refuse never replace an earlier file.
static cli_status save(cli *call, const muster_baked *baked, const char *path) {
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_error error;
    muster_asset *asset = muster_asset_load(data, size, NULL, &error);
    if (!asset) {
        return cli_fail(call, error.message);
    }
    muster_asset_destroy(asset);
    bool saved = muster_baked_save(call->job, baked, path);
    cli_note_file(call, &call->written, path);
    return cli_finish(call, saved ? muster_inspect_asset(call->job, path) : NULL, cli_print_asset_summary);
}

static cli_status run(cli *call) {
    arguments *args = call->args;
    const char *path = cli_output(call);
    float thresholds[MUSTER_MAX_LEVELS];
    muster_animation_lod lod;
    muster_bake_options chosen;
    if (!path || !arguments_bake_options(args, &chosen) || !read_animation_lod(args, &lod) ||
        !cli_read_textures(args, &chosen.textures) ||
        !read_numbers(args, "--thresholds", MUSTER_MAX_LEVELS, thresholds, &chosen.threshold_count) ||
        !cli_check_extension(call, path, ".muster")) {
        return CLI_BAD_USAGE;
    }
    chosen.rigid = arguments_has(args, "--rigid");
    chosen.merge_meshes = arguments_has(args, "--merge-meshes");
    chosen.auto_levels = arguments_has(args, "--auto");
    chosen.skeleton = arguments_value(args, "--skeleton");
    chosen.clip_set_path = arguments_value(args, "--clip-set");
    chosen.thresholds = thresholds;
    chosen.animation_lod = &lod;
    muster_strings excluded = arguments_values(args, "--exclude-mesh");
    chosen.excluded_meshes = excluded.items;
    chosen.excluded_mesh_count = excluded.count;
    muster_baked *baked = muster_job_check_output(call->job, path) ? bake_input(call, &chosen) : NULL;
    cli_status status =
        baked ? save(call, baked, path) : cli_fail(call, muster_job_error(call->job)->message);
    muster_baked_destroy(baked);
    return status;
}

static const option options[] = {
    {"--output", "FILE", "the .muster to write"},
    {"--controller", "FILE", "a controller's JSON: states, parameters, events and root motion"},
    {"--clip-set", "FILE", "share the skeleton, clips and controller of this .muster, and bake none"},
    {"--socket", "KEY=BONE", "add a socket, as in BONE[@X,Y,Z[,QX,QY,QZ,QW[,SCALE]]]; may be repeated"},
    {"--skeleton", "PATH", "the rig that animates, as in Armature/Hips (default: the first)"},
    {"--exclude-mesh", "NAME", "leave out the meshes that match, such as spare weapons; may be repeated"},
    {"--rigid", NULL, "bake as equipment: a prop, or a mesh that is skinned to one bone"},
    CLI_TEXTURES_OPTION,
    {"--merge-meshes", NULL, "make one mesh, and so one draw, of each level's meshes of one material"},
    {"--auto", NULL, "for a wardrobe: automatic levels, down to a few dozen triangles a look"},
    {"--thresholds", "H,...", "the screen height at which each level ends (default: the file's)"},
    {"--bands", "METRES,...", "distances at which characters are evaluated less often, as in 8,16,30"},
    {"--intervals", "FRAMES,...", "frames between evaluations in each band (default 1,2,4 and so on)"},
    {"--band-hysteresis", "METRES", "how far past a band's edge a character leaves it (default 0)"},
    {"--band-point", "X,Y,Z", "where on the character that distance is measured (default 0,0,0)"},
    {"--unseen-interval", "FRAMES", "the interval outside every view (default: the band's)"},
    {"--prompt-events", NULL, "give events and root motion on the frame that they fall due, at any interval"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_bake = {
    .name = "bake",
    .usage = "IN -o OUT.muster [OPTIONS]",
    .summary = "Bake a model, with or without levels, or a wardrobe, for the runtime.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
