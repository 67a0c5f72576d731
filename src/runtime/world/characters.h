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
    uint8_t root_motion;  // a muster_root_motion_mode
} mu_character_state;

// What has happened since the last frame, which the next one acts on and clears.
typedef struct mu_character_requests {
    bool reset_lod : 1;       // it has no level or band yet
    bool moved : 1;           // so its previous transform is in use
    bool teleported : 1;      // or anything else after which there are no motion vectors
    bool repose : 1;          // the palette does not show the committed pose
    bool animator_edited : 1; // so the committed pose is in the animator's copy
    bool level_event : 1;     // is owed to the host
} mu_character_requests;

// What the latest frame found and did.
typedef struct mu_character_results {
    // The visibility pass writes these.
    bool hidden : 1;  // smaller on screen than its last level allows
    bool visible : 1; // it or one of its items shows in some view
    bool evaluated : 1;
    // Posing writes these.
    bool drawn : 1;
    bool posed : 1;
    bool continuous : 1; // a frame earlier it had a palette that this one follows from
    bool moved : 1;
} mu_character_results;

// One cache line, which is all that a frame reads of a character that it skips.
typedef struct mu_character {
    mu_transform transform;
    float radius; // in model space, around the centre of the asset's bounds, with garments and items
    mu_character_state state;
    mu_character_requests requests;
    mu_character_results results;
    uint32_t palette;    // its first slot, or MUSTER_NONE
    uint32_t first_item; // or MUSTER_NONE
    uint16_t mesh_set;
    uint8_t level;
    uint8_t palette_level; // the level that the slots were sized for
    int8_t forced_level;   // or MUSTER_AUTOMATIC
    uint8_t views;         // a bit per view
    uint8_t band;          // of the animation LOD
    uint8_t advanced_in;   // the low bits of a frame's number
} mu_character;

typedef struct mu_character_data {
    uint32_t tint;
    uint32_t user_id;
    uint32_t extras; // or MUSTER_NONE
} mu_character_data;

typedef struct mu_character_block {
    mu_character characters[MU_BLOCK];
    mu_animator animators[MU_BLOCK];
    mu_animator committed[MU_BLOCK];
    mu_character_data data[MU_BLOCK];
    mu_transform previous[MU_BLOCK];
} mu_character_block;

_Static_assert(sizeof(mu_character) == 64, "one cache line");
_Static_assert(sizeof(mu_character_block) / MU_BLOCK + sizeof(mu_pool_slot) <= 256, "a character's budget");

typedef struct mu_joint_override {
    mu_transform local;
    bool is_set;
} mu_joint_override;

// What few characters need.
typedef struct mu_extras {
    mu_joint_override *joint_overrides; // NULL, or one per joint
    float *morph_overrides;             // NULL, or one per morph, with NaN where the clips decide
    mu_root_motion root_motion;         // not yet taken by the host
} mu_extras;

typedef struct mu_character_store {
    mu_pool pool;
    MU_LIST(mu_character_block *) blocks;
    mu_pool extras_pool;
    MU_LIST(mu_extras) extras;
} mu_character_store;

static inline int32_t mu_public_level(const mu_character *character) {
    return character->results.hidden ? MUSTER_HIDDEN : character->level;
}

// NULL for a stale handle.
mu_character *mu_character_find(const muster_world *world, muster_character handle);

// NULL, with the world's error set, for a stale handle.
mu_character *mu_character_require(muster_world *world, muster_character handle);

bool mu_characters_reserve(muster_world *world, uint32_t count);
mu_extras *mu_extras_require(muster_world *world, uint32_t index);

// Keeps the transform as the previous one, if this is the first move since the last frame.
void mu_character_begin_move(const muster_world *world, uint32_t index);

// False, with the error set, unless it is finite with a rotation that can be normalised. NULL is the
// identity.
bool mu_accept_transform(muster_world *world, const muster_transform *given, mu_transform *transform);

#endif
