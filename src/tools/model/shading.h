// Normals and tangents for a triangle primitive that has none. Each is NULL if memory ran out.
#ifndef MU_TOOLS_MODEL_SHADING_H
#define MU_TOOLS_MODEL_SHADING_H

#include "tools/model/model.h"

// Of unit length, by area. No vertex is split, so faces are flat only where they share none.
mu_vec3 *mu_primitive_make_normals(mu_arena *arena, const mu_primitive *primitive);

// From the normals and the first texture coordinates; where those say nothing, any that fit the normals.
float *mu_primitive_make_tangents(mu_arena *arena, const mu_primitive *primitive);

#endif
