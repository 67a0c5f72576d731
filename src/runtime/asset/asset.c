// Reading a loaded asset.
#include "runtime/asset/asset.h"

#include "base/sized.h"
#include "runtime/asset/wardrobe_format.h"

const muster_asset_info *muster_asset_get_info(const muster_asset *asset) {
    return &asset->info;
}

const muster_joint *muster_asset_joint(const muster_asset *asset, uint32_t joint) {
    return joint < asset->info.joint_count ? &asset->joints[joint] : NULL;
}

const muster_clip *muster_asset_clip(const muster_asset *asset, uint32_t clip) {
    return clip < asset->info.clip_count ? &asset->clips[clip] : NULL;
}

const muster_morph *muster_asset_morph(const muster_asset *asset, uint32_t morph) {
    return morph < asset->info.morph_count ? &asset->morphs[morph] : NULL;
}

const muster_socket *muster_asset_socket(const muster_asset *asset, uint32_t socket) {
    return socket < asset->info.socket_count ? &asset->sockets[socket] : NULL;
}

const muster_material *muster_asset_material(const muster_asset *asset, uint32_t material) {
    return material < asset->info.material_count ? &asset->materials[material] : NULL;
}

const muster_image *muster_asset_image(const muster_asset *asset, uint32_t image) {
    return image < asset->info.image_count ? &asset->images[image] : NULL;
}

const muster_level *muster_asset_level(const muster_asset *asset, uint32_t level) {
    return level < asset->info.level_count ? &asset->levels[level].info : NULL;
}

const muster_mesh *muster_asset_mesh(const muster_asset *asset, uint32_t level, uint32_t mesh) {
    const muster_level *info = muster_asset_level(asset, level);
    return info && mesh < info->mesh_count ? &asset->levels[level].meshes[mesh] : NULL;
}

const char *muster_asset_name(const muster_asset *asset, muster_name_type type, uint32_t index) {
    switch (type) {
    case MUSTER_NAME_JOINT:
        return index < asset->info.joint_count ? asset->joints[index].name : NULL;
    case MUSTER_NAME_CLIP:
        return index < asset->info.clip_count ? asset->clips[index].name : NULL;
    case MUSTER_NAME_MORPH:
        return index < asset->info.morph_count ? asset->morphs[index].name : NULL;
    case MUSTER_NAME_SOCKET:
        return index < asset->info.socket_count ? asset->sockets[index].key : NULL;
    case MUSTER_NAME_PARAMETER:
        return mu_controller_parameter_name(&asset->controller, index);
    case MUSTER_NAME_STATE:
        return mu_controller_state_name(&asset->controller, index);
    case MUSTER_NAME_EVENT:
        return mu_controller_event_name(&asset->controller, index);
    case MUSTER_NAME_LAYER:
        return mu_controller_layer_name(&asset->controller, index);
    case MUSTER_NAME_IK_CHAIN:
        return mu_controller_chain_name(&asset->controller, index);
    }
    return NULL;
}

uint32_t muster_asset_find(const muster_asset *asset, muster_name_type type, const char *name) {
    for (uint32_t i = 0; asset && name && muster_asset_name(asset, type, i); i++) {
        if (strcmp(muster_asset_name(asset, type, i), name) == 0) {
            return i;
        }
    }
    return MUSTER_NONE;
}

bool mu_asset_has_wardrobe(const muster_asset *asset) {
    return mu_asset_section(asset, MU_TAG_PARTS).size > 0;
}

uint32_t mu_asset_colour_count(const muster_asset *asset) {
    mu_section_view section = mu_asset_section(asset, MU_TAG_PARAMETERS);
    const mu_stored_parameter *parameters = section.data;
    uint32_t count = 0;
    for (size_t i = 0; i < section.size / sizeof *parameters; i++) {
        count += parameters[i].type == MU_LOOK_COLOUR;
    }
    return MU_MIN(count, MU_MAX_WARDROBE_COLOURS);
}

void muster_animation_lod_init(muster_animation_lod *lod, size_t size) {
    muster_animation_lod defaults = {.band_count = 1, .intervals = {1}};
    mu_sized_write(lod, size, &defaults, sizeof defaults);
}

bool mu_animation_lod_check(const muster_animation_lod *lod, muster_error *error) {
    if (lod->band_count < 1 || lod->band_count > MUSTER_MAX_BANDS) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "animation LOD needs 1 to %d bands", MUSTER_MAX_BANDS);
    }
    bool intervals_fit = lod->unseen_interval <= MUSTER_MAX_INTERVAL;
    for (uint32_t i = 0; i < lod->band_count; i++) {
        intervals_fit &= lod->intervals[i] >= 1 && lod->intervals[i] <= MUSTER_MAX_INTERVAL;
    }
    if (!intervals_fit) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "animation LOD intervals must be 1 to %d frames",
                       MUSTER_MAX_INTERVAL);
    }
    for (uint32_t i = 0; i + 1 < lod->band_count; i++) {
        if (!isfinite(lod->distances[i]) || lod->distances[i] <= (i > 0 ? lod->distances[i - 1] : 0)) {
            return MU_FAIL(error, MUSTER_ERROR_ARGUMENT,
                           "animation LOD distances must be above zero and ascend");
        }
    }
    if (!isfinite(lod->hysteresis) || lod->hysteresis < 0 || !isfinite(mu_length(lod->point))) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT,
                       "animation LOD needs a finite point, and a hysteresis of zero or more");
    }
    return true;
}
