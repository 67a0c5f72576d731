#include "outfit/stage.h"

#include "muster/bind.h"
#include "tools/outfit/storing.h"

#include <stdlib.h>

#define PARAMETERS                                                                                           \
    "'feet': {'type': 'option', 'parts': ['boots', 'socks']}, 'girth': {'type': 'float', 'morph': 'wide'},"  \
    "'dye': {'type': 'colour', 'region': {'of': 'boots'}}"
#define ITEMS                                                                                                \
    "'boots': {'parameters': {'containers': 'worn', 'set': {'feet': 'boots'}}},"                             \
    "'red_boots': {'parameters': {'containers': 'worn', 'set': {'feet': 'boots', 'dye': [1, 0, 0]}}},"       \
    "'socks': {'parameters': {'containers': 'worn', 'set': {'feet': 'socks'}}},"                             \
    "'feast': {'parameters': {'set': {'girth': 0.5}}},"                                                      \
    "'sword': {'visual': [{'slots': 'hand', 'file': 'sword.glb', 'socket': 'attachment.hand'},"              \
    "{'slots': 'back', 'file': 'sword.glb', 'socket': 'attachment.back', 'translation': [0, 0.25, 0]}]}"

static const char first_wardrobe[] =
    "'body': 'body.glb', 'levels': ['0.5:2'],"
    "'containers': {'worn': ['under', 'over', 'head'], 'held': ['hand', 'back'], 'bag': 2},"
    "'parts': {'boots': {'file': 'boots.glb'}, 'socks': {'file': 'socks.glb', 'cover': false},"
    "'hat': {'file': 'hat.glb', 'replace': 'overlap'}, 'belt': {'file': 'belt.glb'}, 'strap': {'file': "
    "'strap.glb'}},"
    "'parameters': {" PARAMETERS ", 'hat': {'type': 'bool', 'parts': 'hat'},"
    "'belt': {'type': 'bool', 'parts': 'belt'}, 'strap': {'type': 'bool', 'parts': 'strap'}},"
    "'items': {" ITEMS ", 'belt': {'parameters': {'set': {'belt': true}}},"
    "'strap': {'parameters': {'set': {'strap': true}}},"
    "'hat': {'parameters': {'slots': 'head', 'set': {'hat': true}}}}";
static const char second_wardrobe[] =
    "{'version': 1, 'body': 'coarse.glb', 'containers': {'bag': 2, 'held': ['back', 'hand'], 'worn': "
    "['head', 'under', 'over']},"
    "'parts': {'socks': {'file': 'socks.glb'}, 'boots': {'file': 'boots.glb'}},"
    "'parameters': {" PARAMETERS "}, 'items': {'coin': {}, " ITEMS "}}";

static void save_models(muster_job *job) {
    test_save(job, test_body(job, 21), "body.glb");
    test_save(job, test_body(job, 11), "coarse.glb");
    test_save(job, test_sleeve(job, 0.115F, -0.1F, 0.8F), "boots.glb");
    test_save(job, test_sleeve(job, 0.105F, 0, 0.5F), "socks.glb");
    test_save(job, test_sleeve(job, 0.08F, 1.6F, 2), "hat.glb");
    test_save(job, test_sleeve(job, 0.097F, 1.25F, 1.35F), "belt.glb");
    test_save(job, test_sleeve(job, 0.093F, 1.28F, 1.32F), "strap.glb");
    test_save(job, test_unskinned_sleeve(job, 0.01F, 0, 0.5F), "sword.glb");
}

int test_stage_create(void **state) {
    test_stage *stage = calloc(1, sizeof *stage);
    muster_job *job = stage->job = muster_job_create(NULL, NULL);
    *state = stage;
    save_models(job);
    assert_done(job, test_fit(job, first_wardrobe, &stage->fitting));
    stage->baked[0] = mu_wardrobe_bake(job, &stage->fitting.fitted, NULL);
    assert_done(job, stage->baked[0]);
    test_write_json(job, "second.json", second_wardrobe);
    stage->baked[1] = muster_bake_wardrobe(job, "second.json", NULL, NULL);
    assert_done(job, stage->baked[1]);
    for (size_t i = 0; i < 2; i++) {
        size_t size;
        const void *data = muster_baked_data(stage->baked[i], &size);
        stage->assets[i] = muster_asset_load(data, size, NULL, NULL);
    }
    return 0;
}

int test_stage_destroy(void **state) {
    test_stage *stage = *state;
    for (size_t i = 0; i < 2; i++) {
        muster_asset_destroy(stage->assets[i]);
        muster_baked_destroy(stage->baked[i]);
    }
    test_fitting_clear(&stage->fitting);
    muster_job_destroy(stage->job);
    free(stage);
    return 0;
}

static void hold_job(void *user, muster_task *task, void *context) {
    test_stage *stage = user;
    assert_true(stage->held_count < TEST_MOST_HELD_JOBS);
    stage->held[stage->held_count].task = task;
    stage->held[stage->held_count++].context = context;
}

test_stage *test_open(void **state, bool hold_jobs) {
    test_stage *stage = *state;
    stage->heap = (test_heap){0};
    stage->held_count = 0;
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 2;
    options.allocator = test_heap_allocator(&stage->heap);
    options.background = (muster_background_system){hold_jobs ? hold_job : NULL, stage};
    stage->world = muster_world_create(&options, NULL);
    for (size_t i = 0; i < 2; i++) {
        stage->kinds[i] = muster_prepare(stage->world, stage->assets[i], NULL, NULL);
    }
    return stage;
}

void test_close(test_stage *stage) {
    test_run_all_held(stage);
    muster_world_destroy(stage->world);
    assert_int_equal(mu_atomic_load(&stage->heap.live), 0);
}

void test_run_held(test_stage *stage, size_t index) {
    assert_true(index < stage->held_count);
    stage->held[index].task(stage->held[index].context, 0);
    stage->held[index] = stage->held[--stage->held_count];
}

void test_run_all_held(test_stage *stage) {
    while (stage->held_count > 0) {
        test_run_held(stage, 0);
    }
}

size_t test_step(test_stage *stage, muster_event_type type) {
    assert_true(muster_update(stage->world, 0));
    const muster_frame *frame = muster_get_frame(stage->world);
    size_t count = 0;
    for (uint32_t i = 0; i < frame->event_count; i++) {
        count += muster_frame_event(frame, i)->type == type;
    }
    return count;
}

void test_settle(test_stage *stage) {
    assert_true(muster_finish_outfits(stage->world));
    assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_FAILED), 0);
}

void test_place(test_stage *stage, muster_character character, const char *container, const char *slot,
                const char *item) {
    if (!muster_place_item(stage->world, character, container, slot, item)) {
        fail_msg("%s", muster_world_error(stage->world)->message);
    }
}

// Counts the character's skinned meshes, or its rigid ones, and gives the last.
static size_t find_drawn(const test_stage *stage, muster_character character, bool skinned,
                         const muster_batch **batch, const muster_instance **instance) {
    const muster_frame *frame = muster_get_frame(stage->world);
    size_t count = 0;
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *candidate = muster_frame_batch(frame, i);
        for (uint32_t j = 0;
             (candidate->mesh->influence_count > 0) == skinned && j < candidate->instance_count; j++) {
            const muster_instance *drawn = muster_frame_instance(frame, candidate->first_instance + j);
            if (drawn->character.index == character.index) {
                *batch = candidate;
                *instance = drawn;
                count++;
            }
        }
    }
    return count;
}

const muster_batch *test_find_body(const test_stage *stage, muster_character character,
                                   const muster_instance **instance) {
    const muster_batch *batch = NULL;
    const muster_instance *ignored;
    assert_int_equal(find_drawn(stage, character, true, &batch, instance ? instance : &ignored), 1);
    return batch;
}

size_t test_count_items(const test_stage *stage, muster_character character, mu_vec3 *position) {
    const muster_batch *batch;
    const muster_instance *instance = NULL;
    size_t count = find_drawn(stage, character, false, &batch, &instance);
    if (position && instance) {
        *position = mu_matrix_column(&instance->transform, 3);
    }
    return count;
}

test_wrapped test_wrap_sleeve(const test_stage *stage, mu_model *body) {
    mu_model *model = test_unskinned_sleeve(stage->job, 0.13F, 0.2F, 1.4F);
    test_wrapped made = {.baked = muster_bake_garment(stage->job, body, model, NULL)};
    assert_done(stage->job, made.baked);
    size_t size;
    const void *data = muster_baked_data(made.baked, &size);
    made.asset = muster_asset_load(data, size, NULL, NULL);
    made.kind = muster_prepare(stage->world, made.asset, NULL, NULL);
    muster_model_destroy(model);
    muster_model_destroy(body);
    return made;
}

void test_close_with(test_stage *stage, test_wrapped made) {
    test_close(stage);
    muster_asset_destroy(made.asset);
    muster_baked_destroy(made.baked);
}

const muster_batch *test_find_live(const test_stage *stage) {
    const muster_frame *frame = muster_get_frame(stage->world);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        if (muster_frame_batch(frame, i)->dynamic) {
            return muster_frame_batch(frame, i);
        }
    }
    return NULL;
}
