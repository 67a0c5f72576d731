// An asset's wardrobe sections, checked, and the look that its parameters give. It never changes.
#ifndef MU_RUNTIME_OUTFIT_WARDROBE_ASSET_H
#define MU_RUNTIME_OUTFIT_WARDROBE_ASSET_H

#include "base/hash.h"
#include "runtime/asset/load.h"
#include "runtime/outfit/rules.h"

// A look's key says all that its mesh depends on: a bit for each part that is worn, and then each
// float parameter's value.
#define MU_MAX_KEY_WORDS (MU_MAX_WARDROBE_PARTS / 32 + MU_MAX_WARDROBE_PARAMETERS)

// Names are compared by their hashes, which mean the same in every wardrobe.
typedef uint64_t mu_name_hash;

typedef struct mu_name_index {
    mu_name_hash *hashes; // per name
    uint32_t count;
    mu_hash_map map;
} mu_name_index;

typedef struct mu_wardrobe_asset {
    const muster_asset *asset;
    const char *text;
    uint32_t part_count;
    uint32_t parameter_count;
    uint32_t prop_count;
    uint32_t condition_count;
    uint32_t colour_count;
    uint32_t source_mesh_count; // of all levels
    uint32_t part_words;        // of a key
    uint32_t key_words;
    const mu_text_offset *parts;
    const mu_stored_parameter *parameters;
    const uint32_t *choices;
    const mu_stored_slot *slots;
    const uint8_t *filters;
    const mu_stored_item *items;
    const mu_stored_visual *visuals;
    const mu_stored_write *writes;
    const mu_stored_prop *props;
    const uint8_t *prop_files;
    const mu_wear_condition *conditions;
    const mu_stored_source_mesh *source_meshes;
    const mu_stored_triangle_range *triangle_ranges;
    const uint8_t *tints;
    const mu_tuck *tucks;
    // Each of these is NULL, or empty, in a wardrobe that does without.
    mu_rule_set rules;
    const uint32_t *fills;                  // per item
    const uint8_t *required;                // per slot
    const uint8_t *dye_modes;               // per parameter
    const mu_stored_dyed_mesh *dyed_meshes; // per source mesh
    const uint8_t *dyes;
    const mu_stored_swatch *swatches;
    const mu_stored_prop_textures *prop_textures;
    size_t swatch_count, prop_texture_count;

    uint32_t *always_worn; // the bits of the parts that no parameter or swap names
    mu_name_index parameter_names;
    mu_name_index slot_names;
    mu_name_index item_names;
} mu_wardrobe_asset;

bool mu_wardrobe_asset_load(mu_wardrobe_asset *wardrobe, mu_arena *arena, const muster_asset *asset,
                            muster_error *error);

static inline uint32_t mu_wardrobe_asset_float_count(const mu_wardrobe_asset *wardrobe) {
    return wardrobe->key_words - wardrobe->part_words;
}

// With its tints and its dyes.
muster_mesh mu_wardrobe_asset_source_mesh(const mu_wardrobe_asset *wardrobe, uint32_t source);

mu_name_hash mu_hash_name(const char *name);
mu_name_hash mu_hash_slot_name(const char *container, const char *slot);

// MUSTER_NONE if there is none.
uint32_t mu_name_index_find(const mu_name_index *index, mu_name_hash hash);

// An option's value for "none" or a part's name; MUSTER_NONE if it is not among its choices.
uint32_t mu_wardrobe_asset_find_choice(const mu_wardrobe_asset *wardrobe, uint32_t parameter,
                                       mu_name_hash choice);

// The name for an option's value: "none" for 0.
const char *mu_wardrobe_asset_choice_name(const mu_wardrobe_asset *wardrobe, uint32_t parameter,
                                          uint32_t value);

// MUSTER_EFFECT_ flags.
uint32_t mu_wardrobe_asset_effects(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t slot);

// Writes the values that an item, or MUSTER_NONE, sets from that slot.
void mu_wardrobe_asset_write_values(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t slot,
                                    mu_look_value *values);

// Whether an item that was put in the slot `placed` takes up `slot`.
bool mu_wardrobe_asset_takes_up(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t placed,
                                uint32_t slot);

static inline bool mu_stored_parameter_is_tag(const mu_stored_parameter *parameter) {
    return parameter->type == MU_LOOK_BOOL && parameter->choices.count == 0;
}

// Writes an item or MUSTER_NONE per slot, and the character's own value for each parameter.
void mu_wardrobe_asset_random_look(const mu_wardrobe_asset *wardrobe, uint64_t seed, uint32_t *items,
                                   mu_look_value *values);

// From a value for each parameter, writes a key, and four floats for each colour.
void mu_wardrobe_asset_describe_look(const mu_wardrobe_asset *wardrobe, const mu_look_value *values,
                                     uint32_t *key, float *tints);

#endif
