// Packs a mesh's arrays into one interleaved buffer. A typical vertex takes 32 bytes, from 60 as floats.
#ifndef VIEW_VERTEX_BUFFER_H
#define VIEW_VERTEX_BUFFER_H

#include "view/render/program.h"

#include <muster/frame.h>

// A vertex's offsets in the mesh's buffer of morphs.
typedef struct morph_range {
    uint32_t first, count;
} morph_range;

// Fills the bound GL_ARRAY_BUFFER, and points the bound vertex array's attributes at it. `ranges` may be
// NULL.
void vertex_buffer_upload(const muster_batch *batch, const morph_range *ranges);

// Sets what a shader reads for the attributes that a mesh lacks.
void vertex_buffer_set_defaults(void);

#endif
