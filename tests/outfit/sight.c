#include "outfit/sight.h"

#include "support/testing.h"
#include "tools/outfit/posed_level.h"

#define DIRECTIONS 8
#define JUST_BEHIND 0.015F // metres
#define FAR_BEHIND 0.08F

typedef struct viewer {
    mu_dummy dummy;
    mu_vec3 *positions;
    mu_posed_bvh tree;
    const bool *worn;
    bool *holds;
} viewer;

static bool is_drawn(void *context, uint32_t triangle) {
    const viewer *view = context;
    return view->holds[view->dummy.merged->conditions[triangle]];
}

// The body and what is worn, with nothing removed and no caps.
static bool is_in_whole(void *context, uint32_t triangle) {
    const viewer *view = context;
    const mu_wear_condition *condition =
        &view->dummy.fitted->conditions.items[view->dummy.merged->conditions[triangle]];
    bool is_cap = condition->worn && condition->parent != 0;
    return !is_cap && view->worn[mu_dummy_part(&view->dummy, triangle)];
}

static bool is_drawn_part(void *context, uint32_t triangle) {
    const viewer *view = context;
    return is_drawn(context, triangle) && mu_dummy_part(&view->dummy, triangle) != MU_BODY;
}

static bool shows_front(const viewer *view, mu_hit hit, mu_vec3 direction) {
    return hit.at.triangle != MU_NO_TRIANGLE &&
           mu_dot(mu_corners_normal(mu_dummy_corners(&view->dummy, hit.at.triangle), view->positions),
                  direction) < 0;
}

static bool is_skin(const viewer *view, mu_hit hit) {
    return hit.at.triangle != MU_NO_TRIANGLE && mu_dummy_part(&view->dummy, hit.at.triangle) == MU_BODY;
}

static bool pokes(viewer *view, mu_hit hit, float reach) {
    mu_vec3 normal = mu_corners_normal(mu_dummy_corners(&view->dummy, hit.at.triangle), view->positions);
    mu_vec3 inward = mu_scale(mu_normalize(normal), -1);
    mu_vec3 point = mu_interpolate(hit.at, view->positions, view->dummy.surface.indices);
    mu_bvh_query query = {point, MU_NO_TRIANGLE, reach, is_drawn_part, view};
    return shows_front(view, mu_bvh_cast(&view->tree, &query, inward), inward);
}

// `before` has the skin where it was modelled, and `after` has it tucked in.
static void cast(viewer *before, viewer *after, mu_vec3 from, mu_vec3 direction, test_sight *sight) {
    mu_bvh_query query = {from, MU_NO_TRIANGLE, 0, is_in_whole, before};
    mu_hit whole = mu_bvh_cast(&before->tree, &query, direction);
    if (!shows_front(before, whole, direction)) {
        return;
    }
    query.accept = is_drawn;
    mu_hit hit = mu_bvh_cast(&after->tree, &query, direction);
    bool front = shows_front(after, hit, direction);
    sight->seen++;
    sight->insides += !front && is_skin(after, hit);
    // Without skin that poked through, the outline is narrower; that is no gap.
    sight->gaps +=
        !front && !is_skin(after, hit) && is_skin(before, whole) && !pokes(before, whole, FAR_BEHIND);
    sight->pokes += front && is_skin(after, hit) && pokes(after, hit, JUST_BEHIND);
}

static void look_from(viewer *before, viewer *after, mu_vec3 direction, uint32_t side, test_sight *sight) {
    mu_bounds bounds = mu_surface_bounds(&before->dummy.surface, before->positions);
    float size = mu_distance(bounds.min, bounds.max);
    mu_vec3 across = mu_normalize(mu_cross(direction, mu_v3(0, 1, 0)));
    mu_vec3 up = mu_cross(across, direction);
    mu_vec3 middle = mu_add_scaled(mu_lerp(bounds.min, bounds.max, 0.5F), direction, -size);
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            mu_vec3 from =
                mu_add_scaled(middle, across, size * (((float)column + 0.37F) / (float)side - 0.5F));
            cast(before, after, mu_add_scaled(from, up, size * (((float)row + 0.41F) / (float)side - 0.5F)),
                 direction, sight);
        }
    }
}

static void pose_viewer(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                        mu_moment moment, viewer *view) {
    assert_done(job, mu_dummy_init(job, arena, fitted, level, &view->dummy));
    view->positions = MU_NEW(arena, mu_vec3, view->dummy.surface.vertex_count);
    mu_dummy_pose(&view->dummy, (mu_trial){moment, MU_NONE, 0}, view->positions);
    mu_resting posed = {.surface = view->dummy.surface, .positions = view->positions};
    assert_done(job, mu_resting_index(job, arena, &posed, &view->tree));
}

void test_look_at(muster_job *job, const mu_fitted_wardrobe *fitted, const bool *worn, uint32_t level,
                  mu_moment moment, uint32_t side, test_sight *sight) {
    mu_arena arena = mu_job_arena(job);
    mu_fitted_wardrobe as_modelled = *fitted;
    mu_fitted_wardrobe tucked = *fitted;
    tucked.levels[level] = mu_merged_level_tuck(&arena, &fitted->levels[level], worn);
    viewer before = {.worn = worn, .holds = MU_NEW(&arena, bool, fitted->conditions.count)};
    viewer after = before;
    mu_wear_conditions_evaluate(fitted->conditions.items, (uint32_t)fitted->conditions.count, worn,
                                before.holds);
    pose_viewer(job, &arena, &as_modelled, level, moment, &before);
    pose_viewer(job, &arena, &tucked, level, moment, &after);
    for (int i = 0; i < DIRECTIONS; i++) {
        float angle = 2 * MU_PI * ((float)i + 0.2F) / DIRECTIONS;
        float rise = 0.7F * (float)(i % 3 - 1);
        look_from(&before, &after, mu_normalize(mu_v3(cosf(angle), rise, sinf(angle))), side, sight);
    }
    mu_arena_clear(&arena);
}
