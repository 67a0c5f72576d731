// Garments on characters in a world.
#include "sleeves.h"

#include "base/random.h"
#include "muster/skinning.h"
#include "runtime/validate.h"

#include <string.h>

enum {
    BODY,
    SHIRT,
    COAT,
    ASSET_COUNT,
    SLEEVE_VERTICES = 99
};

// A tube that wears a shirt, and a coat that is bound to the shirt.
typedef struct stage {
    muster_job *job;
    mu_model *models[ASSET_COUNT];
    mu_garment_fit wrappings[ASSET_COUNT];
    test_baked baked[ASSET_COUNT];
    test_heap heap;
    muster_world *world;
    muster_kind kinds[ASSET_COUNT];
    muster_character hero;
} stage;

static bool open_world(stage *set, muster_allocator allocator, muster_error *error) {
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 2;
    options.allocator = allocator;
    set->world = muster_world_create(&options, error);
    bool ok = set->world != NULL;
    for (int i = 0; ok && i < ASSET_COUNT; i++) {
        set->kinds[i] = muster_prepare(set->world, set->baked[i].asset, NULL, error);
        ok = set->kinds[i].generation != 0;
    }
    return ok;
}

static int set_up(void **state) {
    (void)test_job_create(state);
    muster_job *job = *state;
    stage *set = MU_NEW(&job->arena, stage, 1);
    set->job = job;
    set->models[BODY] = test_tube(job, 21, 12);
    set->models[SHIRT] = test_garment(job, TEST_SLEEVE);
    set->models[COAT] = test_garment(job, (test_sleeve){9, 10, 0.13F, {0, 0.6F, 0}, 0.8F});
    test_add_swelling(set->models[BODY], "swell", 0.02F, 0);
    test_add_swelling_clip(set->models[BODY], "swell");
    test_add_swelling(set->models[SHIRT], "flare", 0.03F, 0);
    test_add_coarse_level(set->models[BODY]);
    set->baked[BODY] = test_open_baked(job, muster_bake(job, set->models[BODY], NULL));
    for (int i = SHIRT; i <= COAT; i++) {
        const mu_model *beneath = i == SHIRT ? set->models[BODY] : set->wrappings[SHIRT].garment;
        assert_done(job, mu_garment_fit_init(job, beneath, set->models[i], NULL, &set->wrappings[i]));
        set->baked[i] = test_open_baked(job, mu_garment_fit_bake(&set->wrappings[i]));
    }
    assert_done(job, open_world(set, test_heap_allocator(&set->heap), &job->error));
    set->hero = muster_spawn(set->world, set->kinds[BODY], NULL);
    *state = set;
    return 0;
}

static int tear_down(void **state) {
    stage *set = *state;
    muster_world_destroy(set->world);
    assert_int_equal(mu_atomic_load(&set->heap.live), 0);
    for (int i = ASSET_COUNT; i-- > 0;) {
        test_close_baked(set->baked[i]);
        mu_garment_fit_release(&set->wrappings[i]);
        muster_model_destroy(set->models[i]);
    }
    *state = set->job;
    return test_job_destroy(state);
}

static muster_garment wear_shirt(const stage *set, muster_garment_form form) {
    muster_garment shirt = muster_wear(set->world, set->hero, set->kinds[SHIRT], form);
    assert_int_not_equal(shirt.generation, 0);
    return shirt;
}

static void update(const stage *set, float seconds) {
    assert_true(muster_update(set->world, seconds));
    assert_world_valid(set->world);
}

// The frame's batch of one of an asset's levels, or NULL.
static const muster_batch *find_batch(const stage *set, int asset, uint32_t level) {
    const muster_frame *frame = muster_get_frame(set->world);
    const muster_mesh *mesh = muster_asset_mesh(set->baked[asset].asset, level, 0);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        if (muster_frame_batch(frame, i)->mesh->positions == mesh->positions) {
            return muster_frame_batch(frame, i);
        }
    }
    return NULL;
}

// What a renderer would draw for the batch's first instance, in model space.
static const mu_vec3 *drawn(const stage *set, int asset) {
    const muster_frame *frame = muster_get_frame(set->world);
    const muster_batch *batch = find_batch(set, asset, 0);
    assert_non_null(batch);
    if (batch->dynamic) {
        return MU_COPY(&set->job->arena, mu_vec3, batch->dynamic->positions, batch->mesh->vertex_count);
    }
    const muster_instance *instance = muster_frame_instance(frame, batch->first_instance);
    mu_vec3 *positions = MU_NEW(&set->job->arena, mu_vec3, batch->mesh->vertex_count);
    muster_skinner *skinner = muster_skinner_create(batch->mesh, NULL, NULL);
    muster_skin(skinner, frame->palettes + instance->palette + batch->first_entry,
                (const float *)frame->palettes + instance->morph_weights, positions, NULL, NULL);
    muster_skinner_destroy(skinner);
    return positions;
}

static void assert_sleeves_near(const mu_vec3 *a, const mu_vec3 *b, float tolerance) {
    for (int i = 0; i < SLEEVE_VERTICES; i++) {
        assert_vec3_near(a[i], b[i], tolerance);
    }
}

static void both_forms_follow_bones_and_morphs(void **state) {
    const stage *set = *state;
    muster_garment shirt = wear_shirt(set, MUSTER_GARMENT_LIVE);
    for (int32_t clip = 0; clip < 2; clip++) {
        mu_moment moment = {clip, 0.75F};
        assert_true(muster_play(set->world, set->hero, (uint32_t)clip, NULL));
        assert_true(muster_set_garment_form(set->world, shirt, MUSTER_GARMENT_LIVE));
        update(set, 0);
        update(set, moment.time);
        assert_non_null(find_batch(set, SHIRT, 0)->dynamic);
        assert_sleeves_near(drawn(set, SHIRT), test_live(&set->wrappings[SHIRT], moment), 1e-3F);
        assert_true(muster_set_garment_form(set->world, shirt, MUSTER_GARMENT_FITTED));
        update(set, 0);
        assert_null(find_batch(set, SHIRT, 0)->dynamic);
        assert_int_equal(muster_get_frame(set->world)->batch_count, 2);
        assert_sleeves_near(drawn(set, SHIRT),
                            test_posed(set->job, set->wrappings[SHIRT].garment, moment, NULL), 1e-3F);
    }
}

// The body rests bent, and the garments were modelled round its straight mesh.
static void garments_from_a_bind_pose_and_over_a_layer_are_worn_on_the_body(void **state) {
    const stage *set = *state;
    muster_job *job = set->job;
    mu_model *bent = mu_model_view(job, set->models[BODY]);
    bent->nodes.items[1].rest.rotation = mu_quat_from_axis_angle(mu_v3(1, 0, 0), 1);
    stage own = {.job = job, .baked = {test_open_baked(job, muster_bake(job, bent, NULL))}};
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.over = (const muster_model *const *)&set->models[SHIRT];
    for (int i = SHIRT; i <= COAT; i++) {
        options.over_count = i == COAT;
        own.baked[i] = test_open_baked(job, muster_bake_garment(job, bent, set->models[i], &options));
    }
    assert_done(job, open_world(&own, test_heap_allocator(&own.heap), &job->error));
    own.hero = muster_spawn(own.world, own.kinds[BODY], NULL);
    assert_true(muster_play(own.world, own.hero, 0, NULL));
    update(&own, 0);
    update(&own, 0.75F);
    for (int i = 0; i < 4; i++) {
        int asset = SHIRT + i / 2;
        muster_garment worn =
            muster_wear(own.world, own.hero, own.kinds[asset], (muster_garment_form)(i % 2));
        update(&own, 0);
        assert_sleeves_near(drawn(&own, asset), test_live(&set->wrappings[asset], (mu_moment){0, 0.75F}),
                            0.03F);
        assert_true(muster_take_off(own.world, worn));
    }
    muster_world_destroy(own.world);
    for (int i = 0; i < ASSET_COUNT; i++) {
        test_close_baked(own.baked[i]);
    }
    muster_model_destroy(bent);
}

static void it_follows_the_committed_pose(void **state) {
    const stage *set = *state;
    wear_shirt(set, MUSTER_GARMENT_LIVE);
    mu_transform bent = {{0, 1, 0}, mu_quat_from_axis_angle(mu_v3(0, 0, 1), MU_PI / 2), {1, 1, 1}};
    uint32_t joint = muster_find(set->world, set->kinds[BODY], MUSTER_NAME_JOINT, "upper");
    assert_true(muster_evaluate(set->world, 0));
    assert_true(muster_set_joint(set->world, set->hero, joint, MUSTER_SPACE_LOCAL, &bent));
    assert_true(muster_commit(set->world));
    assert_sleeves_near(drawn(set, SHIRT), test_live(&set->wrappings[SHIRT], (mu_moment){0, 1}), 1e-3F);
}

static bool shows_motion(const stage *set, uint32_t level) {
    const muster_batch *batch = find_batch(set, SHIRT, level);
    assert_non_null(batch);
    return memcmp(batch->dynamic->positions, batch->dynamic->previous_positions,
                  batch->mesh->vertex_count * sizeof(mu_vec3)) != 0;
}

static void there_is_no_false_motion(void **state) {
    stage *set = *state;
    wear_shirt(set, MUSTER_GARMENT_LIVE);
    update(set, 0.1F);
    assert_false(shows_motion(set, 0));
    const mu_vec3 *before = drawn(set, SHIRT);
    update(set, 0.1F);
    assert_true(shows_motion(set, 0));
    assert_sleeves_near(find_batch(set, SHIRT, 0)->dynamic->previous_positions, before, 0);
    mu_transform away = {{50, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    assert_true(muster_teleport(set->world, set->hero, &away));
    update(set, 0.1F);
    assert_false(shows_motion(set, 0));
    assert_true(muster_set_level(set->world, set->hero, 1));
    update(set, 0.1F);
    assert_null(find_batch(set, SHIRT, 0));
    assert_false(shows_motion(set, 1));
    uint32_t allocations = mu_atomic_load(&set->heap.made);
    update(set, 0.1F);
    assert_true(shows_motion(set, 1));
    assert_int_equal(mu_atomic_load(&set->heap.made), allocations);
    assert_true(muster_set_level(set->world, set->hero, MUSTER_HIDDEN));
    update(set, 0.1F);
    assert_int_equal(muster_get_frame(set->world)->batch_count, 0);
    assert_true(muster_set_level(set->world, set->hero, 1));
    update(set, 0.1F);
    assert_false(shows_motion(set, 1));
}

static void a_skipped_frame_holds_still(void **state) {
    stage *set = *state;
    muster_animation_lod lod;
    muster_animation_lod_init(&lod, sizeof lod);
    lod.intervals[0] = 4;
    test_baked slow = test_open_baked(set->job, muster_bake(set->job, set->models[BODY], NULL));
    assert_true(muster_despawn(set->world, set->hero));
    set->hero = muster_spawn(set->world, muster_prepare(set->world, slow.asset, &lod, NULL), NULL);
    muster_view view;
    muster_view_init(&view, sizeof view);
    muster_view_look_at(&view, mu_v3(0, 1, 4), mu_v3(0, 1, 0));
    assert_true(muster_set_views(set->world, &view, 1));
    wear_shirt(set, MUSTER_GARMENT_LIVE);
    update(set, 0.01F);
    int moving = 0;
    for (int frame = 0; frame < 8; frame++) {
        update(set, 0.01F);
        assert_int_equal(shows_motion(set, 0), muster_get_frame(set->world)->evaluated_count);
        moving += shows_motion(set, 0);
    }
    assert_int_equal(moving, 2);
    muster_world_destroy(set->world);
    set->world = NULL;
    test_close_baked(slow);
}

static void a_coat_rides_on_the_shirt_and_its_own_morph(void **state) {
    const stage *set = *state;
    muster_garment shirt = wear_shirt(set, MUSTER_GARMENT_FITTED);
    assert_int_equal(muster_wear(set->world, set->hero, set->kinds[COAT], MUSTER_GARMENT_LIVE).generation, 0);
    assert_contains(muster_world_error(set->world)->message, "another body");
    muster_garment coat = muster_wear_over(set->world, shirt, set->kinds[COAT], MUSTER_GARMENT_LIVE);
    update(set, 0);
    assert_sleeves_near(drawn(set, COAT), set->wrappings[COAT].binding.rest.positions, 2e-4F);
    uint32_t flare = muster_find(set->world, set->kinds[SHIRT], MUSTER_NAME_MORPH, "flare");
    assert_false(muster_set_garment_morph(set->world, shirt, 1 - flare, 1));
    assert_false(muster_set_garment_morph(set->world, shirt, flare, NAN));
    assert_true(muster_set_garment_morph(set->world, shirt, flare, 1));
    update(set, 0);
    const mu_vec3 *flared = drawn(set, COAT);
    for (int i = 0; i < SLEEVE_VERTICES; i++) {
        assert_near(hypotf(flared[i].x, flared[i].z), 0.16, 0.003);
    }
    assert_true(muster_take_off(set->world, shirt));
    assert_false(muster_take_off(set->world, coat));
    assert_near(find_batch(set, COAT, 0)->dynamic->positions[0].y, 0.6, 1e-3); // the frame is still whole
    update(set, 0);
    assert_int_equal(muster_get_frame(set->world)->batch_count, 1);
}

// Whether a narrow view that passes `x` metres beside the hero draws anything.
static bool is_seen_at(const stage *set, float x) {
    muster_view view;
    muster_view_init(&view, sizeof view);
    view.vertical_fov = 0;
    view.half_height = 2;
    view.aspect = 0.001F;
    muster_view_look_at(&view, mu_v3(x, 1, 5), mu_v3(x, 1, 0));
    assert_true(muster_set_views(set->world, &view, 1));
    update(set, 0);
    return muster_get_frame(set->world)->batch_count > 0;
}

static void a_wide_garment_shows_while_the_body_is_out_of_view(void **state) {
    stage *set = *state;
    const float radius = 4;
    mu_model *hoop = test_garment(set->job, (test_sleeve){3, 10, radius, {0, 0.5F, 0}, 1});
    test_baked baked =
        test_open_baked(set->job, muster_bake_garment(set->job, set->models[BODY], hoop, NULL));
    muster_kind kind = muster_prepare(set->world, baked.asset, NULL, NULL);
    const muster_garment_form forms[] = {MUSTER_GARMENT_FITTED, MUSTER_GARMENT_LIVE};
    for (size_t i = 0; i < MU_COUNT(forms); i++) {
        muster_garment garment = muster_wear(set->world, set->hero, kind, forms[i]);
        assert_true(is_seen_at(set, radius));
        assert_true(muster_set_garment_form(set->world, garment, forms[1 - i]));
        assert_true(is_seen_at(set, radius));
        assert_true(muster_take_off(set->world, garment));
        assert_false(is_seen_at(set, radius));
    }
    muster_world_destroy(set->world);
    set->world = NULL;
    test_close_baked(baked);
    muster_model_destroy(hoop);
}

static void a_crowd_shares_the_fitted_batch(void **state) {
    stage *set = *state;
    for (int i = 0; i < 20; i++) {
        set->hero = muster_spawn(set->world, set->kinds[BODY], NULL);
        wear_shirt(set, MUSTER_GARMENT_FITTED);
    }
    update(set, 0.1F);
    assert_int_equal(find_batch(set, SHIRT, 0)->instance_count, 20);
}

static void the_asset_is_released_when_the_last_one_comes_off(void **state) {
    const stage *set = *state;
    muster_garment shirt = wear_shirt(set, MUSTER_GARMENT_LIVE);
    assert_true(muster_release(set->world, set->kinds[SHIRT]));
    update(set, 0.1F);
    assert_int_equal(muster_get_asset_state(set->world, set->baked[SHIRT].asset), MUSTER_ASSET_RELEASING);
    assert_true(muster_despawn(set->world, set->hero));
    assert_false(muster_set_garment_form(set->world, shirt, MUSTER_GARMENT_FITTED));
    update(set, 0.1F);
    update(set, 0.1F);
    assert_int_equal(muster_get_asset_state(set->world, set->baked[SHIRT].asset), MUSTER_ASSET_RELEASED);
}

typedef struct wearer {
    muster_character character;
    muster_garment shirt, coat;
} wearer;

static void change_at_random(const stage *set, wearer *who, mu_random *random) {
    muster_garment_form form = (muster_garment_form)mu_random_below(random, 2);
    uint32_t choice = mu_random_below(random, 8);
    if (!who->character.generation) {
        who->character = muster_spawn(set->world, set->kinds[BODY], NULL);
    } else if (!who->shirt.generation) {
        who->shirt = muster_wear(set->world, who->character, set->kinds[SHIRT], form);
    } else if (choice == 0) {
        assert_true(muster_despawn(set->world, who->character));
        *who = (wearer){0};
    } else if (choice == 1) {
        assert_true(muster_take_off(set->world, who->shirt));
        *who = (wearer){.character = who->character};
    } else if (!who->coat.generation) {
        who->coat = muster_wear_over(set->world, who->shirt, set->kinds[COAT], form);
    } else {
        assert_true(muster_set_garment_form(set->world, choice % 2 ? who->shirt : who->coat, form));
    }
    assert_world_valid(set->world);
}

static void random_changes_draw_each_garment_once(void **state) {
    const stage *set = *state;
    wearer wearers[12] = {0};
    mu_random random = {7};
    for (int step = 0; step < 300; step++) {
        change_at_random(set, &wearers[mu_random_below(&random, MU_COUNT(wearers))], &random);
        change_at_random(set, &wearers[mu_random_below(&random, MU_COUNT(wearers))], &random);
        update(set, 0.02F);
        int missing = 1; // the hero
        for (size_t i = 0; i < MU_COUNT(wearers); i++) {
            missing += !!wearers[i].character.generation + !!wearers[i].shirt.generation +
                       !!wearers[i].coat.generation;
        }
        const muster_frame *frame = muster_get_frame(set->world);
        for (uint32_t i = 0; i < frame->batch_count; i++) {
            missing -= (int)muster_frame_batch(frame, i)->instance_count;
        }
        assert_int_equal(missing, 0);
    }
}

static bool dress_and_draw(muster_job *job, void *context) {
    stage set = *(const stage *)context;
    if (!open_world(&set, job->options.allocator, &job->error)) {
        muster_world_destroy(set.world);
        return false;
    }
    muster_character hero = muster_spawn(set.world, set.kinds[BODY], NULL);
    muster_garment shirt = hero.generation
                               ? muster_wear(set.world, hero, set.kinds[SHIRT], MUSTER_GARMENT_FITTED)
                               : (muster_garment){0};
    bool ok = shirt.generation &&
              muster_wear_over(set.world, shirt, set.kinds[COAT], MUSTER_GARMENT_LIVE).generation &&
              muster_set_garment_form(set.world, shirt, MUSTER_GARMENT_LIVE) &&
              muster_update(set.world, 0.1F);
    job->error = *muster_world_error(set.world);
    muster_world_destroy(set.world);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    test_every_allocation_failing(dress_and_draw, *state);
}

#define ON_STAGE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_STAGE(both_forms_follow_bones_and_morphs),
        ON_STAGE(garments_from_a_bind_pose_and_over_a_layer_are_worn_on_the_body),
        ON_STAGE(it_follows_the_committed_pose),
        ON_STAGE(there_is_no_false_motion),
        ON_STAGE(a_skipped_frame_holds_still),
        ON_STAGE(a_coat_rides_on_the_shirt_and_its_own_morph),
        ON_STAGE(a_wide_garment_shows_while_the_body_is_out_of_view),
        ON_STAGE(a_crowd_shares_the_fitted_batch),
        ON_STAGE(the_asset_is_released_when_the_last_one_comes_off),
        ON_STAGE(random_changes_draw_each_garment_once),
        ON_STAGE(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
