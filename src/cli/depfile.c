#include "cli/depfile.h"

#include "cli/paths.h"
#include "program/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void write_path(FILE *file, const char *path) {
    for (; *path; path++) {
        fputs(*path == ' ' || *path == '#' ? "\\" : *path == '$' ? "$" : "", file);
        fputc(strchr(PATH_SEPARATORS, *path) ? '/' : *path, file);
    }
}

// Those whose time the build itself changes. Ninja keeps its own files in the working folder.
static cli_paths find_busy_folders(cli *call, const char *depfile) {
    cli_paths folders = {0};
    cli_note_file(call, &folders, path_resolve(call->args, "."));
    cli_note_file(call, &folders, path_resolve_folder(call->args, depfile));
    for (size_t i = 0; i < call->written.count; i++) {
        cli_note_file(call, &folders, path_resolve_folder(call->args, call->written.items[i]));
    }
    return folders;
}

// A pattern, a file that was looked for in vain or a busy folder would have Ninja build every time.
static muster_strings find_dependencies(cli *call, const char *depfile) {
    cli_paths busy = find_busy_folders(call, depfile);
    const char **kept = arguments_allocate(call->args, call->read.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < call->read.count; i++) {
        const char *path = call->read.items[i];
        kept[count] = path;
        count += !cli_paths_have(&call->written, path) && platform_exists(path) &&
                 !cli_paths_have(&busy, path_resolve(call->args, path));
    }
    free((void *)busy.items);
    return (muster_strings){kept, count};
}

// Each input is also a rule with nothing in it, so that Make goes on when one has been deleted.
static bool write_rules(cli *call, const char *path) {
    muster_strings inputs = find_dependencies(call, path);
    FILE *file = platform_open(path, true);
    if (!file) {
        return false;
    }
    write_path(file, call->written.items[0]);
    fputc(':', file);
    for (int as_rules = 0; as_rules < 2; as_rules++) {
        for (size_t i = 0; i < inputs.count; i++) {
            fputs(as_rules ? "" : " \\\n  ", file);
            write_path(file, inputs.items[i]);
            fputs(as_rules ? ":\n" : "", file);
        }
        fputs(as_rules ? "" : "\n", file);
    }
    bool is_written = !ferror(file);
    return fclose(file) == 0 && is_written;
}

static const char *find_problem(cli *call, const char *path) {
    if (call->written.count == 0) {
        return "the command wrote no file to depend on anything; leave out --depfile";
    }
    for (size_t i = 0; i <= call->read.count; i++) {
        if (strpbrk(i ? call->read.items[i - 1] : call->written.items[0], "\r\n")) {
            return "a depfile cannot hold a name with a line break; rename the file";
        }
    }
    const char *temporary = arguments_format(call->args, "%s.part", path);
    platform_make_folders(path);
    if (write_rules(call, temporary) && platform_replace(temporary, path)) {
        return NULL;
    }
    const char *problem =
        arguments_format(call->args, "cannot write it (%s); check the folder", strerror(errno));
    platform_remove(temporary);
    return problem;
}

bool cli_write_depfile(cli *call, const char *path) {
    const char *problem = find_problem(call, path);
    if (problem) {
        char *line = arguments_format(call->args, "%s: %s", path, problem);
        muster_make_printable(line);
        cli_print_error(call, line);
    }
    return !problem;
}
