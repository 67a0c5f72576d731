#include "runtime/world/world.h"

#include <string.h>

bool mu_items_reserve(muster_world *world, uint32_t count) {
    if (count > MU_MAX_CHARACTERS) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT, "a world holds %u items at most; use several",
                       MU_MAX_CHARACTERS);
    }
    while (world->items.blocks.count * MU_BLOCK < count) {
        mu_item_block *block = mu_allocate(&world->arena.allocator, 1, sizeof *block);
        if (!block || !MU_LIST_PUSH(&world->arena, &world->items.blocks, block)) {
            mu_release(&world->arena.allocator, block);
            return mu_fail_memory(&world->error);
        }
    }
    return mu_pool_reserve(&world->arena, &world->items.pool, count) || mu_fail_memory(&world->error);
}

void mu_items_destroy(muster_world *world) {
    for (uint32_t i = 0; i < mu_pool_end(&world->items.pool); i++) {
        if (mu_pool_in_use(&world->items.pool, i)) {
            mu_release(&world->arena.allocator, mu_item_link_at(world, i)->offset);
        }
    }
    for (size_t i = 0; i < world->items.blocks.count; i++) {
        mu_release(&world->arena.allocator, world->items.blocks.items[i]);
    }
}

mu_item_link *mu_item_find(const muster_world *world, muster_item item) {
    return mu_pool_is_live(&world->items.pool, item.index, item.generation)
               ? mu_item_link_at(world, item.index)
               : NULL;
}

bool mu_item_require(muster_world *world, muster_item item) {
    return mu_item_find(world, item) || mu_refuse_handle(world, item.generation, "item");
}

muster_socket mu_socket_of(const muster_asset *asset, uint32_t socket) {
    return socket == MUSTER_NONE ? (muster_socket){"", MUSTER_NONE, mu_matrix_identity()}
                                 : asset->sockets[socket];
}

static void count_socket_use(muster_world *world, const mu_kind *kind, uint32_t socket, bool in_use) {
    mu_skeleton_count_use(world, kind->skeleton, mu_socket_of(kind->asset, socket).joint, in_use);
}

// The item itself, if it has none.
static uint32_t last_descendant(const muster_world *world, uint32_t index) {
    uint32_t depth = mu_item_link_at(world, index)->depth;
    uint32_t next = mu_item_at(world, index)->next;
    while (next != MUSTER_NONE && mu_item_link_at(world, next)->depth > depth) {
        index = next;
        next = mu_item_at(world, next)->next;
    }
    return index;
}

static void set_on_socket(mu_item_offset *offset, const mu_matrix *on_socket) {
    offset->on_socket = *on_socket;
    offset->stretch = mu_matrix_stretch(on_socket);
}

static void update_from_character(muster_world *world, uint32_t index) {
    mu_item_link *link = mu_item_link_at(world, index);
    uint32_t origin = mu_asset_of(world, link->character)->info.socket_count;
    mu_item_at(world, index)->socket = MU_MIN(link->socket, origin);
    if (link->offset) {
        set_on_socket(link->offset, &link->offset->own);
    }
}

static void update_from_parent(muster_world *world, uint32_t index) {
    mu_item_link *link = mu_item_link_at(world, index);
    const mu_item_link *parent = mu_item_link_at(world, link->parent);
    const muster_socket *socket = &mu_item_mesh_set(world, link->parent)->asset->sockets[link->socket];
    mu_matrix local = mu_matrix_multiply(&socket->local, &link->offset->own);
    mu_matrix on_socket = mu_item_on_socket(parent);
    on_socket = mu_matrix_multiply(&on_socket, &local);
    set_on_socket(link->offset, &on_socket);
    mu_item_at(world, index)->socket = mu_item_at(world, link->parent)->socket;
    link->character = parent->character;
    link->depth = parent->depth + 1;
}

// Brings a subtree up to date with where its root now is. Parents come first, so one pass does.
static void update_subtree(muster_world *world, uint32_t first, uint32_t last) {
    for (uint32_t i = first;; i = mu_item_at(world, i)->next) {
        mu_item_link *link = mu_item_link_at(world, i);
        if (link->parent != MUSTER_NONE) {
            update_from_parent(world, i);
        } else if (link->character != MUSTER_NONE) {
            update_from_character(world, i);
        }
        mu_item_at(world, i)->has_offset = link->offset != NULL;
        mu_item_at(world, i)->is_new = true;
        if (i == last) {
            return;
        }
    }
}

// Detaches the item with its descendants. The caller updates the character's socket uses and bounds.
static void unlink_subtree(muster_world *world, uint32_t index) {
    mu_item_link *link = mu_item_link_at(world, index);
    MU_ASSERT(link->parent != MUSTER_NONE || link->character != MUSTER_NONE);
    uint32_t *source = link->parent != MUSTER_NONE ? &mu_item_at(world, link->parent)->next
                                                   : &mu_character_at(world, link->character)->first_item;
    while (*source != index) {
        source = &mu_item_at(world, *source)->next;
    }
    uint32_t last = last_descendant(world, index);
    *source = mu_item_at(world, last)->next;
    mu_item_at(world, last)->next = MUSTER_NONE;
    link->character = link->parent = MUSTER_NONE;
    link->depth = 0;
    update_subtree(world, index, last);
}

void mu_item_detach(muster_world *world, uint32_t index) {
    const mu_item_link *link = mu_item_link_at(world, index);
    uint32_t character = link->character;
    if (character == MUSTER_NONE && link->parent == MUSTER_NONE) {
        return;
    }
    if (link->parent == MUSTER_NONE) {
        count_socket_use(world, mu_kind_of(world, mu_character_at(world, character)), link->socket, false);
    }
    unlink_subtree(world, index);
    if (character == MUSTER_NONE) {
        return;
    }
    const mu_character *holder = mu_character_at(world, character);
    if (holder->state.holds_dropped_item && holder->first_item == MUSTER_NONE) {
        mu_character_clear(world, character);
        mu_pool_release(&world->characters.pool, character);
    } else {
        mu_character_update_bounds(world, character);
    }
}

// Puts a detached item, whose link says where it goes, into the list at `source`.
static void link_subtree(muster_world *world, uint32_t index, uint32_t *source) {
    uint32_t last = last_descendant(world, index);
    mu_item_at(world, last)->next = *source;
    *source = index;
    update_subtree(world, index, last);
    uint32_t character = mu_item_link_at(world, index)->character;
    if (character != MUSTER_NONE) {
        mu_character_at(world, character)->requests.repose = true;
        mu_character_update_bounds(world, character);
    }
}

void mu_items_detach_all(muster_world *world, uint32_t character_index) {
    const mu_character *character = mu_character_at(world, character_index);
    while (character->first_item != MUSTER_NONE) {
        count_socket_use(world, mu_kind_of(world, character),
                         mu_item_link_at(world, character->first_item)->socket, false);
        unlink_subtree(world, character->first_item);
    }
}

void mu_items_change_kind(muster_world *world, uint32_t character_index, mu_kind *old_kind) {
    const mu_character *character = mu_character_at(world, character_index);
    mu_kind *kind = mu_kind_of(world, character);
    for (uint32_t i = character->first_item; i != MUSTER_NONE;) {
        mu_item_link *link = mu_item_link_at(world, i);
        uint32_t last = last_descendant(world, i);
        uint32_t next = mu_item_at(world, last)->next;
        count_socket_use(world, old_kind, link->socket, false);
        link->socket =
            muster_asset_find(kind->asset, MUSTER_NAME_SOCKET, old_kind->asset->sockets[link->socket].key);
        if (link->socket == MUSTER_NONE) {
            unlink_subtree(world, i);
        } else {
            count_socket_use(world, kind, link->socket, true);
            update_subtree(world, i, last);
        }
        i = next;
    }
}

void mu_item_init(muster_world *world, uint32_t index, uint32_t kind_index) {
    mu_kind *kind = mu_kind_at(world, kind_index);
    *mu_item_at(world, index) = (mu_item){.next = MUSTER_NONE,
                                          .tint = UINT32_MAX,
                                          .mesh_set = (uint16_t)kind->mesh_set->index,
                                          .wanted_level = MUSTER_AUTOMATIC};
    *mu_item_link_at(world, index) = (mu_item_link){.character = MUSTER_NONE, .parent = MUSTER_NONE};
    kind->ref_count++;
}

void mu_item_clear(muster_world *world, uint32_t index) {
    mu_release(&world->arena.allocator, mu_item_link_at(world, index)->offset);
    mu_kind_unref(world, mu_kind_handle(world, mu_item_mesh_set(world, index)->kind));
}

void mu_item_link_to(muster_world *world, uint32_t index, uint32_t character, uint32_t parent) {
    mu_item_link *link = mu_item_link_at(world, index);
    if (parent != MUSTER_NONE) {
        link->parent = parent;
        link_subtree(world, index, &mu_item_at(world, parent)->next);
    } else if (character != MUSTER_NONE) {
        link->character = character;
        count_socket_use(world, mu_kind_of(world, mu_character_at(world, character)), link->socket, true);
        link_subtree(world, index, &mu_character_at(world, character)->first_item);
    }
}

void mu_item_give_to_module(muster_world *world, muster_item item) {
    mu_item_at(world, item.index)->is_modules = true;
}

muster_item muster_spawn_item(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_require_prepared(world, handle);
    if (kind && (kind->asset->info.joint_count > 0 || kind->asset->info.morph_count > 0)) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT,
                     "an item cannot have joints or morphs; bake it with --rigid");
        return (muster_item){0, 0};
    }
    mu_pool *pool = &world->items.pool;
    uint32_t index;
    if (!kind || !mu_items_reserve(world, mu_pool_next(pool) + 1) ||
        !mu_pool_acquire(&world->arena, pool, &index)) {
        return (muster_item){0, 0};
    }
    mu_item_init(world, index, handle.index);
    return (muster_item){index, mu_pool_generation(pool, index)};
}

bool muster_despawn_item(muster_world *world, muster_item handle) {
    if (!mu_item_require(world, handle)) {
        return false;
    }
    mu_item *item = mu_item_at(world, handle.index);
    mu_item_detach(world, handle.index);
    while (item->next != MUSTER_NONE) {
        unlink_subtree(world, item->next);
    }
    mu_pool_release(&world->items.pool, handle.index);
    mu_item_clear(world, handle.index);
    return true;
}

uint32_t muster_find_socket(const muster_world *world, muster_kind kind, const char *key) {
    return muster_find(world, kind, MUSTER_NAME_SOCKET, key);
}

bool mu_item_needs_offset(const mu_matrix *offset, bool is_on_item) {
    const mu_matrix identity = mu_matrix_identity();
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a snapshot must give the same bits back
    return is_on_item || memcmp(offset, &identity, sizeof identity) != 0;
}

// Checks the socket and the offset, and only then detaches the item and gives it them.
static bool begin_attach(muster_world *world, uint32_t index, const muster_asset *owner, bool is_on_item,
                         uint32_t socket, const muster_transform *given) {
    mu_transform accepted;
    if (socket >= owner->info.socket_count) {
        return MU_REFUSE(world, "there is no such socket; `muster inspect` lists an asset's sockets");
    }
    if (!mu_accept_transform(world, given, &accepted)) {
        return false;
    }
    mu_item_link *link = mu_item_link_at(world, index);
    mu_matrix offset = mu_matrix_from_transform(&accepted);
    if (!link->offset && mu_item_needs_offset(&offset, is_on_item)) {
        link->offset = mu_extras_allocate(world, sizeof *link->offset);
        if (!link->offset) {
            return mu_fail_memory(&world->error);
        }
    }
    mu_item_detach(world, index);
    link->socket = socket;
    if (link->offset) {
        link->offset->own = offset;
    }
    return true;
}

bool muster_attach(muster_world *world, muster_item item, muster_character handle, uint32_t socket,
                   const muster_transform *offset) {
    mu_character *character = mu_character_require(world, handle);
    if (!character || !mu_item_require(world, item) ||
        !begin_attach(world, item.index, mu_mesh_set_of(world, character)->asset, false, socket, offset)) {
        return false;
    }
    mu_item_link_to(world, item.index, handle.index, MUSTER_NONE);
    return true;
}

bool muster_attach_to_item(muster_world *world, muster_item item, muster_item parent, uint32_t socket,
                           const muster_transform *offset) {
    if (!mu_item_require(world, item) || !mu_item_require(world, parent)) {
        return false;
    }
    for (uint32_t i = parent.index; i != MUSTER_NONE; i = mu_item_link_at(world, i)->parent) {
        if (i == item.index) {
            return MU_REFUSE(world, "an item cannot carry itself; detach the other item first");
        }
    }
    if (!begin_attach(world, item.index, mu_item_mesh_set(world, parent.index)->asset, true, socket,
                      offset)) {
        return false;
    }
    mu_item_link_to(world, item.index, MUSTER_NONE, parent.index);
    return true;
}

bool muster_detach(muster_world *world, muster_item item) {
    if (!mu_item_require(world, item)) {
        return false;
    }
    mu_item_detach(world, item.index);
    return true;
}

bool muster_set_item_level(muster_world *world, muster_item item, int32_t level) {
    if (!mu_item_require(world, item)) {
        return false;
    }
    if (level < MUSTER_AUTOMATIC ||
        level >= (int32_t)mu_item_mesh_set(world, item.index)->asset->info.level_count) {
        return MU_REFUSE(world, "the item has no level %d; muster_item_level_for() gives one that it has",
                         level);
    }
    mu_item_at(world, item.index)->wanted_level = (int8_t)level;
    uint32_t character = mu_item_link_at(world, item.index)->character;
    if (character != MUSTER_NONE) {
        mu_character_update_bounds(world, character);
    }
    return true;
}

int32_t muster_item_level_for(const muster_asset *item_asset, int32_t character_level) {
    return mu_automatic_level(item_asset, character_level);
}

bool muster_set_item_tint(muster_world *world, muster_item item, uint32_t rgba) {
    if (!mu_item_require(world, item)) {
        return false;
    }
    mu_item_at(world, item.index)->tint = rgba;
    return true;
}

bool muster_set_item_user_id(muster_world *world, muster_item item, uint32_t user_id) {
    if (!mu_item_require(world, item)) {
        return false;
    }
    mu_item_at(world, item.index)->user_id = user_id;
    return true;
}
