#include "tools/measure/appearance.h"

#include "tools/model/drawn_material.h"

#include <stdio.h>

mu_texture_layer mu_texture_layer_make(const mu_texture_cache *textures, const mu_material *material,
                                       const mu_primitive *primitive, const char *slot) {
    mu_texture_layer layer = {.map = mu_texture_cache_find(textures, material, slot)};
    if (layer.map) {
        char name[32];
        layer.use = mu_material_drawn_texture(material, slot);
        snprintf(name, sizeof name, "TEXCOORD_%u", layer.use->uv_set);
        layer.uvs = mu_primitive_find_attribute(primitive, name);
    }
    return layer.uvs && layer.uvs->width >= 2 ? layer : (mu_texture_layer){0};
}

void mu_texture_layer_uv(const mu_texture_layer *layer, size_t vertex, float uv[2]) {
    const float *stored = layer->uvs->values + vertex * layer->uvs->width;
    uv[0] = mu_texture_coordinate(layer->use, stored, 0);
    uv[1] = mu_texture_coordinate(layer->use, stored, 1);
}

static mu_submesh_look make_look(const mu_texture_cache *textures, const mu_primitive *primitive) {
    mu_submesh_look look = {.material = mu_material_default()};
    if (textures && primitive->material != MU_NONE) {
        look.material = mu_material_as_drawn(&textures->model->materials.items[primitive->material]);
        look.base = mu_texture_layer_make(textures, &look.material, primitive, MU_SLOT_BASE_COLOUR);
        look.emissive = mu_texture_layer_make(textures, &look.material, primitive, MU_SLOT_EMISSIVE);
        look.lacks_texture = !look.base.map && mu_material_drawn_texture(&look.material, MU_SLOT_BASE_COLOUR);
        // A factor is meant for its texture. Without that, it would make the whole mesh glow.
        bool is_whole = look.emissive.map || !mu_material_find_texture(&look.material, MU_SLOT_EMISSIVE);
        const float *emissive = look.material.emissive;
        look.emits = is_whole && emissive[0] + emissive[1] + emissive[2] > 0;
    }
    return look;
}

static void paint_submesh(const mu_submesh *submesh, const mu_submesh_look *look, const mu_attribute *colours,
                          mu_vertex_paint *all) {
    for (size_t vertex = 0; vertex < submesh->primitive->vertex_count; vertex++) {
        mu_vertex_paint *paint = &all[submesh->first_vertex + vertex];
        if (look->base.map) {
            mu_texture_layer_uv(&look->base, vertex, paint->uv);
        }
        for (uint32_t channel = 0; channel < 4; channel++) {
            bool is_painted = colours && channel < colours->width;
            float colour = is_painted ? colours->values[vertex * colours->width + channel] : 1;
            paint->rgba[channel] = mu_clamp(look->material.base_colour[channel] * colour, 0, 1);
        }
    }
}

bool mu_appearance_init(mu_arena *arena, const mu_texture_cache *textures, const mu_surface *surface,
                        mu_appearance *appearance) {
    *appearance = (mu_appearance){.surface = *surface,
                                  .looks = MU_NEW(arena, mu_submesh_look, surface->submesh_count),
                                  .triangle_submeshes = MU_NEW(arena, uint32_t, surface->triangle_count),
                                  .paint = MU_NEW(arena, mu_vertex_paint, surface->vertex_count)};
    for (uint32_t i = 0; !arena->failed && i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        const mu_attribute *colours =
            textures ? mu_primitive_find_attribute(submesh->primitive, "COLOR_0") : NULL;
        appearance->looks[i] = make_look(textures, submesh->primitive);
        paint_submesh(submesh, &appearance->looks[i], colours, appearance->paint);
        for (uint32_t triangle = 0; triangle < submesh->primitive->index_count / 3; triangle++) {
            appearance->triangle_submeshes[submesh->first_triangle + triangle] = i;
        }
    }
    return !arena->failed;
}

static void sample_triangle(const mu_mip_map *map, const float *const uvs[3], mu_surface_point at,
                            float coverage, float rgba[4]) {
    const mu_mip *mip = mu_mip_for_area(map, coverage * mu_uv_area(uvs[0], uvs[1], uvs[2]));
    float first = 1 - at.u - at.v;
    mu_mip_sample(map, mip, first * uvs[0][0] + at.u * uvs[1][0] + at.v * uvs[2][0],
                  first * uvs[0][1] + at.u * uvs[1][1] + at.v * uvs[2][1], rgba);
}

void mu_texture_layer_at(const mu_texture_layer *layer, const mu_submesh *submesh, mu_surface_point at,
                         float coverage, float rgba[4]) {
    if (!layer->map) {
        rgba[0] = rgba[1] = rgba[2] = rgba[3] = 1;
        return;
    }
    const uint32_t *corners =
        submesh->primitive->indices + 3 * (size_t)(at.triangle - submesh->first_triangle);
    float uvs[3][2];
    for (int corner = 0; corner < 3; corner++) {
        mu_texture_layer_uv(layer, corners[corner], uvs[corner]);
    }
    sample_triangle(layer->map, (const float *const[]){uvs[0], uvs[1], uvs[2]}, at, coverage, rgba);
}

void mu_base_colour_at(const mu_appearance *appearance, mu_surface_point at, float coverage, float rgba[4]) {
    const uint32_t *corners = appearance->surface.indices + 3 * (size_t)at.triangle;
    const mu_vertex_paint *a = &appearance->paint[corners[0]];
    const mu_vertex_paint *b = &appearance->paint[corners[1]];
    const mu_vertex_paint *c = &appearance->paint[corners[2]];
    const mu_mip_map *map = mu_look_of(appearance, at.triangle)->base.map;
    float texel[4] = {1, 1, 1, 1};
    if (map) {
        sample_triangle(map, (const float *const[]){a->uv, b->uv, c->uv}, at, coverage, texel);
    }
    for (int i = 0; i < 4; i++) {
        rgba[i] =
            texel[i] * (a->rgba[i] + at.u * (b->rgba[i] - a->rgba[i]) + at.v * (c->rgba[i] - a->rgba[i]));
    }
}

mu_vec3 mu_emission_at(const mu_appearance *appearance, mu_surface_point at, float coverage) {
    uint32_t submesh = appearance->triangle_submeshes[at.triangle];
    const mu_submesh_look *look = &appearance->looks[submesh];
    float texel[4] = {0};
    if (look->emits) {
        mu_texture_layer_at(&look->emissive, &appearance->surface.submeshes[submesh], at, coverage, texel);
    }
    const float *factor = look->material.emissive;
    return mu_v3(texel[0] * factor[0], texel[1] * factor[1], texel[2] * factor[2]);
}

float mu_opacity_at(const mu_appearance *appearance, mu_surface_point at) {
    const mu_material *material = &mu_look_of(appearance, at.triangle)->material;
    if (material->alpha == MU_ALPHA_OPAQUE) {
        return 1;
    }
    float rgba[4];
    mu_base_colour_at(appearance, at, 0, rgba);
    return material->alpha == MU_ALPHA_BLEND ? rgba[3] : (float)(rgba[3] >= material->alpha_cutoff);
}
