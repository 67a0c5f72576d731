#include "cli/cli.h"

#include "program/platform.h"

#include <stdlib.h>
#include <string.h>

#define JSON_DIGITS 7 // as many as a float holds

void cli_clear_progress(cli *call) {
    if (call->progress_showing) {
        fputs("\r\033[K", stderr);
        call->progress_showing = false;
    }
}

static bool show_progress(void *user, const char *stage, float fraction) {
    cli *call = user;
    if (arguments_has(call->args, "--progress")) {
        fprintf(stderr, "progress: %.2f %s\n", fraction, stage);
    } else if (platform_is_terminal(stderr)) {
        fprintf(stderr, "\r\033[K%3.0f%% %s", fraction * 100, stage);
        call->progress_showing = true;
    }
    return true;
}

static void show_warning(void *user, const char *message) {
    cli_clear_progress(user);
    fprintf(stderr, "warning: %s\n", message);
}

bool cli_strings_have(muster_strings strings, const char *text) {
    size_t at = 0;
    while (at < strings.count && strcmp(strings.items[at], text) != 0) {
        at++;
    }
    return at < strings.count;
}

bool cli_paths_have(const cli_paths *paths, const char *path) {
    return cli_strings_have((muster_strings){paths->items, paths->count}, path);
}

void cli_note_file(cli *call, cli_paths *paths, const char *path) {
    if (!cli_paths_have(paths, path)) {
        paths->items = reserve((void *)paths->items, &paths->capacity, paths->count + 1, sizeof path);
        paths->items[paths->count++] = arguments_format(call->args, "%s", path);
    }
}

void cli_note_inputs(cli *call) {
    const char *path;
    for (size_t i = 0; call->job && (path = muster_job_input(call->job, i)); i++) {
        cli_note_file(call, &call->read, path);
    }
}

void cli_start_job(cli *call) {
    cli_note_inputs(call);
    muster_job_destroy(call->job);
    muster_job_options options;
    muster_job_options_init(&options, sizeof options);
    options.thread_count = call->thread_count;
    options.warn = show_warning;
    options.progress = show_progress;
    options.user = call;
    muster_error error;
    call->job = muster_job_create(&options, &error);
    if (!call->job) {
        give_up("%s", error.message);
    }
}

muster_model *cli_load_model(cli *call, const char *path, bool with_clips) {
    muster_load_options options = arguments_load_options(call->args);
    options.clip_file_count = with_clips ? options.clip_file_count : 0;
    options.bone_map_file = with_clips ? options.bone_map_file : NULL;
    return muster_model_load(call->job, path, &options);
}

muster_strings cli_find_models(cli *call, muster_strings paths) {
    const char **all = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t i = 0; i < paths.count; i++) {
        size_t found_count;
        const char *const *found = muster_find_models(call->job, paths.items[i], &found_count);
        if (!found) {
            out_of_memory();
        }
        if (found_count == 0) {
            char line[LINE_BYTES];
            snprintf(line, sizeof line, "%s: names no model; check the path", paths.items[i]);
            muster_make_printable(line);
            show_warning(call, line);
        }
        all = reserve((void *)all, &capacity, count + found_count, sizeof *all);
        for (size_t j = 0; j < found_count; j++) {
            all[count++] = arguments_copy(call->args, found[j], strlen(found[j]));
        }
    }
    const char **kept = arguments_allocate(call->args, count, sizeof *kept);
    for (size_t i = 0; i < count; i++) {
        kept[i] = all[i];
    }
    free((void *)all);
    return (muster_strings){kept, count};
}

bool cli_read_textures(arguments *args, muster_texture_storage *storage) {
    static const choice choices[] = {{"rgba", MUSTER_TEXTURES_RGBA},
                                     {"encoded", MUSTER_TEXTURES_ENCODED},
                                     {"bc", MUSTER_TEXTURES_BC},
                                     {0}};
    int chosen = (int)*storage;
    bool ok = arguments_choice(args, "--textures", choices, &chosen);
    *storage = (muster_texture_storage)chosen;
    return ok;
}

const char *cli_output(cli *call) {
    const char *output = arguments_value(call->args, "--output");
    if (!output) {
        arguments_refuse(call->args, "--output is missing; expected: muster %s %s", call->command->name,
                         call->command->usage);
    }
    return output;
}

bool cli_check_extension(cli *call, const char *output, const char *extensions) {
    for (const char *dot = strchr(extensions, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (has_extension(output, arguments_copy(call->args, dot, strcspn(dot, ", ")))) {
            return true;
        }
    }
    return arguments_refuse(call->args, "the output '%s' must end in %s", output, extensions);
}

void cli_print(cli *call, const char *format, ...) {
    char line[LINE_BYTES];
    va_list values;
    va_start(values, format);
    format_line(line, format, values);
    va_end(values);
    cli_clear_progress(call);
    puts(line);
}

void cli_print_error(cli *call, const char *message) {
    cli_clear_progress(call);
    fprintf(stderr, "error: %s\n", message);
}

// A failure to write shows when main() flushes the stream.
void cli_print_json(cli *call, json_t *json) {
    cli_clear_progress(call);
    int status =
        json_dumpf(json, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(JSON_DIGITS));
    if (status != 0 && !ferror(stdout)) {
        out_of_memory();
    }
    putchar('\n');
    json_decref(json);
}

static json_t *require_json(json_t *json) {
    if (!json) {
        out_of_memory();
    }
    return json;
}

static json_t *failure(const char *message) {
    return require_json(json_pack("{ss}", "error", message));
}

json_t *cli_save(cli *call, muster_result *result) {
    json_t *json = result ? require_json(json_loads(muster_result_json(result), 0, NULL)) : NULL;
    if (!json || (!json_object_get(json, "error") && !muster_result_save(call->job, result))) {
        json_decref(json);
        json = failure(muster_job_error(call->job)->message);
    }
    for (size_t i = 0; !json_object_get(json, "error") && muster_result_file(result, i); i++) {
        cli_note_file(call, &call->written, muster_result_file(result, i)->path);
    }
    muster_result_destroy(result);
    return json;
}

// A path that is not UTF-8 is null.
static json_t *list_paths(const cli_paths *paths, const cli_paths *but) {
    json_t *list = require_json(json_array());
    for (size_t i = 0; i < paths->count; i++) {
        if (!cli_paths_have(but, paths->items[i])) {
            json_t *path = json_string(paths->items[i]);
            json_array_append_new(list, path ? path : json_null());
        }
    }
    return list;
}

cli_status cli_show(cli *call, json_t *json, cli_printer *print) {
    const char *error = json_string_value(json_object_get(json, "error"));
    bool has_figures = !error || json_object_size(json) > 1;
    if (!error && arguments_has(call->args, "--list-files")) {
        cli_note_inputs(call);
        json_object_set_new(json, "read", list_paths(&call->read, &call->written));
        json_object_set_new(json, "written", list_paths(&call->written, &(cli_paths){0}));
    }
    if (call->json) {
        cli_print_json(call, json_incref(json));
    } else if (has_figures) {
        print(call, json);
    }
    if (error) {
        cli_print_error(call, error);
    }
    json_decref(json);
    return error ? CLI_FAILED : CLI_DONE;
}

cli_status cli_finish(cli *call, muster_result *result, cli_printer *print) {
    return cli_show(call, cli_save(call, result), print);
}

cli_status cli_fail(cli *call, const char *message) {
    return cli_show(call, failure(message), cli_print_files);
}

void cli_print_files(cli *call, const json_t *json) {
    const json_t *files = json_object_get(json, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        cli_print(call, "Wrote %s", json_string_value(json_array_get(files, i)));
    }
}

double cli_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

const char *cli_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *cli_text_at(const json_t *array, size_t index) {
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

json_t *cli_read_json(const char *path) {
    FILE *file = platform_open(path, false);
    json_t *json = file ? json_loadf(file, 0, NULL) : NULL;
    if (file) {
        fclose(file);
    }
    if (!json_is_object(json)) {
        json_decref(json);
        return NULL;
    }
    return json;
}
