// A surface with room to pose it: one for each thread.
#ifndef MU_TOOLS_GARMENT_POSER_H
#define MU_TOOLS_GARMENT_POSER_H

#include "tools/model/surface.h"

typedef struct mu_poser {
    const mu_surface *surface;
    mu_pose pose;
    mu_matrix *palette;
    mu_vec3 *positions;
    mu_vec3 *normals;
} mu_poser;

// Check the arena before using them.
mu_poser *mu_posers_create(mu_arena *arena, const mu_model *model, const mu_surface *surface, uint32_t count);

// Skinned normals are turned as engines turn them, by the blended matrix itself, since a binding
// must be fitted to the normals that it will be given.
void mu_poser_sample(mu_poser *poser, mu_moment moment);

#endif
