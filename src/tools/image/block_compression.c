#include "tools/image/block_compression.h"

#ifdef MU_HAVE_STB
#include "base/math.h"

#include <stb_dxt.h>
#include <string.h>

// A mip level may end inside a block, whose other pixels then repeat its edge.
static void compress_block(const mu_pixels *mip, uint32_t left, uint32_t top, muster_image_encoding encoding,
                           uint8_t *block) {
    size_t channels = encoding == MUSTER_IMAGE_BC4 ? 1 : encoding == MUSTER_IMAGE_BC5 ? 2 : 4;
    uint8_t pixels[4 * MU_BC_SIDE * MU_BC_SIDE];
    for (uint32_t i = 0; i < MU_BC_SIDE * MU_BC_SIDE; i++) {
        size_t x = MU_MIN(left + i % MU_BC_SIDE, mip->width - 1);
        size_t y = MU_MIN(top + i / MU_BC_SIDE, mip->height - 1);
        memcpy(pixels + channels * i, mip->rgba + 4 * (y * mip->width + x), channels);
        if (encoding == MUSTER_IMAGE_BC1) {
            pixels[4 * i + 3] = UINT8_MAX; // stb_dxt finds blocks of one colour by all four bytes
        }
    }
    if (encoding == MUSTER_IMAGE_BC4) {
        stb_compress_bc4_block(block, pixels);
    } else if (encoding == MUSTER_IMAGE_BC5) {
        stb_compress_bc5_block(block, pixels);
    } else {
        stb_compress_dxt_block(block, pixels, encoding == MUSTER_IMAGE_BC3, STB_DXT_HIGHQUAL);
    }
}

// Returns where the next level goes.
static uint8_t *compress_mip(const mu_pixels *mip, muster_image_encoding encoding, uint8_t *block) {
    for (uint32_t top = 0; top < mip->height; top += MU_BC_SIDE) {
        for (uint32_t left = 0; left < mip->width; left += MU_BC_SIDE) {
            compress_block(mip, left, top, encoding, block);
            block += mu_bc_block_size(encoding);
        }
    }
    return block;
}

bool mu_image_compress(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_pixel_meaning meaning,
                       muster_image_encoding encoding, mu_bytes *blocks) {
    uint32_t width = MU_BC_SIDE * mu_bc_block_count(pixels->width);
    uint32_t height = MU_BC_SIDE * mu_bc_block_count(pixels->height);
    uint32_t mip_count;
    size_t size = mu_image_layout(encoding, width, height, &mip_count);
    uint8_t *next = MU_NEW(arena, uint8_t, size);
    *blocks = (mu_bytes){next, size};
    mu_pixels mip = *pixels;
    for (uint32_t level = 0; !arena->failed && level < mip_count; level++) {
        // BC5 drops z, so even the top level's normals need unit length.
        if (width != mip.width || height != mip.height || meaning == MU_PIXELS_NORMALS) {
            mip = mu_image_resize(arena, &mip, meaning, width, height);
        }
        next = mip.rgba ? compress_mip(&mip, encoding, next) : NULL;
        width = mu_next_mip_side(width);
        height = mu_next_mip_side(height);
    }
    return mu_job_check(job, arena);
}
#else
bool mu_image_compress(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_pixel_meaning meaning,
                       muster_image_encoding encoding, mu_bytes *blocks) {
    (void)arena;
    (void)pixels;
    (void)meaning;
    (void)encoding;
    (void)blocks;
    return MU_JOB_FAIL(job, MUSTER_ERROR_UNSUPPORTED,
                       "this build cannot compress images; install stb and build again");
}
#endif
