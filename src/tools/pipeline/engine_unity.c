// For Unity: an FBX, and the editor script that sets it up, unless the project has that already.
#include "tools/pipeline/engine.h"

#include "tools/support/path.h"
#include "tools/support/platform.h"
#include "tools/support/text.h"

#include <string.h>

#define SCRIPT_PATH "Editor/MusterSetUp.cs"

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

// A copy of the script in the project that `folder` lies in, or NULL.
static const char *find_installed_script(mu_arena *arena, const char *folder) {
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
            if (strcmp(names.items[i], mu_path_name(SCRIPT_PATH)) == 0) {
                return path;
            }
            if (path && is_searched(arena, path)) {
                MU_LIST_PUSH(arena, &waiting, path);
            }
        }
    }
    return NULL;
}

static bool compare_installed(const mu_engine_folder *folder, const char *installed, mu_bytes ours) {
    mu_bytes theirs;
    if (!mu_file_read_from_disk(folder->job, folder->arena, installed, &theirs)) {
        return false;
    }
    if (theirs.size != ours.size || memcmp(theirs.data, ours.data, ours.size) != 0) {
        mu_warn(folder->job,
                "%s: differs from this Muster's script, and is kept; to renew it, delete it and build again",
                installed);
    }
    return true;
}

// Two copies of the script in one project do not compile.
static bool add_script(mu_engine_folder *folder) {
    static const uint8_t script[] = {
#include "unity_script.inc"
    };
    mu_engine_file file = {SCRIPT_PATH, {script, sizeof script}, MU_MARK_NAME};
    const char *path = mu_engine_path(folder, SCRIPT_PATH);
    bool is_missing = mu_platform_examine(path, NULL) == MU_PATH_MISSING;
    const char *installed = is_missing ? find_installed_script(folder->arena, folder->path) : NULL;
    if (installed && !mu_platform_same_file(installed, path)) { // another run may just have written that
        return !folder->is_trial || compare_installed(folder, installed, file.bytes);
    }
    (void)MU_LIST_PUSH(folder->arena, &folder->files, file);
    return true;
}

static bool encode(muster_job *job, mu_engine_model levels, const char *path, mu_outputs *outputs) {
    return mu_engine_encode_fbx(job, levels, false, path, outputs);
}

const mu_engine *mu_engine_unity(void) {
    static const mu_engine engine = {.extension = "fbx", .add_files = add_script, .encode = encode};
    return &engine;
}
