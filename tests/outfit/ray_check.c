#include "outfit/ray_check.h"

#include "support/testing.h"
#include "tools/outfit/posed_level.h"

#define DIRECTIONS 8
#define JUST_BEHIND 0.015F // metres
#define FAR_BEHIND 0.08F

typedef struct viewer {
    mu_posed_level posed;
    mu_posed_bvh tree;
    const bool *worn;
    bool *holds;
} viewer;

static bool is_drawn(void *context, uint32_t triangle) {
    const viewer *view = context;
    return view->holds[view->posed.merged->conditions[triangle]];
}

// The body and what is worn, with nothing removed and no caps.
static bool is_in_whole(void *context, uint32_t triangle) {
    const viewer *view = context;
    const mu_wear_condition *condition =
        &view->posed.fitted->conditions.items[view->posed.merged->conditions[triangle]];
    bool is_cap = condition->worn && condition->parent != 0;
    return !is_cap && view->worn[mu_posed_level_part(&view->posed, triangle)];
}

static bool is_drawn_part(void *context, uint32_t triangle) {
    const viewer *view = context;
    return is_drawn(context, triangle) && mu_posed_level_part(&view->posed, triangle) != MU_BODY;
}

static bool shows_front(const viewer *view, mu_hit hit, mu_vec3 direction) {
    return hit.at.triangle != MU_NO_TRIANGLE &&
           mu_dot(mu_corners_normal(mu_posed_level_corners(&view->posed, hit.at.triangle),
                                    view->posed.mesh.positions),
                  direction) < 0;
}

static bool is_skin(const viewer *view, mu_hit hit) {
    return hit.at.triangle != MU_NO_TRIANGLE && mu_posed_level_part(&view->posed, hit.at.triangle) == MU_BODY;
}

static bool pokes(viewer *view, mu_hit hit, float reach) {
    mu_vec3 normal =
        mu_corners_normal(mu_posed_level_corners(&view->posed, hit.at.triangle), view->posed.mesh.positions);
    mu_vec3 inward = mu_scale(mu_normalize(normal), -1);
    mu_vec3 point = mu_interpolate(hit.at, view->posed.mesh.positions, view->posed.mesh.surface.indices);
    mu_bvh_query query = {point, MU_NO_TRIANGLE, reach, is_drawn_part, view};
    return shows_front(view, mu_bvh_cast(&view->tree, &query, inward), inward);
}

// `before` has the skin where it was modelled, and `after` has it tucked in.
static void cast(viewer *before, viewer *after, mu_vec3 from, mu_vec3 direction, test_ray_counts *counts) {
    mu_bvh_query query = {from, MU_NO_TRIANGLE, 0, is_in_whole, before};
    mu_hit whole = mu_bvh_cast(&before->tree, &query, direction);
    if (!shows_front(before, whole, direction)) {
        return;
    }
    query.accept = is_drawn;
    mu_hit hit = mu_bvh_cast(&after->tree, &query, direction);
    bool front = shows_front(after, hit, direction);
    counts->seen++;
    counts->insides += !front && is_skin(after, hit);
    // Without skin that poked through, the outline is narrower; that is no gap.
    counts->gaps +=
        !front && !is_skin(after, hit) && is_skin(before, whole) && !pokes(before, whole, FAR_BEHIND);
    counts->pokes += front && is_skin(after, hit) && pokes(after, hit, JUST_BEHIND);
}

static void cast_from(viewer *before, viewer *after, mu_vec3 direction, uint32_t side,
                      test_ray_counts *counts) {
    mu_bounds bounds = mu_surface_bounds(&before->posed.mesh.surface, before->posed.mesh.positions);
    float size = mu_distance(bounds.min, bounds.max);
    mu_vec3 across = mu_normalize(mu_cross(direction, mu_v3(0, 1, 0)));
    mu_vec3 up = mu_cross(across, direction);
    mu_vec3 middle = mu_add_scaled(mu_lerp(bounds.min, bounds.max, 0.5F), direction, -size);
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            mu_vec3 from =
                mu_add_scaled(middle, across, size * (((float)column + 0.37F) / (float)side - 0.5F));
            cast(before, after, mu_add_scaled(from, up, size * (((float)row + 0.41F) / (float)side - 0.5F)),
                 direction, counts);
        }
    }
}

static void pose_viewer(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                        mu_moment moment, viewer *view) {
    assert_done(job, mu_posed_level_init(job, arena, fitted, level, &view->posed));
    mu_posed_level_sample(&view->posed, (mu_test_pose){moment, MU_NONE, 0});
    const mu_posed_mesh *mesh = &view->posed.mesh;
    assert_done(job, mu_posed_bvh_build(job, arena, mesh->positions, mesh->surface.indices,
                                        mesh->surface.triangle_count, &view->tree));
}

void test_cast_rays(muster_job *job, const mu_fitted_wardrobe *fitted, const bool *worn, uint32_t level,
                    mu_moment moment, uint32_t side, test_ray_counts *counts) {
    mu_arena arena = mu_job_arena(job);
    mu_fitted_wardrobe as_modelled = *fitted;
    mu_fitted_wardrobe tucked = *fitted;
    viewer before = {.worn = worn, .holds = MU_NEW(&arena, bool, fitted->conditions.count)};
    viewer after = before;
    mu_wear_conditions_evaluate(fitted->conditions.items, (uint32_t)fitted->conditions.count, worn,
                                before.holds);
    tucked.levels[level] = mu_merged_level_tuck(&arena, &fitted->levels[level], worn, before.holds);
    pose_viewer(job, &arena, &as_modelled, level, moment, &before);
    pose_viewer(job, &arena, &tucked, level, moment, &after);
    for (int i = 0; i < DIRECTIONS; i++) {
        float angle = 2 * MU_PI * ((float)i + 0.2F) / DIRECTIONS;
        float rise = 0.7F * (float)(i % 3 - 1);
        cast_from(&before, &after, mu_normalize(mu_v3(cosf(angle), rise, sinf(angle))), side, counts);
    }
    mu_arena_clear(&arena);
}
