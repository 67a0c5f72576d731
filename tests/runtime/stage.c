#include "stage.h"

#include "runtime/asset/asset.h"
#include "support/skinning.h"

#include <stdlib.h>

static void bake(test_stage *stage, test_actor *actor, mu_model *source, const muster_bake_options *options) {
    assert_done(stage->job, source);
    actor->source = source;
    actor->baked = muster_bake(stage->job, source, options);
    assert_done(stage->job, actor->baked);
    size_t size;
    const void *data = muster_baked_data(actor->baked, &size);
    actor->asset = muster_asset_load(data, size, NULL, &stage->job->error);
    assert_done(stage->job, actor->asset);
}

static void prepare(test_stage *stage, test_actor *actor, const muster_animation_lod *lod) {
    if (actor->asset) {
        actor->kind = muster_prepare(stage->world, actor->asset, lod, &stage->job->error);
        assert_done(stage->job, actor->kind.generation != 0);
    }
}

static void dismiss(test_actor *actor) {
    muster_asset_destroy(actor->asset);
    muster_baked_destroy(actor->baked);
    muster_model_destroy(actor->source);
    *actor = (test_actor){0};
}

void test_stage_rebuild(test_stage *stage, const muster_world_options *options,
                        const muster_animation_lod *lod) {
    const muster_world_options usual = {.size = sizeof usual, .portable_kernel = stage->is_portable};
    muster_world_destroy(stage->world);
    stage->world = muster_world_create(options ? options : &usual, &stage->job->error);
    assert_done(stage->job, stage->world);
    prepare(stage, &stage->puppet, lod);
    prepare(stage, &stage->rod, lod);
    prepare(stage, &stage->guest, lod);
}

int test_stage_create(void **state) {
    test_stage *stage = calloc(1, sizeof *stage);
    void *job = NULL;
    if (!stage || test_job_create(&job) != 0) {
        free(stage);
        return -1;
    }
    *state = stage;
    stage->job = job;
    bake(stage, &stage->puppet, test_puppet(job), NULL);
    bake(stage, &stage->rod, test_rod(job), NULL);
    test_stage_rebuild(stage, NULL, NULL);
    return 0;
}

int test_portable_stage_create(void **state) {
    int status = test_stage_create(state);
    if (status == 0) {
        ((test_stage *)*state)->is_portable = true;
        test_stage_rebuild(*state, NULL, NULL);
    }
    return status;
}

int test_stage_destroy(void **state) {
    test_stage *stage = *state;
    muster_world_destroy(stage->world);
    dismiss(&stage->puppet);
    dismiss(&stage->rod);
    dismiss(&stage->guest);
    void *job = stage->job;
    free(stage);
    return test_job_destroy(&job);
}

void test_invite(test_stage *stage, mu_model *source, const muster_bake_options *options) {
    muster_world_destroy(stage->world);
    stage->world = NULL;
    dismiss(&stage->guest);
    bake(stage, &stage->guest, source, options);
    test_stage_rebuild(stage, NULL, NULL);
}

void test_invite_guard(test_stage *stage) {
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.controller_path = test_source_path(stage->job, "assets/guard.controller.json");
    test_invite(stage, muster_model_load(stage->job, test_source_path(stage->job, "assets/guard.glb"), NULL),
                &options);
}

muster_animation_lod test_bands(void) {
    return (muster_animation_lod){.size = sizeof(muster_animation_lod),
                                  .band_count = 4,
                                  .distances = {8, 16, 30},
                                  .intervals = {1, 2, 4, 8},
                                  .hysteresis = 0.5F};
}

muster_animation_lod test_interval(uint32_t frames) {
    return (muster_animation_lod){
        .size = sizeof(muster_animation_lod), .band_count = 1, .intervals = {frames}};
}

mu_transform test_at(float x, float y, float z) {
    mu_transform transform = mu_transform_identity();
    transform.translation = mu_v3(x, y, z);
    return transform;
}

muster_view test_view(mu_vec3 position, mu_vec3 target) {
    muster_view view;
    muster_view_init(&view, sizeof view);
    muster_view_look_at(&view, position, target);
    return view;
}

void test_view_from(test_stage *stage, float distance) {
    mu_vec3 target = muster_asset_get_info(stage->puppet.asset)->reference_point;
    muster_view view = test_view(mu_add(target, mu_v3(0, 0, distance)), target);
    assert_true(muster_set_views(stage->world, &view, 1));
}

void test_view_at_height(test_stage *stage, float screen_height) {
    float size = muster_asset_get_info(stage->puppet.asset)->reference_size;
    test_view_from(stage, size / (2 * screen_height * tanf(MU_PI / 8)));
}

void test_look_away(test_stage *stage) {
    muster_view view = test_view(mu_v3(0, 0, 0), mu_v3(0, 0, 1));
    view.near_distance = 1000;
    assert_true(muster_set_views(stage->world, &view, 1));
}

void test_play(test_stage *stage, muster_character character, uint32_t clip, float phase, float speed) {
    muster_play_options options;
    muster_play_options_init(&options, sizeof options);
    options.phase = phase;
    options.speed = speed;
    options.loop = false;
    assert_true(muster_play(stage->world, character, clip, &options));
}

const muster_frame *test_step(test_stage *stage, float seconds) {
    assert_true(muster_update(stage->world, seconds));
    assert_world_valid(stage->world);
    return muster_get_frame(stage->world);
}

muster_character_state test_state(const test_stage *stage, muster_character character) {
    muster_character_state state;
    assert_true(muster_get_state(stage->world, character, &state, sizeof state));
    return state;
}

uint32_t test_count_events(const test_stage *stage, muster_event_type type, int32_t value) {
    const muster_frame *frame = muster_get_frame(stage->world);
    uint32_t count = 0;
    for (uint32_t i = 0; i < frame->event_count; i++) {
        count += muster_frame_event(frame, i)->type == type && muster_frame_event(frame, i)->value == value;
    }
    return count;
}

test_drawn test_find_in(const test_stage *stage, uint32_t view, muster_character character,
                        uint32_t user_id) {
    const muster_frame *frame = muster_get_frame(stage->world);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        for (uint32_t j = 0; batch->view == view && j < batch->instance_count; j++) {
            const muster_instance *instance = muster_frame_instance(frame, batch->first_instance + j);
            if (instance->character.index == character.index && instance->user_id == user_id &&
                instance->character.generation == character.generation) {
                return (test_drawn){batch, instance};
            }
        }
    }
    return (test_drawn){NULL, NULL};
}

test_drawn test_find(const test_stage *stage, muster_character character, uint32_t user_id) {
    return test_find_in(stage, 0, character, user_id);
}

mu_pose test_source_pose(test_stage *stage, const test_actor *actor, int32_t clip, float time) {
    mu_pose pose;
    assert_true(mu_pose_init(&pose, &stage->job->arena, actor->source));
    mu_pose_sample(&pose, (mu_moment){clip, time});
    return pose;
}

void test_draw_mesh(const muster_frame *frame, const muster_mesh *mesh, const muster_instance *instance,
                    mu_vec3 *positions) {
    const float *morph_weights = (const float *)frame->palettes + instance->morph_weights;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        positions[vertex] = mesh->positions[vertex];
    }
    for (uint32_t i = 0; i < mesh->morph_target_count; i++) {
        const muster_morph_target *target = &mesh->morph_targets[i];
        for (uint32_t j = 0; j < target->count; j++) {
            mu_vec3 *position = &positions[target->vertices[j]];
            *position = mu_add_scaled(*position, target->positions[j], morph_weights[target->morph]);
        }
    }
    for (size_t vertex = 0; mesh->influence_count > 0 && vertex < mesh->vertex_count; vertex++) {
        mu_matrix blend = {{{0}}};
        for (size_t i = vertex * mesh->influence_count; i < (vertex + 1) * mesh->influence_count; i++) {
            mu_matrix_accumulate(&blend, &frame->palettes[instance->palette + mesh->entries[i]],
                                 mesh->weights[i]);
        }
        positions[vertex] = mu_matrix_point(&blend, positions[vertex]);
    }
}

float test_drawn_error(test_stage *stage, muster_character character, const mu_pose *pose) {
    return test_drawn_error_in(stage, 0, character, pose);
}

float test_drawn_error_in(test_stage *stage, uint32_t view, muster_character character, const mu_pose *pose) {
    test_drawn drawn = test_find_in(stage, view, character, 0);
    if (!drawn.batch) {
        return INFINITY;
    }
    mu_arena arena = mu_job_arena(stage->job);
    mu_surface surface;
    assert_done(stage->job, mu_surface_init(stage->job, &arena, pose->model,
                                            &pose->model->levels[drawn.batch->level], &surface));
    mu_vec3 *expected = MU_NEW(&arena, mu_vec3, surface.vertex_count);
    mu_vec3 *actual = MU_NEW(&arena, mu_vec3, surface.vertex_count);
    test_skin_surface(&surface, pose, MU_NEW(&arena, mu_matrix, surface.bone_count), expected, NULL);
    float worst = 0;
    for (uint32_t i = 0; i < surface.submesh_count; i++) {
        const muster_mesh *mesh = drawn.batch[i].mesh;
        const mu_vec3 *wanted = expected + surface.submeshes[i].first_vertex;
        test_draw_mesh(muster_get_frame(stage->world), mesh, drawn.instance, actual);
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            float distance = mu_distance(actual[vertex], wanted[mu_source_vertex(mesh, vertex)]);
            worst = isnan(distance) ? INFINITY : MU_MAX(worst, distance);
        }
    }
    mu_arena_clear(&arena);
    return worst;
}

float test_matrix_distance(const mu_matrix *a, const mu_matrix *b) {
    float sum = 0;
    for (int column = 0; column < 4; column++) {
        sum += mu_distance(mu_matrix_column(a, column), mu_matrix_column(b, column));
    }
    return sum / 4;
}
