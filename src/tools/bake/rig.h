// Choosing the rig that animates, or the bone that rigid equipment sits on.
#ifndef MU_TOOLS_BAKE_RIG_H
#define MU_TOOLS_BAKE_RIG_H

#include "tools/bake/input.h"
#include "tools/model/surface.h"
#include "tools/rig/find_bone.h"

typedef enum mu_node_role {
    MU_ROLE_SCENERY,  // under no bone
    MU_ROLE_RIG,      // a bone of the rig that animates, or under one
    MU_ROLE_OTHER_RIG // a bone of another rig, or under one
} mu_node_role;

typedef struct mu_bake_rig {
    const mu_bake_input *input;
    bool is_rigid;
    int32_t rigid_bone;  // the one bone that rigid equipment was skinned to, or MU_NONE
    mu_node_role *roles; // per node
    bool *is_bone;       // per node: of any rig
    bool *is_animated;   // per node: some clip takes its transform away from rest
} mu_bake_rig;

// `path` names the rig as in muster_bake_options.skeleton; NULL takes the first in use.
bool mu_bake_choose_rig(const mu_bake_input *input, bool rigid, const char *path, mu_bake_rig *rig);

// That of its skin, or else of its node.
mu_node_role mu_bake_part_role(const mu_bake_rig *rig, const mu_part *part);

// Whether the submesh's vertices stay as they are and follow the rig's joints. All others are
// transformed onto one joint, or none.
bool mu_bake_is_skinned(const mu_bake_rig *rig, const mu_submesh *submesh);

// Per node, for mu_find_bone(): the rig's nodes, and perhaps the scenery. NULL if memory ran out.
mu_node_rank *mu_bake_rank_nodes(const mu_bake_rig *rig, bool with_scenery);

#endif
