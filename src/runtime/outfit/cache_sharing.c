#include "runtime/outfit/cache_sharing.h"

#include <string.h>

static mu_shared_store *create_store(muster_world *world, uint32_t source_count) {
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_shared_store *shared = MU_NEW(&arena, mu_shared_store, 1);
    const muster_mesh **meshes = MU_NEW(&arena, const muster_mesh *, source_count);
    const struct mu_zone_list **zones = MU_NEW(&arena, const struct mu_zone_list *, source_count);
    if (arena.failed || !mu_monitor_init(&shared->store.lock)) {
        mu_arena_clear(&arena);
        return NULL;
    }
    shared->id_count = source_count;
    shared->store.first_id = mu_world_new_mesh_ids(world, source_count);
    shared->store.arena = arena;
    shared->store.meshes = meshes;
    shared->store.zones = zones;
    return shared;
}

mu_shared_store *mu_look_sharing_acquire_store(mu_look_sharing *sharing, const mu_wardrobe_instance *wardrobe,
                                               const uint32_t *key) {
    const mu_wardrobe_asset *tables = &wardrobe->tables;
    mu_arena *arena = &sharing->outfits->arena;
    uint32_t words[2 + MU_MAX_WARDROBE_PARAMETERS] = {wardrobe->kind.index, key != NULL};
    size_t float_count = key ? mu_wardrobe_asset_float_count(tables) : 0;
    for (size_t i = 0; i < float_count; i++) {
        words[2 + i] = key[tables->part_words + i];
    }
    const void *interned = mu_intern(arena, &sharing->stores, words, (2 + float_count) * sizeof *words);
    if (!interned || mu_interned_of(interned)->user) {
        return interned ? mu_interned_of(interned)->user : NULL;
    }
    mu_shared_store *shared = create_store(sharing->outfits->world, tables->source_mesh_count);
    if (!shared) {
        mu_intern_release(arena, &sharing->stores, interned);
        return NULL;
    }
    shared->key = interned;
    return mu_interned_of(interned)->user = shared;
}

void mu_look_sharing_count_store(mu_look_sharing *sharing, mu_shared_store *shared, int change) {
    if (shared) {
        shared->cached_count += (uint32_t)change;
        sharing->bytes -= shared->counted_bytes;
        shared->counted_bytes =
            shared->cached_count > 0 ? 1024 * (uint64_t)mu_atomic_load(&shared->store.kilobytes) : 0;
        sharing->bytes += shared->counted_bytes;
    }
}

void mu_look_sharing_release_store(mu_look_sharing *sharing, mu_shared_store *shared) {
    if (!shared) {
        return;
    }
    if (mu_interned_of(shared->key)->ref_count == 1) {
        MU_ASSERT(shared->cached_count == 0);
        mu_world_retire_mesh_ids(sharing->outfits->world, shared->store.first_id,
                                 shared->may_be_drawn ? shared->id_count : 0);
        shared->next = sharing->unused;
        sharing->unused = shared;
    }
    mu_intern_release(&sharing->outfits->arena, &sharing->stores, shared->key);
}

void mu_shared_stores_free(mu_shared_store *first) {
    while (first) {
        mu_vertex_store *store = &first->store;
        first = first->next;
        mu_monitor_destroy(&store->lock);
        mu_arena_clear(&store->arena);
    }
}

static const mu_piece_header *header_of(const muster_mesh *piece) {
    return (const mu_piece_header *)piece->indices - 1;
}

mu_shared_mesh *mu_look_sharing_acquire_piece(mu_look_sharing *sharing, const muster_mesh *rebuilt) {
    mu_arena *arena = &sharing->outfits->arena;
    size_t size = sizeof(mu_piece_header) + (size_t)rebuilt->index_count * rebuilt->index_size;
    const mu_piece_header *header =
        mu_intern_hashed(arena, &sharing->pieces, header_of(rebuilt)->hash, header_of(rebuilt), size);
    if (!header || mu_interned_of(header)->user) {
        return header ? mu_interned_of(header)->user : NULL;
    }
    mu_shared_mesh *piece = MU_NEW(arena, mu_shared_mesh, 1);
    if (!piece) {
        mu_intern_release(arena, &sharing->pieces, header);
        return NULL;
    }
    *piece = (mu_shared_mesh){*rebuilt, .id = mu_world_new_mesh_ids(sharing->outfits->world, 1)};
    piece->mesh.indices = header + 1;
    sharing->bytes += size;
    return mu_interned_of(header)->user = piece;
}

void mu_look_sharing_release_piece(mu_look_sharing *sharing, mu_shared_mesh *piece) {
    if (!piece) {
        return;
    }
    const mu_piece_header *header = header_of(&piece->mesh);
    if (mu_interned_of(header)->ref_count == 1) {
        sharing->bytes -= mu_interned_size(header);
        mu_world_retire_mesh_ids(sharing->outfits->world, piece->id, 1);
        mu_arena_release(&sharing->outfits->arena, piece);
    }
    mu_intern_release(&sharing->outfits->arena, &sharing->pieces, header);
}
