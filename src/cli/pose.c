#include "cli/commands.h"

#include <float.h>

static void print_pose(cli *call, const json_t *pose) {
    cli_print(call, "Wrote %s: %.0f vertices, %.0f triangles", cli_output(call), cli_number(pose, "vertices"),
              cli_number(pose, "triangles"));
}

static cli_status run(cli *call) {
    arguments *args = call->args;
    muster_pose_options chosen;
    muster_pose_options_init(&chosen, sizeof chosen);
    chosen.clip = arguments_value(args, "--clip");
    const char *path = cli_output(call);
    if (!path || !arguments_float(args, "--time", 0, FLT_MAX, &chosen.seconds) ||
        !arguments_count(args, "--level", 0, MUSTER_MAX_LEVELS - 1, &chosen.level) ||
        !cli_check_extension(call, path, ".obj")) {
        return CLI_BAD_USAGE;
    }
    const char *input = args->operands.items[0];
    if (has_extension(input, ".muster")) {
        return cli_finish(call, muster_pose_asset(call->job, input, path, &chosen), print_pose);
    }
    muster_model *model = cli_load_model(call, input, true);
    muster_result *result = model ? muster_pose_model(call->job, model, path, &chosen) : NULL;
    muster_model_destroy(model);
    return cli_finish(call, result, print_pose);
}

static const option options[] = {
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
