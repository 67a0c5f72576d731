// The sections that make a .muster file a wardrobe. Its levels draw the default look, and each has
// the triangles of the body and of every part in its source meshes. docs/format.md tells the same.
#ifndef MU_RUNTIME_ASSET_WARDROBE_FORMAT_H
#define MU_RUNTIME_ASSET_WARDROBE_FORMAT_H

#include "runtime/asset/format.h"

#define MU_MAX_WARDROBE_PARTS 1024
#define MU_MAX_WARDROBE_PARAMETERS 256
#define MU_MAX_WARDROBE_SLOTS 1024
#define MU_MAX_WARDROBE_ITEMS 16384
#define MU_MAX_WARDROBE_COLOURS 15
#define MU_MAX_ITEM_VISUALS 16

// Each tuck counts once for each morph that moves its vertex. A file may have this many, and one per byte.
#define MU_SPARE_TUCKED_OFFSETS (1U << 20)

#define MU_NO_PART_NAME "none" // an option's first choice

typedef enum mu_look_type {
    MU_LOOK_OPTION,
    MU_LOOK_BOOL,
    MU_LOOK_FLOAT,
    MU_LOOK_COLOUR,
    MU_LOOK_TYPE_COUNT
} mu_look_type;

static const char *const mu_look_type_names[MU_LOOK_TYPE_COUNT] = {"option", "bool", "float", "colour"};

// A colour is linear RGB. The other types use the first number: an option's is its choice, where 0
// is none.
typedef struct mu_look_value {
    float numbers[3];
} mu_look_value;

// When a triangle is drawn. Conditions form a tree: one holds if its parent does, and its part is
// worn or not as it asks. Condition 0 is the root and always holds; a parent precedes its children.
typedef struct mu_wear_condition {
    uint32_t parent;
    uint16_t part;
    uint16_t worn; // 0 or 1
} mu_wear_condition;

// Writes a flag per condition, given a flag per part.
static inline void mu_wear_conditions_evaluate(const mu_wear_condition *conditions, uint32_t count,
                                               const bool *worn, bool *holds) {
    holds[0] = true;
    for (uint32_t i = 1; i < count; i++) {
        holds[i] = holds[conditions[i].parent] && worn[conditions[i].part] == (conditions[i].worn != 0);
    }
}

#define MU_TUCK_CONDITION 0x80000000U

// While the part is worn, a vertex of a lower layer moves beneath it. Tucks come in order of vertex and
// then deepest first, and only the first of a vertex's that applies counts.
typedef struct mu_tuck {
    uint32_t vertex;
    uint32_t part; // or MU_TUCK_CONDITION plus a condition, where it takes several parts
    muster_vec3 offset;
} mu_tuck;

static inline bool mu_tuck_applies(const mu_tuck *tuck, const bool *worn, const bool *holds) {
    return tuck->part >= MU_TUCK_CONDITION ? holds[tuck->part - MU_TUCK_CONDITION] : worn[tuck->part];
}

// Each is an array of the type named.
#define MU_TAG_PARTS MU_TAG('W', 'P', 'R', 'T')           // mu_text_offset; the first is the body
#define MU_TAG_PARAMETERS MU_TAG('W', 'P', 'A', 'R')      // mu_stored_parameter
#define MU_TAG_CHOICES MU_TAG('W', 'C', 'H', 'O')         // uint32_t: parts
#define MU_TAG_SLOTS MU_TAG('W', 'S', 'L', 'T')           // mu_stored_slot
#define MU_TAG_FILTERS MU_TAG('W', 'F', 'L', 'T')         // uint8_t: each filter has a flag per slot
#define MU_TAG_ITEMS MU_TAG('W', 'I', 'T', 'M')           // mu_stored_item
#define MU_TAG_VISUALS MU_TAG('W', 'V', 'I', 'S')         // mu_stored_visual
#define MU_TAG_WRITES MU_TAG('W', 'W', 'R', 'T')          // mu_stored_write
#define MU_TAG_PROPS MU_TAG('W', 'P', 'R', 'P')           // mu_stored_prop
#define MU_TAG_PROP_FILES MU_TAG('W', 'F', 'I', 'L')      // bytes: whole .muster files
#define MU_TAG_CONDITIONS MU_TAG('W', 'C', 'N', 'D')      // mu_wear_condition
#define MU_TAG_SOURCE_MESHES MU_TAG('W', 'S', 'T', 'K')   // mu_stored_source_mesh, per source mesh per level
#define MU_TAG_TRIANGLE_RANGES MU_TAG('W', 'P', 'C', 'H') // mu_stored_triangle_range
#define MU_TAG_TINTS MU_TAG('W', 'T', 'N', 'T')           // uint8_t, as in muster_mesh
#define MU_TAG_TUCKS MU_TAG('W', 'T', 'U', 'K')           // mu_tuck
// A wardrobe that uses none of these features has none of their sections.
#define MU_TAG_RULES MU_TAG('W', 'R', 'U', 'L')      // mu_stored_rule
#define MU_TAG_RULE_TERMS MU_TAG('W', 'T', 'R', 'M') // mu_rule_term
#define MU_TAG_PART_TAGS MU_TAG('W', 'P', 'T', 'G')  // mu_part_tag
#define MU_TAG_FILLS                                                                                         \
    MU_TAG('W', 'O', 'C', 'C') // uint32_t, per item: the filter that it fills, or MUSTER_NONE
#define MU_TAG_REQUIRED MU_TAG('W', 'R', 'E', 'Q')      // uint8_t, per slot: a random look fills it
#define MU_TAG_PALETTES MU_TAG('W', 'P', 'A', 'L')      // mu_stored_swatch, in order of parameter
#define MU_TAG_DYE_MODES MU_TAG('W', 'D', 'Y', 'E')     // uint8_t, per parameter: a mu_dye_mode
#define MU_TAG_DYED_MESHES MU_TAG('W', 'D', 'M', 'S')   // mu_stored_dyed_mesh, per source mesh per level
#define MU_TAG_DYES MU_TAG('W', 'D', 'C', 'H')          // uint8_t, as in muster_mesh
#define MU_TAG_PROP_TEXTURES MU_TAG('W', 'P', 'T', 'X') // mu_stored_prop_textures

typedef struct mu_stored_range {
    uint32_t first, count;
} mu_stored_range;

typedef struct mu_stored_parameter {
    mu_text_offset name;
    uint32_t type; // a mu_look_type
    mu_look_value initial;
    mu_stored_range choices; // of an option or a bool
    uint32_t morph;          // of a float, like the rest
    float low, high;
    float reach; // the most that weight 1 moves a vertex, in metres
} mu_stored_parameter;

typedef struct mu_stored_slot {
    mu_text_offset container, slot;
} mu_stored_slot;

typedef struct mu_stored_item {
    mu_text_offset name;
    mu_stored_range visuals, writes;
} mu_stored_item;

typedef struct mu_stored_visual {
    uint32_t filter; // where its flags start
    uint32_t prop;
    uint32_t socket;
    muster_transform offset;
} mu_stored_visual;

typedef struct mu_stored_write {
    uint32_t filter;
    uint32_t parameter;
    mu_look_value value;
} mu_stored_write;

// Among the props' files. They follow each other, and start at multiples of MU_SECTION_ALIGNMENT.
typedef mu_stored_range mu_stored_prop;

typedef struct mu_stored_source_mesh {
    mu_stored_range triangle_ranges; // they cover the mesh's triangles in order
    uint32_t first_tint;             // MUSTER_NONE if no vertex is tinted
    mu_stored_range tucks;
} mu_stored_source_mesh;

// A run of triangles that are drawn under one condition.
typedef struct mu_stored_triangle_range {
    uint32_t condition;
    uint32_t triangle_count;
} mu_stored_triangle_range;

// A tag is a bool parameter that shows no part. It is on if it is true, or if a part that has it is worn.
typedef struct mu_part_tag {
    uint32_t part, tag;
} mu_part_tag;

typedef struct mu_rule_term {
    uint32_t tag;
    uint32_t on; // 0 or 1
} mu_rule_term;

// If all its terms hold and the part is worn, that comes off, and any replacement goes on.
typedef struct mu_stored_rule {
    mu_stored_range terms;
    uint32_t part;
    uint32_t replacement; // or MUSTER_NONE
} mu_stored_rule;

// A colour that a random look may give a parameter.
typedef struct mu_stored_swatch {
    uint32_t parameter;
    mu_look_value value;
} mu_stored_swatch;

// How a colour parameter reaches the picture. A dye works by pixel, on textures that show its default.
typedef enum mu_dye_mode {
    MU_DYE_NONE, // a tint, by vertex
    MU_DYE_MULTIPLY,
    MU_DYE_REPLACE,
    MU_DYE_MODE_COUNT
} mu_dye_mode;

#define MU_UNDYED (-1.0F)    // in each channel of a replacing dye that leaves the texture as it is
#define MU_DARKEST_DYE 0.02F // a default is painted no darker, so that another colour can be made from it
#define MU_DYE_CHANNELS 4
#define MU_DYE_BYTES (2 * MU_DYE_CHANNELS) // per vertex

typedef struct mu_stored_dyed_mesh {
    uint32_t mask; // the material whose base colour texture is the mask; MUSTER_NONE if no vertex is dyed
    uint32_t first_dye;
} mu_stored_dyed_mesh;

// A prop's file has no images. Each of its materials takes the textures of one of the wardrobe's.
typedef struct mu_stored_prop_textures {
    uint32_t prop, material;
    uint32_t source;
} mu_stored_prop_textures;

#endif
