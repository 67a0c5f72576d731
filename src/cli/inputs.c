#include "cli/inputs.h"

bool cli_load_options(cli *call, muster_load_options *options) {
    muster_load_options_init(options, sizeof *options);
    options->allow_outside_files = cli_has(call, "--allow-outside-files");
    options->clip_files = cli_values(call, "--clips", &options->clip_file_count);
    return mu_job_check(call->job, &call->arena);
}

static mu_model *load(cli *call, const char *path, bool with_clips) {
    muster_load_options options;
    if (!cli_load_options(call, &options)) {
        return NULL;
    }
    options.clip_file_count = with_clips ? options.clip_file_count : 0;
    return muster_model_load(call->job, path, &options);
}

mu_model *cli_load_model(cli *call, const char *path) {
    return load(call, path, true);
}

mu_model *cli_load_model_alone(cli *call, const char *path) {
    return load(call, path, false);
}
