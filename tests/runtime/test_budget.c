// Keeping frames to a number of triangles, or to a time.
#include "player.h"

#include <stdlib.h>

#define CROWD 300
#define HIDDEN 3 // as a level, after the puppet's last

typedef struct crowd {
    test_stage *stage;
    muster_character members[CROWD]; // the nearest first
    int32_t levels[CROWD];
    uint32_t finer, coarser; // changes of level so far
} crowd;

static const muster_frame *step(crowd *all) {
    const muster_frame *frame = test_step(all->stage, TEST_FRAME);
    uint64_t triangles = 0;
    for (const muster_batch *batch = frame->batches; batch < frame->batches + frame->batch_count; batch++) {
        triangles += (uint64_t)batch->instance_count * (batch->mesh->index_count / 3);
    }
    assert_int_equal(frame->triangle_count, triangles);
    for (int i = 0; i < CROWD; i++) {
        muster_character_state state = test_state(all->stage, all->members[i]);
        int32_t level = state.hidden ? HIDDEN : (int32_t)state.level;
        all->finer += level < all->levels[i];
        all->coarser += level > all->levels[i];
        all->levels[i] = level;
    }
    return frame;
}

// In a line from the camera, where with no budget all are at LOD0 or LOD1.
static crowd make_crowd(test_stage *stage, float spacing) {
    crowd all = {.stage = stage};
    assert_true(muster_set_thresholds(stage->world, stage->puppet.kind, (float[]){0.03F, 0.008F, 0.002F}, 3));
    assert_true(muster_set_level_hysteresis(stage->world, 0.05F));
    for (int i = 0; i < CROWD; i++) {
        mu_transform place = test_at(0, 0, -spacing * (float)i);
        all.members[i] = muster_spawn(stage->world, stage->puppet.kind, &place);
    }
    test_view_from(stage, 10);
    return all;
}

static uint64_t coarsest_triangles(const test_stage *stage) {
    return (uint64_t)CROWD * muster_asset_level(stage->puppet.asset, 2)->triangle_count;
}

static void the_smallest_give_way_and_no_frame_is_over(void **state) {
    test_stage *stage = *state;
    crowd all = make_crowd(stage, 0.5F);
    uint64_t full = step(&all)->triangle_count;
    uint64_t least = coarsest_triangles(stage);
    const uint64_t budgets[] = {least + (full - least) / 2, least + (full - least) / 8, least / 3, full * 2};
    for (size_t i = 0; i < MU_COUNT(budgets); i++) {
        assert_true(muster_set_budget(stage->world, budgets[i], 0));
        for (int frame = 0; frame < 250; frame++) {
            assert_true(step(&all)->triangle_count <= budgets[i]);
        }
        const muster_frame *frame = step(&all);
        assert_true(frame->triangle_count >= MU_MIN(budgets[i] * 4 / 5, full * 19 / 20));
        for (int member = 1; member < CROWD; member++) {
            assert_true(all.levels[member] >= all.levels[member - 1]);
        }
        assert_int_equal(all.levels[CROWD - 1] == HIDDEN, budgets[i] < least);
        assert_true(budgets[i] < least || all.levels[0] == 0);
        assert_int_equal(frame->budget_height == 0, budgets[i] > full);
    }
}

// All of one size, so that any change of level takes the frame from far under the budget to over it.
static void a_crowd_in_step_does_not_flicker(void **state) {
    test_stage *stage = *state;
    crowd all = make_crowd(stage, 0);
    assert_true(muster_set_budget(stage->world, step(&all)->triangle_count - 1, 0));
    step(&all);
    for (int frame = 0; frame < 600; frame++) {
        step(&all);
    }
    assert_int_equal(all.levels[0], 1);
    assert_true(all.finer <= CROWD && all.coarser <= 2 * CROWD);
}

static void a_pinned_level_is_left_alone(void **state) {
    test_stage *stage = *state;
    crowd all = make_crowd(stage, 0.5F);
    assert_true(muster_set_level(stage->world, all.members[CROWD - 1], 0));
    assert_true(muster_set_budget(stage->world, 1, 0));
    step(&all);
    assert_int_equal(all.levels[CROWD - 1], 0);
    assert_int_equal(all.levels[CROWD - 2], HIDDEN);
    assert_int_equal(all.levels[0], 2); // the budget is out of reach, and the nearest still show
    assert_true(muster_set_budget(stage->world, 0, 0));
    step(&all);
    assert_int_equal(all.levels[0], 0);
    assert_refused(stage, muster_set_budget(stage->world, 0, -1), "zero or more");
    assert_refused(stage, muster_report_draw_time(stage->world, NAN), "finite");
}

// The made-up GPU takes hours, so that the machine's own speed has no say. Its timer is three frames late.
static void a_time_budget_settles_and_ignores_one_long_frame(void **state) {
    test_stage *stage = *state;
    crowd all = make_crowd(stage, 0.5F);
    const float per_triangle = 1e4F;
    uint64_t full = step(&all)->triangle_count;
    uint64_t wanted = (full + coarsest_triangles(stage)) / 2;
    assert_true(muster_set_budget(stage->world, 0, per_triangle * (float)wanted));
    uint64_t drawn[4] = {0};
    for (int frame = 0; frame < 700; frame++) {
        if (frame == 400) {
            all.finer = all.coarser = 0;
        }
        drawn[frame % 4] = step(&all)->triangle_count;
        float stall = frame == 500 ? 50 : 1;
        assert_true(
            muster_report_draw_time(stage->world, stall * per_triangle * (float)drawn[(frame + 1) % 4]));
    }
    assert_true(drawn[0] <= wanted && drawn[0] > wanted * 4 / 5);
    assert_int_equal(all.finer + all.coarser, 0);
}

static void a_snapshot_replays_the_same_levels(void **state) {
    test_stage *stage = *state;
    crowd all = make_crowd(stage, 0.5F);
    assert_true(muster_set_budget(stage->world, coarsest_triangles(stage) * 5 / 4, 0));
    step(&all);
    size_t size = muster_save_world(stage->world, NULL, 0);
    void *saved = malloc(size);
    assert_int_equal(muster_save_world(stage->world, saved, size), size);
    uint64_t sums[2] = {0};
    for (int run = 0; run < 2; run++) {
        for (int frame = 0; frame < 60; frame++) {
            test_view_from(stage, 10 + 2 * (float)frame);
            sums[run] += step(&all)->triangle_count;
        }
        assert_true(muster_restore_world(stage->world, saved, size));
    }
    assert_int_equal(sums[0], sums[1]);
    free(saved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_BOTH_KERNELS(the_smallest_give_way_and_no_frame_is_over),
        TEST_ON_STAGE(a_crowd_in_step_does_not_flicker),
        TEST_ON_STAGE(a_pinned_level_is_left_alone),
        TEST_ON_STAGE(a_time_budget_settles_and_ignores_one_long_frame),
        TEST_ON_STAGE(a_snapshot_replays_the_same_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
