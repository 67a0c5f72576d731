// A texture in linear light with its mip levels, for drawing and baking.
#ifndef MU_TOOLS_IMAGE_MIP_MAP_H
#define MU_TOOLS_IMAGE_MIP_MAP_H

#include "base/math.h"
#include "base/memory.h"
#include "base/simd/simd.h"
#include "tools/image/sampler.h"

#define MU_LARGEST_MIP 1024 // texels a side; pictures are small, so finer levels are left out
#define MU_MAX_MIPS 11
#define MU_TEXEL_ONE 32767.0F

// Four values per texel. A border of one texel all round holds what the wrap mode gives there, so that a
// lookup is two loads.
typedef struct mu_mip {
    int32_t width;
    int32_t height;
    int16_t *texels;
} mu_mip;

typedef struct mu_mip_map {
    mu_mip mips[MU_MAX_MIPS];
    uint32_t mip_count;
    mu_texture_wrap wrap[2];
    bool nearest;
} mu_mip_map;

// Where a lookup falls: the first of its four texels, counted with the border, and the second pair's shares.
typedef struct mu_texel_footprint {
    size_t first;
    float across, down;
} mu_texel_footprint;

// False if memory ran out.
bool mu_mip_map_init(mu_mip_map *map, mu_arena *arena, const mu_texture_sampler *sampler);

// The level whose texels are nearest in size to a sample that covers `area` of the texture.
static inline const mu_mip *mu_mip_for_area(const mu_mip_map *map, float area) {
    const mu_mip *mip = map->mips;
    while (mip + 1 < map->mips + map->mip_count && area * (float)(mip->width * mip->height) > 2) {
        mip++;
    }
    return mip;
}

// Brings a texture coordinate within 0 to 1.
MU_INLINE float mu_wrap_coordinate(float coordinate, mu_texture_wrap wrap) {
    if (coordinate >= 0 && coordinate <= 1) {
        return coordinate;
    }
    float period = wrap == MU_TEXTURE_MIRROR ? 2.0F : 1.0F;
    float inside = wrap == MU_TEXTURE_CLAMP ? coordinate : coordinate - period * floorf(coordinate / period);
    inside = wrap == MU_TEXTURE_MIRROR && inside > 1 ? 2 - inside : inside;
    return inside > 0 ? MU_MIN(inside, 1) : 0;
}

MU_INLINE mu_texel_footprint mu_mip_footprint(const mu_mip_map *map, const mu_mip *mip, float u, float v) {
    float x = mu_wrap_coordinate(u, map->wrap[0]) * (float)mip->width + 0.5F;
    float y = mu_wrap_coordinate(v, map->wrap[1]) * (float)mip->height + 0.5F;
    int32_t column = (int32_t)x;
    int32_t row = (int32_t)y;
    mu_texel_footprint footprint = {(size_t)row * (size_t)(mip->width + 2) + (size_t)column,
                                    x - (float)column, y - (float)row};
    if (map->nearest) {
        footprint.across = footprint.across < 0.5F ? 0 : 1;
        footprint.down = footprint.down < 0.5F ? 0 : 1;
    }
    return footprint;
}

// Writes linear RGBA.
MU_INLINE void mu_mip_sample(const mu_mip_map *map, const mu_mip *mip, float u, float v, float rgba[4]) {
    mu_texel_footprint at = mu_mip_footprint(map, mip, u, v);
    mu_f8 upper = mu_f8_from_int16(mip->texels + 4 * at.first);
    mu_f8 lower = mu_f8_from_int16(mip->texels + 4 * (at.first + (size_t)mip->width + 2));
    mu_f8 mixed = mu_f8_madd(mu_f8_sub(lower, upper), mu_f8_splat(at.down), upper);
    float pair[MU_LANES];
    mu_f8_store(pair, mu_f8_mul(mixed, mu_f8_splat(1 / MU_TEXEL_ONE)));
    for (int channel = 0; channel < 4; channel++) {
        rgba[channel] = pair[channel] + at.across * (pair[4 + channel] - pair[channel]);
    }
}

#endif
