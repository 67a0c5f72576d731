// Changing a whole primitive. Each function gives it new arrays in `arena`, leaves the old
// ones as they were, and is false if memory ran out.
#ifndef MU_TOOLS_MODEL_PRIMITIVE_TRANSFORM_H
#define MU_TOOLS_MODEL_PRIMITIVE_TRANSFORM_H

#include "tools/model/model.h"

// Transforms the positions, normals and tangents, and those of `morph_count` morphs. `matrix_count` is
// 1, or the vertex count for a matrix per vertex.
bool mu_primitive_transform(mu_arena *arena, mu_primitive *primitive, uint32_t morph_count,
                            const mu_matrix *matrices, uint32_t matrix_count);

// Reverses the triangles' winding and the tangents' handedness, as a mirroring transform needs.
bool mu_primitive_flip(mu_arena *arena, mu_primitive *primitive);

// Drops the vertices that no index uses. The others keep their order.
bool mu_primitive_compact(mu_arena *arena, mu_primitive *primitive, uint32_t morph_count);

// Gives every vertex that one joint.
bool mu_primitive_bind_rigidly(mu_arena *arena, mu_primitive *primitive, uint16_t joint);

// Adds an attribute of zeros, in place of any of that name. NULL if memory ran out.
mu_attribute *mu_primitive_add_attribute(mu_arena *arena, mu_primitive *primitive, const char *name,
                                         uint32_t width);

#endif
