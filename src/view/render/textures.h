// The GPU's copies of images, made when a batch first needs them.
#ifndef VIEW_TEXTURES_H
#define VIEW_TEXTURES_H

#include "view/render/program.h"

#include <muster/frame.h>

typedef struct gpu_image {
    const muster_image *source; // NULL: one white pixel
    uint64_t id; // which tells it from a later image at that address; 0 if no world has its asset
    bool srgb;
    GLuint texture;
} gpu_image;

// All zero is empty.
typedef struct texture_cache {
    gpu_image *images;
    size_t count;
    size_t capacity;
} texture_cache;

void textures_clear(texture_cache *cache);

// Binds to the active unit. With no image, the texture is white.
void textures_bind(texture_cache *cache, const muster_world *world, const muster_texture *texture, bool srgb);

// For MUSTER_EVENT_IMAGES_RETIRED.
void textures_retire(texture_cache *cache, uint64_t first_id, uint32_t count);

#endif
