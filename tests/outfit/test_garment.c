// A wrapped garment on a character that also has an outfit.
#include "outfit/stage.h"

#include "muster/bind.h"

typedef struct sleeve {
    muster_baked *baked;
    muster_asset *asset;
    muster_kind kind;
} sleeve;

// It lies over the skin that the boots hide. This destroys `body`.
static sleeve wrap_sleeve(const test_stage *stage, mu_model *body) {
    mu_model *model = test_unskinned_sleeve(stage->job, 0.13F, 0.2F, 1.4F);
    sleeve made = {.baked = muster_bake_garment(stage->job, body, model, NULL)};
    assert_done(stage->job, made.baked);
    size_t size;
    const void *data = muster_baked_data(made.baked, &size);
    made.asset = muster_asset_load(data, size, NULL, NULL);
    made.kind = muster_prepare(stage->world, made.asset, NULL, NULL);
    muster_model_destroy(model);
    muster_model_destroy(body);
    return made;
}

static void close_with(test_stage *stage, sleeve made) {
    test_close(stage);
    muster_asset_destroy(made.asset);
    muster_baked_destroy(made.baked);
}

static const muster_batch *find_live(const test_stage *stage) {
    const muster_frame *frame = muster_get_frame(stage->world);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        if (muster_frame_batch(frame, i)->dynamic) {
            return muster_frame_batch(frame, i);
        }
    }
    return NULL;
}

static void it_still_follows_skin_that_an_outfit_hides(void **state) {
    test_stage *stage = test_open(state, false);
    test_choose_look(stage->job, &stage->fitting, (const char *const[]){NULL});
    sleeve made =
        wrap_sleeve(stage, mu_wardrobe_dress(stage->job, &stage->fitting.fitted, stage->fitting.look));
    muster_character hero = muster_spawn(stage->world, stage->kinds[0], NULL);
    assert_int_not_equal(muster_wear(stage->world, hero, made.kind, MUSTER_GARMENT_LIVE).generation, 0);
    assert_true(muster_update(stage->world, 0));
    assert_true(muster_update(stage->world, 0.75F));
    const muster_batch *live = find_live(stage);
    uint32_t count = live->mesh->vertex_count;
    const mu_vec3 *bare = MU_COPY(&stage->job->arena, mu_vec3, live->dynamic->positions, count);
    assert_true(mu_distance(bare[count - 1], live->mesh->positions[count - 1]) > 0.1F);

    test_place(stage, hero, "worn", "over", "boots");
    assert_true(muster_finish_outfits(stage->world));
    assert_true(muster_update(stage->world, 0));
    for (uint32_t i = 0; i < count; i++) {
        assert_vec3_near(find_live(stage)->dynamic->positions[i], bare[i], 1e-5F);
    }
    close_with(stage, made);
}

static void one_for_the_undressed_file_is_refused_with_the_cure(void **state) {
    test_stage *stage = test_open(state, false);
    sleeve made = wrap_sleeve(stage, test_body(stage->job, 21));
    muster_character hero = muster_spawn(stage->world, stage->kinds[0], NULL);
    assert_int_equal(muster_wear(stage->world, hero, made.kind, MUSTER_GARMENT_FITTED).generation, 0);
    assert_contains(muster_world_error(stage->world)->message, "muster dress");
    close_with(stage, made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_still_follows_skin_that_an_outfit_hides),
        cmocka_unit_test(one_for_the_undressed_file_is_refused_with_the_cure),
    };
    return cmocka_run_group_tests(tests, test_stage_create, test_stage_destroy);
}
