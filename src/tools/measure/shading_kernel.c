// Shades a visibility buffer, one run of a triangle's samples at a time.
#include "tools/measure/shading_math.h"

// A triangle with no normals is flat, and the back of a face is lit as a face of its own.
MU_INLINE void orient_normals(const mu_renderer *renderer, const uint32_t *corners, float area, bool is_back,
                              mu_varyings varyings[3]) {
    for (int corner = 0; corner < 3; corner++) {
        mu_vec3 *normal = &varyings[corner].normal;
        if (mu_dot(*normal, *normal) == 0) {
            *normal = mu_scale(mu_normalize(mu_corners_normal(corners, renderer->points)), area > 0 ? 1 : -1);
        } else if (is_back) {
            *normal = mu_scale(*normal, -1);
        }
    }
}

static void set_up_triangle(const mu_renderer *renderer, uint32_t id, mu_shaded_triangle *triangle) {
    const uint32_t *corners = renderer->appearance->surface.indices + 3 * (size_t)id;
    const mu_submesh_look *look = mu_look_of(renderer->appearance, id);
    mu_raster_triangle planes;
    mu_raster_triangle_init(&planes, renderer->points, corners);
    mu_varyings at[3] = {renderer->varyings[corners[0]], renderer->varyings[corners[1]],
                         renderer->varyings[corners[2]]};
    orient_normals(renderer, corners, planes.area, planes.area > 0 && look->material.double_sided, at);
    *triangle = (mu_shaded_triangle){.first = at[0],
                                     .x = planes.x,
                                     .y = planes.y,
                                     .map = look->base.map,
                                     .drawing = renderer->drawing,
                                     .emits = look->emits};
    mu_f8 to_u = mu_f8_sub(mu_varyings_load(&at[1]), mu_varyings_load(&at[0]));
    mu_f8 to_v = mu_f8_sub(mu_varyings_load(&at[2]), mu_varyings_load(&at[0]));
    mu_f8_store(&triangle->across.normal.x,
                mu_f8_madd(to_u, mu_f8_splat(planes.u_x), mu_f8_mul(to_v, mu_f8_splat(planes.v_x))));
    mu_f8_store(&triangle->down.normal.x,
                mu_f8_madd(to_u, mu_f8_splat(planes.u_y), mu_f8_mul(to_v, mu_f8_splat(planes.v_y))));
    if (triangle->map) {
        float area = mu_uv_area(at[0].uv, at[1].uv, at[2].uv);
        triangle->mip = mu_mip_for_area(triangle->map, 2 * area / fabsf(planes.area));
    }
}

static void add_emission(const mu_renderer *renderer, uint32_t id, int32_t x, int32_t end, int32_t y,
                         float *rgba) {
    mu_raster_triangle planes;
    mu_raster_triangle_init(&planes, renderer->points,
                            renderer->appearance->surface.indices + 3 * (size_t)id);
    for (; x < end; x++) {
        mu_vec3 emission =
            mu_emission_at(renderer->appearance, mu_raster_point(&planes, id, x, y), 2 / fabsf(planes.area));
        float *sample = rgba + 4 * (size_t)x;
        sample[0] = MU_MIN(sample[0] + emission.x, 1);
        sample[1] = MU_MIN(sample[1] + emission.y, 1);
        sample[2] = MU_MIN(sample[2] + emission.z, 1);
    }
}

MU_INLINE void shade_run(const mu_shaded_triangle *triangle, mu_vec3 light, int32_t x, int32_t end, int32_t y,
                         float *restrict rgba) {
    for (; x < end; x++) {
        mu_varyings at = mu_varyings_at(triangle, x, y);
        float cosine = mu_dot(at.normal, light) / sqrtf(mu_dot(at.normal, at.normal) + MU_TINY);
        float lit = MU_AMBIENT_LIGHT + MU_DIRECT_LIGHT * MU_MAX(cosine, 0);
        float texel[4] = {1, 1, 1, 1};
        if (triangle->map) {
            mu_mip_sample(triangle->map, triangle->mip, at.uv[0], at.uv[1], texel);
        }
        float *sample = rgba + 4 * (size_t)x;
        for (int channel = 0; channel < 3; channel++) {
            sample[channel] = texel[channel] * at.rgb[channel] * lit;
        }
        sample[3] = 1;
    }
}

static void shade_row(mu_renderer *renderer, int32_t y, float *rgba) {
    const uint32_t *ids = renderer->band.ids + (size_t)y * renderer->band.width;
    for (int32_t x = 0, end = 0; x < renderer->band.width; x = end) {
        end = mu_run_end(ids, x, renderer->band.width);
        if (ids[x] == MU_NO_TRIANGLE) {
            memset(rgba + 4 * (size_t)x, 0, 4 * (size_t)(end - x) * sizeof *rgba);
            continue;
        }
        mu_shaded_triangle *triangle = &renderer->triangles[ids[x]];
        if (triangle->drawing != renderer->drawing) {
            set_up_triangle(renderer, ids[x], triangle);
        }
        shade_run(triangle, renderer->viewport.light, x, end, y, rgba);
        if (triangle->emits) {
            add_emission(renderer, ids[x], x, end, y, rgba);
        }
    }
}

MU_INLINE void encode_pixel(mu_f8 mean, uint8_t *pixel) {
    float linear[MU_LANES];
    float encoded[MU_LANES];
    mu_f8_store(linear, mean);
    mu_f8_store(encoded, mu_gamma_encode(mu_over_grounds(mean)));
    encoded[3] = encoded[7] = linear[3];
    for (int i = 0; i < MU_PIXEL_BYTES; i++) {
        pixel[i] = (uint8_t)(255 * encoded[i] + 0.5F);
    }
}

static void resolve_row(const mu_renderer *renderer, const float *rgba, uint8_t *pixels) {
    int32_t samples = renderer->viewport.samples;
    uint8_t empty[MU_PIXEL_BYTES];
    encode_pixel(mu_f8_zero(), empty);
    for (int32_t x = 0; x < renderer->viewport.width; x++, pixels += MU_PIXEL_BYTES) {
        mu_f8 mean = mu_pixel_mean(rgba + 4 * (size_t)x * samples, samples, renderer->band.width);
        if (mu_f8_bits(mu_f8_less(mu_f8_zero(), mean))) {
            encode_pixel(mean, pixels);
        } else {
            memcpy(pixels, empty, sizeof empty);
        }
    }
}

const mu_shading_kernel MU_KERNEL(mu_shading_kernels) = {shade_row, resolve_row};
