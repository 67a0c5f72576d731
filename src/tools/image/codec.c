#include "tools/image/codec.h"

#ifdef MU_HAVE_STB
#include <stb_image.h>
#include <stb_image_write.h>

#ifdef MU_HAVE_WEBP
#include <webp/decode.h>

static bool decode_webp(muster_job *job, mu_arena *arena, mu_bytes encoded, int width, int height,
                        mu_pixels *pixels) {
    size_t size = 4 * (size_t)width * (size_t)height;
    uint8_t *rgba = MU_NEW(arena, uint8_t, size);
    if (rgba && WebPDecodeRGBAInto(encoded.data, encoded.size, rgba, size, 4 * width)) {
        *pixels = (mu_pixels){(uint32_t)width, (uint32_t)height, rgba};
    }
    return mu_job_check(job, arena);
}
#endif

bool mu_image_decode(muster_job *job, mu_arena *arena, mu_bytes encoded, mu_pixels *pixels) {
    *pixels = (mu_pixels){0};
    int width = 0;
    int height = 0;
#ifdef MU_HAVE_WEBP
    if (encoded.size > 0 && WebPGetInfo(encoded.data, encoded.size, &width, &height)) {
        return decode_webp(job, arena, encoded, width, height, pixels);
    }
#endif
    int channels = 0;
    int size = encoded.size > INT32_MAX ? 0 : (int)encoded.size;
    bool readable = size > 0 && stbi_info_from_memory(encoded.data, size, &width, &height, &channels);
    if (!readable || width > MU_MAX_IMAGE_SIDE || height > MU_MAX_IMAGE_SIDE) {
        return true;
    }
    uint8_t *decoded = stbi_load_from_memory(encoded.data, size, &width, &height, &channels, 4);
    if (!decoded) {
        return true;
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
