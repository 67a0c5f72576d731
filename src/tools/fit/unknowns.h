// What the fit may change in a level, and how it steps: by Adam (Kingma and Ba, 2015), with one scale for
// each vector, so that no axis is favoured.
#ifndef MU_TOOLS_FIT_UNKNOWNS_H
#define MU_TOOLS_FIT_UNKNOWNS_H

#include "tools/fit/picture_fit.h"

#define MU_FITTED_WEIGHTS 4 // a level with more influences keeps its weights

typedef struct mu_unknown {
    float value[4];
    float gradient[4];
    float momentum[4];
    float mean_square; // of the gradient's length
} mu_unknown;

typedef struct mu_unknown_set {
    mu_unknown *items;
    uint32_t count;
} mu_unknown_set;

// In bind space, like the vertex.
typedef struct mu_vertex_gradient {
    mu_vec3 position;
    mu_vec3 normal;
    float weights[MU_FITTED_WEIGHTS];
} mu_vertex_gradient;

typedef struct mu_unknowns {
    // Meshes have bind spaces of their own, so welded vertices share their unknowns in the world at rest.
    mu_unknown_set moves;   // per point, in pixels
    mu_unknown_set tilts;   // per wedge: added to its unit normal
    mu_unknown_set weights; // per point: added to its weights; none unless the level is one primitive
    mu_unknown_set tints;   // per texel of `map`: added to the square root of its colour

    // Per vertex.
    uint32_t *points;
    uint32_t *wedges;
    mu_matrix *to_bind; // from the world at rest
    mu_vec3 *rest_normals;
    const bool *locked;
    float pixel_side; // metres
    const mu_baked_maps *maps;
    const float *first_weights;

    // The level as it now is.
    mu_surface surface; // with the weights
    mu_vec3 *offsets;   // of the positions, in bind space
    mu_vec3 *normals;   // in bind space
    mu_mip_map map;     // one level, if there are `maps`
} mu_unknowns;

// False if memory ran out.
bool mu_unknowns_init(mu_arena *arena, const mu_posed_mesh *rest, const mu_fit_request *request,
                      mu_unknowns *unknowns);

// `texels` is NULL if there are no tints.
void mu_unknowns_add_gradient(mu_unknowns *unknowns, const mu_vertex_gradient *vertices, const float *texels);

// Takes step `number` with the gradients so far, and clears them.
void mu_unknowns_step(mu_unknowns *unknowns, uint32_t number, const mu_fit_request *request);

// Writes the fitted colours back.
void mu_unknowns_store_colours(const mu_unknowns *unknowns, mu_baked_maps *maps);

#endif
