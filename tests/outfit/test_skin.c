// What becomes of the skin under and beside a part: it stays, is tucked in, or is replaced.
#include "outfit/posed.h"
#include "outfit/ray_check.h"

static void skin_that_a_pose_bares_stays(void **state) {
    muster_job *job = *state;
    mu_model *stiff = test_sleeve(job, 0.115F, 0.3F, 1.7F);
    stiff->skins.items[0].joints[1] = test_add_node(stiff, "stiff", 0, mu_v3(0, 1, 0));
    test_save(job, test_body(job, 41), "body.glb");
    test_save(job, stiff, "stiff.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job, "'body': 'body.glb', 'parts': {'a': {'file': 'stiff.glb'}}", &fitting));
    test_posed rest = test_pose_look(job, &fitting, 0, MU_REST);
    assert_int_equal(test_count_ring(rest, TEST_BODY_RADIUS, 0.52F, 0.68F), 0);
    size_t tucked = test_count_ring(rest, TEST_BODY_RADIUS - 0.018F, 1.27F, 1.53F);
    assert_int_equal(test_count_ring(rest, TEST_BODY_RADIUS, 1.27F, 1.53F) + tucked, 5 * 13);
    test_fitting_clear(&fitting);
}

static void a_slimmer_part_replaces_a_region_and_leaves_no_hole(void **state) {
    static const char *const regions[] = {"'overlap'", "'upper+'", "{'bones': 'up*'}", "'box:-1,1,-1,1,3,1'",
                                          "{'meshes': '*', 'box': [-1, 1, -1, 1, 3, 1]}"};
    muster_job *job = *state;
    test_save(job, test_body(job, 21), "body.glb");
    test_save(job, test_sleeve(job, 0.07F, 0.95F, 2), "slim.glb");
    for (size_t i = 0; i < MU_COUNT(regions); i++) {
        test_fitting fitting;
        assert_done(job, test_fit(job,
                                  mu_arena_format(&job->arena,
                                                  "'body': 'body.glb', 'parts': {'a': "
                                                  "{'file': 'slim.glb', 'cover': false, 'replace': %s}}",
                                                  regions[i]),
                                  &fitting));
        test_posed rest = test_pose_look(job, &fitting, 0, MU_REST);
        assert_int_equal(test_count_ring(rest, TEST_BODY_RADIUS, 1.05F, 3), 0);
        assert_int_equal(test_count_ring(rest, TEST_BODY_RADIUS, -1, 0.85F), 9 * 13);
        test_ray_counts counts = {0};
        test_cast_rays(job, &fitting.fitted, (bool[]){true, true}, 0, TEST_BENT, 90, &counts);
        assert_int_equal(counts.insides, 0);
        test_fitting_clear(&fitting);
    }
}

static test_ray_counts cast_at_all(muster_job *job, const test_fitting *fitting, mu_moment moment) {
    test_ray_counts counts = {0};
    test_cast_rays(job, &fitting->fitted, (bool[]){true, true}, 0, moment, 120, &counts);
    return counts;
}

static void skin_that_comes_through_a_tight_part_is_tucked_in(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 41), "body.glb");
    test_save(job, test_sleeve(job, 0.095F, 0.22F, 0.78F), "tight.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job,
                              "'body': 'body.glb', 'parts': {'a': {'file': 'tight.glb'}},"
                              "'parameters': {'a': {'type': 'bool', 'parts': 'a', 'default': true}}",
                              &fitting));
    test_ray_counts counts = cast_at_all(job, &fitting, MU_REST);
    assert_int_equal(counts.pokes + counts.insides, 0);
    test_posed worn = test_pose_look(job, &fitting, 0, MU_REST);
    assert_at_most(test_distance_to(worn, mu_v3(0.093F, 0.25F, 0)), 1e-3);
    assert_at_most(test_distance_to(worn, mu_v3(TEST_BODY_RADIUS, 0.15F, 0)), 1e-6);
    fitting.look[0].numbers[0] = 0;
    assert_at_most(
        test_distance_to(test_pose_look(job, &fitting, 0, MU_REST), mu_v3(TEST_BODY_RADIUS, 0.25F, 0)), 1e-6);
    test_fitting_clear(&fitting);
}

// An open seam would count as a border of the skin, which is never moved.
static void a_seam_that_is_off_by_rounding_is_tucked_in_too(void **state) {
    muster_job *job = *state;
    mu_model *body = test_body(job, 41);
    mu_primitive *skin = test_first_primitive(body);
    for (uint32_t vertex = 12; vertex < skin->vertex_count; vertex += 13) { // the last of each ring
        skin->positions[vertex].y += 1e-6F;
    }
    test_save(job, body, "body.glb");
    test_save(job, test_sleeve(job, 0.095F, 0.22F, 0.78F), "tight.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job, "'body': 'body.glb', 'parts': {'a': {'file': 'tight.glb'}}", &fitting));
    test_posed worn = test_pose_look(job, &fitting, 0, MU_REST);
    size_t under_the_hem = 0;
    for (uint32_t i = 0; i < worn.count; i++) {
        if (fabsf(worn.positions[i].y - 0.25F) < 0.001F) {
            assert_at_most(hypotf(worn.positions[i].x, worn.positions[i].z), 0.095);
            under_the_hem++;
        }
    }
    assert_int_equal(under_the_hem, 13);
    test_fitting_clear(&fitting);
}

static void skin_that_is_sewn_to_a_part_is_not_tucked_in(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 21), "body.glb");
    test_save(job, test_sleeve(job, TEST_BODY_RADIUS, 1.4F, 2), "module.glb");
    test_fitting fitting;
    assert_done(
        job,
        test_fit(job,
                 "'body': 'body.glb', 'parts': {'a': {'file': 'module.glb', 'hide': 'box:-1,1.4,-1,1,3,1'}}",
                 &fitting));
    test_posed rest = test_pose_look(job, &fitting, 0, MU_REST);
    assert_int_equal(test_count_ring(rest, TEST_BODY_RADIUS, 1.39F, 1.41F), 2 * 13);
    for (uint32_t i = 0; i < rest.count; i++) {
        if (fabsf(rest.positions[i].y - 1.4F) < 0.01F) {
            assert_near(hypotf(rest.positions[i].x, rest.positions[i].z), TEST_BODY_RADIUS, 1e-6);
        }
    }
    test_fitting_clear(&fitting);
}

static void a_slimmer_part_makes_room_unasked(void **state) {
    muster_job *job = *state;
    mu_model *body = test_body(job, 41);
    mu_primitive *skin = test_first_primitive(body);
    for (uint32_t i = 0; i < skin->vertex_count; i++) {
        float swelling = fabsf(skin->positions[i].y - 1.5F) < 0.12F ? 0.035F : 0;
        skin->positions[i] = mu_add_scaled(skin->positions[i], skin->normals[i], swelling);
    }
    test_save(job, body, "body.glb");
    test_save(job, test_sleeve(job, 0.07F, 1.15F, 1.85F), "slim.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job, "'body': 'body.glb', 'parts': {'a': {'file': 'slim.glb'}}", &fitting));
    assert_int_equal(
        test_count_ring(test_pose_look(job, &fitting, 0, MU_REST), TEST_BODY_RADIUS + 0.035F, 1, 2), 0);
    assert_int_equal(cast_at_all(job, &fitting, TEST_BENT).insides, 0);
    test_fitting_clear(&fitting);
}

// Its outer side faces as the skirt does, and has the skirt just behind it.
static void a_finger_beside_a_skirt_is_left_alone(void **state) {
    muster_job *job = *state;
    mu_model *body = test_body(job, 21);
    mu_primitive finger = test_tube_primitive(&body->arena, 21, 12, 0.008F);
    for (uint32_t i = 0; i < finger.vertex_count; i++) {
        finger.positions[i].x += 0.145F;
    }
    test_add_part(body, "finger", &finger, 0);
    test_save(job, body, "body.glb");
    test_save(job, test_sleeve(job, 0.115F, 0.1F, 0.8F), "skirt.glb");
    test_fitting fitting;
    assert_done(
        job, test_fit(job, "'body': 'body.glb', 'parts': {'a': {'file': 'skirt.glb', 'replace': 'overlap'}}",
                      &fitting));
    test_posed rest = test_pose_look(job, &fitting, 0, MU_REST);
    for (int ring = 0; ring <= 20; ring++) {
        assert_at_most(test_distance_to(rest, mu_v3(0.153F, 0.1F * (float)ring, 0)), 1e-5);
    }
    test_fitting_clear(&fitting);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(skin_that_a_pose_bares_stays),
        TEST_WITH_JOB(a_slimmer_part_replaces_a_region_and_leaves_no_hole),
        TEST_WITH_JOB(skin_that_comes_through_a_tight_part_is_tucked_in),
        TEST_WITH_JOB(a_seam_that_is_off_by_rounding_is_tucked_in_too),
        TEST_WITH_JOB(skin_that_is_sewn_to_a_part_is_not_tucked_in),
        TEST_WITH_JOB(a_slimmer_part_makes_room_unasked),
        TEST_WITH_JOB(a_finger_beside_a_skirt_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
