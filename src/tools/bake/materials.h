// Materials, and which images they use.
#ifndef MU_TOOLS_BAKE_MATERIALS_H
#define MU_TOOLS_BAKE_MATERIALS_H

#include "tools/bake/images.h"

typedef struct mu_baked_materials {
    const mu_bake_input *input;
    mu_section_writer *writer;
    uint32_t *material_numbers; // per material of the model; MUSTER_NONE until it is baked
    MU_LIST(mu_file_material) materials;
    mu_baked_images images;
} mu_baked_materials;

// Starts with none. Check the arena afterwards.
mu_baked_materials mu_baked_materials_make(const mu_bake_input *input, mu_section_writer *writer);

// Bakes one of the model's materials with its images, once. MU_NONE gives MUSTER_NONE.
bool mu_bake_material(mu_baked_materials *baked, int32_t index, uint32_t *number);

// The same, for a material whose base colour texture is a wardrobe's dye mask.
bool mu_bake_mask_material(mu_baked_materials *baked, int32_t index, uint32_t *number);

// The texture whose coordinates a material's meshes get, or NULL.
const mu_texture_use *mu_bake_leading_texture(const mu_material *material);

#endif
