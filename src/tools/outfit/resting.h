// A level in its rest pose.
#ifndef MU_TOOLS_OUTFIT_RESTING_H
#define MU_TOOLS_OUTFIT_RESTING_H

#include "tools/mesh/bvh.h"
#include "tools/model/surface.h"

typedef struct mu_resting {
    mu_surface surface;
    mu_matrix *palette;
    mu_vec3 *positions; // in world space
} mu_resting;

bool mu_resting_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                     mu_resting *resting);

// Makes a tree of its triangles, ready to search.
bool mu_resting_index(muster_job *job, mu_arena *arena, const mu_resting *resting, mu_posed_bvh *tree);

#endif
