#include "base/sized.h"
#include "tools/model/posed_mesh.h"
#include "tools/pipeline/pose.h"
#include "tools/pipeline/result.h"

void muster_pose_options_init(muster_pose_options *options, size_t size) {
    const muster_pose_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

bool mu_pose_request_accept(mu_pose_request *request, const muster_pose_options *options,
                            uint32_t level_count) {
    muster_job *job = request->job;
    muster_pose_options *chosen = &request->options;
    if (!MU_SIZED_ACCEPT(muster_pose_options, chosen, options, &job->error)) {
        return false;
    }
    if (!(chosen->seconds >= 0)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                           "%s: cannot be posed at %g s; give a time of zero or more", request->input,
                           chosen->seconds);
    }
    if (chosen->seconds > 0 && !chosen->clip) {
        mu_warn(job, "--time does nothing without --clip, so this is the rest pose");
    }
    return chosen->level < level_count ||
           MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                       "%s: has no LOD%u; its last level is %u, and 'muster lod' builds more", request->input,
                       chosen->level, level_count - 1);
}

muster_result *mu_pose_request_finish(const mu_pose_request *request, const char *path) {
    muster_job *job = request->job;
    size_t vertices = 0;
    size_t triangles = 0;
    for (size_t i = 0; i < request->piece_count; i++) {
        vertices += request->pieces[i].vertex_count;
        triangles += request->pieces[i].index_count / 3;
    }
    if (triangles == 0) {
        mu_error_set(&job->error, MUSTER_ERROR_DATA, "%s: LOD%u has no triangles; export it with its mesh",
                     request->input, request->options.level);
        return NULL;
    }
    muster_result *result = mu_result_create(job);
    bool ok = result && mu_obj_write(job, path, request->pieces, request->piece_count, &result->outputs);
    return mu_result_finish(job, result, ok,
                            json_pack("{s[o] sI sI}", "files", mu_json_printable(path), "vertices",
                                      (json_int_t)vertices, "triangles", (json_int_t)triangles));
}

static mu_obj_piece piece_of(const mu_submesh *submesh, const mu_pose *pose, const mu_vec3 *positions) {
    int32_t node = submesh->part.node;
    return (mu_obj_piece){.name = pose->model->nodes.items[node].name,
                          .positions = positions + submesh->first_vertex,
                          .vertex_count = submesh->primitive->vertex_count,
                          .indices = submesh->primitive->indices,
                          .index_count = submesh->primitive->index_count,
                          .mirrored = !submesh->skinned && mu_matrix_determinant(&pose->worlds[node]) < 0};
}

static bool pose_level(mu_pose_request *request, const mu_model *model) {
    muster_job *job = request->job;
    const muster_pose_options *options = &request->options;
    mu_moment moment = {MU_NONE, options->seconds};
    mu_posed_mesh mesh;
    if ((options->clip && !mu_model_find_clip(job, model, options->clip, &moment.clip)) ||
        !mu_posed_mesh_init(job, request->scratch, model, &model->levels[options->level], 0, &mesh)) {
        return false;
    }
    mu_posed_mesh_sample(&mesh, moment);
    request->piece_count = mesh.surface.submesh_count;
    request->pieces = MU_NEW(request->scratch, mu_obj_piece, request->piece_count);
    for (size_t i = 0; request->pieces && i < request->piece_count; i++) {
        request->pieces[i] = piece_of(&mesh.surface.submeshes[i], &mesh.pose, mesh.positions);
    }
    return mu_job_check(job, request->scratch);
}

muster_result *muster_pose_model(muster_job *job, const muster_model *model, const char *path,
                                 const muster_pose_options *options) {
    if (!mu_require(job, model && path, __func__, "a model and a path")) {
        return NULL;
    }
    mu_arena scratch = mu_job_arena(job);
    mu_pose_request request = {.job = job, .scratch = &scratch, .input = model->path};
    bool ok = mu_pose_request_accept(&request, options, model->level_count) && pose_level(&request, model);
    muster_result *result = ok ? mu_pose_request_finish(&request, path) : NULL;
    mu_arena_clear(&scratch);
    return result;
}
