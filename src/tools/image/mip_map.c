#include "tools/image/mip_map.h"

static int16_t *texel_at(const mu_mip *mip, int32_t x, int32_t y) {
    return mip->texels + 4 * ((size_t)(y + 1) * (size_t)(mip->width + 2) + (size_t)(x + 1));
}

static bool allocate(mu_arena *arena, mu_mip *mip, uint32_t width, uint32_t height) {
    *mip = (mu_mip){(int32_t)width, (int32_t)height,
                    MU_NEW(arena, int16_t, 4 * (size_t)(width + 2) * (height + 2))};
    return mip->texels != NULL;
}

static void fill_border(const mu_mip_map *map, const mu_mip *mip) {
    const size_t texel_bytes = 4 * sizeof *mip->texels;
    int32_t left = map->wrap[0] == MU_TEXTURE_REPEAT ? mip->width - 1 : 0;
    int32_t top = map->wrap[1] == MU_TEXTURE_REPEAT ? mip->height - 1 : 0;
    for (int32_t y = 0; y < mip->height; y++) {
        memcpy(texel_at(mip, -1, y), texel_at(mip, left, y), texel_bytes);
        memcpy(texel_at(mip, mip->width, y), texel_at(mip, mip->width - 1 - left, y), texel_bytes);
    }
    size_t row_bytes = texel_bytes * (size_t)(mip->width + 2);
    memcpy(texel_at(mip, -1, -1), texel_at(mip, -1, top), row_bytes);
    memcpy(texel_at(mip, -1, mip->height), texel_at(mip, -1, mip->height - 1 - top), row_bytes);
}

// The range of `total` texels that one of `count` stands for.
static void box_range(int32_t index, int32_t count, uint32_t total, uint32_t range[2]) {
    range[0] = (uint32_t)((uint64_t)index * total / (uint32_t)count);
    range[1] = (uint32_t)((uint64_t)(index + 1) * total / (uint32_t)count);
}

static void decode_texel(const mu_texture_sampler *sampler, const mu_mip *mip, int32_t x, int32_t y) {
    const mu_pixels *pixels = &sampler->pixels;
    uint32_t columns[2];
    uint32_t rows[2];
    box_range(x, mip->width, pixels->width, columns);
    box_range(y, mip->height, pixels->height, rows);
    float sum[4] = {0};
    for (size_t row = rows[0]; row < rows[1]; row++) {
        for (size_t column = columns[0]; column < columns[1]; column++) {
            const uint8_t *pixel = pixels->rgba + 4 * (row * pixels->width + column);
            for (int channel = 0; channel < 3; channel++) {
                sum[channel] += sampler->decode[pixel[channel]];
            }
            sum[3] += (float)pixel[3] * (1.0F / 255);
        }
    }
    float scale = MU_TEXEL_ONE / (float)((rows[1] - rows[0]) * (columns[1] - columns[0]));
    for (int channel = 0; channel < 4; channel++) {
        texel_at(mip, x, y)[channel] = (int16_t)MU_MIN(sum[channel] * scale + 0.5F, MU_TEXEL_ONE);
    }
}

// The border serves where the finer level has an odd side.
static void halve_texel(const mu_mip *finer, const mu_mip *mip, int32_t x, int32_t y) {
    const int16_t *upper = texel_at(finer, 2 * x, 2 * y);
    const int16_t *lower = texel_at(finer, 2 * x, 2 * y + 1);
    for (int channel = 0; channel < 4; channel++) {
        texel_at(mip, x, y)[channel] =
            (int16_t)((upper[channel] + upper[4 + channel] + lower[channel] + lower[4 + channel] + 2) / 4);
    }
}

bool mu_mip_map_init(mu_mip_map *map, mu_arena *arena, const mu_texture_sampler *sampler) {
    *map = (mu_mip_map){.wrap = {sampler->wrap[0], sampler->wrap[1]}, .nearest = sampler->nearest};
    uint32_t width = sampler->pixels.width;
    uint32_t height = sampler->pixels.height;
    for (;; width = (width + 1) / 2, height = (height + 1) / 2) {
        if (MU_MAX(width, height) > MU_LARGEST_MIP) {
            continue;
        }
        mu_mip *mip = &map->mips[map->mip_count++];
        if (!allocate(arena, mip, width, height)) {
            return false;
        }
        for (int32_t y = 0; y < mip->height; y++) {
            for (int32_t x = 0; x < mip->width; x++) {
                mip == map->mips ? decode_texel(sampler, mip, x, y) : halve_texel(mip - 1, mip, x, y);
            }
        }
        fill_border(map, mip);
        if (width == 1 && height == 1) {
            return true;
        }
    }
}
