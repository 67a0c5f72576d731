// Posing a .muster file the way a game would: in a world, and through the skinning kernel.
#include "cli/assets.h"
#include "cli/pose.h"

#include "muster/frame.h"
#include "muster/skinning.h"
#include "runtime/asset/asset.h"

static bool find_clip(cli *call, const cli_pose_request *request, const muster_asset *asset, uint32_t *clip) {
    mu_model names = {.path = request->input};
    names.clips.count = muster_asset_get_info(asset)->clip_count;
    names.clips.items = MU_NEW(&call->arena, mu_clip, names.clips.count);
    if (!mu_job_check(call->job, &call->arena)) {
        return false;
    }
    for (uint32_t i = 0; i < names.clips.count; i++) {
        names.clips.items[i].name = muster_asset_clip(asset, i)->name;
    }
    int32_t found = MU_NONE;
    bool exists = !request->clip || mu_model_find_clip(call->job, &names, request->clip, &found);
    *clip = found == MU_NONE ? MUSTER_REST_POSE : (uint32_t)found;
    return exists;
}

// A view from which the character's screen height falls within the level's range.
static muster_view view_of_level(const muster_asset *asset, uint32_t level) {
    float ends = muster_asset_level(asset, level)->screen_height;
    float starts = level > 0 ? muster_asset_level(asset, level - 1)->screen_height : 3 * ends;
    muster_view view;
    muster_view_init(&view, sizeof view);
    view.vertical_fov = 0;
    view.half_height = muster_asset_get_info(asset)->reference_size / (starts + ends);
    view.culls = false;
    return view;
}

static bool play(muster_world *world, const muster_asset *asset, uint32_t clip,
                 const cli_pose_request *request) {
    muster_play_options options;
    muster_play_options_init(&options, sizeof options);
    options.loop = false;
    float duration = clip == MUSTER_REST_POSE ? 0 : muster_asset_clip(asset, clip)->duration;
    options.phase = request->time < duration ? request->time / duration : 1;
    // Rounding must not put a time that falls on a step before it.
    if (options.phase < 1 && options.phase * duration < request->time) {
        options.phase = nextafterf(options.phase, 1);
    }
    muster_view view = view_of_level(asset, request->level);
    muster_character character = muster_spawn(world, muster_prepare(world, asset, NULL, NULL), NULL);
    return muster_play(world, character, clip, &options) && muster_set_views(world, &view, 1) &&
           muster_update(world, 0);
}

// The piece has its vertices in the model's order, so that it can be laid beside the model's own pose.
static bool skin_mesh(cli *call, const muster_mesh *mesh, const muster_matrix *palette,
                      const float *morph_weights, mu_obj_piece *piece) {
    mu_vec3 *skinned = MU_NEW(&call->arena, mu_vec3, mesh->vertex_count);
    mu_vec3 *positions = MU_NEW(&call->arena, mu_vec3, mesh->vertex_count);
    uint32_t *indices = MU_NEW(&call->arena, uint32_t, mesh->index_count);
    muster_skinner *skinner =
        mu_job_check(call->job, &call->arena) ? muster_skinner_create(mesh, NULL, &call->job->error) : NULL;
    if (!skinner) {
        return false;
    }
    muster_skin(skinner, palette, morph_weights, skinned, NULL, NULL);
    muster_skinner_destroy(skinner);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        positions[mu_source_vertex(mesh, i)] = skinned[i];
    }
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        uint32_t index = mesh->index_size == 2 ? ((const uint16_t *)mesh->indices)[i]
                                               : ((const uint32_t *)mesh->indices)[i];
        indices[i] = mu_source_vertex(mesh, index);
    }
    *piece = (mu_obj_piece){mesh->name, positions, mesh->vertex_count, indices, mesh->index_count, false};
    return true;
}

static cli_status write_level(cli *call, const cli_pose_request *request, const muster_asset *asset,
                              const muster_matrix *palette, const float *morph_weights) {
    uint32_t count = muster_asset_level(asset, request->level)->mesh_count;
    mu_obj_piece *pieces = MU_NEW(&call->arena, mu_obj_piece, count);
    bool done = mu_job_check(call->job, &call->arena);
    for (uint32_t i = 0; done && i < count; i++) {
        done =
            skin_mesh(call, muster_asset_mesh(asset, request->level, i), palette, morph_weights, &pieces[i]);
    }
    return done ? cli_pose_finish(call, request, pieces, count) : cli_fail(call);
}

static cli_status write_frame(cli *call, const cli_pose_request *request, const muster_asset *asset,
                              const muster_frame *frame) {
    if (frame->batch_count == 0 || muster_frame_batch(frame, 0)->level != request->level) {
        mu_error_set(&call->job->error, MUSTER_ERROR_DATA,
                     "%s: LOD%u never shows; bake it with thresholds further apart", request->input,
                     request->level);
        return cli_fail(call);
    }
    const muster_instance *instance =
        muster_frame_instance(frame, muster_frame_batch(frame, 0)->first_instance);
    bool has_morphs = instance->morph_weights != MUSTER_NONE;
    return write_level(call, request, asset,
                       instance->palette != MUSTER_NONE ? frame->palettes + instance->palette : NULL,
                       has_morphs ? (const float *)frame->palettes + instance->morph_weights : NULL);
}

static cli_status pose_character(cli *call, const cli_pose_request *request, const muster_asset *asset,
                                 uint32_t clip) {
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 1;
    muster_world *world = muster_world_create(&options, &call->job->error);
    bool played = world && play(world, asset, clip, request);
    if (world && !played) {
        const muster_error *error = muster_world_error(world);
        mu_error_set(&call->job->error, error->status, "%s: %s", request->input, error->message);
    }
    cli_status status = played ? write_frame(call, request, asset, muster_get_frame(world)) : cli_fail(call);
    muster_world_destroy(world);
    return status;
}

static cli_status pose_equipment(cli *call, const cli_pose_request *request, const muster_asset *asset) {
    uint32_t count = muster_asset_get_info(asset)->morph_count;
    float *weights = MU_NEW(&call->arena, float, count);
    for (uint32_t i = 0; weights && i < count; i++) {
        weights[i] = muster_asset_morph(asset, i)->rest_weight;
    }
    return write_level(call, request, asset, NULL, weights);
}

cli_status cli_pose_asset(cli *call, const cli_pose_request *request) {
    muster_asset *asset = cli_load_asset(call, request->input, NULL);
    const muster_asset_info *info = asset ? muster_asset_get_info(asset) : NULL;
    uint32_t clip;
    cli_status status;
    if (!asset || !cli_pose_check_level(call, request, info->level_count) ||
        !find_clip(call, request, asset, &clip)) {
        status = cli_fail(call);
    } else if (muster_asset_level(asset, request->level)->entry_count == 0) {
        status = pose_equipment(call, request, asset);
    } else {
        status = pose_character(call, request, asset, clip);
    }
    muster_asset_destroy(asset);
    return status;
}
