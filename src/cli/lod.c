#include "cli/commands.h"
#include "cli/levels.h"
#include "tools/lod/spec.h"
#include "tools/pipeline/chain_files.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

static const cli_option options[] = {
    {"--output", "DIR", "the folder for the model, its JSON and its report"},
    {"--level", "SPEC", "one level after LOD0; may be repeated, up to 7 times"},
    {"--keep", "BONES", "groups, names or patterns of bones that no level drops"},
    {"--rounds", "N", "further tries that protect the worst places (default: 2)"},
    {"--no-morphs", NULL, "drop the morphs below LOD0"},
    {"--pixel-budget", "PIXELS", "the error that may show on screen (default: 1)"},
    {"--screen-height", "PIXELS", "the screen that the switch heights are for (default: 1080)"},
    {"--cull-below", "SHARE", "hide the character under this share of the screen (default: 0.01)"},
    {"--split", NULL, "also write each level as a plain <name>_LOD<n>.glb"},
    {"--for", "ENGINE", "unity or unreal: write FBX in place of GLB"},
    {"--force", NULL, "replace files that Muster did not make"},
    CLI_LEVEL_OPTIONS,
    {0},
};

typedef struct order {
    muster_lod_options options;
    mu_chain_files files;
    uint32_t level_count;
    float max_error_mm;
} order;

static bool read_engine(const cli *call, mu_engine *engine) {
    const char *name = cli_value(call, "--for");
    if (!name || mu_text_equal_folded(name, "unity")) {
        *engine = name ? MU_FOR_UNITY : MU_FOR_GLTF;
    } else if (mu_text_equal_folded(name, "unreal")) {
        *engine = MU_FOR_UNREAL;
    } else {
        cli_usage_error(call, "--for takes unity or unreal, not '%s'; leave it out for Godot and the web",
                        name);
        return false;
    }
    return true;
}

static bool read_order(cli *call, order *asked) {
    muster_lod_options *lod = &asked->options;
    if (!cli_read_level_options(call, lod, &asked->max_error_mm) ||
        !cli_required(call, "--output", &asked->files.folder) || !read_engine(call, &asked->files.engine) ||
        !cli_count(call, "--rounds", 0, MU_MAX_ROUNDS, &lod->rounds) ||
        !cli_float(call, "--pixel-budget", 0.001F, 1000, &lod->pixel_budget) ||
        !cli_float(call, "--screen-height", 1, 100000, &lod->screen_pixels) ||
        !cli_float(call, "--cull-below", 0, MU_MAX_CULL_BELOW, &lod->cull_below)) {
        return false;
    }
    lod->levels = cli_strings(call, "--level");
    lod->kept_bones = cli_strings(call, "--keep");
    lod->keep_morphs = !cli_has(call, "--no-morphs");
    asked->files.split = cli_has(call, "--split");
    asked->files.force = cli_has(call, "--force");
    mu_level_specs specs;
    if (!mu_level_specs_parse(call->job, &call->arena, lod->levels, &specs)) {
        cli_usage_error(call, "%s", call->job->error.message);
        return false;
    }
    asked->level_count = specs.count + 1;
    return true;
}

// Every input is protected from the start, though they are read one by one. NULL on failure.
static const char **name_outputs(cli *call) {
    muster_job *job = call->job;
    const char **paths = call->operands.items;
    const char **stems = MU_NEW(&call->arena, const char *, call->operands.count);
    for (size_t i = 0; stems && i < call->operands.count; i++) {
        stems[i] = mu_path_stem(&call->arena, paths[i]);
        if (!stems[i] || !MU_LIST_PUSH(&job->arena, &job->inputs, paths[i])) {
            mu_fail_memory(&job->error);
            return NULL;
        }
        for (size_t j = 0; j < i; j++) {
            if (mu_text_equal_folded(stems[i], stems[j])) {
                mu_error_set(&job->error, MUSTER_ERROR_FILE,
                             "%s: its outputs would replace those of %s; rename one, or use two folders",
                             paths[i], paths[j]);
                return NULL;
            }
        }
    }
    return mu_job_check(job, &call->arena) ? stems : NULL;
}

static void print_result(cli *call, const order *asked, const json_t *result) {
    cli_print_levels(call, result);
    const json_t *files = json_object_get(result, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *path =
            mu_path_join(&call->arena, asked->files.folder, json_string_value(json_array_get(files, i)));
        cli_print(call, "wrote %s", path ? path : asked->files.folder);
    }
}

// `result` gets the figures even if they are over the limit, and otherwise the error.
static bool build_one(cli *call, const order *asked, const char *path, json_t **result) {
    muster_job *job = call->job;
    size_t first_warning = job->warnings.count;
    mu_model *model = cli_load_model(call, path);
    bool ok = model && mu_chain_files_check(job, &asked->files, asked->level_count);
    muster_chain *chain = ok ? mu_chain_build(job, model, &asked->options, first_warning) : NULL;
    *result = chain ? mu_chain_to_json(chain) : NULL;
    ok = chain && (*result || mu_fail_memory(&job->error));
    bool within = ok && cli_check_max_error(call, *result, path, asked->max_error_mm);
    ok = ok && (!within || mu_chain_files_write(job, &asked->files, chain, *result));
    muster_chain_destroy(chain);
    muster_model_destroy(model);
    if (!ok) {
        json_decref(*result);
        *result = json_pack("{ss}", "error", job->error.message);
    } else if (!call->json) {
        print_result(call, asked, *result);
    }
    return ok && within;
}

static cli_status run(cli *call) {
    order asked = {0};
    if (!read_order(call, &asked)) {
        return CLI_BAD_USAGE;
    }
    const char **stems = name_outputs(call);
    if (!stems) {
        return cli_fail(call);
    }
    json_t *results = json_array();
    cli_status status = CLI_DONE;
    for (size_t i = 0; i < call->operands.count; i++) {
        json_t *result;
        asked.files.stem = stems[i];
        if (!build_one(call, &asked, call->operands.items[i], &result)) {
            cli_print_error(call);
            status = CLI_FAILED;
        }
        json_array_append_new(results, result);
    }
    json_t *shown = call->operands.count == 1 ? json_array_get(results, 0) : results;
    if (call->json && cli_print_json(call, json_incref(shown)) != CLI_DONE) {
        status = CLI_FAILED;
    }
    json_decref(results);
    return status;
}

const cli_command cli_lod = {
    .name = "lod",
    .usage = "FILE... -o DIR [--level SIZE:INFLUENCES[:BONES,...]]...",
    .summary = "Build levels of detail fitted to the character's motion, and measure them.\n"
               "The default levels are 0.5:4, 0.25:2:twist and 0.1:2:twist,fingers.\n"
               "SIZE is a ratio of the triangles (0.25), a count (1500tris) or a worst error (5mm).\n"
               "BONES are those to do without: the groups fingers, twist and face, names, and patterns\n"
               "with * and ?. A count such as 24bones drops those that matter least.",
    .options = options,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run,
};
