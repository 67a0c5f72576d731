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

// `folder` is empty or ends in a separator. As in a shell, a wildcard does not match a leading dot.
static void expand(mu_arena *arena, const char *folder, const char *pattern, mu_string_list *found) {
    const char *wild = pattern + strcspn(pattern, WILDCARDS);
    if (!*wild) {
        const char *path = mu_arena_format(arena, "%s%s", folder, pattern);
        if (path && mu_platform_examine(path, NULL) == MU_PATH_FILE && mu_model_can_read(path)) {
            MU_LIST_PUSH(arena, found, path);
        }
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
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = name[0] != '.' && mu_text_matches(name, component)
                               ? mu_arena_format(arena, "%s%s", parent, name)
                               : NULL;
        if (path) {
            expand(arena, path, rest, found);
        }
    }
}

const char *const *muster_find_models(muster_job *job, const char *path, size_t *count) {
    if (!mu_require(job, path && count, __func__, "a path and a count")) {
        return NULL;
    }
    mu_arena scratch = mu_job_arena(job);
    mu_string_list found = {0};
    mu_path_kind kind = mu_files_on_disk(job) ? mu_platform_examine(path, NULL) : MU_PATH_FILE;
    if (kind == MU_PATH_FOLDER) {
        const char *folder = mu_path_join(&scratch, path, "");
        expand(&scratch, folder ? folder : "", "*", &found);
    } else if (kind == MU_PATH_MISSING && strpbrk(path, WILDCARDS)) {
        expand(&scratch, "", path, &found);
    } else {
        MU_LIST_PUSH(&scratch, &found, path);
    }
    const char **kept = MU_NEW(&job->arena, const char *, found.count + 1);
    for (size_t i = 0; kept && i < found.count; i++) {
        kept[i] = mu_arena_string(&job->arena, found.items[i]);
        const char *folder = found.items[i] == path ? NULL : mu_path_folder(&scratch, found.items[i]);
        if (folder) {
            (void)mu_file_protect(job, folder[0] ? folder : "."); // a new file there would change the result
        }
    }
    bool ok = mu_job_check(job, &scratch) && mu_job_check(job, &job->arena);
    *count = ok ? found.count : 0;
    if (ok) {
        qsort((void *)kept, *count, sizeof *kept, mu_compare_strings);
    }
    mu_arena_clear(&scratch);
    return ok ? kept : NULL;
}
