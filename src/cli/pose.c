#include "cli/pose.h"

#include "cli/assets.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/json.h"
#include "tools/model/surface.h"
#include "tools/support/path.h"

#include <float.h>

bool cli_pose_check_level(cli *call, const cli_pose_request *request, uint32_t level_count) {
    return request->level < level_count ||
           MU_JOB_FAIL(call->job, MUSTER_ERROR_ARGUMENT,
                       "%s: has no LOD%u; its last level is %u, and 'muster lod' builds more", request->input,
                       request->level, level_count - 1);
}

cli_status cli_pose_finish(cli *call, const cli_pose_request *request, const mu_obj_piece *pieces,
                           size_t count) {
    size_t vertices = 0;
    size_t triangles = 0;
    for (size_t i = 0; i < count; i++) {
        vertices += pieces[i].vertex_count;
        triangles += pieces[i].index_count / 3;
    }
    if (triangles == 0) {
        mu_error_set(&call->job->error, MUSTER_ERROR_DATA,
                     "%s: LOD%u has no triangles; export it with its mesh", request->input, request->level);
    }
    if (triangles == 0 || !mu_obj_write(call->job, request->output, pieces, count)) {
        return cli_fail(call);
    }
    if (!call->json) {
        cli_print(call, "Wrote %s: %zu vertices, %zu triangles", request->output, vertices, triangles);
        return CLI_DONE;
    }
    return cli_print_json(call, json_pack("{s[o] sI sI so}", "files", cli_json_text(call, request->output),
                                          "vertices", (json_int_t)vertices, "triangles",
                                          (json_int_t)triangles, "warnings", cli_json_warnings(call)));
}

static mu_obj_piece piece_of(const mu_section *section, const mu_pose *pose, const mu_vec3 *positions) {
    int32_t node = section->part.node;
    return (mu_obj_piece){.name = pose->model->nodes.items[node].name,
                          .positions = positions + section->first_vertex,
                          .vertex_count = section->primitive->vertex_count,
                          .indices = section->primitive->indices,
                          .index_count = section->primitive->index_count,
                          .mirrored = !section->skinned && mu_matrix_determinant(&pose->worlds[node]) < 0};
}

static cli_status pose_model(cli *call, const cli_pose_request *request, const mu_model *model) {
    mu_arena *arena = &call->arena;
    mu_moment moment = {MU_NONE, request->time};
    mu_surface surface;
    if (!cli_pose_check_level(call, request, model->level_count) ||
        (request->clip && !mu_model_find_clip(call->job, model, request->clip, &moment.clip)) ||
        !mu_surface_init(call->job, arena, model, &model->levels[request->level], &surface)) {
        return cli_fail(call);
    }
    mu_pose pose;
    mu_pose_init(&pose, arena, model);
    mu_matrix *palette = MU_NEW(arena, mu_matrix, surface.bone_count);
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, surface.vertex_count);
    mu_obj_piece *pieces = MU_NEW(arena, mu_obj_piece, surface.section_count);
    if (!mu_job_check(call->job, arena)) {
        return cli_fail(call);
    }
    mu_pose_sample(&pose, moment);
    mu_surface_pose(&surface, &pose, palette, positions, NULL);
    for (uint32_t i = 0; i < surface.section_count; i++) {
        pieces[i] = piece_of(&surface.sections[i], &pose, positions);
    }
    return cli_pose_finish(call, request, pieces, surface.section_count);
}

static cli_status run(cli *call) {
    cli_pose_request request = {.input = call->operands.items[0], .clip = cli_value(call, "--clip")};
    if (!cli_required(call, "--output", &request.output) ||
        !cli_float(call, "--time", 0, FLT_MAX, &request.time) ||
        !cli_count(call, "--level", 0, MUSTER_MAX_LEVELS - 1, &request.level)) {
        return CLI_BAD_USAGE;
    }
    if (!mu_path_has_extension(request.output, ".obj")) {
        return cli_usage_error(call, "the output '%s' must end in .obj", request.output);
    }
    if (request.time > 0 && !request.clip) {
        mu_warn(call->job, "--time does nothing without --clip, so this is the rest pose");
    }
    if (cli_is_asset(request.input)) {
        return cli_pose_asset(call, &request);
    }
    mu_model *model = cli_load_model(call, request.input);
    cli_status status = model ? pose_model(call, &request, model) : cli_fail(call);
    muster_model_destroy(model);
    return status;
}

static const cli_option options[] = {
    {"--output", "FILE", "the .obj to write"},
    {"--clip", "NAME", "a clip's name, or its number as in '#0' (default: the rest pose)"},
    {"--time", "SECONDS", "from the clip's start; it stops at the clip's end (default 0)"},
    {"--level", "N", "the level to pose (default 0)"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_pose = {
    .name = "pose",
    .usage = "FILE -o OUT.obj [OPTIONS]",
    .summary = "Write the posed mesh of a model or a baked asset as OBJ, in metres with Y up.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
