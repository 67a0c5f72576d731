// The texture that skinning.gdshaderinc reads: two texels for each instance, then the palettes, morph weights
// and tints of those instances, then dynamic vertices.
//
// Godot can only replace a whole layer of a texture, and Muster's array also holds each character's previous
// pose. So what is drawn is gathered, and sent a layer at a time while that is in the cache.
#ifndef MUSTER_GODOT_FRAME_TEXTURE_H
#define MUSTER_GODOT_FRAME_TEXTURE_H

#include "crowd.h"
#include "mesh_data.h"

// `needs` has an entry per batch. For each batch of dynamic vertices, `first_vertices` gets their first
// texel. False, with an error logged, if the frame is too large.
bool upload_frame(crowd *self, const muster_frame *frame, const mesh_needs *needs, uint32_t *first_vertices);

#endif
