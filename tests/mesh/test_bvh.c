// The tree against a plain search of every triangle in double precision, on both kernels.
#include "base/random.h"
#include "support/testing.h"
#include "tools/mesh/bvh.h"

enum {
    TRIANGLES = 500,
    CORNERS = 3 * TRIANGLES,
    QUERIES = 300
};

typedef struct soup {
    mu_vec3 positions[CORNERS];
    uint32_t indices[CORNERS];
    mu_posed_bvh posed;
} soup;

static mu_vec3 random_point(mu_random *random) {
    float x = mu_random_unit(random) - 0.5F;
    float y = mu_random_unit(random) - 0.5F;
    return mu_v3(x, y, mu_random_unit(random) - 0.5F);
}

// Every seventh triangle is a line, and every eleventh a point.
static void scatter(soup *mesh, mu_random *random) {
    for (uint32_t i = 0; i < TRIANGLES; i++) {
        mu_vec3 *corners = mesh->positions + 3 * i;
        corners[0] = random_point(random);
        corners[1] = mu_add_scaled(corners[0], random_point(random), i % 11 ? 0.3F : 0);
        corners[2] = mu_add_scaled(corners[0], random_point(random), i % 11 ? 0.3F : 0);
        corners[2] = i % 7 ? corners[2] : mu_lerp(corners[0], corners[1], 0.3F);
    }
}

// Built in one pose and refitted to another.
static soup *make_soup(muster_job *job, mu_random *random) {
    soup *mesh = MU_NEW(&job->arena, soup, 1);
    for (uint32_t i = 0; i < CORNERS; i++) {
        mesh->indices[i] = i;
    }
    scatter(mesh, random);
    mu_bvh *tree = mu_bvh_build(job, &job->arena, mesh->positions, mesh->indices, TRIANGLES);
    assert_done(job, tree && mu_posed_bvh_init(&mesh->posed, &job->arena, tree));
    scatter(mesh, random);
    mu_bvh_refit(&mesh->posed, mesh->positions);
    return mesh;
}

static double dot(mu_vec3 a, mu_vec3 b) {
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

static double triangle_distance(const mu_vec3 *corners, mu_vec3 point) {
    mu_vec3 normal = mu_triangle_normal(corners[0], corners[1], corners[2]);
    bool inside = mu_length(normal) > 1e-6F;
    double best = INFINITY;
    for (int i = 0; i < 3; i++) {
        mu_vec3 edge = mu_sub(corners[(i + 1) % 3], corners[i]);
        mu_vec3 offset = mu_sub(point, corners[i]);
        float along = mu_clamp((float)(dot(offset, edge) / fmax(dot(edge, edge), 1e-30)), 0, 1);
        best = fmin(best, mu_distance(offset, mu_scale(edge, along)));
        inside = inside && dot(mu_cross(edge, offset), normal) > 0;
    }
    return inside ? fabs(dot(mu_sub(point, corners[0]), mu_normalize(normal))) : best;
}

static bool is_even(void *context, uint32_t triangle) {
    (void)context;
    return triangle % 2 == 0;
}

static double plain_distance(const soup *mesh, mu_vec3 point, uint32_t step) {
    double best = INFINITY;
    for (uint32_t i = 0; i < TRIANGLES; i += step) {
        best = fmin(best, triangle_distance(mesh->positions + 3 * i, point));
    }
    return best;
}

static void check_closest(const soup *mesh, mu_vec3 point, uint32_t hint) {
    double expected = plain_distance(mesh, point, 1);
    mu_hit hit = mu_bvh_closest(&mesh->posed, point, hint);
    assert_near(hit.distance, expected, 1e-5);
    assert_near(mu_distance(mu_interpolate(hit.at, mesh->positions, mesh->indices), point), expected, 1e-5);
    mu_bvh_query query = {.point = point, .hint = hint, .accept = is_even};
    assert_near(mu_bvh_search(&mesh->posed, &query).distance, plain_distance(mesh, point, 2), 1e-5);
    query = (mu_bvh_query){.point = point, .hint = hint, .reach = 0.9F * (float)expected};
    assert_int_equal(mu_bvh_search(&mesh->posed, &query).at.triangle, MU_NO_TRIANGLE);
    assert_at_most(mu_bvh_distance(&mesh->posed, point, 0.05F, &hint), fmax(0.05, expected) + 1e-5);
    assert_near(mu_bvh_distance(&mesh->posed, point, 0, &hint), expected, 1e-5);
}

static double plain_cast(const soup *mesh, mu_vec3 origin, mu_vec3 direction) {
    double best = INFINITY;
    for (const mu_vec3 *corners = mesh->positions; corners < mesh->positions + CORNERS; corners += 3) {
        mu_vec3 normal = mu_triangle_normal(corners[0], corners[1], corners[2]);
        double length = dot(mu_sub(corners[0], origin), normal) / dot(direction, normal);
        if (length >= 0 && length < best &&
            triangle_distance(corners, mu_add_scaled(origin, direction, (float)length)) < 1e-6) {
            best = length;
        }
    }
    return best;
}

static void check_cast(const soup *mesh, mu_vec3 origin, mu_vec3 direction) {
    mu_hit hit = mu_bvh_cast(&mesh->posed, &(mu_bvh_query){.point = origin}, direction);
    assert_near(fmin(hit.distance, 99), fmin(plain_cast(mesh, origin, direction), 99), 1e-4);
    if (hit.at.triangle != MU_NO_TRIANGLE) {
        assert_vec3_near(mu_interpolate(hit.at, mesh->positions, mesh->indices),
                         mu_add_scaled(origin, direction, hit.distance), 1e-4);
    }
}

static void searches_agree_with_trying_every_triangle(void **state) {
    muster_job *job = *state;
    for (int kernel = 0; kernel < 2; kernel++) {
        mu_random random = {1};
        soup *mesh = make_soup(job, &random);
        for (uint32_t i = 0; i < QUERIES; i++) {
            mu_vec3 point = mu_scale(random_point(&random), 1.5F);
            check_closest(mesh, point, i % 2 ? i : MU_NO_TRIANGLE);
            check_cast(mesh, point, i % 3 ? mu_normalize(random_point(&random)) : mu_v3(0, -1, 0));
        }
        job->use_avx2 = false;
    }
}

static void no_triangles_and_coincident_ones_are_safe(void **state) {
    muster_job *job = *state;
    soup *mesh = MU_NEW(&job->arena, soup, 1);
    for (uint32_t count = 0; count <= TRIANGLES; count += TRIANGLES) {
        mu_bvh *tree = mu_bvh_build(job, &job->arena, mesh->positions, mesh->indices, count);
        assert_done(job, tree && mu_posed_bvh_init(&mesh->posed, &job->arena, tree));
        mu_bvh_refit(&mesh->posed, mesh->positions);
        assert_true(mu_bvh_closest(&mesh->posed, mu_v3(0, 2, 0), 0).distance == (count ? 2 : INFINITY));
        assert_int_equal(mu_bvh_closest(&mesh->posed, mu_v3(NAN, 0, 0), 0).at.triangle, MU_NO_TRIANGLE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(searches_agree_with_trying_every_triangle),
        TEST_WITH_JOB(no_triangles_and_coincident_ones_are_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
