// Normals and texels reach the picture through shading, so theirs is the chain rule. Positions reach it by
// moving what is drawn. Between two neighbouring samples a and b lies a boundary, and moving that one sample
// toward b gives b the colour of a:
//
//     d loss / d boundary = (residual[a] + residual[b]) / 2 . (colour[a] - colour[b]).
//
// The boundary moves with the nearer of the two surfaces, which covers outlines and the sliding of textures
// alike. Where two surfaces cut each other, it moves with the difference of their depths.
//
// Pidhorskyi and others, "Rasterized Edge Gradients: Handling Discontinuities Differentiably", 2024.
#include "tools/fit/gradient_kernel.h"

#include "tools/measure/compare_kernel.h"
#include "tools/measure/shading_math.h"

#define STRAY_ONSET 0.05F   // of the encoded range: where a pixel starts to count for more
#define STRAY_WEIGHT 4      // how much more, once it strays
#define DARKEST 0.12F       // encoded: gamma's slope is endless at black
#define SHALLOWEST_CUT 0.3F // the least difference of two surfaces' slopes that is divided by

typedef struct sample_site {
    int32_t x, y;
} sample_site;

// A surface under a sample.
typedef struct surface_plane {
    const uint32_t *corners;
    mu_raster_triangle planes;
    mu_vec3 depth_gradient; // by a move of the surface
    float depth;            // at the first corner
} surface_plane;

// A pixel that is about to stray counts for more, since the eye finds those first. Gamma's slope is taken as
// that of a square root: the gradient's scale does not matter.
static void find_residual_row(const mu_gradient_pass *pass, int32_t y) {
    const mu_viewport *viewport = &pass->renderer->viewport;
    for (int32_t x = 0; x < viewport->width; x++) {
        size_t pixel = (size_t)y * viewport->width + x;
        const uint8_t *own = pass->pixels + pixel * MU_PIXEL_BYTES;
        const uint8_t *reference = pass->reference + pixel * MU_PIXEL_BYTES;
        mu_f8 difference = mu_f8_sub(mu_pixel_colours(own), mu_pixel_colours(reference));
        bool is_inside = x > 0 && y > 0 && x + 1 < viewport->width && y + 1 < viewport->height;
        if (is_inside && mu_f8_bits(mu_f8_less(mu_f8_splat(STRAY_ONSET), mu_f8_abs(difference)))) {
            mu_f8 excess =
                mu_f8_sub(mu_stray_distance(own, reference, viewport->width), mu_f8_splat(STRAY_ONSET));
            mu_f8 share = mu_f8_mul(excess, mu_f8_splat(1 / (MU_STRAY_DIFFERENCE - STRAY_ONSET)));
            share = mu_f8_min(mu_f8_max(share, mu_f8_zero()), mu_f8_splat(1));
            difference = mu_f8_madd(mu_f8_mul(difference, share), mu_f8_splat(STRAY_WEIGHT), difference);
        }
        mu_f8 gradient = mu_f8_div(difference, mu_f8_max(mu_pixel_colours(own), mu_f8_splat(DARKEST)));
        float lanes[MU_LANES];
        mu_f8_store(lanes, gradient);
        float *residual = pass->residuals + 4 * pixel;
        for (int channel = 0; channel < 3; channel++) {
            residual[channel] = lanes[channel] + lanes[4 + channel];
        }
        residual[3] = -mu_f8_sum(mu_f8_mul(gradient, mu_grounds()));
    }
}

MU_INLINE size_t index_of(const mu_gradient_pass *pass, sample_site site) {
    return (size_t)site.y * pass->renderer->band.width + site.x;
}

MU_INLINE const float *residual_at(const mu_gradient_pass *pass, sample_site site) {
    const mu_viewport *viewport = &pass->renderer->viewport;
    int32_t shift = viewport->samples / 2; // there are two or four
    return pass->residuals + 4 * ((size_t)(site.y >> shift) * viewport->width + (site.x >> shift));
}

// By a move of the boundary from a toward b.
MU_INLINE float boundary_gradient(const mu_gradient_pass *pass, sample_site a, sample_site b) {
    mu_f8 residuals = mu_quads_load(residual_at(pass, a), residual_at(pass, b));
    const float *first = pass->samples + 4 * index_of(pass, a);
    const float *second = pass->samples + 4 * index_of(pass, b);
    return mu_f8_sum(
               mu_f8_mul(residuals, mu_f8_sub(mu_quads_load(first, first), mu_quads_load(second, second)))) /
           2;
}

static surface_plane plane_of(const mu_renderer *renderer, uint32_t id) {
    surface_plane plane = {.corners = renderer->appearance->surface.indices + 3 * (size_t)id};
    mu_raster_triangle_init(&plane.planes, renderer->points, plane.corners);
    plane.depth = renderer->points[plane.corners[0]].z;
    float to_u = renderer->points[plane.corners[1]].z - plane.depth;
    float to_v = renderer->points[plane.corners[2]].z - plane.depth;
    plane.depth_gradient = mu_v3(-to_u * plane.planes.u_x - to_v * plane.planes.v_x,
                                 -to_u * plane.planes.u_y - to_v * plane.planes.v_y, 1);
    return plane;
}

// Of the plane at a sample, or minus infinity beyond its triangle.
static float depth_at(const surface_plane *plane, sample_site site) {
    mu_surface_point at = mu_raster_point(&plane->planes, 0, site.x, site.y);
    float depth = plane->depth - plane->depth_gradient.x * ((float)site.x + 0.5F - plane->planes.x) -
                  plane->depth_gradient.y * ((float)site.y + 0.5F - plane->planes.y);
    return at.u >= 0 && at.v >= 0 && at.u + at.v <= 1 ? depth : -INFINITY;
}

static void push_surface(const mu_gradient_pass *pass, const surface_plane *plane, sample_site site,
                         mu_vec3 gradient) {
    mu_surface_point at = mu_raster_point(&plane->planes, 0, site.x, site.y);
    for (uint32_t corner = 0; corner < 3; corner++) {
        mu_vec3 *sum = &pass->vertices[plane->corners[corner]].position;
        *sum = mu_add_scaled(*sum, gradient, mu_barycentric(at, corner));
    }
}

// Between two surfaces, of which the second may be the background.
static void push_boundary(const mu_gradient_pass *pass, const surface_plane *own, sample_site a,
                          sample_site b) {
    const mu_raster_band *band = &pass->renderer->band;
    float gradient = boundary_gradient(pass, a, b);
    mu_vec3 along = mu_v3(gradient * (float)(b.x - a.x), gradient * (float)(b.y - a.y), 0);
    if (band->ids[index_of(pass, b)] == MU_NO_TRIANGLE) {
        push_surface(pass, own, a, along);
        return;
    }
    surface_plane other = plane_of(pass->renderer, band->ids[index_of(pass, b)]);
    float lead_at_a = band->depths[index_of(pass, a)] - depth_at(&other, a);
    float lag_at_b = band->depths[index_of(pass, b)] - depth_at(own, b);
    if (lead_at_a >= 0 && lag_at_b >= 0 && lead_at_a + lag_at_b < INFINITY) {
        gradient /= MU_MAX(lead_at_a + lag_at_b, SHALLOWEST_CUT);
        push_surface(pass, own, a, mu_scale(own->depth_gradient, gradient));
        push_surface(pass, &other, b, mu_scale(other.depth_gradient, -gradient));
    } else if (band->depths[index_of(pass, a)] >= band->depths[index_of(pass, b)]) {
        push_surface(pass, own, a, along);
    } else {
        push_surface(pass, &other, b, along);
    }
}

MU_INLINE bool are_joined(const mu_gradient_pass *pass, const uint32_t *own, uint32_t id) {
    const uint32_t *other = pass->renderer->appearance->surface.indices + 3 * (size_t)id;
    bool joined = false;
    for (int i = 0; id != MU_NO_TRIANGLE && i < 9; i++) {
        joined |= pass->points[own[i / 3]] == pass->points[other[i % 3]];
    }
    return joined;
}

// The gradient of the boundary toward the next sample if that is on the same surface. Otherwise it is passed
// on at once, and this is zero.
MU_INLINE float slide_gradient(const mu_gradient_pass *pass, const surface_plane *own, uint32_t id,
                               sample_site a, sample_site b) {
    uint32_t other = pass->renderer->band.ids[index_of(pass, b)];
    if (other == id || are_joined(pass, own->corners, other)) {
        return boundary_gradient(pass, a, b);
    }
    push_boundary(pass, own, a, b);
    return 0;
}

MU_INLINE void push_texels(const mu_gradient_pass *pass, const mu_shaded_triangle *triangle,
                           const mu_varyings *at, const float *residual, float lit) {
    mu_texel_footprint footprint = mu_mip_footprint(triangle->map, triangle->mip, at->uv[0], at->uv[1]);
    static const float sides[MU_LANES] = {-1, -1, -1, -1, 1, 1, 1, 1};
    mu_f8 shares = mu_f8_madd(mu_f8_load(sides), mu_f8_splat(footprint.across - 0.5F), mu_f8_splat(0.5F));
    mu_f8 pair = mu_f8_mul(mu_quads_load(residual, residual), shares);
    float *upper = pass->texels + 4 * footprint.first;
    float *lower = upper + 4 * ((size_t)triangle->mip->width + 2);
    mu_f8_store(upper, mu_f8_madd(pair, mu_f8_splat(lit * (1 - footprint.down)), mu_f8_load(upper)));
    mu_f8_store(lower, mu_f8_madd(pair, mu_f8_splat(lit * footprint.down), mu_f8_load(lower)));
}

// Returns the gradient by the interpolated normal.
MU_INLINE mu_vec3 push_shading(const mu_gradient_pass *pass, const mu_shaded_triangle *triangle,
                               sample_site site) {
    mu_vec3 light = pass->renderer->viewport.light;
    mu_varyings at = mu_varyings_at(triangle, site.x, site.y);
    float inverse_length = 1 / sqrtf(mu_dot(at.normal, at.normal) + 1e-4F);
    float cosine = mu_dot(at.normal, light) * inverse_length;
    float lit = MU_AMBIENT_LIGHT + MU_DIRECT_LIGHT * MU_MAX(cosine, 0);
    const float *residual = residual_at(pass, site);
    if (pass->texels) {
        push_texels(pass, triangle, &at, residual, lit);
    }
    const float *colour = pass->samples + 4 * index_of(pass, site);
    float by_light = (residual[0] * colour[0] + residual[1] * colour[1] + residual[2] * colour[2]) / lit;
    float factor = cosine > 0 ? by_light * MU_DIRECT_LIGHT * inverse_length : 0;
    return mu_scale(mu_add_scaled(light, at.normal, -cosine * inverse_length), factor);
}

// Barycentric weights are linear along a run, so its sum and first moment are all that the corners need.
static void push_run(const mu_gradient_pass *pass, uint32_t id, int32_t begin, int32_t end, int32_t y) {
    const mu_renderer *renderer = pass->renderer;
    surface_plane own = plane_of(renderer, id);
    mu_view_gradient sum = {0};
    mu_view_gradient moment = {0};
    for (int32_t x = begin; x < end; x++) {
        sample_site site = {x, y};
        mu_vec3 position = mu_v3(slide_gradient(pass, &own, id, site, (sample_site){x + 1, y}),
                                 slide_gradient(pass, &own, id, site, (sample_site){x, y + 1}), 0);
        if (renderer->band.ids[index_of(pass, (sample_site){x, y - 1})] == MU_NO_TRIANGLE) {
            push_boundary(pass, &own, site, (sample_site){x, y - 1});
        }
        mu_vec3 normal = push_shading(pass, &renderer->triangles[id], site);
        sum = (mu_view_gradient){mu_add(sum.position, position), mu_add(sum.normal, normal)};
        moment = (mu_view_gradient){mu_add_scaled(moment.position, position, (float)(x - begin)),
                                    mu_add_scaled(moment.normal, normal, (float)(x - begin))};
    }
    if (renderer->band.ids[index_of(pass, (sample_site){begin - 1, y})] == MU_NO_TRIANGLE) {
        push_boundary(pass, &own, (sample_site){begin, y}, (sample_site){begin - 1, y});
    }
    float side = own.planes.area > 0 && mu_look_of(renderer->appearance, id)->material.double_sided ? -1 : 1;
    mu_surface_point first = mu_raster_point(&own.planes, id, begin, y);
    const float slopes[3] = {-own.planes.u_x - own.planes.v_x, own.planes.u_x, own.planes.v_x};
    for (uint32_t corner = 0; corner < 3; corner++) {
        mu_view_gradient *vertex = &pass->vertices[own.corners[corner]];
        float share = mu_barycentric(first, corner);
        vertex->position = mu_add_scaled(mu_add_scaled(vertex->position, sum.position, share),
                                         moment.position, slopes[corner]);
        vertex->normal = mu_add_scaled(mu_add_scaled(vertex->normal, sum.normal, side * share), moment.normal,
                                       side * slopes[corner]);
    }
}

void MU_KERNEL(mu_find_gradient)(const mu_gradient_pass *pass) {
    mu_renderer *renderer = pass->renderer;
    const mu_viewport *viewport = &renderer->viewport;
    for (int32_t y = 0; y < renderer->band.bottom; y++) {
        renderer->kernel->shade_row(renderer, y, pass->samples + 4 * (size_t)y * renderer->band.width);
        if ((y + 1) % viewport->samples == 0) {
            size_t row = (size_t)(y / viewport->samples);
            renderer->kernel->resolve_row(renderer,
                                          pass->samples + 4 * row * viewport->samples * renderer->band.width,
                                          pass->pixels + row * viewport->width * MU_PIXEL_BYTES);
        }
    }
    for (int32_t y = 0; y < viewport->height; y++) {
        find_residual_row(pass, y);
    }
    int32_t right =
        viewport->width * viewport->samples - 1; // every sample that is pushed has four neighbours
    for (int32_t y = 1; y < renderer->band.bottom - 1; y++) {
        const uint32_t *ids = renderer->band.ids + (size_t)y * renderer->band.width;
        for (int32_t x = 1, end = 0; x < right; x = end) {
            end = mu_run_end(ids, x, right);
            if (ids[x] != MU_NO_TRIANGLE) {
                push_run(pass, ids[x], x, end, y);
            }
        }
    }
}
