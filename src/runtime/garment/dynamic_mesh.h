// The vertices of one live garment: this frame's, and the positions of the frame before.
#ifndef MU_RUNTIME_GARMENT_DYNAMIC_MESH_H
#define MU_RUNTIME_GARMENT_DYNAMIC_MESH_H

#include "base/memory.h"
#include "runtime/garment/section.h"

typedef struct mu_dynamic_mesh {
    const mu_garment_asset *garment;
    mu_vec3 *positions;
    mu_vec3 *previous_positions;
    mu_vec3 *normals;
    float *tangents;                 // NULL if no mesh has any
    muster_dynamic_vertices *meshes; // of the latest level
    uint32_t level;                  // MUSTER_NONE before the first pass
    bool continuous;                 // the next pass may show motion
} mu_dynamic_mesh;

// Makes room for the largest level. Check the arena afterwards.
void mu_dynamic_mesh_init(mu_dynamic_mesh *dynamic, mu_arena *arena, const mu_garment_asset *garment);

// `pass` has its binding, which is for that level, its body and its morphs. The outputs are set here.
void mu_dynamic_mesh_follow(mu_dynamic_mesh *dynamic, uint32_t level, mu_follow pass, mu_tasks *tasks,
                            bool use_avx2);

// For a frame in which the body has not moved.
void mu_dynamic_mesh_hold(mu_dynamic_mesh *dynamic);

// Picks the own morphs' weights out of one for each of the asset's morphs, or else out of the rest weights.
void mu_garment_own_weights(const mu_garment_asset *garment, const float *all, float *own);

#endif
