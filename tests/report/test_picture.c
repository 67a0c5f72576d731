#include "support/shapes.h"
#include "support/testing.h"

#include "tools/pipeline/html_page.h"

#include <string.h>

// One metre is 50 pixels, and the tube's middle is the picture's.
static const mu_camera front = {.width = 120, .height = 120, .centre = {0, 1, 0}, .half_height = 1.2F};

static const uint8_t *pixel_at(const mu_pixels *pixels, float x, float y) {
    return pixels->rgba + 4 * ((size_t)(60 - 50 * (y - 1)) * pixels->width + (size_t)(60 + 50 * x));
}

static bool is_covered(const mu_pixels *pixels, float x, float y) {
    return memcmp(pixel_at(pixels, x, y), pixels->rgba, 3) != 0;
}

static mu_drawable drawable_of(muster_job *job, const mu_model *tube, mu_moment moment) {
    mu_posed_mesh *mesh = MU_NEW(&job->arena, mu_posed_mesh, 1);
    mu_texture_cache *textures = MU_NEW(&job->arena, mu_texture_cache, 1);
    assert_done(job, mu_posed_mesh_init(job, &job->arena, tube, &tube->levels[0], MU_WITH_NORMALS, mesh));
    assert_done(job, mu_texture_cache_init(job, &job->arena, tube, textures));
    mu_posed_mesh_sample(mesh, moment);
    return mu_drawable_make(mesh, textures);
}

static mu_pixels draw(muster_job *job, const mu_camera *camera, const mu_drawable *drawables, size_t count) {
    mu_pixels pixels;
    assert_done(job, mu_picture_draw(job, &job->arena, camera, drawables, count, &pixels));
    return pixels;
}

static void the_pose_lands_on_the_right_pixels(void **state) {
    mu_model *tube = test_tube(*state, 21, 12);
    mu_drawable bent = drawable_of(*state, tube, (mu_moment){0, 1});
    mu_pixels pixels = draw(*state, &front, &bent, 1);
    assert_true(is_covered(&pixels, 0.08F, 0.5F));
    assert_false(is_covered(&pixels, 0.13F, 0.5F));
    assert_true(is_covered(&pixels, -0.9F, 1));
    assert_false(is_covered(&pixels, 0.9F, 1));
    assert_false(is_covered(&pixels, 0, 1.9F));
    muster_model_destroy(tube);
}

static void framing_just_fits(void **state) {
    mu_model *tube = test_tube(*state, 3, 12);
    mu_drawable drawable = drawable_of(*state, tube, MU_REST);
    mu_camera camera = {.width = 60, .height = 80, .yaw = 1};
    mu_camera_frame(&camera, &drawable, 1);
    assert_vec3_near(camera.centre, mu_v3(0, 1, 0), 1e-4);
    assert_near(camera.half_height, 1.05, 0.05);
    muster_model_destroy(tube);
}

static void heat_shows_where_it_is_and_the_nearer_mesh_wins(void **state) {
    muster_job *job = *state;
    mu_model *tube = test_tube(job, 21, 12);
    mu_drawable drawables[2] = {drawable_of(job, tube, MU_REST), drawable_of(job, tube, MU_REST)};
    float *heat = MU_NEW(&job->arena, float, drawables[0].surface->vertex_count);
    for (uint32_t i = 0; i < drawables[0].surface->vertex_count; i++) {
        heat[i] = drawables[0].positions[i].y > 1 ? 0.01F : 0;
        drawables[1].positions[i].z -= 1;
    }
    drawables[0].style = MU_HEAT;
    drawables[0].heat = heat;
    drawables[0].heat_limit = 0.01F;
    mu_pixels pixels = draw(job, &front, drawables, 2);
    assert_in_range(pixel_at(&pixels, 0, 1.5F)[1], 0, 20);
    assert_in_range(pixel_at(&pixels, 0, 0.5F)[1], 170, 240);
    muster_model_destroy(tube);
}

static void wires_lie_on_edges(void **state) {
    mu_model *tube = test_tube(*state, 3, 4);
    mu_drawable drawable = drawable_of(*state, tube, MU_REST);
    drawable.style = MU_WIREFRAME;
    mu_camera close = front;
    close.half_height = 0.12F;
    close.centre.y = 1.001F;
    mu_pixels pixels = draw(*state, &close, &drawable, 1);
    assert_true(pixel_at(&pixels, 0.5F, 0.99F)[0] + 30 < pixel_at(&pixels, 0.5F, 0.5F)[0]);
    muster_model_destroy(tube);
}

static bool write_page(muster_job *job, void *drawable) {
    mu_arena arena = mu_job_arena(job);
    mu_buffer page = mu_buffer_make(&arena);
    mu_page_begin(&page, "title", "subtitle");
    bool ok = mu_page_picture(job, &page, &front, drawable, 1, "caption");
    mu_arena_clear(&arena);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    mu_model *tube = test_tube(*state, 3, 4);
    mu_drawable drawable = drawable_of(*state, tube, MU_REST);
    test_every_allocation_failing(write_page, &drawable);
    muster_model_destroy(tube);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(the_pose_lands_on_the_right_pixels),
        TEST_WITH_JOB(framing_just_fits),
        TEST_WITH_JOB(heat_shows_where_it_is_and_the_nearer_mesh_wins),
        TEST_WITH_JOB(wires_lie_on_edges),
        TEST_WITH_JOB(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
