// Where sockets and items are in the world, and leaving an item there.
#include "base/sized.h"
#include "runtime/world/world.h"

static mu_matrix socket_in_world(const muster_world *world, uint32_t index, uint32_t socket) {
    muster_socket found = mu_socket_of(mu_asset_of(world, index), socket);
    mu_matrix to_world = mu_matrix_from_transform(&mu_character_at(world, index)->transform);
    mu_matrix joint = mu_character_joint_model(world, index, found.joint);
    to_world = mu_matrix_multiply(&to_world, &joint);
    return mu_matrix_multiply(&to_world, &found.local);
}

bool muster_get_socket(const muster_world *world, muster_character handle, uint32_t socket,
                       muster_matrix *matrix) {
    if (!mu_character_find(world, handle) || socket >= mu_asset_of(world, handle.index)->info.socket_count) {
        return false;
    }
    *matrix = socket_in_world(world, handle.index, socket);
    return true;
}

// Leaving aside whether the item that carries it shows.
static int32_t own_level(const muster_world *world, const mu_item *item, const mu_character *character) {
    if (item->wanted_level != MUSTER_AUTOMATIC) {
        return item->wanted_level;
    }
    const muster_asset *asset = world->mesh_sets.list.items[item->mesh_set]->asset;
    return asset->info.levels_by_picture && !character->results.hidden
               ? item->level
               : mu_automatic_level(asset, mu_public_level(character));
}

static void describe_attached(const muster_world *world, uint32_t index, muster_item_state *state) {
    const mu_item_link *link = mu_item_link_at(world, index);
    const mu_character *character = mu_character_at(world, link->character);
    if (!character->state.holds_dropped_item) {
        state->body = mu_character_handle(world, link->character);
    }
    state->level = own_level(world, mu_item_at(world, index), character);
    const mu_item_link *root = link;
    for (; root->parent != MUSTER_NONE; root = mu_item_link_at(world, root->parent)) {
        if (own_level(world, mu_item_at(world, root->parent), character) == MUSTER_HIDDEN) {
            state->level = MUSTER_HIDDEN;
        }
    }
    mu_matrix socket = socket_in_world(world, link->character, root->socket);
    mu_matrix on_socket = mu_item_on_socket(link);
    state->transform = mu_matrix_multiply(&socket, &on_socket);
}

static bool find_drop_place(muster_world *world, uint32_t index, const muster_transform *given,
                            mu_transform *place) {
    uint32_t character = mu_item_link_at(world, index)->character;
    if (given) {
        return mu_accept_transform(world, given, place);
    }
    if (character == MUSTER_NONE) {
        return MU_REFUSE(world, "nothing carries the item, so it is nowhere; give it a transform");
    }
    if (!mu_character_at(world, character)->state.holds_dropped_item &&
        !mu_riders_show_present(world, character)) {
        return false;
    }
    muster_item_state state = {0};
    describe_attached(world, index, &state);
    *place = mu_matrix_decompose(&state.transform);
    return true;
}

// A dropped item sits on a character of its own kind, which is culled and given a level like any other.
bool muster_drop(muster_world *world, muster_item item, const muster_transform *transform) {
    mu_transform place;
    if (!mu_item_require(world, item) || !find_drop_place(world, item.index, transform, &place)) {
        return false;
    }
    mu_item_link *link = mu_item_link_at(world, item.index);
    if (link->character != MUSTER_NONE && link->socket == MUSTER_NONE) {
        mu_character_move(world, link->character, &place);
        return true;
    }
    uint32_t holder;
    if (!mu_character_add(world, mu_item_mesh_set(world, item.index)->kind, &place, &holder)) {
        return false;
    }
    mu_character_at(world, holder)->state.holds_dropped_item = true;
    mu_animator animator = mu_animator_at(world, holder);
    mu_animator_start(&animator, 0);
    mu_item_detach(world, item.index);
    link->socket = MUSTER_NONE;
    mu_release(&world->arena.allocator, link->offset);
    link->offset = NULL;
    mu_item_link_to(world, item.index, holder, MUSTER_NONE);
    return true;
}

bool muster_get_item_state(const muster_world *world, muster_item item, muster_item_state *state,
                           size_t size) {
    const mu_item_link *link = mu_item_find(world, item);
    if (!link) {
        return false;
    }
    muster_item_state found = {
        .kind = mu_kind_handle(world, mu_item_mesh_set(world, item.index)->kind),
        .level = MUSTER_HIDDEN,
        .transform = mu_matrix_identity(),
    };
    if (link->character != MUSTER_NONE) {
        describe_attached(world, item.index, &found);
    }
    mu_sized_write(state, size, &found, sizeof found);
    return true;
}
