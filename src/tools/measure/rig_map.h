// How a level, which may come from another file or tool, takes the pose of its source.
#ifndef MU_TOOLS_MEASURE_RIG_MAP_H
#define MU_TOOLS_MEASURE_RIG_MAP_H

#include "tools/model/posed_mesh.h"

// A morph channel of the source's, for a node of the level whose morphs are in another order.
typedef struct mu_reordered_channel {
    const mu_channel *source;
    mu_channel own;
} mu_reordered_channel;

typedef struct mu_rig_map {
    int32_t *own_clips; // per source clip: the level's own to play, or MU_NONE to follow the source's nodes
    int32_t *source_nodes; // per node: its match in the source, or MU_NONE
    mu_matrix *offsets;    // per node: from that one at rest, since other tools change the bones' axes
    bool rests_otherwise;  // it was bound as the source was, so it follows that at rest too
    MU_LIST(mu_reordered_channel) reordered;
} mu_rig_map;

// `rest` is `level` in its rest pose. Fails if it shares neither clips nor bones with the source.
bool mu_rig_map_init(muster_job *job, mu_arena *arena, const mu_model *source, const mu_level *level,
                     const mu_posed_mesh *rest, mu_rig_map *map);

// Poses the level at a moment of the source's motion, given the source's pose there.
void mu_rig_map_pose(const mu_rig_map *map, mu_moment moment, const mu_pose *source, mu_posed_mesh *level);

#endif
