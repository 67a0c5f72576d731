#include "tools/measure/base_colour.h"

#include <stdio.h>

// Pictures are small, so a larger texture would only shimmer.
#define LARGEST_SIDE 1024

static void halve(mu_pixels *image) {
    uint32_t width = (image->width + 1) / 2;
    uint32_t height = (image->height + 1) / 2;
    uint8_t *to = image->rgba;
    for (size_t y = 0; y < height; y++) {
        const uint8_t *upper = image->rgba + 4 * (2 * y) * image->width;
        const uint8_t *lower = image->rgba + 4 * MU_MIN(2 * y + 1, image->height - 1) * image->width;
        for (size_t x = 0; x < width; x++) {
            size_t left = 4 * (2 * x);
            size_t right = 4 * MU_MIN(2 * x + 1, image->width - 1);
            for (size_t c = 0; c < 4; c++) {
                *to++ =
                    (uint8_t)((upper[left + c] + upper[right + c] + lower[left + c] + lower[right + c]) / 4);
            }
        }
    }
    image->width = width;
    image->height = height;
}

static bool decode_reduced(muster_job *job, mu_arena *arena, mu_bytes encoded, mu_pixels *image) {
    mu_arena scratch = mu_job_arena(job);
    bool ok = mu_image_decode(job, &scratch, encoded, image);
    if (ok && image->rgba) {
        while (MU_MAX(image->width, image->height) > LARGEST_SIDE) {
            halve(image);
        }
        image->rgba = MU_COPY(arena, uint8_t, image->rgba, 4 * (size_t)image->width * image->height);
    }
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, arena);
}

static int32_t image_of(const mu_model *model, const mu_texture_use *use) {
    return use && use->texture != MU_NONE ? model->textures.items[use->texture].image : MU_NONE;
}

bool mu_texture_cache_init(muster_job *job, mu_arena *arena, const mu_model *model,
                           mu_texture_cache *textures) {
    textures->model = model;
    textures->images = MU_NEW(arena, mu_pixels, model->images.count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    mu_decode_table(true, textures->srgb_to_linear);
    for (size_t i = 0; i < model->materials.count; i++) {
        const mu_material *material = &model->materials.items[i];
        int32_t image = image_of(model, mu_material_find_texture(material, MU_SLOT_BASE_COLOUR));
        if (image != MU_NONE && !textures->images[image].rgba &&
            !decode_reduced(job, arena, model->images.items[image].encoded, &textures->images[image])) {
            return false;
        }
    }
    return true;
}

mu_base_colour mu_base_colour_make(const mu_texture_cache *textures, const mu_primitive *primitive) {
    mu_base_colour base = {.indices = primitive->indices, .material = mu_material_default()};
    if (!textures) {
        return base;
    }
    base.colours = mu_primitive_find_attribute(primitive, "COLOR_0");
    if (primitive->material == MU_NONE) {
        return base;
    }
    base.material = textures->model->materials.items[primitive->material];
    base.use = mu_material_find_texture(&base.material, MU_SLOT_BASE_COLOUR);
    int32_t image = image_of(textures->model, base.use);
    if (image != MU_NONE && textures->images[image].rgba) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%u", base.use->uv_set);
        base.uvs = mu_primitive_find_attribute(primitive, name);
        const mu_texture *texture = &textures->model->textures.items[base.use->texture];
        base.sampler = (mu_texture_sampler){textures->images[image],
                                            {texture->wrap[0], texture->wrap[1]},
                                            texture->nearest,
                                            textures->srgb_to_linear};
    }
    return base;
}

static void sample_texture(const mu_base_colour *base, const float uv[2], float colour[4]) {
    const float sizes[2] = {(float)base->sampler.pixels.width, (float)base->sampler.pixels.height};
    float texel[2];
    for (int axis = 0; axis < 2; axis++) {
        const float *row = base->use->uv_transform[axis];
        texel[axis] =
            sizes[axis] * (base->use->transformed ? row[0] * uv[0] + row[1] * uv[1] + row[2] : uv[axis]);
    }
    colour[0] = colour[1] = colour[2] = colour[3] = 0;
    mu_texture_accumulate(&base->sampler, texel[0], texel[1], 1, colour);
}

void mu_base_colour_at(const mu_base_colour *base, mu_surface_point point, float colour[4]) {
    float vertex_colour[4] = {1, 1, 1, 1};
    float texture_colour[4] = {0.6F, 0.6F, 0.6F, 1}; // pure white would hide the shading
    if (base->colours) {
        mu_interpolate_floats(point, base->colours->values, base->colours->width, base->indices,
                              vertex_colour);
    }
    if (base->uvs) {
        float uv[4] = {0};
        mu_interpolate_floats(point, base->uvs->values, base->uvs->width, base->indices, uv);
        sample_texture(base, uv, texture_colour);
    }
    for (int c = 0; c < 4; c++) {
        colour[c] = base->material.base_colour[c] * vertex_colour[c] * texture_colour[c];
    }
}
