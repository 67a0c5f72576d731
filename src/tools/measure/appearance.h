// A surface's materials, ready to look up at any of its points.
#ifndef MU_TOOLS_MEASURE_APPEARANCE_H
#define MU_TOOLS_MEASURE_APPEARANCE_H

#include "tools/measure/texture_cache.h"
#include "tools/mesh/surface_point.h"
#include "tools/model/surface.h"

// One slot of a submesh's material.
typedef struct mu_texture_layer {
    const mu_mip_map *map; // NULL if it has no texture, and then the rest is unused
    const mu_attribute *uvs;
    const mu_texture_use *use;
} mu_texture_layer;

typedef struct mu_submesh_look {
    mu_material material;
    mu_texture_layer base;
    mu_texture_layer emissive;
    bool emits;
    bool lacks_texture; // it has a base colour texture that cannot be read
} mu_submesh_look;

typedef struct mu_vertex_paint {
    float uv[2];   // in the base colour texture, with any transform applied
    float rgba[4]; // the material's factor times the vertex colour
} mu_vertex_paint;

typedef struct mu_appearance {
    mu_surface surface;
    mu_submesh_look *looks;       // per submesh
    uint32_t *triangle_submeshes; // per triangle
    mu_vertex_paint *paint;       // per vertex
} mu_appearance;

// With no `textures`, it is plain white. False if memory ran out.
bool mu_appearance_init(mu_arena *arena, const mu_texture_cache *textures, const mu_surface *surface,
                        mu_appearance *appearance);

mu_texture_layer mu_texture_layer_make(const mu_texture_cache *textures, const mu_material *material,
                                       const mu_primitive *primitive, const char *slot);

// The layer must have a texture. The vertex is counted within its primitive.
void mu_texture_layer_uv(const mu_texture_layer *layer, size_t vertex, float uv[2]);

// In these, `coverage` is the share of the point's triangle that the value stands for, which chooses the mip
// level. Zero takes the finest.

// Writes the layer's texture, or white.
void mu_texture_layer_at(const mu_texture_layer *layer, const mu_submesh *submesh, mu_surface_point at,
                         float coverage, float rgba[4]);

// Writes linear RGBA: the material's factor, texture and vertex colours.
void mu_base_colour_at(const mu_appearance *appearance, mu_surface_point at, float coverage, float rgba[4]);

mu_vec3 mu_emission_at(const mu_appearance *appearance, mu_surface_point at, float coverage);

// From 0 to 1, by the material's alpha mode: a cut-out gives one or the other.
float mu_opacity_at(const mu_appearance *appearance, mu_surface_point at);

static inline const mu_submesh_look *mu_look_of(const mu_appearance *appearance, uint32_t triangle) {
    return &appearance->looks[appearance->triangle_submeshes[triangle]];
}

// The share of its texture that a triangle covers, given its corners' coordinates.
static inline float mu_uv_area(const float *a, const float *b, const float *c) {
    return fabsf((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
}

#endif
