#include "cli/assets.h"

#include "cli/json.h"
#include "cli/wardrobe_contents.h"
#include "runtime/asset/asset.h"
#include "runtime/garment/section.h"
#include "tools/support/file.h"
#include "tools/support/path.h"

bool cli_is_asset(const char *path) {
    return mu_path_has_extension(path, ".muster");
}

muster_asset *cli_load_asset(cli *call, const char *path, size_t *size) {
    mu_bytes file;
    if (!mu_file_read(call->job, &call->arena, path, &file)) {
        return NULL;
    }
    muster_error error;
    muster_asset *asset = muster_asset_load(file.data, file.size, NULL, &error);
    if (!asset) {
        mu_error_set(&call->job->error, error.status, "%s: %s", path, error.message);
    }
    if (size) {
        *size = file.size;
    }
    return asset;
}

static const char *kind_of(const muster_asset *asset) {
    if (mu_asset_has_wardrobe(asset)) {
        return "wardrobe";
    }
    if (mu_asset_section(asset, MU_TAG_WRAP).size > 0) {
        return "garment";
    }
    return asset->info.joint_count > 0 ? "character" : "prop";
}

static uint32_t influences_of(const muster_asset *asset, uint32_t level) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < muster_asset_level(asset, level)->mesh_count; i++) {
        most = MU_MAX(most, muster_asset_mesh(asset, level, i)->influence_count);
    }
    return most;
}

static const char *bone_of(const muster_asset *asset, const muster_socket *socket) {
    return socket->joint == MUSTER_NONE ? "" : asset->joints[socket->joint].name;
}

static json_t *describe_levels(const muster_asset *asset) {
    json_t *levels = json_array();
    for (uint32_t i = 0; i < asset->info.level_count; i++) {
        const muster_level *level = muster_asset_level(asset, i);
        cli_json_append(&levels, json_pack("{sI sI sI sI sf}", "triangles", (json_int_t)level->triangle_count,
                                           "vertices", (json_int_t)level->vertex_count, "bones",
                                           (json_int_t)level->entry_count, "influences",
                                           (json_int_t)influences_of(asset, i), "screen_height",
                                           (double)level->screen_height));
    }
    return levels;
}

static json_t *describe_clips(cli *call, const muster_asset *asset) {
    json_t *clips = json_array();
    for (uint32_t i = 0; i < asset->info.clip_count; i++) {
        const mu_file_clip *clip = &asset->file_clips[i];
        cli_json_append(&clips,
                        json_pack("{so sf sI sb}", "name", cli_json_text(call, asset->clips[i].name),
                                  "duration", (double)clip->duration, "frames", (json_int_t)clip->frame_count,
                                  "even", clip->first_time == MUSTER_NONE));
    }
    return clips;
}

static json_t *describe_sockets(cli *call, const muster_asset *asset) {
    json_t *sockets = json_array();
    for (uint32_t i = 0; i < asset->info.socket_count; i++) {
        const muster_socket *socket = &asset->sockets[i];
        cli_json_append(&sockets, json_pack("{so so}", "key", cli_json_text(call, socket->key), "bone",
                                            cli_json_text(call, bone_of(asset, socket))));
    }
    return sockets;
}

static json_t *describe_controller(cli *call, const mu_controller *controller) {
    json_t *parameters = json_array();
    json_t *states = json_array();
    json_t *events = json_array();
    for (uint32_t i = 0; i < controller->header.parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        cli_json_append(&parameters,
                        json_pack("{so ss}", "name",
                                  cli_json_text(call, mu_controller_parameter_name(controller, i)), "type",
                                  mu_parameter_type_name(parameter->type)));
    }
    for (uint32_t i = 0; i < controller->header.state_count; i++) {
        cli_json_append(&states, cli_json_text(call, mu_controller_state_name(controller, i)));
    }
    for (uint32_t i = 0; i < controller->header.event_count; i++) {
        cli_json_append(&events, cli_json_text(call, mu_controller_event_name(controller, i)));
    }
    return json_pack("{so so so}", "parameters", parameters, "states", states, "events", events);
}

static json_t *describe_animation_lod(const muster_animation_lod *lod) {
    json_t *distances = json_array();
    json_t *intervals = json_array();
    for (uint32_t i = 0; i < lod->band_count; i++) {
        cli_json_append(&intervals, json_integer(lod->intervals[i]));
        if (i + 1 < lod->band_count) {
            cli_json_append(&distances, json_real(lod->distances[i]));
        }
    }
    return json_pack("{so so sf s[fff] si}", "distances_m", distances, "intervals", intervals, "hysteresis_m",
                     (double)lod->hysteresis, "point_m", (double)lod->point.x, (double)lod->point.y,
                     (double)lod->point.z, "unseen_interval", (int)lod->unseen_interval);
}

static json_t *describe(cli *call, const char *path, const muster_asset *asset, size_t size,
                        const mu_wardrobe_asset *wardrobe) {
    const muster_asset_info *info = &asset->info;
    json_t *morphs = json_array();
    json_t *materials = json_array();
    for (uint32_t i = 0; i < info->morph_count; i++) {
        cli_json_append(&morphs, cli_json_text(call, asset->morphs[i].name));
    }
    for (uint32_t i = 0; i < info->material_count; i++) {
        cli_json_append(&materials, cli_json_text(call, asset->materials[i].name));
    }
    return json_pack("{so ss sI sI sf si si so so so so so so so so so}", "file", cli_json_text(call, path),
                     "kind", kind_of(asset), "bytes", (json_int_t)size, "clip_bytes",
                     (json_int_t)info->clip_bytes, "reference_size_m", (double)info->reference_size, "joints",
                     (int)info->joint_count, "images", (int)info->image_count, "levels",
                     describe_levels(asset), "clips", describe_clips(call, asset), "morphs", morphs,
                     "materials", materials, "sockets", describe_sockets(call, asset), "controller",
                     describe_controller(call, &asset->controller), "animation_lod",
                     describe_animation_lod(&asset->animation_lod), "wardrobe",
                     cli_describe_wardrobe(call, wardrobe), "warnings", cli_json_warnings(call));
}

static void print_summary(cli *call, const char *path, const muster_asset *asset, size_t size) {
    const muster_asset_info *info = &asset->info;
    cli_print(call, "%s: a %s of %.3g m, %zu kB", path, kind_of(asset), (double)info->reference_size,
              (size + 999) / 1000);
    cli_print(call, "joints %u, clips %u (%zu kB), morphs %u, sockets %u, materials %u, images %u",
              info->joint_count, info->clip_count, (size_t)(info->clip_bytes + 500) / 1000, info->morph_count,
              info->socket_count, info->material_count, info->image_count);
    for (uint32_t i = 0; i < info->level_count; i++) {
        const muster_level *level = muster_asset_level(asset, i);
        cli_print_heading(call, i, "Level  Triangles   Vertices  Bones  Influences  Screen height");
        cli_print(call, "LOD%u  %10u %10u %6u %11u %14.4g", i, level->triangle_count, level->vertex_count,
                  level->entry_count, influences_of(asset, i), (double)level->screen_height);
    }
}

static void print_controller(cli *call, const mu_controller *controller) {
    for (uint32_t i = 0; i < controller->header.parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        cli_print_heading(call, i, "Parameters");
        cli_print(call, "  %s (%s)", mu_controller_parameter_name(controller, i),
                  mu_parameter_type_name(parameter->type));
    }
    for (uint32_t i = 0; i < controller->header.state_count; i++) {
        cli_print_heading(call, i, "States");
        cli_print(call, "  %s", mu_controller_state_name(controller, i));
    }
    for (uint32_t i = 0; i < controller->header.event_count; i++) {
        cli_print_heading(call, i, "Events");
        cli_print(call, "  %s", mu_controller_event_name(controller, i));
    }
}

static void print_animation_lod(cli *call, const muster_animation_lod *lod) {
    if (lod->band_count == 1 && lod->intervals[0] == 1 && lod->unseen_interval == 0) {
        return;
    }
    for (uint32_t i = 0; i < lod->band_count; i++) {
        cli_print_heading(call, i, "Animation LOD");
        cli_print(call, "  from %g m, an interval of %u", i ? (double)lod->distances[i - 1] : 0,
                  lod->intervals[i]);
    }
    if (lod->unseen_interval > 0) {
        cli_print(call, "  out of sight, an interval of %u", lod->unseen_interval);
    }
}

static void print_lists(cli *call, const muster_asset *asset) {
    for (uint32_t i = 0; i < asset->info.clip_count; i++) {
        const mu_file_clip *clip = &asset->file_clips[i];
        cli_print_heading(call, i, "Clips");
        cli_print(call, "  #%-3u %-36s %7.3f s %5u %s frames", i, asset->clips[i].name,
                  (double)clip->duration, clip->frame_count,
                  clip->first_time == MUSTER_NONE ? "even" : "uneven");
    }
    for (uint32_t i = 0; i < asset->info.morph_count; i++) {
        cli_print_heading(call, i, "Morphs");
        cli_print(call, "  %s", asset->morphs[i].name);
    }
    for (uint32_t i = 0; i < asset->info.socket_count; i++) {
        const muster_socket *socket = &asset->sockets[i];
        cli_print_heading(call, i, "Sockets");
        cli_print(call, "  %s on %s", socket->key,
                  socket->joint == MUSTER_NONE ? "the origin" : bone_of(asset, socket));
    }
    print_controller(call, &asset->controller);
    print_animation_lod(call, &asset->animation_lod);
}

cli_status cli_describe_asset(cli *call, const char *path, const muster_asset *asset, size_t size,
                              bool in_full) {
    mu_wardrobe_asset wardrobe = {0};
    muster_error error;
    if (mu_asset_has_wardrobe(asset) && !mu_wardrobe_asset_load(&wardrobe, &call->arena, asset, &error)) {
        mu_error_set(&call->job->error, error.status, "%s: %s", path, error.message);
        return cli_fail(call);
    }
    if (call->json) {
        return cli_print_json(call, describe(call, path, asset, size, &wardrobe));
    }
    print_summary(call, path, asset, size);
    if (in_full) {
        print_lists(call, asset);
        cli_print_wardrobe(call, &wardrobe);
    }
    return CLI_DONE;
}
