// Characters: their transforms, what they play, and their poses.
#ifndef MUSTER_CHARACTER_H
#define MUSTER_CHARACTER_H

#include "muster/world.h"

#ifdef __cplusplus
extern "C" {
#endif

// Values that may stand in for a level: drawn at none, and chosen by the world.
#define MUSTER_HIDDEN (-1)
#define MUSTER_AUTOMATIC (-2)

typedef struct muster_spawn_options {
    uint32_t size;    // set by muster_spawn_options_init()
    float phase;      // 0 to 1: how far through its first clip it starts
    uint32_t user_id; // comes back in instances and events
} muster_spawn_options;

// Fills in the defaults. `size` is the size of the caller's struct.
MUSTER_API void muster_spawn_options_init(muster_spawn_options *options, size_t size);

// Adds a character, which starts the asset's controller or else loops the first clip. A NULL `transform` is
// the identity. The handle is zero on failure.
MUSTER_API muster_character muster_spawn(muster_world *world, muster_kind kind,
                                         const muster_transform *transform);

// muster_spawn(), with options, which may be NULL.
MUSTER_API muster_character muster_spawn_with(muster_world *world, muster_kind kind,
                                              const muster_transform *transform,
                                              const muster_spawn_options *options);

// Removes a character. Its items are detached, and its garments come off.
MUSTER_API bool muster_despawn(muster_world *world, muster_character character);

// The character's kind, or a zero handle if the character is gone.
MUSTER_API muster_kind muster_get_kind(const muster_world *world, muster_character character);

// Swaps the character's asset. Parameters, states, clips and IK targets carry over by name, and items and
// riders move to the socket of the same key, or come off. Joint and morph overrides end.
MUSTER_API bool muster_set_kind(muster_world *world, muster_character character, muster_kind kind);

// Sets the character's transform in the world. The next frame has motion vectors from the old one.
MUSTER_API bool muster_move(muster_world *world, muster_character character,
                            const muster_transform *transform);

// Sets the character's transform in the world, and leaves no motion vectors.
MUSTER_API bool muster_teleport(muster_world *world, muster_character character,
                                const muster_transform *transform);

// The character's transform in the world, with all its root motion up to the latest frame, even if animation
// LOD has not yet drawn it there.
MUSTER_API bool muster_get_transform(const muster_world *world, muster_character character,
                                     muster_transform *transform);

// Four bytes for the host's shader: red is the lowest. The default is opaque white.
MUSTER_API bool muster_set_tint(muster_world *world, muster_character character, uint32_t rgba);

// As of the latest frame.
typedef struct muster_character_state {
    uint32_t size;
    uint32_t user_id;
    uint32_t level; // the last one while it is hidden
    bool hidden;    // smaller on screen than the last threshold
    bool evaluated; // its time moved on in that frame
    uint32_t interval;
    uint32_t views;         // a bit for each view whose frustum it is in
    uint32_t palette;       // as in muster_instance; MUSTER_NONE unless it is drawn
    uint32_t morph_weights; // as in muster_instance; MUSTER_NONE unless it is drawn
    uint32_t states[2];     // the controller's, in its first two layers; or MUSTER_NONE
} muster_character_state;

// Writes the character's state. `size` is the size of the caller's struct.
MUSTER_API bool muster_get_state(const muster_world *world, muster_character character,
                                 muster_character_state *state, size_t size);

// Holds the character at a level or at MUSTER_HIDDEN, until it is given MUSTER_AUTOMATIC.
MUSTER_API bool muster_set_level(muster_world *world, muster_character character, int32_t level);

// Gives the character an interval of its own, 1 to MUSTER_MAX_INTERVAL frames; 0 gives it its kind's again.
MUSTER_API bool muster_set_interval(muster_world *world, muster_character character, uint32_t frames);

// Whether its events and root motion come on the frame that they fall due, at any interval.
MUSTER_API bool muster_set_prompt_events(muster_world *world, muster_character character, bool prompt);

// A watched character gives MUSTER_EVENT_LEVEL in the next frame, and then whenever its level changes.
MUSTER_API bool muster_watch(muster_world *world, muster_character character, bool watched);

// muster_asset_find(), for a kind.
MUSTER_API uint32_t muster_find(const muster_world *world, muster_kind kind, muster_name_type type,
                                const char *name);

// Sets a float parameter of the controller. muster_find() gives its index.
MUSTER_API bool muster_set_float(muster_world *world, muster_character character, uint32_t parameter,
                                 float value);

// Sets a bool parameter of the controller. muster_find() gives its index.
MUSTER_API bool muster_set_bool(muster_world *world, muster_character character, uint32_t parameter,
                                bool value);

// Sets a trigger parameter of the controller, which stays set until a transition takes it.
MUSTER_API bool muster_trigger(muster_world *world, muster_character character, uint32_t parameter);

typedef struct muster_play_options {
    uint32_t size;            // set by muster_play_options_init()
    float fade;               // seconds to cross-fade from what is playing
    float phase;              // 0 to 1: where to start
    float speed;              // 1 by default; below zero it plays backwards
    bool loop;                // true by default
    uint32_t second_clip;     // blended in step with the first; MUSTER_NONE by default
    float blend;              // the second clip's weight, 0 to 1
    float resume_fade;        // seconds of the fade that `resume` makes; 0.2 by default
    bool resume;              // a clip that does not loop fades back into the controller as it ends
    bool require_second_clip; // refuse MUSTER_NONE there, which muster_find() gives for a wrong name
} muster_play_options;

// Fills in the defaults. `size` is the size of the caller's struct.
MUSTER_API void muster_play_options_init(muster_play_options *options, size_t size);

// Plays a clip, or MUSTER_REST_POSE, on the whole body and in place of the controller, until muster_resume().
// `options` may be NULL.
MUSTER_API bool muster_play(muster_world *world, muster_character character, uint32_t clip,
                            const muster_play_options *options);

// Changes the weight, 0 to 1, of the second clip that muster_play() was given.
MUSTER_API bool muster_set_blend(muster_world *world, muster_character character, float blend);

// Starts again as after a spawn, with no fade and with the default parameters.
MUSTER_API bool muster_restart(muster_world *world, muster_character character, float phase);

// Scales time for all that the character plays: zero or more.
MUSTER_API bool muster_set_speed(muster_world *world, muster_character character, float speed);

// What becomes of the motion that the bake took out of the clips.
typedef enum muster_root_motion_mode {
    MUSTER_ROOT_MOTION_IGNORE = 0, // the default
    MUSTER_ROOT_MOTION_APPLY = 1,  // the world moves the character
    MUSTER_ROOT_MOTION_KEEP = 2    // it adds up until muster_take_root_motion()
} muster_root_motion_mode;

// Chooses what becomes of the character's root motion.
MUSTER_API bool muster_set_root_motion(muster_world *world, muster_character character,
                                       muster_root_motion_mode mode);

// The motion since it was last taken, in the character's space.
MUSTER_API bool muster_take_root_motion(muster_world *world, muster_character character,
                                        muster_transform *motion);

typedef enum muster_space {
    MUSTER_SPACE_LOCAL = 0, // the parent joint's
    MUSTER_SPACE_MODEL = 1, // the character's
    MUSTER_SPACE_WORLD = 2
} muster_space;

// Any joint of the latest evaluation, whatever the level, and whether or not the character is drawn.
MUSTER_API bool muster_get_joint(const muster_world *world, muster_character character, uint32_t joint,
                                 muster_space space, muster_transform *transform);

// Between evaluate and commit only. Children follow, so set parents first. The override stays on show until
// the character is next evaluated or overridden in a later frame, and IK leaves the joint alone.
MUSTER_API bool muster_set_joint(muster_world *world, muster_character character, uint32_t joint,
                                 muster_space space, const muster_transform *transform);

// muster_get_joint() for every joint. `count` is the asset's `joint_count`.
MUSTER_API bool muster_get_pose(muster_world *world, muster_character character, muster_space space,
                                muster_transform *transforms, uint32_t count);

// muster_set_joint() for every joint, as for a ragdoll. `count` is the asset's `joint_count`.
MUSTER_API bool muster_set_pose(muster_world *world, muster_character character, muster_space space,
                                const muster_transform *transforms, uint32_t count);

// Holds a morph at a weight, whatever the clips say, until it is cleared.
MUSTER_API bool muster_set_morph(muster_world *world, muster_character character, uint32_t morph,
                                 float weight);

// Gives a morph that muster_set_morph() held back to the clips.
MUSTER_API bool muster_clear_morph(muster_world *world, muster_character character, uint32_t morph);

#ifdef __cplusplus
}
#endif

#endif
