// The module's life in a world, and that of each kind's wardrobe.
#include "runtime/outfit/rebuild_scheduler.h"

#include "base/sized.h"

// More than a thread finishes in a frame. Starting a thousand would itself take a millisecond.
#define MOST_REBUILDS_A_FRAME 64

bool mu_outfits_fail_memory(mu_outfits *outfits) {
    outfits->arena.failed = false;
    return mu_fail_memory(mu_world_error(outfits->world));
}

static void destroy_outfitter(mu_outfits *outfits, mu_outfitter *outfitter) {
    for (uint32_t i = 0; i < outfitter->catalogue.prop_count; i++) {
        if (outfitter->props[i].asset) {
            (void)muster_release(outfits->world, outfitter->props[i].kind);
            muster_asset_destroy(outfitter->props[i].asset);
        }
    }
    mu_kind_drop(outfits->world, outfitter->kind);
    mu_arena arena = outfitter->arena;
    mu_arena_clear(&arena);
}

// This waits for a frame's start, since the frame before may still list a prop's meshes. Returns
// whether any released wardrobe is still in use.
static bool let_go_of_released(mu_outfits *outfits) {
    bool any_left = false;
    for (mu_outfitter **link = &outfits->outfitters; *link;) {
        mu_outfitter *outfitter = *link;
        bool released =
            muster_get_asset_state(outfits->world, outfitter->catalogue.asset) == MUSTER_ASSET_RELEASING;
        if (released && outfitter->wearer_count == 0) {
            mu_tailor_clear_out(outfits, outfitter);
        }
        if (released && outfitter->wearer_count == 0 && outfitter->look_count == 0) {
            *link = outfitter->next;
            destroy_outfitter(outfits, outfitter);
        } else {
            any_left |= released;
            link = &outfitter->next;
        }
    }
    return any_left;
}

static void begin_frame(void *state) {
    mu_outfits *outfits = state;
    mu_tailor_begin_frame(outfits);
    if (!let_go_of_released(outfits) && !outfits->tailor) {
        mu_world_module(outfits->world, MU_MODULE_OUTFIT)->begin_frame = NULL;
    }
}

static bool end_frame(void *state) {
    return mu_tailor_order_looks(state, MOST_REBUILDS_A_FRAME);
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
        mu_wearer_undress(state, wearer);
    }
}

// The lists keep their room for the next character.
static void despawning(void *state, muster_character character) {
    mu_wearer *wearer = mu_outfits_find_wearer(state, character);
    if (wearer) {
        mu_wearer_undress(state, wearer);
        wearer->character = (muster_character){0, 0};
        wearer->belongings.count = 0;
        wearer->values.count = 0;
    }
}

static void destroy(void *state) {
    mu_outfits *outfits = state;
    mu_tailor_destroy(outfits);
    while (outfits->outfitters) {
        mu_outfitter *outfitter = outfits->outfitters;
        outfits->outfitters = outfitter->next;
        destroy_outfitter(outfits, outfitter);
    }
    mu_arena arena = outfits->arena;
    mu_arena_clear(&arena);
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
    if (!mu_tailor_create(outfits)) {
        destroy(outfits);
        return NULL;
    }
    *module = (mu_module){.state = outfits,
                          .end_frame = outfits->tailor ? end_frame : NULL,
                          .despawning = despawning,
                          .kind_changed = kind_changed,
                          .kind_released = kind_released,
                          .destroy = destroy};
    return outfits;
}

static void describe_default_look(mu_outfitter *outfitter) {
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
    for (uint32_t i = 0; i < outfitter->catalogue.parameter_count; i++) {
        values[i] = outfitter->catalogue.parameters[i].initial;
    }
    mu_wardrobe_asset_describe_look(&outfitter->catalogue, values, outfitter->default_key,
                                    outfitter->default_tints);
}

mu_outfitter *mu_outfitter_of(mu_outfits *outfits, muster_kind kind) {
    for (mu_outfitter *outfitter = outfits->outfitters; outfitter; outfitter = outfitter->next) {
        if (outfitter->kind.index == kind.index && outfitter->kind.generation == kind.generation) {
            return outfitter;
        }
    }
    muster_world *world = outfits->world;
    if (!mu_kind_hold(world, kind)) {
        return NULL;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_wardrobe_asset catalogue;
    bool loaded =
        mu_wardrobe_asset_load(&catalogue, &arena, muster_get_asset(world, kind), mu_world_error(world));
    mu_prop *props = loaded ? MU_NEW(&arena, mu_prop, catalogue.prop_count) : NULL;
    mu_outfitter *outfitter = loaded ? MU_NEW(&arena, mu_outfitter, 1) : NULL;
    if (!loaded || !mu_arena_ok(&arena, mu_world_error(world))) {
        mu_arena_clear(&arena);
        mu_kind_drop(world, kind);
        return NULL;
    }
    *outfitter = (mu_outfitter){arena, kind, catalogue, props, .next = outfits->outfitters};
    describe_default_look(outfitter);
    outfits->outfitters = outfitter;
    mu_world_module(world, MU_MODULE_OUTFIT)->begin_frame = begin_frame;
    return outfitter;
}

muster_kind mu_outfitter_prop(mu_outfits *outfits, mu_outfitter *outfitter, uint32_t prop) {
    mu_prop *loaded = &outfitter->props[prop];
    if (loaded->asset) {
        return loaded->kind;
    }
    muster_world *world = outfits->world;
    mu_stored_prop stored = outfitter->catalogue.props[prop];
    muster_asset *asset = muster_asset_load(outfitter->catalogue.prop_files + stored.first, stored.count,
                                            mu_world_allocator(world), mu_world_error(world));
    muster_kind kind = asset ? muster_prepare(world, asset, NULL, NULL) : (muster_kind){0, 0};
    if (kind.generation == 0) {
        muster_asset_destroy(asset);
    } else {
        *loaded = (mu_prop){asset, kind};
    }
    return kind;
}

bool muster_finish_outfits(muster_world *world) {
    mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    bool started = !outfits || mu_tailor_order_looks(outfits, UINT64_MAX);
    mu_world_wait_for_jobs(world);
    return started;
}

bool muster_set_outfit_cache_limit(muster_world *world, uint64_t bytes) {
    mu_outfits *outfits = mu_outfits_of(world);
    if (outfits) {
        mu_tailor_set_limit(outfits, bytes);
    }
    return outfits != NULL;
}

void muster_get_outfit_stats(muster_world *world, muster_outfit_stats *stats, size_t size) {
    const mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    muster_outfit_stats found = {0};
    if (outfits) {
        mu_tailor_get_stats(outfits, &found);
    }
    mu_sized_write(stats, size, &found, sizeof found);
}
