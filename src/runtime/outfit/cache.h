// Merged meshes by their keys, rebuilt in the background and shared by all who want them.
#ifndef MU_RUNTIME_OUTFIT_CACHE_H
#define MU_RUNTIME_OUTFIT_CACHE_H

#include "runtime/outfit/outfits.h"
#include "runtime/outfit/rebuild.h"

typedef struct mu_look_cache mu_look_cache;

typedef struct mu_cached_look {
    mu_background_job job; // first, so that the job leads here
    mu_look_cache *cache;
    mu_outfitter *outfitter;
    uint64_t hash;
    uint32_t users;
    bool building;
    muster_status failure;
    mu_mesh_set *look; // NULL until it is ready
    struct mu_cached_look *next_in_bucket;
    struct mu_cached_look *older, *newer; // among the ready ones that have no user

    // While it is building, the job has these.
    mu_atomic wanted; // 0 lets a job that has not begun skip its work
    mu_merged_meshes *rebuilt;

    uint32_t key[];
} mu_cached_look;

// Frees large blocks in the background, since that can take as long as making them.
typedef struct mu_sweeper {
    mu_background_job job;
    muster_allocator allocator;
    mu_merged_meshes *sweeping; // the job's
    mu_merged_meshes *piled;
    bool busy;
} mu_sweeper;

struct mu_look_cache {
    mu_outfits *outfits;
    uint64_t limit;
    muster_outfit_stats stats;
    mu_cached_look **buckets;
    size_t bucket_count; // a power of two
    mu_cached_look *oldest, *newest;
    mu_sweeper sweeper;
};

void mu_look_cache_init(mu_look_cache *cache, mu_outfits *outfits);

// Once every job has landed, and no character wears a look.
void mu_look_cache_destroy(mu_look_cache *cache);

// Adds a user to the look, and starts its rebuild if it is new. NULL if memory ran out.
mu_cached_look *mu_look_cache_take(mu_look_cache *cache, mu_outfitter *outfitter, const uint32_t *key);

// NULL is ignored.
void mu_look_cache_give_back(mu_cached_look *look);

// Frees some of what is over the limit.
void mu_look_cache_trim(mu_look_cache *cache);

// Frees the unworn looks of one wardrobe, or with NULL, of all.
void mu_look_cache_clear_out(mu_look_cache *cache, const mu_outfitter *outfitter);

#endif
