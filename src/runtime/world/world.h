// The inside of a world: one part per job, each with its header, and the lookups that cross parts. A frame
// (update.c) is a parallel visibility pass, a serial step that hands out palette slots and instance ranges,
// and a parallel pass that poses and writes instances.
#ifndef MU_RUNTIME_WORLD_WORLD_H
#define MU_RUNTIME_WORLD_WORLD_H

#include "runtime/world/background.h"
#include "runtime/world/characters.h"
#include "runtime/world/hooks.h"
#include "runtime/world/items.h"
#include "runtime/world/joints.h"
#include "runtime/world/kinds.h"
#include "runtime/world/mesh_sets.h"
#include "runtime/world/output.h"
#include "runtime/world/palettes.h"
#include "runtime/world/playback.h"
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
    mu_tasks *tasks;
    mu_background *background; // NULL until the first job
    muster_background_system host_background;
    mu_module modules[MU_MODULE_COUNT];

    mu_kind_store kinds;
    mu_mesh_set_store mesh_sets;
    mu_character_store characters;
    mu_item_store items;
    mu_view_set views;
    mu_palette_allocator palettes;
    mu_frame_work work;
    mu_frame_output output;
    double seconds_since[MU_CLOCK_FRAMES]; // each recent frame; no running clock, which would lose precision
};

#define MU_CHARACTER_RECORD(world, array, index)                                                             \
    (&(world)->characters.blocks.items[(index) / MU_BLOCK]->array[(index) % MU_BLOCK])
#define MU_ITEM_RECORD(world, array, index)                                                                  \
    (&(world)->items.blocks.items[(index) / MU_BLOCK]->array[(index) % MU_BLOCK])

static inline mu_character *mu_character_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, characters, index);
}

static inline mu_animator *mu_animator_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, animators, index);
}

static inline mu_character_data *mu_character_data_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, data, index);
}

static inline mu_item *mu_item_at(const muster_world *world, uint32_t index) {
    return MU_ITEM_RECORD(world, items, index);
}

static inline mu_item_pose *mu_item_pose_at(const muster_world *world, uint32_t index) {
    return MU_ITEM_RECORD(world, poses, index);
}

static inline mu_item_link *mu_item_link_at(const muster_world *world, uint32_t index) {
    return MU_ITEM_RECORD(world, links, index);
}

static inline mu_extras *mu_extras_at(const muster_world *world, uint32_t character_index) {
    return &world->characters.extras.items[mu_character_data_at(world, character_index)->extras];
}

static inline mu_kind *mu_kind_at(const muster_world *world, uint32_t index) {
    return &world->kinds.records.items[index];
}

static inline const mu_animator *mu_committed_animator(const muster_world *world, uint32_t index) {
    bool edited = mu_character_at(world, index)->requests.animator_edited;
    return edited ? MU_CHARACTER_RECORD(world, committed, index) : mu_animator_at(world, index);
}

static inline mu_mesh_set *mu_mesh_set_of(const muster_world *world, const mu_character *character) {
    return world->mesh_sets.list.items[character->mesh_set];
}

static inline mu_kind *mu_kind_of(const muster_world *world, const mu_character *character) {
    return mu_kind_at(world, mu_mesh_set_of(world, character)->kind);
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
    bool unseen = kind->lod.unseen_interval && !character->results.visible;
    return unseen ? kind->lod.unseen_interval : kind->lod.intervals[character->band];
}

// Leaving aside whether the item that carries it shows.
static inline int32_t mu_item_own_level(const muster_world *world, const mu_item *item,
                                        const mu_character *character) {
    if (item->wanted_level != MUSTER_AUTOMATIC) {
        return item->wanted_level;
    }
    return mu_automatic_level(world->mesh_sets.list.items[item->mesh_set]->asset, mu_public_level(character));
}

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

#endif
