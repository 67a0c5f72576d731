#include "runtime/world/world.h"

#include <string.h>

// No table of a moving character is closer than this share of its size, so nearer ones need not look for one.
#define LEAST_ERROR 0.005F

#define MAX_TABLES (UINT16_MAX + 1U) // a cursor has 16 bits for one
#define COLLECTION_FRAMES 120        // between two searches for unused tables
#define WORTH_DROPPING 4             // a repack poses everyone anew, so it must free this part of the limit

typedef enum verdict {
    OWN_POSE,
    SHARED_POSE,
    NEEDS_TABLE,
    NEEDS_LEVELS,
    NO_ROOM
} verdict;

typedef struct candidate {
    mu_table_key key;
    mu_pose_cursor cursor;
    uint32_t table;
    float rounding; // the weight that the key moved between clips
    float reach;    // of its items, from their sockets
} candidate;

static bool has_more_than_clips(const muster_world *world, uint32_t index, const mu_mesh_set *mesh_set) {
    const mu_character *character = mu_character_at(world, index);
    if (character->state.needs_own_pose || mesh_set->asset->info.joint_count == 0) {
        return true;
    }
    // A set that writes morph weights keeps them outside the table, where no clip moves them.
    if (mesh_set->source.write_morphs && mesh_set->levels[character->wanted.level].has_animated_morphs) {
        return true;
    }
    const mu_extras *extras = mu_extras_at(world, index);
    return extras && (character->state.has_joint_overrides || extras->inertia || extras->ride ||
                      extras->first_rider != MUSTER_NONE || (extras->ik && extras->ik->shows) ||
                      (extras->morph_overrides && mesh_set->levels[character->wanted.level].has_morphs));
}

// False if it fades, or if an upper layer plays.
static bool find_only_motion(const mu_animator *animator, mu_motion *motion) {
    *motion = (mu_motion){0};
    for (uint32_t layer = animator->layer_count; layer-- > 0;) {
        if (mu_layer_weight(animator, layer) <= 0) {
            continue;
        }
        mu_find_motion(animator, layer, 0, motion);
        if (animator->layers[layer].fading > 0 || (layer > 0 && motion->count > 0)) {
            return false;
        }
    }
    return true;
}

// The heaviest clip takes up what the others' rounding leaves.
static void round_motion(const mu_controller *controller, const mu_motion *motion, candidate *found) {
    mu_table_key *key = &found->key;
    uint32_t heaviest = mu_motion_heaviest(motion);
    uint32_t left = motion->count ? MU_WEIGHT_STEPS : 0;
    key->count = (uint16_t)motion->count;
    key->sync_count = (uint16_t)(motion->count ? motion->sync_count : 0);
    for (uint32_t i = 0; i < motion->count; i++) {
        key->clips[i] = (uint16_t)motion->clips[i];
        key->sync_phases[i] =
            key->sync_count ? (uint32_t)(motion->sync_phases[i] - controller->sync_phases) : 0;
        if (i != heaviest) {
            key->weights[i] = (uint8_t)(motion->weights[i] * MU_WEIGHT_STEPS + 0.5F);
            found->rounding += fabsf(motion->weights[i] - (float)key->weights[i] / MU_WEIGHT_STEPS);
            left -= key->weights[i];
        }
    }
    key->weights[heaviest] = (uint8_t)left;
}

static void survey_items(const muster_world *world, const mu_character *character, candidate *found) {
    const mu_socket_frame *sockets = mu_mesh_set_of(world, character)->sockets;
    float least_height = INFINITY;
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_mesh_set *own = mu_item_mesh_set(world, i);
        float extent = mu_item_extent(world, i);
        float size = mu_item_relative_size(world, sockets, mu_item_at(world, i), i, own);
        float height = size > 0 ? own->level_ends[own->level_count] / size : 0;
        found->reach = MU_MAX(found->reach, extent);
        least_height = MU_MIN(least_height, height);
    }
    found->cursor.item_height = mu_height_step(least_height) & 127;
}

// From the animator itself and not its copy on show, since only that has a known time.
static bool find_candidate(const muster_world *world, uint32_t index, candidate *found) {
    const mu_character *character = mu_character_at(world, index);
    const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    mu_animator animator = mu_animator_at(world, index);
    mu_motion motion;
    if (!find_only_motion(&animator, &motion)) {
        return false;
    }
    *found = (candidate){.key.mesh_set = mesh_set->pose_source, .cursor = *mu_cursor_at(world, index)};
    round_motion(animator.controller, &motion, found);
    survey_items(world, character, found);
    found->cursor.progress =
        (float)mu_motion_progress(animator.controller, &motion, mu_layer_phase(animator.layers, 0));
    found->cursor.rate = motion.count ? (float)(mu_motion_rate(&motion) * *animator.speed) : 0;
    found->cursor.loops = motion.loops || motion.sync_count > 0;
    found->cursor.tick = character->advanced_in;
    bool is_same = mu_has_shared_pose(character) &&
                   memcmp(&mu_table_at(world, found->cursor.table)->key, &found->key, sizeof found->key) == 0;
    found->table = is_same ? found->cursor.table : mu_pose_table_find(world, &found->key);
    return true;
}

static bool is_close_enough(const muster_world *world, const mu_character *character, const candidate *found,
                            float height) {
    const mu_pose_table *table = mu_table_at(world, found->table);
    float reach = found->reach;
    float error = table->step_error.distance + table->step_error.turn * reach +
                  found->rounding * (table->weight_error.distance + table->weight_error.turn * reach);
    return error * height <=
           world->sharing.max_error * mu_mesh_set_of(world, character)->asset->info.reference_size;
}

static uint32_t wanted_levels(const mu_character *character) {
    return 1U << character->wanted.level | 1U << character->wanted.shadow_level;
}

static bool has_room(const muster_world *world, uint64_t bytes) {
    return world->sharing.tables.bytes + bytes <= world->sharing.max_bytes;
}

static verdict judge(const muster_world *world, uint32_t index, float height, candidate *found) {
    const mu_character *character = mu_character_at(world, index);
    if (has_more_than_clips(world, index, mu_mesh_set_of(world, character))) {
        return OWN_POSE;
    }
    // Between turns its cursor runs on, and only its levels can change.
    bool is_between_turns = character->slots.shares_pose && !character->results.evaluated;
    bool was_restored = is_between_turns && character->palette == MUSTER_NONE;
    bool runs_on = is_between_turns && !character->requests.repose;
    if (runs_on) {
        *found =
            (candidate){.cursor = *mu_cursor_at(world, index), .table = mu_cursor_at(world, index)->table};
    } else if (!find_candidate(world, index, found)) {
        return OWN_POSE;
    }
    if (found->table == MUSTER_NONE) {
        bool fits = mu_pool_next(&world->sharing.tables.pool) < MAX_TABLES &&
                    has_room(world, mu_pose_table_least_bytes(world, &found->key, character->wanted.level));
        return fits ? NEEDS_TABLE : NO_ROOM;
    }
    if (!runs_on && !was_restored && !is_close_enough(world, character, found, height)) {
        return OWN_POSE;
    }
    const mu_pose_table *table = mu_table_at(world, found->table);
    if ((wanted_levels(character) & ~(uint32_t)table->levels) == 0) {
        return SHARED_POSE;
    }
    return has_room(world, mu_pose_table_growth(world, table, wanted_levels(character))) ? NEEDS_LEVELS
                                                                                         : NO_ROOM;
}

// Its own pose is that of its last turn, so it would jump back. It shows the present instead, in the copy of
// its animator, which leaves its events and root motion to their turn.
void mu_sharing_leave(const muster_world *world, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    if (mu_character_lags(world, character) && !mu_extras_at(world, index)) {
        mu_animator_copy copy;
        mu_animator present = mu_present_animator(world, index, &copy, NULL);
        memcpy(mu_animator_memory(world, index, true), &copy,
               mu_animator_size(present.controller, mu_animator_is_from_code(&present)));
        character->requests.shows_copy = true;
    }
}

static void settle(const muster_world *world, mu_slice *slice, uint32_t index, verdict result,
                   candidate *found) {
    mu_character_at(world, index)->wanted.shares_pose = result == SHARED_POSE;
    slice->lacks_table_room |= result == NO_ROOM;
    if (result == SHARED_POSE) {
        found->cursor.table = (uint16_t)found->table;
        *mu_cursor_at(world, index) = found->cursor;
    }
}

bool mu_sharing_decide(const muster_world *world, mu_slice *slice, uint32_t index, float height) {
    candidate found;
    verdict result = judge(world, index, height, &found);
    if (result == NEEDS_TABLE || result == NEEDS_LEVELS) {
        slice->failed |= !MU_LIST_PUSH(&slice->arena, &slice->waiting, (mu_waiting_character){index, height});
        return false;
    }
    settle(world, slice, index, result, &found);
    return true;
}

static bool resolve(muster_world *world, mu_slice *slice, mu_waiting_character waiting) {
    candidate found;
    verdict result = judge(world, waiting.index, waiting.height, &found);
    if (result == NEEDS_TABLE) {
        if (mu_pose_table_add(world, &found.key) == MUSTER_NONE) {
            return false;
        }
        result = judge(world, waiting.index, waiting.height, &found);
    }
    if (result == NEEDS_LEVELS) {
        mu_pose_table *table = mu_table_at(world, found.table);
        mu_pose_table_set_levels(world, table,
                                 table->levels | wanted_levels(mu_character_at(world, waiting.index)));
        result = SHARED_POSE;
    }
    settle(world, slice, waiting.index, result, &found);
    mu_count_slots(world, slice, waiting.index);
    slice->is_out_of_order = true;
    return !slice->failed || mu_fail_memory(&world->error);
}

// A bit for each level of each table that a character wants.
static void find_used_levels(const muster_world *world, uint8_t *used) {
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        const mu_character *character = mu_character_at(world, i);
        if (character->state.alive && character->wanted.shares_pose) {
            used[mu_cursor_at(world, i)->table] |= (uint8_t)wanted_levels(character);
        }
    }
}

// Makes room for the characters that found none. They try again at their next turns.
static void drop_unused_tables(muster_world *world) {
    mu_pose_tables *tables = &world->sharing.tables;
    uint32_t count = mu_pool_end(&tables->pool);
    uint8_t *used = mu_extras_allocate(world, (size_t)count + 1);
    if (!used) {
        return;
    }
    find_used_levels(world, used);
    uint64_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const mu_pose_table bare = {.key = mu_table_at(world, i)->key, .steps = mu_table_at(world, i)->steps};
        kept += used[i] ? sizeof bare + mu_pose_table_growth(world, &bare, used[i]) : 0;
    }
    bool is_worth_it = tables->bytes - kept >= world->sharing.max_bytes / WORTH_DROPPING ||
                       mu_pool_next(&tables->pool) == MAX_TABLES;
    for (uint32_t i = 0; is_worth_it && i < count; i++) {
        if (used[i]) {
            mu_pose_table_set_levels(world, mu_table_at(world, i), used[i]);
        } else if (mu_pool_in_use(&tables->pool, i)) {
            mu_pose_table_remove(world, i);
        }
    }
    mu_release(&world->arena.allocator, used);
}

bool mu_sharing_resolve(muster_world *world) {
    bool lacks_room = false;
    for (mu_slice *slice = world->work.slices; slice < world->work.slices + world->work.slice_count;
         slice++) {
        for (size_t i = 0; i < slice->waiting.count; i++) {
            if (!resolve(world, slice, slice->waiting.items[i])) {
                return false;
            }
        }
        lacks_room |= slice->lacks_table_room;
    }
    if (lacks_room && world->output.frame.number >= world->sharing.next_collection) {
        world->sharing.next_collection = world->output.frame.number + COLLECTION_FRAMES;
        drop_unused_tables(world);
    }
    return true;
}

void mu_sharing_forget_item_heights(muster_world *world) {
    for (size_t i = 0; i < world->sharing.cursor_blocks * MU_BLOCK; i++) {
        mu_cursor_at(world, (uint32_t)i)->item_height = 0;
    }
}

bool mu_sharing_reserve(muster_world *world) {
    mu_sharing *sharing = &world->sharing;
    for (; sharing->max_height > 0 && sharing->cursor_blocks < world->characters.blocks.count;
         sharing->cursor_blocks++) {
        mu_character_block *block = world->characters.blocks.items[sharing->cursor_blocks];
        block->cursors = MU_NEW(&world->arena, mu_pose_cursor, MU_BLOCK);
        if (!block->cursors) {
            return mu_fail_memory(&world->error);
        }
    }
    return true;
}

static void drop_all_tables(muster_world *world) {
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        mu_character *character = mu_character_at(world, i);
        if (character->state.alive && mu_has_shared_pose(character)) {
            mu_palette_release(world, character);
        }
        character->wanted.shares_pose = false;
    }
    for (uint32_t i = 0; i < mu_pool_end(&world->sharing.tables.pool); i++) {
        if (mu_pool_in_use(&world->sharing.tables.pool, i)) {
            mu_pose_table_remove(world, i);
        }
    }
}

bool muster_share_poses(muster_world *world, float max_error, uint64_t max_bytes) {
    mu_sharing *sharing = &world->sharing;
    if (!mu_accept_fraction(world, max_error, "shared pose's error")) {
        return false;
    }
    sharing->max_error = max_error;
    sharing->max_bytes = max_error > 0 ? max_bytes : 0;
    sharing->max_height = sharing->max_bytes > 0 ? max_error / LEAST_ERROR : 0;
    if (sharing->tables.bytes > sharing->max_bytes) {
        drop_all_tables(world);
    }
    return true;
}
