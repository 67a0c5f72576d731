#include "simplify/simplified.h"
#include "tools/mesh/bvh.h"

enum {
    FITTED = 1,
    CUT = 2
};

static const mu_moment unseen = {0, 0.62F};

static mu_primitive *primitive_of(const mu_model *model, uint32_t level, size_t part) {
    return model->meshes.items[model->levels[level].parts.items[part].mesh].primitives;
}

static mu_simplify_request budget(size_t triangles, uint32_t influences) {
    return (mu_simplify_request){.triangle_count = triangles, .influences = influences, .keep_morphs = true};
}

static void rings_at_a_bend_survive_although_they_cost_nothing_at_rest(void **state) {
    mu_model *tube = test_tube(*state, 41, 8);
    add_levels(*state, tube, budget(128, 2));
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.008);
    muster_model_destroy(tube);
}

static void a_bind_space_of_any_scale_and_origin_gives_the_same_quality(void **state) {
    mu_model *tube = test_tube(*state, 41, 8);
    mu_primitive *primitive = primitive_of(tube, 0, 0);
    for (uint32_t i = 0; i < primitive->vertex_count; i++) {
        primitive->positions[i] = mu_scale(primitive->positions[i], 0.01F);
    }
    mu_transform restore = {{0.3F, 0, 0}, mu_quat_from_axis_angle(mu_v3(0, 1, 0), 1), {100, 100, 100}};
    mu_matrix matrix = mu_matrix_from_transform(&restore);
    for (int joint = 0; joint < 2; joint++) {
        mu_matrix *bind = &tube->skins.items[0].inverse_binds[joint];
        *bind = mu_matrix_multiply(bind, &matrix);
    }
    add_levels(*state, tube, budget(128, 2));
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.012);
    assert_at_most(worst_distance(*state, tube, FITTED, MU_REST), 0.012);
    muster_model_destroy(tube);
}

static void no_triangle_reaches_across_a_texture_seam(void **state) {
    mu_model *tube = test_tube(*state, 21, 24);
    add_levels(*state, tube, budget(160, 2));
    const mu_primitive *level = primitive_of(tube, FITTED, 0);
    const float *uv = level->attributes[0].values;
    for (size_t i = 0; i < level->index_count; i++) {
        size_t vertex = level->indices[i];
        assert_near(uv[2 * vertex], uv[2 * (size_t)level->indices[i - i % 3]], 0.4);
        assert_near(uv[2 * vertex + 1], level->positions[vertex].y / 2, 0.02);
        mu_vec3 outward = mu_normalize(mu_v3(level->positions[vertex].x, 0, level->positions[vertex].z));
        assert_at_most(0.95, mu_dot(level->normals[vertex], outward));
    }
    muster_model_destroy(tube);
}

// Edges, by their ends' positions, that only one triangle has, away from the tube's two mouths.
static uint32_t count_cracks(const mu_posed_mesh *level) {
    const uint32_t *indices = level->surface.indices;
    uint32_t corner_count = 3 * level->surface.triangle_count;
    uint32_t cracks = 0;
    for (uint32_t i = 0; i < corner_count; i++) {
        mu_vec3 from = level->positions[indices[i]];
        mu_vec3 to = level->positions[indices[i - i % 3 + (i + 1) % 3]];
        bool closed = fabsf(from.y - 1) > 0.95F && fabsf(to.y - from.y) < 0.05F;
        for (uint32_t j = 0; j < corner_count && !closed; j++) {
            closed = mu_distance(level->positions[indices[j]], to) == 0 &&
                     mu_distance(level->positions[indices[j - j % 3 + (j + 1) % 3]], from) == 0;
        }
        cracks += !closed;
    }
    return cracks;
}

static void two_parts_that_share_a_border_open_no_crack(void **state) {
    mu_model *tube = test_tube(*state, 21, 16);
    mu_primitive *lower = primitive_of(tube, 0, 0);
    mu_primitive upper = *lower;
    lower->index_count = 6 * 16 * 7;
    upper.indices += lower->index_count;
    upper.index_count -= lower->index_count;
    upper.material = 0;
    mu_skin copy = tube->skins.items[0];
    assert_true(MU_LIST_PUSH(&tube->arena, &tube->skins, copy));
    test_add_part(tube, "upper half", &upper, 1);
    add_levels(*state, tube, budget(120, 2));
    mu_posed_mesh level = pose_level(*state, tube, FITTED, MU_REST);
    assert_int_equal(level.surface.submesh_count, 2);
    assert_int_equal(count_cracks(&level), 0);
    muster_model_destroy(tube);
}

static void bind_to_joint(mu_primitive *primitive, uint16_t joint) {
    for (size_t i = 0; i < 2 * (size_t)primitive->vertex_count; i++) {
        primitive->joints[i] = i % 2 ? 0 : joint;
        primitive->weights[i] = i % 2 ? 0 : 1;
    }
}

static void coincident_parts_on_different_bones_stay_apart(void **state) {
    mu_model *tube = test_tube(*state, 9, 8);
    mu_primitive twin = test_tube_primitive(&tube->arena, 9, 8, 0.1F);
    bind_to_joint(primitive_of(tube, 0, 0), 0);
    bind_to_joint(&twin, 1);
    test_add_part(tube, "twin", &twin, 0);
    add_levels(*state, tube, budget(40, 2));
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.002);
    for (size_t part = 0; part < 2; part++) {
        const mu_primitive *level = primitive_of(tube, FITTED, part);
        assert_int_equal(level->influence_count, 1);
        assert_int_equal(level->joints[0], part);
    }
    muster_model_destroy(tube);
}

static void a_wire_one_millimetre_thick_stays_a_wire(void **state) {
    mu_model *tube = test_tube(*state, 21, 6);
    *primitive_of(tube, 0, 0) = test_tube_primitive(&tube->arena, 21, 6, 0.0005F);
    add_levels(*state, tube, budget(120, 2));
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.0003);
    muster_model_destroy(tube);
}

static void a_dropped_bone_leaves_its_mean_pose_in_the_vertices(void **state) {
    mu_model *tube = test_tube(*state, 21, 8);
    float *keys = tube->clips.items[0].channels[0].values;
    for (int i = 0; i < 4; i++) {
        keys[i] = keys[4 + i]; // the clip holds the bend throughout, as a hand holds a fist
    }
    const bool dropped[] = {false, true, false};
    mu_simplify_request request = budget(160, 2);
    request.dropped_nodes = dropped;
    add_levels(*state, tube, request);
    const mu_primitive *level = primitive_of(tube, FITTED, 0);
    for (uint32_t i = 0; i < level->vertex_count * level->influence_count; i++) {
        assert_int_equal(level->joints[i], 0);
    }
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.005);
    for (uint32_t i = 0; i < level->vertex_count; i++) {
        assert_at_most(level->positions[i].x < -0.5F ? fabsf(level->normals[i].x) : 0,
                       0.1); // normals turn too
    }
    muster_model_destroy(tube);
}

// The training poses bend it by 0.68 of a right angle on average. Fitted to all of them at once, it
// would spread into a fan of shards.
static void a_dropped_bone_that_moves_far_keeps_its_shape(void **state) {
    mu_model *tube = test_tube(*state, 21, 8);
    const bool dropped[] = {false, true, false};
    mu_simplify_request request = budget(160, 2);
    request.dropped_nodes = dropped;
    add_levels(*state, tube, request);
    assert_at_most(worst_distance(*state, tube, FITTED, (mu_moment){0, 0.68F}), 0.01);
    muster_model_destroy(tube);
}

static void a_dropped_root_stays_since_nothing_can_take_over(void **state) {
    mu_model *tube = test_tube(*state, 41, 8);
    const bool dropped[] = {true, false, false};
    mu_simplify_request request = budget(128, 2);
    request.dropped_nodes = dropped;
    add_levels(*state, tube, request);
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.008);
    muster_model_destroy(tube);
}

static void fitted_weights_beat_the_plain_cut_and_leave_the_mesh_alone(void **state) {
    mu_model *tube = test_tube(*state, 41, 8);
    mu_arena *arena = &tube->arena;
    mu_primitive *source = primitive_of(tube, 0, 0);
    // A third bone moves as the second does. The cut then drops weight that it could have passed on.
    const mu_matrix *binds = tube->skins.items[0].inverse_binds;
    const int32_t joints[] = {0, 1, test_add_node(tube, "helper", 1, mu_v3(0, 0, 0))};
    const mu_matrix three_binds[] = {binds[0], binds[1], binds[1]};
    tube->skins.items[0] =
        (mu_skin){"", 3, MU_COPY(arena, int32_t, joints, 3), MU_COPY(arena, mu_matrix, three_binds, 3), NULL};
    source->influence_count = 3;
    source->joints = MU_NEW(arena, uint16_t, 3 * (size_t)source->vertex_count);
    source->weights = MU_NEW(arena, float, 3 * (size_t)source->vertex_count);
    for (size_t i = 0; i < 3 * (size_t)source->vertex_count; i++) {
        source->joints[i] = (uint16_t)(i % 3);
        source->weights[i] = i % 3 ? 0.3F : 0.4F;
    }
    add_levels(*state, tube, budget(SIZE_MAX, 2));
    assert_ptr_equal(primitive_of(tube, FITTED, 0)->positions, source->positions);
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.001);
    assert_at_most(0.05, worst_distance(*state, tube, CUT, unseen));
    muster_model_destroy(tube);
}

static mu_posed_bvh tree_of(muster_job *job, const mu_primitive *primitive) {
    mu_posed_bvh tree;
    const mu_bvh *built =
        mu_bvh_build(job, &job->arena, primitive->positions, primitive->indices, primitive->index_count / 3);
    assert_true(mu_posed_bvh_init(&tree, &job->arena, built));
    mu_bvh_refit(&tree, primitive->positions);
    return tree;
}

// The gap is 2 mm, and each level strays further than that from its own source.
static void an_inner_layer_stays_inside(void **state) {
    mu_model *tube = test_tube(*state, 11, 48);
    mu_primitive inner = test_tube_primitive(&tube->arena, 11, 41, 0.098F);
    bind_to_joint(primitive_of(tube, 0, 0), 0);
    bind_to_joint(&inner, 0);
    test_add_part(tube, "inner", &inner, 0);
    add_levels(*state, tube, budget(56, 1));
    mu_posed_bvh outer = tree_of(*state, primitive_of(tube, FITTED, 0));
    mu_posed_bvh lining = tree_of(*state, primitive_of(tube, FITTED, 1));
    uint32_t showing = 0;
    for (int ray = 0; ray < 1000; ray++) {
        mu_bvh_query query = {.point = {0, 0.1F + 0.0018F * (float)ray, 0}};
        mu_vec3 outward = {cosf((float)ray), 0, sinf((float)ray)};
        showing +=
            mu_bvh_cast(&lining, &query, outward).distance > mu_bvh_cast(&outer, &query, outward).distance;
    }
    assert_at_most(showing, 30); // fitted each on its own, the layers swap on a third of the rays
    muster_model_destroy(tube);
}

// It lies so close that its absence is hardly any distance, but the tube would show in its place.
static void a_tight_band_of_another_mesh_is_not_removed(void **state) {
    mu_model *tube = test_tube(*state, 41, 24);
    mu_primitive band = test_tube_primitive(&tube->arena, 2, 24, 0.1005F);
    for (uint32_t i = 0; i < band.vertex_count; i++) {
        band.positions[i].y = 0.3F + 0.05F * band.positions[i].y;
    }
    bind_to_joint(&band, 0);
    test_add_part(tube, "band", &band, 0);
    add_levels(*state, tube, budget(100, 2));
    assert_int_equal(tube->meshes.items[tube->levels[FITTED].parts.items[1].mesh].primitive_count, 1);
    muster_model_destroy(tube);
}

static mu_model *tube_with_swelling(muster_job *job) {
    mu_model *tube = test_tube(job, 41, 8);
    mu_arena *arena = &tube->arena;
    mu_primitive *source = primitive_of(tube, 0, 0);
    mu_morph swell = {.positions = MU_NEW(arena, mu_vec3, source->vertex_count)};
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        swell.positions[i] =
            mu_scale(source->normals[i], fmaxf(0, 0.1F - 0.5F * fabsf(source->positions[i].y - 0.4F)));
    }
    static const char *names[] = {"swell"};
    static float ramp[] = {0, 1};
    source->morphs = MU_COPY(arena, mu_morph, &swell, 1);
    tube->meshes.items[0].morph_count = 1;
    tube->meshes.items[0].morph_names = names;
    tube->meshes.items[0].morph_weights = ramp;
    tube->clips.items[0].channels[0] = (mu_channel){
        .node = 2, .target = MU_MORPH_WEIGHTS, .width = 1, .key_count = 2, .times = ramp, .values = ramp};
    return tube;
}

static void an_animated_morph_counts_as_motion_and_is_kept(void **state) {
    mu_model *tube = tube_with_swelling(*state);
    add_levels(*state, tube, budget(96, 2));
    assert_at_most(worst_distance(*state, tube, FITTED, unseen), 0.004);
    mu_simplify_request without = budget(96, 2);
    without.keep_morphs = false;
    add_levels(*state, tube, without);
    assert_null(primitive_of(tube, CUT + FITTED, 0)->morphs);
    assert_at_most(worst_distance(*state, tube, CUT + FITTED, MU_REST), 0.004);
    muster_model_destroy(tube);
}

static void the_portable_kernels_do_as_well(void **state) {
    muster_job *job = *state;
    job->use_avx2 = false;
    rings_at_a_bend_survive_although_they_cost_nothing_at_rest(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(rings_at_a_bend_survive_although_they_cost_nothing_at_rest),
        TEST_WITH_JOB(a_bind_space_of_any_scale_and_origin_gives_the_same_quality),
        TEST_WITH_JOB(no_triangle_reaches_across_a_texture_seam),
        TEST_WITH_JOB(two_parts_that_share_a_border_open_no_crack),
        TEST_WITH_JOB(coincident_parts_on_different_bones_stay_apart),
        TEST_WITH_JOB(a_wire_one_millimetre_thick_stays_a_wire),
        TEST_WITH_JOB(a_dropped_bone_leaves_its_mean_pose_in_the_vertices),
        TEST_WITH_JOB(a_dropped_bone_that_moves_far_keeps_its_shape),
        TEST_WITH_JOB(a_dropped_root_stays_since_nothing_can_take_over),
        TEST_WITH_JOB(fitted_weights_beat_the_plain_cut_and_leave_the_mesh_alone),
        TEST_WITH_JOB(an_inner_layer_stays_inside),
        TEST_WITH_JOB(a_tight_band_of_another_mesh_is_not_removed),
        TEST_WITH_JOB(an_animated_morph_counts_as_motion_and_is_kept),
        TEST_WITH_JOB(the_portable_kernels_do_as_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
