#include "tools/io/common/corners.h"

#include "base/hash.h"
#include "tools/support/buffer.h"

#include <string.h>

uint32_t mu_weld_corners(mu_arena *scratch, void *corners, uint32_t count, size_t size, uint32_t *indices) {
    uint8_t *rows = corners;
    mu_hash_map vertices = {0};
    for (size_t i = 0; i < count && !scratch->failed; i++) {
        const uint8_t *corner = rows + i * size;
        uint64_t hash = mu_bytes_hash(0, (mu_bytes){corner, size});
        mu_hash_cursor cursor = mu_hash_map_find(&vertices, hash);
        bool found = false;
        while (!found && mu_hash_cursor_next(&cursor, &indices[i])) {
            found = memcmp(rows + indices[i] * size, corner, size) == 0;
        }
        if (!found) {
            indices[i] = vertices.count;
            memmove(rows + vertices.count * size, corner, size);
            (void)mu_hash_map_add(scratch, &vertices, hash, vertices.count);
        }
    }
    mu_arena_release(scratch, vertices.slots);
    return vertices.count;
}
