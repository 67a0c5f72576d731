// A wrapped garment on a character that also has an outfit.
#include "outfit/stage.h"

static void it_still_follows_skin_that_an_outfit_hides(void **state) {
    test_stage *stage = test_open(state, false);
    test_choose_look(stage->job, &stage->fitting, (const char *const[]){NULL});
    test_wrapped made =
        test_wrap_sleeve(stage, mu_wardrobe_dress(stage->job, &stage->fitting.fitted, stage->fitting.look));
    muster_character hero = muster_spawn(stage->world, stage->kinds[0], NULL);
    assert_int_not_equal(muster_wear(stage->world, hero, made.kind, MUSTER_GARMENT_LIVE).generation, 0);
    assert_true(muster_update(stage->world, 0));
    assert_true(muster_update(stage->world, 0.75F));
    const muster_batch *live = test_find_live(stage);
    uint32_t count = live->mesh->vertex_count;
    const mu_vec3 *bare = MU_COPY(&stage->job->arena, mu_vec3, live->dynamic->positions, count);
    assert_true(mu_distance(bare[count - 1], live->mesh->positions[count - 1]) > 0.1F);

    test_place(stage, hero, "worn", "over", "boots");
    assert_true(muster_finish_outfits(stage->world));
    assert_true(muster_update(stage->world, 0));
    for (uint32_t i = 0; i < count; i++) {
        assert_vec3_near(test_find_live(stage)->dynamic->positions[i], bare[i], 1e-5F);
    }
    test_close_with(stage, made);
}

static void one_for_the_undressed_file_is_refused_with_the_cure(void **state) {
    test_stage *stage = test_open(state, false);
    test_wrapped made = test_wrap_sleeve(stage, test_body(stage->job, 21));
    muster_character hero = muster_spawn(stage->world, stage->kinds[0], NULL);
    assert_int_equal(muster_wear(stage->world, hero, made.kind, MUSTER_GARMENT_FITTED).generation, 0);
    assert_contains(muster_world_error(stage->world)->message, "muster dress");
    test_close_with(stage, made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_still_follows_skin_that_an_outfit_hides),
        cmocka_unit_test(one_for_the_undressed_file_is_refused_with_the_cure),
    };
    return cmocka_run_group_tests(tests, test_stage_create, test_stage_destroy);
}
