// The module's life in a world, and that of each kind's wardrobe.
#include "runtime/outfit/rebuild_scheduler.h"

#include "base/sized.h"

// More than a thread finishes in a frame. Starting a thousand would itself take a millisecond.
#define MAX_REBUILDS_PER_FRAME 64

bool mu_outfits_fail_memory(mu_outfits *outfits) {
    outfits->arena.failed = false;
    return mu_fail_memory(mu_world_error(outfits->world));
}

bool mu_outfits_intern(mu_outfits *outfits, const void *data, size_t size, const void **interned) {
    *interned = size > 0 ? mu_intern(&outfits->arena, &outfits->arrays, data, size) : NULL;
    return size == 0 || *interned || mu_outfits_fail_memory(outfits);
}

static void destroy_wardrobe(mu_outfits *outfits, mu_wardrobe_instance *wardrobe) {
    for (uint32_t i = 0; i < wardrobe->tables.prop_count; i++) {
        if (wardrobe->props[i].asset) {
            (void)muster_release(outfits->world, wardrobe->props[i].kind);
            muster_asset_destroy(wardrobe->props[i].asset);
        }
    }
    mu_kind_unref(outfits->world, wardrobe->kind);
    mu_arena_clear(&wardrobe->arena);
}

// This waits for a frame's start, since the frame before may still list a prop's meshes. Returns
// whether any released wardrobe is still in use.
static bool destroy_released(mu_outfits *outfits) {
    bool any_left = false;
    for (mu_wardrobe_instance **link = &outfits->wardrobes; *link;) {
        mu_wardrobe_instance *wardrobe = *link;
        bool released =
            muster_get_asset_state(outfits->world, wardrobe->tables.asset) == MUSTER_ASSET_RELEASING;
        if (released && wardrobe->wearer_count == 0) {
            mu_scheduler_evict_unused(outfits, wardrobe);
        }
        if (released && wardrobe->wearer_count == 0 && wardrobe->entry_count == 0) {
            *link = wardrobe->next;
            destroy_wardrobe(outfits, wardrobe);
        } else {
            any_left |= released;
            link = &wardrobe->next;
        }
    }
    return any_left;
}

static void begin_frame(void *state) {
    mu_outfits *outfits = state;
    mu_scheduler_begin_frame(outfits);
    if (!destroy_released(outfits) && !outfits->scheduler) {
        mu_world_module(outfits->world, MU_MODULE_OUTFIT)->begin_frame = NULL;
    }
}

static bool end_frame(void *state) {
    return mu_scheduler_start_rebuilds(state, MAX_REBUILDS_PER_FRAME);
}

static void kind_released(void *state, muster_kind kind) {
    const mu_outfits *outfits = state;
    (void)kind;
    mu_world_module(outfits->world, MU_MODULE_OUTFIT)->begin_frame = begin_frame;
}

mu_wearer *mu_outfits_find_wearer(const mu_outfits *outfits, muster_character character) {
    mu_wearer *wearer =
        character.index < outfits->wearers.count ? &outfits->wearers.items[character.index] : NULL;
    return wearer && character.generation != 0 && wearer->character.generation == character.generation
               ? wearer
               : NULL;
}

static void kind_changed(void *state, muster_character character) {
    mu_wearer *wearer = mu_outfits_find_wearer(state, character);
    if (wearer) {
        mu_wearer_unbind(state, wearer);
    }
}

static void despawning(void *state, muster_character character) {
    mu_wearer *wearer = mu_outfits_find_wearer(state, character);
    if (wearer) {
        mu_wearer_unbind(state, wearer);
        wearer->character = (muster_character){0, 0};
        mu_outfits_release(state, wearer->equipment);
        mu_outfits_release(state, wearer->overrides);
        wearer->equipment = NULL;
        wearer->overrides = NULL;
    }
}

static void destroy(void *state) {
    mu_outfits *outfits = state;
    mu_scheduler_destroy(outfits);
    while (outfits->wardrobes) {
        mu_wardrobe_instance *wardrobe = outfits->wardrobes;
        outfits->wardrobes = wardrobe->next;
        destroy_wardrobe(outfits, wardrobe);
    }
    mu_arena_clear(&outfits->arena);
}

static bool validate(const void *state, muster_error *error) {
    const mu_outfits *outfits = state;
    for (const mu_wardrobe_instance *wardrobe = outfits->wardrobes; wardrobe; wardrobe = wardrobe->next) {
        uint32_t wearer_count = 0;
        for (size_t i = 0; i < outfits->wearers.count; i++) {
            wearer_count += outfits->wearers.items[i].wardrobe == wardrobe;
        }
        MU_VALIDATE(error, wardrobe->wearer_count == wearer_count);
    }
    return mu_scheduler_validate(outfits, error);
}

mu_outfits *mu_outfits_of(muster_world *world) {
    mu_module *module = mu_world_module(world, MU_MODULE_OUTFIT);
    if (module->state) {
        return module->state;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_outfits *outfits = MU_NEW(&arena, mu_outfits, 1);
    if (!outfits) {
        mu_fail_memory(mu_world_error(world));
        return NULL;
    }
    *outfits = (mu_outfits){.arena = arena, .world = world};
    if (!mu_scheduler_create(outfits)) {
        destroy(outfits);
        return NULL;
    }
    *module = (mu_module){.state = outfits,
                          .end_frame = outfits->scheduler ? end_frame : NULL,
                          .despawning = despawning,
                          .kind_changed = kind_changed,
                          .kind_released = kind_released,
                          .destroy = destroy,
                          .validate = validate};
    return outfits;
}

static void describe_default_look(mu_wardrobe_instance *wardrobe) {
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
    for (uint32_t i = 0; i < wardrobe->tables.parameter_count; i++) {
        values[i] = wardrobe->tables.parameters[i].initial;
    }
    mu_wardrobe_asset_describe_look(&wardrobe->tables, values, wardrobe->default_key,
                                    wardrobe->default_tints);
}

mu_wardrobe_instance *mu_wardrobe_instance_of(mu_outfits *outfits, muster_kind kind) {
    for (mu_wardrobe_instance *wardrobe = outfits->wardrobes; wardrobe; wardrobe = wardrobe->next) {
        if (mu_same_kind(wardrobe->kind, kind)) {
            return wardrobe;
        }
    }
    muster_world *world = outfits->world;
    if (!mu_kind_ref(world, kind)) {
        return NULL;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_wardrobe_asset tables;
    bool loaded =
        mu_wardrobe_asset_load(&tables, &arena, muster_get_asset(world, kind), mu_world_error(world));
    mu_prop *props = loaded ? MU_NEW(&arena, mu_prop, tables.prop_count) : NULL;
    mu_wardrobe_instance *wardrobe = loaded ? MU_NEW(&arena, mu_wardrobe_instance, 1) : NULL;
    if (!loaded || !mu_arena_ok(&arena, mu_world_error(world))) {
        mu_arena_clear(&arena);
        mu_kind_unref(world, kind);
        return NULL;
    }
    *wardrobe = (mu_wardrobe_instance){arena, kind, tables, props, .next = outfits->wardrobes};
    describe_default_look(wardrobe);
    outfits->wardrobes = wardrobe;
    mu_world_module(world, MU_MODULE_OUTFIT)->begin_frame = begin_frame;
    return wardrobe;
}

// The prop's asset is this module's own, and nothing uses it yet.
static void share_textures(const mu_wardrobe_asset *wardrobe, uint32_t prop, muster_asset *asset) {
    for (size_t i = 0; i < wardrobe->prop_texture_count; i++) {
        mu_stored_prop_textures shared = wardrobe->prop_textures[i];
        if (shared.prop == prop && shared.material < asset->info.material_count) {
            asset->materials[shared.material] = *muster_asset_material(wardrobe->asset, shared.source);
        }
    }
}

muster_kind mu_wardrobe_instance_prop(mu_outfits *outfits, mu_wardrobe_instance *wardrobe, uint32_t prop) {
    mu_prop *loaded = &wardrobe->props[prop];
    if (loaded->asset) {
        return loaded->kind;
    }
    muster_world *world = outfits->world;
    mu_stored_prop stored = wardrobe->tables.props[prop];
    muster_asset *asset = muster_asset_load(wardrobe->tables.prop_files + stored.first, stored.count,
                                            mu_world_allocator(world), mu_world_error(world));
    if (asset) {
        share_textures(&wardrobe->tables, prop, asset);
    }
    muster_kind kind = asset ? muster_prepare(world, asset, NULL, NULL) : (muster_kind){0, 0};
    if (kind.generation == 0) {
        muster_asset_destroy(asset);
    } else {
        *loaded = (mu_prop){asset, kind};
    }
    return kind;
}

bool mu_outfits_start_rebuilds(muster_world *world) {
    mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    return !outfits || mu_scheduler_start_rebuilds(outfits, UINT64_MAX);
}

bool muster_finish_outfits(muster_world *world) {
    bool started = mu_outfits_start_rebuilds(world);
    mu_world_wait_for_jobs(world);
    return started;
}

bool muster_set_outfit_cache_limit(muster_world *world, uint64_t bytes) {
    mu_outfits *outfits = mu_outfits_of(world);
    if (outfits) {
        mu_scheduler_set_limit(outfits, bytes);
    }
    return outfits != NULL;
}

bool muster_set_outfit_mode(muster_world *world, muster_outfit_mode mode) {
    if ((uint32_t)mode > MUSTER_OUTFITS_INSTANCED) {
        return MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT, "%d is no muster_outfit_mode",
                       (int)mode);
    }
    mu_outfits *outfits = mu_outfits_of(world);
    return outfits && mu_scheduler_set_mode(outfits, mode);
}

void muster_get_outfit_stats(muster_world *world, muster_outfit_stats *stats, size_t size) {
    const mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    muster_outfit_stats found = {0};
    if (outfits) {
        mu_scheduler_get_stats(outfits, &found);
    }
    mu_sized_write(stats, size, &found, sizeof found);
}
