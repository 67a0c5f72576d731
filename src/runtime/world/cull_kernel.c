// A sphere of radius r is in a view unless it is more than r outside one of the planes. For a side plane at
// half angle a, with the centre at depth z and x to the side, that distance is |x| cos a - z sin a - offset.
// An orthographic view has a = 0 and its half extent for the offset.
//
//     screen height = size * scale * lod_bias / (2 tan(fov / 2) * distance)
//
// A level is the number of thresholds above the largest height in any view. With hysteresis h, the heights
// height / (1 - h) and height / (1 + h) give the finest and the coarsest level that a character may keep.
// A view with a shadow resolution has a height of its own, and leaves out what is too small for any level.
#include "base/simd/transforms.h"
#include "runtime/world/budget.h"
#include "runtime/world/cull.h"

#include <float.h>

#define MIN_DISTANCE_SQUARED 1e-18F // so that a character at the camera has a finite screen height

typedef struct transform8 {
    mu_v8 translation;
    mu_q8 rotation;
    mu_v8 scale;
} transform8;

_Static_assert(offsetof(mu_character, radius) == offsetof(mu_character, transform.scale) + sizeof(mu_vec3),
               "one row");

MU_INLINE mu_v8 transform_point(const transform8 *transform, mu_v8 point) {
    mu_v8 scaled = {mu_f8_mul(point.x, transform->scale.x), mu_f8_mul(point.y, transform->scale.y),
                    mu_f8_mul(point.z, transform->scale.z)};
    return mu_v8_add(mu_q8_rotate(transform->rotation, scaled), transform->translation);
}

MU_INLINE mu_f8 distance_past_side(const mu_frustum *view, int side, mu_f8 across, mu_f8 depth) {
    mu_f8 limit =
        mu_f8_madd(depth, mu_f8_splat(view->side_sines[side]), mu_f8_splat(view->side_offsets[side]));
    return mu_f8_sub(mu_f8_mul(mu_f8_abs(across), mu_f8_splat(view->side_cosines[side])), limit);
}

MU_INLINE mu_f8 intersects_spheres(const mu_frustum *view, mu_v8 centre, mu_f8 radius) {
    mu_v8 offset = mu_v8_sub(centre, mu_v8_of(view->position));
    mu_f8 depth = mu_v8_dot(offset, mu_v8_of(view->forward));
    mu_f8 outside = mu_f8_max(distance_past_side(view, 0, mu_v8_dot(offset, mu_v8_of(view->right)), depth),
                              distance_past_side(view, 1, mu_v8_dot(offset, mu_v8_of(view->up)), depth));
    mu_f8 beyond = mu_f8_max(mu_f8_sub(mu_f8_splat(view->near_distance), depth),
                             mu_f8_sub(depth, mu_f8_splat(view->far_distance)));
    return mu_f8_less_equal(mu_f8_max(outside, beyond), radius);
}

MU_INLINE mu_f8 distance_to(const mu_frustum *view, mu_v8 point) {
    mu_v8 offset = mu_v8_sub(point, mu_v8_of(view->position));
    return mu_f8_sqrt(mu_f8_max(mu_v8_dot(offset, offset), mu_f8_splat(MIN_DISTANCE_SQUARED)));
}

MU_INLINE mu_f8 height_in(const mu_frustum *view, mu_f8 size, mu_v8 point) {
    size = mu_f8_mul(size, mu_f8_splat(view->height_factor));
    return view->orthographic ? size : mu_f8_div(size, distance_to(view, point));
}

MU_INLINE mu_f8 count_less(mu_f8 count, mu_f8 a, mu_f8 b) {
    return mu_f8_add(count, mu_f8_and(mu_f8_less(a, b), mu_f8_splat(1)));
}

// How many of each record's eight floats at `offset` are above each of two values.
MU_INLINE void count_above(const void *const *records, size_t offset, const mu_f8 values[2],
                           mu_f8 counts[2]) {
    counts[0] = counts[1] = mu_f8_zero();
    for (size_t half = 0; half < 2; half++) {
        mu_q8 row = mu_q8_gather(records, offset + half * 4 * sizeof(float));
        for (int i = 0; i < 2; i++) {
            counts[i] = count_less(count_less(counts[i], values[i], row.xyz.x), values[i], row.xyz.y);
            counts[i] = count_less(count_less(counts[i], values[i], row.xyz.z), values[i], row.w);
        }
    }
}

MU_INLINE mu_f8 shrink_below(mu_f8 height, float cutoff) {
    return mu_f8_mul(height, mu_f8_min(mu_f8_mul(height, mu_f8_splat(1 / cutoff)), mu_f8_splat(1)));
}

// Shrinking takes a character no further than its last level. Whether it is hidden goes by its true height.
MU_INLINE mu_f8 apply_budget(mu_f8 height, mu_f8 last_threshold, float cutoff) {
    mu_f8 least = mu_f8_max(last_threshold, mu_f8_splat(cutoff / MU_CUTOFF_OVER_HIDDEN));
    return mu_f8_and(mu_f8_less_equal(least, height),
                     mu_f8_max(shrink_below(height, cutoff), last_threshold));
}

MU_INLINE void find_levels(const mu_cull_query *query, const void *const *kinds, mu_f8 height,
                           mu_f8 last_threshold, mu_cull_result *result) {
    mu_f8 one = mu_f8_splat(1);
    mu_f8 hysteresis =
        mu_f8_mul(mu_f8_load(query->has_hysteresis.lane), mu_f8_splat(query->level_hysteresis));
    mu_f8 heights[2] = {mu_f8_div(height, mu_f8_sub(one, hysteresis)),
                        mu_f8_div(height, mu_f8_add(one, hysteresis))};
    for (int i = 0; query->cutoff > 0 && i < 2; i++) {
        heights[i] = apply_budget(heights[i], last_threshold, query->cutoff);
    }
    mu_f8_store(result->height.lane, height);
    mu_f8_store(result->budgeted_height.lane,
                query->cutoff > 0 ? shrink_below(height, query->cutoff) : height);
    mu_f8 counts[2];
    count_above(kinds, offsetof(mu_cull_params, thresholds), heights, counts);
    mu_f8_store(result->finest.lane, counts[0]);
    mu_f8_store(result->coarsest.lane, counts[1]);
}

MU_INLINE void find_bands(const void *const *kinds, mu_f8 distance, mu_f8 hysteresis,
                          mu_cull_result *result) {
    mu_f8 farthest = mu_f8_splat(FLT_MAX); // so that the infinite distances are always above it
    const mu_f8 distances[2] = {mu_f8_min(mu_f8_sub(distance, hysteresis), farthest),
                                mu_f8_min(mu_f8_add(distance, hysteresis), farthest)};
    mu_f8 counts[2];
    count_above(kinds, offsetof(mu_cull_params, band_distances), distances, counts);
    mu_f8_store(result->nearest.lane, mu_f8_sub(mu_f8_splat(MUSTER_MAX_BANDS), counts[0]));
    mu_f8_store(result->farthest.lane, mu_f8_sub(mu_f8_splat(MUSTER_MAX_BANDS), counts[1]));
}

void MU_KERNEL(mu_cull_group)(const mu_cull_query *query, mu_cull_result *result) {
    const void *characters[MU_GROUP];
    const void *kinds[MU_GROUP];
    for (int lane = 0; lane < MU_GROUP; lane++) {
        characters[lane] = &query->characters[lane];
        kinds[lane] = query->params[lane];
    }
    mu_q8 rotation = mu_q8_gather(characters, offsetof(mu_character, transform.rotation));
    mu_q8 scale_and_radius = mu_q8_gather(characters, offsetof(mu_character, transform.scale));
    transform8 transform = {mu_q8_gather(characters, offsetof(mu_character, transform.translation)).xyz,
                            rotation, scale_and_radius.xyz};
    mu_f8 scale = mu_f8_max(mu_f8_max(mu_f8_abs(transform.scale.x), mu_f8_abs(transform.scale.y)),
                            mu_f8_abs(transform.scale.z));
    mu_q8 centre_and_size = mu_q8_gather(kinds, offsetof(mu_cull_params, centre));
    mu_q8 band = mu_q8_gather(kinds, offsetof(mu_cull_params, band_point));
    mu_v8 centre = transform_point(&transform, centre_and_size.xyz);
    mu_q8 reference_and_threshold = mu_q8_gather(kinds, offsetof(mu_cull_params, reference));
    mu_v8 reference = transform_point(&transform, reference_and_threshold.xyz);
    mu_v8 band_point = transform_point(&transform, band.xyz);

    mu_f8 views = mu_f8_zero();
    mu_f8 height = mu_f8_zero();
    mu_f8 shadow_height = mu_f8_zero();
    mu_f8 distance = mu_f8_splat(INFINITY);
    bool any_chooses = false;
    for (uint32_t i = 0; i < query->view_count; i++) {
        const mu_frustum *view = &query->views[i];
        mu_f8 bit = mu_f8_splat((float)(1U << i));
        mu_f8 inside = intersects_spheres(view, centre, mu_f8_mul(scale_and_radius.w, scale));
        mu_f8 size = mu_f8_mul(centre_and_size.w, scale);
        bit = view->culls ? mu_f8_and(inside, bit) : bit;
        if (view->is_shadow) {
            size = height_in(view, size, reference);
            bit = mu_f8_and(mu_f8_less_equal(reference_and_threshold.w, size), bit);
            shadow_height = mu_f8_max(mu_f8_and(mu_f8_less(mu_f8_zero(), bit), size), shadow_height);
        } else if (view->chooses_lod) {
            height = mu_f8_max(height_in(view, size, reference), height);
            distance = mu_f8_min(distance_to(view, band_point), distance);
            any_chooses = true;
        }
        views = mu_f8_add(views, bit);
    }
    mu_f8 has_hysteresis = mu_f8_load(query->has_hysteresis.lane);
    mu_f8_store(result->views.lane, views);
    mu_f8_store(result->shadow_height.lane, shadow_height);
    find_levels(query, kinds, any_chooses ? height : mu_f8_splat(INFINITY), reference_and_threshold.w,
                result);
    find_bands(kinds, any_chooses ? distance : mu_f8_splat(-FLT_MAX), mu_f8_mul(has_hysteresis, band.w),
               result);
}
