// Outfits. A baked wardrobe is an asset like any other, whose characters start in its default look.
// Tell the world where their items are, and it keeps their rigid equipment and their merged mesh in
// step. Names are those of the wardrobe's file. See docs/outfits.md.
#ifndef MUSTER_OUTFIT_H
#define MUSTER_OUTFIT_H

#include "muster/equipment.h"

#ifdef __cplusplus
extern "C" {
#endif

// False in a build with MUSTER_OUTFITS off. Every call below still succeeds there, and visuals are
// still attached, but a character keeps the default look.
MUSTER_API bool muster_outfits_available(void);

// Puts an item in a slot, in place of what was there; a NULL item empties it. An item that fills several
// slots takes the place of all that is in them, and leaves them all together. Its visuals change at
// once. The look is worked out at the frame's end, with any other changes. A new mesh comes in a later frame,
// with MUSTER_EVENT_LOOK_CHANGED; after MUSTER_EVENT_LOOK_FAILED, muster_get_outfit_state() says why.
MUSTER_API bool muster_place_item(muster_world *world, muster_character character, const char *container,
                                  const char *slot, const char *item);

// The name of the item in a slot, or NULL if it is empty. The name lasts as long as the asset.
MUSTER_API const char *muster_get_placed_item(muster_world *world, muster_character character,
                                              const char *container, const char *slot);

// Picks an option parameter's part for one character; NULL picks none. Such a value stands in for the
// wardrobe's default, so a worn item still overrides it.
MUSTER_API bool muster_set_look_option(muster_world *world, muster_character character, const char *parameter,
                                       const char *choice);

// Sets one character's default for a bool parameter. A worn item still overrides it.
MUSTER_API bool muster_set_look_bool(muster_world *world, muster_character character, const char *parameter,
                                     bool value);

// Sets one character's default for a float parameter, clamped to its range. A worn item still overrides it.
MUSTER_API bool muster_set_look_float(muster_world *world, muster_character character, const char *parameter,
                                      float value);

// Sets one character's default for a colour parameter, in linear RGB. A worn item still overrides it.
MUSTER_API bool muster_set_look_colour(muster_world *world, muster_character character, const char *parameter,
                                       muster_vec3 colour);

// Gives the character a valid look in place of all its items and values but its tags. A wardrobe and a seed
// give the same look on every platform. For a crowd of many seeds, see muster_set_outfit_mode().
MUSTER_API bool muster_set_random_look(muster_world *world, muster_character character, uint64_t seed);

// A parameter's value on the character, after its items. It is in the form of a parameter's `initial`.
// A tag is also on while a part that has it is worn.
MUSTER_API bool muster_get_look_value(muster_world *world, muster_character character, const char *parameter,
                                      muster_vec3 *value);

// Applies the character's items and values again: after muster_set_kind(), or to retry a failed
// rebuild. They are matched by name. Those that the wardrobe lacks are kept, and have no effect.
MUSTER_API bool muster_refresh_outfit(muster_world *world, muster_character character);

// Blocks until every change made so far has been rebuilt, for a loading screen or a screenshot. The
// next frame shows the results.
MUSTER_API bool muster_finish_outfits(muster_world *world);

// The bytes that merged meshes may take before unworn ones are freed, oldest first; 64 MiB by
// default. A mesh that is being worn is never freed.
MUSTER_API bool muster_set_outfit_cache_limit(muster_world *world, uint64_t bytes);

typedef enum muster_outfit_mode {
    MUSTER_OUTFITS_MERGED =
        0, // a look is one mesh: one instance for each character, and one batch for each look
    MUSTER_OUTFITS_INSTANCED = 1 // a look is a few pieces, each in one batch for all the looks that have it
} muster_outfit_mode;

// The same triangles show in either mode, and batches are drawn in the same way. Instancing suits a crowd of
// hundreds of looks. There a character has an instance for each piece, and its float parameters come as morph
// weights. Looks are rebuilt as after any change.
MUSTER_API bool muster_set_outfit_mode(muster_world *world, muster_outfit_mode mode);

typedef struct muster_outfit_state {
    uint32_t size;
    bool pending;                // a change is waiting for the frame's end, or for its rebuild
    const muster_error *failure; // NULL, or why the latest rebuild failed
} muster_outfit_state;

// Writes whether the character's look is up to date. `size` is the size of the caller's struct.
MUSTER_API bool muster_get_outfit_state(muster_world *world, muster_character character,
                                        muster_outfit_state *state, size_t size);

typedef struct muster_outfit_stats {
    uint32_t size;
    uint32_t cached_looks; // worn, unworn or being rebuilt
    uint64_t cached_bytes;
    uint64_t rebuilds; // started since the world was made
} muster_outfit_stats;

// Writes the counts of the world's mesh cache. `size` is the size of the caller's struct.
MUSTER_API void muster_get_outfit_stats(muster_world *world, muster_outfit_stats *stats, size_t size);

typedef enum muster_look_type {
    MUSTER_LOOK_OPTION = 0, // of parts, or of texture variants
    MUSTER_LOOK_BOOL = 1,
    MUSTER_LOOK_FLOAT = 2,
    MUSTER_LOOK_COLOUR = 3,
    MUSTER_LOOK_TAG = 4 // a bool for the wardrobe's rules
} muster_look_type;

// This struct will not grow.
typedef struct muster_look_parameter {
    const char *name;
    muster_look_type type;
    muster_vec3 initial; // a colour, which is negative for undyed; or in x a number or the index of a choice
    float min, max;      // of a float
    uint32_t choice_count;
    const char *const *choices; // of an option; the first is "none"
} muster_look_parameter;

// This struct will not grow.
typedef struct muster_wardrobe_slot {
    const char *container;
    const char *name;
} muster_wardrobe_slot;

// It may gain fields at the end.
typedef struct muster_wardrobe {
    uint32_t slot_count;
    uint32_t item_count;
    uint32_t parameter_count;
    const muster_wardrobe_slot *slots;
    const char *const *items;
    const muster_look_parameter *parameters;
} muster_wardrobe;

// What a kind's wardrobe declares, for building controls. It lasts until the kind is released. NULL, with the
// world's error set, if the asset has no wardrobe.
MUSTER_API const muster_wardrobe *muster_get_wardrobe(muster_world *world, muster_kind kind);

// Where an effect applies, as in a wardrobe's file. An empty list matches all. This struct will not grow.
typedef struct muster_filter {
    const char *const *containers;
    size_t container_count;
    const char *const *slots;
    size_t slot_count;
} muster_filter;

// Whether the filter covers that slot of that container.
MUSTER_API bool muster_filter_matches(const muster_filter *filter, const char *container, const char *slot);

#define MUSTER_EFFECT_VISUAL 1U     // it shows on a socket
#define MUSTER_EFFECT_PARAMETERS 2U // it writes parameters

// What the wardrobe's own filters make of an item in a slot, as the flags above. `*effects` is 0 if the
// call fails, as it does for an unknown name.
MUSTER_API bool muster_get_item_effects(muster_world *world, muster_kind kind, const char *container,
                                        const char *slot, const char *item, uint32_t *effects);

#ifdef __cplusplus
}
#endif

#endif
