#include "sleeves.h"

mu_primitive *test_add_sleeve(mu_model *garment, test_sleeve sleeve) {
    mu_primitive tube = test_tube_primitive(&garment->arena, sleeve.rings, sleeve.sides, sleeve.radius);
    tube.influence_count = 0;
    tube.joints = NULL;
    tube.weights = NULL;
    tube.tangents = MU_NEW(&garment->arena, float, 4 * tube.vertex_count);
    for (size_t i = 0; i < tube.vertex_count; i++) {
        tube.positions[i].y *= sleeve.height / 2;
        tube.positions[i] = mu_add(tube.positions[i], sleeve.base);
        tube.tangents[4 * i] = tube.normals[i].z;
        tube.tangents[4 * i + 2] = -tube.normals[i].x;
        tube.tangents[4 * i + 3] = i % 3 ? 1 : -1;
    }
    size_t part = test_add_part(garment, "sleeve", &tube, MU_NONE);
    return garment->meshes.items[garment->levels[0].parts.items[part].mesh].primitives;
}

mu_model *test_garment(muster_job *job, test_sleeve sleeve) {
    mu_model *garment = mu_model_create(job, "sleeve");
    assert_non_null(garment);
    test_add_sleeve(garment, sleeve);
    return garment;
}

mu_model *test_two_limbs(muster_job *job, float gap) {
    mu_model *body = test_tube(job, 21, 24);
    body->clips.count = 0;
    body->nodes.items[1].name = "swinging";
    test_add_turn(body, "swing", 1, mu_v3(1, 0, 0), MU_PI / 2);
    mu_primitive second = test_tube_primitive(&body->arena, 21, 24, 0.1F);
    mu_primitive *first = body->meshes.items[0].primitives;
    for (size_t i = 0; i < second.vertex_count; i++) {
        second.positions[i].x += 0.2F + gap;
        first->joints[2 * i] = first->joints[2 * i + 1] = second.joints[2 * i + 1] = 0;
        second.joints[2 * i] = 1;
        first->weights[2 * i] = second.weights[2 * i] = 1;
        first->weights[2 * i + 1] = second.weights[2 * i + 1] = 0;
    }
    test_add_part(body, "second", &second, 0);
    return body;
}

void test_add_swelling(mu_model *model, const char *name, float metres, float rest_weight) {
    mu_mesh *mesh = &model->meshes.items[0];
    mu_primitive *primitive = mesh->primitives;
    mu_morph morph = {.positions = MU_NEW(&model->arena, mu_vec3, primitive->vertex_count)};
    for (uint32_t i = 0; i < primitive->vertex_count; i++) {
        morph.positions[i] = mu_scale(primitive->normals[i], metres);
    }
    primitive->morphs = MU_COPY(&model->arena, mu_morph, &morph, 1);
    mesh->morph_count = 1;
    mesh->morph_names = MU_COPY(&model->arena, const char *, &name, 1);
    mesh->morph_weights = MU_COPY(&model->arena, float, &rest_weight, 1);
}

void test_add_swelling_clip(mu_model *model, const char *name) {
    const float keys[] = {0, 1};
    mu_channel channel = {
        .node = model->levels[0].parts.items[0].node, .target = MU_MORPH_WEIGHTS, .width = 1, .key_count = 2};
    channel.times = channel.values = MU_COPY(&model->arena, float, keys, 2);
    mu_clip clip = {.name = name,
                    .end = 1,
                    .channels = MU_COPY(&model->arena, mu_channel, &channel, 1),
                    .channel_count = 1};
    assert_true(MU_LIST_PUSH(&model->arena, &model->clips, clip));
}

static mu_posed_mesh pose_model(muster_job *job, const mu_model *model, mu_moment moment) {
    mu_posed_mesh mesh;
    assert_done(job,
                mu_posed_mesh_init(job, &job->arena, model, model->levels, MU_WITH_ENGINE_NORMALS, &mesh));
    mu_posed_mesh_sample(&mesh, moment);
    return mesh;
}

mu_vec3 *test_posed(muster_job *job, const mu_model *model, mu_moment moment, mu_vec3 **normals) {
    mu_posed_mesh mesh = pose_model(job, model, moment);
    if (normals) {
        *normals = mesh.normals;
    }
    return mesh.positions;
}

mu_vec3 *test_live(const mu_garment_fit *fit, mu_moment moment) {
    mu_posed_mesh body = pose_model(fit->job, fit->body_model, moment);
    mu_vec3 *positions = MU_NEW(&fit->job->arena, mu_vec3, fit->binding.packed.vertex_count);
    mu_level_binding_follow(fit->job, &fit->binding, &body, positions, NULL);
    return positions;
}

test_baked test_open_baked(muster_job *job, muster_baked *baked) {
    assert_done(job, baked);
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    test_baked opened = {baked, muster_asset_load(data, size, NULL, &job->error)};
    assert_done(job, opened.asset);
    return opened;
}

void test_close_baked(test_baked opened) {
    muster_asset_destroy(opened.asset);
    muster_baked_destroy(opened.baked);
}

void test_add_coarse_level(mu_model *tube) {
    mu_primitive coarse = test_tube_primitive(&tube->arena, 11, 8, 0.1F);
    test_add_part(tube, "coarse", &coarse, 0);
    mu_part part = tube->levels[0].parts.items[--tube->levels[0].parts.count];
    assert_true(MU_LIST_PUSH(&tube->arena, &tube->levels[1].parts, part));
    tube->level_count = 2;
    tube->levels[0].screen_height = 0.4F;
    tube->levels[1].screen_height = 0.01F;
}
