// The groups of bones that a level can do without, found by the words of their names and their position in
// the skeleton.
#ifndef MU_TOOLS_MODEL_BONE_GROUPS_H
#define MU_TOOLS_MODEL_BONE_GROUPS_H

#include "tools/model/model.h"

typedef enum mu_bone_group {
    MU_GROUP_FINGERS,
    MU_GROUP_TWIST,
    MU_GROUP_FACE,
    MU_GROUP_COUNT
} mu_bone_group;

// "fingers", "twist" or "face".
const char *mu_bone_group_name(mu_bone_group group);

// Per node, bit `1 << group` of every group that it is in. Only joints are in any. NULL if
// memory ran out.
uint8_t *mu_bone_groups(const mu_model *model, mu_arena *arena);

bool mu_names_a_head(const char *name);

#endif
