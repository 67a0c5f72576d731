// The one skin of a merged mesh, and the one space that its vertices are stored in.
#ifndef MU_TOOLS_PROXY_MERGED_SKIN_H
#define MU_TOOLS_PROXY_MERGED_SKIN_H

#include "tools/model/posed_mesh.h"

typedef struct mu_merged_skin {
    int32_t skin; // MU_NONE if no part moves against another
    // Per bone of the surface: its joint in the skin, and the way from its own bind space into the skin's.
    uint16_t *joints;
    mu_matrix *to_merged;
} mu_merged_skin;

// Without a skin, the space is that of `node`. The arrays come from `scratch`. False if memory ran out.
bool mu_merge_skins(mu_model *model, mu_arena *scratch, const mu_posed_mesh *rest, const bool *moving_nodes,
                    int32_t node, mu_merged_skin *merged);

#endif
