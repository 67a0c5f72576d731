#include "runtime/outfit/rebuild_scheduler.h"

#include "runtime/outfit/cache.h"

#include <string.h>

typedef struct mu_tailor {
    mu_look_cache cache;
    MU_LIST(uint32_t) busy; // the wearers that have changed, or are waiting
    size_t turn;            // among the busy: who comes next, so that nobody waits for ever
} mu_tailor;

bool muster_outfits_available(void) {
    return true;
}

bool mu_tailor_create(mu_outfits *outfits) {
    outfits->tailor = MU_NEW(&outfits->arena, mu_tailor, 1);
    if (!outfits->tailor) {
        return mu_outfits_fail_memory(outfits);
    }
    mu_look_cache_init(&outfits->tailor->cache, outfits);
    return true;
}

void mu_tailor_destroy(mu_outfits *outfits) {
    for (size_t i = 0; i < outfits->wearers.count; i++) {
        mu_tailor_forget(outfits, &outfits->wearers.items[i]);
    }
    if (outfits->tailor) {
        mu_look_cache_destroy(&outfits->tailor->cache);
    }
}

static size_t tint_floats(const mu_wearer *wearer) {
    return 4 * (size_t)wearer->outfitter->catalogue.colour_count;
}

bool mu_tailor_expect_change(mu_outfits *outfits, mu_wearer *wearer) {
    if (!wearer->tints) {
        wearer->tints = MU_NEW(&outfits->arena, float, 2 * tint_floats(wearer));
    }
    return (wearer->tints && MU_LIST_RESERVE(&outfits->arena, &outfits->tailor->busy, 1)) ||
           mu_outfits_fail_memory(outfits);
}

void mu_tailor_note_change(mu_outfits *outfits, mu_wearer *wearer) {
    wearer->changed = true;
    if (!wearer->listed) {
        wearer->listed = true;
        outfits->tailor->busy.items[outfits->tailor->busy.count++] = wearer->character.index;
    }
}

static void stop_waiting(mu_wearer *wearer) {
    mu_look_cache_give_back(wearer->wanted);
    wearer->wanted = NULL;
    wearer->waiting = false;
}

void mu_tailor_forget(mu_outfits *outfits, mu_wearer *wearer) {
    stop_waiting(wearer);
    mu_look_cache_give_back(wearer->shown);
    mu_arena_release(&outfits->arena, wearer->tints);
    wearer->shown = NULL;
    wearer->tints = NULL;
    wearer->changed = false;
    wearer->failure = MUSTER_OK;
}

// The defaults, then the wearer's own values, then its items by place.
static void work_out_values(const mu_wearer *wearer, mu_look_value *values) {
    const mu_wardrobe_asset *catalogue = &wearer->outfitter->catalogue;
    for (uint32_t i = 0; i < catalogue->parameter_count; i++) {
        values[i] = catalogue->parameters[i].initial;
    }
    for (size_t i = 0; i < wearer->values.count; i++) {
        const mu_own_value *own = &wearer->values.items[i];
        if (own->parameter == MUSTER_NONE) {
            continue;
        }
        const mu_stored_parameter *parameter = &catalogue->parameters[own->parameter];
        values[own->parameter] = own->value;
        if (own->type == MU_LOOK_FLOAT) {
            values[own->parameter].numbers[0] =
                mu_clamp(own->value.numbers[0], parameter->low, parameter->high);
        }
    }
    for (size_t i = 0; i < wearer->belongings.count; i++) {
        const mu_belonging *belonging = &wearer->belongings.items[i];
        uint32_t count = belonging->item == MUSTER_NONE ? 0 : catalogue->items[belonging->item].writes.count;
        for (uint32_t j = 0; j < count; j++) {
            const mu_stored_write *write =
                &catalogue->writes[catalogue->items[belonging->item].writes.first + j];
            if (catalogue->filters[write->filter + belonging->place]) {
                values[write->parameter] = write->value;
            }
        }
    }
}

static bool report_failure(mu_outfits *outfits, mu_wearer *wearer, muster_status status) {
    stop_waiting(wearer);
    wearer->failure = status;
    return mu_world_push_event(outfits->world, MUSTER_EVENT_LOOK_FAILED, wearer->character, (int32_t)status);
}

static bool order_look(mu_outfits *outfits, mu_wearer *wearer) {
    mu_outfitter *outfitter = wearer->outfitter;
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
    uint32_t key[MU_MAX_KEY_WORDS];
    float *tints = wearer->tints + tint_floats(wearer);
    size_t tints_size = tint_floats(wearer) * sizeof *tints;
    work_out_values(wearer, values);
    mu_wardrobe_asset_describe_look(&outfitter->catalogue, values, key, tints);
    bool is_default =
        memcmp(key, outfitter->default_key, outfitter->catalogue.key_words * sizeof *key) == 0 &&
        memcmp(tints, outfitter->default_tints, tints_size) == 0;
    mu_cached_look *look = is_default ? NULL : mu_look_cache_take(&outfits->tailor->cache, outfitter, key);
    wearer->changed = false;
    if (!is_default && !look) {
        return report_failure(outfits, wearer, MUSTER_ERROR_MEMORY);
    }
    stop_waiting(wearer);
    wearer->wanted = look;
    wearer->waiting = true;
    wearer->failure = MUSTER_OK;
    if (look == wearer->shown && (is_default || memcmp(tints, wearer->tints, tints_size) == 0)) {
        stop_waiting(wearer);
    }
    return true;
}

bool mu_tailor_order_looks(mu_outfits *outfits, uint64_t most_rebuilds) {
    mu_tailor *tailor = outfits->tailor;
    uint64_t rebuilds_before = tailor->cache.stats.rebuilds;
    bool done = true;
    for (size_t i = 0;
         i < tailor->busy.count && tailor->cache.stats.rebuilds - rebuilds_before < most_rebuilds; i++) {
        tailor->turn = tailor->turn < tailor->busy.count ? tailor->turn : 0;
        mu_wearer *wearer = &outfits->wearers.items[tailor->busy.items[tailor->turn++]];
        done &= !wearer->changed || order_look(outfits, wearer);
    }
    mu_look_cache_trim(&tailor->cache);
    return done;
}

// An event that there is no memory for is lost; the wearer's state still tells.
static void show_wanted(mu_outfits *outfits, mu_wearer *wearer) {
    muster_world *world = outfits->world;
    mu_cached_look *look = wearer->wanted;
    if (look && !look->look) {
        (void)report_failure(outfits, wearer, look->failure);
        return;
    }
    bool shown = look == wearer->shown
                     ? mu_character_repose(world, wearer->character)
                     : mu_character_set_body(world, wearer->character, look ? look->look : NULL);
    if (!shown) {
        (void)report_failure(outfits, wearer, mu_world_error(world)->status);
        return;
    }
    memcpy(wearer->tints, wearer->tints + tint_floats(wearer), tint_floats(wearer) * sizeof(float));
    wearer->wanted = wearer->shown;
    wearer->shown = look;
    stop_waiting(wearer);
    (void)mu_world_push_event(world, MUSTER_EVENT_LOOK_CHANGED, wearer->character, 0);
}

void mu_tailor_begin_frame(mu_outfits *outfits) {
    mu_tailor *tailor = outfits->tailor;
    size_t kept = 0;
    size_t turn = 0;
    for (size_t i = 0; i < tailor->busy.count; i++) {
        turn = i == tailor->turn ? kept : turn;
        mu_wearer *wearer = &outfits->wearers.items[tailor->busy.items[i]];
        if (wearer->waiting && !(wearer->wanted && wearer->wanted->building)) {
            show_wanted(outfits, wearer);
        }
        wearer->listed = wearer->changed || wearer->waiting;
        if (wearer->listed) {
            tailor->busy.items[kept++] = tailor->busy.items[i];
        }
    }
    tailor->busy.count = kept;
    tailor->turn = turn;
}

void mu_tailor_clear_out(mu_outfits *outfits, const mu_outfitter *outfitter) {
    mu_look_cache_clear_out(&outfits->tailor->cache, outfitter);
}

void mu_tailor_set_limit(mu_outfits *outfits, uint64_t bytes) {
    outfits->tailor->cache.limit = bytes;
}

void mu_tailor_get_stats(const mu_outfits *outfits, muster_outfit_stats *stats) {
    *stats = outfits->tailor->cache.stats;
}
