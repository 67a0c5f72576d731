#include "view/render/frame_buffers.h"

#include <stdlib.h>
#include <string.h>

#define TEXEL_SIZE 16
#define FULL_INSTANCE_SIZE 128 // bytes of a muster_instance that skinning.glsl knows

_Static_assert(sizeof(muster_instance) >= FULL_INSTANCE_SIZE, "skinning.glsl steps by this size");

typedef struct compact_instance {
    muster_matrix transform;
    uint32_t palette, morph_weights, tints, tint;
} compact_instance;

static texel_buffer create_texel_buffer(int unit, GLenum format) {
    texel_buffer made = {0};
    glGenBuffers(1, &made.buffer);
    glGenTextures(1, &made.texture);
    glBindBuffer(GL_TEXTURE_BUFFER, made.buffer);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_BUFFER, made.texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, made.buffer);
    return made;
}

frame_buffers frame_buffers_create(void) {
    frame_buffers buffers = {.palettes = create_texel_buffer(PALETTE_UNIT, GL_RGBA32F),
                             .instances = create_texel_buffer(INSTANCE_UNIT, GL_RGBA32UI)};
    glGenBuffers(1, &buffers.staging);
    return buffers;
}

void frame_buffers_destroy(frame_buffers *buffers) {
    free(buffers->nearest);
}

// Binds the buffer. True if it had to grow, which loses what it held.
static bool reserve_texels(texel_buffer *target, size_t size, GLenum usage) {
    glBindBuffer(GL_TEXTURE_BUFFER, target->buffer);
    if (size <= target->capacity) {
        return false;
    }
    GLint most_texels;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most_texels);
    if (size / TEXEL_SIZE > (size_t)most_texels) {
        give_up("the frame needs a buffer texture of %zu MiB, which is more than this GPU has", size >> 20);
    }
    target->capacity = size + size / 4;
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)target->capacity, NULL, usage);
    return true;
}

// Invalidating has the driver give new storage while the GPU still reads the old.
static char *map_fresh(GLenum target, size_t size) {
    char *mapped =
        glMapBufferRange(target, 0, (GLsizeiptr)size, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!mapped) {
        give_up("the GPU is out of memory");
    }
    return mapped;
}

// The ranges go up side by side, and the GPU copies each into place after the draws that read it.
static void upload_changes(frame_buffers *buffers, const muster_frame *frame) {
    const muster_range *end = frame->changed + frame->changed_count;
    const size_t matrix = sizeof(muster_matrix);
    for (const muster_range *range = frame->changed; range < end; range++) {
        buffers->palette_bytes += range->count * matrix;
    }
    glBindBuffer(GL_COPY_READ_BUFFER, buffers->staging);
    glBufferData(GL_COPY_READ_BUFFER, (GLsizeiptr)buffers->palette_bytes, NULL, GL_STREAM_DRAW);
    char *next = map_fresh(GL_COPY_READ_BUFFER, buffers->palette_bytes);
    for (const muster_range *range = frame->changed; range < end; range++) {
        memcpy(next, frame->palettes + range->first, range->count * matrix);
        next += range->count * matrix;
    }
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    size_t offset = 0;
    for (const muster_range *range = frame->changed; range < end; range++) {
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_TEXTURE_BUFFER, (GLintptr)offset,
                            (GLintptr)(range->first * matrix), (GLsizeiptr)(range->count * matrix));
        offset += range->count * matrix;
    }
}

void frame_buffers_upload_palettes(frame_buffers *buffers, const muster_frame *frame) {
    size_t size = frame->palette_count * sizeof(muster_matrix);
    buffers->palette_bytes = 0;
    if (reserve_texels(&buffers->palettes, size, GL_DYNAMIC_DRAW)) {
        glBufferSubData(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)size, frame->palettes);
        buffers->palette_bytes = size;
    } else if (frame->changed_count > 0) {
        upload_changes(buffers, frame);
    }
}

// Returns the squared distance to the nearest.
static float write_instances(char *buffer, const muster_frame *frame, const muster_batch *batch,
                             const instance_upload *how) {
    float nearest = INFINITY;
    for (size_t i = batch->first_instance; i < (size_t)batch->first_instance + batch->instance_count; i++) {
        const muster_instance *instance = muster_frame_instance(frame, (uint32_t)i);
        uint32_t tint = how->tint ? how->tint(how->user, instance) : instance->tint;
        if (how->compact) {
            ((compact_instance *)buffer)[i] = (compact_instance){
                instance->transform, instance->palette, instance->morph_weights, instance->tints, tint};
        } else {
            muster_instance whole = *instance;
            whole.tint = tint;
            memcpy(buffer + i * FULL_INSTANCE_SIZE, &whole, FULL_INSTANCE_SIZE);
        }
        vec3 offset = add_scaled(matrix_column(&instance->transform, 3), how->eye, -1);
        nearest = dot(offset, offset) < nearest ? dot(offset, offset) : nearest;
    }
    return nearest;
}

void frame_buffers_upload_instances(frame_buffers *buffers, const muster_frame *frame,
                                    const instance_upload *how) {
    buffers->instance_bytes =
        frame->instance_count * (how->compact ? sizeof(compact_instance) : FULL_INSTANCE_SIZE);
    if (buffers->instance_bytes == 0) {
        return;
    }
    buffers->nearest =
        reserve(buffers->nearest, &buffers->nearest_capacity, frame->batch_count, sizeof(float));
    reserve_texels(&buffers->instances, buffers->instance_bytes, GL_STREAM_DRAW);
    char *mapped = map_fresh(GL_TEXTURE_BUFFER, buffers->instance_bytes);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        const muster_batch *before = muster_frame_batch(frame, i ? i - 1 : 0);
        bool is_written = i > 0 && before->first_instance == batch->first_instance &&
                          before->instance_count == batch->instance_count;
        buffers->nearest[i] =
            is_written ? buffers->nearest[i - 1] : write_instances(mapped, frame, batch, how);
    }
    glUnmapBuffer(GL_TEXTURE_BUFFER);
}
