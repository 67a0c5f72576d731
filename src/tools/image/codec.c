#include "tools/image/codec.h"

#ifdef MU_HAVE_STB
#include "base/math.h"
#include "runtime/asset/image_layout.h"

#include <errno.h>
#include <stb_image.h>
#include <stb_image_write.h>

#ifdef MU_HAVE_WEBP
#include <webp/decode.h>

static bool decode_webp(muster_job *job, mu_arena *arena, mu_bytes encoded, int width, int height,
                        mu_pixels *pixels) {
    size_t size = 4 * (size_t)width * (size_t)height;
    uint8_t *rgba = MU_NEW(arena, uint8_t, size);
    errno = 0;
    if (rgba && WebPDecodeRGBAInto(encoded.data, encoded.size, rgba, size, 4 * width)) {
        *pixels = (mu_pixels){(uint32_t)width, (uint32_t)height, rgba};
    } else if (errno == ENOMEM) {
        return mu_fail_memory(&job->error);
    }
    return mu_job_check(job, arena);
}
#endif

// Zeros for a format that stb does not know. It takes a vast PNG for one.
static mu_image_header read_size(mu_bytes encoded) {
    mu_image_header header = mu_image_read_header(encoded.data, encoded.size);
    int width = 0;
    int height = 0;
    if (header.width == 0 && encoded.size > 0 && encoded.size <= INT32_MAX &&
        stbi_info_from_memory(encoded.data, (int)encoded.size, &width, &height, &(int){0})) {
        header.width = (uint32_t)width;
        header.height =
            height < 0 ? 0U - (uint32_t)height : (uint32_t)height; // as in a BMP from the top down
    }
    return header;
}

bool mu_image_check_size(mu_bytes encoded, muster_error *error) {
    mu_image_header size = read_size(encoded);
    return MU_MAX(size.width, size.height) <= MU_MAX_IMAGE_SIDE ||
           MU_FAIL(error, MUSTER_ERROR_LIMIT,
                   "an image of %u x %u pixels is past the limit of %d on a side; scale it down", size.width,
                   size.height, MU_MAX_IMAGE_SIDE);
}

bool mu_image_decode(muster_job *job, mu_arena *arena, mu_bytes encoded, mu_pixels *pixels) {
    *pixels = (mu_pixels){0};
    int width = 0;
    int height = 0;
#ifdef MU_HAVE_WEBP
    if (encoded.size > 0 && WebPGetInfo(encoded.data, encoded.size, &width, &height)) {
        return decode_webp(job, arena, encoded, width, height, pixels);
    }
#endif
    if (!mu_image_check_size(encoded, &job->error)) {
        return false;
    }
    if (encoded.size > INT32_MAX || read_size(encoded).width == 0) {
        return true;
    }
    errno = 0;
    uint8_t *decoded = stbi_load_from_memory(encoded.data, (int)encoded.size, &width, &height, &(int){0}, 4);
    if (!decoded) {
        return errno != ENOMEM || mu_fail_memory(&job->error);
    }
    uint8_t *rgba = MU_COPY(arena, uint8_t, decoded, 4 * (size_t)width * (size_t)height);
    stbi_image_free(decoded);
    *pixels = (mu_pixels){(uint32_t)width, (uint32_t)height, rgba};
    return mu_job_check(job, arena);
}

static void append_to_buffer(void *buffer, void *data, int size) {
    mu_buffer_append(buffer, data, (size_t)size);
}

bool mu_image_encode_png(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_bytes *encoded) {
    mu_buffer buffer = mu_buffer_make(arena);
    if (!stbi_write_png_to_func(append_to_buffer, &buffer, (int)pixels->width, (int)pixels->height, 4,
                                pixels->rgba, 0)) {
        return mu_fail_memory(&job->error);
    }
    *encoded = mu_buffer_bytes(&buffer);
    return mu_job_check(job, arena);
}

bool mu_image_encode_jpeg(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_bytes *encoded) {
    const int quality = 91; // the lowest at which stb keeps colour at full resolution
    mu_buffer buffer = mu_buffer_make(arena);
    stbi_write_jpg_to_func(append_to_buffer, &buffer, (int)pixels->width, (int)pixels->height, 4,
                           pixels->rgba, quality);
    *encoded = mu_buffer_bytes(&buffer);
    return mu_job_check(job, arena);
}
#else
bool mu_image_check_size(mu_bytes encoded, muster_error *error) {
    (void)encoded;
    (void)error;
    return true;
}

bool mu_image_decode(muster_job *job, mu_arena *arena, mu_bytes encoded, mu_pixels *pixels) {
    (void)encoded;
    *pixels = (mu_pixels){0};
    return mu_job_check(job, arena);
}

bool mu_image_encode_png(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_bytes *encoded) {
    (void)arena;
    (void)pixels;
    (void)encoded;
    return MU_JOB_FAIL(job, MUSTER_ERROR_UNSUPPORTED,
                       "this build cannot write images; install stb and build again");
}

bool mu_image_encode_jpeg(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_bytes *encoded) {
    return mu_image_encode_png(job, arena, pixels, encoded);
}
#endif
