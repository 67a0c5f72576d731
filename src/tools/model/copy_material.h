// Moving materials between models, with their textures, images and passthrough JSON.
#ifndef MU_TOOLS_MODEL_COPY_MATERIAL_H
#define MU_TOOLS_MODEL_COPY_MATERIAL_H

#include "tools/model/model.h"

// Set `from` and `to`, and leave the rest zero. It remembers what it has copied, so that nothing is
// copied twice. It needs no freeing, and `to` does not point into `from` afterwards.
typedef struct mu_material_copier {
    const mu_model *from;
    mu_model *to;
    int32_t *materials; // for each of `from`'s, one more than its index in `to`; 0 until copied
    int32_t *textures;
    int32_t *images;
} mu_material_copier;

// MU_NONE gives MU_NONE. An image that `to` has already, byte for byte, is shared.
bool mu_copy_material(muster_job *job, mu_material_copier *copier, int32_t material, int32_t *copy);

#endif
