// Posing a .muster file the way a game would: in a world, and through the skinning kernel.
#include "muster/frame.h"
#include "muster/skinning.h"
#include "runtime/asset/asset.h"
#include "tools/model/name_match.h"
#include "tools/pipeline/asset_file.h"
#include "tools/pipeline/pose.h"
#include "tools/pipeline/result.h"

static bool find_clip(const mu_pose_request *request, const muster_asset *asset, uint32_t *clip) {
    mu_names clips = MU_NAMES("clip", asset->clips, asset->info.clip_count);
    muster_error error;
    *clip = MUSTER_REST_POSE;
    return !request->options.clip || mu_match_clip(clips, request->options.clip, clip, &error) ||
           mu_asset_file_fail(request->job, request->input, &error);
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
                 const mu_pose_request *request) {
    muster_play_options options;
    muster_play_options_init(&options, sizeof options);
    options.loop = false;
    float duration = clip == MUSTER_REST_POSE ? 0 : muster_asset_clip(asset, clip)->duration;
    options.phase = request->options.seconds < duration ? request->options.seconds / duration : 1;
    // Rounding must not put a time that falls on a step before it.
    if (options.phase < 1 && options.phase * duration < request->options.seconds) {
        options.phase = nextafterf(options.phase, 1);
    }
    muster_view view = view_of_level(asset, request->options.level);
    muster_kind kind = muster_prepare(world, asset, NULL, NULL);
    muster_character character = kind.generation ? muster_spawn(world, kind, NULL) : (muster_character){0};
    return character.generation && muster_play(world, character, clip, &options) &&
           muster_set_views(world, &view, 1) && muster_update(world, 0);
}

// The piece has its vertices in the model's order, so that it can be laid beside the model's own pose.
static bool skin_mesh(const mu_pose_request *request, const muster_mesh *mesh, const muster_matrix *palette,
                      const float *morph_weights, mu_obj_piece *piece) {
    mu_vec3 *skinned = MU_NEW(request->scratch, mu_vec3, mesh->vertex_count);
    mu_vec3 *positions = MU_NEW(request->scratch, mu_vec3, mesh->vertex_count);
    uint32_t *indices = MU_NEW(request->scratch, uint32_t, mesh->index_count);
    muster_skinner_options options;
    muster_skinner_options_init(&options, sizeof options);
    options.allocator = request->job->options.allocator;
    muster_skinner *skinner = mu_job_check(request->job, request->scratch)
                                  ? muster_skinner_create(mesh, &options, &request->job->error)
                                  : NULL;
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

static bool skin_level(mu_pose_request *request, const muster_asset *asset, const muster_matrix *palette,
                       const float *morph_weights) {
    uint32_t level = request->options.level;
    request->piece_count = muster_asset_level(asset, level)->mesh_count;
    request->pieces = MU_NEW(request->scratch, mu_obj_piece, request->piece_count);
    bool ok = mu_job_check(request->job, request->scratch);
    for (uint32_t i = 0; ok && i < request->piece_count; i++) {
        ok = skin_mesh(request, muster_asset_mesh(asset, level, i), palette, morph_weights,
                       &request->pieces[i]);
    }
    return ok;
}

static bool skin_frame(mu_pose_request *request, const muster_asset *asset, const muster_frame *frame) {
    if (frame->batch_count == 0 || muster_frame_batch(frame, 0)->level != request->options.level) {
        return MU_JOB_FAIL(request->job, MUSTER_ERROR_DATA,
                           "%s: LOD%u never shows; bake it with thresholds further apart", request->input,
                           request->options.level);
    }
    const muster_instance *instance =
        muster_frame_instance(frame, muster_frame_batch(frame, 0)->first_instance);
    bool has_morphs = instance->morph_weights != MUSTER_NONE;
    return skin_level(request, asset,
                      instance->palette != MUSTER_NONE ? frame->palettes + instance->palette : NULL,
                      has_morphs ? (const float *)frame->palettes + instance->morph_weights : NULL);
}

static bool pose_character(mu_pose_request *request, const muster_asset *asset, uint32_t clip) {
    muster_job *job = request->job;
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 1;
    options.allocator = job->options.allocator;
    muster_world *world = muster_world_create(&options, &job->error);
    bool ok = world &&
              (play(world, asset, clip, request) ||
               mu_asset_file_fail(job, request->input, muster_world_error(world))) &&
              skin_frame(request, asset, muster_get_frame(world));
    muster_world_destroy(world);
    return ok;
}

static bool pose_equipment(mu_pose_request *request, const muster_asset *asset) {
    uint32_t count = muster_asset_get_info(asset)->morph_count;
    float *weights = MU_NEW(request->scratch, float, count);
    for (uint32_t i = 0; weights && i < count; i++) {
        weights[i] = muster_asset_morph(asset, i)->rest_weight;
    }
    return skin_level(request, asset, NULL, weights);
}

muster_result *muster_pose_asset(muster_job *job, const char *asset_path, const char *path,
                                 const muster_pose_options *options) {
    if (!mu_require(job, asset_path && path, __func__, "an asset and a path")) {
        return NULL;
    }
    mu_asset_file file;
    mu_pose_request request = {.job = job, .scratch = &file.arena, .input = asset_path};
    uint32_t clip;
    bool ok = mu_asset_file_open(job, asset_path, &file) &&
              mu_pose_request_accept(&request, options, file.asset->info.level_count) &&
              find_clip(&request, file.asset, &clip) &&
              (muster_asset_level(file.asset, request.options.level)->entry_count == 0
                   ? pose_equipment(&request, file.asset)
                   : pose_character(&request, file.asset, clip));
    muster_result *result = ok ? mu_pose_request_finish(&request, path) : NULL;
    mu_asset_file_close(&file);
    return result;
}
