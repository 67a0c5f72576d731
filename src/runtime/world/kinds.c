// Preparing assets in a world, and letting go of them.
#include "base/sized.h"
#include "runtime/world/world.h"

mu_kind *mu_kind_find(const muster_world *world, muster_kind kind) {
    mu_kind *found = kind.index < world->kinds.count ? &world->kinds.items[kind.index] : NULL;
    return found && found->asset && found->generation == kind.generation ? found : NULL;
}

mu_kind *mu_kind_require_prepared(muster_world *world, muster_kind kind) {
    mu_kind *found = mu_kind_find(world, kind);
    if (!found || found->preparations == 0) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT, "the kind is not prepared; call muster_prepare()");
        return NULL;
    }
    return found;
}

// With NULL, a free record. Past the end if there is none.
static uint32_t index_of(const muster_world *world, const muster_asset *asset) {
    uint32_t index = 0;
    while (index < world->kinds.count && world->kinds.items[index].asset != asset) {
        index++;
    }
    return index;
}

static bool same_policy(const muster_animation_lod *a, const muster_animation_lod *b) {
    bool same = a->band_count == b->band_count && a->hysteresis == b->hysteresis &&
                a->unseen_interval == b->unseen_interval && mu_distance(a->point, b->point) == 0;
    for (uint32_t i = 0; same && i < a->band_count; i++) {
        same = a->intervals[i] == b->intervals[i] && (i == 0 || a->distances[i - 1] == b->distances[i - 1]);
    }
    return same;
}

static mu_silhouette silhouette_of(const muster_asset *asset, const muster_animation_lod *lod) {
    mu_silhouette silhouette = {
        .centre = asset->info.bounds_centre,
        .size = asset->info.reference_size,
        .reference = asset->info.reference_point,
        .band_point = lod->point,
        .band_hysteresis = lod->hysteresis,
    };
    for (uint32_t level = 0; level < asset->info.level_count; level++) {
        silhouette.thresholds[level] = asset->levels[level].info.screen_height;
    }
    for (uint32_t band = 0; band < MUSTER_MAX_BANDS; band++) {
        silhouette.band_distances[band] = band + 1 < lod->band_count ? lod->distances[band] : INFINITY;
    }
    return silhouette;
}

static bool add_kind(muster_world *world, const muster_asset *asset, const muster_animation_lod *lod,
                     uint32_t *index) {
    *index = index_of(world, NULL);
    if (*index == world->kinds.count && !MU_LIST_PUSH(&world->arena, &world->kinds, (mu_kind){0})) {
        return mu_fail_memory(&world->error);
    }
    if (!mu_world_fit_skeleton(world, asset->info.joint_count)) {
        return false;
    }
    mu_kind *kind = &world->kinds.items[*index];
    *kind = (mu_kind){.asset = asset, .generation = mu_next_generation(kind->generation), .lod = *lod};
    kind->silhouette = silhouette_of(asset, lod);
    kind->look = mu_mesh_set_create_own(world, *index);
    kind->asset = kind->look ? asset : NULL;
    return kind->look != NULL;
}

static bool prepare(muster_world *world, const muster_asset *asset, const muster_animation_lod *given,
                    uint32_t *index) {
    if (!asset) {
        return MU_REFUSE(world, "there is no asset to prepare; see why muster_asset_load() failed");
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
    if (*index == world->kinds.count) {
        return add_kind(world, asset, &lod, index);
    }
    return !given || same_policy(&lod, &world->kinds.items[*index].lod) ||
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
    mu_kind *kind = &world->kinds.items[index];
    kind->holds += kind->preparations++ == 0;
    return mu_kind_handle(world, index);
}

bool muster_release(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_require_prepared(world, handle);
    if (!kind || --kind->preparations > 0) {
        return kind != NULL;
    }
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].kind_released) {
            world->modules[i].kind_released(world->modules[i].state, handle);
        }
    }
    mu_kind_drop(world, handle);
    return true;
}

bool mu_kind_hold(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_find(world, handle);
    if (!kind) {
        return MU_REFUSE(world, "the kind's handle is stale; its asset was released");
    }
    kind->holds++;
    return true;
}

void mu_kind_drop(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_find(world, handle);
    if (kind && --kind->holds == 0) {
        mu_mesh_set_destroy(world, kind->look);
        kind->asset = NULL;
    }
}

muster_asset_state muster_get_asset_state(const muster_world *world, const muster_asset *asset) {
    uint32_t index = index_of(world, asset);
    if (!asset || index == world->kinds.count) {
        return MUSTER_ASSET_RELEASED;
    }
    return world->kinds.items[index].preparations ? MUSTER_ASSET_PREPARED : MUSTER_ASSET_RELEASING;
}

const muster_asset *muster_get_asset(const muster_world *world, muster_kind handle) {
    const mu_kind *kind = mu_kind_find(world, handle);
    return kind ? kind->asset : NULL;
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
    bool sound = count == kind->asset->info.level_count;
    for (uint32_t i = 0; sound && i < count; i++) {
        sound = screen_heights[i] >= 0 && screen_heights[i] < (i > 0 ? screen_heights[i - 1] : INFINITY);
    }
    if (!sound) {
        return MU_REFUSE(world, "give %u screen heights, zero or more and descending",
                         kind->asset->info.level_count);
    }
    memcpy(kind->silhouette.thresholds, screen_heights, count * sizeof *screen_heights);
    return true;
}
