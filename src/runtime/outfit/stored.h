// The sections that make a .muster file a wardrobe. Its levels draw the default look, and each has
// the triangles of the body and of every part in its reserve meshes. docs/outfits.md tells the same.
#ifndef MU_RUNTIME_OUTFIT_STORED_H
#define MU_RUNTIME_OUTFIT_STORED_H

#include "runtime/asset/format.h"
#include "runtime/outfit/wardrobe_types.h"

// Each is an array of the type named.
#define MU_TAG_PARTS MU_TAG('W', 'P', 'R', 'T')      // mu_text_offset; the first is the body
#define MU_TAG_PARAMETERS MU_TAG('W', 'P', 'A', 'R') // mu_stored_parameter
#define MU_TAG_CHOICES MU_TAG('W', 'C', 'H', 'O')    // uint32_t: parts
#define MU_TAG_SLOTS MU_TAG('W', 'S', 'L', 'T')      // mu_stored_place
#define MU_TAG_FILTERS MU_TAG('W', 'F', 'L', 'T')    // uint8_t: each filter has a flag a place
#define MU_TAG_ITEMS MU_TAG('W', 'I', 'T', 'M')      // mu_stored_item
#define MU_TAG_VISUALS MU_TAG('W', 'V', 'I', 'S')    // mu_stored_visual
#define MU_TAG_WRITES MU_TAG('W', 'W', 'R', 'T')     // mu_stored_write
#define MU_TAG_PROPS MU_TAG('W', 'P', 'R', 'P')      // mu_stored_prop
#define MU_TAG_PROP_FILES MU_TAG('W', 'F', 'I', 'L') // bytes: whole .muster files
#define MU_TAG_CONDITIONS MU_TAG('W', 'C', 'N', 'D') // mu_wear_condition
#define MU_TAG_STOCKS MU_TAG('W', 'S', 'T', 'K')     // mu_stored_stock, for each reserve mesh of each level
#define MU_TAG_PATCHES MU_TAG('W', 'P', 'C', 'H')    // mu_stored_patch
#define MU_TAG_TINTS MU_TAG('W', 'T', 'N', 'T')      // uint8_t, as in muster_mesh
#define MU_TAG_TUCKS MU_TAG('W', 'T', 'U', 'K')      // mu_tuck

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

typedef struct mu_stored_place {
    mu_text_offset container, slot;
} mu_stored_place;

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

typedef struct mu_stored_stock {
    mu_stored_range patches; // they cover the mesh's triangles in order
    uint32_t first_tint;     // MUSTER_NONE if no vertex is tinted
    mu_stored_range tucks;
} mu_stored_stock;

// A run of triangles that are drawn under one condition.
typedef struct mu_stored_patch {
    uint32_t condition;
    uint32_t triangle_count;
} mu_stored_patch;

#endif
