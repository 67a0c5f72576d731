#include "tools/io/clip_files.h"

#include "tools/io/load_save.h"
#include "tools/model/name_match.h"
#include "tools/rig/clip_transfer.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"
#include "tools/support/sort.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

static bool has_clip(const mu_model *model, const char *name) {
    return mu_names_find(MU_NAMES("clip", model->clips.items, model->clips.count), name) < model->clips.count;
}

// A file's only clip is named after the file where the file's name says more.
static const char *name_clip(mu_model *model, const mu_model *source, const char *own_name) {
    static const char *const defaults[] = {"", "mixamo.com", "Take 001", "Armature|mixamo.com|Layer0"};
    mu_arena *arena = &model->arena;
    const char *file_name = mu_clip_name_from_path(arena, source->path);
    if (!file_name) {
        return NULL;
    }
    bool by_file = strchr(mu_path_name(source->path), '@') != NULL;
    for (size_t i = 0; i < MU_COUNT(defaults); i++) {
        by_file |= strcmp(own_name, defaults[i]) == 0;
    }
    const char *name = mu_arena_string(arena, by_file && source->clips.count == 1 ? file_name : own_name);
    if (name && has_clip(model, name)) {
        bool is_named_twice = strcmp(name, file_name) == 0;
        return is_named_twice ? mu_arena_format(arena, "%s|%zu", name, model->clips.count)
                              : mu_arena_format(arena, "%s|%s", file_name, name);
    }
    return name;
}

// A file that the user did not name must not stop the model from loading just for being of no use.
static bool add_file(muster_job *job, mu_model *model, const char *path, bool allow_outside_files,
                     bool named) {
    mu_model *source = mu_model_read(job, path, allow_outside_files);
    if (!source) {
        return false;
    }
    size_t before = model->clips.count;
    bool ok = mu_transfer_clips(job, source, model);
    size_t after = model->clips.count;
    for (size_t i = before; ok && i < after; i++) {
        model->clips.count = i; // so that it is compared with the earlier ones alone
        model->clips.items[i].name = name_clip(model, source, model->clips.items[i].name);
        model->clips.count = after;
        ok = mu_job_check(job, &model->arena);
    }
    if (ok && after == before) {
        ok =
            MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: %s", path,
                        source->clips.count == 0 ? "has no clips; export it with its animation"
                                                 : "moves no bone of the model; export it from the same rig");
    }
    if (!ok && !named && job->error.status == MUSTER_ERROR_DATA) {
        mu_warn(job, "%s", job->error.message);
        ok = true;
    }
    muster_model_destroy(source);
    return ok;
}

// Whether it is the model, or a file whose clips it has been given.
static bool is_taken(const muster_job *job, mu_arena *scratch, const mu_model *model, const char *path,
                     const mu_string_list *added) {
    bool taken = mu_file_is_same(job, scratch, path, model->path);
    for (size_t i = 0; i < added->count; i++) {
        taken |= mu_file_is_same(job, scratch, path, added->items[i]);
    }
    return taken;
}

// A folder or a pattern may hold files of no use, but not those alone.
static bool add_named(muster_job *job, mu_model *model, const char *name, bool allow_outside_files,
                      mu_arena *scratch, mu_string_list *added) {
    size_t count;
    const char *const *paths = muster_find_models(job, name, &count);
    bool ok = paths != NULL;
    bool is_of_use = false;
    for (size_t i = 0; ok && i < count; i++) {
        size_t before = model->clips.count;
        bool taken = is_taken(job, scratch, model, paths[i], added);
        ok = taken || add_file(job, model, paths[i], allow_outside_files, count == 1);
        is_of_use |= taken || model->clips.count > before;
        MU_LIST_PUSH(scratch, added, paths[i]);
    }
    return ok && (is_of_use ||
                  MU_JOB_FAIL(job, count ? MUSTER_ERROR_DATA : MUSTER_ERROR_FILE,
                              "%s: names no file with clips for %s; check the path", name, model->path));
}

// A pattern and not the folder, so that no other new file there makes the model's results stale.
static bool note_search_beside(muster_job *job, mu_arena *scratch, const char *path) {
    int stem_length = (int)(strlen(path) - strlen(mu_path_extension(path)));
    const char *pattern = mu_arena_format(scratch, "%.*s@*.fbx", stem_length, path);
    return mu_job_check(job, scratch) && mu_file_protect(job, pattern);
}

// A model that Muster wrote beside its source has these clips already.
static bool add_files_beside(muster_job *job, mu_model *model, const muster_load_options *options,
                             mu_arena *scratch, const mu_string_list *added) {
    const char *folder = mu_path_folder(scratch, model->path);
    const char *stem = mu_path_stem(scratch, model->path);
    mu_string_list names = {0};
    if (!folder || !stem || !mu_platform_list(scratch, folder, &names) || names.count == 0) {
        return mu_job_check(job, scratch);
    }
    qsort((void *)names.items, names.count, sizeof *names.items, mu_compare_strings);
    bool ok = note_search_beside(job, scratch, model->path);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        if (!mu_text_starts_with(name, stem) || name[strlen(stem)] != '@' ||
            !mu_path_has_extension(name, ".fbx")) {
            continue;
        }
        const char *path = mu_path_join(scratch, folder, name);
        const char *clip = mu_clip_name_from_path(scratch, name);
        if (path && clip && !is_taken(job, scratch, model, path, added) && !has_clip(model, clip)) {
            ok = add_file(job, model, path, options->allow_outside_files, false);
        }
    }
    return ok && mu_job_check(job, scratch);
}

bool mu_add_clip_files(muster_job *job, mu_model *model, const muster_load_options *options,
                       bool search_folder) {
    mu_arena scratch = mu_job_arena(job);
    mu_string_list added = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < options->clip_file_count; i++) {
        const char *path = options->clip_files ? options->clip_files[i] : NULL;
        if (!path) {
            ok = MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "clip file %zu of the load options is NULL", i);
        } else {
            ok = add_named(job, model, path, options->allow_outside_files, &scratch, &added);
        }
    }
    ok = ok && (!search_folder || add_files_beside(job, model, options, &scratch, &added)) &&
         mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return ok;
}
