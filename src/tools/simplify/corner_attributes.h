// A draft's normals, texture coordinates and colours. Collapses ignore them; each corner looks them
// up afterwards in the source, on its own triangle's side of every seam, so no triangle spans two
// charts. Then they are fitted by least squares.
#ifndef MU_TOOLS_SIMPLIFY_CORNER_ATTRIBUTES_H
#define MU_TOOLS_SIMPLIFY_CORNER_ATTRIBUTES_H

#include "tools/simplify/draft.h"

// Corners of one point that share a value are a wedge, which is named by its first corner. The
// arrays of values have an entry a corner, and only those of the wedges' names are used.
typedef struct mu_looks {
    const mu_plan *plan;
    const mu_draft *draft;
    uint32_t *seeds;         // one a triangle: the source triangle that decides its chart and material
    mu_vec3 *source_normals; // one a source corner, in the usual pose; zero where there are none
    uint32_t *texture_wedges;
    mu_surface_point *texture_places; // in the source
    uint32_t *normal_wedges;
    mu_vec3 *normals;   // in the usual pose
    float **attributes; // by their place in the triangle's own primitive; four floats a corner
} mu_looks;

// Each returns false if memory ran out.
bool mu_looks_find(muster_job *job, mu_arena *arena, const mu_plan *plan, const mu_draft *draft,
                   mu_looks *looks);
bool mu_looks_choose_seeds(mu_looks *looks, mu_arena *arena); // the first step of that
bool mu_looks_fit(mu_looks *looks, mu_arena *arena);

// The matrix that skins a vertex in the usual pose.
mu_matrix mu_usual_matrix(const mu_plan *plan, const mu_skinning *skinning);

// Interpolates `width` floats a vertex, from the primitive that the place is on.
void mu_source_interpolate(const mu_source *source, mu_surface_point place, const float *values,
                           uint32_t width, float *result);

mu_vec3 mu_looks_source_normal(const mu_looks *looks, mu_surface_point place);

#endif
