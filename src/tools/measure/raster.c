#include "tools/measure/raster.h"

// Neighbours overlap by this share, so that rounding leaves no pinholes between them.
#define OVERLAP 1e-4F

// In samples. A small solid can collapse to two faces back to back, which would otherwise speckle.
#define FRONT_BIAS 0.02F

bool mu_facet_init(mu_facet *facet, const mu_layer *layer, uint32_t triangle) {
    for (int corner = 0; corner < 3; corner++) {
        facet->vertices[corner] = layer->section->primitive->indices[3 * (size_t)triangle + corner];
        facet->corners[corner] = layer->points[layer->section->first_vertex + facet->vertices[corner]];
    }
    facet->origin = facet->corners[0];
    float area = mu_triangle_normal(facet->corners[0], facet->corners[1], facet->corners[2]).z;
    if (!isfinite(area) || fabsf(area) < 1e-6F) {
        return false;
    }
    facet->front = area < 0;
    for (int corner = 0; corner < 3; corner++) {
        mu_vec3 from = facet->corners[(corner + 1) % 3];
        mu_vec3 to = facet->corners[(corner + 2) % 3];
        facet->planes[corner] =
            mu_v3((from.y - to.y) / area, (to.x - from.x) / area, corner == 0 ? 1.0F : 0.0F);
    }
    return true;
}

// Blending is drawn as a cut-out too, which needs no sorting.
static bool is_cut_out(const mu_layer *layer, const mu_spot *spot) {
    const mu_material *material = &layer->brush.material;
    if (material->alpha == MU_ALPHA_OPAQUE || layer->drawable->style != MU_SHADED) {
        return false;
    }
    float colour[4];
    mu_brush_colour(&layer->brush, spot, colour);
    return colour[3] < (material->alpha == MU_ALPHA_MASK ? material->alpha_cutoff : 0.25F);
}

// The first sample whose centre is at or past `at`, kept within a range.
static int32_t sample_after(float at, int32_t low, int32_t high) {
    return (int32_t)mu_clamp(ceilf(at - 0.5F), (float)low, (float)high);
}

// Narrows a row of samples to about those that the facet covers, or a slanting sliver would cost its
// whole box.
static void narrow_row(const mu_facet *facet, int32_t y, int32_t *left, int32_t *right) {
    for (int corner = 0; corner < 3; corner++) {
        mu_vec3 plane = facet->planes[corner];
        float at_origin = plane.y * ((float)y + 0.5F - facet->origin.y) + plane.z + OVERLAP;
        if (plane.x > 0) {
            *left = sample_after(facet->origin.x - at_origin / plane.x - 1, *left, *right);
        } else if (plane.x < 0) {
            *right = sample_after(facet->origin.x - at_origin / plane.x + 1, *left, *right);
        }
    }
}

static void draw_facet(const mu_band *band, const mu_layer *layer, uint32_t triangle, const mu_facet *facet) {
    mu_bounds box = mu_bounds_empty();
    for (int corner = 0; corner < 3; corner++) {
        box = mu_bounds_include(box, facet->corners[corner]);
    }
    int32_t bottom = sample_after(box.max.y, band->top, band->bottom);
    mu_vec3 depths = mu_v3(facet->corners[0].z, facet->corners[1].z, facet->corners[2].z);
    for (int32_t y = sample_after(box.min.y, band->top, band->bottom); y < bottom; y++) {
        mu_sample *row = band->samples + (size_t)(y - band->top) * band->width;
        int32_t left = sample_after(box.min.x, 0, band->width);
        int32_t right = sample_after(box.max.x, 0, band->width);
        narrow_row(facet, y, &left, &right);
        for (int32_t x = left; x < right; x++) {
            mu_spot spot = mu_facet_spot(facet, x, y);
            if (MU_MIN(spot.shares[0], MU_MIN(spot.shares[1], spot.shares[2])) < -OVERLAP) {
                continue;
            }
            float depth = mu_dot(depths, mu_v3(spot.shares[0], spot.shares[1], spot.shares[2]));
            depth += facet->front ? FRONT_BIAS : 0;
            if ((!row[x].layer || depth > row[x].depth) && !is_cut_out(layer, &spot)) {
                row[x] = (mu_sample){layer, triangle, depth};
            }
        }
    }
}

void mu_band_draw(const mu_band *band, const mu_layer *layer) {
    const mu_primitive *primitive = layer->section->primitive;
    const mu_vec3 *points = layer->points + layer->section->first_vertex;
    for (uint32_t triangle = 0; triangle < primitive->index_count / 3; triangle++) {
        const uint32_t *corners = primitive->indices + 3 * (size_t)triangle;
        float a = points[corners[0]].y;
        float b = points[corners[1]].y;
        float c = points[corners[2]].y;
        bool touches =
            MU_MAX(a, MU_MAX(b, c)) >= (float)band->top && MU_MIN(a, MU_MIN(b, c)) <= (float)band->bottom;
        mu_facet facet;
        if (touches && mu_facet_init(&facet, layer, triangle)) {
            draw_facet(band, layer, triangle, &facet);
        }
    }
}
