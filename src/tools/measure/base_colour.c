#include "tools/measure/base_colour.h"

#include "tools/image/colour.h"

#include <stdio.h>
#include <string.h>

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
    for (int i = 0; i < 256; i++) {
        textures->linear[i] = mu_linear_from_srgb((float)i / 255);
    }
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

mu_brush mu_brush_make(const mu_texture_cache *textures, const mu_primitive *primitive) {
    mu_brush brush = {.textures = textures, .material = mu_material_default()};
    if (!textures) {
        return brush;
    }
    brush.colours = mu_primitive_find_attribute(primitive, "COLOR_0");
    if (primitive->material == MU_NONE) {
        return brush;
    }
    brush.material = textures->model->materials.items[primitive->material];
    brush.use = mu_material_find_texture(&brush.material, MU_SLOT_BASE_COLOUR);
    int32_t image = image_of(textures->model, brush.use);
    if (image != MU_NONE && textures->images[image].rgba) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%u", brush.use->uv_set);
        brush.uvs = mu_primitive_find_attribute(primitive, name);
        brush.texture = &textures->model->textures.items[brush.use->texture];
        brush.image = brush.uvs ? &textures->images[image] : NULL;
    }
    return brush;
}

static void interpolate(const mu_attribute *attribute, const mu_spot *spot, float value[4]) {
    for (uint32_t c = 0; c < attribute->width; c++) {
        value[c] = 0;
        for (int corner = 0; corner < 3; corner++) {
            value[c] += attribute->values[(size_t)spot->vertices[corner] * attribute->width + c] *
                        spot->shares[corner];
        }
    }
}

static size_t wrap_texel(int32_t at, int32_t size, mu_wrap wrap) {
    if (at >= 0 && at < size) {
        return (size_t)at;
    }
    if (wrap == MU_WRAP_CLAMP) {
        return at < 0 ? 0 : (size_t)size - 1;
    }
    int32_t period = wrap == MU_WRAP_MIRROR ? 2 * size : size;
    int32_t inside = (at % period + period) % period;
    return (size_t)(inside < size ? inside : period - 1 - inside);
}

static void sample_texture(const mu_brush *brush, const float uv[2], float colour[4]) {
    const mu_pixels *image = brush->image;
    const int32_t sizes[2] = {(int32_t)image->width, (int32_t)image->height};
    size_t texels[2][2];
    float shares[2][2];
    for (int axis = 0; axis < 2; axis++) {
        const float *row = brush->use->uv_transform[axis];
        float at = brush->use->transformed ? row[0] * uv[0] + row[1] * uv[1] + row[2] : uv[axis];
        at = mu_clamp(at * (float)sizes[axis] - 0.5F, -1e8F, 1e8F);
        float below = floorf(at);
        texels[axis][0] = wrap_texel((int32_t)below, sizes[axis], brush->texture->wrap[axis]);
        texels[axis][1] = wrap_texel((int32_t)below + 1, sizes[axis], brush->texture->wrap[axis]);
        shares[axis][1] = brush->texture->nearest ? (float)(at - below >= 0.5F) : at - below;
        shares[axis][0] = 1 - shares[axis][1];
    }
    memset(colour, 0, 4 * sizeof *colour);
    for (int y = 0; y < 2; y++) {
        for (int x = 0; x < 2; x++) {
            const uint8_t *texel = image->rgba + 4 * (texels[1][y] * image->width + texels[0][x]);
            float share = shares[0][x] * shares[1][y];
            for (int c = 0; c < 3; c++) {
                colour[c] += brush->textures->linear[texel[c]] * share;
            }
            colour[3] += (float)texel[3] / 255 * share;
        }
    }
}

void mu_brush_colour(const mu_brush *brush, const mu_spot *spot, float colour[4]) {
    float painted[4] = {1, 1, 1, 1};
    float textured[4] = {0.6F, 0.6F, 0.6F, 1}; // pure white would hide the shading
    if (brush->colours) {
        interpolate(brush->colours, spot, painted);
    }
    if (brush->image) {
        float uv[4] = {0};
        interpolate(brush->uvs, spot, uv);
        sample_texture(brush, uv, textured);
    }
    for (int c = 0; c < 4; c++) {
        colour[c] = brush->material.base_colour[c] * painted[c] * textured[c];
    }
}
