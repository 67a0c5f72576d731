// A proxy is a level of one mesh and one material, with textures of its own.
#ifndef MU_TOOLS_PROXY_PROXY_H
#define MU_TOOLS_PROXY_PROXY_H

#include "tools/proxy/baked_maps.h"

#define MU_PROXY_REACH 1.5F // pixels from a proxy to its source: a few times the error that the budget allows

typedef struct mu_proxy {
    const mu_material_probe *probe;
    mu_texture_cache *textures;
    mu_model *model;  // that of `textures`
    mu_level level;   // one part, from a merged mesh or its shell
    float size;       // pixels: the largest that it is meant to show at
    bool is_shell;    // then it is opaque, and has no open side
    bool shows_backs; // of the source's double-sided faces
    mu_material_sampler sampler;
    mu_baked_maps maps;
} mu_proxy;

// Given all but the maps, this gives the level's mesh texture coordinates, normals and a new material. The
// maps come from `arena`.
bool mu_proxy_bake(muster_job *job, mu_arena *arena, mu_proxy *proxy);

// Gives it the base colour texture again, after the maps' colours have changed.
bool mu_proxy_update_colours(muster_job *job, mu_proxy *proxy);

// Adds what pictures do not show, once the mesh has stopped changing: metalness, roughness, and a normal map
// if the source's can still be seen at this size.
bool mu_proxy_finish(muster_job *job, mu_proxy *proxy);

#endif
