#include "runtime/outfit/cache.h"

#include <string.h>

#define DEFAULT_LIMIT (64U << 20)   // bytes, as outfit.h promises
#define MAX_EVICTIONS_PER_FRAME 128 // twice the rebuilds that a frame may start, so eviction keeps up
#define MAX_CACHED_LOOKS 32768      // a world holds twice as many mesh sets, whatever their size

#define MOST_COPIED_VERTICES 65536 // about 5 MB
#define VERTEX_BYTES 64            // about what a host uploads for one
#define MESH_SET_BYTES 6144        // about; it is most of an instanced look

static void free_meshes(mu_background_job *job) {
    mu_deferred_free *deferred = (mu_deferred_free *)job;
    while (deferred->freeing) {
        mu_merged_meshes *merged = deferred->freeing;
        deferred->freeing = merged->next;
        mu_release(&deferred->allocator, merged);
    }
    mu_shared_stores_free(deferred->freeing_stores);
}

static void finish_freeing(mu_background_job *job) {
    ((mu_deferred_free *)job)->busy = false;
}

static void take_queued(mu_outfit_cache *cache) {
    cache->deferred.freeing = cache->deferred.queued;
    cache->deferred.freeing_stores = cache->sharing.unused;
    cache->deferred.queued = NULL;
    cache->sharing.unused = NULL;
}

static void start_freeing(mu_outfit_cache *cache) {
    mu_deferred_free *deferred = &cache->deferred;
    if (deferred->busy || (!deferred->queued && !cache->sharing.unused)) {
        return;
    }
    take_queued(cache);
    deferred->busy = mu_world_start_job(cache->outfits->world, &deferred->job);
    if (!deferred->busy) {
        free_meshes(&deferred->job);
    }
}

void mu_outfit_cache_init(mu_outfit_cache *cache, mu_outfits *outfits) {
    *cache = (mu_outfit_cache){.outfits = outfits, .limit = DEFAULT_LIMIT, .sharing.outfits = outfits};
    cache->deferred = (mu_deferred_free){{.run = free_meshes, .complete = finish_freeing},
                                         .allocator = outfits->arena.allocator};
}

static void count_stores(const mu_cache_entry *entry, int change) {
    mu_look_sharing_count_store(&entry->cache->sharing, entry->tucked, change);
    mu_look_sharing_count_store(&entry->cache->sharing, entry->shaped, change);
}

static bool add_to_map(mu_outfit_cache *cache, mu_cache_entry *entry) {
    mu_arena *arena = &cache->outfits->arena;
    if (!MU_POOL_ACQUIRE(arena, &cache->pool, &cache->entries, mu_cache_entry *, &entry->index)) {
        return false;
    }
    if (!mu_hash_map_add(arena, &cache->map, entry->hash, entry->index)) {
        mu_pool_release(&cache->pool, entry->index);
        return false;
    }
    cache->entries.items[entry->index] = entry;
    cache->stats.cached_looks++;
    count_stores(entry, 1);
    return true;
}

static void remove_from_map(mu_cache_entry *entry) {
    mu_outfit_cache *cache = entry->cache;
    mu_hash_map_remove(&cache->map, entry->hash, entry->index);
    mu_pool_release(&cache->pool, entry->index);
    cache->stats.cached_looks--;
    count_stores(entry, -1);
}

static void lru_append(mu_cache_entry *entry) {
    mu_outfit_cache *cache = entry->cache;
    entry->older = cache->newest;
    entry->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
    cache->unworn_upload_bytes += entry->upload_bytes;
}

static void lru_remove(mu_cache_entry *entry) {
    entry->cache->unworn_upload_bytes -= entry->upload_bytes;
    *(entry->older ? &entry->older->newer : &entry->cache->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &entry->cache->newest) = entry->older;
}

static void queue_merged(mu_cache_entry *entry) {
    if (entry->merged) {
        entry->merged->next = entry->cache->deferred.queued;
        entry->cache->deferred.queued = entry->merged;
        entry->merged = NULL;
    }
}

// Also the mesh set's `retired` callback.
static void discard(void *context) {
    mu_cache_entry *entry = context;
    mu_outfit_cache *cache = entry->cache;
    queue_merged(entry);
    for (uint32_t i = 0; i < entry->piece_count; i++) {
        mu_look_sharing_release_piece(&cache->sharing, entry->pieces[i].mesh);
    }
    mu_arena_release(&cache->outfits->arena, entry->pieces);
    mu_look_sharing_release_store(&cache->sharing, entry->tucked);
    mu_look_sharing_release_store(&cache->sharing, entry->shaped);
    MU_ASSERT(entry->wardrobe->entry_count > 0);
    entry->wardrobe->entry_count--;
    mu_arena_release(&cache->outfits->arena, entry);
}

static void evict(mu_cache_entry *entry) {
    MU_ASSERT(entry->ref_count == 0 && !entry->building);
    lru_remove(entry);
    remove_from_map(entry);
    entry->cache->stats.cached_bytes -= entry->size;
    mu_mesh_set_unref(entry->cache->outfits->world, entry->mesh_set);
}

static void write_tints(void *context, uint32_t character_index, float *tints) {
    const mu_cache_entry *entry = context;
    const mu_wearer *wearer = &entry->cache->outfits->wearers.items[character_index];
    memcpy(tints, wearer->shown_numbers, 4 * sizeof *tints * entry->wardrobe->tables.colour_count);
}

static void write_morphs(void *context, uint32_t character_index, float *weights) {
    const mu_cache_entry *entry = context;
    const mu_wardrobe_asset *tables = &entry->wardrobe->tables;
    const float *next = entry->cache->outfits->wearers.items[character_index].shown_numbers +
                        4 * (size_t)tables->colour_count;
    for (uint32_t i = 0; i < tables->parameter_count; i++) {
        if (tables->parameters[i].type == MU_LOOK_FLOAT) {
            weights[tables->parameters[i].morph] = *next++;
        }
    }
}

static bool share_pieces(mu_cache_entry *entry) {
    const mu_merged_meshes *merged = entry->merged;
    mu_outfits *outfits = entry->cache->outfits;
    entry->pieces = MU_COPY(&outfits->arena, mu_mesh_sharing, merged->sharing, merged->mesh_count);
    entry->piece_count = entry->pieces ? merged->mesh_count : 0;
    bool done = entry->pieces != NULL;
    for (uint32_t i = 0; done && i < entry->piece_count; i++) {
        entry->pieces[i].mesh = mu_look_sharing_acquire_piece(&entry->cache->sharing, &merged->meshes[i]);
        done = entry->pieces[i].mesh != NULL;
    }
    return done || mu_outfits_fail_memory(outfits);
}

static bool publish(mu_cache_entry *entry) {
    const mu_wardrobe_asset *tables = &entry->wardrobe->tables;
    const muster_asset *asset = tables->asset;
    const mu_merged_meshes *merged = entry->merged;
    bool is_instanced = !entry->shaped;
    if (is_instanced && !share_pieces(entry)) {
        return false;
    }
    mu_mesh_set_source source = {
        .level_count = asset->info.level_count,
        .corrections = asset->corrections,
        .margin = merged->margin,
        .tint_count = tables->colour_count,
        .write_tints = tables->colour_count ? write_tints : NULL,
        .write_morphs = is_instanced && mu_wardrobe_asset_float_count(tables) ? write_morphs : NULL,
        .retired = discard,
        .context = entry};
    for (uint32_t i = 0, first = 0; i < source.level_count; first += merged->mesh_counts[i++]) {
        source.levels[i] =
            (mu_mesh_set_source_level){is_instanced ? NULL : merged->meshes + first, merged->mesh_counts[i],
                                       asset->levels[i].entries, asset->levels[i].info.entry_count};
        source.sharing[i] = (is_instanced ? entry->pieces : merged->sharing) + first;
    }
    for (uint32_t i = 0; !is_instanced && i < merged->mesh_count; i++) {
        entry->upload_bytes +=
            merged->sharing[i].vertices_id ? (uint64_t)VERTEX_BYTES * merged->meshes[i].vertex_count : 0;
    }
    entry->size = is_instanced ? MESH_SET_BYTES + entry->piece_count * sizeof *entry->pieces : merged->size;
    entry->mesh_set = mu_mesh_set_create(entry->cache->outfits->world, entry->wardrobe->kind, &source);
    if (is_instanced && entry->mesh_set) {
        queue_merged(entry);
    }
    return entry->mesh_set != NULL;
}

static void run_rebuild(mu_background_job *job) {
    mu_cache_entry *entry = (mu_cache_entry *)job;
    if (mu_atomic_load(&entry->wanted)) {
        entry->merged = mu_rebuild(&(mu_rebuild_order){
            &entry->wardrobe->tables, entry->key, &entry->cache->deferred.allocator, &entry->tucked->store,
            entry->shaped ? &entry->shaped->store : NULL, entry->copies_vertices});
    }
}

static void complete_rebuild(mu_background_job *job) {
    mu_cache_entry *entry = (mu_cache_entry *)job;
    muster_world *world = entry->cache->outfits->world;
    entry->building = false;
    count_stores(entry, 0);
    if (entry->ref_count > 0 && entry->merged && publish(entry)) {
        entry->cache->stats.cached_bytes += entry->size;
        return;
    }
    entry->failure = entry->merged ? mu_world_error(world)->status : MUSTER_ERROR_MEMORY;
    remove_from_map(entry);
    if (entry->ref_count == 0) {
        discard(entry);
    }
}

// The shared vertices are those of every part, so they pay only among several looks of one shape.
static bool is_worth_sharing(const mu_cache_entry *entry) {
    const muster_asset *asset = entry->wardrobe->tables.asset;
    uint64_t vertices = 0;
    for (uint32_t i = 0; i < asset->info.level_count; i++) {
        vertices += asset->levels[i].info.vertex_count;
    }
    return entry->shaped->cached_count > 1 && entry->tucked->cached_count * vertices > MOST_COPIED_VERTICES;
}

static mu_cache_entry *add_entry(mu_outfit_cache *cache, mu_wardrobe_instance *wardrobe, const uint32_t *key,
                                 uint64_t hash) {
    size_t key_size = wardrobe->tables.key_words * sizeof *key;
    mu_cache_entry *entry = mu_arena_allocate(&cache->outfits->arena, 1, sizeof *entry + key_size);
    if (!entry) {
        mu_outfits_fail_memory(cache->outfits);
        return NULL;
    }
    entry->job =
        (mu_background_job){.run = run_rebuild, .complete = complete_rebuild, .kind = wardrobe->kind};
    entry->cache = cache;
    entry->wardrobe = wardrobe;
    entry->hash = hash;
    entry->ref_count = 1;
    entry->building = true;
    entry->wanted.value = 1;
    memcpy(entry->key, key, key_size);
    wardrobe->entry_count++;
    bool is_merged = cache->mode == MUSTER_OUTFITS_MERGED;
    entry->tucked = mu_look_sharing_acquire_store(&cache->sharing, wardrobe, NULL);
    entry->shaped = is_merged ? mu_look_sharing_acquire_store(&cache->sharing, wardrobe, key) : NULL;
    if (!entry->tucked || (is_merged && !entry->shaped) || !add_to_map(cache, entry)) {
        discard(entry);
        mu_outfits_fail_memory(cache->outfits);
        return NULL;
    }
    entry->copies_vertices = is_merged && !is_worth_sharing(entry);
    (is_merged ? entry->shaped : entry->tucked)->may_be_drawn |= !entry->copies_vertices;
    if (!mu_world_start_job(cache->outfits->world, &entry->job)) {
        remove_from_map(entry);
        discard(entry);
        return NULL;
    }
    cache->stats.rebuilds++;
    return entry;
}

mu_cache_entry *mu_outfit_cache_acquire(mu_outfit_cache *cache, mu_wardrobe_instance *wardrobe,
                                        const uint32_t *key) {
    size_t key_size = wardrobe->tables.key_words * sizeof *key;
    uint64_t hash = mu_hash(wardrobe->kind.index, key, key_size);
    mu_hash_cursor cursor = mu_hash_map_find(&cache->map, hash);
    for (uint32_t index; mu_hash_cursor_next(&cursor, &index);) {
        mu_cache_entry *entry = cache->entries.items[index];
        // One that lost its references while it was building may have been skipped.
        bool is_usable = entry->ref_count > 0 || !entry->building;
        bool has_mode = !entry->shaped == (cache->mode == MUSTER_OUTFITS_INSTANCED);
        if (is_usable && has_mode && entry->wardrobe == wardrobe && memcmp(entry->key, key, key_size) == 0) {
            if (entry->ref_count++ == 0) {
                lru_remove(entry);
            }
            return entry;
        }
    }
    return add_entry(cache, wardrobe, key, hash);
}

void mu_outfit_cache_release(mu_cache_entry *entry) {
    MU_ASSERT(!entry || entry->ref_count > 0);
    if (!entry || --entry->ref_count > 0) {
        return;
    }
    if (entry->building) {
        mu_atomic_store(&entry->wanted, 0);
    } else if (entry->mesh_set) {
        lru_append(entry);
    } else {
        discard(entry);
    }
}

void mu_outfit_cache_trim(mu_outfit_cache *cache) {
    for (int i = 0; i < MAX_EVICTIONS_PER_FRAME && cache->oldest; i++) {
        if (mu_outfit_cache_bytes(cache) + cache->unworn_upload_bytes <= cache->limit &&
            cache->stats.cached_looks <= MAX_CACHED_LOOKS) {
            break;
        }
        evict(cache->oldest);
    }
    start_freeing(cache);
}

void mu_outfit_cache_evict_unused(mu_outfit_cache *cache, const mu_wardrobe_instance *wardrobe) {
    for (mu_cache_entry *next = cache->oldest; next;) {
        mu_cache_entry *entry = next;
        next = entry->newer;
        if (!wardrobe || entry->wardrobe == wardrobe) {
            evict(entry);
        }
    }
}

bool mu_outfit_cache_validate(const mu_outfit_cache *cache, muster_error *error) {
    MU_VALIDATE(error, mu_pool_validate(&cache->pool) && cache->map.count == cache->stats.cached_looks);
    uint64_t bytes = 0;
    uint32_t unused_count = 0;
    for (uint32_t i = 0; i < mu_pool_end(&cache->pool); i++) {
        const mu_cache_entry *entry = cache->entries.items[i];
        if (!mu_pool_in_use(&cache->pool, i)) {
            continue;
        }
        uint32_t ref_count = 0;
        for (size_t j = 0; j < cache->outfits->wearers.count; j++) {
            const mu_wearer *wearer = &cache->outfits->wearers.items[j];
            ref_count += (uint32_t)(wearer->shown == entry) + (wearer->wanted == entry);
        }
        MU_VALIDATE(error, entry->ref_count == ref_count && entry->building == !entry->mesh_set);
        bytes += entry->building ? 0 : entry->size;
        unused_count += !entry->building && ref_count == 0;
    }
    for (const mu_cache_entry *entry = cache->oldest; entry; entry = entry->newer) {
        MU_VALIDATE(error, entry->ref_count == 0 && unused_count > 0);
        unused_count--;
    }
    MU_VALIDATE(error, unused_count == 0 && bytes == cache->stats.cached_bytes);
    return true;
}

void mu_outfit_cache_destroy(mu_outfit_cache *cache) {
    mu_outfit_cache_evict_unused(cache, NULL);
    take_queued(cache);
    free_meshes(&cache->deferred.job);
}
