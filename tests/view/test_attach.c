#include "support/shapes.h"
#include "support/skinning.h"
#include "support/testing.h"

typedef struct pair {
    mu_model *body;
    mu_model *prop;
} pair;

// The prop is a rigid tube, half a metre along X from its origin.
static pair make_pair(muster_job *job) {
    pair made = {test_tube(job, 3, 4), mu_model_create(job, "prop")};
    mu_primitive stick = test_tube_primitive(&made.prop->arena, 2, 3, 0.001F);
    stick.influence_count = 0;
    stick.material = 0;
    mu_material red = mu_material_default();
    red.base_colour[1] = red.base_colour[2] = 0;
    assert_true(MU_LIST_PUSH(&made.prop->arena, &made.prop->materials, red));
    assert_true(MU_LIST_PUSH(&made.body->arena, &made.body->materials, mu_material_default()));
    test_add_part(made.prop, "stick", &stick, MU_NONE);
    made.prop->nodes.items[0].rest.translation.x = 0.5F;
    return made;
}

static void destroy_pair(pair made) {
    muster_model_destroy(made.body);
    muster_model_destroy(made.prop);
}

static void the_prop_turns_with_its_bone_and_keeps_its_material(void **state) {
    muster_job *job = *state;
    pair made = make_pair(job);
    mu_model *joined = muster_model_attach(job, made.body, made.prop, "upper");
    assert_done(job, joined);
    mu_surface surface;
    mu_pose pose;
    assert_done(job, mu_surface_init(job, &job->arena, joined, &joined->levels[0], &surface));
    assert_true(mu_pose_init(&pose, &job->arena, joined));
    mu_pose_sample(&pose, (mu_moment){0, 1});
    mu_vec3 *positions = MU_NEW(&job->arena, mu_vec3, surface.vertex_count);
    test_skin_surface(&surface, &pose, MU_NEW(&job->arena, mu_matrix, surface.bone_count), positions, NULL);

    assert_vec3_near(positions[surface.vertex_count - 1], mu_v3(-2, 1.5F, 0), 0.002);
    assert_near(joined->materials.items[surface.submeshes[1].primitive->material].base_colour[1], 0, 0);
    assert_int_equal(made.body->levels[0].parts.count, 1);
    muster_model_destroy(joined);
    destroy_pair(made);
}

static void a_wrong_name_or_a_skinned_prop_is_refused(void **state) {
    pair made = make_pair(*state);
    assert_null(muster_model_attach(*state, made.body, made.prop, "hand"));
    assert_contains(muster_job_error(*state)->message, "'hand'");
    assert_null(muster_model_attach(*state, made.body, made.body, "upper"));
    assert_contains(muster_job_error(*state)->message, "skinned");
    destroy_pair(made);
}

static bool attach(muster_job *job, void *context) {
    const pair *made = context;
    muster_model *joined = muster_model_attach(job, made->body, made->prop, "upper");
    muster_model_destroy(joined);
    return joined != NULL;
}

static void any_allocation_may_fail(void **state) {
    pair made = make_pair(*state);
    test_every_allocation_failing(attach, &made);
    destroy_pair(made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(the_prop_turns_with_its_bone_and_keeps_its_material),
        TEST_WITH_JOB(a_wrong_name_or_a_skinned_prop_is_refused),
        TEST_WITH_JOB(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
