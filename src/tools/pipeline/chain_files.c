#include "tools/pipeline/chain_files.h"

#include "tools/io/load_save.h"
#include "tools/lod/strip.h"
#include "tools/pipeline/chain_report.h"

#include <string.h>

#define GENERATOR "Muster"

// Names are relative to the folder.
typedef struct layout {
    mu_arena scratch;
    const mu_chain_files *files;
    const mu_engine *engine;
    mu_engine_folder folder;
    const char *json;
    const char *report; // or NULL
    const char *splits[MUSTER_MAX_LEVELS];
    MU_LIST(mu_engine_file) written; // every file, though only the engine's have their bytes
    json_t *earlier;                 // the JSON of the last build, or NULL
} layout;

static const char *path_of(const layout *names, const char *name) {
    return mu_engine_path(&names->folder, name);
}

static bool read_existing(layout *names, const char *name, mu_bytes *bytes) {
    return mu_engine_read_existing(&names->folder, &names->scratch, name, bytes);
}

static const char *add_name(layout *names, const char *suffix) {
    const char *name = mu_arena_format(&names->scratch, "%s.%s", names->files->stem, suffix);
    (void)MU_LIST_PUSH(&names->scratch, &names->written, (mu_engine_file){.name = name});
    return name;
}

// Call release() afterwards, whatever the outcome. The engine's files go in `arena`, or else are a trial.
static bool lay_out(muster_job *job, const mu_chain_files *files, uint32_t level_count, mu_arena *arena,
                    layout *names) {
    *names = (layout){mu_job_arena(job), files, .engine = mu_engine_find(files->options.engine)};
    mu_arena *scratch = &names->scratch;
    mu_engine_folder *folder = &names->folder;
    *folder =
        (mu_engine_folder){job, arena ? arena : scratch, files->folder, files->stem, .is_trial = !arena};
    folder->model_name = add_name(names, names->engine->extension);
    names->json = add_name(names, "lod.json");
    names->report = files->has_report ? add_name(names, "html") : NULL;
    if (!mu_job_check(job, scratch) || (names->engine->add_files && !names->engine->add_files(folder))) {
        return false;
    }
    for (size_t i = 0; i < folder->files.count; i++) {
        (void)MU_LIST_PUSH(scratch, &names->written, folder->files.items[i]);
    }
    for (uint32_t i = 0; i < MUSTER_MAX_LEVELS; i++) {
        names->splits[i] = mu_arena_format(scratch, "%s_LOD%u.glb", files->stem, i);
        if (files->options.split && i < level_count) {
            (void)MU_LIST_PUSH(scratch, &names->written, (mu_engine_file){.name = names->splits[i]});
        }
    }
    mu_bytes earlier;
    if (read_existing(names, names->json, &earlier)) {
        names->earlier = json_loadb((const char *)earlier.data, earlier.size, 0, NULL);
    }
    return mu_job_check(job, scratch) && mu_job_check(job, folder->arena);
}

static void release(layout *names) {
    json_decref(names->earlier);
    mu_arena_clear(&names->scratch);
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

// A version must follow the name, since a mesh or a note could have the word too.
static bool names_muster(mu_bytes bytes, mu_file_mark mark) {
    size_t length = strlen(GENERATOR);
    for (size_t at = 0; at + length + 2 <= bytes.size; at++) {
        const uint8_t *text = bytes.data + at;
        if (text[0] == GENERATOR[0] && memcmp(text, GENERATOR, length) == 0 &&
            (mark == MU_MARK_NAME ||
             (text[length] == ' ' && text[length + 1] >= '0' && text[length + 1] <= '9'))) {
            return true;
        }
    }
    return false;
}

static bool check_name(muster_job *job, layout *names, const mu_engine_file *file) {
    const char *path = path_of(names, file->name);
    if (mu_file_is_among(job->inputs, path)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_FILE,
                           "%s: is an input, and Muster never overwrites one; choose another output folder",
                           path);
    }
    mu_bytes bytes;
    if (!names->files->options.force && file->mark != MU_MARK_NONE &&
        read_existing(names, file->name, &bytes) && bytes.size > 0 &&
        !(file->mark == MU_MARK_LISTED ? was_written_before(names, file->name)
                                       : names_muster(bytes, file->mark))) {
        return MU_JOB_FAIL(
            job, MUSTER_ERROR_FILE,
            "%s: Muster did not make this file; choose another folder, or replace it with --force", path);
    }
    return mu_job_check(job, &names->scratch) && mu_job_check(job, names->folder.arena);
}

static bool check_names(muster_job *job, layout *names) {
    bool ok = true;
    for (size_t i = 0; ok && i < names->written.count; i++) {
        ok = check_name(job, names, &names->written.items[i]);
    }
    return ok;
}

bool mu_chain_files_check(muster_job *job, const mu_chain_files *files, uint32_t level_count) {
    layout names;
    bool ok = lay_out(job, files, level_count, NULL, &names) && check_names(job, &names);
    release(&names);
    return ok;
}

static bool add_engine_files(muster_job *job, const layout *names, mu_engine_model levels,
                             mu_outputs *outputs) {
    const char *path = path_of(names, names->folder.model_name);
    bool ok = mu_job_check(job, &outputs->arena) && names->engine->encode(job, levels, path, outputs);
    for (size_t i = 0; ok && i < names->folder.files.count; i++) {
        const mu_engine_file *file = &names->folder.files.items[i];
        ok = !file->bytes.data || mu_outputs_add(job, outputs, path_of(names, file->name), file->bytes);
        if (ok && file->bytes.data) { // a script serves every character in its folder
            outputs->files.items[outputs->files.count - 1].is_shared = file->mark == MU_MARK_NAME;
        }
    }
    return ok;
}

static bool add_report(muster_job *job, const layout *names, const muster_chain *chain, mu_outputs *outputs) {
    mu_bytes bytes;
    return !names->report || (mu_report_write(job, &outputs->arena, chain, &bytes) &&
                              mu_outputs_add(job, outputs, path_of(names, names->report), bytes));
}

static bool add_split(muster_job *job, const layout *names, const muster_chain *chain, uint32_t number,
                      mu_outputs *outputs) {
    const char *path = path_of(names, names->splits[number]);
    if (names->files->options.strip) {
        mu_model *stripped = mu_job_check(job, &outputs->arena) ? mu_strip_level(job, chain, number) : NULL;
        bool ok = stripped && mu_model_encode(job, stripped, path, outputs);
        muster_model_destroy(stripped);
        return ok;
    }
    mu_model plain = *chain->result;
    plain.levels[0] = (mu_level){.parts = chain->result->levels[number].parts};
    plain.level_count = 1;
    return mu_job_check(job, &outputs->arena) && mu_model_encode(job, &plain, path, outputs);
}

static bool add_json(muster_job *job, const layout *names, json_t *json, mu_outputs *outputs) {
    json_t *files = json_array();
    for (size_t i = 0; i < names->written.count; i++) {
        mu_json_append(&files, mu_json_printable(names->written.items[i].name));
    }
    if (json_object_set_new(json, "files", files) != 0) {
        return mu_fail_memory(&job->error);
    }
    mu_bytes bytes;
    return mu_json_encode(job, &outputs->arena, json, &bytes) &&
           mu_outputs_add(job, outputs, path_of(names, names->json), bytes);
}

// Only names of our own pattern are ever removed, whatever the earlier JSON lists.
static void list_stale_splits(muster_job *job, layout *names, uint32_t first, muster_result *result) {
    mu_arena *arena = &result->outputs.arena;
    for (uint32_t i = first; i < MUSTER_MAX_LEVELS; i++) {
        const char *name = names->splits[i];
        const char *path = path_of(names, name);
        mu_bytes bytes;
        if (was_written_before(names, name) && !mu_file_is_among(job->inputs, path) &&
            read_existing(names, name, &bytes) && names_muster(bytes, MU_MARK_VERSION)) {
            (void)MU_LIST_PUSH(arena, &result->obsolete, mu_arena_string(arena, path));
        }
    }
}

bool mu_chain_files_encode(muster_job *job, const mu_chain_files *files, mu_engine_model levels,
                           const muster_chain *chain, json_t *json, muster_result *result) {
    mu_outputs *outputs = &result->outputs;
    layout names;
    uint32_t level_count = levels.model->level_count;
    uint32_t split_count = files->options.split ? level_count : 0;
    bool ok = lay_out(job, files, level_count, &outputs->arena, &names) && check_names(job, &names) &&
              add_engine_files(job, &names, levels, outputs) && add_report(job, &names, chain, outputs);
    for (uint32_t number = 0; ok && number < split_count; number++) {
        ok = add_split(job, &names, chain, number, outputs);
    }
    if (ok) {
        list_stale_splits(job, &names, split_count, result);
    }
    ok = ok && add_json(job, &names, json, outputs) && mu_job_check(job, &names.scratch);
    release(&names);
    return ok;
}
