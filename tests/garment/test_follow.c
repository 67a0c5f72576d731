// Garments on plain arrays.
#include "sleeves.h"

#include "base/random.h"
#include "runtime/garment/rest.h"
#include "runtime/garment/section.h"
#include "tools/garment/pack.h"
#include "tools/support/file.h"

#include <stdlib.h>
#include <string.h>

typedef struct scene {
    muster_job *job;
    mu_model *body;
    mu_model *garment;
    test_baked baked_body;
    test_baked baked_garment;
    uint32_t count; // the garment's vertices
} scene;

static scene make_scene(muster_job *job, bool plain) {
    scene made = {
        .job = job, .body = test_tube(job, 21, 12), .garment = test_garment(job, TEST_SLEEVE), .count = 99};
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.plain = plain;
    test_add_swelling(made.garment, "flare", 0.03F, 0);
    test_add_coarse_level(made.body);
    made.baked_body = test_open_baked(job, muster_bake(job, made.body, NULL));
    made.baked_garment = test_open_baked(job, muster_bake_garment(job, made.body, made.garment, &options));
    return made;
}

static void release(const scene *made) {
    test_close_baked(made->baked_garment);
    test_close_baked(made->baked_body);
    muster_model_destroy(made->garment);
    muster_model_destroy(made->body);
}

static muster_body_vertices body_at(const scene *made, float time) {
    mu_vec3 *normals;
    mu_vec3 *positions = test_posed(made->job, made->body, (mu_moment){0, time}, &normals);
    return (muster_body_vertices){positions, normals, 21 * 13, 0};
}

// The same, in the order of the baked body's mesh.
static muster_body_vertices baked_body_at(const scene *made, float time) {
    muster_body_vertices in_file = body_at(made, time);
    const uint32_t *sources = muster_asset_mesh(made->baked_body.asset, 0, 0)->source_vertices;
    assert_non_null(sources);
    mu_vec3 *positions = MU_NEW(&made->job->arena, mu_vec3, in_file.count);
    mu_vec3 *normals = MU_NEW(&made->job->arena, mu_vec3, in_file.count);
    for (uint32_t i = 0; i < in_file.count; i++) {
        positions[i] = in_file.positions[sources[i]];
        normals[i] = in_file.normals[sources[i]];
    }
    return (muster_body_vertices){positions, normals, in_file.count, 0};
}

static muster_follower *make_follower(const scene *made, const muster_follower_options *options) {
    muster_follower *follower =
        muster_follower_create(made->baked_garment.asset, made->baked_body.asset, options, &made->job->error);
    assert_done(made->job, follower);
    return follower;
}

// A host's own deformation, in its own vertex layout, with no byte to spare after the last normal.
static muster_body_vertices moved_body(const scene *made, const mu_matrix *move) {
    muster_body_vertices rest = baked_body_at(made, 0);
    float *vertices = malloc(8 * sizeof(float) * rest.count);
    assert_non_null(vertices);
    for (size_t i = 0; i < rest.count; i++) {
        vertices[8 * i + 3] = vertices[8 * i + 4] = NAN;
        *(mu_vec3 *)&vertices[8 * i] = mu_matrix_point(move, rest.positions[i]);
        *(mu_vec3 *)&vertices[8 * i + 5] = mu_matrix_vector(move, rest.normals[i]);
    }
    return (muster_body_vertices){(mu_vec3 *)vertices, (mu_vec3 *)(vertices + 5), rest.count,
                                  8 * sizeof(float)};
}

static void a_rigid_move_carries_everything_along(void **state) {
    mu_transform transform = {
        {3, -2, 1}, mu_quat_from_axis_angle(mu_normalize(mu_v3(1, 2, 3)), 2), {1, 1, 1}};
    mu_matrix move = mu_matrix_from_transform(&transform);
    for (int variant = 0; variant < 4; variant++) {
        scene made = make_scene(*state, variant & 1);
        muster_follower_options options;
        muster_follower_options_init(&options, sizeof options);
        options.portable_kernel = variant & 2;
        muster_follower *follower = make_follower(&made, &options);
        muster_body_vertices body = moved_body(&made, &move);
        const float flare = 0.5F;
        assert_true(muster_follow(follower, 0, &body, &flare));
        const muster_dynamic_vertices *out = muster_follower_vertices(follower, 0);
        const mu_primitive *source = made.garment->meshes.items[0].primitives;
        for (size_t i = 0; i < made.count; i++) {
            mu_vec3 flared = mu_add_scaled(source->positions[i], source->normals[i], 0.015F);
            assert_vec3_near(out->positions[i], mu_matrix_point(&move, flared), 1e-4);
            assert_vec3_near(out->normals[i], mu_matrix_vector(&move, source->normals[i]), 0.01);
            assert_vec3_near(*(const mu_vec3 *)&out->tangents[4 * i],
                             mu_matrix_vector(&move, *(const mu_vec3 *)&source->tangents[4 * i]), 0.01);
            assert_near(out->tangents[4 * i + 3], source->tangents[4 * i + 3], 0);
        }
        assert_null(muster_follower_vertices(follower, 1));
        free((void *)body.positions);
        muster_follower_destroy(follower);
        release(&made);
    }
}

static mu_vec3 *random_vectors(mu_arena *arena, mu_random *random, uint32_t count) {
    mu_vec3 *vectors = MU_NEW(arena, mu_vec3, count);
    for (float *value = (float *)vectors; value < (float *)(vectors + count); value++) {
        *value = mu_random_unit(random);
    }
    return vectors;
}

static mu_vertex_binding random_tie(mu_random *random, uint32_t body_count, bool at_end) {
    uint32_t vertices[MU_BINDING_SLOTS] = {0};
    float weights[MU_BINDING_SLOTS];
    uint32_t count = 3 + mu_random_below(random, 4);
    for (uint32_t slot = 0; slot < count; slot++) {
        vertices[slot] = slot + 6 * mu_random_below(random, body_count / 6 - 1);
        weights[slot] = 1.0F / (float)count;
    }
    vertices[2] = at_end ? body_count - 1 : vertices[2];
    return mu_vertex_binding_make(vertices, weights, count);
}

// The larger body needs a map, and more than one window of it.
static void the_kernels_match_the_scalar_frame(void **state) {
    muster_job *job = *state;
    const uint32_t sizes[][2] = {{600, 5003}, {300000, 20001}};
    for (size_t size = 0; size < MU_COUNT(sizes); size++) {
        mu_random random = {size};
        uint32_t body_count = sizes[size][0];
        uint32_t count = sizes[size][1];
        mu_posed_mesh rest = {.surface.vertex_count = body_count};
        rest.positions = random_vectors(&job->arena, &random, body_count);
        rest.normals = random_vectors(&job->arena, &random, body_count);
        mu_posed_mesh posed = {.positions = rest.normals, .normals = rest.positions};
        mu_vertex_binding *ties = MU_NEW(&job->arena, mu_vertex_binding, count);
        for (uint32_t i = 0; i < count; i++) {
            ties[i] = random_tie(&random, body_count, i % 100 == 0);
        }
        mu_vec3 *positions = random_vectors(&job->arena, &random, count);
        mu_pack_source source = {
            .vertex_count = count, .bindings = ties, .positions = positions, .normals = positions};
        mu_binding binding;
        assert_done(job, mu_binding_pack(job, &job->arena, &rest, &source, &binding));
        assert_true(mu_binding_is_safe(&binding));
        assert_true(size == 0 ? binding.map_count == 0 : binding.map_count > MU_BINDING_WINDOW);
        for (int avx2 = 0; avx2 <= (int)job->use_avx2; avx2++) {
            mu_vec3 *out = MU_NEW(&job->arena, mu_vec3, count);
            mu_follow pass = mu_follow_packed(&binding, posed.positions, posed.normals, out, NULL);
            mu_follow_run(&pass, job->tasks, avx2);
            for (uint32_t i = 0; i < count; i++) {
                mu_matrix before = mu_vertex_binding_mesh_frame(&ties[i], &rest, false);
                mu_matrix after = mu_vertex_binding_mesh_frame(&ties[i], &posed, false);
                assert_vec3_near(out[i], mu_matrix_point(&after, mu_frame_offset(&before, positions[i])),
                                 1e-4);
            }
        }
    }
}

static void assert_still(const muster_follower *follower, uint32_t count) {
    const muster_dynamic_vertices *out = muster_follower_vertices(follower, 0);
    assert_memory_equal(out->positions, out->previous_positions, count * sizeof(mu_vec3));
}

static void previous_positions_show_only_true_motion(void **state) {
    scene made = make_scene(*state, false);
    test_heap heap = {0};
    muster_follower_options options;
    muster_follower_options_init(&options, sizeof options);
    options.allocator = test_heap_allocator(&heap);
    options.thread_count = 2;
    muster_follower *follower = make_follower(&made, &options);
    uint32_t allocations = mu_atomic_load(&heap.made);
    muster_body_vertices early = baked_body_at(&made, 0.2F);
    muster_body_vertices late = baked_body_at(&made, 0.9F);
    assert_null(muster_follower_vertices(follower, 0));
    assert_true(muster_follow(follower, 0, &early, NULL));
    assert_still(follower, made.count);
    const mu_vec3 *first =
        MU_COPY(&made.job->arena, mu_vec3, muster_follower_vertices(follower, 0)->positions, made.count);
    assert_true(muster_follow(follower, 0, &late, NULL));
    assert_memory_equal(muster_follower_vertices(follower, 0)->previous_positions, first,
                        made.count * sizeof *first);
    assert_true(mu_distance(muster_follower_vertices(follower, 0)->positions[98], first[98]) > 0.1F);
    muster_follower_reset(follower);
    assert_true(muster_follow(follower, 0, &early, NULL));
    assert_still(follower, made.count);
    assert_true(muster_follow(follower, 7, &late, NULL));
    uint32_t coarse_count = muster_asset_level(made.baked_garment.asset, 1)->vertex_count;
    assert_true(coarse_count < made.count);
    assert_still(follower, coarse_count);
    assert_int_equal(mu_atomic_load(&heap.made), allocations);
    muster_follower_destroy(follower);
    assert_int_equal(mu_atomic_load(&heap.live), 0);
    release(&made);
}

static void the_files_order_and_the_assets_give_one_result(void **state) {
    scene made = make_scene(*state, false);
    muster_body_vertices rest = body_at(&made, 0);
    muster_body_vertices bodies[] = {body_at(&made, 0.7F), baked_body_at(&made, 0.7F)};
    muster_follower *followers[] = {
        muster_follower_create_from_vertices(made.baked_garment.asset, &rest, NULL, NULL),
        make_follower(&made, NULL)};
    assert_true(muster_follow(followers[0], 0, &bodies[0], NULL));
    assert_true(muster_follow(followers[1], 0, &bodies[1], NULL));
    assert_memory_equal(muster_follower_vertices(followers[0], 0)->positions,
                        muster_follower_vertices(followers[1], 0)->positions, made.count * sizeof(mu_vec3));
    muster_follower_destroy(followers[0]);
    muster_follower_destroy(followers[1]);
    release(&made);
}

static void another_body_is_refused(void **state) {
    scene made = make_scene(*state, false);
    const muster_asset *garment = made.baked_garment.asset;
    muster_error error;
    muster_body_vertices rest = body_at(&made, 0);
    muster_follower *follower = muster_follower_create_from_vertices(garment, &rest, NULL, &error);
    assert_non_null(follower);
    muster_body_vertices wrong[] = {rest, rest, rest};
    wrong[0].count--;
    wrong[1].normals = NULL;
    wrong[2].stride = 8;
    for (size_t i = 0; i < MU_COUNT(wrong); i++) {
        assert_false(muster_follow(follower, 0, &wrong[i], NULL));
    }
    muster_follower_destroy(follower);
    assert_null(muster_follower_create_from_vertices(garment, &wrong[0], NULL, &error));
    assert_contains(error.message, "of 273 vertices and not 272");
    mu_vec3 *positions = (mu_vec3 *)rest.positions;
    mu_vec3 first = positions[0];
    positions[0] = positions[100];
    positions[100] = first;
    assert_null(muster_follower_create_from_vertices(garment, &rest, NULL, &error));
    assert_contains(error.message, "vertex order");
    test_add_swelling(made.body, "stout", 0.005F, 1);
    test_baked stout = test_open_baked(made.job, muster_bake(made.job, made.body, NULL));
    assert_null(muster_follower_create(garment, stout.asset, NULL, &error));
    assert_contains(error.message, "another body");
    assert_null(muster_follower_create(stout.asset, stout.asset, NULL, &error));
    assert_contains(error.message, "not a garment");
    test_close_baked(stout);
    release(&made);
}

// Each byte that the section's checks could depend on, set in turn: refused, or safe to play.
static void a_damaged_binding_does_no_harm(void **state) {
    scene made = make_scene(*state, false);
    mu_section_view section = mu_asset_section(made.baked_garment.asset, MU_TAG_WRAP);
    muster_body_vertices rest = body_at(&made, 0);
    uint8_t *bytes = (uint8_t *)section.data;
    uint32_t refused = 0;
    for (size_t i = 0; i < sizeof(mu_wrap_header) + 4 + 2 * sizeof(mu_binding_block); i++) {
        bytes[i] ^= 0x81;
        muster_follower *follower =
            muster_follower_create_from_vertices(made.baked_garment.asset, &rest, NULL, NULL);
        refused += !follower;
        for (uint32_t level = 0; follower && level < 2; level++) {
            assert_true(muster_follow(follower, level, &rest, NULL));
        }
        muster_follower_destroy(follower);
        bytes[i] ^= 0x81;
    }
    assert_true(refused > 50);
    release(&made);
}

// The sleeve's lowest ring lies on the bone that stays, and its highest on the one that turns.
static void check_stored_sleeve(const muster_mesh *mesh, const muster_dynamic_vertices *bent, float flare) {
    uint32_t checked = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (fabsf(mesh->positions[i].y - 1) < 0.49F) {
            continue;
        }
        float angle = mesh->positions[i].y > 1 ? MU_PI / 2 : 0;
        mu_transform turn = {{0, 1, 0}, mu_quat_from_axis_angle(mu_v3(0, 0, 1), angle), {1, 1, 1}};
        mu_matrix move = mu_matrix_from_transform(&turn);
        mu_vec3 rest = mu_add_scaled(mu_sub(mesh->positions[i], turn.translation), mesh->normals[i], flare);
        assert_vec3_near(bent->positions[i], mu_matrix_point(&move, rest), 1e-3);
        assert_vec3_near(bent->normals[i], mu_matrix_vector(&move, mesh->normals[i]), 0.02);
        assert_vec3_near(*(const mu_vec3 *)&bent->tangents[4 * i],
                         mu_matrix_vector(&move, *(const mu_vec3 *)&mesh->tangents[4 * i]), 0.02);
        assert_near(bent->tangents[4 * i + 3], mesh->tangents[4 * i + 3], 0);
        assert_near(mesh->weights[i * mesh->influence_count], 1, 0.01);
        checked++;
    }
    assert_int_equal(checked, 2 * 11);
}

// It is the scene's garment.
static void a_stored_file_of_version_1_still_follows(void **state) {
    scene made = {.job = *state, .body = test_tube(*state, 21, 12)};
    muster_job *job = made.job;
    mu_bytes file;
    const char *path = test_source_path(job, "tests/fuzz/corpus/muster/garment_v1.muster");
    assert_done(job, mu_file_read(job, &job->arena, path, &file));
    muster_asset *asset = muster_asset_load(file.data, file.size, NULL, &job->error);
    assert_done(job, asset);
    muster_body_vertices rest = body_at(&made, 0);
    muster_body_vertices bent = body_at(&made, 1);
    muster_follower *follower = muster_follower_create_from_vertices(asset, &rest, NULL, &job->error);
    assert_done(job, follower);
    for (int flared = 0; flared < 2; flared++) {
        assert_true(muster_follow(follower, 0, &bent, (float[]){(float)flared}));
        check_stored_sleeve(muster_asset_mesh(asset, 0, 0), muster_follower_vertices(follower, 0),
                            0.03F * (float)flared);
    }
    assert_true(muster_follow(follower, 1, &rest, NULL));
    const muster_mesh *coarse = muster_asset_mesh(asset, 1, 0);
    assert_in_range(coarse->vertex_count, 3, 98);
    for (uint32_t i = 0; i < coarse->vertex_count; i++) {
        assert_vec3_near(muster_follower_vertices(follower, 0)->positions[i], coarse->positions[i], 1e-4);
    }
    muster_follower_destroy(follower);
    muster_asset_destroy(asset);
    muster_model_destroy(made.body);
}

static bool create_follower(muster_job *job, void *context) {
    const scene *made = context;
    muster_follower_options options;
    muster_follower_options_init(&options, sizeof options);
    options.allocator = job->options.allocator;
    muster_follower *follower =
        muster_follower_create(made->baked_garment.asset, made->baked_body.asset, &options, &job->error);
    muster_follower_destroy(follower);
    return follower != NULL;
}

static void any_allocation_may_fail(void **state) {
    scene made = make_scene(*state, false);
    test_every_allocation_failing(create_follower, &made);
    release(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_rigid_move_carries_everything_along),
        TEST_WITH_JOB(the_kernels_match_the_scalar_frame),
        TEST_WITH_JOB(previous_positions_show_only_true_motion),
        TEST_WITH_JOB(the_files_order_and_the_assets_give_one_result),
        TEST_WITH_JOB(another_body_is_refused),
        TEST_WITH_JOB(a_damaged_binding_does_no_harm),
        TEST_WITH_JOB(a_stored_file_of_version_1_still_follows),
        TEST_WITH_JOB(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
