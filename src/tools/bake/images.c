#include "tools/bake/images.h"

#include "base/hash.h"
#include "tools/image/block_compression.h"
#include "tools/image/codec.h"

#include <string.h>

#define UNREADABLE (MUSTER_NONE - 1) // as an image's number

// Pixels. A smaller image is often a palette, whose colours a block would mix, and it has little to save.
#define MOST_LEFT_UNCOMPRESSED (64 * 64)

static size_t pixel_bytes(const mu_pixels *pixels) {
    return 4 * (size_t)pixels->width * pixels->height;
}

static bool is_same_image(const mu_image_source *a, const mu_image_source *b) {
    const uint32_t meaning = MU_IMAGE_COLOUR | MU_IMAGE_NORMALS | MU_IMAGE_WEIGHTS;
    return (a->roles & meaning) == (b->roles & meaning) && a->hash == b->hash &&
           a->pixels.width == b->pixels.width && a->pixels.height == b->pixels.height &&
           memcmp(a->pixels.rgba, b->pixels.rgba, pixel_bytes(&a->pixels)) == 0;
}

static void shrink_if_uniform(mu_arena *arena, mu_image_source *source) {
    uint8_t *rgba = source->pixels.rgba;
    if (memcmp(rgba, rgba + 4, pixel_bytes(&source->pixels) - 4) == 0) {
        source->pixels = (mu_pixels){1, 1, MU_COPY(arena, uint8_t, rgba, 4)};
        source->encoded = (mu_bytes){0};
        mu_arena_release(arena, rgba);
    }
}

static bool add_source(const mu_bake_input *input, mu_baked_images *images, int32_t index, uint32_t role) {
    const mu_image *image = &input->model->images.items[index];
    mu_image_source source = {image->name, .encoded = image->encoded, .roles = role};
    if (!mu_image_decode(input->job, input->arena, image->encoded, &source.pixels)) {
        return MU_JOB_FAIL(input->job, input->job->error.status, "%s: image %d '%s': %s", input->model->path,
                           index, image->name, input->job->error.message);
    }
    if (!source.pixels.rgba) {
        if (image->encoded.size > 0) { // the reader has warned of a missing one
            mu_warn(input->job, "%s: left out image %d '%s', which cannot be decoded; save it as PNG or JPEG",
                    input->model->path, index, image->name);
        }
        images->numbers[index] = UNREADABLE;
        images->any_left_out = true;
        return true;
    }
    shrink_if_uniform(input->arena, &source);
    if (!mu_job_check(input->job, input->arena)) {
        return false;
    }
    source.hash = mu_hash_words(0, source.pixels.rgba, pixel_bytes(&source.pixels));
    uint32_t number = 0;
    while (number < images->sources.count && !is_same_image(&images->sources.items[number], &source)) {
        number++;
    }
    images->numbers[index] = number;
    if (number < images->sources.count) {
        mu_arena_release(input->arena, source.pixels.rgba);
        return true;
    }
    return MU_LIST_PUSH(input->arena, &images->sources, source) || mu_fail_memory(&input->job->error);
}

bool mu_baked_images_add(const mu_bake_input *input, mu_baked_images *images, int32_t index, uint32_t role,
                         uint32_t *number) {
    if (images->numbers[index] == MUSTER_NONE && !add_source(input, images, index, role)) {
        return false;
    }
    *number = images->numbers[index] == UNREADABLE ? MUSTER_NONE : images->numbers[index];
    if (*number != MUSTER_NONE) {
        images->sources.items[*number].roles |= role;
    }
    return true;
}

// The source's own bytes serve if every host can decode them.
static bool encode(muster_job *job, mu_arena *scratch, const mu_image_source *source, mu_file_image *stored,
                   mu_bytes *bytes) {
    mu_image_header header = mu_image_read_header(source->encoded.data, source->encoded.size);
    bool is_kept = header.width == stored->width && header.height == stored->height;
    *bytes = source->encoded;
    bool done = is_kept || mu_image_encode_png(job, scratch, &source->pixels, bytes);
    stored->encoding = is_kept ? header.encoding : MUSTER_IMAGE_PNG;
    stored->size = (uint32_t)bytes->size;
    return done;
}

static bool is_opaque(const mu_pixels *pixels) {
    uint8_t all = UINT8_MAX;
    for (size_t i = 3; i < pixel_bytes(pixels); i += 4) {
        all &= pixels->rgba[i];
    }
    return all == UINT8_MAX;
}

// A block's colours lie on one line, so weights that meet in it would leak into each other.
static bool has_neighbouring_weights(const mu_pixels *pixels) {
    for (uint32_t y = 0; y < pixels->height; y += MU_BC_SIDE) {
        for (uint32_t x = 0; x < pixels->width; x += MU_BC_SIDE) {
            uint8_t used[3] = {0};
            for (uint32_t i = 0; i < 3 * MU_BC_SIDE * MU_BC_SIDE; i++) {
                size_t column = MU_MIN(x + i / 3 % MU_BC_SIDE, pixels->width - 1);
                size_t row = MU_MIN(y + i / 3 / MU_BC_SIDE, pixels->height - 1);
                used[i % 3] |= pixels->rgba[4 * (row * pixels->width + column) + i % 3];
            }
            if ((used[0] != 0) + (used[1] != 0) + (used[2] != 0) > 1) {
                return true;
            }
        }
    }
    return false;
}

static muster_image_encoding choose_blocks(const mu_image_source *source) {
    const mu_pixels *pixels = &source->pixels;
    bool would_blur =
        source->roles & MU_IMAGE_UNFILTERED && (pixels->width | pixels->height) % MU_BC_SIDE != 0;
    if (would_blur || pixels->width * pixels->height <= MOST_LEFT_UNCOMPRESSED ||
        (source->roles & MU_IMAGE_WEIGHTS && has_neighbouring_weights(pixels))) {
        return MUSTER_IMAGE_RGBA;
    }
    uint32_t roles = source->roles & ~(uint32_t)MU_IMAGE_UNFILTERED;
    if (roles == MU_IMAGE_NORMALS || roles == MU_IMAGE_OCCLUSION) {
        return roles == MU_IMAGE_NORMALS ? MUSTER_IMAGE_BC5 : MUSTER_IMAGE_BC4;
    }
    return roles & MU_IMAGE_ALPHA && !is_opaque(pixels) ? MUSTER_IMAGE_BC3 : MUSTER_IMAGE_BC1;
}

static bool compress(muster_job *job, mu_arena *scratch, const mu_image_source *source, mu_file_image *stored,
                     mu_bytes *bytes) {
    muster_image_encoding encoding = choose_blocks(source);
    if (encoding == MUSTER_IMAGE_RGBA) {
        return true;
    }
    mu_pixel_meaning meaning = encoding == MUSTER_IMAGE_BC5         ? MU_PIXELS_NORMALS
                               : !(source->roles & MU_IMAGE_COLOUR) ? MU_PIXELS_LINEAR
                               : encoding == MUSTER_IMAGE_BC3       ? MU_PIXELS_SRGB_WITH_OPACITY
                                                                    : MU_PIXELS_SRGB;
    stored->encoding = encoding;
    stored->width = MU_BC_SIDE * mu_bc_block_count(stored->width);
    stored->height = MU_BC_SIDE * mu_bc_block_count(stored->height);
    return mu_image_compress(job, scratch, &source->pixels, meaning, encoding, bytes);
}

bool mu_baked_images_store(const mu_bake_input *input, mu_baked_images *images,
                           muster_texture_storage storage, mu_section_writer *writer) {
    images->stored = MU_NEW(input->arena, mu_file_image, images->sources.count);
    bool done = mu_job_check(input->job, input->arena);
    for (size_t i = 0; done && i < images->sources.count; i++) {
        mu_image_source *source = &images->sources.items[i];
        mu_file_image *stored = &images->stored[i];
        *stored = (mu_file_image){mu_sections_add_text(writer, source->name), source->pixels.width,
                                  .height = source->pixels.height};
        mu_bytes bytes = {source->pixels.rgba, pixel_bytes(&source->pixels)};
        mu_arena scratch = mu_job_arena(input->job);
        if (storage == MUSTER_TEXTURES_ENCODED && stored->width * stored->height > 1) {
            done = encode(input->job, &scratch, source, stored, &bytes);
        } else if (storage == MUSTER_TEXTURES_BC) {
            done = compress(input->job, &scratch, source, stored, &bytes);
        }
        stored->data = done ? mu_sections_add_data(writer, bytes.data, bytes.size) : MUSTER_NONE;
        mu_arena_clear(&scratch);
        mu_arena_release(input->arena, source->pixels.rgba);
        source->pixels.rgba = NULL;
    }
    return done && mu_job_check(input->job, input->arena);
}
