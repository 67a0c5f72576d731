// The body or a garment as something to tuck in: which way each vertex sinks, and how far it may.
#ifndef MU_TOOLS_OUTFIT_TUCK_SURFACE_H
#define MU_TOOLS_OUTFIT_TUCK_SURFACE_H

#include "tools/outfit/posed_part.h"

#define MU_SHALLOWEST_TUCK                                                                                   \
    0.0001F // in body sizes: one that is worth storing; things this near each other touch

// The arrays are per vertex.
typedef struct mu_tuck_surface {
    const mu_posed_part *part;
    mu_vec3 *inward;       // in the mesh's space, and a metre long in the world's
    mu_vec3 *posed_inward; // in the world's
    float *deepest;        // in metres
    float *deepest_open;   // where the vertex shows
    float *deepest_under;  // where cloth that sinks takes it along
} mu_tuck_surface;

// At rest. Check the arena afterwards.
void mu_tuck_surface_init(mu_arena *arena, const mu_posed_part *part, mu_tuck_surface *surface);

// Follows the level's latest pose.
void mu_tuck_surface_pose(const mu_tuck_surface *surface);

#endif
