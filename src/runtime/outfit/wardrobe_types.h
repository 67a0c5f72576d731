// What the tools and the runtime both say about a wardrobe.
#ifndef MU_RUNTIME_OUTFIT_WARDROBE_TYPES_H
#define MU_RUNTIME_OUTFIT_WARDROBE_TYPES_H

#include "muster/base.h"

#define MU_MAX_WARDROBE_PARTS 1024
#define MU_MAX_WARDROBE_PARAMETERS 256
#define MU_MAX_WARDROBE_PLACES 1024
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

// Writes a flag a condition, given a flag a part.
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

#endif
