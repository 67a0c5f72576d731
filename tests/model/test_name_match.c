#include "support/shapes.h"
#include "support/testing.h"
#include "tools/model/name_match.h"

static void a_bone_is_not_taken_for_the_mesh_of_its_name(void **state) {
    mu_model *source = test_tube(*state, 2, 3);
    mu_model *target = test_tube(*state, 2, 3);
    // Node 2 holds the mesh. In the target, make the bone that shares its name come after it.
    source->nodes.items[1].name = source->nodes.items[2].name = target->nodes.items[2].name = "Head";
    target->nodes.items[0].name = "rig:lower";
    target->skins.items[0].joints[1] = test_add_node(target, "Head", 0, mu_v3(0, 1, 0));
    const int32_t expected[] = {0, 3, 2};
    assert_memory_equal(mu_match_nodes(&source->arena, source, target), expected, sizeof expected);
    assert_int_equal(mu_match_node(target, "Armature|Head"), 3);
    assert_int_equal(mu_match_node(target, "lower"), 0);
    assert_int_equal(mu_match_node(target, ""), MU_NONE);
    muster_model_destroy(source);
    muster_model_destroy(target);
}

static void a_pattern_fits_with_or_without_the_namespace(void **state) {
    (void)state;
    assert_true(mu_name_fits("mixamorig:LeftHand", "left*"));
    assert_true(mu_name_fits("Armature|Walk", "walk"));
    assert_true(mu_name_fits("mixamorig:LeftHand", "mixamorig:*"));
    assert_false(mu_name_fits("mixamorig:LeftHand", "Hand"));
}

static void a_clip_goes_by_a_name_of_its_own_or_by_its_number(void **state) {
    (void)state;
    const char *names[] = {"Walk", "Run", "Walk"};
    mu_names clips = MU_NAMES("clip", names, 3);
    muster_error error;
    uint32_t clip = 0;
    assert_true(mu_match_clip(clips, "Run", &clip, &error) && clip == 1);
    assert_true(mu_match_clip(clips, "#2", &clip, &error) && clip == 2);
    assert_false(mu_match_clip(clips, "Walk", &clip, &error));
    assert_contains(error.message, "write '#0' or '#2'");
    assert_false(mu_match_clip(clips, "#3", &clip, &error));
    assert_contains(error.message, "the last is '#2'");
    assert_false(mu_match_clip(clips, "Rn", &clip, &error));
    assert_contains(error.message, "did you mean 'Run'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_bone_is_not_taken_for_the_mesh_of_its_name),
        cmocka_unit_test(a_pattern_fits_with_or_without_the_namespace),
        cmocka_unit_test(a_clip_goes_by_a_name_of_its_own_or_by_its_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
