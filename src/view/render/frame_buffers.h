// The GPU's copies of a frame's palettes and instances. Every upload goes into fresh storage, so it never
// waits for the GPU to finish with an earlier frame's.
#ifndef VIEW_FRAME_BUFFERS_H
#define VIEW_FRAME_BUFFERS_H

#include "view/render/program.h"

#include <muster/frame.h>

// A buffer that shaders read as a texture.
typedef struct texel_buffer {
    GLuint buffer;
    GLuint texture;
    size_t capacity; // bytes
} texel_buffer;

typedef struct frame_buffers {
    texel_buffer palettes;
    texel_buffer instances;
    GLuint staging; // for the palettes that changed
    float *nearest; // per batch: the squared distance from the eye to its nearest instance
    size_t nearest_capacity;
    size_t palette_bytes; // of the latest upload
    size_t instance_bytes;
} frame_buffers;

typedef struct instance_upload {
    vec3 eye;
    bool compact; // for MUSTER_COMPACT_INSTANCES in skinning.glsl: half the bytes, and no motion vectors
    // Optional: a colour to put in place of each instance's tint.
    uint32_t (*tint)(void *user, const muster_instance *instance);
    void *user;
} instance_upload;

// Binds them to their texture units for good.
frame_buffers frame_buffers_create(void);

// The rest goes with the OpenGL context.
void frame_buffers_destroy(frame_buffers *buffers);

// For every frame of a world, since each lists only what it changed.
void frame_buffers_upload_palettes(frame_buffers *buffers, const muster_frame *frame);
void frame_buffers_upload_instances(frame_buffers *buffers, const muster_frame *frame,
                                    const instance_upload *how);

#endif
