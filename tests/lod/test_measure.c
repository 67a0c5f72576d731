// Frames and errors, on shapes whose true distances are known.
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/measure/measure.h"

#define Z_AXIS mu_v3(0, 0, 1)

static mu_primitive *primitive_of(mu_model *model) {
    return &model->meshes.items[0].primitives[0];
}

static mu_frames frames_of(muster_job *job, const mu_model *model) {
    mu_frames frames;
    assert_done(job, mu_frames_choose(job, &job->arena, model, MU_TRAINING_POSES, &frames));
    return frames;
}

// Frees both models.
static mu_measurement measure(muster_job *job, mu_model *source, mu_model *level) {
    mu_frames frames = frames_of(job, source);
    mu_candidate candidate = {level, &level->levels[0], MU_MEASURE_PEAK, NULL};
    mu_measurement error;
    assert_done(job, mu_measure(job, &job->arena, source, &frames, &candidate, 1, &error));
    muster_model_destroy(source);
    muster_model_destroy(level);
    return error;
}

// A 1 m square on a node of its own, as a fan around a middle vertex.
static void add_square(mu_model *model, const char *name, mu_vec3 place) {
    const mu_vec3 positions[] = {
        {-0.5F, 0, -0.5F}, {0.5F, 0, -0.5F}, {0.5F, 0, 0.5F}, {-0.5F, 0, 0.5F}, {0, 0, 0}};
    const uint32_t indices[] = {0, 4, 1, 1, 4, 2, 2, 4, 3, 3, 4, 0};
    mu_primitive square = {.material = MU_NONE, .vertex_count = 5, .index_count = 12};
    square.positions = MU_COPY(&model->arena, mu_vec3, positions, 5);
    square.indices = MU_COPY(&model->arena, uint32_t, indices, 12);
    test_add_part(model, name, &square, MU_NONE);
    model->nodes.items[model->nodes.count - 1].rest.translation = place;
}

static mu_model *square_at(muster_job *job, float height) {
    mu_model *model = mu_model_create(job, "square");
    add_square(model, "square", mu_v3(0, height, 0));
    return model;
}

// A clip of `seconds` that lifts node 0 to `height` and back, peaking at `peak_time`.
static void add_lift(mu_model *model, const char *name, float seconds, float peak_time, float width,
                     float height) {
    const float times[] = {0, peak_time - width, peak_time, peak_time + width, seconds};
    const float keys[15] = {[7] = height};
    mu_channel channel = {.target = MU_TRANSLATION, .width = 3, .key_count = 5};
    channel.times = MU_COPY(&model->arena, float, times, 5);
    channel.values = MU_COPY(&model->arena, float, keys, 15);
    mu_clip clip = {.name = name, .end = seconds, .channel_count = 1};
    clip.channels = MU_COPY(&model->arena, mu_channel, &channel, 1);
    assert_true(MU_LIST_PUSH(&model->arena, &model->clips, clip));
}

static void parallel_squares_are_their_gap_apart(void **state) {
    mu_measurement error = measure(*state, square_at(*state, 0), square_at(*state, 0.003F));
    assert_near(error.rest.max, 0.003, 1e-6);
    assert_near(error.motion.rms, 0.003, 1e-6);
    assert_near(error.all_frames_max, 0.003, 1e-6);
    assert_int_equal(error.worst_frame.clip, MU_NONE);
}

// Half of one surface is 0.2 m from the other, so a quarter of the pooled points are.
static void a_lost_or_an_added_piece_counts_by_its_area(void **state) {
    for (int added = 0; added < 2; added++) {
        mu_model *one = square_at(*state, 0);
        mu_model *two = square_at(*state, 0);
        add_square(two, "extra", mu_v3(0, 0.2F, 0));
        mu_measurement error = added ? measure(*state, one, two) : measure(*state, two, one);
        assert_near(error.motion.max, 0.2, 1e-6);
        assert_near(error.motion.rms, 0.1, 1e-3);
    }
}

// The level's vertices all lie on the source, whose middle is missing.
static void the_worst_point_is_found_inside_a_face(void **state) {
    mu_model *frame = mu_model_create(*state, "frame");
    add_square(frame, "left", mu_v3(-0.8F, 0, 0));
    add_square(frame, "right", mu_v3(0.9F, 0, 0));
    mu_model *bridged = mu_model_view(*state, frame);
    add_square(bridged, "bridge", mu_v3(0, 0, 0));
    bridged->meshes.items[2].primitives[0].positions[4].x = -0.45F;
    mu_frames frames = frames_of(*state, frame);
    mu_candidate candidate = {bridged, &bridged->levels[0], MU_MEASURE_MOTION, NULL};
    mu_measurement error;
    muster_job *job = *state;
    assert_done(job, mu_measure(job, &job->arena, frame, &frames, &candidate, 1, &error));
    assert_near(error.motion.max, 0.35, 0.002);
    mu_vertex_errors vertices;
    assert_done(job, mu_measure_vertices(job, &job->arena, frame, &candidate, MU_REST, &vertices));
    for (size_t i = 0; i < 15; i++) {
        assert_near(vertices.level[i], 0, 1e-6);
    }
    muster_model_destroy(bridged);
    muster_model_destroy(frame);
}

// A triangular lift of 0.3 m has a mean square of 0.03 m², however long its clip is.
static void clips_weigh_equally_whatever_their_length(void **state) {
    mu_model *source = square_at(*state, 0);
    mu_model *level = square_at(*state, 0);
    level->nodes.items[0].name = "another skeleton";
    add_lift(source, "long", 20, 10, 10, 0);
    add_lift(level, "long", 20, 10, 10, 0);
    add_lift(source, "short", 1, 0.5F, 0.5F, 0.3F);
    add_lift(level, "short", 1, 0.5F, 0.5F, 0);
    mu_measurement error = measure(*state, source, level);
    assert_near(error.clips[0].max, 0, 1e-6);
    assert_near(error.clips[1].rms, sqrt(0.03), 1e-3);
    assert_near(error.motion.rms, sqrt(0.015), 1e-3);
    assert_int_equal(error.worst_frame.clip, 1);
    assert_near(error.worst_frame.time, 0.5, 0.02);
    assert_near(error.rest.max, 0, 1e-6);
}

static void a_brief_peak_between_the_measuring_frames_is_found(void **state) {
    mu_model *pair[2];
    for (int i = 0; i < 2; i++) {
        pair[i] = square_at(*state, 0);
        add_square(pair[i], "floor", mu_v3(5, 0, 0));
        add_lift(pair[i], "jolt", 60, 31.017F, 0.06F, i ? 0 : 0.1F);
    }
    pair[1]->nodes.items[0].name = "another skeleton";
    mu_measurement error = measure(*state, pair[0], pair[1]);
    assert_at_most(error.motion.max, 0.05);
    assert_near(error.all_frames_max, 0.1, 0.01);
    assert_near(error.peak_frame.time, 31.017, 0.01);
}

// The same tube in the world, stored small and restored by its skin or by its armature.
static mu_model *stored_small(muster_job *job, float radius, bool by_armature) {
    mu_model *tube = test_tube(job, 9, 8);
    *primitive_of(tube) = test_tube_primitive(&tube->arena, 9, 8, radius);
    for (uint32_t i = 0; i < primitive_of(tube)->vertex_count; i++) {
        primitive_of(tube)->positions[i] = mu_scale(primitive_of(tube)->positions[i], 0.01F);
    }
    mu_matrix *binds = tube->skins.items[0].inverse_binds;
    for (int axis = 0; !by_armature && axis < 3; axis++) {
        binds[0].m[axis][axis] = binds[1].m[axis][axis] = 100;
    }
    if (by_armature) {
        tube->nodes.items[0].rest.scale = mu_v3(100, 100, 100);
        tube->nodes.items[1].rest.translation.y = 0.01F;
        binds[1].m[1][3] = -0.01F;
    }
    return tube;
}

static void errors_are_in_world_metres_after_skinning(void **state) {
    for (int way = 0; way < 2; way++) {
        mu_measurement error =
            measure(*state, stored_small(*state, 0.1F, way), stored_small(*state, 0.11F, way));
        assert_near(error.rest.max, 0.01, 1e-5);
        assert_near(error.rest.rms, 0.01 * cosf(MU_PI / 8), 2e-4);
    }
}

// As after a trip through a tool that turns the bones' axes and changes the clips' keys.
static void a_level_on_the_same_skeleton_follows_the_bones_by_name(void **state) {
    mu_model *level = test_tube(*state, 9, 8);
    level->nodes.items[1].rest.rotation = mu_quat_from_axis_angle(mu_v3(1, 0, 0), 1);
    mu_matrix world = mu_matrix_from_transform(&level->nodes.items[1].rest);
    mu_matrix_invert(&world, &level->skins.items[0].inverse_binds[1]);
    assert_near(measure(*state, test_tube(*state, 9, 8), level).all_frames_max, 0, 1e-5);
}

static void a_namespace_on_the_bones_names_does_not_stop_them_following(void **state) {
    mu_model *level = test_tube(*state, 9, 8);
    level->clips.count = 0;
    for (size_t i = 0; i < level->nodes.count; i++) {
        level->nodes.items[i].name = mu_arena_format(&level->arena, "rig:%s", level->nodes.items[i].name);
    }
    assert_near(measure(*state, test_tube(*state, 9, 8), level).all_frames_max, 0, 1e-5);
}

static void training_takes_the_extremes_and_measuring_other_times(void **state) {
    mu_model *tube = test_tube(*state, 9, 8);
    test_add_turn(tube, "idle", 1, Z_AXIS, 0.001F);
    test_add_turn(tube, "spin", 0, Z_AXIS, 3); // the whole body turns, and nothing bends
    test_add_turn(tube, "back", 1, Z_AXIS, -1);
    mu_frames frames = frames_of(*state, tube);
    const mu_moment *training = frames.training.items;
    assert_int_equal(frames.training.count, MU_TRAINING_POSES);
    assert_int_equal(training[0].clip, MU_NONE);
    assert_true(training[1].clip == 0 && training[1].time == 1);
    assert_true(training[2].clip == 3 && training[2].time == 1);
    assert_true(frames.measuring.count >= 128);
    for (uint32_t i = 0; i < frames.measuring.count; i++) {
        mu_moment moment = frames.measuring.items[i];
        assert_int_equal(moment.clip, i * 4 / frames.measuring.count);
        for (uint32_t j = 0; j < frames.training.count; j++) {
            assert_false(training[j].clip == 1 || training[j].clip == 2);
            assert_false(training[j].clip == moment.clip && training[j].time == moment.time);
        }
    }
    muster_model_destroy(tube);
}

static void an_animated_morph_is_motion(void **state) {
    static mu_vec3 offsets[5] = {[4] = {0, 0.05F, 0}};
    static mu_morph bump = {.positions = offsets};
    static float times[] = {0, 1};
    static const char *names[] = {"bump"};
    static mu_channel channel = {
        .target = MU_MORPH_WEIGHTS, .width = 1, .key_count = 2, .times = times, .values = times};
    mu_model *source = square_at(*state, 0);
    source->meshes.items[0].morph_count = 1;
    source->meshes.items[0].morph_names = names;
    source->meshes.items[0].morph_weights = times;
    primitive_of(source)->morphs = &bump;
    mu_clip clip = {.name = "swell", .end = 1, .channels = &channel, .channel_count = 1};
    assert_true(MU_LIST_PUSH(&source->arena, &source->clips, clip));
    assert_near(frames_of(*state, source).training.items[1].time, 1, 0);
    assert_near(measure(*state, source, square_at(*state, 0)).all_frames_max, 0.05, 1e-6);
}

static void synthetic_motion_bends_joints_but_not_the_root(void **state) {
    mu_model *tube = test_tube(*state, 9, 8);
    bool added;
    assert_done(*state, mu_add_synthetic_motion(*state, tube, &added) && !added);
    tube->clips.count = 0;
    assert_done(*state, mu_add_synthetic_motion(*state, tube, &added) && added);
    const mu_clip *clip = &tube->clips.items[0];
    assert_true(clip->channel_count == 1 && clip->channels[0].node == 1);
    float widest = 0;
    for (uint32_t key = 0; key < clip->channels[0].key_count; key++) {
        widest = fmaxf(widest, 2 * acosf(clip->channels[0].values[4 * key + 3]));
    }
    assert_true(widest > MU_PI / 4 && widest < MU_PI / 2);
    muster_model_destroy(tube);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(parallel_squares_are_their_gap_apart),
        TEST_WITH_JOB(a_lost_or_an_added_piece_counts_by_its_area),
        TEST_WITH_JOB(the_worst_point_is_found_inside_a_face),
        TEST_WITH_JOB(clips_weigh_equally_whatever_their_length),
        TEST_WITH_JOB(a_brief_peak_between_the_measuring_frames_is_found),
        TEST_WITH_JOB(errors_are_in_world_metres_after_skinning),
        TEST_WITH_JOB(a_level_on_the_same_skeleton_follows_the_bones_by_name),
        TEST_WITH_JOB(a_namespace_on_the_bones_names_does_not_stop_them_following),
        TEST_WITH_JOB(training_takes_the_extremes_and_measuring_other_times),
        TEST_WITH_JOB(an_animated_morph_is_motion),
        TEST_WITH_JOB(synthetic_motion_bends_joints_but_not_the_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
