#include "runtime/outfit/cache.h"

#include "base/random.h"

#include <string.h>

#define DEFAULT_LIMIT (64U << 20)
#define FEWEST_BUCKETS 64
#define MOST_EVICTIONS_A_FRAME 128
#define MOST_UNWORN_LOOKS 32768 // a world holds twice as many looks, whatever their size

static void sweep(mu_background_job *job) {
    mu_sweeper *sweeper = (mu_sweeper *)job;
    while (sweeper->sweeping) {
        mu_merged_meshes *rebuilt = sweeper->sweeping;
        sweeper->sweeping = rebuilt->next;
        mu_release(&sweeper->allocator, rebuilt);
    }
}

static void finish_sweeping(mu_background_job *job) {
    ((mu_sweeper *)job)->busy = false;
}

static void start_sweeping(mu_look_cache *cache) {
    mu_sweeper *sweeper = &cache->sweeper;
    if (sweeper->busy || !sweeper->piled) {
        return;
    }
    sweeper->sweeping = sweeper->piled;
    sweeper->piled = NULL;
    sweeper->busy = mu_world_start_job(cache->outfits->world, &sweeper->job);
    if (!sweeper->busy) {
        sweep(&sweeper->job);
    }
}

void mu_look_cache_init(mu_look_cache *cache, mu_outfits *outfits) {
    *cache = (mu_look_cache){.outfits = outfits, .limit = DEFAULT_LIMIT};
    cache->sweeper =
        (mu_sweeper){{.run = sweep, .land = finish_sweeping}, .allocator = outfits->arena.allocator};
}

static mu_cached_look **bucket_of(const mu_look_cache *cache, uint64_t hash) {
    return &cache->buckets[hash & (cache->bucket_count - 1)];
}

static void link_to_bucket(mu_look_cache *cache, mu_cached_look *look) {
    look->next_in_bucket = *bucket_of(cache, look->hash);
    *bucket_of(cache, look->hash) = look;
}

static void unlink_from_bucket(mu_cached_look *look) {
    mu_cached_look **link = bucket_of(look->cache, look->hash);
    while (*link != look) {
        link = &(*link)->next_in_bucket;
    }
    *link = look->next_in_bucket;
    look->cache->stats.cached_looks--;
}

static bool make_room(mu_look_cache *cache) {
    if (cache->stats.cached_looks < cache->bucket_count) {
        return true;
    }
    mu_cached_look **old = cache->buckets;
    size_t old_count = cache->bucket_count;
    size_t count = MU_MAX(4 * old_count, FEWEST_BUCKETS);
    mu_cached_look **buckets = MU_NEW(&cache->outfits->arena, mu_cached_look *, count);
    if (!buckets) {
        return false;
    }
    cache->buckets = buckets;
    cache->bucket_count = count;
    for (size_t i = 0; old && i < old_count; i++) {
        while (old[i]) {
            mu_cached_look *look = old[i];
            old[i] = look->next_in_bucket;
            link_to_bucket(cache, look);
        }
    }
    mu_arena_release(&cache->outfits->arena, old);
    return true;
}

static void mark_unworn(mu_cached_look *look) {
    mu_look_cache *cache = look->cache;
    look->older = cache->newest;
    look->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = look;
    cache->newest = look;
}

static void unmark_unworn(mu_cached_look *look) {
    *(look->older ? &look->older->newer : &look->cache->oldest) = look->newer;
    *(look->newer ? &look->newer->older : &look->cache->newest) = look->older;
}

// Also the look's `retired` callback.
static void discard(void *context) {
    mu_cached_look *look = context;
    mu_look_cache *cache = look->cache;
    if (look->rebuilt) {
        look->rebuilt->next = cache->sweeper.piled;
        cache->sweeper.piled = look->rebuilt;
    }
    look->outfitter->look_count--;
    mu_arena_release(&cache->outfits->arena, look);
}

static void evict(mu_cached_look *look) {
    unmark_unworn(look);
    unlink_from_bucket(look);
    look->cache->stats.cached_bytes -= look->rebuilt->size;
    mu_mesh_set_drop(look->cache->outfits->world, look->look);
}

static void write_tints(void *context, uint32_t character_index, float *tints) {
    const mu_cached_look *look = context;
    const mu_wearer *wearer = &look->cache->outfits->wearers.items[character_index];
    memcpy(tints, wearer->tints, 4 * sizeof *tints * look->outfitter->catalogue.colour_count);
}

static bool publish(mu_cached_look *look) {
    const mu_wardrobe_asset *catalogue = &look->outfitter->catalogue;
    const muster_asset *asset = catalogue->asset;
    mu_mesh_set_source source = {.level_count = asset->info.level_count,
                                 .corrections = asset->corrections,
                                 .margin = look->rebuilt->margin,
                                 .tint_count = catalogue->colour_count,
                                 .write_tints = catalogue->colour_count ? write_tints : NULL,
                                 .retired = discard,
                                 .context = look};
    for (uint32_t i = 0; i < source.level_count; i++) {
        source.levels[i] =
            (mu_mesh_set_find_level){look->rebuilt->meshes[i], look->rebuilt->mesh_counts[i],
                                     asset->levels[i].entries, asset->levels[i].info.entry_count};
    }
    look->look = mu_mesh_set_create(look->cache->outfits->world, look->outfitter->kind, &source);
    return look->look != NULL;
}

static void run_rebuild(mu_background_job *job) {
    mu_cached_look *look = (mu_cached_look *)job;
    if (mu_atomic_load(&look->wanted)) {
        look->rebuilt = mu_rebuild(&look->outfitter->catalogue, look->key, &look->cache->sweeper.allocator);
    }
}

static void land_rebuild(mu_background_job *job) {
    mu_cached_look *look = (mu_cached_look *)job;
    muster_world *world = look->cache->outfits->world;
    look->building = false;
    if (look->users > 0 && look->rebuilt && publish(look)) {
        look->cache->stats.cached_bytes += look->rebuilt->size;
        return;
    }
    look->failure = look->rebuilt ? mu_world_error(world)->status : MUSTER_ERROR_MEMORY;
    unlink_from_bucket(look);
    if (look->users == 0) {
        discard(look);
    }
}

static mu_cached_look *add_look(mu_look_cache *cache, mu_outfitter *outfitter, const uint32_t *key,
                                uint64_t hash) {
    size_t key_size = outfitter->catalogue.key_words * sizeof *key;
    mu_cached_look *look =
        make_room(cache) ? mu_arena_allocate(&cache->outfits->arena, 1, sizeof *look + key_size) : NULL;
    if (!look) {
        mu_outfits_fail_memory(cache->outfits);
        return NULL;
    }
    look->job = (mu_background_job){.run = run_rebuild, .land = land_rebuild, .kind = outfitter->kind};
    look->cache = cache;
    look->outfitter = outfitter;
    look->hash = hash;
    look->users = 1;
    look->building = true;
    look->wanted.value = 1;
    memcpy(look->key, key, key_size);
    if (!mu_world_start_job(cache->outfits->world, &look->job)) {
        mu_arena_release(&cache->outfits->arena, look);
        return NULL;
    }
    link_to_bucket(cache, look);
    outfitter->look_count++;
    cache->stats.cached_looks++;
    cache->stats.rebuilds++;
    return look;
}

mu_cached_look *mu_look_cache_take(mu_look_cache *cache, mu_outfitter *outfitter, const uint32_t *key) {
    size_t key_size = outfitter->catalogue.key_words * sizeof *key;
    uint64_t hash = mu_hash(outfitter->kind.index, key, key_size);
    for (mu_cached_look *look = cache->buckets ? *bucket_of(cache, hash) : NULL; look;
         look = look->next_in_bucket) {
        // One that lost its users while it was building may have been skipped.
        bool is_usable = look->users > 0 || !look->building;
        if (look->hash == hash && is_usable && look->outfitter == outfitter &&
            memcmp(look->key, key, key_size) == 0) {
            if (look->users++ == 0) {
                unmark_unworn(look);
            }
            return look;
        }
    }
    return add_look(cache, outfitter, key, hash);
}

void mu_look_cache_give_back(mu_cached_look *look) {
    if (!look || --look->users > 0) {
        return;
    }
    if (look->building) {
        mu_atomic_store(&look->wanted, 0);
    } else if (look->look) {
        mark_unworn(look);
    } else {
        discard(look);
    }
}

void mu_look_cache_trim(mu_look_cache *cache) {
    for (int i = 0; i < MOST_EVICTIONS_A_FRAME && cache->oldest; i++) {
        if (cache->stats.cached_bytes <= cache->limit && cache->stats.cached_looks <= MOST_UNWORN_LOOKS) {
            break;
        }
        evict(cache->oldest);
    }
    start_sweeping(cache);
}

void mu_look_cache_clear_out(mu_look_cache *cache, const mu_outfitter *outfitter) {
    for (mu_cached_look *next = cache->oldest; next;) {
        mu_cached_look *look = next;
        next = look->newer;
        if (!outfitter || look->outfitter == outfitter) {
            evict(look);
        }
    }
}

void mu_look_cache_destroy(mu_look_cache *cache) {
    mu_look_cache_clear_out(cache, NULL);
    cache->sweeper.sweeping = cache->sweeper.piled;
    sweep(&cache->sweeper.job);
}
