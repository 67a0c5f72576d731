// Reads vertices back from the viewer's own shaders, and holds them to the poses of the source files
// and to the runtime's CPU skinning.
#include "support/skinning.h"
#include "support/testing.h"
#include "view/display.h"
#include "view/render/renderer.h"
#include "view/render/resources.h"

#include <muster/build.h>
#include <muster/muster.h>

#include <stdio.h>
#include <string.h>

#define TOLERANCE 0.002 // metres: the bake keeps poses within 0.1% of a character's size

typedef struct loaded {
    muster_model *model;
    muster_baked *baked;
    muster_asset *asset;
    muster_kind kind;
} loaded;

typedef struct bench {
    muster_job *job;
    muster_world *world;
    renderer *gpu;
    resources cache;
    loaded files[2];
    size_t file_count;
} bench;

// As captured from surface.glsl.
typedef struct shaded_vertex {
    mu_vec3 position;
    mu_vec3 normal;
} shaded_vertex;

static display *screen;

static int set_up(void **state) {
    static bench test;
    test = (bench){
        muster_job_create(NULL, NULL), muster_world_create(NULL, NULL), renderer_create(), {0}, {{0}}, 0};
    *state = &test;
    display_begin_frame(screen);
    return 0;
}

static int tear_down(void **state) {
    bench *test = *state;
    resources_clear(&test->cache);
    renderer_destroy(test->gpu);
    muster_world_destroy(test->world);
    for (size_t i = 0; i < test->file_count; i++) {
        muster_asset_destroy(test->files[i].asset);
        muster_baked_destroy(test->files[i].baked);
        muster_model_destroy(test->files[i].model);
    }
    muster_job_destroy(test->job);
    return 0;
}

static const loaded *load(bench *test, const char *path) {
    loaded *file = &test->files[test->file_count++];
    assert_done(test->job, file->model = muster_model_load(test->job, path, NULL));
    assert_done(test->job, file->baked = muster_bake(test->job, file->model, NULL));
    size_t size;
    const void *data = muster_baked_data(file->baked, &size);
    assert_non_null(file->asset = muster_asset_load(data, size, NULL, NULL));
    file->kind = muster_prepare(test->world, file->asset, NULL, NULL);
    return file;
}

// Every frame goes to the renderer, so that its palettes are kept up by changed ranges alone.
static void run_frames(bench *test, int count) {
    for (int i = 0; i < count; i++) {
        assert_true(muster_update(test->world, 1.0F / 60));
        renderer_receive(test->gpu, test->world, muster_get_frame(test->world));
    }
    // Drawing leaves the palettes and the instances bound.
    muster_view views[VIEW_COUNT];
    camera_views(&(camera){.target = {0, 1000, 0}, .distance = 1, .lod_bias = 1, .shadow_distance = 1}, 1,
                 views);
    renderer_draw(test->gpu, muster_get_frame(test->world), views, &(render_options){.unit = 1},
                  (viewport){0, 0, 16, 16});
}

static GLuint capturing_program(const muster_batch *batch) {
    char defines[128];
    snprintf(defines, sizeof defines,
             "#define COLOUR\n#define MUSTER_COMPACT_INSTANCES\n#define MUSTER_INFLUENCES %u\n%s",
             batch->mesh->influence_count,
             batch->mesh->morph_target_count > 0 ? "#define MUSTER_MORPHS\n" : "");
    GLuint program =
        program_build(defines, (const char *[]){"skinning.glsl", "light.glsl", "surface.glsl", NULL});
    glTransformFeedbackVaryings(program, 2, (const char *[]){"position", "normal"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    program_use_units(program);
    uniform_int(program, "muster_first_entry", (int)batch->first_entry);
    return program;
}

static const shaded_vertex *capture(bench *test, const muster_batch *batch, uint32_t instance) {
    GLuint program = capturing_program(batch);
    uniform_int(program, "muster_first_instance", (int)(batch->first_instance + instance));
    glActiveTexture(GL_TEXTURE0 + MORPH_UNIT);
    resources_bind_mesh(&test->cache, batch);

    shaded_vertex *vertices = MU_NEW(&test->job->arena, shaded_vertex, batch->mesh->vertex_count);
    GLsizeiptr size = (GLsizeiptr)(batch->mesh->vertex_count * sizeof *vertices);
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, size, NULL, GL_STREAM_READ);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, (GLsizei)batch->mesh->vertex_count);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, size, vertices);
    glDeleteBuffers(1, &buffer);
    glDeleteProgram(program);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return vertices;
}

static const muster_batch *batch_of(const bench *test, const muster_mesh *mesh) {
    const muster_frame *frame = muster_get_frame(test->world);
    uint32_t found = 0;
    while (found + 1 < frame->batch_count && muster_frame_batch(frame, found)->mesh != mesh) {
        found++;
    }
    assert_ptr_equal(muster_frame_batch(frame, found)->mesh, mesh);
    return muster_frame_batch(frame, found);
}

// Both sides read the same palette, so positions differ only by the weights' 16 bits. Normals are not
// compared: the shader turns them by the cofactors, and the skinner by the matrix itself.
static void check_against_skinner(bench *test, const muster_batch *batch, uint32_t number,
                                  const shaded_vertex *drawn) {
    const muster_frame *frame = muster_get_frame(test->world);
    const muster_instance *instance = muster_frame_instance(frame, batch->first_instance + number);
    uint32_t count = batch->mesh->vertex_count;
    mu_vec3 *positions = MU_NEW(&test->job->arena, mu_vec3, count);
    muster_skinner *skinner = muster_skinner_create(batch->mesh, NULL, NULL);
    assert_non_null(skinner);
    muster_skin(skinner, frame->palettes + instance->palette + batch->first_entry,
                (const float *)frame->palettes + instance->morph_weights, positions, NULL, NULL);
    muster_skinner_destroy(skinner);
    for (uint32_t i = 0; i < count; i++) {
        assert_vec3_near(drawn[i].position, mu_matrix_point(&instance->transform, positions[i]), 5e-5);
    }
}

// Poses the source on the CPU, with none of the runtime, and compares each of its vertices.
static void check_instance(bench *test, const loaded *file, uint32_t instance, mu_moment moment,
                           const mu_matrix *place) {
    mu_arena *arena = &test->job->arena;
    mu_surface surface;
    mu_pose pose;
    assert_done(test->job, mu_surface_init(test->job, arena, file->model, &file->model->levels[0], &surface));
    assert_true(mu_pose_init(&pose, arena, file->model));
    mu_pose_sample(&pose, moment);
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, surface.vertex_count);
    mu_vec3 *normals = MU_NEW(arena, mu_vec3, surface.vertex_count);
    test_skin_surface(&surface, &pose, MU_NEW(arena, mu_matrix, surface.bone_count), positions, normals);

    for (uint32_t i = 0; i < surface.submesh_count; i++) {
        const muster_batch *batch = batch_of(test, muster_asset_mesh(file->asset, 0, i));
        const shaded_vertex *drawn = capture(test, batch, instance);
        check_against_skinner(test, batch, instance, drawn);
        uint32_t first = surface.submeshes[i].first_vertex;
        for (uint32_t vertex = 0; vertex < batch->mesh->vertex_count; vertex++) {
            const uint32_t *sources = batch->mesh->source_vertices;
            uint32_t source = first + (sources ? sources[vertex] : vertex);
            assert_vec3_near(drawn[vertex].position, mu_matrix_point(place, positions[source]), TOLERANCE);
            assert_vec3_near(drawn[vertex].normal, mu_matrix_normal(place, normals[source]), 0.05);
        }
    }
}

static void play(bench *test, const loaded *file, muster_character character, const char *name,
                 int32_t *clip) {
    assert_done(test->job, mu_model_find_clip(test->job, file->model, name, clip));
    assert_true(muster_play(test->world, character,
                            muster_find(test->world, file->kind, MUSTER_NAME_CLIP, name), NULL));
}

static void each_instance_has_its_own_pose_place_and_morph(void **state) {
    bench *test = *state;
    const loaded *guard = load(test, test_source_path(test->job, "assets/guard.glb"));
    const char *const names[2] = {"Run", "Attack"};
    const mu_transform places[2] = {standing_at(0, 0, 0), {{3, 1, -2}, {0, 0.6F, 0, 0.8F}, {0.5F, 1, 0.8F}}};
    muster_character characters[2];
    int32_t clips[2];
    for (int i = 0; i < 2; i++) {
        characters[i] = muster_spawn(test->world, guard->kind, &places[i]);
        play(test, guard, characters[i], names[i], &clips[i]);
    }
    assert_true(muster_set_morph(test->world, characters[1], 0, 0.7F));
    run_frames(test, 30);

    const muster_frame *frame = muster_get_frame(test->world);
    assert_int_equal(frame->batch_count, 1);
    for (uint32_t instance = 0; instance < 2; instance++) {
        int who = muster_frame_instance(frame, instance)->character.index == characters[1].index;
        mu_matrix place = mu_matrix_from_transform(&places[who]);
        guard->model->levels[0].parts.items[0].morph_weights = (float[]){who ? 0.7F : 0};
        check_instance(test, guard, instance, (mu_moment){clips[who], 0.5F}, &place);
    }
}

static void eight_influences_and_animated_morphs_match(void **state) {
    bench *test = *state;
    const loaded *body = load(test, test_shared_path(test->job, "data/characters/body.glb"));
    assert_int_equal(muster_asset_mesh(body->asset, 0, 0)->influence_count, 8);
    muster_character character = muster_spawn(test->world, body->kind, NULL);
    const char *const names[] = {"MorphSweep", body->model->clips.items[1].name};
    for (size_t i = 0; i < COUNT(names); i++) {
        int32_t clip;
        play(test, body, character, names[i], &clip);
        run_frames(test, 20);
        check_instance(test, body, 0, (mu_moment){clip, 20.0F / 60},
                       &(mu_matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
    }
}

static uint32_t nearest_vertex(const shaded_vertex *vertices, uint32_t count, mu_vec3 point) {
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < count; i++) {
        nearest = mu_distance(vertices[i].position, point) < mu_distance(vertices[nearest].position, point)
                      ? i
                      : nearest;
    }
    return nearest;
}

static void the_sword_stays_in_the_hand_through_an_attack(void **state) {
    bench *test = *state;
    const loaded *guard = load(test, test_source_path(test->job, "assets/guard.glb"));
    const loaded *sword = load(test, test_source_path(test->job, "assets/sword.glb"));
    const muster_mesh *body = muster_asset_mesh(guard->asset, 0, 0);
    const muster_mesh *blade = muster_asset_mesh(sword->asset, 0, 0);
    muster_character character = muster_spawn(test->world, guard->kind, NULL);
    uint32_t socket = muster_find_socket(test->world, guard->kind, "attachment.right.sword");
    assert_true(
        muster_attach(test->world, muster_spawn_item(test->world, sword->kind), character, socket, NULL));
    int32_t clip;
    play(test, guard, character, "Attack", &clip);

    uint32_t grip = 0;
    for (uint32_t i = 0; i < blade->vertex_count; i++) {
        grip = mu_length(blade->positions[i]) < mu_length(blade->positions[grip]) ? i : grip;
    }
    uint32_t palm = MUSTER_NONE;
    mu_bounds swept = mu_bounds_empty();
    for (int sample = 0; sample < 10; sample++) {
        run_frames(test, 7);
        mu_vec3 held = capture(test, batch_of(test, blade), 0)[grip].position;
        const shaded_vertex *skin = capture(test, batch_of(test, body), 0);
        palm = sample == 0 ? nearest_vertex(skin, body->vertex_count, held) : palm;
        assert_vec3_near(held, skin[palm].position, 0.02);
        swept = mu_bounds_include(swept, held);
    }
    assert_true(mu_bounds_size(swept) > 0.5F);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_instance_has_its_own_pose_place_and_morph, set_up, tear_down),
        cmocka_unit_test_setup_teardown(eight_influences_and_animated_morphs_match, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_sword_stays_in_the_hand_through_an_attack, set_up, tear_down),
    };
    screen = display_open_hidden(16, 16);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    display_close(screen);
    return test_status(failures);
}
