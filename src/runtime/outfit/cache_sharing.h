// What the cache's looks share: vertices, and in the instanced mode, pieces. Each goes with the last look
// that has it.
#ifndef MU_RUNTIME_OUTFIT_CACHE_SHARING_H
#define MU_RUNTIME_OUTFIT_CACHE_SHARING_H

#include "runtime/outfit/outfits.h"
#include "runtime/outfit/rebuild.h"

typedef struct mu_shared_store {
    mu_vertex_store store;
    const void *key; // interned, with a reference for each look
    uint32_t id_count;
    bool may_be_drawn;            // so the host must hear when its ids retire
    uint32_t cached_count;        // of those looks, the ones that are not on their way out of the cache
    uint64_t counted_bytes;       // its share of the total
    struct mu_shared_store *next; // among those to be freed
} mu_shared_store;

typedef struct mu_look_sharing {
    mu_outfits *outfits;
    mu_intern_table stores; // by their wardrobes and floats
    mu_intern_table pieces; // by their headers and indices
    uint64_t bytes;
    mu_shared_store *unused; // for the cache to free
} mu_look_sharing;

// The store of a key's shape, or with no key, the wardrobe's own. NULL if memory ran out.
mu_shared_store *mu_look_sharing_acquire_store(mu_look_sharing *sharing, const mu_wardrobe_instance *wardrobe,
                                               const uint32_t *key);

// Brings the total up to date, after a rebuild or after `change` looks have entered the cache. NULL is
// ignored, here and below.
void mu_look_sharing_count_store(mu_look_sharing *sharing, mu_shared_store *shared, int change);

void mu_look_sharing_release_store(mu_look_sharing *sharing, mu_shared_store *shared);

// May run on any thread.
void mu_shared_stores_free(mu_shared_store *first);

// `rebuilt` has its header before its indices, and is copied if it is new. NULL if memory ran out.
mu_shared_mesh *mu_look_sharing_acquire_piece(mu_look_sharing *sharing, const muster_mesh *rebuilt);

void mu_look_sharing_release_piece(mu_look_sharing *sharing, mu_shared_mesh *piece);

#endif
