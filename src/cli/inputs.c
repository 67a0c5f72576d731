#include "cli/inputs.h"

#include "program/platform.h"

#include <string.h>

#define MOST_ROUNDS 32

// How much of a path its name takes in, beyond the stem.
typedef struct spelling {
    size_t folder_count;
    bool has_extension;
} spelling;

static size_t folder_length(const char *path) {
    return (size_t)(file_name(path) - path);
}

// As in "knight_model" for "cast/knight/model.glb", and "hero_fbx" for "hero.fbx".
static const char *spell(arguments *args, const char *path, spelling wanted) {
    const char *start = file_name(path);
    for (size_t i = 0; i < wanted.folder_count && start > path; i++) {
        for (start--; start > path && !strchr(PATH_SEPARATORS, start[-1]);) {
            start--;
        }
    }
    start += wanted.folder_count > 0 ? strspn(start, "." PATH_SEPARATORS) : 0;
    const char *end = wanted.has_extension ? strchr(path, '\0') : file_extension(path);
    char *name = arguments_copy(args, start, end > start ? (size_t)(end - start) : 0);
    for (size_t i = 0; name[i]; i++) {
        bool is_in_folder = start + i < file_name(path);
        if (start + i == file_extension(path) || (is_in_folder && strchr(".:" PATH_SEPARATORS, name[i]))) {
            name[i] = '_';
        }
    }
    return name;
}

// Lengthens the names of those that clash, and gives the last of them, or NULL. Some file systems ignore
// case.
static const char *tell_apart(arguments *args, cli_inputs *batch, spelling *spellings) {
    const char *const *paths = batch->paths.items;
    const char *clashing = NULL;
    for (size_t i = 0; i < batch->paths.count; i++) {
        batch->names[i] = spell(args, paths[i], spellings[i]);
    }
    for (size_t i = 0; i < batch->paths.count; i++) {
        bool needs_folder = false;
        for (size_t j = 0; j < batch->paths.count; j++) {
            if (j != i && equal_ignoring_case(batch->names[i], batch->names[j], SIZE_MAX)) {
                size_t length = folder_length(paths[i]);
                bool is_beside =
                    length == folder_length(paths[j]) && strncmp(paths[i], paths[j], length) == 0;
                spellings[i].has_extension |= is_beside;
                needs_folder |= !is_beside;
                clashing = paths[i];
            }
        }
        spellings[i].folder_count += needs_folder;
    }
    return clashing;
}

static muster_strings each_once(arguments *args, muster_strings paths) {
    const char **kept = arguments_allocate(args, paths.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        size_t at = 0;
        while (at < count && strcmp(kept[at], paths.items[i]) != 0) {
            at++;
        }
        kept[at] = paths.items[i];
        count += at == count;
    }
    return (muster_strings){kept, count};
}

// `stem` is a path without its extension.
static bool has_model(cli *call, const char *stem) {
    size_t count = 0;
    const char *const *found =
        muster_find_models(call->job, arguments_format(call->args, "%s.*", stem), &count);
    bool is_there = false;
    for (size_t i = 0; i < count; i++) {
        size_t length = (size_t)(file_extension(found[i]) - found[i]);
        is_there |= length == strlen(stem) && strncmp(found[i], stem, length) == 0;
    }
    return is_there;
}

static bool is_clip_file(cli *call, const char *path) {
    const char *at = strchr(file_name(path), '@');
    while (at && !has_model(call, arguments_copy(call->args, path, (size_t)(at - path)))) {
        at = strchr(at + 1, '@');
    }
    return at != NULL;
}

muster_strings cli_find_characters(cli *call, muster_strings paths) {
    muster_strings found = cli_find_models(call, paths);
    const char **kept = arguments_allocate(call->args, found.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < found.count; i++) {
        kept[count] = found.items[i];
        count += cli_strings_have(paths, found.items[i]) || !is_clip_file(call, found.items[i]);
    }
    return (muster_strings){kept, count};
}

bool cli_name_outputs(arguments *args, cli_inputs *batch, char problem[LINE_BYTES]) {
    batch->names = arguments_allocate(args, batch->paths.count, sizeof *batch->names);
    spelling *spellings = arguments_allocate(args, batch->paths.count, sizeof *spellings);
    const char *clashing = tell_apart(args, batch, spellings);
    for (int round = 0; clashing && round < MOST_ROUNDS; round++) {
        clashing = tell_apart(args, batch, spellings);
    }
    if (clashing) {
        snprintf(problem, LINE_BYTES, "%s: its outputs would replace another input's; rename one of them",
                 clashing);
        muster_make_printable(problem);
    }
    return !clashing;
}

bool cli_find_inputs(cli *call, cli_inputs *batch, char problem[LINE_BYTES]) {
    arguments *args = call->args;
    muster_strings paths = each_once(args, cli_find_characters(call, args->operands));
    if (paths.count == 0) {
        snprintf(problem, LINE_BYTES, "%s: there is no model to build; check the path",
                 args->operands.items[0]);
        muster_make_printable(problem);
        return false;
    }
    *batch = (cli_inputs){.paths = paths,
                          .is_list = args->operands.count > 1 ||
                                     strcmp(paths.items[0], args->operands.items[0]) != 0};
    return cli_name_outputs(args, batch, problem);
}
