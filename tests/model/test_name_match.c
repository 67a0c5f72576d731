#include "support/shapes.h"
#include "support/testing.h"
#include "tools/rig/find_bone.h"
#include "tools/rig/rig_match.h"

static const int32_t *match_nodes(muster_job *job, mu_model *source, const mu_model *target) {
    mu_rig_match match;
    assert_done(job, mu_match_rigs(job, &source->arena, source, target, &match));
    return match.targets;
}

static void a_bone_is_not_taken_for_the_mesh_of_its_name(void **state) {
    mu_model *source = test_tube(*state, 2, 3);
    mu_model *target = test_tube(*state, 2, 3);
    // Node 2 holds the mesh. In the target, make the bone that shares its name come after it.
    source->nodes.items[1].name = source->nodes.items[2].name = target->nodes.items[2].name = "Head";
    target->nodes.items[0].name = "rig:lower";
    target->skins.items[0].joints[1] = test_add_node(target, "Head", 0, mu_v3(0, 1, 0));
    const int32_t expected[] = {0, 3, 2};
    assert_memory_equal(match_nodes(*state, source, target), expected, sizeof expected);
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

static void a_role_counts_for_more_than_a_namespace(void **state) {
    mu_model *source = test_tube(*state, 2, 3);
    mu_model *target = test_tube(*state, 2, 3);
    // Node 1 is a joint, and node 2 holds the mesh.
    source->nodes.items[1].name = target->nodes.items[2].name = "Head";
    source->nodes.items[2].name = target->nodes.items[1].name = "rig:Head";
    const int32_t expected[] = {0, 1, 2};
    assert_memory_equal(match_nodes(*state, source, target), expected, sizeof expected);
    assert_int_equal(mu_match_node(target, "Head"), 1);

    source->skins.count = source->levels[0].parts.count = 0; // as a file of clips alone
    source->nodes.items[2].name = "Armature";
    assert_int_equal(match_nodes(*state, source, target)[1], 1);
    muster_model_destroy(source);
    muster_model_destroy(target);
}

static void a_socket_is_not_taken_for_the_bone_that_it_is_named_after(void **state) {
    mu_model *model = test_tube(*state, 2, 3);
    model->nodes.items[1].name = "rig:Hand";
    int32_t socket = test_add_node(model, "attachment.rig:Hand", 1, mu_v3(0, 0.1F, 0));
    assert_int_equal(mu_match_node(model, "attachment.rig:Hand"), socket);
    assert_int_equal(mu_match_node(model, "Hand"), 1);
    muster_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_bone_is_not_taken_for_the_mesh_of_its_name),
        cmocka_unit_test(a_pattern_fits_with_or_without_the_namespace),
        cmocka_unit_test(a_clip_goes_by_a_name_of_its_own_or_by_its_number),
        TEST_WITH_JOB(a_role_counts_for_more_than_a_namespace),
        TEST_WITH_JOB(a_socket_is_not_taken_for_the_bone_that_it_is_named_after),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
