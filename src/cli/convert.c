#include "cli/commands.h"

static cli_status run(cli *call) {
    const char *path = cli_output(call);
    if (!path || !cli_check_extension(call, path, CLI_MODEL_EXTENSIONS)) {
        return CLI_BAD_USAGE;
    }
    muster_model *model = cli_load_model(call, call->args->operands.items[0], true);
    muster_result *result = model ? muster_export_model(call->job, model, path) : NULL;
    muster_model_destroy(model);
    return cli_finish(call, result, cli_print_files);
}

static const option options[] = {
    {"--output", "FILE", "the .glb, .gltf or .fbx to write"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_convert = {
    .name = "convert",
    .usage = "IN -o OUT [OPTIONS]",
    .summary = "Convert a model between .glb, .gltf and .fbx.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
