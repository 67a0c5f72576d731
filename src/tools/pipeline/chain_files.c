#include "tools/pipeline/chain_files.h"

#include "tools/io/fbx/fbx.h"
#include "tools/io/load_save.h"
#include "tools/lod/strip.h"
#include "tools/pipeline/chain_report.h"
#include "tools/pipeline/unity_script.h"
#include "tools/support/path.h"

#include <string.h>

#define GENERATOR "Muster"

// Paths are relative to the folder.
typedef struct layout {
    mu_arena *arena;
    const mu_chain_files *files;
    const char *model;
    const char *json;
    const char *report_or_script;
    const char *installed; // the full path of a script that makes ours needless, or NULL
    const char *splits[MUSTER_MAX_LEVELS];
    const char *written[MUSTER_MAX_LEVELS + 3];
    size_t written_count;
    json_t *earlier; // the JSON of the last build, or NULL
} layout;

static const char *path_of(const layout *names, const char *name) {
    const char *path = mu_path_join(names->arena, names->files->folder, name);
    return path ? path : ""; // the arena remembers the failure
}

// Reads a file that may be about to be replaced, without making it one of the job's inputs.
static bool read_existing(muster_job *job, const layout *names, const char *name, mu_bytes *bytes) {
    const char *path = path_of(names, name);
    size_t input_count = job->inputs.count;
    bool found = mu_platform_examine(path, NULL) == MU_PATH_FILE &&
                 mu_file_read_from_disk(job, names->arena, path, bytes);
    job->inputs.count = input_count;
    return found;
}

// Two copies of the script in one project do not compile.
static const char *script_elsewhere(const layout *names) {
    bool wanted = names->files->options.engine == MUSTER_ENGINE_UNITY &&
                  mu_platform_examine(path_of(names, MU_UNITY_SCRIPT_PATH), NULL) == MU_PATH_MISSING;
    return wanted ? mu_unity_installed_script(names->arena, names->files->folder) : NULL;
}

static bool lay_out(muster_job *job, uint32_t level_count, layout *names) {
    const mu_chain_files *files = names->files;
    mu_arena *arena = names->arena;
    names->model = mu_arena_format(arena, "%s.%s", files->stem,
                                   files->options.engine == MUSTER_ENGINE_GLTF ? "glb" : "fbx");
    names->json = mu_arena_format(arena, "%s.lod.json", files->stem);
    names->report_or_script = files->options.engine == MUSTER_ENGINE_UNITY
                                  ? MU_UNITY_SCRIPT_PATH
                                  : mu_arena_format(arena, "%s.html", files->stem);
    names->written[names->written_count++] = names->model;
    names->written[names->written_count++] = names->json;
    names->installed = script_elsewhere(names);
    if (!names->installed) {
        names->written[names->written_count++] = names->report_or_script;
    }
    for (uint32_t i = 0; i < MUSTER_MAX_LEVELS; i++) {
        names->splits[i] = mu_arena_format(arena, "%s_LOD%u.glb", files->stem, i);
        if (files->options.split && i < level_count) {
            names->written[names->written_count++] = names->splits[i];
        }
    }
    mu_bytes earlier;
    if (!arena->failed && read_existing(job, names, names->json, &earlier)) {
        names->earlier = json_loadb((const char *)earlier.data, earlier.size, 0, NULL);
    }
    return mu_job_check(job, arena);
}

static bool was_written_before(const layout *names, const char *name) {
    const json_t *files = json_object_get(names->earlier, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *listed = json_string_value(json_array_get(files, i));
        if (listed && strcmp(listed, name) == 0) {
            return true;
        }
    }
    return false;
}

// Every file that Muster writes names it. A version must follow, since a mesh or a note could have
// the word too. Unity's script has none, so that it is the same from one version to the next.
static bool names_muster(const char *name, mu_bytes bytes) {
    bool is_script = strcmp(name, MU_UNITY_SCRIPT_PATH) == 0;
    size_t length = strlen(GENERATOR);
    for (size_t at = 0; at + length + 2 <= bytes.size; at++) {
        const uint8_t *text = bytes.data + at;
        if (text[0] == GENERATOR[0] && memcmp(text, GENERATOR, length) == 0 &&
            (is_script || (text[length] == ' ' && text[length + 1] >= '0' && text[length + 1] <= '9'))) {
            return true;
        }
    }
    return false;
}

static bool check_name(muster_job *job, const layout *names, const char *name) {
    const char *path = path_of(names, name);
    if (mu_file_is_among(job->inputs, path)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_FILE,
                           "%s: is an input, and Muster never overwrites one; choose another output folder",
                           path);
    }
    mu_bytes bytes;
    if (!names->files->options.force && read_existing(job, names, name, &bytes) && bytes.size > 0 &&
        !names_muster(name, bytes)) {
        return MU_JOB_FAIL(
            job, MUSTER_ERROR_FILE,
            "%s: Muster did not make this file; choose another folder, or replace it with --force", path);
    }
    return mu_job_check(job, names->arena);
}

static bool check_names(muster_job *job, const layout *names) {
    bool ok = true;
    for (size_t i = 0; ok && i < names->written_count; i++) {
        ok = check_name(job, names, names->written[i]);
    }
    return ok;
}

static bool check_installed(muster_job *job, const layout *names) {
    if (!names->installed) {
        return true;
    }
    mu_bytes theirs;
    if (!mu_file_read_from_disk(job, names->arena, names->installed, &theirs)) {
        return false;
    }
    mu_bytes ours = mu_unity_script();
    if (theirs.size != ours.size || memcmp(theirs.data, ours.data, ours.size) != 0) {
        mu_warn(job,
                "%s: differs from this Muster's script, and is kept; to renew it, delete it and build again",
                names->installed);
    }
    return true;
}

bool mu_chain_files_check(muster_job *job, const mu_chain_files *files, uint32_t level_count) {
    mu_arena scratch = mu_job_arena(job);
    layout names = {.arena = &scratch, .files = files};
    bool ok = lay_out(job, level_count, &names) && check_names(job, &names) && check_installed(job, &names);
    json_decref(names.earlier);
    mu_arena_clear(&scratch);
    return ok;
}

static bool add_model(muster_job *job, const layout *names, const muster_chain *chain, mu_outputs *outputs) {
    const char *path = path_of(names, names->model);
    if (names->files->options.engine == MUSTER_ENGINE_GLTF) {
        return mu_job_check(job, names->arena) && mu_model_encode(job, chain->result, path, outputs);
    }
    mu_fbx_options options = {.lod_group = names->files->options.engine == MUSTER_ENGINE_UNREAL};
    mu_bytes bytes;
    return mu_fbx_write(job, &outputs->arena, chain->result, &options, &bytes) &&
           mu_outputs_add(job, outputs, path, bytes);
}

static bool add_report_or_script(muster_job *job, const layout *names, const muster_chain *chain,
                                 mu_outputs *outputs) {
    if (names->installed) {
        return true;
    }
    mu_bytes bytes = mu_unity_script();
    return (names->files->options.engine == MUSTER_ENGINE_UNITY ||
            mu_report_write(job, &outputs->arena, chain, &bytes)) &&
           mu_outputs_add(job, outputs, path_of(names, names->report_or_script), bytes);
}

static bool add_split(muster_job *job, const layout *names, const muster_chain *chain, uint32_t number,
                      mu_outputs *outputs) {
    const char *path = path_of(names, names->splits[number]);
    if (names->files->options.strip) {
        mu_model *stripped = mu_job_check(job, names->arena) ? mu_strip_level(job, chain, number) : NULL;
        bool ok = stripped && mu_model_encode(job, stripped, path, outputs);
        muster_model_destroy(stripped);
        return ok;
    }
    mu_model plain = *chain->result;
    plain.levels[0] = (mu_level){.parts = chain->result->levels[number].parts};
    plain.level_count = 1;
    return mu_job_check(job, names->arena) && mu_model_encode(job, &plain, path, outputs);
}

static bool add_json(muster_job *job, const layout *names, json_t *json, mu_outputs *outputs) {
    if (json_object_set_new(json, "files", mu_json_strings(names->written, names->written_count)) != 0) {
        return mu_fail_memory(&job->error);
    }
    mu_bytes bytes;
    return mu_json_encode(job, &outputs->arena, json, &bytes) &&
           mu_outputs_add(job, outputs, path_of(names, names->json), bytes);
}

// Only names of our own pattern are ever removed, whatever the earlier JSON lists.
static void list_stale_splits(muster_job *job, const layout *names, uint32_t first, muster_result *result) {
    mu_arena *arena = &result->outputs.arena;
    for (uint32_t i = first; i < MUSTER_MAX_LEVELS; i++) {
        const char *name = names->splits[i];
        const char *path = path_of(names, name);
        mu_bytes bytes;
        if (was_written_before(names, name) && !mu_file_is_among(job->inputs, path) &&
            read_existing(job, names, name, &bytes) && names_muster(name, bytes)) {
            (void)MU_LIST_PUSH(arena, &result->obsolete, mu_arena_string(arena, path));
        }
    }
}

bool mu_chain_files_encode(muster_job *job, const mu_chain_files *files, const muster_chain *chain,
                           json_t *json, muster_result *result) {
    mu_outputs *outputs = &result->outputs;
    mu_arena scratch = mu_job_arena(job);
    layout names = {.arena = &scratch, .files = files};
    uint32_t split_count = files->options.split ? chain->level_count : 0;
    bool ok = lay_out(job, chain->level_count, &names) && check_names(job, &names) &&
              add_model(job, &names, chain, outputs) && add_report_or_script(job, &names, chain, outputs);
    for (uint32_t number = 0; ok && number < split_count; number++) {
        ok = add_split(job, &names, chain, number, outputs);
    }
    if (ok) {
        list_stale_splits(job, &names, split_count, result);
    }
    ok = ok && add_json(job, &names, json, outputs) && mu_job_check(job, &scratch);
    json_decref(names.earlier);
    mu_arena_clear(&scratch);
    return ok;
}
