// What a world offers the modules that build on it, beyond the public API. Everything here is for
// the thread that uses the world, unless it says otherwise. A failure sets the world's error.
#ifndef MU_RUNTIME_WORLD_HOOKS_H
#define MU_RUNTIME_WORLD_HOOKS_H

#include "base/assert.h"
#include "base/tasks.h"
#include "base/thread.h"
#include "muster/equipment.h"
#include "muster/frame.h"
#include "runtime/pose/query.h"

const muster_allocator *mu_world_allocator(const muster_world *world);
mu_tasks *mu_world_tasks(const muster_world *world);
muster_error *mu_world_error(muster_world *world);
bool mu_world_uses_avx2(const muster_world *world);

// Checks everything that must hold between calls, in time linear in the world's size. It is for tests and
// debugging, and takes its scratch memory from malloc. `error` says what is wrong.
bool mu_world_validate(const muster_world *world, muster_error *error);

// For validators: returns false, with the condition's text as the error, unless it holds.
#define MU_VALIDATE(error, condition)                                                                        \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            return MU_FAIL(error, MUSTER_ERROR_DATA, "the world is corrupt in %s: %s", __func__,             \
                           #condition);                                                                      \
        }                                                                                                    \
    } while (0)

typedef enum mu_module_id {
    MU_MODULE_OUTFIT,
    MU_MODULE_GARMENT,
    MU_MODULE_COUNT
} mu_module_id;

// A module installs itself when it is first used, so a world without it pays nothing. Each callback
// may be NULL, and may use the public API.
typedef struct mu_module {
    void *state;
    void (*begin_frame)(void *state); // after finished jobs have completed, and before evaluation
    bool (*end_frame)(void *state);   // poses are committed; false if memory ran out
    void (*despawning)(void *state, muster_character character);
    void (*kind_changed)(void *state, muster_character character); // its mesh sets have been taken off
    void (*kind_released)(void *state, muster_kind kind); // for the last time: free what is cached for it
    void (*destroy)(void *state);                         // after every job has completed
    // Metres by which what it draws on a character may reach beyond its bounds. It must change nothing.
    float (*margin)(const void *state, uint32_t character_index);
    // Whether what it draws follows the character's own pose, which then cannot be a shared one. As `margin`.
    bool (*reads_pose)(const void *state, uint32_t character_index);
    bool (*validate)(const void *state, muster_error *error); // its share of mu_world_validate()
} mu_module;

// All zero until the module fills it in.
mu_module *mu_world_module(muster_world *world, mu_module_id id);

// While a kind has a reference, its asset is not Released.
bool mu_kind_ref(muster_world *world, muster_kind handle);
void mu_kind_unref(muster_world *world, muster_kind handle);

// Keeps an item that a module has spawned out of listings and snapshots.
void mu_item_give_to_module(muster_world *world, muster_item item);

// It comes out with the frame that is being made, or else with the next.
bool mu_world_push_event(muster_world *world, muster_event_type type, muster_character character,
                         int32_t value);

// The caller owns it, fills in the first three fields, and keeps it in place until it has completed.
typedef struct mu_background_job {
    void (*run)(struct mu_background_job *job);      // on another thread
    void (*complete)(struct mu_background_job *job); // at the start of a later frame, or as the world ends
    muster_kind kind;                                // referenced until then; may be zero
    struct mu_background_job *next;
    struct mu_background *owner;
} mu_background_job;

bool mu_world_start_job(muster_world *world, mu_background_job *job);

// Blocks until every started job has run. They complete at the start of the next frame.
void mu_world_wait_for_jobs(muster_world *world);

// Meshes for each level, on one kind's skeleton. Characters with the same set share batches.
typedef struct mu_mesh_set mu_mesh_set;

typedef struct mu_mesh_set_source_level {
    const muster_mesh *meshes; // their morph targets index the kind's morphs
    uint32_t mesh_count;
    const mu_palette_entry *entries; // the kind's joints
    uint32_t entry_count;
} mu_mesh_set_source_level;

// A base mesh of one level that several sets have, and that all their characters draw in one batch.
typedef struct mu_shared_mesh {
    muster_mesh mesh;
    uint64_t id;
    uint32_t batch; // the world's note of where that was last listed
} mu_shared_mesh;

// The module owns these ids, and retires them.
typedef struct mu_mesh_sharing {
    uint64_t vertices_id; // 0 if the mesh's vertices are its own
    mu_shared_mesh *mesh; // NULL, or it takes the place of the level's
} mu_mesh_sharing;

// The arrays are not copied, nor checked.
typedef struct mu_mesh_set_source {
    mu_mesh_set_source_level levels[MUSTER_MAX_LEVELS];
    uint32_t level_count;                              // if the kind has more, the last serves for the rest
    const mu_mesh_sharing *sharing[MUSTER_MAX_LEVELS]; // optional: per mesh of each level
    const mu_matrix *corrections;
    float margin; // for base meshes: metres that it may reach beyond the kind's bounds
    // Optional, for base meshes: writes `4 * tint_count` floats, on a worker, with each palette.
    uint32_t tint_count;
    void (*write_tints)(void *context, uint32_t character_index, float *tints);
    // Optional, for base meshes: replaces some of the morph weights at the same time.
    void (*write_morphs)(void *context, uint32_t character_index, float *weights);
    // Optional: nothing refers to the arrays any more, not even the frame.
    void (*retired)(void *context);
    void *context;
} mu_mesh_set_source;

// The caller has the first reference. A set keeps its kind, and retires after its last reference goes.
mu_mesh_set *mu_mesh_set_create(muster_world *world, muster_kind kind, const mu_mesh_set_source *source);
void mu_mesh_set_unref(muster_world *world, mu_mesh_set *mesh_set);

// Draws the set in place of the kind's own meshes; NULL brings those back.
bool mu_character_set_base_meshes(muster_world *world, muster_character character, mu_mesh_set *mesh_set);

// Draws the set as well as the base meshes, in the same instance, with its entries after theirs.
bool mu_character_add_overlay(muster_world *world, muster_character character, mu_mesh_set *mesh_set);
bool mu_character_remove_overlay(muster_world *world, muster_character character, mu_mesh_set *mesh_set);
void mu_character_remove_overlays(muster_world *world, uint32_t character_index);

// Works out a live character's radius and item flags again, after its meshes, its items or a module's
// `margin` for it have changed. Workers may call it.
void mu_character_update_bounds(const muster_world *world, uint32_t character_index);

// Has the palette, morph weights and tints written again in the next commit, without moving time on.
bool mu_character_repose(muster_world *world, muster_character character);

// The three below may run on workers, and need a live character.

typedef struct mu_character_frame {
    bool drawn;        // in some view, and not hidden
    bool pose_changed; // its palette was written in this frame
    bool continuous;   // it was drawn a frame ago too, at this level, and did not teleport
    uint32_t level;
} mu_character_frame;

// For end_frame.
mu_character_frame mu_character_get_frame(const muster_world *world, muster_character handle);

// The pose on show, overrides included: a model-space matrix for each of the kind's joints, and a
// weight for each of its morphs. mu_entries_to_palette() makes skinning matrices of the first.
void mu_character_model_pose(const muster_world *world, muster_character character, mu_matrix *models);
void mu_character_morph_weights(const muster_world *world, muster_character character, float *weights);

static inline bool mu_same_kind(muster_kind a, muster_kind b) {
    return a.index == b.index && a.generation == b.generation;
}

// The first of `count` new ids. When they will not be drawn again, tell the host by retiring them.
uint64_t mu_world_new_mesh_ids(muster_world *world, uint32_t count);
void mu_world_retire_mesh_ids(muster_world *world, uint64_t first, uint32_t count);

// For end_frame: draws the vertices in each view that draws the character, with its instance. The
// pointers must last until the next frame.
bool mu_world_draw_dynamic(muster_world *world, muster_character character, const muster_mesh *mesh,
                           uint64_t mesh_id, const muster_dynamic_vertices *vertices);

#endif
