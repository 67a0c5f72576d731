#include "tools/io/common/opacity.h"

#include "tools/image/codec.h"

#include <string.h>

#define MOST_MERGED_PIXELS ((uint64_t)1 << 30) // in all, since a small file can pair its images in many ways

// A pair of images, and the one that they made.
typedef struct merged_image {
    int32_t colour, opacity, result;
} merged_image;

typedef struct merger {
    muster_job *job;
    mu_model *model;
    mu_arena arena;
    MU_LIST(merged_image) merged;
    uint64_t pixel_count;
} merger;

static int32_t image_of(const mu_model *model, const mu_texture_use *use) {
    return use ? model->textures.items[use->texture].image : MU_NONE;
}

static bool has_alpha(const mu_pixels *pixels) {
    for (size_t i = 0; i < (size_t)pixels->width * pixels->height; i++) {
        if (pixels->rgba[4 * i + 3] < UINT8_MAX) {
            return true;
        }
    }
    return false;
}

// The bytes at a pixel of `canvas`, which lies over the whole image. No image is white.
static void look_up(const mu_texture_sampler *sampler, const mu_pixels *canvas, size_t pixel,
                    uint8_t rgba[4]) {
    const mu_pixels *image = &sampler->pixels;
    if (!image->rgba) {
        memset(rgba, UINT8_MAX, 4);
    } else if (image->width == canvas->width && image->height == canvas->height) {
        memcpy(rgba, image->rgba + 4 * pixel, 4);
    } else {
        size_t row = pixel / canvas->width;
        double x = ((double)(pixel % canvas->width) + 0.5) * image->width / canvas->width;
        float sum[4] = {0};
        mu_texture_accumulate(sampler, x, ((double)row + 0.5) * image->height / canvas->height, 1, sum);
        for (size_t i = 0; i < 4; i++) {
            rgba[i] = (uint8_t)(sum[i] * UINT8_MAX + 0.5F);
        }
    }
}

static void paint(const mu_pixels *colour, const mu_pixels *opacity, const mu_pixels *canvas) {
    float as_stored[256];
    mu_decode_table(false, as_stored);
    const mu_texture_sampler colours = {*colour, {MU_TEXTURE_CLAMP, MU_TEXTURE_CLAMP}, false, as_stored};
    const mu_texture_sampler opacities = {*opacity, {MU_TEXTURE_CLAMP, MU_TEXTURE_CLAMP}, false, as_stored};
    bool by_alpha = has_alpha(opacity);
    for (size_t i = 0; i < (size_t)canvas->width * canvas->height; i++) {
        uint8_t map[4];
        look_up(&colours, canvas, i, canvas->rgba + 4 * i);
        look_up(&opacities, canvas, i, map);
        canvas->rgba[4 * i + 3] = by_alpha ? map[3] : (uint8_t)((map[0] + map[1] + map[2] + 1) / 3);
    }
}

// Leaves `pair->result` as it is if an image cannot be decoded, or is past a limit.
static bool make_image(merger *work, mu_arena *scratch, merged_image *pair) {
    mu_model *model = work->model;
    mu_pixels colour = {0};
    mu_pixels opacity = {0};
    if (work->pixel_count > MOST_MERGED_PIXELS) {
        return true;
    }
    if (!mu_image_decode(work->job, scratch, model->images.items[pair->opacity].encoded, &opacity) ||
        (pair->colour != MU_NONE &&
         !mu_image_decode(work->job, scratch, model->images.items[pair->colour].encoded, &colour))) {
        return work->job->error.status == MUSTER_ERROR_LIMIT;
    }
    mu_pixels canvas = {MU_MAX(colour.width, opacity.width), MU_MAX(colour.height, opacity.height), NULL};
    work->pixel_count += (uint64_t)canvas.width * canvas.height;
    if (!opacity.rgba || (pair->colour != MU_NONE && !colour.rgba)) {
        return true;
    }
    canvas.rgba = MU_NEW(scratch, uint8_t, 4 * (size_t)canvas.width * canvas.height);
    if (!canvas.rgba) {
        return mu_fail_memory(&work->job->error);
    }
    paint(&colour, &opacity, &canvas);
    mu_image image = {.name = model->images.items[colour.rgba ? pair->colour : pair->opacity].name,
                      .mime_type = "image/png"};
    pair->result = (int32_t)model->images.count;
    return mu_image_encode_png(work->job, &model->arena, &canvas, &image.encoded) &&
           (MU_LIST_PUSH(&model->arena, &model->images, image) || mu_fail_memory(&work->job->error));
}

static bool find_image(merger *work, merged_image *pair) {
    for (size_t i = 0; i < work->merged.count; i++) {
        if (work->merged.items[i].colour == pair->colour && work->merged.items[i].opacity == pair->opacity) {
            *pair = work->merged.items[i];
            return true;
        }
    }
    mu_arena scratch = mu_job_arena(work->job);
    bool ok = make_image(work, &scratch, pair);
    mu_arena_clear(&scratch);
    return ok && (MU_LIST_PUSH(&work->arena, &work->merged, *pair) || mu_fail_memory(&work->job->error));
}

// `map` has left the material's list, which so has room for a base colour.
static bool merge(merger *work, mu_material *material, mu_texture_use map) {
    mu_model *model = work->model;
    mu_texture_use *colour = (mu_texture_use *)mu_material_find_texture(material, MU_SLOT_BASE_COLOUR);
    merged_image pair = {image_of(model, colour), image_of(model, &map), MU_NONE};
    material->alpha = MU_ALPHA_BLEND;
    mu_bytes opacity = model->images.items[pair.opacity].encoded;
    mu_bytes base = colour ? model->images.items[pair.colour].encoded : opacity;
    if (opacity.size == 0 || base.size == 0 ||
        (colour && base.size == opacity.size && memcmp(base.data, opacity.data, base.size) == 0)) {
        return true; // the reader has warned of a missing file, or the colour has its own alpha
    }
    if ((!colour || mu_texture_uses_align(colour, &map)) && !find_image(work, &pair)) {
        return false;
    }
    if (pair.result == MU_NONE) {
        mu_warn(
            work->job,
            "%s: the opacity map of material '%s' is left out, as it cannot be laid over its colour texture; "
            "save both as one PNG with alpha",
            model->path, material->name);
        return true;
    }
    if (!colour) {
        colour = &material->textures[material->texture_count++];
        *colour = map;
        colour->slot = MU_SLOT_BASE_COLOUR;
    }
    mu_texture texture = model->textures.items[colour->texture];
    texture.image = pair.result;
    colour->texture = (int32_t)model->textures.count;
    return MU_LIST_PUSH(&model->arena, &model->textures, texture) || mu_fail_memory(&work->job->error);
}

// `numbers` comes in as 1 for each item that stays and 0 for the others, and goes out as their new indices.
static size_t compact(void *items, size_t count, size_t size, int32_t *numbers) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (numbers[i]) {
            memmove((uint8_t *)items + kept * size, (uint8_t *)items + i * size, size);
            numbers[i] = (int32_t)kept++;
        }
    }
    return kept;
}

static void drop_needless(merger *work) {
    mu_model *model = work->model;
    int32_t *textures = MU_NEW(&work->arena, int32_t, model->textures.count);
    int32_t *images = MU_NEW(&work->arena, int32_t, model->images.count);
    if (!textures || !images) {
        return;
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        for (uint32_t j = 0; j < model->materials.items[i].texture_count; j++) {
            const mu_texture_use *use = &model->materials.items[i].textures[j];
            textures[use->texture] = images[image_of(model, use)] = 1;
        }
    }
    model->textures.count =
        compact(model->textures.items, model->textures.count, sizeof(mu_texture), textures);
    model->images.count = compact(model->images.items, model->images.count, sizeof(mu_image), images);
    for (size_t i = 0; i < model->textures.count; i++) {
        model->textures.items[i].image = images[model->textures.items[i].image];
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        for (uint32_t j = 0; j < model->materials.items[i].texture_count; j++) {
            mu_texture_use *use = &model->materials.items[i].textures[j];
            use->texture = textures[use->texture];
        }
    }
}

bool mu_merge_opacity_maps(muster_job *job, mu_model *model) {
    merger work = {.job = job, .model = model, .arena = mu_job_arena(job)};
    bool ok = true;
    bool has_maps = false;
    for (size_t i = 0; ok && i < model->materials.count; i++) {
        mu_material *material = &model->materials.items[i];
        mu_texture_use *use = (mu_texture_use *)mu_material_find_texture(material, MU_SLOT_OPACITY);
        if (use) {
            mu_texture_use map = *use;
            *use = material->textures[--material->texture_count];
            ok = merge(&work, material, map);
            has_maps = true;
        }
    }
    if (ok && has_maps) {
        drop_needless(&work);
    }
    ok = ok && mu_job_check(job, &work.arena);
    mu_arena_clear(&work.arena);
    return ok;
}
