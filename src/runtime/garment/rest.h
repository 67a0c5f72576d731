// An asset's rest pose. Check the arena before using a result.
#ifndef MU_RUNTIME_GARMENT_REST_H
#define MU_RUNTIME_GARMENT_REST_H

#include "runtime/asset/asset.h"

// A model-space matrix for each joint.
const mu_matrix *mu_asset_rest_models(const muster_asset *asset, mu_arena *arena);

// LOD0's vertices, mesh after mesh and in the order of the model's file, with the morphs at their rest
// weights.
const mu_vec3 *mu_asset_rest_positions(const muster_asset *asset, mu_arena *arena);

#endif
