// What an image's encoding says of its bytes. The runtime decodes nothing.
#ifndef MU_RUNTIME_ASSET_IMAGE_LAYOUT_H
#define MU_RUNTIME_ASSET_IMAGE_LAYOUT_H

#include "muster/asset.h"

#define MU_BC_SIDE 4 // of a block, in pixels

static inline size_t mu_bc_block_size(muster_image_encoding encoding) {
    return encoding == MUSTER_IMAGE_BC1 || encoding == MUSTER_IMAGE_BC4 ? 8 : 16;
}

static inline uint32_t mu_bc_block_count(uint32_t pixels) {
    return (pixels + MU_BC_SIDE - 1) / MU_BC_SIDE;
}

static inline uint32_t mu_next_mip_side(uint32_t side) {
    return side > 1 ? side / 2 : 1;
}

// The bytes of an RGBA or a BC image, with all its mip levels. Its sides are MU_MAX_BAKED_IMAGE_SIDE at most.
size_t mu_image_layout(muster_image_encoding encoding, uint32_t width, uint32_t height, uint32_t *mip_count);

typedef struct mu_image_header {
    muster_image_encoding encoding;
    uint32_t width, height;
} mu_image_header;

// All zero unless the bytes start a PNG or a JPEG file.
mu_image_header mu_image_read_header(const uint8_t *data, size_t size);

#endif
