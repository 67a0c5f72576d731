// The bone that a user's name means: in a socket, a controller, a wardrobe or a bone map.
#ifndef MU_TOOLS_RIG_FIND_BONE_H
#define MU_TOOLS_RIG_FIND_BONE_H

#include "tools/model/name_match.h"

typedef enum mu_node_rank {
    MU_RANK_EXCLUDED,
    MU_RANK_OTHER,
    MU_RANK_JOINT
} mu_node_rank;

// Tries the model's bone map, the name itself, the name as exporters mangle it, and then what it means on a
// humanoid. "Hand_R/Finger" is the Finger under Hand_R. A name that fits several bones is refused. `ranks`
// says per node which may be meant and which are joints, or is NULL. The error's message names no file.
bool mu_find_bone(muster_job *job, const mu_model *model, const char *name, const mu_node_rank *ranks,
                  int32_t *node, muster_error *error);

// The nodes that a name or a path fits best, by spelling alone: their number, and the first two.
size_t mu_nodes_named(const mu_model *model, const char *name, const mu_node_rank *ranks, int32_t found[2]);

// The first of them, or MU_NONE: for a name that is known to be right.
static inline int32_t mu_match_node(const mu_model *model, const char *name) {
    int32_t found[2];
    (void)mu_nodes_named(model, name, NULL, found);
    return found[0];
}

#endif
