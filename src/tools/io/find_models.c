// Folders and patterns in place of a model's path. Windows' shells expand no patterns.
#include "tools/io/load_save.h"
#include "tools/support/arguments.h"
#include "tools/support/file.h"
#include "tools/support/path.h"
#include "tools/support/sort.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define WILDCARDS "*?"

typedef struct search {
    mu_arena *arena;
    mu_string_list found;
    mu_string_list folders; // in which a new entry could change what is found
} search;

static void note_folder(search *state, const char *path) {
    const char *folder = path ? mu_path_folder(state->arena, path) : NULL;
    const mu_string_list *noted = &state->folders;
    if (folder && (noted->count == 0 || strcmp(noted->items[noted->count - 1], folder) != 0) &&
        mu_platform_examine(folder, NULL) == MU_PATH_FOLDER) {
        MU_LIST_PUSH(state->arena, &state->folders, folder);
    }
}

// `folder` is empty or ends in a separator. As in a shell, a wildcard does not match a leading dot.
static void expand(search *state, const char *folder, const char *pattern) {
    mu_arena *arena = state->arena;
    const char *wild = pattern + strcspn(pattern, WILDCARDS);
    if (!*wild) {
        const char *path = mu_arena_format(arena, "%s%s", folder, pattern);
        if (path && mu_platform_examine(path, NULL) == MU_PATH_FILE && mu_model_can_read(path)) {
            MU_LIST_PUSH(arena, &state->found, path);
        }
        note_folder(state, path);
        return;
    }
    const char *start = wild;
    while (start > pattern && !strchr(MU_PATH_SEPARATORS, start[-1])) {
        start--;
    }
    const char *rest = wild + strcspn(wild, MU_PATH_SEPARATORS);
    const char *component = mu_arena_substring(arena, start, (size_t)(rest - start));
    const char *parent = mu_arena_format(arena, "%s%.*s", folder, (int)(start - pattern), pattern);
    mu_string_list names = {0};
    if (arena->failed || !mu_platform_list(arena, parent[0] ? parent : ".", &names)) {
        return;
    }
    note_folder(state, mu_arena_format(arena, "%s%s", parent, component));
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = name[0] != '.' && mu_text_matches(name, component)
                               ? mu_arena_format(arena, "%s%s", parent, name)
                               : NULL;
        if (path) {
            expand(state, path, rest);
        }
    }
}

// The pattern tells exactly what the result depends on. The folders are for build tools that go by times.
static bool find_matches(muster_job *job, search *state, const char *folder, const char *pattern) {
    const char *whole = folder ? mu_arena_format(state->arena, "%s%s", folder, pattern) : NULL;
    if (!whole) {
        return mu_job_check(job, state->arena);
    }
    expand(state, folder, pattern);
    bool ok = mu_file_protect(job, whole);
    for (size_t i = 0; ok && i < state->folders.count; i++) {
        ok = mu_file_protect(job, state->folders.items[i]);
    }
    return ok;
}

const char *const *muster_find_models(muster_job *job, const char *path, size_t *count) {
    if (!mu_require(job, path && count, __func__, "a path and a count")) {
        return NULL;
    }
    mu_arena scratch = mu_job_arena(job);
    search state = {.arena = &scratch};
    mu_path_kind kind = mu_files_on_disk(job) ? mu_platform_examine(path, NULL) : MU_PATH_FILE;
    bool ok = true;
    if (kind == MU_PATH_FOLDER) {
        ok = find_matches(job, &state, mu_path_join(&scratch, path, ""), "*");
    } else if (kind == MU_PATH_MISSING && strpbrk(path, WILDCARDS)) {
        ok = find_matches(job, &state, "", path);
    } else {
        MU_LIST_PUSH(&scratch, &state.found, path);
    }
    const char **kept = MU_NEW(&job->arena, const char *, state.found.count + 1);
    for (size_t i = 0; kept && i < state.found.count; i++) {
        kept[i] = mu_arena_string(&job->arena, state.found.items[i]);
    }
    ok = ok && mu_job_check(job, &scratch) && mu_job_check(job, &job->arena);
    *count = ok ? state.found.count : 0;
    if (ok) {
        qsort((void *)kept, *count, sizeof *kept, mu_compare_strings);
    }
    mu_arena_clear(&scratch);
    return ok ? kept : NULL;
}
