// Tests eight samples of a row at once.
#include "base/simd/simd.h"
#include "tools/image/raster.h"

// Neighbours overlap by this barycentric weight, so that rounding leaves no pinholes between them.
#define OVERLAP 1e-4F

// In samples. A small solid can collapse to two faces back to back, which would otherwise speckle.
#define FRONT_BIAS 0.02F

#define NARROW_ABOVE 32 // samples: in a wider box, finding each row's ends pays

typedef struct drawn_triangle {
    mu_raster_triangle planes;
    uint32_t id;
    float depth, depth_u, depth_v; // at its first corner, and toward the others
} drawn_triangle;

// The first sample whose centre is at or past `at`, kept within a range that is not negative.
MU_INLINE int32_t sample_after(float at, int32_t low, int32_t high) {
    float inside = mu_clamp(at - 0.5F, (float)low, (float)high);
    int32_t below = (int32_t)inside;
    return below + ((float)below < inside);
}

// Narrows a row of samples to about those that the triangle covers, or a slanting sliver would cost its
// whole box.
MU_INLINE void narrow_row(const mu_raster_triangle *planes, float down, int32_t *left, int32_t *right) {
    const float slopes[3] = {planes->u_x, planes->v_x, -planes->u_x - planes->v_x};
    const float values[3] = {planes->u_y * down, planes->v_y * down, 1 - (planes->u_y + planes->v_y) * down};
    for (int corner = 0; corner < 3; corner++) {
        float crossing = slopes[corner] != 0 ? planes->x - (values[corner] + OVERLAP) / slopes[corner] : 0;
        if (slopes[corner] > 0) {
            *left = sample_after(crossing - 1, *left, *right);
        } else if (slopes[corner] < 0) {
            *right = sample_after(crossing + 1, *left, *right);
        }
    }
}

static void store_tested(const mu_raster_band *band, const mu_raster_mesh *mesh, const drawn_triangle *drawn,
                         const float *depths, uint32_t lanes, int32_t left, int32_t y) {
    size_t row = (size_t)(y - band->top) * (size_t)band->width;
    for (; lanes; lanes &= lanes - 1) {
        int32_t x = left + (int32_t)mu_first_lane(lanes);
        if (mesh->alpha_test(mesh->context, mu_raster_point(&drawn->planes, drawn->id, x, y), x, y)) {
            band->depths[row + x] = depths[x - left];
            band->ids[row + x] = drawn->id;
        }
    }
}

MU_INLINE void draw_row(const mu_raster_band *band, const mu_raster_mesh *mesh, const drawn_triangle *drawn,
                        int32_t left, int32_t right, int32_t y) {
    static const float centres[MU_LANES] = {0.5F, 1.5F, 2.5F, 3.5F, 4.5F, 5.5F, 6.5F, 7.5F};
    const mu_raster_triangle *planes = &drawn->planes;
    float down = (float)y + 0.5F - planes->y;
    if (right - left > NARROW_ABOVE) {
        narrow_row(planes, down, &left, &right);
    }
    size_t row = (size_t)(y - band->top) * (size_t)band->width;
    for (int32_t x = left & -MU_LANES; x < right; x += MU_LANES) {
        mu_f8 across = mu_f8_add(mu_f8_load(centres), mu_f8_splat((float)x - planes->x));
        mu_f8 u = mu_f8_madd(across, mu_f8_splat(planes->u_x), mu_f8_splat(planes->u_y * down));
        mu_f8 v = mu_f8_madd(across, mu_f8_splat(planes->v_x), mu_f8_splat(planes->v_y * down));
        mu_f8 least = mu_f8_min(mu_f8_min(u, v), mu_f8_sub(mu_f8_splat(1), mu_f8_add(u, v)));
        mu_f8 depth = mu_f8_madd(u, mu_f8_splat(drawn->depth_u),
                                 mu_f8_madd(v, mu_f8_splat(drawn->depth_v), mu_f8_splat(drawn->depth)));
        mu_f8 old_depth = mu_f8_load(band->depths + row + x);
        mu_f8 passes =
            mu_f8_and(mu_f8_less_equal(mu_f8_splat(-OVERLAP), least), mu_f8_less(old_depth, depth));
        if (mesh->alpha_test) {
            float depths[MU_LANES];
            mu_f8_store(depths, depth);
            store_tested(band, mesh, drawn, depths, mu_f8_bits(passes), x, y);
            continue;
        }
        mu_f8_store(band->depths + row + x, mu_f8_select(passes, depth, old_depth));
        mu_f8 id; // ids pass through the vector as bit patterns
        mu_f8 old_id;
        const uint32_t ids[MU_LANES] = {drawn->id, drawn->id, drawn->id, drawn->id,
                                        drawn->id, drawn->id, drawn->id, drawn->id};
        memcpy(&id, ids, sizeof id);
        memcpy(&old_id, band->ids + row + x, sizeof old_id);
        id = mu_f8_select(passes, id, old_id);
        memcpy(band->ids + row + x, &id, sizeof id);
    }
}

void MU_KERNEL(mu_raster_draw)(const mu_raster_band *band, const mu_raster_mesh *mesh) {
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->indices + 3 * (size_t)index;
        mu_vec3 a = mesh->positions[corners[0]];
        mu_vec3 b = mesh->positions[corners[1]];
        mu_vec3 c = mesh->positions[corners[2]];
        drawn_triangle drawn = {.id = mesh->first_id + index, .depth_u = b.z - a.z, .depth_v = c.z - a.z};
        if (!mu_raster_triangle_init(&drawn.planes, mesh->positions, corners) ||
            mesh->culling == (drawn.planes.area < 0 ? MU_CULL_FRONT : MU_CULL_BACK)) {
            continue;
        }
        drawn.depth = a.z + (drawn.planes.area < 0 ? FRONT_BIAS : 0);
        int32_t left = sample_after(MU_MIN(a.x, MU_MIN(b.x, c.x)), 0, band->width);
        int32_t right = sample_after(MU_MAX(a.x, MU_MAX(b.x, c.x)), 0, band->width);
        int32_t top = sample_after(MU_MIN(a.y, MU_MIN(b.y, c.y)), band->top, band->bottom);
        int32_t bottom = sample_after(MU_MAX(a.y, MU_MAX(b.y, c.y)), band->top, band->bottom);
        for (int32_t y = top; left < right && y < bottom; y++) {
            draw_row(band, mesh, &drawn, left, right, y);
        }
    }
}
