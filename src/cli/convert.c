#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/json.h"

#include "tools/io/load_save.h"

static cli_status print_written(cli *call, const mu_outputs *outputs) {
    if (!call->json) {
        for (size_t i = 0; i < outputs->files.count; i++) {
            cli_print(call, "Wrote %s", outputs->files.items[i].path);
        }
        return CLI_DONE;
    }
    json_t *files = json_array();
    for (size_t i = 0; i < outputs->files.count; i++) {
        cli_json_append(&files, cli_json_text(call, outputs->files.items[i].path));
    }
    return cli_print_json(call, json_pack("{soso}", "files", files, "warnings", cli_json_warnings(call)));
}

static cli_status run(cli *call) {
    const char *path;
    if (!cli_required(call, "--output", &path)) {
        return CLI_BAD_USAGE;
    }
    if (!mu_model_can_write(path)) {
        return cli_usage_error(call, "the output '%s' must end in .glb, .gltf or .fbx", path);
    }
    mu_model *model = cli_load_model(call, call->operands.items[0]);
    mu_outputs outputs = mu_outputs_make(call->job);
    bool ok =
        model && mu_model_encode(call->job, model, path, &outputs) && mu_outputs_commit(call->job, &outputs);
    cli_status status = ok ? print_written(call, &outputs) : cli_fail(call);
    mu_arena_clear(&outputs.arena);
    muster_model_destroy(model);
    return status;
}

static const cli_option options[] = {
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
