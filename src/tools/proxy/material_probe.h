// Finds what a source looks like where a coarser surface stands in for it.
#ifndef MU_TOOLS_PROXY_MATERIAL_PROBE_H
#define MU_TOOLS_PROXY_MATERIAL_PROBE_H

#include "tools/measure/subject.h"

typedef struct mu_material_probe {
    const mu_subject *subject;
    const bool *seen;                     // per triangle; the others are passed over
    mu_posed_bvh bvh;                     // at rest
    mu_texture_layer *metallic_roughness; // per submesh
    mu_texture_layer *normal_maps;
    bool has_alpha; // some material that is seen does
    // NULL, or a further test of each triangle, which a copy of the probe may set.
    bool (*accept)(const void *context, uint32_t triangle);
    const void *context;
} mu_material_probe;

typedef struct mu_material_sample {
    mu_vec3 colour; // linear
    float opacity;
    mu_vec3 emission;
    float metallic;
    float roughness;
    mu_vec3 normal;        // of the vertices, in the world at rest
    mu_vec3 mapped_normal; // with the normal map
    mu_surface_point at;   // where it was found; its triangle is MU_NO_TRIANGLE if nothing is seen
    float masks[4];        // zero, for a caller's sampler to set
} mu_material_sample;

// `textures` is the subject's, and gets the maps that pictures do without.
bool mu_material_probe_init(muster_job *job, mu_arena *arena, const mu_subject *subject,
                            mu_texture_cache *textures, const bool *seen, mu_material_probe *probe);

// The outermost surface within `reach` along a unit normal, or else the nearest. `area` is what the sample
// stands for, in square metres.
mu_material_sample mu_material_probe_at(const mu_material_probe *probe, mu_vec3 point, mu_vec3 normal,
                                        float reach, float area);

#endif
