// One level of a look as a visibility buffer, in which each pixel knows its part.
#ifndef MU_TOOLS_OUTFIT_LOOK_IMAGE_H
#define MU_TOOLS_OUTFIT_LOOK_IMAGE_H

#include "tools/image/raster.h"
#include "tools/measure/picture.h"
#include "tools/outfit/fitted_wardrobe.h"

typedef struct mu_look_image {
    mu_raster_function *rasterise;
    mu_posed_mesh mesh;
    const uint32_t *origins;       // per triangle: the merged level's
    uint32_t *parts;               // per triangle
    const mu_material **materials; // per triangle
    mu_vec3 *points;               // per vertex, in pixels
    uint32_t *indices;             // scratch, for a layer
    mu_raster_band band;           // both faces of every triangle
} mu_look_image;

// `side` is the most pixels across that it will be drawn at.
bool mu_look_image_init(muster_job *job, mu_arena *arena, const mu_fitted_wardrobe *fitted,
                        const mu_model *dressed, uint32_t level, const uint32_t *origins, uint32_t side,
                        mu_look_image *image);

// Check the arena afterwards.
mu_raster_band mu_look_band_make(mu_arena *arena, uint32_t side);

// In its mesh's latest pose. The camera is square, and a multiple of 8 pixels wide.
void mu_look_image_draw(mu_look_image *image, const mu_camera *camera);

// Draws again into `band` the opaque triangles of the parts that are flagged.
void mu_look_image_draw_parts(const mu_look_image *image, const bool *parts, mu_culling culling,
                              mu_raster_band *band);

// Of a triangle as it was last drawn: a unit vector, whose z is positive if it faces the eye.
static inline mu_vec3 mu_look_image_normal(const mu_look_image *image, uint32_t triangle) {
    return mu_scale(
        mu_normalize(mu_corners_normal(image->mesh.surface.indices + 3 * (size_t)triangle, image->points)),
        -1);
}

static inline bool mu_look_image_is_opaque(const mu_look_image *image, uint32_t triangle) {
    return image->materials[triangle]->alpha == MU_ALPHA_OPAQUE;
}

static inline bool mu_look_image_shows_front(const mu_look_image *image, size_t pixel) {
    uint32_t triangle = image->band.ids[pixel];
    return triangle != MU_NO_TRIANGLE &&
           (!mu_look_image_is_opaque(image, triangle) || mu_look_image_normal(image, triangle).z > 0);
}

#endif
