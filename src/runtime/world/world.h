// The inside of a world. A frame is a survey of every character (survey.c), a serial step that
// hands out palette slots and instance ranges (palettes.c, batches.c), and then posing and instances
// (posing.c, instances.c). update.c runs them.
#ifndef MU_RUNTIME_WORLD_WORLD_H
#define MU_RUNTIME_WORLD_WORLD_H

#include "runtime/world/cull.h"
#include "runtime/world/hooks.h"

#define MU_CLOCK_FRAMES 256          // as many as mu_character.advanced_in can tell apart
#define MU_MAX_CHARACTERS (1U << 26) // and items: in every view, their instances can still be counted
#define MU_PAGE_SLOTS 16
#define MU_WINDOW_BLOCKS 4 // the most that are posed together

typedef struct mu_kind {
    const muster_asset *asset; // NULL while the record is free
    uint32_t generation;
    uint32_t preparations;
    uint32_t holds; // by characters, items, looks and jobs, and one for all its preparations
    muster_animation_lod lod;
    mu_silhouette silhouette;
    mu_mesh_set *look;     // its own meshes
    uint32_t *socket_uses; // in that look's arena
    bool plans_are_stale;
} mu_kind;

typedef struct mu_drawn_mesh {
    const muster_mesh *mesh;
    uint64_t id;
    uint32_t first_entry;
} mu_drawn_mesh;

// One level of a look. A slot holds its palette, then the morph weights, then the tints.
typedef struct mu_mesh_set_level {
    mu_drawn_mesh *meshes;
    uint32_t mesh_count;
    uint32_t entry_count; // without the plan's padding
    mu_pose_plan *plan;
    bool owns_plan;
    uint32_t slot_size; // in matrices
    uint32_t slot_class;
} mu_mesh_set_level;

struct mu_mesh_set {
    mu_arena arena;
    const muster_asset *asset;
    uint32_t kind;
    uint32_t index;
    uint32_t holds;
    mu_mesh_set_source source; // of a layered look: its base's
    mu_mesh_set_level shapes[MUSTER_MAX_LEVELS];
    uint64_t first_mesh_id;
    uint32_t mesh_id_count;
    // A layered look is a base with an overlay. The world makes them, and shares them.
    mu_mesh_set *base;
    mu_mesh_set *overlay;
    mu_mesh_set *first_layered; // those that have this one as their base
    mu_mesh_set *next;          // among those, or among the retiring
};

// Slots of one size. They come in pages: MU_PAGE_SLOTS first slots and then their second ones, so that
// neighbours that change together make one range.
typedef struct mu_slot_class {
    uint32_t size;
    uint32_t total;
    uint32_t wanted;
    MU_LIST(uint32_t) free; // with room for all
} mu_slot_class;

typedef MU_LIST(muster_event) mu_event_list;

// A run of characters that one task handles. Its lists grow on the worker, in an arena of its own.
typedef struct mu_slice {
    _Alignas(MU_CACHE_LINE) mu_arena arena;
    uint32_t begin, end;
    mu_event_list events;
    MU_LIST(uint32_t) resized; // characters whose slots no longer suit
    uint32_t *tallies;         // see mu_tally_index(): instances, and then where the next one goes
    uint32_t evaluated_count;
    uint32_t posed_count;
    muster_range *changed; // with room for each that is posed
    uint32_t changed_count;
    bool failed;
} mu_slice;

typedef struct mu_worker {
    mu_pose_scratch scratch;
    mu_matrix *models;  // one a joint
    mu_clip_mix *mixes; // one for each character of a window
} mu_worker;

typedef struct mu_background mu_background;

struct muster_world {
    mu_arena arena;
    muster_error error;
    mu_tasks *tasks;
    mu_background *background; // NULL until the first job
    muster_background_system host_background;
    bool uses_avx2;
    bool is_ending; // so a look retires as soon as it is dropped
    mu_module modules[MU_MODULE_COUNT];

    MU_LIST(mu_kind) kinds;
    MU_LIST(mu_mesh_set *) looks; // NULL where one has gone
    uint32_t first_free_look;     // or earlier
    mu_mesh_set *retiring;
    uint64_t next_mesh_id;

    MU_LIST(mu_character_block *) character_blocks;
    uint32_t character_end; // past the highest index ever used
    uint32_t free_character;
    MU_LIST(mu_extras) extras;
    uint32_t free_extras;
    MU_LIST(mu_item_block *) item_blocks;
    uint32_t item_end;
    uint32_t free_item;

    mu_frustum views[MUSTER_MAX_VIEWS];
    uint32_t view_count;
    float level_hysteresis;
    bool ignores_animation_lod;

    double seconds_since[MU_CLOCK_FRAMES]; // each recent frame; no running clock, which would lose precision
    bool is_open;                          // between evaluate and commit
    bool is_first_survey;                  // of this frame

    mu_slice *slices;
    uint32_t slice_capacity;
    uint32_t slice_count;
    uint32_t window; // characters; it depends on their number alone, so results do not depend on threads
    mu_worker *workers;
    uint32_t worker_joints;
    MU_LIST(uint32_t) tallies;

    MU_LIST(mu_slot_class) slot_classes;
    MU_LIST(mu_matrix) palettes;
    bool has_sent_identity;
    MU_LIST(muster_range) changed;
    MU_LIST(muster_instance) instances;
    MU_LIST(muster_batch) batches;
    MU_LIST(muster_batch) dynamic_batches;
    mu_event_list events;
    mu_event_list queued_events; // apart, since the host may be reading the frame's
    muster_frame frame;
};

#define MU_CHARACTER_RECORD(world, array, index)                                                             \
    (&(world)->character_blocks.items[(index) / MU_BLOCK]->array[(index) % MU_BLOCK])
#define MU_ITEM_RECORD(world, array, index)                                                                  \
    (&(world)->item_blocks.items[(index) / MU_BLOCK]->array[(index) % MU_BLOCK])

static inline mu_character *mu_character_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, bodies, index);
}

static inline mu_animator *mu_animator_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, animators, index);
}

static inline mu_identity *mu_identity_at(const muster_world *world, uint32_t index) {
    return MU_CHARACTER_RECORD(world, identities, index);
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

static inline const mu_animator *mu_committed_animator(const muster_world *world, uint32_t index) {
    bool edited = mu_character_at(world, index)->flags & MU_EDITED;
    return edited ? MU_CHARACTER_RECORD(world, committed, index) : mu_animator_at(world, index);
}

static inline mu_mesh_set *mu_mesh_set_of(const muster_world *world, const mu_character *body) {
    return world->looks.items[body->look];
}

static inline mu_kind *mu_kind_of(const muster_world *world, const mu_character *body) {
    return &world->kinds.items[mu_mesh_set_of(world, body)->kind];
}

static inline muster_character mu_character_handle(const muster_world *world, uint32_t index) {
    return (muster_character){index, mu_identity_at(world, index)->generation};
}

static inline muster_kind mu_kind_handle(const muster_world *world, uint32_t index) {
    return (muster_kind){index, world->kinds.items[index].generation};
}

// Zero is no handle.
static inline uint32_t mu_next_generation(uint32_t generation) {
    return generation == UINT32_MAX ? 1 : generation + 1;
}

// A world with no views has one that sees everything.
static inline uint32_t mu_batch_view_count(const muster_world *world) {
    return MU_MAX(world->view_count, 1);
}

// The first view's tally; the others follow.
static inline size_t mu_tally_index(const muster_world *world, uint32_t look, uint32_t level) {
    return ((size_t)look * MUSTER_MAX_LEVELS + level) * mu_batch_view_count(world);
}

static inline uint32_t mu_slot_offset(const mu_character *body, const mu_mesh_set_level *shape, bool second) {
    return body->palette + (second ? MU_PAGE_SLOTS * shape->slot_size : 0);
}

static inline uint32_t mu_current_slot(const mu_character *body, const mu_mesh_set_level *shape) {
    return mu_slot_offset(body, shape, body->flags & MU_SECOND_SLOT);
}

// In floats.
static inline uint32_t mu_morph_offset(uint32_t slot, const mu_mesh_set_level *shape) {
    return (slot + shape->plan->entry_count) * 12;
}

static inline int32_t mu_public_level(const mu_character *body) {
    return body->flags & MU_CHARACTER_HIDDEN ? MUSTER_HIDDEN : body->level;
}

static inline uint32_t mu_interval_of(const muster_world *world, const mu_kind *kind,
                                      const mu_character *body) {
    if (world->ignores_animation_lod) {
        return 1;
    }
    bool unseen = kind->lod.unseen_interval && !(body->flags & MU_TO_DRAW);
    return unseen ? kind->lod.unseen_interval : kind->lod.intervals[body->band];
}

// Joins the range to the last if they touch.
static inline void mu_ranges_append(muster_range *ranges, uint32_t *count, muster_range range) {
    if (*count > 0 && ranges[*count - 1].first + ranges[*count - 1].count == range.first) {
        ranges[*count - 1].count += range.count;
    } else if (range.count > 0) {
        ranges[(*count)++] = range;
    }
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

// world.c
bool mu_world_fit_skeleton(muster_world *world, uint32_t joint_count);

// kinds.c. The first gives NULL for a stale handle; the second also needs a preparation, and sets the error.
mu_kind *mu_kind_find(const muster_world *world, muster_kind kind);
mu_kind *mu_kind_require_prepared(muster_world *world, muster_kind kind);

// looks.c
mu_mesh_set *mu_mesh_set_create_own(muster_world *world, uint32_t kind);
void mu_mesh_set_destroy(muster_world *world, mu_mesh_set *look);
void mu_mesh_sets_retire(muster_world *world);
void mu_mesh_sets_replan(muster_world *world);
void mu_character_wear(muster_world *world, uint32_t index, mu_mesh_set *look); // which it then holds

// characters.c. The first gives NULL for a stale handle; the second also sets the error.
mu_character *mu_character_find(const muster_world *world, muster_character character);
mu_character *mu_character_require(muster_world *world, muster_character character);
bool mu_characters_reserve(muster_world *world, uint32_t count);
mu_extras *mu_extras_require(muster_world *world, uint32_t index);
void mu_character_begin_move(const muster_world *world, uint32_t index);

// False, with the error set, unless it is finite with a rotation that can be normalised. NULL is the
// identity.
bool mu_accept_transform(muster_world *world, const muster_transform *given, mu_transform *transform);

// playback.c: consumes the time since the character last advanced. If `events` cannot grow it changes
// nothing, and is false. Workers may call it.
bool mu_character_advance(const muster_world *world, uint32_t index, mu_arena *arena, mu_event_list *events);

// Before a change that must not reach back over skipped frames: consumes their time, and queues their
// events. The committed pose stays on show. False, with the error set, if memory runs out.
bool mu_character_catch_up(muster_world *world, uint32_t index);

// joints.c: a joint of the committed pose in model space; MUSTER_NONE is the origin.
mu_matrix mu_character_joint_model(const muster_world *world, uint32_t index, uint32_t joint);
void mu_character_blend_morphs(const muster_world *world, uint32_t index, const mu_clip_mix *mix,
                               float *weights);

// palettes.c
bool mu_palettes_init(muster_world *world);
bool mu_slot_class_find(muster_world *world, uint32_t size, uint32_t *slot_class);
void mu_slots_release(muster_world *world, mu_character *body);
bool mu_slots_assign(muster_world *world);

// The steps of a frame.
void mu_survey_slice(const muster_world *world, mu_slice *slice);
bool mu_batches_lay_out(muster_world *world);
bool mu_batches_add_dynamic(muster_world *world);
void mu_pose_window(const muster_world *world, mu_slice *slice, const mu_worker *worker, uint32_t begin,
                    uint32_t end);
void mu_write_instances(const muster_world *world, mu_slice *slice, uint32_t begin, uint32_t end);
muster_instance mu_character_instance(const muster_world *world, uint32_t index);

// background.c
bool mu_background_land(muster_world *world); // whether any job landed
void mu_background_destroy(muster_world *world);

#endif
