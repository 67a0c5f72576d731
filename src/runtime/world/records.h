// What a world keeps for each character and item. Records live in blocks that never move, split by
// how often a frame touches them.
#ifndef MU_RUNTIME_WORLD_RECORDS_H
#define MU_RUNTIME_WORLD_RECORDS_H

#include "base/math.h"
#include "muster/equipment.h"
#include "runtime/controller/animator.h"

#define MU_BLOCK 256 // records

enum mu_character_flag {
    MU_ALIVE = 1 << 0,
    MU_UNSURVEYED = 1 << 1, // it has no level or band yet
    MU_CHARACTER_HIDDEN = 1 << 2,
    MU_MOVED = 1 << 3,      // since the last frame, so the previous transform is in use
    MU_TELEPORTED = 1 << 4, // since the last frame; or anything else after which nothing may blur
    MU_STALE = 1 << 5,      // the palette does not show the committed pose
    MU_EDITED = 1 << 6,     // the host changed the animator, so the committed pose is in its copy
    MU_WATCHED = 1 << 7,
    MU_UNREPORTED = 1 << 8, // it owes a level event
    MU_APPLIES_ROOT = 1 << 9,
    MU_KEEPS_ROOT = 1 << 10,
    MU_OVERRIDDEN = 1 << 11,
    MU_HOLDS_MORPHS = 1 << 12,
    MU_SECOND_SLOT = 1 << 13, // which of its two palettes is current
    MU_MANUAL_ITEMS = 1 << 14,
    MU_NESTED_ITEMS = 1 << 15,
    // What the latest frame did.
    MU_EVALUATED = 1 << 16,
    MU_TO_DRAW = 1 << 17, // the survey's verdict: it or one of its items shows
    MU_DRAWN = 1 << 18,
    MU_POSED = 1 << 19,
    MU_CONTINUOUS = 1 << 20, // a frame earlier it had a palette that this one follows from
    MU_HAD_MOVED = 1 << 21
};

// One cache line, which is all that a frame reads of a character that it skips.
typedef struct mu_character {
    mu_transform transform;
    float radius; // in model space, around the asset's bounds' centre, with its looks and items
    uint32_t flags;
    uint32_t palette;    // its first slot, or MUSTER_NONE
    uint32_t first_item; // or MUSTER_NONE; while it is dead, the next free character
    uint16_t look;
    uint8_t level;
    uint8_t palette_level; // the level that the slots were sized for
    int8_t forced_level;   // or MUSTER_AUTOMATIC
    uint8_t views;
    uint8_t band;
    uint8_t advanced_in; // the low bits of a frame's number
} mu_character;

typedef struct mu_identity {
    uint32_t tint;
    uint32_t user_id;
    uint32_t generation;
    uint32_t extras; // or MUSTER_NONE
} mu_identity;

typedef struct mu_character_block {
    mu_character bodies[MU_BLOCK];
    mu_animator animators[MU_BLOCK];
    mu_animator committed[MU_BLOCK];
    mu_identity identities[MU_BLOCK];
    mu_transform previous[MU_BLOCK];
} mu_character_block;

_Static_assert(sizeof(mu_character) == 64, "one cache line");
_Static_assert(sizeof(mu_character_block) <= 256 * MU_BLOCK, "a character's state has a budget");

typedef struct mu_override {
    mu_transform local;
    bool is_set;
} mu_override;

// What few characters need.
typedef struct mu_extras {
    mu_override *overrides; // NULL, or one a joint
    float *held_morphs;     // NULL, or one a morph, with NaN for those that are not held
    mu_root_motion root_motion;
    uint32_t next_free;
} mu_extras;

// All that one character carries is one list, in which an item is followed by all that it carries.
// A loose item starts a list of its own.
typedef struct mu_item {
    mu_matrix model; // in its body's space, as of the body's last palette
    uint32_t next;   // or MUSTER_NONE; while it is dead, the next free item
    uint32_t tint;
    uint32_t user_id;
    uint16_t look;
    int8_t wanted_level; // or MUSTER_AUTOMATIC
    int8_t level;        // the survey's verdict, while its body is drawn
} mu_item;

// What posing reads and writes.
typedef struct mu_item_pose {
    mu_matrix folded; // takes its joint's skinning matrix to its model matrix
    uint32_t joint;   // the body's, or MUSTER_NONE
    bool is_new;      // it has no model matrix yet
    mu_matrix previous_model;
} mu_item_pose;

typedef struct mu_item_link {
    mu_matrix offset;    // from its own socket
    mu_matrix on_socket; // from the body's socket, through any items between
    uint32_t body;       // or MUSTER_NONE
    uint32_t carrier;    // an item, or MUSTER_NONE
    uint32_t socket;     // of the carrier, or else of the body
    uint32_t depth;      // the items between it and the start of its chain
    uint32_t generation;
    bool is_alive;
} mu_item_link;

typedef struct mu_item_block {
    mu_item items[MU_BLOCK];
    mu_item_pose poses[MU_BLOCK];
    mu_item_link links[MU_BLOCK];
} mu_item_block;

#endif
