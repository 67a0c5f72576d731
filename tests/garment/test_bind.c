// The binder, on shapes where the right answer is known.
#include "sleeves.h"

#include "tools/garment/quality.h"

#include <string.h>

#define END ((mu_moment){0, 1})

// A body and a garment, bound in both modes.
typedef struct pair {
    mu_model *body;
    mu_model *garment;
    mu_garment_fit solved;
    mu_garment_fit plain;
    const mu_vec3 *rest;
    uint32_t count;
} pair;

static void bind_pair(muster_job *job, pair *both) {
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.plain = true;
    assert_done(job, mu_garment_fit_init(job, both->body, both->garment, NULL, &both->solved));
    assert_done(job, mu_garment_fit_init(job, both->body, both->garment, &options, &both->plain));
    both->rest = test_posed(job, both->garment, MU_REST, NULL);
    both->count = both->solved.binding.packed.vertex_count;
}

static void release(pair *both) {
    mu_garment_fit_release(&both->solved);
    mu_garment_fit_release(&both->plain);
    muster_model_destroy(both->garment);
    muster_model_destroy(both->body);
}

// NaN counts as infinitely far.
static float furthest(const mu_vec3 *a, const mu_vec3 *b, uint32_t begin, uint32_t end) {
    float most = 0;
    for (uint32_t i = begin; i < end; i++) {
        float distance = mu_distance(a[i], b[i]);
        most = isnan(distance) ? INFINITY : MU_MAX(most, distance);
    }
    return most;
}

static float most_growth(const mu_garment_fit *fit, const mu_vec3 *positions) {
    const mu_posed_mesh *rest = &fit->binding.rest;
    float most = 0;
    for (size_t i = 0; i < 3 * (size_t)rest->surface.triangle_count; i++) {
        most = fmaxf(most, mu_edge_length(rest->surface.indices, positions, i) -
                               mu_edge_length(rest->surface.indices, rest->positions, i));
    }
    return most;
}

// Where the swinging limb of test_two_limbs() takes the points.
static const mu_vec3 *swung(muster_job *job, const mu_vec3 *rest, uint32_t count) {
    mu_vec3 *moved = MU_NEW(&job->arena, mu_vec3, count);
    for (uint32_t i = 0; i < count; i++) {
        moved[i] = mu_v3(rest[i].x, 1 - rest[i].z, rest[i].y - 1);
    }
    return moved;
}

static void the_rest_pose_comes_back(void **state) {
    pair both = {.body = test_tube(*state, 21, 12), .garment = test_garment(*state, TEST_SLEEVE)};
    test_add_sleeve(both.garment, (test_sleeve){3, 7, 0.9F, {0.3F, 1.5F, 0}, 1}); // far off, and past the end
    mu_transform *node = &both.garment->nodes.items[1].rest;
    *node = (mu_transform){{0, 0.1F, 0}, mu_quat_from_axis_angle(mu_v3(0, 1, 0), 1), {-1, 1, 1.2F}};
    bind_pair(*state, &both);
    assert_at_most(furthest(test_live(&both.solved, MU_REST), both.rest, 0, both.count), 1e-4);
    assert_at_most(furthest(test_live(&both.plain, MU_REST), both.rest, 0, both.count), 1e-4);
    assert_at_most(furthest(test_posed(*state, both.solved.garment, MU_REST, NULL), both.rest, 0, both.count),
                   1e-5);
    release(&both);
}

static void socks_that_nearly_touch_follow_their_own_legs(void **state) {
    test_sleeve sock = {7, 24, 0.112F, {0, 0, 0}, 0.6F}; // 12 mm from its leg, and 8 from the other
    pair both = {.body = test_two_limbs(*state, 0.02F), .garment = test_garment(*state, sock)};
    sock.base.x = 0.22F;
    test_add_sleeve(both.garment, sock);
    bind_pair(*state, &both);
    const mu_vec3 *moved = swung(*state, both.rest, both.count);
    const mu_vec3 *forms[] = {test_live(&both.solved, END),
                              test_posed(*state, both.solved.garment, END, NULL)};
    for (size_t i = 0; i < MU_COUNT(forms); i++) {
        assert_at_most(furthest(forms[i], both.rest, 0, both.count / 2), 1e-3);
        assert_at_most(furthest(forms[i], moved, both.count / 2, both.count), 1e-3);
    }
    assert_true(furthest(test_live(&both.plain, END), both.rest, 0, both.count / 2) > 0.5F);
    release(&both);
}

static void a_sleeve_near_the_ribs_follows_the_arm(void **state) {
    for (int inside_out = 0; inside_out < 2; inside_out++) {
        test_sleeve sleeve = {9, 32, 0.145F, {0.25F, 0.2F, 0}, 0.8F}; // it all but touches the still limb
        pair both = {.body = test_two_limbs(*state, 0.05F), .garment = test_garment(*state, sleeve)};
        mu_primitive *primitive = both.garment->meshes.items[0].primitives;
        for (uint32_t i = 0; inside_out && i < primitive->vertex_count; i++) {
            primitive->normals[i] = mu_scale(primitive->normals[i], -1);
        }
        bind_pair(*state, &both);
        const mu_vec3 *moved = swung(*state, both.rest, both.count);
        assert_at_most(furthest(test_live(&both.solved, END), moved, 0, both.count), 1e-3);
        assert_true(furthest(test_live(&both.plain, END), moved, 0, both.count) > 0.5F);
        assert_true(both.solved.binding.rejected_count > 0);
        release(&both);
    }
}

static void a_loose_button_and_an_unreferenced_vertex_stay_on(void **state) {
    test_sleeve sleeve = {9, 32, 0.13F, {0.25F, 0.2F, 0}, 0.8F};
    pair both = {.body = test_two_limbs(*state, 0.05F), .garment = test_garment(*state, sleeve)};
    // On the sleeve, and closer to the still limb than to its own.
    mu_primitive *button =
        test_add_sleeve(both.garment, (test_sleeve){3, 6, 0.003F, {0.116F, 0.5F, 0}, 0.01F});
    button->index_count -= 36; // which leaves its top ring unreferenced
    bind_pair(*state, &both);
    const mu_vec3 *moved = swung(*state, both.rest, both.count);
    assert_at_most(furthest(test_live(&both.solved, END), moved, 0, both.count), 1e-3);
    assert_at_most(furthest(test_posed(*state, both.solved.garment, END, NULL), moved, 0, both.count), 1e-3);
    release(&both);
}

static void a_lining_is_not_rejected(void **state) {
    pair both = {.body = test_tube(*state, 21, 12),
                 .garment = test_garment(*state, (test_sleeve){18, 10, 0.115F, {0, 0.5F, 0}, 1})};
    mu_primitive *coat = both.garment->meshes.items[0].primitives;
    for (uint32_t i = 0; i < coat->vertex_count; i++) { // up the outside, and back down the inside
        uint32_t ring = i / 11;
        coat->positions[i] = mu_scale(coat->normals[i], ring < 9 ? 0.115F : 0.108F);
        coat->positions[i].y = 0.5F + (float)(ring < 9 ? ring : 17 - ring) / 8;
        coat->normals[i] = mu_scale(coat->normals[i], ring < 9 ? 1 : -1);
    }
    bind_pair(*state, &both);
    const mu_vec3 *bent = test_live(&both.solved, END);
    for (uint32_t i = 0; i < coat->vertex_count / 2; i++) {
        assert_at_most(mu_distance(bent[i], bent[(17 - i / 11) * 11 + i % 11]), 0.02);
    }
    assert_at_most(both.solved.binding.rejected_count, 22);
    release(&both);
}

static void seams_and_flat_triangles_leave_no_crack(void **state) {
    pair both = {.body = test_tube(*state, 21, 6),
                 .garment = test_garment(*state, (test_sleeve){41, 48, 0.12F, {0, 0.5F, 0}, 1})};
    mu_primitive *tube = both.body->meshes.items[0].primitives;
    for (uint32_t ring = 0; ring < 21; ring++) { // a hard edge along the seam, and triangles with no area
        tube->normals[7 * ring] = mu_normalize(mu_v3(0.5F, 0, 1));
        tube->normals[7 * ring + 6] = mu_normalize(mu_v3(-0.5F, 0, 1));
        const uint32_t flat[] = {7 * ring,     7 * ring + 6, 7 * ring + 1,
                                 7 * ring + 2, 7 * ring + 2, 7 * ring + 2};
        memcpy(tube->indices + tube->index_count, flat, sizeof flat);
        tube->index_count += MU_COUNT(flat);
    }
    bind_pair(*state, &both);
    const mu_garment_fit *modes[] = {&both.solved, &both.plain};
    for (size_t mode = 0; mode < MU_COUNT(modes); mode++) {
        const mu_vec3 *bent = test_live(modes[mode], END);
        assert_at_most(furthest(test_live(modes[mode], MU_REST), both.rest, 0, both.count), 1e-4);
        assert_at_most(furthest(bent, both.rest, 0, both.count), 1);
        for (uint32_t ring = 0; ring < 41; ring++) {
            assert_vec3_near(bent[49 * ring], bent[49 * ring + 48], 1e-5);
        }
    }
    release(&both);
}

static void a_coarse_body_leaves_no_facets(void **state) {
    pair both = {.body = test_tube(*state, 5, 5),
                 .garment = test_garment(*state, (test_sleeve){61, 40, 0.14F, {0, 0.25F, 0}, 1.5F})};
    bind_pair(*state, &both);
    float plain = most_growth(&both.plain, test_live(&both.plain, END));
    assert_at_most(most_growth(&both.solved, test_live(&both.solved, END)), 0.4 * plain);
    release(&both);
}

static void a_brim_keeps_its_shape_over_a_lumpy_morph(void **state) {
    pair both = {.body = test_tube(*state, 21, 24),
                 .garment = test_garment(*state, (test_sleeve){8, 32, 1, {0, 0.4F, 0}, 0})};
    test_add_swelling(both.body, "lumps", 0.004F, 0);
    test_add_swelling_clip(both.body, "lumps");
    mu_primitive *head = both.body->meshes.items[0].primitives;
    mu_primitive *brim = both.garment->meshes.items[0].primitives;
    for (uint32_t i = 0; i < head->vertex_count; i++) {
        head->morphs[0].positions[i] = mu_scale(head->morphs[0].positions[i], (float)(i % 25 % 2));
    }
    for (uint32_t i = 0; i < brim->vertex_count; i++) {
        uint32_t ring = i / 33;
        brim->positions[i] = mu_add_scaled(mu_v3(0, 0.43F, 0), brim->normals[i], 0.11F + 0.03F * (float)ring);
        brim->normals[i] = mu_v3(0, 1, 0);
    }
    bind_pair(*state, &both);
    mu_moment lumpy = {1, 1};
    assert_at_most(most_growth(&both.solved, test_live(&both.solved, lumpy)), 0.005);
    assert_true(most_growth(&both.plain, test_live(&both.plain, lumpy)) > 0.02F);
    release(&both);
}

static void a_skirt_shares_its_stretch_out(void **state) {
    pair both = {.body = test_two_limbs(*state, 0.1F),
                 .garment = test_garment(*state, (test_sleeve){9, 48, 0.27F, {0.15F, 0.4F, 0}, 0.6F})};
    bind_pair(*state, &both);
    float plain = most_growth(&both.plain, test_live(&both.plain, END));
    assert_at_most(most_growth(&both.solved, test_live(&both.solved, END)), 0.45 * plain);
    assert_at_most(most_growth(&both.solved, test_posed(*state, both.solved.garment, END, NULL)),
                   0.45 * plain);
    release(&both);
}

static void the_fitted_form_has_the_bodys_morphs_and_its_own(void **state) {
    pair both = {.body = test_tube(*state, 21, 12), .garment = test_garment(*state, TEST_SLEEVE)};
    test_add_swelling(both.body, "swell", 0.02F, 0.25F);
    test_add_swelling_clip(both.body, "swell");
    test_add_swelling(both.garment, "swell", 0.05F, 0);
    bind_pair(*state, &both);
    const mu_mesh *mesh = mu_garment_fit_mesh(&both.solved);
    assert_int_equal(mesh->morph_count, 2);
    assert_string_equal(mesh->morph_names[0], "swell");
    assert_string_equal(mesh->morph_names[1], "garment.swell");
    assert_near(mu_length(mesh->primitives->morphs[1].positions[3]), 0.05, 1e-6);
    assert_at_most(furthest(test_posed(*state, both.solved.garment, MU_REST, NULL), both.rest, 0, both.count),
                   1e-5);
    const mu_vec3 *swollen = test_posed(*state, both.solved.garment, (mu_moment){1, 1}, NULL);
    for (uint32_t i = 0; i < both.count; i++) {
        assert_near(hypotf(swollen[i].x, swollen[i].z), 0.115 + 0.75 * 0.02,
                    fabsf(swollen[i].y - 1) > 0.3F ? 1e-3 : 3e-3);
    }
    const mu_vec3 *fitted = test_posed(*state, both.solved.garment, END, NULL);
    const mu_vec3 *live = test_live(&both.solved, END);
    for (uint32_t i = 0; i < both.count; i++) { // two bones cannot do all that the binding does in the crease
        assert_vec3_near(fitted[i], live[i], fabsf(both.rest[i].y - 1) > 0.3F ? 1e-3 : 0.03);
    }
    release(&both);
}

static void morphs_of_several_meshes_play_together(void **state) {
    pair both = {.body = test_two_limbs(*state, 0.2F), .garment = test_garment(*state, TEST_SLEEVE)};
    test_add_sleeve(both.garment, (test_sleeve){9, 10, 0.115F, {0.4F, 0.5F, 0}, 1});
    test_add_swelling(both.body, "first", 0.02F, 0);
    test_add_swelling_clip(both.body, "both");
    mu_mesh *meshes = both.body->meshes.items;
    const char *name = "second";
    meshes[1].primitives->morphs = meshes[0].primitives->morphs;
    meshes[1].morph_count = 1;
    meshes[1].morph_names = &name;
    meshes[1].morph_weights = meshes[0].morph_weights;
    mu_clip *clip = &both.body->clips.items[1];
    mu_channel channels[] = {clip->channels[0], clip->channels[0]};
    channels[1].node = both.body->levels[0].parts.items[1].node;
    channels[1].values = (float[]){1, 0};
    clip->channels = channels;
    clip->channel_count = 2;
    bind_pair(*state, &both);
    const mu_vec3 *posed = test_posed(*state, both.solved.garment, (mu_moment){1, 0.25F}, NULL);
    assert_near(mu_distance(posed[0], both.rest[0]), 0.005, 3e-4);
    assert_near(mu_distance(posed[both.count - 1], both.rest[both.count - 1]), 0.015, 3e-4);
    release(&both);
}

static void a_body_with_no_normals_joints_or_clips_can_be_worn(void **state) {
    pair both = {.body = test_garment(*state, (test_sleeve){21, 12, 0.1F, {0, 0, 0}, 2}),
                 .garment = test_garment(*state, TEST_SLEEVE)};
    both.body->meshes.items[0].primitives->normals = NULL;
    both.garment->meshes.items[0].primitives->normals = NULL;
    bind_pair(*state, &both);
    assert_at_most(furthest(test_live(&both.solved, MU_REST), both.rest, 0, both.count), 1e-4);
    release(&both);
}

// Its two sides share vertices, so their normals cancel.
static void a_two_sided_sheet_can_be_a_body(void **state) {
    pair both = {.body = mu_model_create(*state, "cape"), .garment = test_garment(*state, TEST_SLEEVE)};
    mu_primitive sheet = {.material = MU_NONE, .vertex_count = 3, .index_count = 6};
    sheet.indices = (uint32_t[]){0, 1, 2, 0, 2, 1};
    sheet.positions = (mu_vec3[]){{0, 0, 0}, {0, 2, 0}, {1, 1, 0}};
    test_add_part(both.body, "cape", &sheet, MU_NONE);
    bind_pair(*state, &both);
    assert_at_most(furthest(test_live(&both.solved, MU_REST), both.rest, 0, both.count), 1e-4);
    release(&both);
}

static void the_thread_count_changes_nothing(void **state) {
    pair both = {.body = test_tube(*state, 21, 12),
                 .garment = test_garment(*state, (test_sleeve){31, 20, 0.12F, {0, 0.5F, 0}, 1})};
    bind_pair(*state, &both);
    muster_job_options options;
    muster_job_options_init(&options, sizeof options);
    options.thread_count = 1;
    muster_job *alone = muster_job_create(&options, NULL);
    mu_garment_fit again;
    assert_done(alone, mu_garment_fit_init(alone, both.body, both.garment, NULL, &again));
    assert_memory_equal(again.binding.packed.blocks, both.solved.binding.packed.blocks,
                        mu_binding_bytes(&again.binding.packed));
    assert_at_most(mu_binding_bytes(&again.binding.packed), 32 * both.count);
    mu_garment_fit_release(&again);
    muster_job_destroy(alone);
    release(&both);
}

static void bad_requests_are_explained(void **state) {
    muster_job *job = *state;
    mu_model *body = test_tube(job, 5, 6);
    mu_model *garment = test_garment(job, TEST_SLEEVE);
    mu_model *empty = mu_model_create(job, "empty");
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.influences = 9;
    assert_null(muster_fit_garment(job, body, garment, &options));
    assert_contains(job->error.message, "1 to 8");
    assert_null(muster_fit_garment(job, body, empty, NULL));
    assert_contains(job->error.message, "empty: the garment has no triangles");
    assert_null(muster_bake_garment(job, empty, garment, NULL));
    assert_contains(job->error.message, "empty: the body has no triangles");
    muster_model_destroy(empty);
    muster_model_destroy(garment);
    muster_model_destroy(body);
}

static bool wrap_and_bake(muster_job *job, void *context) {
    const pair *both = context;
    mu_garment_fit fit;
    mu_garment_quality quality;
    mu_moment moment = END;
    mu_garment_quality_request request = {{&moment, 1}, 1, NULL};
    bool ok = mu_garment_fit_init(job, both->body, both->garment, NULL, &fit) &&
              mu_garment_measure(&fit, &request, &quality);
    muster_baked *baked = ok ? mu_garment_fit_bake(&fit) : NULL;
    muster_baked_destroy(baked);
    mu_garment_fit_release(&fit);
    return baked != NULL;
}

static void any_allocation_may_fail(void **state) {
    pair both = {.body = test_tube(*state, 3, 3),
                 .garment = test_garment(*state, (test_sleeve){2, 3, 0.11F, {0, 0.2F, 0}, 0.3F})};
    test_add_swelling(both.body, "swell", 0.02F, 0);
    test_add_swelling_clip(both.body, "swell");
    test_add_swelling(both.garment, "flare", 0.02F, 0);
    test_every_allocation_failing(wrap_and_bake, &both);
    muster_model_destroy(both.garment);
    muster_model_destroy(both.body);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(the_rest_pose_comes_back),
        TEST_WITH_JOB(socks_that_nearly_touch_follow_their_own_legs),
        TEST_WITH_JOB(a_sleeve_near_the_ribs_follows_the_arm),
        TEST_WITH_JOB(a_loose_button_and_an_unreferenced_vertex_stay_on),
        TEST_WITH_JOB(a_lining_is_not_rejected),
        TEST_WITH_JOB(seams_and_flat_triangles_leave_no_crack),
        TEST_WITH_JOB(a_coarse_body_leaves_no_facets),
        TEST_WITH_JOB(a_brim_keeps_its_shape_over_a_lumpy_morph),
        TEST_WITH_JOB(a_skirt_shares_its_stretch_out),
        TEST_WITH_JOB(the_fitted_form_has_the_bodys_morphs_and_its_own),
        TEST_WITH_JOB(morphs_of_several_meshes_play_together),
        TEST_WITH_JOB(a_body_with_no_normals_joints_or_clips_can_be_worn),
        TEST_WITH_JOB(a_two_sided_sheet_can_be_a_body),
        TEST_WITH_JOB(the_thread_count_changes_nothing),
        TEST_WITH_JOB(bad_requests_are_explained),
        TEST_WITH_JOB(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
