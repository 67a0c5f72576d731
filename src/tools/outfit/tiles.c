#include "tools/outfit/tiles.h"

#include "tools/image/colour.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

#define SMALLEST_TILE 8 // texels; any smaller, the gutter takes nearly all the room
#define SMALL_TILE 32
#define WIDTH_STEP 16 // between the atlas widths that are tried
#define ROWS_PER_TASK 16
#define MOST_SAMPLES 16 // along each side of a texel
#define EXTENT_ROUNDING                                                                                      \
    0.01F // of a source texel, so that a copy at full size takes one sample and stays sharp

static uint32_t with_gutter(uint32_t side) {
    return (side + MU_ATLAS_GUTTER - 1) / MU_ATLAS_GUTTER * MU_ATLAS_GUTTER + 2 * MU_ATLAS_GUTTER;
}

static int tallest_first(const void *a, const void *b) {
    const mu_tile *first = *(mu_tile *const *)a;
    const mu_tile *second = *(mu_tile *const *)b;
    if (first->size[1] != second->size[1]) {
        return MU_COMPARE(second->size[1], first->size[1]);
    }
    return MU_COMPARE(first, second);
}

// Lays the tiles on shelves, and returns their height in all; UINT32_MAX if one is too wide.
static uint32_t shelve(mu_tile **order, size_t count, uint32_t width) {
    uint32_t x = 0;
    uint32_t top = 0;
    uint32_t bottom = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t across = with_gutter(order[i]->size[0]);
        if (across > width) {
            return UINT32_MAX;
        }
        if (x + across > width) {
            x = 0;
            top = bottom;
        }
        order[i]->origin[0] = x + MU_ATLAS_GUTTER;
        order[i]->origin[1] = top + MU_ATLAS_GUTTER;
        x += across;
        bottom = MU_MAX(bottom, top + with_gutter(order[i]->size[1]));
    }
    return bottom;
}

static bool pack_tightly(mu_tile **order, size_t count, uint32_t largest_side, uint32_t size[2]) {
    uint64_t area = 0;
    for (size_t i = 0; i < count; i++) {
        area += (uint64_t)with_gutter(order[i]->size[0]) * with_gutter(order[i]->size[1]);
    }
    if (area > (uint64_t)largest_side * largest_side) {
        return false;
    }
    qsort(order, count, sizeof *order, tallest_first);
    uint64_t least = UINT64_MAX;
    for (uint32_t width = WIDTH_STEP; width <= largest_side; width += WIDTH_STEP) {
        uint32_t height = shelve(order, count, width);
        if (height <= largest_side && (uint64_t)width * height < least) {
            least = (uint64_t)width * height;
            size[0] = width;
            size[1] = height;
        }
    }
    return least != UINT64_MAX && shelve(order, count, size[0]) == size[1];
}

static double density_of(const mu_tile *tile) {
    return (double)tile->size[0] * tile->size[1] / MU_MAX(tile->importance, 1e-12);
}

// The tile to halve next, or NULL if none can be. Halving a small one frees next to no room, so those go
// last.
static mu_tile *find_densest(mu_tile *tiles, size_t count) {
    mu_tile *densest = NULL;
    double most = -1;
    for (mu_tile *tile = tiles; tile < tiles + count; tile++) {
        uint32_t side = MU_MAX(tile->size[0], tile->size[1]);
        double density = side > SMALL_TILE ? density_of(tile) : side * 1e-12;
        if (side > SMALLEST_TILE && density >= most) {
            densest = tile;
            most = density;
        }
    }
    return densest;
}

static mu_tile *find_sparsest(mu_tile *tiles, size_t count) {
    mu_tile *sparsest = NULL;
    for (mu_tile *tile = tiles; tile < tiles + count; tile++) {
        sparsest =
            !tile->is_settled && (!sparsest || density_of(tile) < density_of(sparsest)) ? tile : sparsest;
    }
    return sparsest;
}

static void set_halvings(mu_tile *tile, uint32_t halvings) {
    tile->halvings = halvings;
    for (int axis = 0; axis < 2; axis++) {
        tile->size[axis] = (tile->full_size[axis] + (1U << halvings) - 1) >> halvings;
    }
}

// Shelves can fail for one large tile, while smaller ones are halved in vain. This gives those their size
// back.
static void regrow(mu_tile *tiles, size_t count, mu_tile **order, uint32_t largest_side, uint32_t size[2]) {
    for (mu_tile *tile = tiles; tile < tiles + count; tile++) {
        tile->is_settled = tile->halvings == 0;
    }
    for (mu_tile *tile; (tile = find_sparsest(tiles, count));) {
        set_halvings(tile, tile->halvings - 1);
        bool fits = pack_tightly(order, count, largest_side, size);
        set_halvings(tile, tile->halvings + !fits);
        tile->is_settled = !fits || tile->halvings == 0;
    }
    (void)pack_tightly(order, count, largest_side, size);
}

bool mu_tiles_pack(mu_tile *tiles, size_t count, mu_tile **order, uint32_t largest_side, uint32_t size[2],
                   bool *shrunk) {
    for (size_t i = 0; i < count; i++) {
        order[i] = &tiles[i];
        memcpy(tiles[i].full_size, tiles[i].size, sizeof tiles[i].size);
    }
    while (!pack_tightly(order, count, largest_side, size)) {
        mu_tile *densest = find_densest(tiles, count);
        if (!densest) {
            return false;
        }
        set_halvings(densest, densest->halvings + 1);
        *shrunk = true;
    }
    regrow(tiles, count, order, largest_side, size);
    return true;
}

static void apply_factors(const mu_tile_source *source, mu_material_map map, float value[4]) {
    const float *factors = source->factors;
    if (map == MU_MAP_NORMAL && factors[0] != 1) {
        mu_vec3 normal =
            mu_v3((2 * value[0] - 1) * factors[0], (2 * value[1] - 1) * factors[0], 2 * value[2] - 1);
        normal = mu_normalize(normal);
        value[0] = (normal.x + 1) / 2;
        value[1] = (normal.y + 1) / 2;
        value[2] = (normal.z + 1) / 2;
    } else if (map == MU_MAP_OCCLUSION) {
        value[0] = 1 + factors[0] * (value[0] - 1);
    } else if (map != MU_MAP_NORMAL && map != MU_MAP_DYE_MASK) {
        for (int i = 0; i < 3; i++) {
            value[i] *= factors[i];
        }
    }
}

void mu_tile_flat_value(const mu_tile_source *source, mu_material_map map, float value[4]) {
    for (int i = 0; i < 4; i++) {
        value[i] = map == MU_MAP_DYE_MASK ? 0 : map == MU_MAP_NORMAL && i < 2 ? 0.5F : 1;
    }
    apply_factors(source, map, value);
}

typedef struct painting {
    const mu_tile *tile;
    mu_material_map map;
    bool srgb;
    float decode[256];
    mu_texture_sampler sampler; // of the tile's source
    mu_pixels *atlas;
} painting;

// The mean of the source over one texel of the tile, which may lie in the gutter.
static void sample_texel(const painting *paint, const int32_t texel[2], float value[4]) {
    const mu_tile *tile = paint->tile;
    const mu_tile_source *source = &tile->sources[paint->map];
    const double sides[2] = {source->pixels.width, source->pixels.height};
    double start[2];
    double step[2];
    int counts[2];
    for (int axis = 0; axis < 2; axis++) {
        double extent = ((double)tile->uv_high[axis] - tile->uv_low[axis]) * sides[axis] / tile->size[axis];
        counts[axis] = (int)mu_clamp(ceilf((float)extent - EXTENT_ROUNDING), 1, MOST_SAMPLES);
        step[axis] = extent / counts[axis];
        start[axis] = tile->uv_low[axis] * sides[axis] + texel[axis] * extent + step[axis] / 2;
    }
    memset(value, 0, 4 * sizeof *value);
    for (int y = 0; y < counts[1]; y++) {
        for (int x = 0; x < counts[0]; x++) {
            mu_texture_accumulate(&paint->sampler, start[0] + x * step[0], start[1] + y * step[1],
                                  1 / (float)(counts[0] * counts[1]), value);
        }
    }
    apply_factors(source, paint->map, value);
}

static void paint_rows(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const painting *paint = context;
    const mu_tile *tile = paint->tile;
    const mu_tile_source *source = &tile->sources[paint->map];
    (void)worker;
    for (uint32_t row = begin; row < end; row++) {
        size_t first = (size_t)(tile->origin[1] - MU_ATLAS_GUTTER + row) * paint->atlas->width +
                       tile->origin[0] - MU_ATLAS_GUTTER;
        for (uint32_t column = 0; column < with_gutter(tile->size[0]); column++) {
            float value[4];
            if (paint->sampler.pixels.rgba) {
                sample_texel(paint,
                             (int32_t[2]){(int32_t)column - MU_ATLAS_GUTTER, (int32_t)row - MU_ATLAS_GUTTER},
                             value);
            } else {
                mu_tile_flat_value(source, paint->map, value);
            }
            uint8_t *to = paint->atlas->rgba + 4 * (first + column);
            for (int i = 0; i < (paint->map == MU_MAP_DYE_MASK ? 4 : 3); i++) {
                to[i] = mu_byte_from_level(paint->srgb ? mu_srgb_from_linear(value[i]) : value[i]);
            }
        }
    }
}

bool mu_tiles_paint(muster_job *job, const mu_tile *tiles, size_t count, mu_material_map map,
                    mu_pixels *atlas) {
    painting paint = {
        .map = map, .srgb = map == MU_MAP_BASE_COLOUR || map == MU_MAP_EMISSIVE, .atlas = atlas};
    mu_decode_table(paint.srgb, paint.decode);
    memset(atlas->rgba, map == MU_MAP_DYE_MASK ? 0 : UINT8_MAX, 4 * (size_t)atlas->width * atlas->height);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        const mu_tile_source *source = &tiles[i].sources[map];
        mu_arena scratch = mu_job_arena(job);
        paint.tile = &tiles[i];
        paint.sampler = (mu_texture_sampler){
            source->pixels, {source->wrap[0], source->wrap[1]}, source->nearest, paint.decode};
        done = source->pixels.rgba || source->pixels.width == 0 ||
               mu_image_decode(job, &scratch, source->encoded, &paint.sampler.pixels);
        if (done) {
            mu_parallel_for(job->tasks, with_gutter(tiles[i].size[1]), ROWS_PER_TASK, paint_rows, &paint);
        }
        mu_arena_clear(&scratch);
    }
    return done;
}
