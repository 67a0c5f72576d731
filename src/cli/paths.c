#include "cli/paths.h"

#include "program/platform.h"

#include <string.h>

bool path_is_absolute(const char *path) {
    return path[0] && (strchr(PATH_SEPARATORS, path[0]) || (strchr(PATH_SEPARATORS, '\\') && path[1] == ':'));
}

// What is not on the disk yet is joined by its text to the folder above it.
const char *path_resolve(arguments *args, const char *path) {
    char resolved[LINE_BYTES];
    if (platform_resolve(path[0] ? path : ".", resolved)) {
        size_t length = strlen(resolved);
        return arguments_copy(args, resolved, length - (resolved[length - 1] == '/'));
    }
    const char *name = file_name(path);
    if (!path[0] || strlen(path) >= LINE_BYTES) {
        return path;
    }
    size_t folder_length = name[0] ? (size_t)(name - path) : strlen(path) - 1;
    const char *folder = path_resolve(args, arguments_copy(args, path, folder_length));
    if (strcmp(name, "..") == 0 && strchr(folder, '/')) {
        return arguments_copy(args, folder, (size_t)(strrchr(folder, '/') - folder));
    }
    return !name[0] || strcmp(name, ".") == 0 ? folder : arguments_format(args, "%s/%s", folder, name);
}

const char *path_resolve_folder(arguments *args, const char *file) {
    return path_resolve(args, arguments_copy(args, file, (size_t)(file_name(file) - file)));
}

bool path_is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return equal_ignoring_case(path, folder, length) && (path[length] == '/' || !path[length]);
}

bool path_matches(const char *path, const char *pattern) {
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*path) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = path;
        } else if (*pattern == '?' ? *path != '/' : equal_ignoring_case(path, pattern, 1)) {
            pattern++;
            path++;
        } else if (after_star && *retry != '/') {
            pattern = after_star;
            path = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}
