// A model's textures, decoded once.
#ifndef MU_TOOLS_MEASURE_TEXTURE_CACHE_H
#define MU_TOOLS_MEASURE_TEXTURE_CACHE_H

#include "tools/image/mip_map.h"
#include "tools/model/model.h"

typedef struct mu_cached_texture {
    const uint8_t *encoded;
    mu_texture_wrap wrap[2];
    bool nearest;
    bool srgb;
    const mu_mip_map *map; // NULL if the image cannot be read
} mu_cached_texture;

typedef struct mu_texture_cache {
    const mu_model *model;
    mu_arena *arena;
    MU_LIST(mu_cached_texture) textures;
} mu_texture_cache;

// Decodes every material's base colour and emission. The arena must stay where it is.
bool mu_texture_cache_init(muster_job *job, mu_arena *arena, const mu_model *model,
                           mu_texture_cache *textures);

// Decodes one more slot of a material, such as MU_SLOT_NORMAL, if it has a texture there.
bool mu_texture_cache_load(muster_job *job, mu_texture_cache *textures, const mu_material *material,
                           const char *slot);

// NULL if the slot is empty, was not loaded, or has an image that cannot be read.
const mu_mip_map *mu_texture_cache_find(const mu_texture_cache *textures, const mu_material *material,
                                        const char *slot);

#endif
