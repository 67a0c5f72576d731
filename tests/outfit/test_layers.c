// Garments on several layers stay in order, at every level, in motion and under a morph.
#include "outfit/posed.h"

#include "tools/outfit/fitting.h"

#define RAYS_AROUND 24

// The part that a ray meets first, or MUSTER_NONE.
static uint32_t part_seen(const mu_fitted_wardrobe *fitted, uint32_t level, const uint32_t *origins,
                          const mu_posed_mesh *mesh, mu_vec3 on_axis, mu_vec3 outward) {
    mu_bvh_query ray = {.point = mu_add_scaled(on_axis, outward, 0.3F), .reach = 0.3F};
    uint32_t triangle = mu_bvh_cast(&mesh->bvh, &ray, mu_scale(outward, -1)).at.triangle;
    return triangle == MU_NO_TRIANGLE
               ? MUSTER_NONE
               : fitted->part_meshes.items[fitted->levels[level].part_meshes[origins[triangle]]].part;
}

// Of rays from all round between two heights, how many meet another part first. The clip bends all above 1 m.
static size_t count_others(muster_job *job, const test_fitting *fitting, uint32_t level, bool bent,
                           float bottom, float top, uint32_t expected) {
    uint32_t *origins[MUSTER_MAX_LEVELS];
    mu_model *dressed = mu_wardrobe_dress_traced(job, &fitting->fitted, fitting->look, false, origins);
    mu_posed_mesh mesh;
    assert_done(job, dressed && mu_posed_mesh_init(job, &dressed->arena, dressed, &dressed->levels[level],
                                                   MU_WITH_BVH, &mesh));
    mu_posed_mesh_sample(&mesh, bent ? TEST_BENT : MU_REST);
    size_t count = 0;
    for (int row = 0; row <= 20; row++) {
        float height = bottom + (top - bottom) * (float)row / 20;
        for (int i = 0; i < RAYS_AROUND; i++) {
            float angle = 2 * MU_PI * ((float)i + 0.3F) / RAYS_AROUND;
            mu_vec3 on_axis = bent ? mu_v3(1 - height, 1, 0) : mu_v3(0, height, 0);
            mu_vec3 outward = bent ? mu_v3(0, cosf(angle), sinf(angle)) : mu_v3(cosf(angle), 0, sinf(angle));
            count += part_seen(&fitting->fitted, level, origins[level], &mesh, on_axis, outward) != expected;
        }
    }
    muster_model_destroy(dressed);
    return count;
}

// Each is shorter than the one beneath it, and modelled inside it.
static void three_layers_that_were_modelled_in_the_wrong_order(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 81), "body.glb");
    test_save(job, test_sleeve(job, 0.104F, 1.22F, 1.98F), "a.glb");
    test_save(job, test_sleeve(job, 0.112F, 1.31F, 1.89F), "b.glb");
    test_save(job, test_sleeve(job, 0.102F, 1.46F, 1.74F), "c.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job,
                              "'body': 'body.glb', 'levels': ['0.6:4'], 'parts': {'a': {'file': 'a.glb'},"
                              "'b': {'file': 'b.glb', 'layer': 2}, 'c': {'file': 'c.glb', 'layer': 3}},"
                              "'parameters': {'girth': {'type': 'float', 'morph': 'wide'}, 'top': {'type': "
                              "'bool', 'parts': 'c', 'default': true}}",
                              &fitting));
    for (uint32_t test = 0; test < 8; test++) {
        uint32_t level = test & 1;
        bool bent = test & 2;
        fitting.look[0].numbers[0] = test & 4 ? 1 : 0;
        assert_int_equal(count_others(job, &fitting, level, bent, 1.47F, 1.73F, 3), 0);
        assert_int_equal(count_others(job, &fitting, level, bent, 1.32F, 1.45F, 2), 0);
        assert_int_equal(count_others(job, &fitting, level, bent, 1.75F, 1.88F, 2), 0);
        assert_int_equal(count_others(job, &fitting, level, bent, 1.90F, 1.97F, 1), 0);
    }
    // Without the top layer, the one beneath has its own shape again.
    fitting.look[0].numbers[0] = fitting.look[1].numbers[0] = 0;
    test_posed uncovered = test_pose_look(job, &fitting, 0, MU_REST);
    size_t in_place = 0;
    for (uint32_t i = 0; i < uncovered.count; i++) {
        in_place += fabsf(hypotf(uncovered.positions[i].x, uncovered.positions[i].z) - 0.112F) < 1e-4F;
    }
    assert_int_equal(in_place, 13 * 13);
    test_fitting_clear(&fitting);
}

// The coat is far too tight, as a collar is in an extreme pose.
static void what_shows_beside_a_hem_keeps_its_shape(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 81), "body.glb");
    test_save(job, test_sleeve(job, 0.104F, 1.36F, 1.64F), "shirt.glb");
    test_save(job, test_sleeve(job, 0.075F, 1.39F, 1.61F), "coat.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job,
                              "'body': 'body.glb', 'parts': {'shirt': {'file': 'shirt.glb'}, 'coat': "
                              "{'file': 'coat.glb', 'layer': 2}}",
                              &fitting));
    test_posed mesh = test_pose_look(job, &fitting, 0, MU_REST);
    size_t count = 0;
    for (uint32_t i = 0; i < mesh.count; i++) {
        mu_vec3 at = mesh.positions[i];
        if (fabsf(fabsf(at.y - 1.5F) - 0.117F) < 0.002F) { // the shirt's rings just outside the coat
            assert_near(hypotf(at.x, at.z), TEST_BODY_RADIUS - 0.005F, 0.004);
            count++;
        }
    }
    assert_int_equal(count, 2 * 13);
    test_fitting_clear(&fitting);
}

// So many pairs are tested at rest alone.
static void many_shirts_under_many_coats(void **state) {
    enum {
        COUNT = 14
    };
    muster_job *job = *state;
    test_save(job, test_body(job, 41), "body.glb");
    test_save(job, test_sleeve(job, 0.114F, 1.15F, 1.95F), "shirt.glb");
    test_save(job, test_sleeve(job, 0.108F, 1.23F, 1.87F), "coat.glb");
    const char *parts = "";
    const char *choices[2] = {"", ""};
    for (int i = 0; i < 2 * COUNT; i++) {
        const char *kind = i < COUNT ? "coat" : "shirt";
        parts = mu_arena_format(&job->arena, "%s%s'%s%02d': {'file': '%s.glb', 'layer': %d}", parts,
                                i ? "," : "", kind, i, kind, i < COUNT ? 2 : 1);
        choices[i / COUNT] =
            mu_arena_format(&job->arena, "%s%s'%s%02d'", choices[i / COUNT], i % COUNT ? "," : "", kind, i);
    }
    test_fitting fitting;
    assert_done(
        job,
        test_fit(
            job,
            mu_arena_format(
                &job->arena,
                "'body': 'body.glb', 'parts': {%s}, 'parameters': {'coat': {'type': 'option', 'parts': [%s]},"
                "'shirt': {'type': 'option', 'parts': [%s]}}",
                parts, choices[0], choices[1]),
            &fitting));
    fitting.look[1].numbers[0] = 5;
    size_t hidden_by_shirt = mu_wardrobe_count_hidden(&fitting.fitted, fitting.look, 0);
    fitting.look[0].numbers[0] = 3;
    assert_true(mu_wardrobe_count_hidden(&fitting.fitted, fitting.look, 0) > hidden_by_shirt);
    assert_int_equal(count_others(job, &fitting, 0, true, 1.24F, 1.86F, 3), 0);
    assert_int_equal(count_others(job, &fitting, 0, true, 1.88F, 1.94F, COUNT + 5), 0);
    test_fitting_clear(&fitting);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(three_layers_that_were_modelled_in_the_wrong_order),
        TEST_WITH_JOB(what_shows_beside_a_hem_keeps_its_shape),
        TEST_WITH_JOB(many_shirts_under_many_coats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
