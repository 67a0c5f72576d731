// Merged meshes by their keys, rebuilt in the background and shared by all who want them.
#ifndef MU_RUNTIME_OUTFIT_CACHE_H
#define MU_RUNTIME_OUTFIT_CACHE_H

#include "runtime/outfit/cache_sharing.h"

typedef struct mu_outfit_cache mu_outfit_cache;

typedef struct mu_cache_entry {
    mu_background_job job; // first, so that the job leads here
    mu_outfit_cache *cache;
    mu_wardrobe_instance *wardrobe;
    uint64_t hash;
    uint32_t index; // among the cache's entries
    uint32_t ref_count;
    bool building;
    muster_status failure;
    mu_mesh_set *mesh_set; // NULL until it is ready
    size_t size;           // of what it does not share

    // The shared vertices that a host which ignores `vertices_id` holds for it. While it is unworn they count
    // against the limit.
    uint64_t upload_bytes;

    mu_shared_store *tucked;
    mu_shared_store *shaped; // NULL in the instanced mode
    mu_mesh_sharing *pieces; // in that mode, they take the place of `merged` once it is ready
    uint32_t piece_count;
    bool copies_vertices;

    struct mu_cache_entry *older, *newer; // in the LRU list, of those that are ready and have no reference

    // While it is building, the job has these.
    mu_atomic wanted; // 0 lets a job that has not begun skip its work
    mu_merged_meshes *merged;

    uint32_t key[];
} mu_cache_entry;

// Frees large blocks in the background, since that can take as long as making them.
typedef struct mu_deferred_free {
    mu_background_job job;
    muster_allocator allocator;
    mu_merged_meshes *freeing; // the job's
    mu_shared_store *freeing_stores;
    mu_merged_meshes *queued;
    bool busy;
} mu_deferred_free;

struct mu_outfit_cache {
    mu_outfits *outfits;
    uint64_t limit;
    uint64_t unworn_upload_bytes;
    muster_outfit_mode mode;
    muster_outfit_stats stats; // without the bytes that are shared
    mu_look_sharing sharing;
    mu_hash_map map; // from a key's hash to an index of the pool
    mu_pool pool;
    MU_LIST(mu_cache_entry *) entries;
    mu_cache_entry *oldest, *newest;
    mu_deferred_free deferred;
};

static inline uint64_t mu_outfit_cache_bytes(const mu_outfit_cache *cache) {
    return cache->stats.cached_bytes + cache->sharing.bytes;
}

bool mu_outfit_cache_validate(const mu_outfit_cache *cache, muster_error *error);
void mu_outfit_cache_init(mu_outfit_cache *cache, mu_outfits *outfits);

// Once every job has completed, and no character draws an entry.
void mu_outfit_cache_destroy(mu_outfit_cache *cache);

// Adds a reference to the key's entry in the cache's mode, and starts its rebuild if it is new. NULL if
// memory ran out.
mu_cache_entry *mu_outfit_cache_acquire(mu_outfit_cache *cache, mu_wardrobe_instance *wardrobe,
                                        const uint32_t *key);

// NULL is ignored.
void mu_outfit_cache_release(mu_cache_entry *entry);

// Frees some of what is over the limit.
void mu_outfit_cache_trim(mu_outfit_cache *cache);

// Frees the unused entries of one wardrobe, or with NULL, of all.
void mu_outfit_cache_evict_unused(mu_outfit_cache *cache, const mu_wardrobe_instance *wardrobe);

#endif
