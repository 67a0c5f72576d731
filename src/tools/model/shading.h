// Normals and tangents for triangles that have none. An array is NULL if memory ran out.
#ifndef MU_TOOLS_MODEL_SHADING_H
#define MU_TOOLS_MODEL_SHADING_H

#include "tools/model/model.h"

// Of unit length, by area. No vertex is split, so faces are flat only where they share none.
mu_vec3 *mu_primitive_make_normals(mu_arena *arena, const mu_primitive *primitive);

// From the normals and the first texture coordinates; where those say nothing, any that fit the normals.
float *mu_primitive_make_tangents(mu_arena *arena, const mu_primitive *primitive);

// The unit vector square to a unit normal that is nearest a direction, or any if that lies along the normal.
mu_vec3 mu_tangent_across(mu_vec3 normal, mu_vec3 direction);

// Where the right and the top of a texture point on a triangle.
typedef struct mu_image_axes {
    mu_vec3 right, up;
} mu_image_axes;

// `corners` points at the triangle's three indices, and `uvs` at their coordinates.
mu_image_axes mu_triangle_image_axes(const mu_vec3 *positions, const uint32_t *corners,
                                     const float *const uvs[3]);

#endif
