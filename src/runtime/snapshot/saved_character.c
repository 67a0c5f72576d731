#include "runtime/snapshot/saved_character.h"

#include "muster/snapshot.h"
#include "runtime/snapshot/saved_extras.h"
#include "runtime/snapshot/saved_outfit.h"

#include <string.h>

// From the lowest bit up. Compilers lay bit fields out differently, so they are saved one by one.
// clang-format off
#define FOR_EACH_FLAG(apply) \
    apply(state.watched) apply(state.has_joint_overrides) apply(state.has_morph_overrides) \
    apply(state.has_ik) apply(state.has_inertia) apply(state.prompt_events) apply(state.rides) \
    apply(state.is_new) apply(state.holds_dropped_item) \
    apply(requests.reset_lod) apply(requests.moved) apply(requests.teleported) apply(requests.repose) \
    apply(requests.level_event) apply(requests.shows_copy) apply(requests.pose_changed) \
    apply(requests.steered) \
    apply(results.hidden) apply(results.visible) apply(results.evaluated) apply(results.drawn) \
    apply(slots.shares_pose)
// clang-format on

// Its previous transform follows if it has moved, then its root state, its animators and its extras.
typedef struct saved_character {
    mu_transform transform;
    mu_character_data data;
    uint32_t flags;
    uint16_t animator_sizes[2];
    uint8_t levels; // its level, and in the high four bits how many coarser its shadow is
    uint8_t band, own_interval, views, advanced_in, root_motion, has_root;
    int8_t forced_level;
} saved_character;

_Static_assert(sizeof(saved_character) == 64 && sizeof(mu_root_state) == 24 && sizeof(mu_layer_state) == 16 &&
                   sizeof(mu_direct) == 40,
               "a change to one of these needs a new MU_SNAPSHOT_VERSION");

static uint32_t pack_flags(const mu_character *character) {
    uint32_t flags = 0;
    int bit = 0;
#define PACK(flag) flags |= (uint32_t)character->flag << bit++;
    FOR_EACH_FLAG(PACK)
#undef PACK
    return flags;
}

static void unpack_flags(uint32_t flags, mu_character *character) {
    int bit = 0;
#define UNPACK(flag) character->flag = flags >> bit++ & 1;
    FOR_EACH_FLAG(UNPACK)
#undef UNPACK
}

static uint16_t used_size(mu_animator animator) {
    return (uint16_t)mu_animator_size(animator.controller, mu_animator_is_from_code(&animator));
}

static bool has_root_state(const muster_world *world, uint32_t index) {
    static const mu_root_state none;
    return mu_character_at(world, index)->state.root_motion != MUSTER_ROOT_MOTION_IGNORE ||
           (mu_block_of(world, index)->root_states &&
            // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it is restored bit for bit
            memcmp(mu_root_state_at(world, index), &none, sizeof none) != 0);
}

void mu_save_character(mu_snapshot_writer *writer, const muster_world *world, uint32_t index) {
    const mu_character *character = mu_character_at(world, index);
    mu_detail detail = character->wanted;
    saved_character saved = {
        .transform = character->transform,
        .data = *mu_character_data_at(world, index),
        .flags = pack_flags(character),
        .animator_sizes = {used_size(mu_animator_at(world, index)),
                           character->requests.shows_copy ? used_size(mu_shown_animator(world, index)) : 0},
        .levels = (uint8_t)(detail.level | (detail.shadow_level - detail.level) << 4),
        .band = character->band,
        .own_interval = character->own_interval,
        .views = character->views,
        .advanced_in = character->advanced_in,
        .root_motion = character->state.root_motion,
        .has_root = has_root_state(world, index),
        .forced_level = character->forced_level,
    };
    mu_snapshot_write(writer, &saved, sizeof saved);
    if (character->requests.moved) {
        mu_snapshot_write(writer, MU_CHARACTER_RECORD(world, previous, index), sizeof(mu_transform));
    }
    if (saved.has_root) {
        mu_snapshot_write(writer, mu_root_state_at(world, index), sizeof(mu_root_state));
    }
    for (int copy = 0; copy < 2; copy++) {
        mu_snapshot_write(writer, mu_animator_memory(world, index, copy), saved.animator_sizes[copy]);
    }
    mu_save_extras(writer, world, index);
}

static uint32_t shadow_level_of(const saved_character *saved) {
    return (saved->levels & 0xFU) + (saved->levels >> 4U);
}

static bool is_valid(const saved_character *saved, const muster_asset *asset) {
    return mu_is_valid_transform(&saved->transform) && shadow_level_of(saved) < asset->info.level_count &&
           saved->band < MUSTER_MAX_BANDS && saved->own_interval <= MUSTER_MAX_INTERVAL &&
           saved->forced_level >= MUSTER_AUTOMATIC &&
           saved->forced_level < (int32_t)asset->info.level_count &&
           saved->root_motion <= MUSTER_ROOT_MOTION_KEEP &&
           (saved->has_root || saved->root_motion == MUSTER_ROOT_MOTION_IGNORE);
}

static bool read_floats(mu_snapshot_reader *reader, void *floats, size_t size) {
    return mu_snapshot_read(reader, floats, size) &&
           mu_snapshot_expect(reader, mu_floats_are_finite(floats, size));
}

static bool read_animator(mu_snapshot_reader *reader, const muster_asset *asset, uint32_t size,
                          const char **bytes) {
    mu_animator_copy copy;
    mu_animator animator = mu_animator_open(&asset->controller, &copy);
    *bytes = reader->next;
    return mu_snapshot_expect(reader, size <= mu_animator_size(&asset->controller, true) && size % 4 == 0) &&
           mu_snapshot_read(reader, &copy, size) &&
           mu_snapshot_expect(reader, mu_animator_is_valid(&animator, size));
}

static void unpack(const saved_character *saved, mu_restored_character *restored) {
    mu_character *record = &restored->record;
    unpack_flags(saved->flags, record);
    record->transform = saved->transform;
    record->state.alive = true;
    record->state.root_motion = saved->root_motion & 3;
    record->wanted = mu_plain_detail(saved->levels & 0xFU);
    record->wanted.shadow_level = shadow_level_of(saved) & 7;
    record->band = saved->band & 0xF;
    record->own_interval = saved->own_interval;
    record->views = saved->views;
    record->advanced_in = saved->advanced_in;
    record->forced_level = saved->forced_level;
    restored->data = saved->data;
    restored->has_root = saved->has_root != 0;
    restored->animator_sizes[0] = saved->animator_sizes[0];
    restored->animator_sizes[1] = record->requests.shows_copy ? saved->animator_sizes[1] : 0;
}

bool mu_read_character(mu_snapshot_reader *reader, uint32_t kind, mu_restored_character *restored) {
    const muster_asset *asset = mu_kind_at(reader->world, kind)->asset;
    saved_character saved;
    if (!mu_snapshot_read(reader, &saved, sizeof saved) ||
        !mu_snapshot_expect(reader, is_valid(&saved, asset))) {
        return false;
    }
    restored->kind = kind;
    unpack(&saved, restored);
    mu_character_requests requests = restored->record.requests;
    return (!requests.moved || (mu_snapshot_read(reader, &restored->previous, sizeof restored->previous) &&
                                mu_snapshot_expect(reader, mu_is_valid_transform(&restored->previous)))) &&
           (!restored->has_root || read_floats(reader, &restored->root, sizeof restored->root)) &&
           read_animator(reader, asset, restored->animator_sizes[0], &restored->animators[0]) &&
           (!requests.shows_copy ||
            read_animator(reader, asset, restored->animator_sizes[1], &restored->animators[1])) &&
           mu_read_extras(reader, asset, restored->record.state, &restored->extras);
}

bool mu_make_room_for_character(muster_world *world, uint32_t index, const mu_restored_character *restored) {
    return mu_character_reserve_animator(world, index,
                                         MU_MAX(restored->animator_sizes[0], restored->animator_sizes[1])) &&
           (!restored->has_root || mu_character_reserve_root_state(world, index));
}

void mu_apply_character(muster_world *world, uint32_t index, mu_restored_character *restored) {
    mu_character *character = mu_character_at(world, index);
    MU_ASSERT(mu_mesh_set_of(world, character)->kind == restored->kind && !mu_extras_at(world, index));
    mu_palette_release(world, character);
    mu_character record = restored->record;
    record.palette = MUSTER_NONE;
    record.first_item = character->first_item;
    record.mesh_set = character->mesh_set;
    record.requests.repose = true;
    record.results.drawn = false;
    record.results.visible &= world->poses;
    *character = record;
    *mu_character_data_at(world, index) = restored->data;
    *MU_CHARACTER_RECORD(world, previous, index) = restored->previous;
    if (mu_block_of(world, index)->root_states) {
        *mu_root_state_at(world, index) = restored->root;
    }
    for (int copy = 0; copy < 2 && restored->animators[copy]; copy++) {
        void *memory = mu_animator_memory(world, index, copy);
        memset(memory, 0, mu_block_of(world, index)->animator_size);
        memcpy(memory, restored->animators[copy], restored->animator_sizes[copy]);
    }
    *MU_CHARACTER_RECORD(world, extras, index) = restored->extras;
    restored->extras = NULL;
    mu_character_update_bounds(world, index);
}

static void save_alone(mu_snapshot_writer *writer, const muster_world *world, uint32_t index) {
    mu_snapshot_write(writer, &mu_asset_of(world, index)->hash, sizeof(uint64_t));
    mu_save_character(writer, world, index);
    if (mu_has_outfit(world, index)) {
        mu_save_outfit(writer, world, index);
    }
}

// Another world's clock would give no meaning to its lag, so that is consumed first.
size_t muster_save_character(muster_world *world, muster_character character, void *buffer, size_t capacity) {
    if (!mu_character_require(world, character) || !mu_snapshot_accept_stage(world) ||
        !mu_character_catch_up(world, character.index)) {
        return 0;
    }
    return mu_snapshot_save(MU_SNAPSHOT_CHARACTER, save_alone, world, character.index, buffer, capacity);
}

// Its place in this world stays: who it is to the host, what it rides and carries, and how it is seen.
static void keep_place(muster_world *world, uint32_t index, mu_restored_character *restored) {
    const mu_character *present = mu_character_at(world, index);
    mu_character *record = &restored->record;
    record->state.watched = present->state.watched;
    record->state.rides = present->state.rides;
    record->state.holds_dropped_item = false;
    record->requests = (mu_character_requests){.reset_lod = present->requests.reset_lod,
                                               .level_event = present->requests.level_event,
                                               .teleported = true,
                                               .steered = true};
    record->results = present->results;
    record->wanted = mu_plain_detail(present->wanted.level);
    record->slots.shares_pose = false;
    record->band = present->band;
    record->views = present->views;
    record->advanced_in = world->clock.tick;
    restored->data.user_id = mu_character_data_at(world, index)->user_id;

    mu_extras *old = mu_extras_at(world, index);
    mu_ride *saved_ride = restored->extras->ride;
    restored->extras->ride = old ? old->ride : NULL;
    restored->extras->first_rider = old ? old->first_rider : MUSTER_NONE;
    if (old) {
        old->ride = NULL;
    }
    mu_release(&world->arena.allocator, saved_ride);
    mu_extras_destroy(world, old);
    *MU_CHARACTER_RECORD(world, extras, index) = NULL;
}

bool muster_restore_character(muster_world *world, muster_character character, const void *data,
                              size_t size) {
    mu_snapshot_reader reader;
    uint64_t hash;
    if (!mu_character_require(world, character) ||
        !mu_snapshot_open(&reader, world, MU_SNAPSHOT_CHARACTER, data, size) ||
        !mu_snapshot_read(&reader, &hash, sizeof hash)) {
        return false;
    }
    if (hash != mu_asset_of(world, character.index)->hash) {
        return MU_FAIL(
            &world->error, MUSTER_ERROR_DATA,
            "the snapshot is of another asset, or another bake of this one; give the character the "
            "kind that it was saved with");
    }
    mu_restored_character restored = {0};
    mu_arena arena = mu_arena_make(&world->arena.allocator);
    mu_outfit_lists outfit = {0};
    bool accepted =
        mu_read_character(&reader, muster_get_kind(world, character).index, &restored) &&
        (reader.left == 0 || mu_read_outfit(&reader, &arena, mu_asset_of(world, character.index), &outfit)) &&
        mu_snapshot_expect(&reader, reader.left == 0) &&
        mu_make_room_for_character(world, character.index, &restored);
    if (accepted && !restored.extras) {
        restored.extras = mu_extras_create(world);
        accepted = restored.extras || mu_fail_memory(&world->error);
    }
    if (accepted) {
        keep_place(world, character.index, &restored);
        mu_apply_character(world, character.index, &restored);
        mu_extras_trim(world, character.index);
        accepted = mu_outfit_restore(world, character, &outfit);
    }
    mu_arena_clear(&arena);
    mu_extras_destroy(world, restored.extras);
    return accepted;
}
