#include "runtime/world/items.h"

#include "base/sized.h"

bool mu_items_reserve(muster_world *world, uint32_t count) {
    if (count > MU_MAX_CHARACTERS) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT, "a world holds %u items at most; use several",
                       MU_MAX_CHARACTERS);
    }
    while (world->item_blocks.count * MU_BLOCK < count) {
        mu_item_block *block = MU_NEW(&world->arena, mu_item_block, 1);
        if (!block || !MU_LIST_PUSH(&world->arena, &world->item_blocks, block)) {
            mu_arena_release(&world->arena, block);
            return mu_fail_memory(&world->error);
        }
    }
    return true;
}

static mu_item_link *find_item(const muster_world *world, muster_item item) {
    mu_item_link *link = item.index < world->item_end ? mu_item_link_at(world, item.index) : NULL;
    return link && link->is_alive && link->generation == item.generation ? link : NULL;
}

static bool require_item(muster_world *world, muster_item item) {
    return find_item(world, item) || mu_refuse_handle(world, item.generation, "item");
}

static const mu_mesh_set *item_look(const muster_world *world, uint32_t index) {
    return world->looks.items[mu_item_at(world, index)->look];
}

// From the body's socket to the item's farthest point.
static float extent_of(const muster_world *world, uint32_t index) {
    const muster_asset_info *info = &item_look(world, index)->asset->info;
    const mu_matrix *on_socket = &mu_item_link_at(world, index)->on_socket;
    return mu_length(mu_matrix_point(on_socket, info->bounds_centre)) +
           mu_matrix_stretch(on_socket) * info->bounds_radius;
}

void mu_items_summarise(muster_world *world, uint32_t character) {
    mu_character *body = mu_character_at(world, character);
    const mu_mesh_set *look = mu_mesh_set_of(world, body);
    body->radius = look->asset->info.bounds_radius + look->source.margin;
    for (const mu_module *module = world->modules; module < world->modules + MU_MODULE_COUNT; module++) {
        body->radius += module->margin ? module->margin(module->state, character) : 0;
    }
    body->flags &= ~(uint32_t)(MU_MANUAL_ITEMS | MU_NESTED_ITEMS);
    uint32_t body_socket = 0;
    for (uint32_t i = body->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item_link *link = mu_item_link_at(world, i);
        body_socket = link->depth == 0 ? link->socket : body_socket;
        const mu_file_socket *socket = &look->asset->file_sockets[body_socket];
        float reach = socket->reach + socket->stretch * extent_of(world, i);
        body->radius = MU_MAX(body->radius, reach);
        body->flags |= link->depth > 0 ? MU_NESTED_ITEMS : 0;
        body->flags |= mu_item_at(world, i)->wanted_level >= 0 ? MU_MANUAL_ITEMS : 0;
    }
}

static void count_socket_use(mu_kind *kind, uint32_t socket, bool in_use) {
    kind->socket_uses[socket] += in_use ? 1 : UINT32_MAX;
    kind->plans_are_stale |= kind->socket_uses[socket] == (in_use ? 1U : 0U);
}

// The last of the item and all that it carries.
static uint32_t last_carried(const muster_world *world, uint32_t index) {
    uint32_t depth = mu_item_link_at(world, index)->depth;
    uint32_t next = mu_item_at(world, index)->next;
    while (next != MUSTER_NONE && mu_item_link_at(world, next)->depth > depth) {
        index = next;
        next = mu_item_at(world, next)->next;
    }
    return index;
}

static void place_on_body(muster_world *world, uint32_t index) {
    mu_item_link *link = mu_item_link_at(world, index);
    mu_item_pose *pose = mu_item_pose_at(world, index);
    const muster_asset *asset = mu_mesh_set_of(world, mu_character_at(world, link->body))->asset;
    const muster_socket *socket = &asset->sockets[link->socket];
    mu_joint_frame frame = mu_asset_frame(asset, socket->joint);
    mu_matrix folded = mu_frame_matrix(&frame);
    folded = mu_matrix_multiply(&folded, &socket->local);
    pose->folded = mu_matrix_multiply(&folded, &link->offset);
    pose->joint = socket->joint;
    link->on_socket = link->offset;
}

static void place_on_carrier(muster_world *world, uint32_t index) {
    mu_item_link *link = mu_item_link_at(world, index);
    mu_item_pose *pose = mu_item_pose_at(world, index);
    const mu_item_link *carrier = mu_item_link_at(world, link->carrier);
    const mu_item_pose *carrier_pose = mu_item_pose_at(world, link->carrier);
    const muster_socket *socket = &item_look(world, link->carrier)->asset->sockets[link->socket];
    mu_matrix local = mu_matrix_multiply(&socket->local, &link->offset);
    pose->folded = mu_matrix_multiply(&carrier_pose->folded, &local);
    pose->joint = carrier_pose->joint;
    link->on_socket = mu_matrix_multiply(&carrier->on_socket, &local);
    link->body = carrier->body;
    link->depth = carrier->depth + 1;
}

// Brings a run of items up to date with where its first now is. Carriers come first, so one pass does.
static void place_run(muster_world *world, uint32_t first, uint32_t last) {
    for (uint32_t i = first;; i = mu_item_at(world, i)->next) {
        mu_item_link *link = mu_item_link_at(world, i);
        if (link->carrier != MUSTER_NONE) {
            place_on_carrier(world, i);
        } else if (link->body != MUSTER_NONE) {
            place_on_body(world, i);
        }
        mu_item_pose_at(world, i)->is_new = true;
        if (i == last) {
            return;
        }
    }
}

// Makes the item loose, with all that it carries. The caller sees to the body's sockets and summary.
static void cut_out(muster_world *world, uint32_t index) {
    mu_item_link *link = mu_item_link_at(world, index);
    uint32_t *source = link->carrier != MUSTER_NONE ? &mu_item_at(world, link->carrier)->next
                                                    : &mu_character_at(world, link->body)->first_item;
    while (*source != index) {
        source = &mu_item_at(world, *source)->next;
    }
    uint32_t last = last_carried(world, index);
    *source = mu_item_at(world, last)->next;
    mu_item_at(world, last)->next = MUSTER_NONE;
    link->body = link->carrier = MUSTER_NONE;
    link->depth = 0;
    place_run(world, index, last);
}

static void detach(muster_world *world, uint32_t index) {
    const mu_item_link *link = mu_item_link_at(world, index);
    uint32_t body = link->body;
    if (body == MUSTER_NONE && link->carrier == MUSTER_NONE) {
        return;
    }
    if (link->carrier == MUSTER_NONE) {
        count_socket_use(mu_kind_of(world, mu_character_at(world, body)), link->socket, false);
    }
    cut_out(world, index);
    if (body != MUSTER_NONE) {
        mu_items_summarise(world, body);
    }
}

// Puts a loose item, whose link says where it goes, into the list at `source`.
static void splice_in(muster_world *world, uint32_t index, uint32_t *source) {
    uint32_t last = last_carried(world, index);
    mu_item_at(world, last)->next = *source;
    *source = index;
    place_run(world, index, last);
    uint32_t body = mu_item_link_at(world, index)->body;
    if (body != MUSTER_NONE) {
        mu_character_at(world, body)->flags |= MU_STALE;
        mu_items_summarise(world, body);
    }
}

void mu_items_drop_all(muster_world *world, uint32_t character) {
    const mu_character *body = mu_character_at(world, character);
    while (body->first_item != MUSTER_NONE) {
        count_socket_use(mu_kind_of(world, body), mu_item_link_at(world, body->first_item)->socket, false);
        cut_out(world, body->first_item);
    }
}

void mu_items_change_body(muster_world *world, uint32_t character, mu_kind *old_kind) {
    const mu_character *body = mu_character_at(world, character);
    mu_kind *kind = mu_kind_of(world, body);
    for (uint32_t i = body->first_item; i != MUSTER_NONE;) {
        mu_item_link *link = mu_item_link_at(world, i);
        uint32_t last = last_carried(world, i);
        uint32_t next = mu_item_at(world, last)->next;
        count_socket_use(old_kind, link->socket, false);
        link->socket =
            muster_asset_find(kind->asset, MUSTER_NAME_SOCKET, old_kind->asset->sockets[link->socket].key);
        if (link->socket == MUSTER_NONE) {
            cut_out(world, i);
        } else {
            count_socket_use(kind, link->socket, true);
            place_run(world, i, last);
        }
        i = next;
    }
}

muster_item muster_spawn_item(muster_world *world, muster_kind handle) {
    mu_kind *kind = mu_kind_require_prepared(world, handle);
    if (kind && (kind->asset->info.joint_count > 0 || kind->asset->info.morph_count > 0)) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT,
                     "an item cannot have joints or morphs; bake it with --rigid");
        return (muster_item){0, 0};
    }
    uint32_t index = world->free_item != MUSTER_NONE ? world->free_item : world->item_end;
    if (!kind || !mu_items_reserve(world, index + 1)) {
        return (muster_item){0, 0};
    }
    mu_item *item = mu_item_at(world, index);
    if (index == world->item_end) {
        world->item_end++;
    } else {
        world->free_item = item->next;
    }
    *item = (mu_item){.next = MUSTER_NONE,
                      .tint = UINT32_MAX,
                      .look = (uint16_t)kind->look->index,
                      .wanted_level = MUSTER_AUTOMATIC};
    mu_item_link *link = mu_item_link_at(world, index);
    *link = (mu_item_link){.body = MUSTER_NONE,
                           .carrier = MUSTER_NONE,
                           .generation = mu_next_generation(link->generation),
                           .is_alive = true};
    kind->holds++;
    return (muster_item){index, link->generation};
}

bool muster_despawn_item(muster_world *world, muster_item handle) {
    if (!require_item(world, handle)) {
        return false;
    }
    mu_item *item = mu_item_at(world, handle.index);
    detach(world, handle.index);
    while (item->next != MUSTER_NONE) {
        cut_out(world, item->next);
    }
    mu_item_link_at(world, handle.index)->is_alive = false;
    item->next = world->free_item;
    world->free_item = handle.index;
    mu_kind_drop(world, mu_kind_handle(world, item_look(world, handle.index)->kind));
    return true;
}

uint32_t muster_find_socket(const muster_world *world, muster_kind kind, const char *key) {
    return muster_find(world, kind, MUSTER_NAME_SOCKET, key);
}

// Checks the socket and the offset, and only then makes the item loose and gives it them.
static bool begin_attach(muster_world *world, uint32_t index, const muster_asset *owner, uint32_t socket,
                         const muster_transform *offset) {
    mu_transform accepted;
    if (socket >= owner->info.socket_count) {
        return MU_REFUSE(world, "there is no such socket; `muster inspect` lists an asset's sockets");
    }
    if (!mu_accept_transform(world, offset, &accepted)) {
        return false;
    }
    detach(world, index);
    mu_item_link *link = mu_item_link_at(world, index);
    link->socket = socket;
    link->offset = mu_matrix_from_transform(&accepted);
    return true;
}

bool muster_attach(muster_world *world, muster_item item, muster_character character, uint32_t socket,
                   const muster_transform *offset) {
    mu_character *body = mu_character_require(world, character);
    if (!body || !require_item(world, item) ||
        !begin_attach(world, item.index, mu_mesh_set_of(world, body)->asset, socket, offset)) {
        return false;
    }
    mu_item_link_at(world, item.index)->body = character.index;
    count_socket_use(mu_kind_of(world, body), socket, true);
    splice_in(world, item.index, &body->first_item);
    return true;
}

bool muster_attach_to_item(muster_world *world, muster_item item, muster_item carrier, uint32_t socket,
                           const muster_transform *offset) {
    if (!require_item(world, item) || !require_item(world, carrier)) {
        return false;
    }
    for (uint32_t i = carrier.index; i != MUSTER_NONE; i = mu_item_link_at(world, i)->carrier) {
        if (i == item.index) {
            return MU_REFUSE(world, "an item cannot carry itself; detach the other item first");
        }
    }
    if (!begin_attach(world, item.index, item_look(world, carrier.index)->asset, socket, offset)) {
        return false;
    }
    mu_item_link_at(world, item.index)->carrier = carrier.index;
    splice_in(world, item.index, &mu_item_at(world, carrier.index)->next);
    return true;
}

bool muster_detach(muster_world *world, muster_item item) {
    if (!require_item(world, item)) {
        return false;
    }
    detach(world, item.index);
    return true;
}

bool muster_set_item_level(muster_world *world, muster_item item, int32_t level) {
    if (!require_item(world, item)) {
        return false;
    }
    if (level < MUSTER_AUTOMATIC || level >= (int32_t)item_look(world, item.index)->asset->info.level_count) {
        return MU_REFUSE(world, "the item has no level %d; muster_item_level_for() gives one that it has",
                         level);
    }
    mu_item_at(world, item.index)->wanted_level = (int8_t)level;
    uint32_t body = mu_item_link_at(world, item.index)->body;
    if (body != MUSTER_NONE) {
        mu_items_summarise(world, body);
    }
    return true;
}

int32_t muster_item_level_for(const muster_asset *item_asset, int32_t body_level) {
    return mu_automatic_level(item_asset, body_level);
}

bool muster_set_item_tint(muster_world *world, muster_item item, uint32_t rgba) {
    if (!require_item(world, item)) {
        return false;
    }
    mu_item_at(world, item.index)->tint = rgba;
    return true;
}

bool muster_set_item_user_id(muster_world *world, muster_item item, uint32_t user_id) {
    if (!require_item(world, item)) {
        return false;
    }
    mu_item_at(world, item.index)->user_id = user_id;
    return true;
}

bool muster_get_socket(const muster_world *world, muster_character character, uint32_t socket,
                       muster_matrix *matrix) {
    const mu_character *body = mu_character_find(world, character);
    const muster_socket *found =
        body ? muster_asset_socket(mu_mesh_set_of(world, body)->asset, socket) : NULL;
    if (!found) {
        return false;
    }
    mu_matrix placed = mu_matrix_from_transform(&body->transform);
    mu_matrix joint = mu_character_joint_model(world, character.index, found->joint);
    placed = mu_matrix_multiply(&placed, &joint);
    *matrix = mu_matrix_multiply(&placed, &found->local);
    return true;
}

static void describe_carried(const muster_world *world, uint32_t index, muster_item_state *state) {
    const mu_item_link *link = mu_item_link_at(world, index);
    const mu_character *body = mu_character_at(world, link->body);
    state->body = mu_character_handle(world, link->body);
    state->level = mu_item_own_level(world, mu_item_at(world, index), body);
    const mu_item_link *root = link;
    for (; root->carrier != MUSTER_NONE; root = mu_item_link_at(world, root->carrier)) {
        if (mu_item_own_level(world, mu_item_at(world, root->carrier), body) == MUSTER_HIDDEN) {
            state->level = MUSTER_HIDDEN;
        }
    }
    muster_get_socket(world, state->body, root->socket, &state->transform);
    state->transform = mu_matrix_multiply(&state->transform, &link->on_socket);
}

bool muster_get_item_state(const muster_world *world, muster_item item, muster_item_state *state,
                           size_t size) {
    const mu_item_link *link = find_item(world, item);
    if (!link) {
        return false;
    }
    muster_item_state found = {
        .kind = mu_kind_handle(world, item_look(world, item.index)->kind),
        .level = MUSTER_HIDDEN,
        .transform = mu_matrix_identity(),
    };
    if (link->body != MUSTER_NONE) {
        describe_carried(world, item.index, &found);
    }
    mu_sized_write(state, size, &found, sizeof found);
    return true;
}
