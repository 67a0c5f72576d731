// A reduced mesh's normals, texture coordinates and colours. Collapses ignore them; each corner looks them
// up afterwards in the source, on its own triangle's side of every seam, so no triangle spans two
// charts. Then they are fitted by least squares.
#ifndef MU_TOOLS_SIMPLIFY_CORNER_ATTRIBUTES_H
#define MU_TOOLS_SIMPLIFY_CORNER_ATTRIBUTES_H

#include "tools/simplify/reduced_mesh.h"

// Corners of one point that share a value are a wedge, which is named by its first corner. The
// arrays of values have an entry per corner, of which only the wedges' first are used.
typedef struct mu_corner_attributes {
    const mu_level_setup *setup;
    const mu_reduced_mesh *reduced;
    uint32_t *source_triangles; // per triangle: the one that decides its chart and material
    mu_vec3 *source_normals;    // per source corner, in the reference pose; zero where there are none
    uint32_t *texture_wedges;
    mu_surface_point *texture_points; // in the source
    uint32_t *normal_wedges;
    mu_vec3 *normals; // in the reference pose
    float **values;   // per attribute of the triangle's own primitive: four floats per corner
} mu_corner_attributes;

// Each returns false if memory ran out.
bool mu_attributes_look_up(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                           const mu_reduced_mesh *reduced, mu_corner_attributes *attributes);

bool mu_attributes_fit(mu_corner_attributes *attributes, mu_arena *arena);

// The first step of mu_attributes_look_up().
bool mu_attributes_choose_charts(mu_corner_attributes *attributes, mu_arena *arena);

static inline bool mu_attributes_is_facet(const mu_corner_attributes *attributes, uint32_t triangle) {
    const mu_source *source = attributes->setup->source;
    return source->faceted[mu_source_submesh(source, attributes->source_triangles[triangle]) -
                           source->surface.submeshes];
}

// The matrix that skins a vertex in the reference pose.
mu_matrix mu_reference_matrix(const mu_level_setup *setup, const mu_skinning *skinning);

// Interpolates `width` floats per vertex of the primitive that the point is on.
void mu_source_interpolate(const mu_source *source, mu_surface_point at, const float *values, uint32_t width,
                           float *result);

mu_vec3 mu_attributes_source_normal(const mu_corner_attributes *attributes, mu_surface_point at);

#endif
