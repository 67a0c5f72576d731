#include "runtime/world/world.h"

#include <string.h>

static mu_ride *ride_of(const muster_world *world, uint32_t index) {
    const mu_extras *extras = mu_extras_at(world, index);
    return extras ? extras->ride : NULL;
}

static uint32_t first_rider_of(const muster_world *world, uint32_t index) {
    const mu_extras *extras = mu_extras_at(world, index);
    return extras ? extras->first_rider : MUSTER_NONE;
}

uint32_t mu_rider_depth(const muster_world *world, uint32_t index) {
    const mu_ride *ride = ride_of(world, index);
    return ride ? ride->depth : 0;
}

int32_t mu_rider_level(const muster_world *world, uint32_t index) {
    const mu_character *carrier = mu_character_at(world, ride_of(world, index)->carrier);
    return mu_automatic_level(mu_asset_of(world, index), mu_public_level(carrier));
}

static mu_transform seated_transform(const mu_ride *ride, const mu_transform *carrier) {
    mu_matrix to_world = mu_matrix_from_transform(carrier);
    to_world = mu_matrix_multiply(&to_world, &ride->in_model);
    return mu_matrix_decompose(&to_world);
}

typedef mu_matrix joint_reader(const muster_world *world, uint32_t index, uint32_t joint);

static void find_seat_with(const muster_world *world, mu_ride *ride, joint_reader *read_joint) {
    const muster_socket *socket = &mu_asset_of(world, ride->carrier)->sockets[ride->socket];
    mu_matrix joint = read_joint(world, ride->carrier, socket->joint);
    mu_matrix on_joint = mu_matrix_multiply(&socket->local, &ride->offset);
    ride->in_model = mu_matrix_multiply(&joint, &on_joint);
}

static void find_seat(const muster_world *world, mu_ride *ride) {
    find_seat_with(world, ride, mu_character_joint_model);
}

mu_transform mu_rider_present_transform(const muster_world *world, uint32_t index) {
    mu_ride ride = *ride_of(world, index);
    const mu_character *carrier = mu_character_at(world, ride.carrier);
    if (mu_character_lags(world, carrier) || carrier->requests.shows_copy) {
        find_seat_with(world, &ride, mu_character_present_joint_model);
    }
    mu_transform place = mu_character_present_transform(world, ride.carrier);
    return seated_transform(&ride, &place);
}

static void take_seat(const muster_world *world, uint32_t index) {
    const mu_ride *ride = ride_of(world, index);
    mu_transform seated = seated_transform(ride, &mu_character_at(world, ride->carrier)->transform);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): any change of bits is a move
    if (memcmp(&seated, &mu_character_at(world, index)->transform, sizeof seated) != 0) {
        mu_character_move(world, index, &seated);
    }
}

// An unseen carrier's request to be posed stands until it is seen, so only its evaluations count.
void mu_rider_follow(const muster_world *world, uint32_t index) {
    mu_ride *ride = ride_of(world, index);
    const mu_character *carrier = mu_character_at(world, ride->carrier);
    if (carrier->requests.repose && (carrier->results.evaluated || carrier->results.visible)) {
        find_seat(world, ride);
    }
    take_seat(world, index);
    mu_character_at(world, index)->requests.teleported |= carrier->requests.teleported;
}

bool mu_riders_show_present(muster_world *world, uint32_t index) {
    mu_ride *ride = ride_of(world, index);
    if (ride) {
        if (!mu_riders_show_present(world, ride->carrier)) {
            return false;
        }
        find_seat(world, ride);
        take_seat(world, index);
    }
    return mu_character_show_present(world, index);
}

// Of the tallest stack of riders on it.
static uint32_t height_of(const muster_world *world, uint32_t index) {
    uint32_t height = 0;
    for (uint32_t i = first_rider_of(world, index); i != MUSTER_NONE; i = ride_of(world, i)->next_rider) {
        uint32_t above = 1 + height_of(world, i);
        height = MU_MAX(height, above);
    }
    return height;
}

static void renumber_riders(const muster_world *world, uint32_t index) {
    for (uint32_t i = first_rider_of(world, index); i != MUSTER_NONE; i = ride_of(world, i)->next_rider) {
        ride_of(world, i)->depth = mu_rider_depth(world, index) + 1;
        renumber_riders(world, i);
    }
}

// The link in its carrier's list that leads to the rider, or should.
static uint32_t *link_to(const muster_world *world, uint32_t index) {
    uint32_t *link = &mu_extras_at(world, ride_of(world, index)->carrier)->first_rider;
    while (*link != MUSTER_NONE && *link > index) {
        link = &ride_of(world, *link)->next_rider;
    }
    return link;
}

static void dismount(muster_world *world, uint32_t index) {
    mu_extras *extras = mu_extras_at(world, index);
    *link_to(world, index) = extras->ride->next_rider;
    mu_release(&world->arena.allocator, extras->ride);
    extras->ride = NULL;
    mu_character_at(world, index)->state.rides = false;
    renumber_riders(world, index);
}

// If there is no memory to catch up, the riders are left where they were drawn.
void mu_riders_part_from(muster_world *world, uint32_t index) {
    while (first_rider_of(world, index) != MUSTER_NONE) {
        (void)mu_riders_show_present(world, first_rider_of(world, index));
        dismount(world, first_rider_of(world, index));
    }
    if (ride_of(world, index)) {
        dismount(world, index);
    }
}

void mu_riders_change_kind(muster_world *world, uint32_t index, const muster_asset *old_asset) {
    for (uint32_t next = first_rider_of(world, index); next != MUSTER_NONE;) {
        uint32_t rider = next;
        mu_ride *ride = ride_of(world, rider);
        next = ride->next_rider;
        ride->socket = muster_asset_find(mu_asset_of(world, index), MUSTER_NAME_SOCKET,
                                         old_asset->sockets[ride->socket].key);
        if (ride->socket == MUSTER_NONE) {
            dismount(world, rider);
        }
    }
}

static bool accept_mount(muster_world *world, uint32_t rider, uint32_t carrier, uint32_t socket) {
    if (socket >= mu_asset_of(world, carrier)->info.socket_count) {
        return MU_REFUSE(world, "there is no such socket; `muster inspect` lists an asset's sockets");
    }
    for (uint32_t i = carrier; i != MUSTER_NONE;
         i = ride_of(world, i) ? ride_of(world, i)->carrier : MUSTER_NONE) {
        if (i == rider) {
            return MU_REFUSE(world, "a character cannot carry itself; dismount the other first");
        }
    }
    return mu_rider_depth(world, carrier) + 1 + height_of(world, rider) <= MUSTER_MAX_RIDER_DEPTH ||
           MU_FAIL(&world->error, MUSTER_ERROR_LIMIT, "riders stack %d deep at most", MUSTER_MAX_RIDER_DEPTH);
}

bool muster_mount(muster_world *world, muster_character rider, muster_character carrier, uint32_t socket,
                  const muster_transform *offset) {
    mu_transform accepted;
    if (!mu_character_require(world, rider) || !mu_character_require(world, carrier) ||
        !accept_mount(world, rider.index, carrier.index, socket) ||
        !mu_accept_transform(world, offset, &accepted) || !mu_character_catch_up(world, rider.index)) {
        return false;
    }
    mu_extras *above = mu_extras_require(world, rider.index);
    mu_extras *below = mu_extras_require(world, carrier.index);
    mu_ride *ride = above && below ? mu_extras_allocate(world, sizeof *ride) : NULL;
    if (!ride) {
        return mu_fail_memory(&world->error);
    }
    if (above->ride) {
        dismount(world, rider.index);
    }
    *ride = (mu_ride){.offset = mu_matrix_from_transform(&accepted),
                      .carrier = carrier.index,
                      .socket = socket,
                      .depth = mu_rider_depth(world, carrier.index) + 1};
    above->ride = ride;
    uint32_t *link = link_to(world, rider.index);
    ride->next_rider = *link;
    *link = rider.index;
    renumber_riders(world, rider.index);
    mu_character *character = mu_character_at(world, rider.index);
    character->state.rides = character->requests.teleported = true;
    character->requests.repose |= character->slots.shares_pose; // neither can go on sharing a pose
    mu_character_at(world, carrier.index)->requests.repose |=
        mu_character_at(world, carrier.index)->slots.shares_pose;
    find_seat(world, ride);
    take_seat(world, rider.index);
    return true;
}

bool muster_dismount(muster_world *world, muster_character rider) {
    const mu_character *character = mu_character_require(world, rider);
    if (!character || !character->state.rides) {
        return character != NULL;
    }
    if (!mu_riders_show_present(world, rider.index)) {
        return false;
    }
    dismount(world, rider.index);
    return true;
}

muster_character muster_get_carrier(const muster_world *world, muster_character rider) {
    const mu_character *character = mu_character_find(world, rider);
    bool rides = character && character->state.rides;
    return rides ? mu_character_handle(world, ride_of(world, rider.index)->carrier)
                 : (muster_character){0, 0};
}
