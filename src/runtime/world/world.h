// The inside of a world: one part per job, each with its header, and the lookups that cross parts. A frame
// (update.c) is a parallel visibility pass, a serial step that hands out palette slots and instance ranges,
// and a parallel pass that poses and writes instances.
#ifndef MU_RUNTIME_WORLD_WORLD_H
#define MU_RUNTIME_WORLD_WORLD_H

#include "runtime/world/background.h"
#include "runtime/world/budget.h"
#include "runtime/world/characters.h"
#include "runtime/world/extras.h"
#include "runtime/world/hooks.h"
#include "runtime/world/ik.h"
#include "runtime/world/items.h"
#include "runtime/world/joints.h"
#include "runtime/world/kinds.h"
#include "runtime/world/mesh_sets.h"
#include "runtime/world/output.h"
#include "runtime/world/palettes.h"
#include "runtime/world/playback.h"
#include "runtime/world/riders.h"
#include "runtime/world/sharing.h"
#include "runtime/world/skeletons.h"
#include "runtime/world/slices.h"
#include "runtime/world/views.h"

// muster_update() goes straight from evaluating to committing.
typedef enum mu_world_stage {
    MU_STAGE_IDLE,
    MU_STAGE_EVALUATING,
    MU_STAGE_AWAITING_COMMIT,
    MU_STAGE_COMMITTING,
    MU_STAGE_DESTROYING
} mu_world_stage;

struct muster_world {
    mu_arena arena;
    muster_error error;
    mu_world_stage stage;
    bool uses_avx2;
    bool poses; // false on a server
    mu_tasks *tasks;
    mu_background *background; // NULL until the first job
    muster_background_system host_background;
    mu_module modules[MU_MODULE_COUNT];

    mu_skeleton_store skeletons;
    mu_kind_store kinds;
    mu_mesh_set_store mesh_sets;
    mu_character_store characters;
    mu_item_store items;
    mu_view_set views;
    mu_palette_allocator palettes;
    mu_sharing sharing;
    mu_budget budget;
    mu_frame_work work;
    mu_frame_output output;
    mu_clock clock;
    muster_timings timings;
};

#define MU_CHARACTER_RECORD(world, array, index)                                                             \
    (&(world)->characters.blocks.items[(index) / MU_BLOCK]->array[(index) % MU_BLOCK])
#define MU_ITEM_RECORD(world, array, index)                                                                  \
    (&(world)->items.blocks.items[(index) / MU_BLOCK]->array[(index) % MU_BLOCK])

static inline mu_character *mu_character_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, characters, index);
}

static inline mu_character_block *mu_block_of(const muster_world *world, uint32_t index) {
    return world->characters.blocks.items[index / MU_BLOCK];
}

static inline void *mu_animator_memory(const muster_world *world, uint32_t index, bool copy) {
    const mu_character_block *block = mu_block_of(world, index);
    return block->animators + (size_t)(index % MU_BLOCK + (copy ? MU_BLOCK : 0)) * block->animator_size;
}

// Only for a character whose root motion has not always been ignored.
static inline mu_root_state *mu_root_state_at(const muster_world *world, uint32_t index) {
    return &mu_block_of(world, index)->root_states[index % MU_BLOCK];
}

// Only once the world shares poses.
static inline mu_pose_cursor *mu_cursor_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, cursors, index);
}

static inline mu_pose_table *mu_table_at(const muster_world *world, uint32_t index) {
    return &world->sharing.tables.records.items[index];
}

static inline mu_character_data *mu_character_data_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, data, index);
}

static inline mu_item *mu_item_at(const muster_world *world, uint32_t index) {
    return MU_ITEM_RECORD(world, items, index);
}

static inline mu_item_link *mu_item_link_at(const muster_world *world, uint32_t index) {
    return MU_ITEM_RECORD(world, links, index);
}

// NULL if it has none.
static inline mu_extras *mu_extras_at(const muster_world *world, uint32_t character_index) {
    return *MU_CHARACTER_RECORD(world, extras, character_index);
}

static inline mu_kind *mu_kind_at(const muster_world *world, uint32_t index) {
    return &world->kinds.records.items[index];
}

static inline mu_skeleton *mu_skeleton_at(const muster_world *world, uint32_t index) {
    return &world->skeletons.records.items[index];
}

static inline mu_mesh_set *mu_mesh_set_of(const muster_world *world, const mu_character *character) {
    return world->mesh_sets.list.items[character->mesh_set];
}

static inline const mu_mesh_set *mu_item_mesh_set(const muster_world *world, uint32_t index) {
    return world->mesh_sets.list.items[mu_item_at(world, index)->mesh_set];
}

static inline mu_kind *mu_kind_of(const muster_world *world, const mu_character *character) {
    return mu_kind_at(world, mu_mesh_set_of(world, character)->kind);
}

static inline const muster_asset *mu_asset_of(const muster_world *world, uint32_t index) {
    return mu_mesh_set_of(world, mu_character_at(world, index))->asset;
}

static inline mu_animator mu_animator_at(const muster_world *world, uint32_t index) {
    return mu_animator_open(&mu_asset_of(world, index)->controller, mu_animator_memory(world, index, false));
}

// The one whose pose is drawn, and which queries read.
static inline mu_animator mu_shown_animator(const muster_world *world, uint32_t index) {
    bool copy = mu_character_at(world, index)->requests.shows_copy;
    return mu_animator_open(&mu_asset_of(world, index)->controller, mu_animator_memory(world, index, copy));
}

// The pose on show, given the samples of its animator.
static inline void mu_character_program(const muster_world *world, uint32_t index,
                                        const mu_clip_sample *samples, uint32_t sample_count,
                                        mu_pose_program *program) {
    *program = (mu_pose_program){.samples = samples, .sample_count = sample_count};
    mu_character_state state = mu_character_at(world, index)->state;
    if (state.has_inertia || state.has_joint_overrides || state.has_ik) {
        mu_add_extras_to_program(world, index, program);
    }
}

// Whether frames were skipped since its animator last moved on.
static inline bool mu_character_lags(const muster_world *world, const mu_character *character) {
    return character->advanced_in != world->clock.tick;
}

static inline muster_character mu_character_handle(const muster_world *world, uint32_t index) {
    return (muster_character){index, mu_pool_generation(&world->characters.pool, index)};
}

static inline muster_kind mu_kind_handle(const muster_world *world, uint32_t index) {
    return (muster_kind){index, mu_pool_generation(&world->kinds.pool, index)};
}

// A world with no views has one that sees everything.
static inline uint32_t mu_batch_view_count(const muster_world *world) {
    return MU_MAX(world->views.count, 1);
}

// Where a slice counts a level's instances in the first view; the other views follow.
static inline size_t mu_instance_count_index(const muster_world *world, uint32_t mesh_set, uint32_t level) {
    return ((size_t)mesh_set * MUSTER_MAX_LEVELS + level) * mu_batch_view_count(world);
}

static inline uint32_t mu_interval_of(const muster_world *world, const mu_kind *kind,
                                      const mu_character *character) {
    if (world->views.ignores_animation_lod) {
        return 1;
    }
    if (character->own_interval || !world->poses) {
        return MU_MAX(character->own_interval, 1);
    }
    bool unseen = kind->lod.unseen_interval && !character->results.visible;
    return unseen ? kind->lod.unseen_interval : kind->lod.intervals[character->band];
}

// An item's screen height over its character's, or 0 if it does not take levels by picture. `own` is its mesh
// set.
static inline float mu_item_relative_size(const muster_world *world, const mu_socket_frame *sockets,
                                          const mu_item *item, uint32_t index, const mu_mesh_set *own) {
    float size = own->item_size * sockets[item->socket].relative_size;
    return item->has_offset ? size * mu_item_link_at(world, index)->offset->stretch : size;
}

// Queues an event that tells the host to free something, unless its `value` is zero or the world is ending.
void mu_world_retire(muster_world *world, muster_event event);

// Sets the world's error, and is false.
#define MU_REFUSE(world, ...) MU_FAIL(&(world)->error, MUSTER_ERROR_ARGUMENT, __VA_ARGS__)

// Says why a handle names nothing, and is false. `what` is e.g. "item".
static inline bool mu_refuse_handle(muster_world *world, uint32_t generation, const char *what) {
    return generation == 0 ? MU_REFUSE(world, "the %s's handle is zero; see why its spawn failed", what)
                           : MU_REFUSE(world, "the %s's handle is stale; it was despawned", what);
}

static inline bool mu_accept_fraction(muster_world *world, float value, const char *what) {
    return (value >= 0 && value <= 1) || MU_REFUSE(world, "a %s must be from 0 to 1", what);
}

static inline bool mu_accept_amount(muster_world *world, float value, const char *what) {
    return (value >= 0 && isfinite(value)) || MU_REFUSE(world, "a %s must be finite, and zero or more", what);
}

#endif
