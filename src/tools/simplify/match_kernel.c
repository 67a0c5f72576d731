#include "tools/simplify/match_kernel.h"

#include "tools/simplify/tuning.h"
#include "tools/simplify/walk.h"

// Shares a sample's pull among a triangle's corners. Giving each its share of the whole stiffness
// lets all the points move at once without overshooting.
MU_INLINE void share_pull(const mu_match_pass *pass, uint32_t triangle, mu_f8 u, mu_f8 v,
                          const quadric8 *pull, mu_f8 stiffness) {
    const uint32_t *points = pass->level->corners + 3 * (size_t)triangle;
    mu_f8 first = mu_f8_sub(mu_f8_splat(1), mu_f8_add(u, v));
    add_quadric(&pass->pulls[points[0]], pull, mu_f8_mul(stiffness, first));
    add_quadric(&pass->pulls[points[1]], pull, mu_f8_mul(stiffness, u));
    add_quadric(&pass->pulls[points[2]], pull, mu_f8_mul(stiffness, v));
}

MU_INLINE void share_by_lane(const mu_match_pass *pass, const walk *search, const lane_places *places,
                             const quadric8 *pull, mu_f8 stiffness) {
    for (uint32_t lane = 0, done = 0; done != ALL_LANES; lane++) {
        if (done >> lane & 1) {
            continue;
        }
        float here[MU_LANES];
        for (uint32_t other = 0; other < MU_LANES; other++) {
            here[other] = places->triangles[other] == places->triangles[lane] ? 1.0F : 0.0F;
        }
        mu_f8 mask = mu_f8_less(mu_f8_zero(), mu_f8_load(here));
        share_pull(pass, places->triangles[lane], search->best.u, search->best.v, pull,
                   mu_f8_and(mask, stiffness));
        done |= mu_f8_bits(mask);
    }
}

// The loss at distance d is area d² + peak_area d⁴ / onset². This adds its Newton model.
MU_INLINE void add_pull(const mu_match_pass *pass, const walk *search, const lane_places *places,
                        const mu_sample *sample, float peak_area) {
    const hit8 *hit = &search->best;
    mu_f8 on_surface = mu_f8_or(hit->inside, mu_f8_less(hit->distance_squared, mu_f8_splat(1e-12F)));
    mu_v8 direction = mu_v8_normalize(mu_v8_select(on_surface, hit->normal, hit->miss));
    mu_f8 height = mu_v8_dot(direction, hit->miss); // of the level above the source
    height = pass->from_level ? mu_f8_negate(height) : height;

    mu_f8 area = mu_f8_splat(sample->area);
    mu_f8 peak =
        mu_f8_mul(hit->distance_squared, mu_f8_splat(2 * peak_area / (pass->peak_onset * pass->peak_onset)));
    mu_f8 force = mu_f8_mul(height, mu_f8_add(area, peak));
    mu_f8 stiffness = mu_f8_mul(mu_f8_madd(peak, mu_f8_splat(3), area), mu_f8_splat(MU_STEP_CAUTION));
    quadric8 pull = plane_quadric(direction, safe_divide(force, stiffness), MU_STEP_DAMPING);
    stiffness = mu_f8_mul(stiffness, mu_f8_load(pass->plan->pose_weights + pass->block * MU_LANES));
    if (pass->from_level) {
        share_pull(pass, sample->place.triangle, mu_f8_splat(sample->place.u), mu_f8_splat(sample->place.v),
                   &pull, stiffness);
    } else {
        share_by_lane(pass, search, places, &pull, stiffness);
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
    const mu_plan *plan = pass->plan;
    const mu_lane_mesh *from = pass->from_level ? pass->level : &plan->source->mesh;
    walk search = {.mesh = pass->from_level ? &plan->source->mesh : pass->level};
    search.posed = mu_lane_mesh_block(search.mesh, pass->block);
    mu_matching *matching = pass->matching;
    size_t count = matching->samples.count;
    uint32_t *homes = matching->homes + pass->block * count;
    float *peaks = matching->peaks + pass->block * count;
    mu_f8 pose_weights = mu_f8_load(plan->pose_weights + pass->block * MU_LANES);
    mu_f8 counted = mu_f8_less(mu_f8_zero(), pose_weights);
    float mean_area = plan->source->area / (float)count;
    uint32_t usual = plan->usual_pose % MU_LANES;
    for (size_t i = 0; i < count; i++) {
        if (homes[i] == MU_ABSENT) {
            continue;
        }
        const mu_sample *sample = &matching->samples.items[i];
        search.query = place_position(from->corners, mu_lane_mesh_block(from, pass->block), sample->place);
        find_closest(&search, homes[i], pass->wide_above);
        lane_places places = read_places(&search);
        homes[i] = places.triangles[usual];
        if (pass->block == plan->usual_pose / MU_LANES) {
            matching->places[i] = (mu_surface_point){homes[i], places.u[usual], places.v[usual]};
        }
        add_pull(pass, &search, &places, sample, (sample->area + mean_area) / 2);
        peaks[i] = largest_lane(mu_f8_and(counted, search.best.distance_squared));
        pass->squared_peak = MU_MAX(pass->squared_peak, peaks[i]);
        pass->squared_error +=
            sample->area * mu_f8_sum(mu_f8_mul(search.best.distance_squared, pose_weights));
        pass->area += sample->area;
    }
}

// The source's outer layer above a covered place.
typedef struct ceiling {
    mu_v8 normal;
    mu_f8 gap;
} ceiling;

MU_INLINE ceiling find_ceiling(const mu_match_pass *pass, const mu_cover *cover, mu_v8 inner) {
    const mu_lane_mesh *source = &pass->plan->source->mesh;
    const mu_lane_point *posed = mu_lane_mesh_block(source, pass->block);
    const uint32_t *points = source->corners + 3 * (size_t)cover->triangle;
    mu_v8 start = load_point(&posed[points[0]]);
    mu_v8 first_edge = mu_v8_sub(load_point(&posed[points[1]]), start);
    mu_v8 second_edge = mu_v8_sub(load_point(&posed[points[2]]), start);
    mu_v8 normal = mu_v8_normalize(mu_v8_cross(first_edge, second_edge));
    return (ceiling){normal, mu_v8_dot(normal, mu_v8_sub(start, inner))};
}

// The poses in which both of the level's layers are still there, one over the other. Elsewhere a
// walk has reached a rim or a back face, and a push would do harm.
MU_INLINE mu_f8 still_layered(const walk *inner, const walk *outer, ceiling above) {
    mu_f8 alike = mu_f8_splat(MU_LAYER_FACING);
    mu_f8 inner_faces = mu_f8_less(alike, mu_v8_dot(mu_v8_normalize(inner->best.normal), above.normal));
    mu_f8 outer_faces = mu_f8_less(alike, mu_v8_dot(mu_v8_normalize(outer->best.normal), above.normal));
    mu_f8 covered = mu_f8_and(mu_f8_less(mu_f8_zero(), above.gap), outer->best.inside);
    return mu_f8_and(covered, mu_f8_and(inner_faces, outer_faces));
}

// Pushes the two apart in the poses where the level's layers have less room than they should.
MU_INLINE void push_apart(const mu_match_pass *pass, const walk *inner, const walk *outer, ceiling above,
                          float area) {
    mu_v8 normal = mu_v8_normalize(outer->best.normal);
    mu_f8 wanted = mu_f8_min(mu_f8_mul(above.gap, mu_f8_splat(MU_LAYER_SHARE)),
                             mu_f8_splat(MU_LAYER_ROOM * pass->typical_error));
    mu_f8 lack = mu_f8_sub(wanted, mu_v8_dot(normal, outer->best.miss));
    // With just enough room they are held still, or the next step would undo the push.
    mu_f8 slack = mu_f8_splat(-MU_LAYER_SLACK * pass->typical_error);
    mu_f8 pressing = mu_f8_and(mu_f8_less(slack, lack), still_layered(inner, outer, above));
    if (!mu_f8_bits(pressing)) {
        return;
    }
    lack = mu_f8_min(mu_f8_max(lack, mu_f8_zero()), mu_f8_splat(MU_LAYER_PUSH * pass->typical_error));
    mu_f8 pose_weights = mu_f8_load(pass->plan->pose_weights + pass->block * MU_LANES);
    mu_f8 stiffness = mu_f8_and(pressing, mu_f8_mul(pose_weights, mu_f8_splat(2 * MU_LAYER_WEIGHT * area)));
    mu_f8 half = mu_f8_mul(lack, mu_f8_splat(0.5F));
    quadric8 sink = plane_quadric(normal, half, MU_STEP_DAMPING);
    quadric8 lift = plane_quadric(normal, mu_f8_negate(half), MU_STEP_DAMPING);
    lane_places inner_places = read_places(inner);
    lane_places outer_places = read_places(outer);
    share_by_lane(pass, inner, &inner_places, &sink, stiffness);
    share_by_lane(pass, outer, &outer_places, &lift, stiffness);
}

static void separate_layers(mu_match_pass *pass) {
    const mu_source *source = pass->plan->source;
    const mu_matching *matching = pass->matching;
    const uint32_t *homes = matching->homes + pass->block * matching->samples.count;
    walk inner = {.mesh = pass->level, .posed = mu_lane_mesh_block(pass->level, pass->block)};
    walk outer = inner;
    for (size_t i = 0; i < source->covers.count; i++) {
        const mu_cover *cover = &source->covers.items[i];
        uint32_t outer_home = homes[source->mesh.point_count + cover->triangle];
        if (homes[cover->sample] == MU_ABSENT || outer_home == MU_ABSENT) {
            continue;
        }
        const mu_sample *sample = &matching->samples.items[cover->sample];
        inner.query = place_position(source->mesh.corners, mu_lane_mesh_block(&source->mesh, pass->block),
                                     sample->place);
        find_closest(&inner, homes[cover->sample], INFINITY);
        outer.query = mu_v8_add(inner.query, inner.best.miss);
        find_closest(&outer, outer_home, INFINITY);
        push_apart(pass, &inner, &outer, find_ceiling(pass, cover, inner.query), cover->area);
    }
}

const mu_match_kernel MU_KERNEL(mu_match_kernels) = {match, separate_layers};
