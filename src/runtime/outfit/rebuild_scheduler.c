#include "runtime/outfit/rebuild_scheduler.h"

#include "runtime/outfit/cache.h"

#include <string.h>

typedef struct mu_rebuild_scheduler {
    mu_outfit_cache cache;
    MU_LIST(uint32_t) busy; // the wearers that have changed, or are waiting
    size_t next_busy;       // among the busy: who comes next, so that nobody waits for ever
} mu_rebuild_scheduler;

bool muster_outfits_available(void) {
    return true;
}

bool mu_scheduler_create(mu_outfits *outfits) {
    outfits->scheduler = MU_NEW(&outfits->arena, mu_rebuild_scheduler, 1);
    if (!outfits->scheduler) {
        return mu_outfits_fail_memory(outfits);
    }
    mu_outfit_cache_init(&outfits->scheduler->cache, outfits);
    return true;
}

void mu_scheduler_destroy(mu_outfits *outfits) {
    for (size_t i = 0; i < outfits->wearers.count; i++) {
        mu_scheduler_remove(outfits, &outfits->wearers.items[i]);
    }
    if (outfits->scheduler) {
        mu_outfit_cache_destroy(&outfits->scheduler->cache);
    }
}

bool mu_scheduler_reserve(mu_outfits *outfits) {
    return MU_LIST_RESERVE(&outfits->arena, &outfits->scheduler->busy, 1) || mu_outfits_fail_memory(outfits);
}

void mu_scheduler_mark_changed(mu_outfits *outfits, mu_wearer *wearer) {
    wearer->changed = true;
    if (!wearer->listed) {
        MU_ASSERT(outfits->scheduler->busy.count < outfits->scheduler->busy.capacity);
        wearer->listed = true;
        outfits->scheduler->busy.items[outfits->scheduler->busy.count++] = wearer->character.index;
    }
}

static void stop_waiting(mu_outfits *outfits, mu_wearer *wearer) {
    mu_outfits_release(outfits, wearer->wanted_numbers);
    wearer->wanted_numbers = NULL;
    mu_outfit_cache_release(wearer->wanted);
    wearer->wanted = NULL;
    wearer->waiting = false;
}

void mu_scheduler_remove(mu_outfits *outfits, mu_wearer *wearer) {
    stop_waiting(outfits, wearer);
    mu_outfit_cache_release(wearer->shown);
    mu_outfits_release(outfits, wearer->shown_numbers);
    wearer->shown = NULL;
    wearer->shown_numbers = NULL;
    wearer->changed = false;
    wearer->failure = MUSTER_OK;
}

static bool report_failure(mu_outfits *outfits, mu_wearer *wearer, muster_status status) {
    stop_waiting(outfits, wearer);
    wearer->failure = (uint8_t)status;
    return mu_world_push_event(outfits->world, MUSTER_EVENT_LOOK_FAILED, wearer->character, (int32_t)status);
}

// Works out a look's key and its numbers, and returns their size; or 0 for the default look.
static size_t describe_look(const mu_outfit_cache *cache, const mu_wearer *wearer, uint32_t *key,
                            float *numbers) {
    const mu_wardrobe_instance *wardrobe = wearer->wardrobe;
    const mu_wardrobe_asset *tables = &wardrobe->tables;
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
    mu_wearer_resolve_values(wearer, values);
    mu_wardrobe_asset_describe_look(tables, values, key, numbers);
    size_t count = 4 * (size_t)tables->colour_count;
    if (memcmp(key, wardrobe->default_key, tables->key_words * sizeof *key) == 0 &&
        memcmp(numbers, wardrobe->default_tints, count * sizeof *numbers) == 0) {
        return 0;
    }
    for (uint32_t i = tables->part_words; cache->mode == MUSTER_OUTFITS_INSTANCED && i < tables->key_words;
         i++) {
        memcpy(&numbers[count++], &key[i], sizeof *numbers);
        key[i] = 0;
    }
    numbers[count] = 0; // so that there is one
    return (count + 1) * sizeof *numbers;
}

static bool request_mesh(mu_outfits *outfits, mu_wearer *wearer) {
    mu_outfit_cache *cache = &outfits->scheduler->cache;
    uint32_t key[MU_MAX_KEY_WORDS];
    float numbers[4 * MU_MAX_WARDROBE_COLOURS + MU_MAX_WARDROBE_PARAMETERS + 1];
    size_t size = describe_look(cache, wearer, key, numbers);
    const void *interned;
    bool done = mu_outfits_intern(outfits, numbers, size, &interned);
    mu_cache_entry *entry = done && size > 0 ? mu_outfit_cache_acquire(cache, wearer->wardrobe, key) : NULL;
    wearer->changed = false;
    if (size > 0 && !entry) {
        mu_outfits_release(outfits, interned);
        return report_failure(outfits, wearer, MUSTER_ERROR_MEMORY);
    }
    stop_waiting(outfits, wearer);
    wearer->wanted = entry;
    wearer->wanted_numbers = interned;
    wearer->waiting = true;
    wearer->failure = MUSTER_OK;
    if (entry == wearer->shown && interned == wearer->shown_numbers) {
        stop_waiting(outfits, wearer);
    }
    return true;
}

bool mu_scheduler_start_rebuilds(mu_outfits *outfits, uint64_t max_rebuilds) {
    mu_rebuild_scheduler *scheduler = outfits->scheduler;
    uint64_t rebuilds_before = scheduler->cache.stats.rebuilds;
    bool done = true;
    for (size_t i = 0;
         i < scheduler->busy.count && scheduler->cache.stats.rebuilds - rebuilds_before < max_rebuilds; i++) {
        scheduler->next_busy = scheduler->next_busy < scheduler->busy.count ? scheduler->next_busy : 0;
        mu_wearer *wearer = &outfits->wearers.items[scheduler->busy.items[scheduler->next_busy++]];
        done &= !wearer->changed || request_mesh(outfits, wearer);
    }
    mu_outfit_cache_trim(&scheduler->cache);
    return done;
}

// An event that there is no memory for is lost; the wearer's state still tells.
static void show_wanted(mu_outfits *outfits, mu_wearer *wearer) {
    muster_world *world = outfits->world;
    mu_cache_entry *entry = wearer->wanted;
    if (entry && !entry->mesh_set) {
        (void)report_failure(outfits, wearer, entry->failure);
        return;
    }
    bool shown = entry == wearer->shown
                     ? mu_character_repose(world, wearer->character)
                     : mu_character_set_base_meshes(world, wearer->character, entry ? entry->mesh_set : NULL);
    if (!shown) {
        (void)report_failure(outfits, wearer, mu_world_error(world)->status);
        return;
    }
    const float *numbers = wearer->wanted_numbers;
    wearer->wanted_numbers = wearer->shown_numbers;
    wearer->shown_numbers = numbers;
    wearer->wanted = wearer->shown;
    wearer->shown = entry;
    stop_waiting(outfits, wearer);
    (void)mu_world_push_event(world, MUSTER_EVENT_LOOK_CHANGED, wearer->character, 0);
}

void mu_scheduler_begin_frame(mu_outfits *outfits) {
    mu_rebuild_scheduler *scheduler = outfits->scheduler;
    size_t kept = 0;
    size_t next_busy = 0;
    for (size_t i = 0; i < scheduler->busy.count; i++) {
        next_busy = i == scheduler->next_busy ? kept : next_busy;
        mu_wearer *wearer = &outfits->wearers.items[scheduler->busy.items[i]];
        if (wearer->waiting && !(wearer->wanted && wearer->wanted->building)) {
            show_wanted(outfits, wearer);
        }
        wearer->listed = wearer->changed || wearer->waiting;
        if (wearer->listed) {
            scheduler->busy.items[kept++] = scheduler->busy.items[i];
        }
    }
    scheduler->busy.count = kept;
    scheduler->next_busy = next_busy;
}

void mu_scheduler_evict_unused(mu_outfits *outfits, const mu_wardrobe_instance *wardrobe) {
    mu_outfit_cache_evict_unused(&outfits->scheduler->cache, wardrobe);
}

void mu_scheduler_set_limit(mu_outfits *outfits, uint64_t bytes) {
    outfits->scheduler->cache.limit = bytes;
}

bool mu_scheduler_set_mode(mu_outfits *outfits, muster_outfit_mode mode) {
    mu_rebuild_scheduler *scheduler = outfits->scheduler;
    if (mode == scheduler->cache.mode) {
        return true;
    }
    if (!MU_LIST_RESERVE(&outfits->arena, &scheduler->busy, outfits->wearers.count)) {
        return mu_outfits_fail_memory(outfits);
    }
    scheduler->cache.mode = mode;
    for (size_t i = 0; i < outfits->wearers.count; i++) {
        if (outfits->wearers.items[i].wardrobe) {
            mu_scheduler_mark_changed(outfits, &outfits->wearers.items[i]);
        }
    }
    return true;
}

bool mu_scheduler_validate(const mu_outfits *outfits, muster_error *error) {
    return mu_outfit_cache_validate(&outfits->scheduler->cache, error);
}

void mu_scheduler_get_stats(const mu_outfits *outfits, muster_outfit_stats *stats) {
    *stats = outfits->scheduler->cache.stats;
    stats->cached_bytes = mu_outfit_cache_bytes(&outfits->scheduler->cache);
}
