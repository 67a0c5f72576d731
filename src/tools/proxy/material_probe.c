#include "tools/proxy/material_probe.h"

#include "tools/model/shading.h"

#define MOST_LAYERS 6 // that a ray passes through, as between hair cards
#define OPAQUE_ENOUGH 0.5F
#define STEP_PAST 1e-3F // of the reach

typedef struct ray_filter {
    const mu_material_probe *probe;
    mu_vec3 normal;
} ray_filter;

bool mu_material_probe_init(muster_job *job, mu_arena *arena, const mu_subject *subject,
                            mu_texture_cache *textures, const bool *seen, mu_material_probe *probe) {
    const mu_surface *surface = &subject->rest.surface;
    *probe = (mu_material_probe){
        subject, seen, .metallic_roughness = MU_NEW(arena, mu_texture_layer, surface->submesh_count),
        .normal_maps = MU_NEW(arena, mu_texture_layer, surface->submesh_count)};
    bool ok = mu_job_check(job, arena);
    for (uint32_t i = 0; ok && i < surface->submesh_count; i++) {
        const mu_material *material = &subject->appearance.looks[i].material;
        const mu_primitive *primitive = surface->submeshes[i].primitive;
        ok = mu_texture_cache_load(job, textures, material, MU_SLOT_METALLIC_ROUGHNESS) &&
             mu_texture_cache_load(job, textures, material, MU_SLOT_NORMAL);
        probe->metallic_roughness[i] =
            mu_texture_layer_make(textures, material, primitive, MU_SLOT_METALLIC_ROUGHNESS);
        probe->normal_maps[i] = mu_texture_layer_make(textures, material, primitive, MU_SLOT_NORMAL);
    }
    for (uint32_t i = 0; i < surface->triangle_count; i++) {
        probe->has_alpha |= seen[i] && mu_look_of(&subject->appearance, i)->material.alpha != MU_ALPHA_OPAQUE;
    }
    return ok && mu_posed_bvh_build(job, arena, subject->rest.positions, surface->indices,
                                    surface->triangle_count, &probe->bvh);
}

// Twice as long as its area, and out of its front.
static mu_vec3 face_normal(const mu_subject *subject, uint32_t triangle) {
    const mu_surface *surface = &subject->rest.surface;
    const mu_submesh *submesh = &surface->submeshes[subject->appearance.triangle_submeshes[triangle]];
    mu_vec3 normal = mu_corners_normal(surface->indices + 3 * (size_t)triangle, subject->rest.positions);
    return mu_scale(normal, mu_submesh_is_mirrored(submesh, subject->rest.palette) ? -1 : 1);
}

static bool is_seen(void *context, uint32_t triangle) {
    const mu_material_probe *probe = ((const ray_filter *)context)->probe;
    return probe->seen[triangle] && (!probe->accept || probe->accept(probe->context, triangle));
}

static bool shows_to_ray(void *context, uint32_t triangle) {
    const ray_filter *filter = context;
    const mu_subject *subject = filter->probe->subject;
    return is_seen(context, triangle) && (mu_look_of(&subject->appearance, triangle)->material.double_sided ||
                                          mu_dot(face_normal(subject, triangle), filter->normal) > 0);
}

// The first opaque point on the ray, or else the most opaque.
static mu_surface_point find_point(const mu_material_probe *probe, mu_vec3 point, mu_vec3 normal,
                                   float reach) {
    ray_filter filter = {probe, normal};
    mu_bvh_query ray = {mu_add_scaled(point, normal, reach), MU_NO_TRIANGLE, 2 * reach, shows_to_ray,
                        &filter};
    mu_surface_point best = {MU_NO_TRIANGLE, 0, 0};
    float best_opacity = -1;
    for (int layer = 0; layer < MOST_LAYERS && ray.reach > 0 && best_opacity < OPAQUE_ENOUGH; layer++) {
        mu_hit hit = mu_bvh_cast(&probe->bvh, &ray, mu_scale(normal, -1));
        if (hit.at.triangle == MU_NO_TRIANGLE) {
            break;
        }
        float opacity = mu_opacity_at(&probe->subject->appearance, hit.at);
        best = opacity > best_opacity ? hit.at : best;
        best_opacity = MU_MAX(best_opacity, opacity);
        ray.point = mu_add_scaled(ray.point, normal, -(hit.distance + STEP_PAST * reach));
        ray.reach -= hit.distance + STEP_PAST * reach;
    }
    mu_bvh_query nearest = {point, MU_NO_TRIANGLE, .accept = is_seen, .context = &filter};
    return best.triangle != MU_NO_TRIANGLE ? best : mu_bvh_search(&probe->bvh, &nearest).at;
}

// The tangent frame comes from the triangle's texture coordinates, with green toward the top of the image.
static mu_vec3 apply_normal_map(const mu_material_probe *probe, mu_surface_point at, float coverage,
                                mu_vec3 normal) {
    const mu_subject *subject = probe->subject;
    uint32_t number = subject->appearance.triangle_submeshes[at.triangle];
    const mu_submesh *submesh = &subject->rest.surface.submeshes[number];
    const mu_texture_layer *layer = &probe->normal_maps[number];
    if (!layer->map) {
        return normal;
    }
    const uint32_t *corners = subject->rest.surface.indices + 3 * (size_t)at.triangle;
    float uvs[3][2];
    for (int corner = 0; corner < 3; corner++) {
        mu_texture_layer_uv(layer, corners[corner] - submesh->first_vertex, uvs[corner]);
    }
    mu_image_axes axes = mu_triangle_image_axes(subject->rest.positions, corners,
                                                (const float *const[]){uvs[0], uvs[1], uvs[2]});
    mu_vec3 right = mu_tangent_across(normal, axes.right);
    mu_vec3 up = mu_tangent_across(normal, axes.up);
    float texel[4];
    mu_texture_layer_at(layer, submesh, at, coverage, texel);
    float scale = subject->appearance.looks[number].material.normal_scale;
    mu_vec3 tilt = mu_add_scaled(mu_scale(right, 2 * texel[0] - 1), up, 2 * texel[1] - 1);
    return mu_normalize(mu_add_scaled(mu_scale(tilt, scale), normal, 2 * texel[2] - 1));
}

mu_material_sample mu_material_probe_at(const mu_material_probe *probe, mu_vec3 point, mu_vec3 normal,
                                        float reach, float area) {
    const mu_subject *subject = probe->subject;
    mu_surface_point at = find_point(probe, point, normal, reach);
    if (at.triangle == MU_NO_TRIANGLE) {
        return (mu_material_sample){.normal = normal, .mapped_normal = normal, .roughness = 1, .at = at};
    }
    uint32_t number = subject->appearance.triangle_submeshes[at.triangle];
    const mu_material *material = &subject->appearance.looks[number].material;
    mu_vec3 face = face_normal(subject, at.triangle);
    float coverage = 2 * area / MU_MAX(mu_length(face), MU_TINY);
    float colour[4];
    float packed[4];
    mu_base_colour_at(&subject->appearance, at, coverage, colour);
    mu_texture_layer_at(&probe->metallic_roughness[number], &subject->rest.surface.submeshes[number], at,
                        coverage, packed);
    mu_vec3 own = mu_normalize(mu_interpolate(at, subject->rest.normals, subject->rest.surface.indices));
    own = mu_dot(own, own) > 0 ? own : mu_normalize(face);
    float side = mu_dot(face, normal) < 0 ? -1 : 1;
    return (mu_material_sample){.colour = {colour[0], colour[1], colour[2]},
                                .opacity = mu_opacity_at(&subject->appearance, at),
                                .emission = mu_emission_at(&subject->appearance, at, coverage),
                                .metallic = material->metallic * packed[2],
                                .roughness = material->roughness * packed[1],
                                .normal = mu_scale(own, side),
                                .mapped_normal = mu_scale(apply_normal_map(probe, at, coverage, own), side),
                                .at = at};
}
