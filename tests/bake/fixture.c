#include "fixture.h"

#include "base/random.h"
#include "runtime/asset/asset.h"
#include "support/skinning.h"
#include "tools/support/file.h"

#include <string.h>

int fixture_open(void **state) {
    void *job = NULL;
    test_job_create(&job);
    bake_fixture *fixture = MU_NEW(&((muster_job *)job)->arena, bake_fixture, 1);
    *fixture = (bake_fixture){.job = job, .model = test_tube(job, 11, 8)};
    muster_bake_options_init(&fixture->options, sizeof fixture->options);
    *state = fixture;
    return 0;
}

static void forget_bake(bake_fixture *fixture) {
    muster_asset_destroy(fixture->asset);
    muster_baked_destroy(fixture->baked);
    fixture->asset = NULL;
    fixture->baked = NULL;
}

int fixture_close(void **state) {
    bake_fixture *fixture = *state;
    void *job = fixture->job;
    forget_bake(fixture);
    muster_model_destroy(fixture->model);
    return test_job_destroy(&job);
}

void fixture_load(bake_fixture *fixture, const char *path) {
    muster_model_destroy(fixture->model);
    fixture->model = muster_model_load(fixture->job, path, NULL);
    assert_done(fixture->job, fixture->model);
}

void fixture_set_controller(bake_fixture *fixture, const char *json) {
    fixture->job->inputs.count = 0;
    fixture->options.controller_path = "controller.json";
    mu_bytes bytes = {(const uint8_t *)json, strlen(json)};
    assert_done(fixture->job, mu_file_write(fixture->job, fixture->options.controller_path, bytes));
}

const muster_asset *fixture_bake(bake_fixture *fixture) {
    forget_bake(fixture);
    fixture->baked = muster_bake(fixture->job, fixture->model, &fixture->options);
    assert_done(fixture->job, fixture->baked);
    size_t size;
    const void *data = muster_baked_data(fixture->baked, &size);
    fixture->asset = muster_asset_load(data, size, NULL, NULL);
    assert_non_null(fixture->asset);
    return fixture->asset;
}

void fixture_assert_refused(bake_fixture *fixture, const char *message) {
    forget_bake(fixture);
    fixture->baked = muster_bake(fixture->job, fixture->model, &fixture->options);
    assert_contains(fixture->baked ? "it was baked" : muster_job_error(fixture->job)->message, message);
}

size_t fixture_warnings(const bake_fixture *fixture, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < fixture->job->warnings.count; i++) {
        count += strstr(fixture->job->warnings.items[i], text) != NULL;
    }
    return count;
}

void fixture_add_channel(bake_fixture *fixture, mu_channel channel) {
    mu_arena *arena = &fixture->model->arena;
    mu_clip *clip = &fixture->model->clips.items[fixture->model->clips.count - 1];
    size_t value_count =
        (size_t)channel.key_count * channel.width * (channel.interpolation == MU_CUBIC ? 3 : 1);
    channel.times = MU_COPY(arena, float, channel.times, channel.key_count);
    channel.values = MU_COPY(arena, float, channel.values, value_count);
    mu_channel *channels = MU_NEW(arena, mu_channel, clip->channel_count + 1);
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        channels[i] = clip->channels[i];
    }
    channels[clip->channel_count++] = channel;
    clip->channels = channels;
    mu_clip_update_range(clip);
}

void fixture_add_morph(bake_fixture *fixture, size_t part, const char *name, mu_vec3 offset) {
    enum {
        ROOM = 4
    };
    mu_arena *arena = &fixture->model->arena;
    mu_mesh *mesh = &fixture->model->meshes.items[fixture->model->levels[0].parts.items[part].mesh];
    mu_primitive *primitive = mesh->primitives;
    if (mesh->morph_count == 0) {
        mesh->morph_names = MU_NEW(arena, const char *, ROOM);
        mesh->morph_weights = MU_NEW(arena, float, ROOM);
        primitive->morphs = MU_NEW(arena, mu_morph, ROOM);
    }
    assert_true(mesh->morph_count < ROOM);
    mu_vec3 *offsets = MU_NEW(arena, mu_vec3, primitive->vertex_count);
    for (uint32_t i = 0; i < primitive->vertex_count; i++) {
        offsets[i] = offset;
    }
    primitive->morphs[mesh->morph_count].positions = offsets;
    mesh->morph_names[mesh->morph_count++] = name;
}

static void skin_plainly(const muster_mesh *mesh, const mu_matrix *palette, const float *weights,
                         mu_vec3 *to) {
    memcpy(to, mesh->positions, mesh->vertex_count * sizeof *to);
    for (uint32_t i = 0; i < mesh->morph_target_count; i++) {
        const muster_morph_target *target = &mesh->morph_targets[i];
        for (uint32_t j = 0; j < target->count; j++) {
            mu_vec3 *vertex = &to[target->vertices[j]];
            *vertex = mu_add_scaled(*vertex, target->positions[j], weights[target->morph]);
        }
    }
    for (size_t i = 0; mesh->influence_count > 0 && i < mesh->vertex_count; i++) {
        mu_matrix blend = {0};
        for (size_t slot = i * mesh->influence_count; slot < (i + 1) * mesh->influence_count; slot++) {
            mu_matrix_accumulate(&blend, &palette[mesh->entries[slot]], mesh->weights[slot]);
        }
        to[i] = mu_matrix_point(&blend, to[i]);
    }
}

static mu_vec3 *pose_baked(const muster_asset *asset, mu_arena *arena, uint32_t index, mu_moment moment) {
    const muster_asset_info *info = muster_asset_get_info(asset);
    const muster_level *level = muster_asset_level(asset, index);
    mu_transform *locals = MU_NEW(arena, mu_transform, info->joint_count);
    mu_matrix *models = MU_NEW(arena, mu_matrix, info->joint_count);
    mu_matrix *palette = MU_NEW(arena, mu_matrix, level->entry_count);
    float *weights = MU_NEW(arena, float, info->morph_count);
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, level->vertex_count);
    uint32_t clip = moment.clip == MU_NONE ? MUSTER_REST_POSE : (uint32_t)moment.clip;
    assert_true(muster_sample(asset, clip, moment.time, locals, weights));
    muster_locals_to_model(asset, locals, models);
    assert_true(muster_model_to_palette(asset, index, models, palette));
    mu_vec3 *skinned = MU_NEW(arena, mu_vec3, level->vertex_count);
    mu_vec3 *next = positions;
    for (uint32_t i = 0; i < level->mesh_count; i++) {
        const muster_mesh *mesh = muster_asset_mesh(asset, index, i);
        skin_plainly(mesh, palette, weights, skinned);
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            next[mu_source_vertex(mesh, vertex)] = skinned[vertex];
        }
        next += mesh->vertex_count;
    }
    return positions;
}

mu_vec3 *fixture_positions(bake_fixture *fixture, uint32_t level, mu_moment moment) {
    return pose_baked(fixture->asset, &fixture->job->arena, level, moment);
}

// Also checks that the asset's bounds hold every vertex.
static float compare_poses(const bake_fixture *fixture, const mu_surface *surface, mu_moment moment) {
    const muster_asset_info *info = muster_asset_get_info(fixture->asset);
    mu_arena arena = mu_job_arena(fixture->job);
    mu_pose pose;
    assert_true(mu_pose_init(&pose, &arena, fixture->model));
    mu_pose_sample(&pose, moment);
    mu_vec3 *wanted = MU_NEW(&arena, mu_vec3, surface->vertex_count);
    test_skin_surface(surface, &pose, MU_NEW(&arena, mu_matrix, surface->bone_count), wanted, NULL);
    const mu_vec3 *found = pose_baked(fixture->asset, &arena, 0, moment);
    float worst = 0;
    float farthest = 0;
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        float error = mu_distance(found[i], wanted[i]);
        worst = isnan(error) ? INFINITY : fmaxf(worst, error);
        farthest = fmaxf(farthest, mu_distance(found[i], info->bounds_centre));
    }
    mu_arena_clear(&arena);
    assert_at_most(farthest, info->bounds_radius * 1.0001);
    return worst / info->reference_size;
}

static mu_surface source_surface(bake_fixture *fixture) {
    mu_surface surface;
    assert_true(mu_surface_init(fixture->job, &fixture->job->arena, fixture->model, fixture->model->levels,
                                &surface));
    assert_int_equal(surface.vertex_count, muster_asset_level(fixture->asset, 0)->vertex_count);
    return surface;
}

float fixture_error_at(bake_fixture *fixture, mu_moment moment) {
    mu_surface surface = source_surface(fixture);
    return compare_poses(fixture, &surface, moment);
}

float fixture_worst_error(bake_fixture *fixture, uint32_t count) {
    mu_surface surface = source_surface(fixture);
    float worst = compare_poses(fixture, &surface, MU_REST);
    mu_random random = {1};
    for (int32_t clip = 0; clip < (int32_t)fixture->model->clips.count; clip++) {
        float duration = fixture->model->clips.items[clip].end - fixture->model->clips.items[clip].start;
        // The first time is the clip's start, and the last is past its end.
        for (uint32_t i = 0; i <= count; i++) {
            float step = i == 0 ? 0 : (float)i + mu_random_unit(&random);
            worst = fmaxf(
                worst, compare_poses(fixture, &surface, (mu_moment){clip, duration * step / (float)count}));
        }
    }
    return worst;
}
