// A world's outfits. A look, as in outfit.h, is a value for each of a wardrobe's parameters. All of this
// belongs to the thread that uses the world.
#ifndef MU_RUNTIME_OUTFIT_OUTFITS_H
#define MU_RUNTIME_OUTFIT_OUTFITS_H

#include "base/intern.h"
#include "muster/outfit.h"
#include "runtime/outfit/wardrobe_asset.h"
#include "runtime/world/hooks.h"

typedef struct mu_prop {
    muster_asset *asset; // NULL until an item first shows it
    muster_kind kind;
} mu_prop;

// A kind's wardrobe. It keeps a reference to the kind, until that is released and nothing here uses it.
typedef struct mu_wardrobe_instance {
    mu_arena arena;
    muster_kind kind;
    mu_wardrobe_asset tables;
    mu_prop *props;
    uint32_t wearer_count;
    uint32_t entry_count; // in the cache, or on their way out of it
    uint32_t default_key[MU_MAX_KEY_WORDS];
    float default_tints[4 * MU_MAX_WARDROBE_COLOURS];
    const muster_wardrobe *description; // NULL until the host asks for it
    struct mu_wardrobe_instance *next;
} mu_wardrobe_instance;

// The indices are in the wearer's wardrobe, and MUSTER_NONE where that lacks the name.
typedef struct mu_equipped_item {
    mu_name_hash slot_hash, item_hash;
    uint32_t slot, item;
} mu_equipped_item;

// A value that the host set for one character, in place of the default.
typedef struct mu_parameter_override {
    mu_name_hash name;
    mu_name_hash choice; // of an option
    mu_look_type type;
    uint32_t parameter;
    mu_look_value value;
    uint32_t unused; // in place of padding, since they are interned
} mu_parameter_override;

typedef struct mu_attached_visual {
    uint32_t slot;
    muster_item item;
    uint32_t next; // of the same wearer, or of the free ones; counted from 1, with 0 for none
} mu_attached_visual;

// One character's outfit. A crowd repeats itself, so its arrays are interned. NULL is an empty one.
typedef struct mu_wearer {
    muster_character character;        // a zero handle if it has never been dressed
    mu_wardrobe_instance *wardrobe;    // NULL after a change of kind, until it is refreshed
    const mu_equipped_item *equipment; // in order of slot
    const mu_parameter_override *overrides;

    // For the merged mesh. A NULL entry is the kind's own meshes, which are its default look.
    struct mu_cache_entry *shown;
    struct mu_cache_entry *wanted; // while `waiting`
    // What goes with each entry into the palette: the tints, and in the instanced mode, the float parameters.
    const float *shown_numbers;
    const float *wanted_numbers;

    uint32_t first_visual; // counted from 1
    bool changed;          // since the last frame ended
    bool waiting;
    bool listed;     // among the busy
    uint8_t failure; // a muster_status
} mu_wearer;

typedef struct mu_outfits {
    mu_arena arena;
    muster_world *world;
    mu_wardrobe_instance *wardrobes;
    MU_LIST(mu_wearer) wearers;                // by a character's index
    mu_intern_table arrays;                    // the wearers'
    MU_LIST(mu_equipped_item) draft_equipment; // a wearer's, while it is being changed
    MU_LIST(mu_parameter_override) draft_overrides;
    MU_LIST(mu_attached_visual) visuals;
    uint32_t first_free_visual;
    struct mu_rebuild_scheduler *scheduler; // NULL in a build without outfits
} mu_outfits;

static inline size_t mu_wearer_item_count(const mu_wearer *wearer) {
    return mu_interned_size(wearer->equipment) / sizeof *wearer->equipment;
}

static inline size_t mu_wearer_override_count(const mu_wearer *wearer) {
    return mu_interned_size(wearer->overrides) / sizeof *wearer->overrides;
}

// A wearer's array. `*interned` is NULL if it is empty, or if memory ran out, which sets the world's error.
bool mu_outfits_intern(mu_outfits *outfits, const void *data, size_t size, const void **interned);

static inline void mu_outfits_release(mu_outfits *outfits, const void *interned) {
    mu_intern_release(&outfits->arena, &outfits->arrays, interned);
}

// Installs the module if need be. NULL, with the world's error set, if memory ran out.
mu_outfits *mu_outfits_of(muster_world *world);

// Sets the world's error, makes the arena usable again, and is false.
bool mu_outfits_fail_memory(mu_outfits *outfits);

mu_wardrobe_instance *mu_wardrobe_instance_of(mu_outfits *outfits, muster_kind kind);

// Loads and prepares the prop if need be. A zero handle on failure.
muster_kind mu_wardrobe_instance_prop(mu_outfits *outfits, mu_wardrobe_instance *wardrobe, uint32_t prop);

// NULL if the character has never been dressed.
mu_wearer *mu_outfits_find_wearer(const mu_outfits *outfits, muster_character character);

// A dressed wearer, whose next change can be noted. NULL on failure, as when `outfits` is NULL.
mu_wearer *mu_outfits_require_wearer(mu_outfits *outfits, muster_character character);

// Puts an item, or MUSTER_NONE, in a slot of the wearer's wardrobe.
bool mu_wearer_place(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, uint32_t item);

// Gives the wearer a value of its own. `override` has been looked up.
bool mu_wearer_override(mu_outfits *outfits, mu_wearer *wearer, mu_parameter_override override);

// Writes a value per parameter: the defaults, then the wearer's overrides, then its items in order of slot.
void mu_wearer_resolve_values(const mu_wearer *wearer, mu_look_value *values);

// Turns on the tags of the parts that the values choose.
void mu_wardrobe_asset_add_part_tags(const mu_wardrobe_asset *wardrobe, mu_look_value *values);

// Replaces a slot's visuals by those of an item, or of MUSTER_NONE. On failure the old ones stay.
bool mu_wearer_show_item(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, uint32_t item);

// Shows the visuals of all its equipment.
bool mu_wearer_show_items(mu_outfits *outfits, mu_wearer *wearer);

// Despawns the visuals of one slot, or all with MUSTER_NONE.
void mu_wearer_remove_visuals(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot);

// Before the restore of a world, which numbers items anew.
void mu_outfits_despawn_visuals(mu_outfits *outfits);

// A wearer's lists, with their names alone.
typedef struct mu_outfit_lists {
    const mu_equipped_item *equipment;
    const mu_parameter_override *overrides;
    uint32_t item_count, override_count;
    bool is_bound; // false: they have no effect until the outfit is refreshed
} mu_outfit_lists;

// Gives a live character those in place of its own.
bool mu_outfit_restore(muster_world *world, muster_character character, const mu_outfit_lists *lists);

// For every change so far, so that the next frame shows each look that is cached.
bool mu_outfits_start_rebuilds(muster_world *world);

// Takes off the visuals and the merged mesh, and leaves the wardrobe. The equipment list stays.
void mu_wearer_unbind(mu_outfits *outfits, mu_wearer *wearer);

#endif
