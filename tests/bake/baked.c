#include "baked.h"

#include "base/random.h"
#include "runtime/asset/asset.h"
#include "tools/support/file.h"

#include <string.h>

int bakery_open(void **state) {
    void *job = NULL;
    test_job_create(&job);
    bakery *shop = MU_NEW(&((muster_job *)job)->arena, bakery, 1);
    *shop = (bakery){.job = job, .character = test_tube(job, 11, 8)};
    muster_bake_options_init(&shop->options, sizeof shop->options);
    *state = shop;
    return 0;
}

static void forget_bake(bakery *shop) {
    muster_asset_destroy(shop->asset);
    muster_baked_destroy(shop->baked);
    shop->asset = NULL;
    shop->baked = NULL;
}

int bakery_close(void **state) {
    bakery *shop = *state;
    void *job = shop->job;
    forget_bake(shop);
    muster_model_destroy(shop->character);
    return test_job_destroy(&job);
}

void bakery_load(bakery *shop, const char *path) {
    muster_model_destroy(shop->character);
    shop->character = muster_model_load(shop->job, path, NULL);
    assert_done(shop->job, shop->character);
}

void bakery_set_controller(bakery *shop, const char *json) {
    shop->job->inputs.count = 0;
    shop->options.controller_path = "controller.json";
    mu_bytes bytes = {(const uint8_t *)json, strlen(json)};
    assert_done(shop->job, mu_file_write(shop->job, shop->options.controller_path, bytes));
}

const muster_asset *bakery_bake(bakery *shop) {
    forget_bake(shop);
    shop->baked = muster_bake(shop->job, shop->character, &shop->options);
    assert_done(shop->job, shop->baked);
    size_t size;
    const void *data = muster_baked_data(shop->baked, &size);
    shop->asset = muster_asset_load(data, size, NULL, NULL);
    assert_non_null(shop->asset);
    return shop->asset;
}

void bakery_assert_refused(bakery *shop, const char *message) {
    forget_bake(shop);
    shop->baked = muster_bake(shop->job, shop->character, &shop->options);
    assert_contains(shop->baked ? "it was baked" : muster_job_error(shop->job)->message, message);
}

size_t bakery_warnings(const bakery *shop, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < shop->job->warnings.count; i++) {
        count += strstr(shop->job->warnings.items[i], text) != NULL;
    }
    return count;
}

void bakery_add_channel(bakery *shop, mu_channel channel) {
    mu_arena *arena = &shop->character->arena;
    mu_clip *clip = &shop->character->clips.items[shop->character->clips.count - 1];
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

void bakery_add_morph(bakery *shop, size_t part, const char *name, mu_vec3 offset) {
    enum {
        ROOM = 4
    };
    mu_arena *arena = &shop->character->arena;
    mu_mesh *mesh = &shop->character->meshes.items[shop->character->levels[0].parts.items[part].mesh];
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

mu_vec3 *bakery_positions(bakery *shop, uint32_t level, mu_moment moment) {
    return pose_baked(shop->asset, &shop->job->arena, level, moment);
}

// Also checks that the asset's bounds hold every vertex.
static float compare_poses(const bakery *shop, const mu_surface *surface, mu_moment moment) {
    const muster_asset_info *info = muster_asset_get_info(shop->asset);
    mu_arena arena = mu_job_arena(shop->job);
    mu_pose pose;
    assert_true(mu_pose_init(&pose, &arena, shop->character));
    mu_pose_sample(&pose, moment);
    mu_vec3 *wanted = MU_NEW(&arena, mu_vec3, surface->vertex_count);
    mu_surface_pose(surface, &pose, MU_NEW(&arena, mu_matrix, surface->bone_count), wanted, NULL);
    const mu_vec3 *found = pose_baked(shop->asset, &arena, 0, moment);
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

static mu_surface source_surface(bakery *shop) {
    mu_surface surface;
    assert_true(
        mu_surface_init(shop->job, &shop->job->arena, shop->character, shop->character->levels, &surface));
    assert_int_equal(surface.vertex_count, muster_asset_level(shop->asset, 0)->vertex_count);
    return surface;
}

float bakery_error_at(bakery *shop, mu_moment moment) {
    mu_surface surface = source_surface(shop);
    return compare_poses(shop, &surface, moment);
}

float bakery_worst_error(bakery *shop, uint32_t count) {
    mu_surface surface = source_surface(shop);
    float worst = compare_poses(shop, &surface, MU_REST);
    mu_random random = {1};
    for (int32_t clip = 0; clip < (int32_t)shop->character->clips.count; clip++) {
        float duration = shop->character->clips.items[clip].end - shop->character->clips.items[clip].start;
        // The first time is the clip's start, and the last is past its end.
        for (uint32_t i = 0; i <= count; i++) {
            float place = i == 0 ? 0 : (float)i + mu_random_unit(&random);
            worst = fmaxf(worst,
                          compare_poses(shop, &surface, (mu_moment){clip, duration * place / (float)count}));
        }
    }
    return worst;
}
