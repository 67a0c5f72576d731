// The textures of a merged mesh, baked from its source.
#ifndef MU_TOOLS_PROXY_BAKED_MAPS_H
#define MU_TOOLS_PROXY_BAKED_MAPS_H

#include "tools/mesh/uv_layout.h"
#include "tools/proxy/material_probe.h"

// Linear values. The first four are in the order of a base colour texture.
typedef struct mu_baked_texel {
    mu_vec3 colour;
    float opacity;
    mu_vec3 emission;
    float metallic;
    float roughness;
    mu_vec3 normal; // the source's, with its normal map, in the mesh's tangent frame if it has one
    float bump;     // how far the source's normal map tilts its normal, in radians
    float masks[4]; // the samples'
    float weight;   // of the samples that it got; zero in a gutter
} mu_baked_texel;

typedef struct mu_baked_maps {
    mu_uv_layout layout;
    mu_baked_texel *texels; // rows from the top
} mu_baked_maps;

// Where on the mesh a sample is wanted, in the terms of mu_material_probe_at().
typedef struct mu_sample_site {
    uint32_t triangle;
    mu_vec3 point, normal;
    float reach, area;
} mu_sample_site;

// Stands in for the probe, where triangles differ in what they show. Threads call it at once.
typedef struct mu_material_sampler {
    mu_material_sample (*sample)(const void *context, const mu_sample_site *site); // NULL: the probe
    const void *context;
} mu_material_sampler;

// The mesh to bake onto, in the world at rest.
typedef struct mu_bake_target {
    const uint32_t *indices;
    const mu_vec3 *positions;
    const mu_vec3 *directions; // per vertex: where to look from; smooth across seams
    const mu_vec3 *normals;    // with `tangents`, the frame of the normal map; both may be NULL
    const float *tangents;
    float reach;          // metres
    mu_vec3 *normal_sums; // NULL, or per vertex: the source's normals around it are added
    mu_material_sampler sampler;
} mu_bake_target;

// Sets every texel, gutters included. A vertex must be in one chart alone.
void mu_bake_maps(muster_job *job, const mu_material_probe *probe, const mu_bake_target *target,
                  mu_baked_maps *maps);

// Spreads each chart's edge over the rest of its cell again, after its texels have changed.
void mu_fill_gutters(mu_baked_maps *maps);

#endif
