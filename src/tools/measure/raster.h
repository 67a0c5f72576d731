// The first half of drawing a picture: which triangle is nearest at each sample.
#ifndef MU_TOOLS_MEASURE_RASTER_H
#define MU_TOOLS_MEASURE_RASTER_H

#include "tools/measure/picture.h"

#define MU_SAMPLES_ACROSS 2 // in a pixel, each way

// A section of a figure, on the screen.
typedef struct mu_layer {
    const mu_drawable *drawable;
    const mu_section *section;
    mu_brush brush;
    const mu_vec3 *points; // for the figure's vertices: in samples, with Y down and Z toward the eye
} mu_layer;

typedef struct mu_sample {
    const mu_layer *layer; // NULL: the background
    uint32_t triangle;     // in the layer's primitive
    float depth;
} mu_sample;

// Some rows of samples.
typedef struct mu_band {
    mu_sample *samples;
    int32_t width;
    int32_t top;
    int32_t bottom; // the first row past the band
} mu_band;

// A triangle on the screen: corner i's share at (x, y) is the dot product of planes[i] with
// (x - origin.x, y - origin.y, 1).
typedef struct mu_facet {
    uint32_t vertices[3];
    mu_vec3 corners[3];
    mu_vec3 planes[3];
    mu_vec3 origin;
    bool front;
} mu_facet;

// False if the triangle covers nothing.
bool mu_facet_init(mu_facet *facet, const mu_layer *layer, uint32_t triangle);

static inline mu_spot mu_facet_spot(const mu_facet *facet, int32_t x, int32_t y) {
    mu_vec3 at = mu_v3((float)x + 0.5F - facet->origin.x, (float)y + 0.5F - facet->origin.y, 1);
    mu_spot spot;
    for (int corner = 0; corner < 3; corner++) {
        spot.vertices[corner] = facet->vertices[corner];
        spot.shares[corner] = mu_dot(facet->planes[corner], at);
    }
    return spot;
}

void mu_band_draw(const mu_band *band, const mu_layer *layer);

#endif
