// Preparing assets in a world, and letting go of them.
#include "base/sized.h"
#include "runtime/world/world.h"

mu_kind *mu_kind_find(const muster_world *world, muster_kind kind) {
    return mu_pool_is_live(&world->kinds.pool, kind.index, kind.generation) ? mu_kind_at(world, kind.index)
                                                                            : NULL;
}

mu_kind *mu_kind_require_prepared(muster_world *world, muster_kind kind) {
    mu_kind *found = mu_kind_find(world, kind);
    if (!found || found->prepare_count == 0) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT, "the kind is not prepared; call muster_prepare()");
        return NULL;
    }
    return found;
}

// MUSTER_NONE if the asset is not in use.
static uint32_t index_of(const muster_world *world, const muster_asset *asset) {
    mu_hash_cursor cursor = mu_hash_map_find(&world->kinds.by_asset, mu_hash_address(asset));
    for (uint32_t index; mu_hash_cursor_next(&cursor, &index);) {
        if (mu_kind_at(world, index)->asset == asset) {
            return index;
        }
    }
    return MUSTER_NONE;
}

static bool same_policy(const muster_animation_lod *a, const muster_animation_lod *b) {
    bool same = a->band_count == b->band_count && a->hysteresis == b->hysteresis &&
                a->unseen_interval == b->unseen_interval && a->prompt_events == b->prompt_events &&
                mu_distance(a->point, b->point) == 0;
    for (uint32_t i = 0; same && i < a->band_count; i++) {
        same = a->intervals[i] == b->intervals[i] && (i == 0 || a->distances[i - 1] == b->distances[i - 1]);
    }
    return same;
}

static mu_cull_params cull_params_of(const muster_asset *asset, const muster_animation_lod *lod) {
    mu_cull_params cull_params = {
        .centre = asset->info.bounds_centre,
        .size = asset->info.reference_size,
        .reference = asset->info.reference_point,
        .band_point = lod->point,
        .band_hysteresis = lod->hysteresis,
    };
    for (uint32_t level = 0; level < asset->info.level_count; level++) {
        cull_params.thresholds[level] = asset->levels[level].info.screen_height;
    }
    for (uint32_t band = 0; band < MUSTER_MAX_BANDS; band++) {
        cull_params.band_distances[band] = band + 1 < lod->band_count ? lod->distances[band] : INFINITY;
    }
    return cull_params;
}

// Takes the asset and its first `image_count` images out of the maps.
static void unlist(muster_world *world, uint32_t index, uint32_t image_count) {
    const muster_asset *asset = mu_kind_at(world, index)->asset;
    mu_hash_map_remove(&world->kinds.by_asset, mu_hash_address(asset), index);
    for (uint32_t i = 0; i < image_count; i++) {
        mu_hash_map_remove(&world->kinds.by_image, mu_hash_address(&asset->images[i]), index);
    }
}

static bool list(muster_world *world, uint32_t index) {
    const muster_asset *asset = mu_kind_at(world, index)->asset;
    if (!mu_hash_map_add(&world->arena, &world->kinds.by_asset, mu_hash_address(asset), index)) {
        return mu_fail_memory(&world->error);
    }
    for (uint32_t i = 0; i < asset->info.image_count; i++) {
        if (!mu_hash_map_add(&world->arena, &world->kinds.by_image, mu_hash_address(&asset->images[i]),
                             index)) {
            unlist(world, index, i);
            return mu_fail_memory(&world->error);
        }
    }
    return true;
}

static void share_thresholds(mu_kind *kind) {
    const muster_asset_info *info = &kind->asset->info;
    mu_mesh_set *own = kind->mesh_set;
    kind->cull_params.last_threshold = kind->cull_params.thresholds[info->level_count - 1];
    own->level_ends[0] = INFINITY;
    memcpy(own->level_ends + 1, kind->cull_params.thresholds, sizeof kind->cull_params.thresholds);
    own->item_size = info->levels_by_picture ? info->reference_size : 0;
    own->level_count = info->level_count;
}

static void remove_kind(muster_world *world, uint32_t index) {
    mu_skeleton_unref(world, mu_kind_at(world, index)->skeleton);
    *mu_kind_at(world, index) = (mu_kind){0};
    mu_pool_release(&world->kinds.pool, index);
}

static bool add_kind(muster_world *world, const muster_asset *asset, const muster_animation_lod *lod,
                     uint32_t *index) {
    uint32_t skeleton;
    if (!mu_workers_reserve(world, asset->info.joint_count) ||
        !mu_skeleton_ref(world, asset->clip_set, &skeleton)) {
        return false;
    }
    if (!MU_POOL_ACQUIRE(&world->arena, &world->kinds.pool, &world->kinds.records, mu_kind, index)) {
        mu_skeleton_unref(world, skeleton);
        return mu_fail_memory(&world->error);
    }
    mu_kind *kind = mu_kind_at(world, *index);
    *kind = (mu_kind){.asset = asset,
                      .lod = *lod,
                      .cull_params = cull_params_of(asset, lod),
                      .skeleton = skeleton,
                      .first_image_id = world->kinds.last_image_id + 1};
    bool listed = list(world, *index);
    kind->mesh_set = listed ? mu_mesh_set_create_own(world, *index) : NULL;
    if (!kind->mesh_set) {
        if (listed) {
            unlist(world, *index, asset->info.image_count);
        }
        remove_kind(world, *index);
        return false;
    }
    share_thresholds(kind);
    world->kinds.last_image_id += asset->info.image_count;
    return true;
}

static bool prepare(muster_world *world, const muster_asset *asset, const muster_animation_lod *given,
                    uint32_t *index) {
    if (!asset) {
        return MU_REFUSE(world, "there is no asset to prepare; see why muster_asset_load() failed");
    }
    if (asset->info.needs_clip_set) {
        return MU_REFUSE(world,
                         "the body plays another asset's clips; load it with muster_asset_load_body()");
    }
    muster_animation_lod lod = asset->animation_lod;
    if (given) {
        muster_animation_lod_init(&lod, sizeof lod);
    }
    if (!MU_SIZED_ACCEPT(muster_animation_lod, &lod, given, &world->error) ||
        !mu_animation_lod_check(&lod, &world->error)) {
        return false;
    }
    *index = index_of(world, asset);
    if (*index == MUSTER_NONE) {
        return add_kind(world, asset, &lod, index);
    }
    return !given || same_policy(&lod, &mu_kind_at(world, *index)->lod) ||
           MU_REFUSE(
               world,
               "the asset is in use with another animation LOD; give none, or wait until it is Released");
}

muster_kind muster_prepare(muster_world *world, const muster_asset *asset, const muster_animation_lod *lod,
                           muster_error *error) {
    uint32_t index = 0;
    if (!prepare(world, asset, lod, &index)) {
        mu_error_set(error, world->error.status, "%s", world->error.message);
        return (muster_kind){0, 0};
    }
    mu_kind *kind = mu_kind_at(world, index);
    kind->ref_count += kind->prepare_count++ == 0;
    return mu_kind_handle(world, index);
}

bool muster_release(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_require_prepared(world, handle);
    if (!kind || --kind->prepare_count > 0) {
        return kind != NULL;
    }
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].kind_released) {
            world->modules[i].kind_released(world->modules[i].state, handle);
        }
    }
    mu_kind_unref(world, handle);
    return true;
}

bool mu_kind_ref(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_find(world, handle);
    if (!kind) {
        return MU_REFUSE(world, "the kind's handle is stale; its asset was released");
    }
    kind->ref_count++;
    return true;
}

void mu_kind_unref(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_find(world, handle);
    MU_ASSERT(kind ? kind->ref_count > 0 : handle.generation == 0);
    if (kind && --kind->ref_count == 0) {
        MU_ASSERT(kind->prepare_count == 0);
        mu_mesh_set_destroy(world, kind->mesh_set);
        mu_world_retire(world, (muster_event){.type = MUSTER_EVENT_IMAGES_RETIRED,
                                              .value = (int32_t)kind->asset->info.image_count,
                                              .image_id = kind->first_image_id});
        unlist(world, handle.index, kind->asset->info.image_count);
        remove_kind(world, handle.index);
    }
}

muster_asset_state muster_get_asset_state(const muster_world *world, const muster_asset *asset) {
    uint32_t index = index_of(world, asset);
    if (index == MUSTER_NONE) {
        return mu_skeleton_find(world, asset) == MUSTER_NONE ? MUSTER_ASSET_RELEASED : MUSTER_ASSET_RELEASING;
    }
    return mu_kind_at(world, index)->prepare_count ? MUSTER_ASSET_PREPARED : MUSTER_ASSET_RELEASING;
}

const muster_asset *muster_get_asset(const muster_world *world, muster_kind handle) {
    const mu_kind *kind = mu_kind_find(world, handle);
    return kind ? kind->asset : NULL;
}

uint64_t muster_get_image_id(const muster_world *world, const muster_image *image) {
    mu_hash_cursor cursor = mu_hash_map_find(&world->kinds.by_image, mu_hash_address(image));
    for (uint32_t index; mu_hash_cursor_next(&cursor, &index);) {
        const mu_kind *kind = mu_kind_at(world, index);
        uintptr_t position = ((uintptr_t)image - (uintptr_t)kind->asset->images) / sizeof *image;
        if (position < kind->asset->info.image_count) {
            return kind->first_image_id + position;
        }
    }
    return 0;
}

uint32_t muster_find(const muster_world *world, muster_kind kind, muster_name_type type, const char *name) {
    return muster_asset_find(muster_get_asset(world, kind), type, name);
}

bool muster_set_thresholds(muster_world *world, muster_kind handle, const float *screen_heights,
                           uint32_t count) {
    mu_kind *kind = mu_kind_require_prepared(world, handle);
    if (!kind) {
        return false;
    }
    bool valid = count == kind->asset->info.level_count;
    for (uint32_t i = 0; valid && i < count; i++) {
        valid = screen_heights[i] >= 0 && screen_heights[i] < (i > 0 ? screen_heights[i - 1] : INFINITY);
    }
    if (!valid) {
        return MU_REFUSE(world, "give %u screen heights, zero or more and descending",
                         kind->asset->info.level_count);
    }
    memcpy(kind->cull_params.thresholds, screen_heights, count * sizeof *screen_heights);
    share_thresholds(kind);
    if (kind->asset->info.levels_by_picture && kind->asset->info.joint_count == 0) {
        mu_sharing_forget_item_heights(world);
    }
    return true;
}
