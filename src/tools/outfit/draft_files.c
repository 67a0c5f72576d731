// Finding a pack's models. Packs ship each in several formats, side by side or in a folder for each.
#include "tools/outfit/draft_survey.h"

#include "tools/support/path.h"
#include "tools/support/sort.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define DEEPEST_FOLDER 6 // also ends a loop of symbolic links

// The best first.
static const char *const extensions[] = {".glb", ".gltf", ".vrm", ".fbx", ".obj"};

typedef struct pack_file {
    const char *path;
    const char *key; // the same for one model in any format
    size_t format;
    mu_slot_word folder_slot;
} pack_file;

typedef MU_LIST(pack_file) pack_file_list;

// As "glTF" or "FBX (Unity)".
static bool names_format(mu_arena *arena, const char *folder_name) {
    bool any = false;
    for (size_t i = 0; i < MU_COUNT(extensions); i++) {
        const char *pattern = mu_arena_format(arena, "%s*", extensions[i] + 1);
        any |= pattern && mu_text_matches(folder_name, pattern);
    }
    return any;
}

static size_t find_format(const char *path) {
    size_t format = 0;
    while (format < MU_COUNT(extensions) && !mu_path_has_extension(path, extensions[format])) {
        format++;
    }
    return format;
}

static bool list_folder(mu_draft_survey *survey, const pack_file *folder, int depth, pack_file_list *files) {
    mu_arena *arena = survey->arena;
    mu_string_list names = {0};
    if (!mu_platform_list(arena, folder->path, &names)) {
        return mu_job_check(survey->job, arena) &&
               MU_JOB_FAIL(survey->job, MUSTER_ERROR_FILE, "%s: cannot be listed; name a folder of parts",
                           folder->path);
    }
    if (names.count > 0) {
        qsort((void *)names.items, names.count, sizeof *names.items, mu_compare_strings);
    }
    bool done = true;
    for (size_t i = 0; done && i < names.count; i++) {
        const char *name = names.items[i];
        pack_file found = {mu_path_join(arena, folder->path, name), folder->key, find_format(name),
                           folder->folder_slot};
        mu_path_kind kind =
            found.path && name[0] != '.' ? mu_platform_examine(found.path, NULL) : MU_PATH_OTHER;
        if (kind == MU_PATH_FOLDER && depth < DEEPEST_FOLDER) {
            found.key =
                names_format(arena, name) ? found.key : mu_arena_format(arena, "%s/%s", found.key, name);
            found.folder_slot = mu_slot_in_name(name).slot ? mu_slot_in_name(name) : found.folder_slot;
            done = mu_job_check(survey->job, arena) && list_folder(survey, &found, depth + 1, files);
        } else if (kind == MU_PATH_FILE && found.format < MU_COUNT(extensions)) {
            const char *stem = mu_path_stem(arena, name);
            found.key = mu_arena_format(arena, "%s/%s", found.key, stem ? stem : "");
            (void)MU_LIST_PUSH(arena, files, found);
        }
    }
    return done && mu_job_check(survey->job, arena);
}

// The body's own file counts as the best, so that its copies in other formats go too.
static bool is_wanted(const mu_draft_survey *survey, const pack_file_list *files, size_t index) {
    const pack_file *file = &files->items[index];
    for (const pack_file *other = files->items; other < files->items + files->count; other++) {
        if (strcmp(other->key, file->key) == 0 &&
            (other->format < file->format || (other->format == file->format && other < file) ||
             mu_platform_same_file(other->path, survey->body->path))) {
            return false;
        }
    }
    return true;
}

bool mu_survey_folder(mu_draft_survey *survey, const char *folder) {
    pack_file_list files = {0};
    bool done = list_folder(survey, &(pack_file){folder, .key = ""}, 0, &files);
    for (size_t i = 0; done && i < files.count; i++) {
        done = mu_progress(survey->job, "Looking at the pack", (float)i / (float)files.count) &&
               (!is_wanted(survey, &files, i) ||
                mu_survey_file(survey, files.items[i].path, files.items[i].folder_slot));
    }
    return done;
}
