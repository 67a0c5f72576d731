// Which bones a level drops: by group, by name and by cost.
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/lod/bone_choice.h"
#include "tools/model/bone_groups.h"
#include "tools/rig/find_bone.h"

enum {
    FINGERS = 1 << MU_GROUP_FINGERS,
    TWIST = 1 << MU_GROUP_TWIST,
    FACE = 1 << MU_GROUP_FACE
};

typedef struct bone {
    const char *name;
    const char *parent;
    int groups;
} bone;

static const bone bones[] = {
    {"root", "", 0},
    {"Head", "root", 0},
    {"hand_l", "root", 0},
    {"foot_l", "root", 0},
    {"spring", "hand_l", 0},
    {"bowstring", "hand_l", 0},
    {"spine_middle", "root", 0},
    {"collider", "Head", 0},
    {"controller", "root", 0},
    {"clip", "Head", 0},
    {"ring_01_l", "hand_l", FINGERS},
    {"mixamorig:LeftHandPinky1", "hand_l", FINGERS},
    {"DEF-f_index.01.L", "hand_l", FINGERS},
    {"lowerarm_twist_01_r", "root", TWIST},
    {"Bip01 L Finger02", "hand_l", FINGERS},
    {"LEFTHANDTHUMB1", "hand_l", FINGERS},
    {"J_Bip_L_Little1", "hand_l", FINGERS},
    {"LeftForeArmRoll", "root", TWIST},
    {"CC_Base_L_UpperarmTwist01", "root", TWIST},
    {"jaw", "Head", FACE},
    {"beard", "jaw", FACE},
    {"LeftEye", "Head", FACE},
    {"upper_lips", "Head", FACE},
    {"lid.T.L", "Head", FACE},
    {"box_lid", "root", 0},
    {"ring_r", "Head", 0},
    {"middle_01_l", "foot_l", 0},
    {"hair_middle", "Head", 0},
    {"troll:elbow", "root", 0},
};

static mu_model *skeleton_of(muster_job *job, size_t count, bool flat) {
    mu_model *model = mu_model_create(job, "rig");
    mu_skin skin = {
        .name = "", .joint_count = (uint32_t)count, .joints = MU_NEW(&model->arena, int32_t, count)};
    for (size_t i = 0; i < count; i++) {
        int32_t parent = mu_match_node(model, flat ? "root" : bones[i].parent);
        skin.joints[i] = test_add_node(model, bones[i].name, parent, mu_v3(0, 0.1F, 0));
    }
    assert_true(MU_LIST_PUSH(&model->arena, &model->skins, skin));
    return model;
}

static void check_groups(muster_job *job, size_t count, bool flat) {
    mu_model *model = skeleton_of(job, count, flat);
    int32_t not_a_joint = test_add_node(model, "finger_ring_mesh", 2, mu_v3(0, 0, 0));
    const uint8_t *groups = mu_bone_groups(model, &model->arena);
    for (size_t i = 0; i < count; i++) {
        if (groups[i] != bones[i].groups) {
            fail_msg("%s is in groups %d", bones[i].name, groups[i]);
        }
    }
    assert_int_equal(groups[not_a_joint], 0);
    muster_model_destroy(model);
}

static void groups_match_words_and_hierarchy_not_substrings(void **state) {
    check_groups(*state, MU_COUNT(bones), false);
    check_groups(*state, 14, true); // these names are plain enough with no hierarchy
}

static void bones_are_found_by_name_and_pattern(void **state) {
    muster_job *job = *state;
    mu_model *model = skeleton_of(job, MU_COUNT(bones), false);
    bool flags[MU_COUNT(bones)] = {0};
    mu_string_list wanted = {0};
    mu_split_at_commas(&job->arena, "co*er, LeftHandPinky1 ,,jaw,wing*", &wanted);
    assert_done(job, mu_flag_bones(job, model, wanted, flags));
    for (size_t i = 0; i < MU_COUNT(bones); i++) {
        assert_int_equal(flags[i], i == 7 || i == 8 || i == 11 || i == 19);
    }
    assert_contains(job->warnings.items[0], "no bone matches 'wing*'");
    wanted.items[0] = "finger";
    assert_false(mu_flag_bones(job, model, wanted, flags));
    assert_contains(job->error.message, "did you mean 'fingers'");
    muster_model_destroy(model);
}

// Four equal tubes on children of "lower", which turn by different angles in one clip.
static mu_model *four_limbs(muster_job *job, const float *angles) {
    mu_model *model = test_tube(job, 3, 4);
    mu_arena *arena = &model->arena;
    mu_channel *channels = MU_NEW(arena, mu_channel, 5);
    channels[4] = model->clips.items[0].channels[0];
    for (size_t i = 0; i < 4; i++) {
        const int32_t joints[] = {0, test_add_node(model, "bone", 0, mu_v3(0, 1, 0))};
        mu_skin skin = model->skins.items[0];
        skin.joints = MU_COPY(arena, int32_t, joints, 2);
        assert_true(MU_LIST_PUSH(arena, &model->skins, skin));
        test_add_part(model, "limb", model->meshes.items[0].primitives, (int32_t)i + 1);
        test_add_turn(model, "turn", joints[1], mu_v3(1, 0, 0), angles[i]);
        channels[i] = model->clips.items[--model->clips.count].channels[0];
    }
    channels[3].times[0] = -1; // the last is held at its angle throughout
    channels[3].times[1] = 0;
    model->clips.items[0].channels = channels;
    model->clips.items[0].channel_count = 5;
    return model;
}

static void a_bone_count_drops_those_that_move_least(void **state) {
    muster_job *job = *state;
    const float angles[] = {0.8F, 0.1F, 0.4F, 2};
    mu_model *model = four_limbs(job, angles);
    const size_t order[] = {9, 5, 7, 3, 1};
    mu_frames frames;
    assert_done(job, mu_frames_choose(job, &job->arena, model, 8, &frames));
    for (uint32_t limit = 6; limit > 0; limit--) {
        bool kept[11] = {0};
        bool dropped[11] = {0};
        assert_done(job, mu_drop_cheapest_bones(job, model, model->levels, frames.training,
                                                &(mu_bone_budget){limit, .kept = kept}, dropped));
        for (size_t i = 0; i < MU_COUNT(order); i++) {
            assert_int_equal(dropped[order[i]], i < 6 - limit);
        }
    }
    bool kept[11] = {[9] = true};
    bool dropped[11] = {0};
    assert_done(job, mu_drop_cheapest_bones(job, model, model->levels, frames.training,
                                            &(mu_bone_budget){5, .kept = kept}, dropped));
    assert_true(dropped[5] && !dropped[9]);
    muster_model_destroy(model);
}

static void a_bone_count_keeps_the_head_and_takes_left_and_right_together(void **state) {
    muster_job *job = *state;
    const float angles[] = {0.8F, 0.1F, 0.4F, 0};
    mu_model *model = four_limbs(job, angles);
    model->nodes.items[3].rest.translation = mu_v3(0.3F, 0.4F, 0); // mirror images, which turn most and least
    model->nodes.items[5].rest.translation = mu_v3(-0.3F, 0.4F, 0);
    model->nodes.items[7].rest.translation = mu_v3(0, 1.3F, 0);
    model->nodes.items[9].rest.translation = mu_v3(0, 1.6F, 0);
    model->nodes.items[9].name = "Head"; // which never turns
    mu_frames frames;
    assert_done(job, mu_frames_choose(job, &job->arena, model, 8, &frames));
    for (uint32_t limit = 5; limit >= 4; limit--) {
        bool kept[11] = {0};
        bool dropped[11] = {0};
        assert_done(job, mu_drop_cheapest_bones(job, model, model->levels, frames.training,
                                                &(mu_bone_budget){limit, .kept = kept}, dropped));
        assert_false(dropped[9]);
        assert_int_equal(dropped[3], dropped[5]);
        assert_true(dropped[3] || dropped[7]);
    }
    muster_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(groups_match_words_and_hierarchy_not_substrings),
        TEST_WITH_JOB(bones_are_found_by_name_and_pattern),
        TEST_WITH_JOB(a_bone_count_drops_those_that_move_least),
        TEST_WITH_JOB(a_bone_count_keeps_the_head_and_takes_left_and_right_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
