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

// Appends a component and a slash to the text from `root` to `end`. Returns the new end.
static char *append_component(char *root, char *end, const char *name, size_t length) {
    if (length == 0 || (length == 1 && name[0] == '.')) {
        return end;
    }
    *end = '\0';
    char *last = end > root ? end - 1 : end;
    while (last > root && last[-1] != '/') {
        last--;
    }
    if (length == 2 && strncmp(name, "..", 2) == 0 && last < end && strcmp(last, "../") != 0) {
        return last;
    }
    memcpy(end, name, length);
    end[length] = '/';
    return end + length + 1;
}

char *mu_path_normalise(mu_arena *arena, const char *path) {
    char *normal = path ? MU_NEW(arena, char, strlen(path) + 2) : NULL;
    if (!normal) {
        return NULL;
    }
    size_t slashes = strspn(path, MU_PATH_SEPARATORS);
    char *root = (char *)memset(normal, '/', slashes) + slashes;
    char *end = root;
    for (size_t length; *path; path += length + (path[length] != '\0')) {
        length = strcspn(path, MU_PATH_SEPARATORS);
        end = append_component(root, end, path, length);
    }
    if (end == normal) {
        return mu_arena_string(arena, ".");
    }
    *(end > root ? end - 1 : end) = '\0';
    return normal;
}

bool mu_path_is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

bool mu_path_has_extension(const char *path, const char *extension) {
    return mu_text_equal_folded(mu_path_extension(path), extension);
}
