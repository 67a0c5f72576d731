#include "cli/commands.h"
#include "cli/levels.h"

static cli_status run(cli *call) {
    muster_measure_options chosen;
    muster_measure_options_init(&chosen, sizeof chosen);
    muster_lod_options selection;
    chosen.lod = &selection;
    if (!cli_read_level_options(call->args, &selection, &chosen.max_error_mm)) {
        return CLI_BAD_USAGE;
    }
    chosen.visible_only = arguments_has(call->args, "--visible");
    muster_strings paths = call->args->operands;
    muster_model **models = arguments_allocate(call->args, paths.count, sizeof *models);
    bool loaded = true;
    for (size_t i = 0; loaded && i < paths.count; i++) {
        models[i] = cli_load_model(call, paths.items[i], i == 0);
        loaded = models[i] != NULL;
    }
    const muster_model *const *levels = (const muster_model *const *)models + 1;
    muster_result *result =
        loaded ? muster_measure(call->job, models[0], levels, paths.count - 1, &chosen) : NULL;
    for (size_t i = 0; i < paths.count; i++) {
        muster_model_destroy(models[i]);
    }
    return cli_finish(call, result, cli_print_levels);
}

static const option options[] = {
    {"--visible", NULL, "take no millimetres from surfaces of the source that no view sees"},
    CLI_LEVEL_OPTIONS,
    {0},
};

const cli_command cli_measure = {
    .name = "measure",
    .usage = "SOURCE LEVEL...",
    .summary = "Measure how far levels made by any tool are from their source, in motion: in millimetres,\n"
               "and as the largest size on screen at which they look the same.\n"
               "A level follows the source's bones by name; on another skeleton, it plays its own clips\n"
               "of the same names. The choice of meshes applies to the source.",
    .options = options,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run,
};
