#include "tools/support/path.h"

#include "tools/support/platform.h"
#include "tools/support/text.h"

#include <string.h>

static bool is_separator(char letter) {
    return letter && strchr(MU_PATH_SEPARATORS, letter);
}

const char *mu_path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1])) {
        name--;
    }
    return name;
}

const char *mu_path_extension(const char *path) {
    const char *name = mu_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

char *mu_path_stem(mu_arena *arena, const char *path) {
    const char *name = mu_path_name(path);
    return mu_arena_substring(arena, name, (size_t)(mu_path_extension(path) - name));
}

char *mu_path_folder(mu_arena *arena, const char *path) {
    size_t length = (size_t)(mu_path_name(path) - path);
    if (length == 0) {
        return mu_arena_string(arena, ".");
    }
    return mu_arena_substring(arena, path, length > 1 ? length - 1 : length);
}

char *mu_path_join(mu_arena *arena, const char *folder, const char *name) {
    if (!folder || !name) {
        return NULL;
    }
    size_t length = strlen(folder);
    bool needs_separator = length > 0 && !is_separator(folder[length - 1]);
    return mu_arena_format(arena, "%s%s%s", folder, needs_separator ? "/" : "", name);
}

bool mu_path_has_extension(const char *path, const char *extension) {
    return mu_text_equal_folded(mu_path_extension(path), extension);
}
