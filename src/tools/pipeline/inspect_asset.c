#include "muster/inspect.h"
#include "runtime/asset/asset.h"
#include "runtime/garment/section.h"
#include "runtime/outfit/wardrobe_asset.h"
#include "tools/pipeline/asset_file.h"
#include "tools/pipeline/result.h"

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
        mu_json_append(&levels,
                       json_pack("{sI sI sI sI sI sf}", "draws", (json_int_t)level->mesh_count, "triangles",
                                 (json_int_t)level->triangle_count, "vertices",
                                 (json_int_t)level->vertex_count, "bones", (json_int_t)level->entry_count,
                                 "influences", (json_int_t)influences_of(asset, i), "screen_height",
                                 (double)level->screen_height));
    }
    return levels;
}

static json_t *describe_textures(const muster_asset *asset) {
    static const char *const encodings[] = {"rgba", "png", "jpeg", "bc1", "bc3", "bc4", "bc5"};
    json_t *textures = json_array();
    for (uint32_t i = 0; i < asset->info.image_count; i++) {
        const muster_image *image = &asset->images[i];
        mu_json_append(&textures, json_pack("{so si si ss si sI}", "name", mu_json_printable(image->name),
                                            "width", (int)image->width, "height", (int)image->height,
                                            "encoding", encodings[image->encoding], "mips",
                                            (int)image->mip_count, "bytes", (json_int_t)image->size));
    }
    return textures;
}

static json_t *describe_clips(const muster_asset *asset) {
    json_t *clips = json_array();
    for (uint32_t i = 0; i < asset->info.clip_count; i++) {
        const mu_file_clip *clip = &asset->file_clips[i];
        mu_json_append(&clips,
                       json_pack("{so sf sI sb}", "name", mu_json_printable(asset->clips[i].name), "duration",
                                 (double)clip->duration, "frames", (json_int_t)clip->frame_count, "even",
                                 clip->first_time == MUSTER_NONE));
    }
    return clips;
}

static json_t *describe_sockets(const muster_asset *asset) {
    json_t *sockets = json_array();
    for (uint32_t i = 0; i < asset->info.socket_count; i++) {
        const muster_socket *socket = &asset->sockets[i];
        mu_json_append(&sockets, json_pack("{so so}", "key", mu_json_printable(socket->key), "bone",
                                           mu_json_printable(bone_of(asset, socket))));
    }
    return sockets;
}

static json_t *describe_controller(const mu_controller *controller) {
    json_t *parameters = json_array();
    json_t *states = json_array();
    json_t *events = json_array();
    for (uint32_t i = 0; i < controller->header.parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        mu_json_append(&parameters, json_pack("{so ss}", "name",
                                              mu_json_printable(mu_controller_parameter_name(controller, i)),
                                              "type", mu_parameter_type_name(parameter->type)));
    }
    for (uint32_t i = 0; i < controller->header.state_count; i++) {
        mu_json_append(&states, mu_json_printable(mu_controller_state_name(controller, i)));
    }
    for (uint32_t i = 0; i < controller->header.event_count; i++) {
        mu_json_append(&events, mu_json_printable(mu_controller_event_name(controller, i)));
    }
    json_t *layers = json_array();
    json_t *chains = json_array();
    for (uint32_t i = 0; i < controller->header.layer_count; i++) {
        mu_json_append(&layers, mu_json_printable(mu_controller_layer_name(controller, i)));
    }
    for (uint32_t i = 0; i < controller->header.chain_count; i++) {
        mu_json_append(&chains, mu_json_printable(mu_controller_chain_name(controller, i)));
    }
    return json_pack("{so so so so so}", "parameters", parameters, "layers", layers, "states", states,
                     "events", events, "ik_chains", chains);
}

static json_t *describe_animation_lod(const muster_animation_lod *lod) {
    json_t *distances = json_array();
    json_t *intervals = json_array();
    for (uint32_t i = 0; i < lod->band_count; i++) {
        mu_json_append(&intervals, json_integer(lod->intervals[i]));
        if (i + 1 < lod->band_count) {
            mu_json_append(&distances, json_real(lod->distances[i]));
        }
    }
    return json_pack("{so so sf s[fff] si sb}", "distances_m", distances, "intervals", intervals,
                     "hysteresis_m", (double)lod->hysteresis, "point_m", (double)lod->point.x,
                     (double)lod->point.y, (double)lod->point.z, "unseen_interval", (int)lod->unseen_interval,
                     "prompt_events", (int)lod->prompt_events);
}

static json_t *describe_wardrobe(const mu_wardrobe_asset *wardrobe) {
    const char *text = wardrobe->text;
    json_t *slots = json_array();
    json_t *items = json_array();
    json_t *parameters = json_array();
    for (uint32_t i = 0; i < wardrobe->slot_names.count; i++) {
        const mu_stored_slot *slot = &wardrobe->slots[i];
        mu_json_append(&slots, json_pack("{so so}", "container", mu_json_printable(text + slot->container),
                                         "slot", mu_json_printable(text + slot->slot)));
    }
    for (uint32_t i = 0; i < wardrobe->item_names.count; i++) {
        mu_json_append(&items, mu_json_printable(text + wardrobe->items[i].name));
    }
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        mu_json_append(&parameters, json_pack("{so ss}", "name", mu_json_printable(text + parameter->name),
                                              "type", mu_look_type_names[parameter->type]));
    }
    return json_pack("{so so so}", "slots", slots, "items", items, "parameters", parameters);
}

static json_t *describe(const char *path, const muster_asset *asset, size_t size,
                        const mu_wardrobe_asset *wardrobe) {
    const muster_asset_info *info = &asset->info;
    json_t *morphs = json_array();
    json_t *materials = json_array();
    for (uint32_t i = 0; i < info->morph_count; i++) {
        mu_json_append(&morphs, mu_json_printable(asset->morphs[i].name));
    }
    for (uint32_t i = 0; i < info->material_count; i++) {
        mu_json_append(&materials, mu_json_printable(asset->materials[i].name));
    }
    return json_pack(
        "{so ss sI sI sb sb sf si si so so so so so so so so so}", "file", mu_json_printable(path), "kind",
        kind_of(asset), "bytes", (json_int_t)size, "clip_bytes", (json_int_t)info->clip_bytes,
        "needs_clip_set", (int)info->needs_clip_set, "levels_by_picture", (int)info->levels_by_picture,
        "reference_size_m", (double)info->reference_size, "joints", (int)info->joint_count, "images",
        (int)info->image_count, "textures", describe_textures(asset), "levels", describe_levels(asset),
        "clips", describe_clips(asset), "morphs", morphs, "materials", materials, "sockets",
        describe_sockets(asset), "controller", describe_controller(&asset->controller), "animation_lod",
        describe_animation_lod(&asset->animation_lod), "wardrobe", describe_wardrobe(wardrobe));
}

muster_result *muster_inspect_asset(muster_job *job, const char *asset_path) {
    if (!mu_require(job, asset_path != NULL, __func__, "a path")) {
        return NULL;
    }
    mu_asset_file file;
    muster_result *result = mu_asset_file_open(job, asset_path, &file) ? mu_result_create(job) : NULL;
    mu_wardrobe_asset wardrobe = {0};
    muster_error error;
    bool ok = result && (!mu_asset_has_wardrobe(file.asset) ||
                         mu_wardrobe_asset_load(&wardrobe, &file.arena, file.asset, &error) ||
                         mu_asset_file_fail(job, asset_path, &error));
    json_t *json = ok ? describe(asset_path, file.asset, file.bytes.size, &wardrobe) : NULL;
    mu_asset_file_close(&file);
    return mu_result_finish(job, result, ok, json);
}
