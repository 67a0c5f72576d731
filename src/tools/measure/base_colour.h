// A character's base colours, ready to be looked up for each pixel of a picture.
#ifndef MU_TOOLS_MEASURE_BASE_COLOUR_H
#define MU_TOOLS_MEASURE_BASE_COLOUR_H

#include "tools/image/codec.h"
#include "tools/model/model.h"

typedef struct mu_texture_cache {
    const mu_model *model;
    mu_pixels *images; // one for each of the model's; only base colour images have pixels
    float linear[256]; // from sRGB
} mu_texture_cache;

// One primitive's share of the paint.
typedef struct mu_brush {
    const mu_texture_cache *textures;
    mu_material material;
    const mu_texture_use *use;
    const mu_texture *texture;
    const mu_pixels *image; // NULL: untextured
    const mu_attribute *uvs;
    const mu_attribute *colours;
} mu_brush;

// A point of a triangle.
typedef struct mu_spot {
    uint32_t vertices[3];
    float shares[3];
} mu_spot;

// Decodes the images. One that cannot be read leaves its material plain.
bool mu_texture_cache_init(muster_job *job, mu_arena *arena, const mu_model *model,
                           mu_texture_cache *textures);

// With no `textures`, the brush is plain grey.
mu_brush mu_brush_make(const mu_texture_cache *textures, const mu_primitive *primitive);

// Linear RGBA. The spot's vertices are the primitive's own.
void mu_brush_colour(const mu_brush *brush, const mu_spot *spot, float colour[4]);

#endif
