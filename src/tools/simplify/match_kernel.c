#include "tools/simplify/match_kernel.h"

#include "tools/simplify/surface_walk.h"
#include "tools/simplify/tuning.h"

// Adds a sample's quadric to a triangle's corners by their barycentric weights w. Since
// (sum of w d)^2 <= sum of w d^2, that bounds the error from above, so all the points can move at once
// without overshooting.
MU_INLINE void add_to_corners(const mu_match_pass *pass, uint32_t triangle, mu_f8 u, mu_f8 v,
                              const mu_quadric8 *quadric, mu_f8 curvature) {
    const uint32_t *points = pass->level->indices + 3 * (size_t)triangle;
    mu_f8 first = mu_f8_sub(mu_f8_splat(1), mu_f8_add(u, v));
    mu_quadric_add(&pass->quadrics[points[0]], quadric, mu_f8_mul(curvature, first));
    mu_quadric_add(&pass->quadrics[points[1]], quadric, mu_f8_mul(curvature, u));
    mu_quadric_add(&pass->quadrics[points[2]], quadric, mu_f8_mul(curvature, v));
}

MU_INLINE void add_by_lane(const mu_match_pass *pass, const mu_walk *search, const mu_walk_hits *hits,
                           const mu_quadric8 *quadric, mu_f8 curvature) {
    for (uint32_t lane = 0, done = 0; done != MU_WALK_ALL_LANES; lane++) {
        if (done >> lane & 1) {
            continue;
        }
        float here[MU_LANES];
        for (uint32_t other = 0; other < MU_LANES; other++) {
            here[other] = hits->triangles[other] == hits->triangles[lane] ? 1.0F : 0.0F;
        }
        mu_f8 mask = mu_f8_less(mu_f8_zero(), mu_f8_load(here));
        add_to_corners(pass, hits->triangles[lane], search->best.u, search->best.v, quadric,
                       mu_f8_and(mask, curvature));
        done |= mu_f8_bits(mask);
    }
}

// The loss at distance d is area d^2 + peak_area d^4 / onset^2. With k = 2 peak_area d^2 / onset^2, half
// its slope is d (area + k) and half its curvature area + 3 k. This adds the plane quadric that has
// both, along the line to the closest point.
MU_INLINE void add_loss(const mu_match_pass *pass, const mu_walk *search, const mu_walk_hits *hits,
                        const mu_area_sample *sample, float peak_area, float importance) {
    const mu_hit8 *hit = &search->best;
    mu_f8 on_surface = mu_f8_or(hit->inside, mu_f8_less(hit->distance_squared, mu_f8_splat(1e-12F)));
    mu_v8 direction = mu_v8_normalize(mu_v8_select(on_surface, hit->normal, hit->offset));
    mu_f8 height = mu_v8_dot(direction, hit->offset); // of the level above the source
    height = pass->from_level ? mu_f8_negate(height) : height;

    mu_f8 area = mu_f8_splat(sample->area);
    mu_f8 peak =
        mu_f8_mul(hit->distance_squared, mu_f8_splat(2 * peak_area / (pass->peak_onset * pass->peak_onset)));
    mu_f8 slope = mu_f8_mul(height, mu_f8_add(area, peak));
    mu_f8 curvature = mu_f8_mul(mu_f8_madd(peak, mu_f8_splat(3), area), mu_f8_splat(MU_STEP_STIFFNESS));
    mu_quadric8 quadric = mu_quadric_from_plane(direction, mu_lane_divide(slope, curvature), MU_STEP_DAMPING);
    curvature = mu_f8_mul(mu_f8_mul(curvature, mu_f8_splat(importance)),
                          mu_f8_load(pass->setup->pose_weights + pass->block * MU_LANES));
    if (pass->from_level) {
        add_to_corners(pass, sample->at.triangle, mu_f8_splat(sample->at.u), mu_f8_splat(sample->at.v),
                       &quadric, curvature);
    } else {
        add_by_lane(pass, search, hits, &quadric, curvature);
    }
}

MU_INLINE float largest_lane(mu_f8 values) {
    float lanes[MU_LANES];
    mu_f8_store(lanes, values);
    float largest = lanes[0];
    for (int lane = 1; lane < MU_LANES; lane++) {
        largest = MU_MAX(largest, lanes[lane]);
    }
    return largest;
}

static void match(mu_match_pass *pass) {
    const mu_level_setup *setup = pass->setup;
    const mu_lane_mesh *from = pass->from_level ? pass->level : &setup->source->mesh;
    mu_walk search = {.mesh = pass->from_level ? &setup->source->mesh : pass->level};
    search.posed = mu_lane_mesh_block(search.mesh, pass->block);
    mu_correspondence *correspondence = pass->correspondence;
    size_t count = correspondence->samples.count;
    uint32_t *hints = correspondence->hints + pass->block * count;
    float *peaks = correspondence->peaks + pass->block * count;
    mu_f8 pose_weights = mu_f8_load(setup->pose_weights + pass->block * MU_LANES);
    mu_f8 counted = mu_f8_less(mu_f8_splat(setup->made_up_weight), pose_weights);
    float mean_area = setup->source->area / (float)count;
    uint32_t reference_lane = setup->reference_pose % MU_LANES;
    for (size_t i = 0; i < count; i++) {
        if (hints[i] == MU_NO_TRIANGLE) {
            continue;
        }
        const mu_area_sample *sample = &correspondence->samples.items[i];
        search.query = mu_lane_interpolate(from->indices, mu_lane_mesh_block(from, pass->block), sample->at);
        mu_walk_to_closest(&search, hints[i], pass->wide_above);
        mu_walk_hits hits = mu_walk_read(&search);
        hints[i] = hits.triangles[reference_lane];
        if (pass->block == setup->reference_pose / MU_LANES) {
            correspondence->closest[i] =
                (mu_surface_point){hints[i], hits.u[reference_lane], hits.v[reference_lane]};
        }
        float importance = setup->source->importance[pass->from_level ? hints[i] : sample->at.triangle];
        add_loss(pass, &search, &hits, sample, (sample->area + mean_area) / 2, importance);
        peaks[i] = largest_lane(mu_f8_and(counted, search.best.distance_squared)) * sqrtf(importance);
        pass->squared_peak = MU_MAX(pass->squared_peak, peaks[i]);
        pass->squared_error +=
            sample->area * importance * mu_f8_sum(mu_f8_mul(search.best.distance_squared, pose_weights));
        pass->area += sample->area;
    }
}

// The source's outer layer above a sample.
typedef struct outer_plane {
    mu_v8 normal;
    mu_f8 gap;
} outer_plane;

MU_INLINE outer_plane find_outer_plane(const mu_match_pass *pass, const mu_layer_pair *pair, mu_v8 inner) {
    const mu_lane_mesh *source = &pass->setup->source->mesh;
    const mu_lane_point *posed = mu_lane_mesh_block(source, pass->block);
    const uint32_t *points = source->indices + 3 * (size_t)pair->triangle;
    mu_v8 start = mu_lane_load(&posed[points[0]]);
    mu_v8 first_edge = mu_v8_sub(mu_lane_load(&posed[points[1]]), start);
    mu_v8 second_edge = mu_v8_sub(mu_lane_load(&posed[points[2]]), start);
    mu_v8 normal = mu_v8_normalize(mu_v8_cross(first_edge, second_edge));
    return (outer_plane){normal, mu_v8_dot(normal, mu_v8_sub(start, inner))};
}

// The poses in which both of the level's layers are still there, one over the other. Elsewhere a
// walk has reached a rim or a back face, and a push would do harm.
MU_INLINE mu_f8 still_layered(const mu_walk *inner, const mu_walk *outer, outer_plane above) {
    mu_f8 alike = mu_f8_splat(MU_LAYER_COSINE);
    mu_f8 inner_faces = mu_f8_less(alike, mu_v8_dot(mu_v8_normalize(inner->best.normal), above.normal));
    mu_f8 outer_faces = mu_f8_less(alike, mu_v8_dot(mu_v8_normalize(outer->best.normal), above.normal));
    mu_f8 covered = mu_f8_and(mu_f8_less(mu_f8_zero(), above.gap), outer->best.inside);
    return mu_f8_and(covered, mu_f8_and(inner_faces, outer_faces));
}

// Pushes the two apart in the poses where the level's layers have less room than they should.
MU_INLINE void push_apart(const mu_match_pass *pass, const mu_walk *inner, const mu_walk *outer,
                          outer_plane above, float area) {
    mu_v8 normal = mu_v8_normalize(outer->best.normal);
    mu_f8 wanted = mu_f8_min(mu_f8_mul(above.gap, mu_f8_splat(MU_LAYER_GAP_FRACTION)),
                             mu_f8_splat(MU_LAYER_MAX_GAP * pass->typical_error));
    mu_f8 shortfall = mu_f8_sub(wanted, mu_v8_dot(normal, outer->best.offset));
    // With just enough room they are held still, or the next step would undo the push.
    mu_f8 slack = mu_f8_splat(-MU_LAYER_SLACK * pass->typical_error);
    mu_f8 pressing = mu_f8_and(mu_f8_less(slack, shortfall), still_layered(inner, outer, above));
    if (!mu_f8_bits(pressing)) {
        return;
    }
    shortfall =
        mu_f8_min(mu_f8_max(shortfall, mu_f8_zero()), mu_f8_splat(MU_LAYER_MAX_PUSH * pass->typical_error));
    mu_f8 pose_weights = mu_f8_load(pass->setup->pose_weights + pass->block * MU_LANES);
    mu_f8 curvature = mu_f8_and(pressing, mu_f8_mul(pose_weights, mu_f8_splat(2 * MU_LAYER_WEIGHT * area)));
    mu_f8 half = mu_f8_mul(shortfall, mu_f8_splat(0.5F));
    mu_quadric8 sink = mu_quadric_from_plane(normal, half, MU_STEP_DAMPING);
    mu_quadric8 lift = mu_quadric_from_plane(normal, mu_f8_negate(half), MU_STEP_DAMPING);
    mu_walk_hits inner_hits = mu_walk_read(inner);
    mu_walk_hits outer_hits = mu_walk_read(outer);
    add_by_lane(pass, inner, &inner_hits, &sink, curvature);
    add_by_lane(pass, outer, &outer_hits, &lift, curvature);
}

static void separate_layers(mu_match_pass *pass) {
    const mu_source *source = pass->setup->source;
    const mu_correspondence *correspondence = pass->correspondence;
    const uint32_t *hints = correspondence->hints + pass->block * correspondence->samples.count;
    mu_walk inner = {.mesh = pass->level, .posed = mu_lane_mesh_block(pass->level, pass->block)};
    mu_walk outer = inner;
    for (size_t i = 0; i < source->layer_pairs.count; i++) {
        const mu_layer_pair *pair = &source->layer_pairs.items[i];
        uint32_t outer_hint = hints[source->mesh.point_count + pair->triangle];
        if (hints[pair->sample] == MU_NO_TRIANGLE || outer_hint == MU_NO_TRIANGLE) {
            continue;
        }
        const mu_area_sample *sample = &correspondence->samples.items[pair->sample];
        inner.query = mu_lane_interpolate(source->mesh.indices,
                                          mu_lane_mesh_block(&source->mesh, pass->block), sample->at);
        mu_walk_to_closest(&inner, hints[pair->sample], INFINITY);
        outer.query = mu_v8_add(inner.query, inner.best.offset);
        mu_walk_to_closest(&outer, outer_hint, INFINITY);
        push_apart(pass, &inner, &outer, find_outer_plane(pass, pair, inner.query), pair->area);
    }
}

const mu_match_kernel MU_KERNEL(mu_match_kernels) = {match, separate_layers};
