#include "tools/image/raster.h"

// Neighbours overlap by this barycentric weight, so that rounding leaves no pinholes between them.
#define OVERLAP 1e-4F

// In samples. A small solid can collapse to two faces back to back, which would otherwise speckle.
#define FRONT_BIAS 0.02F

bool mu_raster_triangle_init(mu_raster_triangle *triangle, const mu_raster_mesh *mesh, uint32_t index) {
    triangle->index = index;
    for (int corner = 0; corner < 3; corner++) {
        triangle->corners[corner] = mesh->positions[mesh->indices[3 * (size_t)index + corner]];
    }
    float area = mu_triangle_normal(triangle->corners[0], triangle->corners[1], triangle->corners[2]).z;
    if (!isfinite(area) || fabsf(area) < 1e-6F) {
        return false;
    }
    triangle->front_facing = area < 0;
    for (int corner = 0; corner < 3; corner++) {
        mu_vec3 from = triangle->corners[(corner + 1) % 3];
        mu_vec3 to = triangle->corners[(corner + 2) % 3];
        triangle->planes[corner] =
            mu_v3((from.y - to.y) / area, (to.x - from.x) / area, corner == 0 ? 1.0F : 0.0F);
    }
    return true;
}

// The first sample whose centre is at or past `at`, kept within a range.
static int32_t sample_after(float at, int32_t low, int32_t high) {
    return (int32_t)mu_clamp(ceilf(at - 0.5F), (float)low, (float)high);
}

// Narrows a row of samples to about those that the triangle covers, or a slanting sliver would cost its
// whole box.
static void narrow_row(const mu_raster_triangle *triangle, int32_t y, int32_t *left, int32_t *right) {
    for (int corner = 0; corner < 3; corner++) {
        mu_vec3 plane = triangle->planes[corner];
        float at_origin = plane.y * ((float)y + 0.5F - triangle->corners[0].y) + plane.z + OVERLAP;
        if (plane.x > 0) {
            *left = sample_after(triangle->corners[0].x - at_origin / plane.x - 1, *left, *right);
        } else if (plane.x < 0) {
            *right = sample_after(triangle->corners[0].x - at_origin / plane.x + 1, *left, *right);
        }
    }
}

static void draw_triangle(const mu_raster_band *band, const mu_raster_mesh *mesh,
                          const mu_raster_triangle *triangle) {
    mu_bounds box = mu_bounds_empty();
    for (int corner = 0; corner < 3; corner++) {
        box = mu_bounds_include(box, triangle->corners[corner]);
    }
    int32_t bottom = sample_after(box.max.y, band->top, band->bottom);
    mu_vec3 depths = mu_v3(triangle->corners[0].z, triangle->corners[1].z, triangle->corners[2].z);
    for (int32_t y = sample_after(box.min.y, band->top, band->bottom); y < bottom; y++) {
        mu_fragment *row = band->fragments + (size_t)(y - band->top) * band->width;
        int32_t left = sample_after(box.min.x, 0, band->width);
        int32_t right = sample_after(box.max.x, 0, band->width);
        narrow_row(triangle, y, &left, &right);
        for (int32_t x = left; x < right; x++) {
            mu_surface_point point = mu_raster_point(triangle, x, y);
            mu_vec3 weights = mu_v3(1 - point.u - point.v, point.u, point.v);
            if (MU_MIN(weights.x, MU_MIN(weights.y, weights.z)) < -OVERLAP) {
                continue;
            }
            float depth = mu_dot(depths, weights);
            depth += triangle->front_facing ? FRONT_BIAS : 0;
            if ((!row[x].mesh || depth > row[x].depth) &&
                (!mesh->alpha_test || mesh->alpha_test(mesh->context, point))) {
                row[x] = (mu_fragment){mesh, triangle->index, depth};
            }
        }
    }
}

void mu_raster_draw(const mu_raster_band *band, const mu_raster_mesh *mesh) {
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->indices + 3 * (size_t)index;
        float a = mesh->positions[corners[0]].y;
        float b = mesh->positions[corners[1]].y;
        float c = mesh->positions[corners[2]].y;
        bool touches =
            MU_MAX(a, MU_MAX(b, c)) >= (float)band->top && MU_MIN(a, MU_MIN(b, c)) <= (float)band->bottom;
        mu_raster_triangle triangle;
        if (touches && mu_raster_triangle_init(&triangle, mesh, index)) {
            draw_triangle(band, mesh, &triangle);
        }
    }
}
