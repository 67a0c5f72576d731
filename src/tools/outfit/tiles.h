// The tiles of an atlas: one for each material, holding the part of its maps that is used.
#ifndef MU_TOOLS_OUTFIT_TILES_H
#define MU_TOOLS_OUTFIT_TILES_H

#include "base/math.h"
#include "tools/image/codec.h"
#include "tools/image/sampler.h"
#include "tools/outfit/wardrobe.h"

#define MU_ATLAS_GUTTER                                                                                      \
    8 // texels around each tile; tiles start at its multiples, so three mip levels stay clean

typedef struct mu_tile_source {
    mu_pixels pixels; // of no size if there is no image; with no data if it is to be decoded again
    mu_bytes encoded;
    mu_texture_wrap wrap[2];
    bool nearest;
    float factors[4]; // a normal map's scale and an occlusion map's strength are the first
} mu_tile_source;

// Pairs are across, then down.
typedef struct mu_tile {
    mu_tile_source sources[MU_MAP_COUNT];
    float uv_low[2]; // what it shows of the source
    float uv_high[2];
    uint32_t size[2]; // in texels, without the gutter
    uint32_t origin[2];
    float importance; // how many texels it deserves, against the others
    // For the packing.
    uint32_t full_size[2];
    uint32_t halvings;
    bool is_settled;
} mu_tile;

// Places the tiles, halving those with the most texels for their importance until all fit in `largest_side`.
// Sets `shrunk` if it had to. False if even the smallest tiles do not fit. `order` is scratch for `count`
// pointers.
bool mu_tiles_pack(mu_tile *tiles, size_t count, mu_tile **order, uint32_t largest_side, uint32_t size[2],
                   bool *shrunk);

// What a source gives where it has no pixels, with its factors: linear, as in the map's channels.
void mu_tile_flat_value(const mu_tile_source *source, mu_material_map map, float value[4]);

// Fills one map of the atlas, with each source's factors multiplied in.
bool mu_tiles_paint(muster_job *job, const mu_tile *tiles, size_t count, mu_material_map map,
                    mu_pixels *atlas);

#endif
