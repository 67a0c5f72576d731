// A world holds characters and their equipment, and turns them into a frame to draw. One thread uses
// a world at a time. A call with a stale handle or a wrong index changes nothing, and returns false,
// NULL, MUSTER_NONE or a zero handle.
#ifndef MUSTER_WORLD_H
#define MUSTER_WORLD_H

#include "muster/asset.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MUSTER_MAX_VIEWS 8
#define MUSTER_MAX_BANDS 8
#define MUSTER_MAX_INTERVAL 128 // frames

typedef struct muster_world muster_world;

// Handles. A generation of zero is no handle.
typedef struct muster_kind {
    uint32_t index, generation;
} muster_kind; // an asset, prepared in a world

typedef struct muster_character {
    uint32_t index, generation;
} muster_character;

typedef struct muster_item {
    uint32_t index, generation;
} muster_item;

// For work that outlives a frame. All zero means that Muster starts a thread when it first needs one.
// This struct will not grow.
typedef struct muster_background_system {
    // Has `task(context, 0)` called once, on any thread, and does not wait for it.
    void (*start)(void *user, muster_task *task, void *context);
    void *user;
} muster_background_system;

typedef struct muster_world_options {
    uint32_t size;               // set by muster_world_options_init()
    uint32_t thread_count;       // the caller's included; 0: one for each processor
    uint32_t character_capacity; // room to make at once; the world grows past it
    uint32_t item_capacity;
    muster_allocator allocator;
    muster_task_system tasks;
    muster_background_system background;
    bool portable_kernel; // do without AVX2 even where the processor has it
    bool reserved[7];     // padding in version 1, which a caller of that time may have left unset
    bool no_posing;       // for a server: frames have events alone, and joints can still be read
} muster_world_options;

// Fills in the defaults. `size` is the size of the caller's struct.
MUSTER_API void muster_world_options_init(muster_world_options *options, size_t size);

// Makes an empty world, or gives NULL. `options` may be NULL.
MUSTER_API muster_world *muster_world_create(const muster_world_options *options, muster_error *error);

// Waits for background jobs, and frees the world. Afterwards its assets may be destroyed. NULL is ignored.
MUSTER_API void muster_world_destroy(muster_world *world);

// The instruction set that the world poses with: "avx2", "sse2", "neon", "simd128" or "scalar".
MUSTER_API const char *muster_world_kernel(const muster_world *world);

// Why the latest failed call that could change the world failed.
MUSTER_API const muster_error *muster_world_error(const muster_world *world);

// Animation LOD: how often a character is evaluated, by its distance from the nearest view.
typedef struct muster_animation_lod {
    uint32_t size;                         // set by muster_animation_lod_init()
    uint32_t band_count;                   // 1 to MUSTER_MAX_BANDS
    float distances[MUSTER_MAX_BANDS - 1]; // where each band but the last ends; ascending
    uint32_t intervals[MUSTER_MAX_BANDS];  // frames, 1 to MUSTER_MAX_INTERVAL
    float hysteresis;                      // metres past a band's edge before a character leaves it
    muster_vec3 point;                     // in the character's space
    uint32_t unseen_interval;              // outside every view, or hidden; 0: the band's
    bool prompt_events;                    // events and root motion come every frame, and only poses wait
} muster_animation_lod;

// Fills in the defaults: one band, evaluated every frame. `size` is the size of the caller's struct.
MUSTER_API void muster_animation_lod_init(muster_animation_lod *lod, size_t size);

// Makes an asset ready to spawn from. Calls are counted, and all give one handle for an asset. The first sets
// the animation LOD, to the baked one if `lod` is NULL. Later ones are refused if they give another.
MUSTER_API muster_kind muster_prepare(muster_world *world, const muster_asset *asset,
                                      const muster_animation_lod *lod, muster_error *error);

// Undoes one preparation. After the last, nothing more can be spawned from the kind.
MUSTER_API bool muster_release(muster_world *world, muster_kind kind);

typedef enum muster_asset_state {
    MUSTER_ASSET_RELEASED = 0, // the world does not use it, so the host may destroy it
    MUSTER_ASSET_PREPARED = 1,
    MUSTER_ASSET_RELEASING = 2 // characters, items, jobs or bodies on its clip set still use it
} muster_asset_state;

// Whether the world still uses the asset.
MUSTER_API muster_asset_state muster_get_asset_state(const muster_world *world, const muster_asset *asset);

// The asset that a kind was prepared from, or NULL once it is released.
MUSTER_API const muster_asset *muster_get_asset(const muster_world *world, muster_kind kind);

// A camera or a light. It looks along its own -Z with +Y up, as in glTF.
typedef struct muster_view {
    uint32_t size; // set by muster_view_init()
    muster_vec3 position;
    muster_quat rotation;
    float vertical_fov;  // radians, below pi; 0: orthographic
    float half_height;   // of an orthographic view
    float aspect;        // width over height
    float near_distance; // these two may be infinite
    float far_distance;
    float lod_bias;   // multiplies screen heights
    bool culls;       // false: characters outside the frustum are drawn too
    bool chooses_lod; // false, for a shadow: it draws the levels that other views choose
    bool reserved[2]; // padding in version 1, which a caller of that time may have left unset
    // 0, or the height in texels of a shadow map. The view then has no say in a character's level, and draws
    // a coarser one where that is all that its texels can show.
    uint32_t shadow_resolution;
} muster_view;

// Fills in the defaults: at the origin, 45 degrees, 16:9, with no far plane. `size` is the size of the
// caller's struct.
MUSTER_API void muster_view_init(muster_view *view, size_t size);

// Puts the view at `position`, facing `target` with +Y up.
MUSTER_API void muster_view_look_at(muster_view *view, muster_vec3 position, muster_vec3 target);

// The first view's `size` is the array's stride. With no views, which is how a world starts, every
// character is at full detail, in batches of view 0.
MUSTER_API bool muster_set_views(muster_world *world, const muster_view *views, uint32_t count);

// How far past a threshold the screen height must go before the level changes: a fraction of it,
// from 0, the default, to 0.5.
MUSTER_API bool muster_set_level_hysteresis(muster_world *world, float fraction);

// Replaces the kind's baked screen heights: one per level, zero or more, and descending strictly.
MUSTER_API bool muster_set_thresholds(muster_world *world, muster_kind kind, const float *screen_heights,
                                      uint32_t count);

// While it is off, every character is evaluated every frame. It starts on.
MUSTER_API void muster_enable_animation_lod(muster_world *world, bool enabled);

// Starts a frame: moves time on by `seconds`, which is finite and not negative; zero pauses. Until
// muster_commit() the host may read events and joints, and make any change: override joints, move characters,
// set items' levels.
MUSTER_API bool muster_evaluate(muster_world *world, float seconds);

// Ends the frame that muster_evaluate() started: writes its palettes, instances and batches.
MUSTER_API bool muster_commit(muster_world *world);

// muster_evaluate() and muster_commit() at once, which is faster. If it runs out of memory the frame has no
// batches, no time or event is lost, and the next may succeed.
MUSTER_API bool muster_update(muster_world *world, float seconds);

// Subtracts `origin` from every position in the world: of characters, dropped items, views and IK targets.
// Motion vectors and levels are undisturbed.
MUSTER_API bool muster_shift_origin(muster_world *world, muster_vec3 origin);

// Wall-clock seconds that the latest frame spent in each phase.
typedef struct muster_timings {
    uint32_t size;
    float visibility; // culling, levels, controllers, events and root motion
    float layout;     // handing out palette slots and batches, on one thread
    float posing;     // palettes and instances
    float garments;   // live garments and outfits
} muster_timings;

// Writes the timings. `size` is the size of the caller's struct.
MUSTER_API void muster_get_timings(const muster_world *world, muster_timings *timings, size_t size);

#ifdef __cplusplus
}
#endif

#endif
