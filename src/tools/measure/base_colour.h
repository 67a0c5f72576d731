// The base colour at any point of a primitive: its material's factor, texture and vertex colours.
#ifndef MU_TOOLS_MEASURE_BASE_COLOUR_H
#define MU_TOOLS_MEASURE_BASE_COLOUR_H

#include "tools/image/codec.h"
#include "tools/image/sampler.h"
#include "tools/mesh/surface_point.h"
#include "tools/model/model.h"

// A model's decoded images.
typedef struct mu_texture_cache {
    const mu_model *model;
    mu_pixels *images; // per image of the model; only base colour images have pixels
    float srgb_to_linear[256];
} mu_texture_cache;

typedef struct mu_base_colour {
    const uint32_t *indices; // the primitive's
    mu_material material;
    const mu_attribute *colours; // NULL if there are none
    const mu_attribute *uvs;     // NULL if it is untextured, and then the rest is unused
    const mu_texture_use *use;
    mu_texture_sampler sampler;
} mu_base_colour;

// Decodes the images. One that cannot be read leaves its material untextured.
bool mu_texture_cache_init(muster_job *job, mu_arena *arena, const mu_model *model,
                           mu_texture_cache *textures);

// With no `textures`, the colour is plain grey.
mu_base_colour mu_base_colour_make(const mu_texture_cache *textures, const mu_primitive *primitive);

// Writes linear RGBA. The point's triangle is counted within the primitive.
void mu_base_colour_at(const mu_base_colour *base, mu_surface_point point, float colour[4]);

#endif
