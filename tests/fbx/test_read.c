// The reader, on variations of one small ASCII file whose poses can be worked out by hand.
#include "support/skinning.h"
#include "support/testing.h"
#include "tools/io/fbx/fbx.h"

#include <string.h>

#define INCH 0.0254F

static const char *arm_text(muster_job *job) {
    mu_bytes bytes;
    assert_done(
        job, mu_file_read(job, &job->arena, test_source_path(job, "tests/fuzz/corpus/fbx/arm.fbx"), &bytes));
    return (const char *)bytes.data;
}

static const char *edited(muster_job *job, const char *text, const char *old, const char *replacement) {
    const char *at = strstr(text, old);
    assert_non_null(at);
    return mu_arena_format(&job->arena, "%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
}

static mu_model *read_text(muster_job *job, const char *text) {
    mu_model *model = mu_model_create(job, "hero@wave.fbx");
    if (model && !mu_fbx_read(job, model, (mu_bytes){(const uint8_t *)text, strlen(text)}, false)) {
        muster_model_destroy(model);
        return NULL;
    }
    return model;
}

// Where the arm's tip is, in the file's own inches and axes.
static mu_vec3 tip_at(muster_job *job, const char *text, mu_moment moment) {
    mu_model *model = read_text(job, text);
    assert_done(job, model);
    mu_surface surface;
    mu_pose pose;
    mu_matrix palette[3];
    mu_vec3 positions[8];
    assert_done(job, mu_surface_init(job, &job->arena, model, &model->levels[0], &surface));
    assert_true(mu_pose_init(&pose, &job->arena, model));
    mu_pose_sample(&pose, moment);
    test_skin_surface(&surface, &pose, palette, positions, NULL);
    uint32_t tip = 0;
    while (surface.submeshes[0].primitive->positions[tip].x < 19 * INCH) {
        tip++;
    }
    muster_model_destroy(model);
    return mu_scale(mu_v3(positions[tip].x, -positions[tip].z, positions[tip].y), 1 / INCH);
}

static void reads_every_part(void **state) {
    muster_job *job = *state;
    mu_model *model = read_text(job, arm_text(job));
    assert_done(job, model);
    assert_int_equal(model->nodes.count, 3);
    assert_string_equal(model->nodes.items[1].name, "rig:lower");
    assert_string_equal(model->nodes.items[2].name, "Arm \"L\"");
    assert_int_equal(model->clips.count, 1);
    assert_string_equal(model->clips.items[0].name, "wave");
    assert_near(model->clips.items[0].end - model->clips.items[0].start, 1, 1e-6);

    const mu_primitive *primitive = model->meshes.items[0].primitives;
    assert_int_equal(primitive->index_count, 9);
    assert_int_equal(primitive->vertex_count, 6); // one point has two UVs
    assert_near(mu_primitive_find_attribute(primitive, "TEXCOORD_0")->values[1], 0.75, 1e-6);
    assert_near(primitive->weights[0], 1, 1e-6);
    for (const uint32_t *corner = primitive->indices; corner < primitive->indices + 9; corner += 3) {
        const mu_vec3 *at = primitive->positions;
        assert_true(mu_triangle_normal(at[corner[0]], at[corner[1]], at[corner[2]]).z > 0);
    }
    assert_near(model->materials.items[0].base_colour[1], 0.25, 1e-6);
    assert_non_null(mu_material_find_texture(&model->materials.items[0], MU_SLOT_NORMAL));
    assert_int_equal(model->images.items[0].encoded.size, 8);
    assert_string_equal(model->images.items[0].mime_type, "image/png");
    assert_int_equal(job->warnings.count, 0);
    muster_model_destroy(model);
}

static void poses_as_its_author_did(void **state) {
    static const struct {
        const char *old, *replacement;
        float time; // negative: at rest
        mu_vec3 tip;
    } cases[] = {
        // A joint with pre-rotation, and a mesh away from the origin.
        {"", "", -1, {20, 0, 5}},
        // A whole turn between two keys.
        {"", "", 0.25F, {10, 10, 5}},
        {"", "", 0.5F, {0, 0, 5}},
        // A root saved out of its bind pose.
        {"\"A\",0,0,0", "\"A\",1,2,3", -1, {21, 2, 8}},
        // A constant key holds; a cubic one with flat ends is at 5/32 after a quarter.
        {"a: 260", "a: 2", 0.9F, {20, 0, 5}},
        {"a: 260", "a: 1032", 0.25F, {15.5557F, 8.3147F, 5}},
        // A pivot 2 inches along the bone's own X, which points along Y.
        {"P: \"InheritType\"", "P: \"RotationPivot\",\"\",\"\",\"\",2,0,0 P: \"x\"", 0.25F, {14, 10, 5}},
        {"P: \"InheritType\"", "P: \"RotationActive\",\"\",\"\",\"\",0 P: \"x\"", -1, {10, -10, 5}},
        // In-between shapes.
        {"DeformPercent: 0", "DeformPercent: 25", -1, {20, 0, 7}},
        {"DeformPercent: 0", "DeformPercent: 75", -1, {21, 0, 7}},
        {"DeformPercent: 0", "DeformPercent: 100", -1, {22, 0, 5}},
        // A blend shape as FBX 7.1 stores it.
        {"Vertices: *15",
         "Properties70: { P: \"up\",\"\",\"\",\"\",50 } Shape: \"up\" { Indexes: 2 Vertices: 0,0,6 } "
         "Vertices: *15",
         -1,
         {20, 0, 8}},
        // A geometric transform moves the mesh alone.
        {"\"A\",0,0,5", "\"A\",0,0,5 P: \"GeometricTranslation\",\"\",\"\",\"\",0,1,0", -1, {20, 1, 5}},
        // A vertex with no weight stays with its mesh.
        {"a: 0.5,1,1", "a: 0.5,0,1", 0.25F, {20, 0, 5}},
        {"; FBX", "\xef\xbb\xbf; FBX", -1, {20, 0, 5}},
    };
    muster_job *job = *state;
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        const char *text = edited(job, arm_text(job), cases[i].old, cases[i].replacement);
        mu_moment moment = cases[i].time < 0 ? MU_REST : (mu_moment){0, cases[i].time};
        assert_vec3_near(tip_at(job, text, moment), cases[i].tip, 1e-3);
    }
}

static void inherits_scale_in_three_ways(void **state) {
    static const struct {
        const char *scale, *inherit;
        mu_vec3 tip;
        size_t node_count;
    } cases[] = {
        {"\"A\",2,3,1", "\"\",1\n", {20, 30, 5}, 3}, // the parent's axes stretch the child
        {"\"A\",2,3,1", "\"\",0\n", {20, 30, 5}, 4}, // the child's own axes take the parent's factors
        {"\"A\",3,2,1", "\"\",0\n", {30, 20, 5}, 4},
        {"\"A\",2,3,1", "\"\",2\n", {20, 10, 5}, 4}, // only the child's position is scaled
        {"\"A\",2,2,2", "\"\",2\n", {20, 10, 5}, 3}, // an even scale needs no helper
        {"\"A\",0,0,0", "\"\",2\n", {0, 10, 5}, 4},
    };
    muster_job *job = *state;
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        const char *inherit = mu_arena_format(&job->arena, "InheritType\", \"\", \"\", %s", cases[i].inherit);
        const char *text = edited(job, arm_text(job), "\"A\",1,1,1", cases[i].scale);
        text = edited(job, text, "InheritType\", \"enum\", \"\", \"\",1", inherit);
        assert_vec3_near(tip_at(job, text, (mu_moment){0, 0.25F}), cases[i].tip, 1e-3);
        mu_model *model = read_text(job, text);
        assert_int_equal(model->nodes.count, cases[i].node_count);
        assert_int_equal(model->nodes.items[1].parent, 0);
        muster_model_destroy(model);
    }
}

static void names_each_fault(void **state) {
    static const char *const cases[][3] = {
        {"FBXVersion: 7400", "FBXVersion: 6100", "FBX 6.1"},
        {"FBXHeaderExtension", "Header", "not an FBX"},
        {"a: 0,1,-5", "a: 0,9,-5", "line 35: a polygon's index is out of range"},
        {"a: 0,1,4", "a: 0,1,5", "bone 'rig:upper' is out of range"},
        {"a: 0,0,0, 10", "a: 0,nan,0, 10", "NaN"},
        {"\"A\",10,0,0", "\"A\",1.#INF,0,0", "'rig:lower' is NaN or infinite"},
        {"C: \"OO\",1,0", "C: \"OO\",1,2", "cycle"},
        {"*15", "*4000000000", "shorter than it says"},
        {"a: 0,0,0, 10", "a: 7, 0,0,0, 10", "more than its 15"},
        {"*15", "*16", "15 of its 16"},
        {"a: 46186158000,", "a: 99986158000,", "back in time"},
        {"\"\",92372316000", "\"\",9237231600000000", "longer than"},
        {"\"\",2.54", "\"\",0", "UnitScaleFactor"},
        {"\"Integer\", \"\",2", "\"Integer\", \"\",1", "axes"},
        {"iVBOR", "iV?OR", "base64"},
    };
    muster_job *job = *state;
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        assert_null(read_text(job, edited(job, arm_text(job), cases[i][0], cases[i][1])));
        assert_contains(job->error.message, "hero@wave.fbx");
        assert_contains(job->error.message, cases[i][2]);
    }
}

static void warns_of_what_it_leaves_out(void **state) {
    static const char *const cases[][3] = {
        {"\"Linear\"", "\"DualQuaternion\"", "dual-quaternion"},
        {"C: \"OO\",2,7", "", "bones that are not in the file"},
        {"Content:", "Nothing:", "bumps.png' is missing"},
        {"\"NormalMap\"", "\"SpecularColor\"", "SpecularColor"},
        {"a: 0,0,0, 1,1,1,0", "a: 0,0,0, 1,1,1,7", "UV do not fit"},
        {"Objects:  {", "Objects: { Constraint: 99, \"\", \"Aim\" {}", "constraints"},
    };
    muster_job *job = *state;
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        mu_model *model = read_text(job, edited(job, arm_text(job), cases[i][0], cases[i][1]));
        assert_done(job, model);
        assert_int_equal(job->warnings.count, i + 1);
        assert_contains(job->warnings.items[i], cases[i][2]);
        muster_model_destroy(model);
    }
}

// Were each repeat sampled, these would be 16,000 curves on each of 100,000 frames.
static void samples_a_repeated_link_once(void **state) {
    muster_job *job = *state;
    const char *links = "C: \"OP\",18,2, \"Lcl Rotation\" ";
    for (int doubling = 0; doubling < 14; doubling++) {
        links = mu_arena_format(&job->arena, "%s%s", links, links);
    }
    const char *text = edited(job, arm_text(job), "C: \"OO\",1,0", links);
    text = edited(job, text, "\"\",92372316000", "\"\",160000000000000");
    assert_vec3_near(tip_at(job, text, (mu_moment){0, 0.25F}), mu_v3(10, 10, 5), 1e-3);
}

static void refuses_a_file_cut_short(void **state) {
    muster_job *job = *state;
    const char *text = arm_text(job);
    for (size_t size = 0; size + 2 < strlen(text); size += 7) {
        assert_null(read_text(job, mu_arena_substring(&job->arena, text, size)));
        assert_int_equal(job->error.status, MUSTER_ERROR_DATA);
    }
}

static bool read_and_destroy(muster_job *job, void *text) {
    mu_model *model = read_text(job, text);
    muster_model_destroy(model);
    return model != NULL;
}

static void survives_failed_allocations(void **state) {
    muster_job *job = *state;
    const char *text = edited(job, arm_text(job), "\"A\",1,1,1", "\"A\",2,3,1");
    text = edited(job, text, "InheritType\", \"enum\", \"\", \"\",1", "InheritType\", \"\", \"\", \"\",2");
    test_every_allocation_failing(read_and_destroy, (void *)text);
    test_every_allocation_failing(read_and_destroy, (void *)edited(job, text, "Content:", "Nothing:"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(reads_every_part),
        TEST_WITH_JOB(poses_as_its_author_did),
        TEST_WITH_JOB(inherits_scale_in_three_ways),
        TEST_WITH_JOB(names_each_fault),
        TEST_WITH_JOB(warns_of_what_it_leaves_out),
        TEST_WITH_JOB(samples_a_repeated_link_once),
        TEST_WITH_JOB(refuses_a_file_cut_short),
        TEST_WITH_JOB(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
