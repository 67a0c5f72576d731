#include "tools/pipeline/unity_script.h"

#include "tools/support/path.h"
#include "tools/support/platform.h"
#include "tools/support/text.h"

#include <string.h>

mu_bytes mu_unity_script(void) {
    static const uint8_t script[] = {
#include "unity_script.inc"
    };
    return (mu_bytes){script, sizeof script};
}

// NULL at the top.
static const char *folder_above(mu_arena *arena, const char *path) {
    const char *above = mu_path_folder(arena, path);
    return above && strcmp(above, path) != 0 ? above : NULL;
}

static bool is_assets_folder(mu_arena *arena, const char *folder) {
    if (!mu_text_equal_folded(mu_path_name(folder), "Assets")) {
        return false;
    }
    const char *settings = mu_path_join(arena, mu_path_folder(arena, folder), "ProjectSettings");
    return settings && mu_platform_examine(settings, NULL) == MU_PATH_FOLDER;
}

// `folder` need not exist yet.
static const char *enclosing_assets(mu_arena *arena, const char *folder) {
    while (folder && mu_platform_examine(folder, NULL) == MU_PATH_MISSING) {
        folder = folder_above(arena, folder);
    }
    folder = folder ? mu_platform_resolve(arena, folder) : NULL;
    while (folder && !is_assets_folder(arena, folder)) {
        folder = folder_above(arena, folder);
    }
    return folder;
}

// Unity ignores hidden folders and those that end in a tilde. A link could lead in a circle.
static bool is_searched(mu_arena *arena, const char *path) {
    if (mu_path_name(path)[0] == '.' || path[strlen(path) - 1] == '~' ||
        mu_platform_examine(path, NULL) != MU_PATH_FOLDER) {
        return false;
    }
    const char *resolved = mu_platform_resolve(arena, path);
    return resolved && strcmp(resolved, path) == 0;
}

const char *mu_unity_installed_script(mu_arena *arena, const char *folder) {
    mu_string_list waiting = {0};
    const char *assets = enclosing_assets(arena, folder);
    if (assets) {
        MU_LIST_PUSH(arena, &waiting, assets);
    }
    for (size_t next = 0; next < waiting.count; next++) {
        mu_string_list names = {0};
        mu_platform_list(arena, waiting.items[next], &names); // Unity cannot read such a folder either
        for (size_t i = 0; i < names.count; i++) {
            const char *path = mu_path_join(arena, waiting.items[next], names.items[i]);
            if (strcmp(names.items[i], mu_path_name(MU_UNITY_SCRIPT_PATH)) == 0) {
                return path;
            }
            if (path && is_searched(arena, path)) {
                MU_LIST_PUSH(arena, &waiting, path);
            }
        }
    }
    return NULL;
}
