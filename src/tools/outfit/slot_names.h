// The slots that a draft knows, and the words by which packs name them.
#ifndef MU_TOOLS_OUTFIT_SLOT_NAMES_H
#define MU_TOOLS_OUTFIT_SLOT_NAMES_H

#include "tools/rig/humanoid.h"

typedef enum mu_draft_slot {
    MU_NO_SLOT,
    // A modular character is cut into these.
    MU_WORN_HEAD,
    MU_WORN_TORSO,
    MU_WORN_ARMS,
    MU_WORN_HANDS,
    MU_WORN_LEGS,
    MU_WORN_FEET,
    // These go over them.
    MU_WORN_HAIR,
    MU_WORN_BEARD,
    MU_WORN_HAT,
    MU_WORN_GLASSES,
    MU_WORN_NECK,
    MU_WORN_SHOULDERS,
    MU_WORN_BACK,
    MU_WORN_WAIST,
    MU_HELD_RIGHT,
    MU_HELD_LEFT,
    MU_DRAFT_SLOT_COUNT
} mu_draft_slot;

typedef struct mu_slot_word {
    mu_draft_slot slot;
    bool is_anatomy; // it is a part of the body, as "Feet" is and "Boots" is not
} mu_slot_word;

// By the last word of the name that means one: "Ranger_Head_Hood" is a hat.
mu_slot_word mu_slot_in_name(const char *name);

// By the name of its node, or else of its mesh.
mu_slot_word mu_slot_in_names(const mu_model *model, const mu_part *part);

// The hand that a rigid mesh hangs from, or MU_NO_SLOT. The model's first nodes are the humanoid's. A robot's
// hands are rigid meshes on their bones too, and are told by their names.
mu_draft_slot mu_find_holding_hand(const mu_humanoid *humanoid, const mu_model *model, const mu_part *part);

const char *mu_draft_slot_name(mu_draft_slot slot);

static inline bool mu_slot_is_body_section(mu_draft_slot slot) {
    return slot >= MU_WORN_HEAD && slot <= MU_WORN_FEET;
}

static inline bool mu_slot_is_held(mu_draft_slot slot) {
    return slot >= MU_HELD_RIGHT;
}

#endif
