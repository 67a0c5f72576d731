#include "cli/assets.h"
#include "cli/commands.h"
#include "cli/inputs.h"

#include "muster/wardrobe.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <float.h>
#include <string.h>

#define SOCKET_NUMBERS 8 // a translation, a quaternion and a scale

// Reads up to `most` numbers with commas between them. Returns how many, or 0 if the text is anything else.
static size_t parse_numbers(const char *text, size_t most, float *numbers) {
    const char *end = text + strlen(text);
    for (size_t count = 0; count < most; text++) {
        double number;
        text = mu_text_number(text + strspn(text, " "), end, &number);
        if (!text || fabs(number) > FLT_MAX || (*text != ',' && *text != '\0')) {
            return 0;
        }
        numbers[count++] = (float)number;
        if (*text == '\0') {
            return count;
        }
    }
    return 0;
}

static bool read_numbers(const cli *call, const char *name, size_t most, float *numbers, size_t *count) {
    const char *text = cli_value(call, name);
    *count = text ? parse_numbers(text, most, numbers) : 0;
    if (text && *count == 0) {
        cli_usage_error(call, "%s takes up to %zu numbers with commas between, not '%s'", name, most, text);
        return false;
    }
    return true;
}

static bool parse_socket(cli *call, const char *text, muster_bake_socket *socket) {
    const char *bone = strchr(text, '=');
    const char *offset = bone ? strrchr(bone, '@') : NULL;
    float n[SOCKET_NUMBERS] = {0, 0, 0, 0, 0, 0, 1, 1};
    size_t count = offset ? parse_numbers(offset + 1, SOCKET_NUMBERS, n) : 0;
    if (!bone || bone == text || !bone[1] || (count != 0 && count != 3 && count < 7)) {
        cli_usage_error(call, "--socket takes KEY=BONE, then perhaps @X,Y,Z[,QX,QY,QZ,QW[,SCALE]], not '%s'",
                        text);
        return false;
    }
    bone++;
    socket->key = mu_arena_substring(&call->arena, text, (size_t)(bone - 1 - text));
    // With no numbers after it, the @ is part of the bone's name.
    socket->bone = count ? mu_arena_substring(&call->arena, bone, (size_t)(offset - bone)) : bone;
    socket->local = mu_transform_identity();
    if (count) {
        socket->local.translation = mu_v3(n[0], n[1], n[2]);
        mu_quat rotation = {n[3], n[4], n[5], n[6]};
        // A zero one is left for the bake to refuse.
        socket->local.rotation = mu_quat_dot(rotation, rotation) > 0 ? mu_quat_normalize(rotation) : rotation;
        socket->local.scale = mu_v3(n[7], n[7], n[7]);
    }
    return true;
}

static bool read_sockets(cli *call, muster_bake_options *options) {
    const char **texts = cli_values(call, "--socket", &options->socket_count);
    muster_bake_socket *sockets = MU_NEW(&call->arena, muster_bake_socket, options->socket_count);
    options->sockets = sockets;
    bool read = true;
    for (size_t i = 0; read && sockets && i < options->socket_count; i++) {
        read = parse_socket(call, texts[i], &sockets[i]);
    }
    return read;
}

static bool read_intervals(const cli *call, muster_animation_lod *lod) {
    float intervals[MUSTER_MAX_BANDS];
    size_t count;
    if (!read_numbers(call, "--intervals", MUSTER_MAX_BANDS, intervals, &count)) {
        return false;
    }
    bool sound = count == 0 || count == lod->band_count;
    for (uint32_t i = 0; sound && i < lod->band_count; i++) {
        float interval = count ? intervals[i] : (float)(1U << i);
        sound = interval >= 1 && interval <= MUSTER_MAX_INTERVAL && interval == floorf(interval);
        lod->intervals[i] = sound ? (uint32_t)interval : 0;
    }
    if (!sound) {
        cli_usage_error(call,
                        "--intervals takes whole numbers from 1 to %d, and one more of them than --bands has",
                        MUSTER_MAX_INTERVAL);
    }
    return sound;
}

static bool read_animation_lod(const cli *call, muster_animation_lod *lod) {
    muster_animation_lod_init(lod, sizeof *lod);
    float point[3] = {0};
    size_t edges;
    size_t axes;
    if (!read_numbers(call, "--bands", MUSTER_MAX_BANDS - 1, lod->distances, &edges) ||
        !read_numbers(call, "--band-point", 3, point, &axes)) {
        return false;
    }
    if (axes != 0 && axes != 3) {
        cli_usage_error(call, "--band-point takes three numbers, as in 0,1,0");
        return false;
    }
    lod->band_count = (uint32_t)edges + 1;
    lod->point = mu_v3(point[0], point[1], point[2]);
    return read_intervals(call, lod) && cli_float(call, "--band-hysteresis", 0, FLT_MAX, &lod->hysteresis) &&
           cli_count(call, "--unseen-interval", 1, MUSTER_MAX_INTERVAL, &lod->unseen_interval);
}

static muster_baked *bake_input(cli *call, const muster_bake_options *options) {
    const char *path = call->operands.items[0];
    if (mu_path_has_extension(path, ".json")) {
        muster_load_options load;
        return cli_load_options(call, &load) ? muster_bake_wardrobe(call->job, path, &load, options) : NULL;
    }
    mu_model *model = cli_load_model(call, path);
    muster_baked *baked = model ? muster_bake(call->job, model, options) : NULL;
    muster_model_destroy(model);
    return baked;
}

static cli_status save(cli *call, const muster_baked *baked, const char *path) {
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_asset *asset = muster_asset_load(data, size, NULL, &call->job->error);
    bool saved = asset && muster_baked_save(call->job, baked, path);
    cli_status status = saved ? cli_describe_asset(call, path, asset, size, false) : cli_fail(call);
    muster_asset_destroy(asset);
    return status;
}

static cli_status run(cli *call) {
    const char *path;
    float thresholds[MUSTER_MAX_LEVELS];
    muster_animation_lod lod;
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.rigid = cli_has(call, "--rigid");
    options.controller_path = cli_value(call, "--controller");
    options.skeleton = cli_value(call, "--skeleton");
    options.thresholds = thresholds;
    options.animation_lod = &lod;
    if (!cli_required(call, "--output", &path) || !read_sockets(call, &options) ||
        !read_animation_lod(call, &lod) ||
        !read_numbers(call, "--thresholds", MUSTER_MAX_LEVELS, thresholds, &options.threshold_count)) {
        return CLI_BAD_USAGE;
    }
    if (!cli_is_asset(path)) {
        return cli_usage_error(call, "the output '%s' must end in .muster", path);
    }
    muster_baked *baked = mu_job_check(call->job, &call->arena) ? bake_input(call, &options) : NULL;
    cli_status status = baked ? save(call, baked, path) : cli_fail(call);
    muster_baked_destroy(baked);
    return status;
}

static const cli_option options[] = {
    {"--output", "FILE", "the .muster to write"},
    {"--controller", "FILE", "a controller's JSON: states, parameters, events and root motion"},
    {"--socket", "KEY=BONE", "add a socket, as in BONE[@X,Y,Z[,QX,QY,QZ,QW[,SCALE]]]; may be repeated"},
    {"--skeleton", "PATH", "the rig that animates, as in Armature/Hips (default: the first)"},
    {"--rigid", NULL, "bake as equipment: a prop, or a mesh that is skinned to one bone"},
    {"--thresholds", "H,...", "the screen height at which each level ends (default: the file's)"},
    {"--bands", "METRES,...", "distances at which characters are evaluated less often, as in 8,16,30"},
    {"--intervals", "FRAMES,...", "frames between evaluations in each band (default 1,2,4 and so on)"},
    {"--band-hysteresis", "METRES", "how far past a band's edge a character leaves it (default 0)"},
    {"--band-point", "X,Y,Z", "where on the character that distance is measured (default 0,0,0)"},
    {"--unseen-interval", "FRAMES", "the interval outside every view (default: the band's)"},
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
