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

// While the part is worn, a vertex of skin moves beneath it. Tucks come in order of vertex and then
// deepest first, and only a vertex's first worn one applies.
typedef struct mu_tuck {
    uint32_t vertex;
    uint32_t part;
    muster_vec3 offset;
} mu_tuck;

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

#endif
