#include "cli/commands.h"
#include "cli/levels.h"
#include "tools/lod/chain_json.h"
#include "tools/lod/selection.h"

static const cli_option options[] = {CLI_LEVEL_OPTIONS, {0}};

typedef struct yardstick {
    mu_model *source;
    mu_frames frames;
    json_t *levels;
} yardstick;

static bool add_level(cli *call, const yardstick *against, const mu_model *model, uint32_t number,
                      const mu_measurement *error) {
    mu_level_counts counts;
    if (!mu_count_level(call->job, model, &model->levels[number], &counts)) {
        return false;
    }
    json_t *level = json_pack("{sosi}", "file", mu_json_printable(model->path), "level", (int)number);
    bool ok = json_object_update_new(level, mu_level_to_json(against->source, &counts, error)) == 0;
    return (json_array_append_new(against->levels, level) == 0 && ok) || mu_fail_memory(&call->job->error);
}

// A file that holds a chain gives a row for each of its levels.
static bool measure_file(cli *call, const yardstick *against, const char *path) {
    mu_model *model = cli_load_model_alone(call, path);
    if (!model) {
        return false;
    }
    mu_candidate candidates[MUSTER_MAX_LEVELS];
    mu_measurement errors[MUSTER_MAX_LEVELS];
    for (uint32_t i = 0; i < model->level_count; i++) {
        candidates[i] = (mu_candidate){model, &model->levels[i], MU_MEASURE_PEAK};
    }
    bool ok = (mu_number_nameless_clips(model) || mu_fail_memory(&call->job->error)) &&
              mu_measure(call->job, &call->arena, against->source, &against->frames, candidates,
                         model->level_count, errors);
    for (uint32_t i = 0; ok && i < model->level_count; i++) {
        ok = add_level(call, against, model, i, &errors[i]);
    }
    muster_model_destroy(model);
    return ok;
}

static json_t *measure_files(cli *call, mu_model *source, bool synthetic) {
    muster_job *job = call->job;
    yardstick against = {.source = source, .levels = json_array()};
    bool ok = mu_frames_choose(job, &call->arena, source, MU_TRAINING_POSES, &against.frames);
    job->progress_span = 1 / (float)(call->operands.count - 1);
    for (size_t i = 1; ok && i < call->operands.count; i++) {
        job->progress_start = (float)(i - 1) * job->progress_span;
        ok = measure_file(call, &against, call->operands.items[i]);
    }
    json_t *result = ok ? mu_result_to_json(source, &against.frames, synthetic) : NULL;
    if (ok && (json_object_set(result, "levels", against.levels) != 0 ||
               json_object_set_new(result, "warnings",
                                   mu_json_strings(job->warnings.items, job->warnings.count)) != 0)) {
        mu_fail_memory(&job->error);
        json_decref(result);
        result = NULL;
    }
    json_decref(against.levels);
    return result;
}

static cli_status report(cli *call, json_t *result, float max_error_mm) {
    bool within = cli_check_max_error(call, result, "", max_error_mm);
    cli_status status = CLI_DONE;
    if (call->json) {
        status = cli_print_json(call, result);
    } else {
        cli_print_levels(call, result);
        json_decref(result);
    }
    if (!within) {
        cli_print_error(call);
    }
    return within ? status : CLI_FAILED;
}

static cli_status run(cli *call) {
    muster_lod_options chosen;
    float max_error_mm;
    if (!cli_read_level_options(call, &chosen, &max_error_mm)) {
        return CLI_BAD_USAGE;
    }
    bool synthetic = false;
    mu_model *model = cli_load_model(call, call->operands.items[0]);
    mu_model *source = model ? mu_select_source(call->job, model, &chosen, &synthetic) : NULL;
    json_t *result = source ? measure_files(call, source, synthetic) : NULL;
    muster_model_destroy(source);
    muster_model_destroy(model);
    return result ? report(call, result, max_error_mm) : cli_fail(call);
}

const cli_command cli_measure = {
    .name = "measure",
    .usage = "SOURCE LEVEL...",
    .summary = "Measure how far levels made by any tool are from their source, in motion.\n"
               "A level follows the source's bones by name; on another skeleton, it plays its own clips\n"
               "of the same names. The choice of meshes applies to the source.",
    .options = options,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run,
};
