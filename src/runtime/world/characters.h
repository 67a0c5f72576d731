// What a world keeps per character. Records live in blocks that never move, split by how often a frame
// touches them.
#ifndef MU_RUNTIME_WORLD_CHARACTERS_H
#define MU_RUNTIME_WORLD_CHARACTERS_H

#include "base/math.h"
#include "base/pool.h"
#include "muster/character.h"
#include "runtime/controller/animator.h"

#define MU_BLOCK 256 // records
#define MU_MAX_CHARACTERS                                                                                    \
    (1U << 26) // and items: their instances in every view can still be counted in 32 bits

// What holds until something changes it.
typedef struct mu_character_state {
    bool alive : 1;
    bool watched : 1;
    bool has_joint_overrides : 1;
    bool has_morph_overrides : 1;
    bool has_manual_items : 1; // an item has a level of its own, so it shows while the character is hidden
    bool has_nested_items : 1;
    bool second_slot : 1; // which of its two palettes is current
    bool has_ik : 1;
    bool has_inertia : 1;
    bool prompt_events : 1;
    bool rides : 1;
    bool is_new : 1;             // no frame has evaluated it
    bool holds_dropped_item : 1; // it is only a place for that: the host never sees it, and it is not drawn
    bool needs_own_pose : 1;     // a module draws from its pose, which it therefore cannot share
    uint8_t root_motion : 2;     // a muster_root_motion_mode
} mu_character_state;

// What has happened since the last frame, which the next one acts on and clears.
typedef struct mu_character_requests {
    bool reset_lod : 1;   // it has no level or band yet
    bool moved : 1;       // so its previous transform is in use
    bool teleported : 1;  // or anything else after which there are no motion vectors
    bool repose : 1;      // the palette does not hold the pose on show
    bool level_event : 1; // is owed to the host
    // These three last until its next evaluation.
    bool shows_copy : 1;   // its animator has moved on, so the pose on show is in a copy
    bool pose_changed : 1; // the animator's, since the one on show
    bool steered : 1;      // by the host
} mu_character_requests;

// What the latest frame found and did.
typedef struct mu_character_results {
    // The visibility pass writes these.
    bool hidden : 1;  // smaller on screen than its last level allows
    bool visible : 1; // it or one of its items shows in some view
    bool evaluated : 1;
    bool shows_items : 1; // as of the last frame in which it was visible
    // Posing writes these.
    bool drawn : 1;
    bool posed : 1;
    bool continuous : 1; // a frame earlier it had a palette that this one follows from
    bool moved : 1;
} mu_character_results;

// What a character is drawn with.
typedef struct mu_detail {
    uint8_t level : 3;
    uint8_t shadow_level : 3; // for views with a shadow resolution; at least `level`
    uint8_t shares_pose : 1;
    uint8_t unused : 1; // zero, so that two can be compared as bytes
} mu_detail;

_Static_assert(MUSTER_MAX_LEVELS <= 8, "a level fits three bits");

static inline mu_detail mu_plain_detail(uint32_t level) {
    return (mu_detail){.level = level & 7, .shadow_level = level & 7};
}

// One cache line, which is all that a frame reads of a character that it skips.
typedef struct mu_character {
    mu_transform transform;
    float radius;        // in model space, around the centre of the asset's bounds, with garments and items
    uint32_t palette;    // its first slot, or MUSTER_NONE
    uint32_t first_item; // or MUSTER_NONE
    // Each set of flags has a word to itself. A compiler would otherwise test two with one load, which must
    // wait for a byte that has just been stored.
    mu_character_state state;
    uint16_t mesh_set;
    mu_character_requests requests;
    mu_detail slots;         // what its slots were sized for, and what it was last drawn with
    mu_detail wanted;        // from the visibility pass
    uint8_t band : 4;        // of the animation LOD
    int8_t forced_level : 4; // or MUSTER_AUTOMATIC
    uint8_t own_interval;    // or 0
    uint8_t views;           // a bit per view
    uint8_t advanced_in;     // the low bits of the clock's tick
    mu_character_results results;
} mu_character;

typedef struct mu_character_data {
    uint32_t tint;
    uint32_t user_id;
} mu_character_data;

typedef struct mu_root_state {
    mu_vec3 residual;    // what rounding left out of its position, which far from the origin is whole steps
    mu_root_motion kept; // not yet taken by the host
} mu_root_state;

typedef struct mu_character_block {
    mu_character characters[MU_BLOCK];
    mu_character_data data[MU_BLOCK];
    mu_transform previous[MU_BLOCK];
    struct mu_extras *extras[MU_BLOCK]; // each may be NULL
    char *animators;                    // one per character, and then the copies on show
    uint32_t animator_size;             // the most that any of its characters has needed
    mu_root_state *root_states;         // NULL until one of them uses root motion
    struct mu_pose_cursor *cursors;     // NULL until the world shares poses
} mu_character_block;

_Static_assert(sizeof(mu_character) == 64, "one cache line");
_Static_assert(sizeof(mu_character_block) / MU_BLOCK + sizeof(mu_pool_slot) <= 128,
               "of a budget of 256 bytes, the rest is for two animators, of at most 64 in version 1");

typedef struct mu_character_store {
    mu_pool pool;
    MU_LIST(mu_character_block *) blocks;
} mu_character_store;

static inline int32_t mu_public_level(const mu_character *character) {
    return character->results.hidden ? MUSTER_HIDDEN : character->wanted.level;
}

static inline bool mu_has_shared_pose(const mu_character *character) {
    return character->slots.shares_pose && character->palette != MUSTER_NONE;
}

// NULL for a stale handle.
mu_character *mu_character_find(const muster_world *world, muster_character handle);

// NULL, with the world's error set, for a stale handle.
mu_character *mu_character_require(muster_world *world, muster_character handle);

bool mu_characters_reserve(muster_world *world, uint32_t count);

// As the world ends.
void mu_characters_destroy(muster_world *world);

// Each makes room at an index that has its block. False, with the error set, if memory runs out.
bool mu_character_reserve_animator(muster_world *world, uint32_t index, uint32_t size);
bool mu_character_reserve_root_state(muster_world *world, uint32_t index);

// Fills in the records at an index that has just been acquired, and has room for the kind's animator.
void mu_character_init(muster_world *world, uint32_t index, uint32_t kind, const mu_transform *transform);

// Adds a character of a kind that is in use. False, with the error set, if there is no room.
bool mu_character_add(muster_world *world, uint32_t kind, const mu_transform *transform, uint32_t *index);

// The part of muster_set_kind() that cannot fail. The caller sees to its animator, its inertia and its IK.
void mu_character_assign_kind(muster_world *world, uint32_t index, uint32_t kind);

// Lets go of all that a character holds but its index, which the caller releases. The caller also parts
// it from its carrier and its riders.
void mu_character_clear(muster_world *world, uint32_t index);

// Leaves the frame to come as it would be after muster_move(). Workers may call it.
void mu_character_move(const muster_world *world, uint32_t index, const mu_transform *transform);

// Applies or keeps it, as the character's mode says, which is not to ignore it. Workers may call it.
void mu_character_use_root_motion(const muster_world *world, uint32_t index, mu_root_motion motion);

// The sphere that it is culled by, in the world. Returns the radius.
float mu_character_sphere(const muster_world *world, uint32_t index, mu_vec3 *centre);

// Its transform with the root motion of any skipped frames.
mu_transform mu_character_present_transform(const muster_world *world, uint32_t index);

// False, with the error set, unless it is finite with a rotation that can be normalised. NULL is the
// identity.
bool mu_accept_transform(muster_world *world, const muster_transform *given, mu_transform *transform);

#endif
