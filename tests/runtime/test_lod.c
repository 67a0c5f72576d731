// Model LOD, animation LOD, culling, and what a frame says of them.
#include "stage.h"
#include "support/skinning.h"

#include <string.h>

#define FRAME 0.01F

static muster_character spawn(test_stage *stage, mu_transform place) {
    return muster_spawn(stage->world, stage->puppet.kind, &place);
}

static int32_t level_after_step(test_stage *stage, muster_character character) {
    test_step(stage, FRAME);
    muster_character_state state = test_state(stage, character);
    test_drawn drawn = test_find(stage, character, 0);
    assert_int_equal(drawn.batch ? (int32_t)drawn.batch->level : MUSTER_HIDDEN,
                     state.hidden ? MUSTER_HIDDEN : (int32_t)state.level);
    return state.hidden ? MUSTER_HIDDEN : (int32_t)state.level;
}

// At 1.8 m and 45 degrees, these distances give screen heights of 0.724, 0.362, 0.181 and 0.0087.
static void screen_height_picks_the_level(void **state) {
    test_stage *stage = *state;
    const muster_asset_info *info = muster_asset_get_info(stage->puppet.asset);
    float scale = 1.8F / info->reference_size;
    mu_transform place = {{0, 0, 0}, mu_quat_identity(), {scale / 2, -scale, scale / 2}};
    mu_matrix matrix = mu_matrix_from_transform(&place);
    mu_vec3 target = mu_matrix_point(&matrix, info->reference_point);
    muster_character character = spawn(stage, place);
    const struct {
        float distance, bias, half_height;
        int32_t level;
    } cases[] = {{3, 1, 0, 0},     {6, 1, 0, 1},     {12, 1, 0, 2}, {250, 1, 0, MUSTER_HIDDEN},
                 {5.42F, 1, 0, 0}, {5.44F, 1, 0, 1}, {12, 2, 0, 1}, {250, 1, 2.24F, 0},
                 {3, 1, 2.26F, 1}};
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        muster_view view =
            test_view(mu_add(target, mu_v3(0.6F * cases[i].distance, 0, 0.8F * cases[i].distance)), target);
        view.lod_bias = cases[i].bias;
        view.half_height = cases[i].half_height;
        view.vertical_fov = cases[i].half_height > 0 ? 0 : view.vertical_fov;
        assert_true(muster_set_views(stage->world, &view, 1));
        assert_int_equal(level_after_step(stage, character), cases[i].level);
    }
    assert_false(muster_set_thresholds(stage->world, stage->puppet.kind, (float[]){0.3F, 0.3F, 0}, 3));
    assert_true(muster_set_thresholds(stage->world, stage->puppet.kind, (float[]){0.3F, 0.2F, 0}, 3));
    assert_int_equal(level_after_step(stage, character), 0);
}

static void hysteresis_holds_a_level_but_not_a_newcomer(void **state) {
    test_stage *stage = *state;
    assert_true(muster_set_level_hysteresis(stage->world, 0.1F));
    muster_character character = spawn(stage, test_at(0, 0, 0));
    const float heights[] = {0.39F, 0.43F, 0.45F, 0.37F, 0.35F, 0.0095F, 0.0085F, 0.0105F, 0.0115F};
    const int32_t levels[] = {1, 1, 0, 0, 1, 2, MUSTER_HIDDEN, MUSTER_HIDDEN, 2};
    for (size_t i = 0; i < MU_COUNT(heights); i++) {
        test_view_at_height(stage, heights[i]);
        assert_int_equal(level_after_step(stage, character), levels[i]);
    }
}

static void a_watched_character_reports_first_sight_and_changes(void **state) {
    test_stage *stage = *state;
    muster_character watched = spawn(stage, test_at(0, 0, 0));
    spawn(stage, test_at(0, 0, 0));
    test_view_at_height(stage, 0.5F);
    assert_int_equal(test_step(stage, FRAME)->event_count, 0);
    assert_true(muster_watch(stage->world, watched, true));
    assert_int_equal(test_step(stage, FRAME)->event_count, 1);
    assert_int_equal(test_count_events(stage, MUSTER_EVENT_LEVEL, 0), 1);
    assert_int_equal(test_step(stage, FRAME)->event_count, 0);
    test_view_at_height(stage, 0.005F);
    assert_true(muster_evaluate(stage->world, FRAME) && muster_commit(stage->world));
    assert_int_equal(test_count_events(stage, MUSTER_EVENT_LEVEL, MUSTER_HIDDEN), 1);
    assert_true(muster_watch(stage->world, watched, false));
    test_view_at_height(stage, 0.3F);
    assert_int_equal(test_step(stage, FRAME)->event_count, 0);
}

static void bands_follow_distance_with_hysteresis(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_bands();
    lod.point = muster_asset_get_info(stage->puppet.asset)->reference_point;
    lod.unseen_interval = 32;
    test_stage_rebuild(stage, NULL, &lod);
    muster_character character = spawn(stage, test_at(0, 0, 0));
    const float distances[] = {8.2F, 7.6F, 7.4F, 8.4F, 8.6F, 20, 31, 29.6F, 3};
    const uint32_t intervals[] = {2, 2, 1, 1, 2, 4, 8, 8, 1};
    for (size_t i = 0; i < MU_COUNT(distances); i++) {
        test_view_from(stage, distances[i]);
        test_step(stage, FRAME);
        assert_int_equal(test_state(stage, character).interval, intervals[i]);
    }
    muster_view close_up = test_view(mu_v3(0, 1, 50), mu_v3(0, 1, 0));
    close_up.vertical_fov = 0;
    assert_true(muster_set_views(stage->world, &close_up, 1));
    assert_int_equal(level_after_step(stage, character), 0);
    assert_int_equal(test_state(stage, character).interval, 8);
    test_look_away(stage);
    test_step(stage, FRAME);
    assert_int_equal(test_state(stage, character).interval, 32);
    muster_enable_animation_lod(stage->world, false);
    assert_int_equal(test_state(stage, character).interval, 1);
}

static void evaluations_are_staggered_and_lose_no_time(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(8);
    test_stage_rebuild(stage, NULL, &lod);
    muster_character crowd[64];
    float shown[64];
    for (size_t i = 0; i < MU_COUNT(crowd); i++) {
        crowd[i] = spawn(stage, test_at(0, 0, 0));
    }
    for (int number = 1; number <= 20; number++) {
        const muster_frame *frame = test_step(stage, FRAME);
        assert_int_equal(frame->evaluated_count, number == 1 ? 64 : 8);
        assert_int_equal(frame->posed_count, frame->evaluated_count);
        for (size_t i = 0; i < MU_COUNT(crowd); i++) {
            shown[i] = test_state(stage, crowd[i]).evaluated ? FRAME * (float)number : shown[i];
            mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, shown[i]);
            assert_at_most(test_drawn_error(stage, crowd[i], &pose), TEST_TOLERANCE);
        }
    }
}

static void a_finer_level_or_a_return_shows_no_stale_bones(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(8);
    test_stage_rebuild(stage, NULL, &lod);
    muster_character character = spawn(stage, test_at(0, 0, 0));
    test_view_at_height(stage, 0.1F);
    test_step(stage, 0.1F);
    test_step(stage, 0.1F);
    test_view_at_height(stage, 0.5F);
    assert_int_equal(level_after_step(stage, character), 0);
    mu_pose committed = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.1F);
    assert_at_most(test_drawn_error(stage, character, &committed), TEST_TOLERANCE);
    test_look_away(stage);
    assert_int_equal(test_step(stage, 0.1F)->instance_count, 0);
    test_view_at_height(stage, 0.5F);
    test_step(stage, 0.1F);
    mu_pose now = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.4F + FRAME);
    assert_at_most(test_drawn_error(stage, character, &now), TEST_TOLERANCE);
    const muster_instance *instance = test_find(stage, character, 0).instance;
    assert_int_equal(instance->previous_palette, instance->palette);
}

static void a_character_spawned_out_of_sight_is_right_on_return(void **state) {
    test_stage *stage = *state;
    test_view_at_height(stage, 0.001F);
    muster_character character = spawn(stage, test_at(0, 0, 0));
    assert_int_equal(level_after_step(stage, character), MUSTER_HIDDEN);
    assert_int_equal(muster_get_frame(stage->world)->posed_count, 0);
    test_view_at_height(stage, 0.3F);
    assert_int_equal(level_after_step(stage, character), 1);
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 2 * FRAME);
    assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
}

// A narrow, short view of each vertex in turn.
static void nothing_on_screen_is_culled(void **state) {
    test_stage *stage = *state;
    muster_character character = spawn(stage, test_at(0, 0, 0));
    muster_set_level(stage->world, character, 0);
    mu_arena *arena = &stage->job->arena;
    mu_surface surface;
    assert_true(
        mu_surface_init(stage->job, arena, stage->puppet.source, &stage->puppet.source->levels[0], &surface));
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, surface.vertex_count);
    for (int32_t clip = PUPPET_LEAVE; clip <= PUPPET_SWELL; clip++) {
        test_play(stage, character, (uint32_t)clip, 1, 0);
        mu_pose pose = test_source_pose(stage, &stage->puppet, clip, 1);
        test_skin_surface(&surface, &pose, MU_NEW(arena, mu_matrix, surface.bone_count), positions, NULL);
        for (uint32_t vertex = 0; vertex < surface.vertex_count; vertex++) {
            muster_view view = test_view(mu_add(positions[vertex], mu_v3(0, 0, 0.1F)), positions[vertex]);
            view.vertical_fov = 0.01F;
            view.far_distance = 0.2F;
            assert_true(muster_set_views(stage->world, &view, 1));
            assert_int_equal(test_step(stage, 0)->instance_count, 1);
        }
    }
}

static void each_side_of_the_frustum_culls(void **state) {
    test_stage *stage = *state;
    const muster_asset_info *info = muster_asset_get_info(stage->rod.asset);
    muster_view view = test_view(info->bounds_centre, mu_add(info->bounds_centre, mu_v3(0, 0, -1)));
    view.vertical_fov = MU_PI / 2;
    view.aspect = 2;
    view.near_distance = 5;
    view.far_distance = 30;
    assert_true(muster_set_views(stage->world, &view, 1));
    const mu_vec3 edges[] = {{20, 0, -10},  {-20, 0, -10}, {0, 10, -10},
                             {0, -10, -10}, {0, 0, -5},    {0, 0, -30}};
    const mu_vec3 outwards[] = {{1, 0, 2}, {-1, 0, 2}, {0, 1, 1}, {0, -1, 1}, {0, 0, 1}, {0, 0, -1}};
    muster_character rod = muster_spawn(stage->world, stage->rod.kind, NULL);
    for (size_t i = 0; i < 2 * MU_COUNT(edges); i++) {
        mu_transform place = mu_transform_identity();
        place.translation = mu_add_scaled(edges[i / 2], mu_normalize(outwards[i / 2]),
                                          info->bounds_radius * (i % 2 ? 0.99F : 1.01F));
        assert_true(muster_move(stage->world, rod, &place));
        assert_int_equal(test_step(stage, 0)->instance_count, i % 2);
    }
}

static void batches_are_by_view_and_a_shadow_chooses_no_level(void **state) {
    test_stage *stage = *state;
    muster_character seen = spawn(stage, test_at(0, 0, 0));
    muster_character behind = spawn(stage, test_at(0, 0, 200));
    muster_view views[] = {test_view(mu_v3(0, 1, 50), mu_v3(0, 1, 0)),
                           test_view(mu_v3(0, 1, 3), mu_v3(0, 1, 0))};
    views[0].near_distance = 40;
    views[1].culls = views[1].chooses_lod = false;
    assert_true(muster_set_views(stage->world, views, 2));
    const muster_frame *frame = test_step(stage, FRAME);
    assert_int_equal(test_state(stage, seen).views, 3);
    assert_int_equal(test_state(stage, behind).views, 2);
    assert_int_equal(frame->batch_count, 2);
    for (uint32_t i = 0; i < 2; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        assert_int_equal(batch->view, i);
        assert_int_equal(batch->instance_count, i + 1);
        assert_ptr_equal(batch->mesh, muster_asset_mesh(stage->puppet.asset, 2, 0));
    }
    views[1].chooses_lod = true;
    assert_true(muster_set_views(stage->world, views, 2));
    assert_int_equal(level_after_step(stage, seen), 0);
    views[1].vertical_fov = 45;
    assert_false(muster_set_views(stage->world, views, 2));
    assert_contains(muster_world_error(stage->world)->message, "view 1 needs a field of view in radians");
}

static void motion_vectors_see_one_frame_and_no_teleport(void **state) {
    test_stage *stage = *state;
    muster_character character = spawn(stage, test_at(1, 0, 0));
    const muster_frame *frame = test_step(stage, FRAME);
    muster_instance first = *test_find(stage, character, 0).instance;
    assert_int_equal(first.previous_palette, first.palette);
    assert_memory_equal(&first.previous_transform, &first.transform, sizeof first.transform);
    mu_matrix entry = frame->palettes[first.palette];
    for (int x = 2; x <= 3; x++) {
        mu_transform place = test_at((float)x, 0, 0);
        assert_true(muster_move(stage->world, character, &place));
    }
    test_step(stage, FRAME);
    const muster_instance *moved = test_find(stage, character, 0).instance;
    assert_near(moved->transform.m[0][3], 3, 0);
    assert_near(moved->previous_transform.m[0][3], 1, 0);
    assert_int_not_equal(moved->palette, first.palette);
    assert_memory_equal(&frame->palettes[moved->previous_palette], &entry, sizeof entry);
    test_step(stage, FRAME);
    assert_near(test_find(stage, character, 0).instance->previous_transform.m[0][3], 3, 0);
    assert_true(muster_teleport(stage->world, character, NULL));
    test_step(stage, FRAME);
    const muster_instance *jumped = test_find(stage, character, 0).instance;
    assert_near(jumped->previous_transform.m[0][3], 0, 0);
    assert_int_equal(jumped->previous_palette, jumped->palette);
}

static void changed_ranges_keep_a_copy_up_to_date(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_bands();
    test_stage_rebuild(stage, NULL, &lod);
    const size_t room = 20000;
    mu_matrix *copy = MU_NEW(&stage->job->arena, mu_matrix, room);
    for (int number = 0; number < 40; number++) {
        spawn(stage, test_at(0, 0, (float)-number));
        test_view_from(stage, 3 + (float)(number % 7));
        const muster_frame *frame = test_step(stage, FRAME);
        assert_true(frame->palette_count <= room);
        uint32_t written = 0;
        for (const muster_range *range = frame->changed; range < frame->changed + frame->changed_count;
             range++) {
            memcpy(copy + range->first, frame->palettes + range->first, range->count * sizeof *copy);
            written += range->count;
        }
        assert_memory_equal(copy, frame->palettes, frame->palette_count * sizeof *copy);
        assert_at_most(written, 12 * frame->posed_count + 4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(screen_height_picks_the_level),
        TEST_ON_STAGE(hysteresis_holds_a_level_but_not_a_newcomer),
        TEST_ON_STAGE(a_watched_character_reports_first_sight_and_changes),
        TEST_ON_STAGE(bands_follow_distance_with_hysteresis),
        TEST_ON_STAGE(evaluations_are_staggered_and_lose_no_time),
        TEST_ON_STAGE(a_finer_level_or_a_return_shows_no_stale_bones),
        TEST_ON_STAGE(a_character_spawned_out_of_sight_is_right_on_return),
        TEST_ON_STAGE(nothing_on_screen_is_culled),
        TEST_ON_STAGE(each_side_of_the_frustum_culls),
        TEST_ON_STAGE(batches_are_by_view_and_a_shadow_chooses_no_level),
        TEST_ON_STAGE(motion_vectors_see_one_frame_and_no_teleport),
        TEST_ON_STAGE(changed_ranges_keep_a_copy_up_to_date),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
