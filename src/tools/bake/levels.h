// Choosing the parts that each level keeps, and checking the chain.
#ifndef MU_TOOLS_BAKE_LEVELS_H
#define MU_TOOLS_BAKE_LEVELS_H

#include "muster/bake.h"
#include "tools/bake/rig.h"

// Mesh `first_mesh + i` of the level is submesh i of its surface. The submeshes of the outfit parts come
// last, past the level's `mesh_count`.
typedef struct mu_baked_level {
    uint32_t source;      // its number in the model
    mu_level level;       // the parts that were kept, and then the outfit parts
    uint32_t drawn_parts; // how many come before the outfit parts
    mu_surface surface;
} mu_baked_level;

typedef struct mu_baked_levels {
    mu_baked_level items[MUSTER_MAX_LEVELS];
    uint32_t count; // at least 1
    // Of LOD0's drawn parts at rest.
    float reference_size;
    mu_vec3 reference_point;
} mu_baked_levels;

// Reads the thresholds of `options`. `outfit_parts` is as for mu_baker_run().
bool mu_bake_choose_levels(const mu_bake_rig *rig, const muster_bake_options *options,
                           const mu_part_list *outfit_parts, mu_baked_levels *levels);

#endif
