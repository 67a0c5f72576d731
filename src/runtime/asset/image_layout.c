#include "runtime/asset/image_layout.h"

#include <string.h>

size_t mu_image_layout(muster_image_encoding encoding, uint32_t width, uint32_t height, uint32_t *mip_count) {
    *mip_count = 1;
    if (encoding == MUSTER_IMAGE_RGBA) {
        return 4 * (size_t)width * height;
    }
    size_t blocks = 1; // the last level's
    for (; width > 1 || height > 1; width = mu_next_mip_side(width), height = mu_next_mip_side(height)) {
        blocks += (size_t)mu_bc_block_count(width) * mu_bc_block_count(height);
        ++*mip_count;
    }
    return blocks * mu_bc_block_size(encoding);
}

static uint32_t big_endian(const uint8_t *bytes, int count) {
    uint32_t value = 0;
    for (int i = 0; i < count; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

// A JPEG file is a run of segments, each 0xFF, a marker and a length. The one that starts a frame has the
// size.
static mu_image_header read_jpeg_header(const uint8_t *data, size_t size) {
    for (size_t at = 2; at + 10 <= size && data[at] == 0xFF;) {
        uint8_t marker = data[at + 1];
        if (marker >= 0xC0 && marker <= 0xC2 &&
            data[at + 9] < 4) { // baseline, extended or progressive, and not CMYK
            return (mu_image_header){MUSTER_IMAGE_JPEG, big_endian(data + at + 7, 2),
                                     big_endian(data + at + 5, 2)};
        }
        at += marker == 0xFF ? 1 : 2 + big_endian(data + at + 2, 2); // 0xFF is padding
    }
    return (mu_image_header){0};
}

mu_image_header mu_image_read_header(const uint8_t *data, size_t size) {
    static const char png[] = "\x89PNG\r\n\x1A\n\0\0\0\rIHDR";
    const size_t at = sizeof png - 1;
    if (size >= at + 8 && memcmp(data, png, at) == 0) {
        return (mu_image_header){MUSTER_IMAGE_PNG, big_endian(data + at, 4), big_endian(data + at + 4, 4)};
    }
    return size >= 2 && data[0] == 0xFF && data[1] == 0xD8 ? read_jpeg_header(data, size)
                                                           : (mu_image_header){0};
}
