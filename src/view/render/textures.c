#include "view/render/textures.h"

#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>

#define LAST_MIP 4 // smaller ones would mix the parts of an atlas

static void upload_pixels(const muster_image *image, const uint8_t *pixels, bool srgb) {
    glTexImage2D(GL_TEXTURE_2D, 0, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, (GLsizei)image->width,
                 (GLsizei)image->height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
}

static void upload_file(const muster_image *image, bool srgb) {
    int width = 0;
    int height = 0;
    int channels;
    uint8_t *pixels = image->size > INT_MAX ? NULL
                                            : stbi_load_from_memory(image->data, (int)image->size, &width,
                                                                    &height, &channels, 4);
    if (!pixels || (uint32_t)width != image->width || (uint32_t)height != image->height) {
        give_up("the asset's image '%s' cannot be decoded; bake it again", image->name);
    }
    upload_pixels(image, pixels, srgb);
    stbi_image_free(pixels);
}

static GLenum block_format(muster_image_encoding encoding, bool srgb) {
    if (encoding == MUSTER_IMAGE_BC4 || encoding == MUSTER_IMAGE_BC5) {
        return encoding == MUSTER_IMAGE_BC4 ? GL_COMPRESSED_RED_RGTC1 : GL_COMPRESSED_RG_RGTC2;
    }
    if (!epoxy_has_gl_extension("GL_EXT_texture_compression_s3tc")) {
        give_up("this GPU cannot read BC textures; bake with --textures encoded");
    }
    if (encoding == MUSTER_IMAGE_BC1) {
        return srgb ? GL_COMPRESSED_SRGB_S3TC_DXT1_EXT : GL_COMPRESSED_RGB_S3TC_DXT1_EXT;
    }
    return srgb ? GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT : GL_COMPRESSED_RGBA_S3TC_DXT5_EXT;
}

static void upload_blocks(const muster_image *image, bool srgb) {
    GLenum format = block_format(image->encoding, srgb);
    GLsizei block_size = image->encoding == MUSTER_IMAGE_BC1 || image->encoding == MUSTER_IMAGE_BC4 ? 8 : 16;
    const uint8_t *blocks = image->data;
    for (uint32_t mip = 0; mip < image->mip_count && mip <= LAST_MIP; mip++) {
        GLsizei width = image->width >> mip ? (GLsizei)(image->width >> mip) : 1;
        GLsizei height = image->height >> mip ? (GLsizei)(image->height >> mip) : 1;
        GLsizei size = (width + 3) / 4 * ((height + 3) / 4) * block_size;
        glCompressedTexImage2D(GL_TEXTURE_2D, (GLint)mip, format, width, height, 0, size, blocks);
        blocks += size;
    }
}

static GLuint upload_image(const muster_image *image, bool srgb) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, LAST_MIP);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    if (image->encoding == MUSTER_IMAGE_RGBA) {
        upload_pixels(image, image->pixels, srgb);
    } else if (image->encoding == MUSTER_IMAGE_PNG || image->encoding == MUSTER_IMAGE_JPEG) {
        upload_file(image, srgb);
    } else {
        upload_blocks(image, srgb);
    }
    return texture;
}

void textures_bind(texture_cache *cache, const muster_world *world, const muster_texture *texture,
                   bool srgb) {
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    const muster_image white = {.width = 1, .height = 1, .pixels = (const uint8_t[]){255, 255, 255, 255}};
    uint64_t id = texture->image ? muster_get_image_id(world, texture->image) : 0;
    size_t i = 0;
    while (i < cache->count && (cache->images[i].source != texture->image || cache->images[i].id != id ||
                                cache->images[i].srgb != srgb)) {
        i++;
    }
    if (i == cache->count) {
        cache->images = reserve(cache->images, &cache->capacity, ++cache->count, sizeof(gpu_image));
        cache->images[i] = (gpu_image){texture->image, id, srgb,
                                       upload_image(texture->image ? texture->image : &white, srgb)};
    }
    glBindTexture(GL_TEXTURE_2D, cache->images[i].texture);
    if (texture->image) {
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[texture->wrap[0]]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[texture->wrap[1]]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, texture->nearest ? GL_NEAREST : GL_LINEAR);
    }
}

void textures_retire(texture_cache *cache, uint64_t first_id, uint32_t count) {
    for (size_t i = cache->count; i-- > 0;) {
        if (cache->images[i].id - first_id < count) {
            glDeleteTextures(1, &cache->images[i].texture);
            cache->images[i] = cache->images[--cache->count];
        }
    }
}

void textures_clear(texture_cache *cache) {
    for (size_t i = 0; i < cache->count; i++) {
        glDeleteTextures(1, &cache->images[i].texture);
    }
    free(cache->images);
    *cache = (texture_cache){0};
}
