// Each step runs as a process of its own, so that no failure, not even a lack of memory, stops the others.
#include "cli/batch/stamp.h"
#include "cli/commands.h"
#include "program/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct task {
    const cast_member *member;
    size_t step; // the one that is running, or next
    stamp built;
    json_t *summary;
    bool is_started;
} task;

typedef struct batch {
    cli *call;
    cast all;
    task *tasks;
    size_t count, finished;
    bool *is_pending; // per member of the cast: chosen, and not finished
    uint32_t jobs, threads_each;
    task *running[PLATFORM_MAX_PROCESSES];
    platform_process processes[PLATFORM_MAX_PROCESSES];
    size_t running_count;
    bool has_failures;
} batch;

static const char *log_path(const batch *work, const task *current, const char *extension) {
    return arguments_format(work->call->args, "%s.%s", current->built.path, extension);
}

static void set_status(task *current, const char *status) {
    json_object_set_new(current->summary, "status", json_string(status));
}

static void note_files(batch *work, const json_t *result) {
    const json_t *read = json_object_get(result, "read");
    const json_t *written = json_object_get(result, "written");
    for (size_t i = 0; i < json_array_size(read); i++) {
        cli_note_file(work->call, &work->call->read, cast_path(work->call, &work->all, cli_text_at(read, i)));
    }
    for (size_t i = 0; i < json_array_size(written); i++) {
        cli_note_file(work->call, &work->call->written,
                      cast_path(work->call, &work->all, cli_text_at(written, i)));
    }
}

static void finish(batch *work, task *current) {
    const char *error = cli_text(current->summary, "error");
    work->finished++;
    work->is_pending[current->member - work->all.members] = false;
    work->has_failures |= error[0] != '\0';
    if (!work->call->json) {
        cli_print(work->call, "[%zu/%zu] %s: %s", work->finished, work->count, current->member->name,
                  cli_text(current->summary, "status"));
        fflush(stdout);
    }
    if (error[0]) {
        cli_print_error(work->call, error);
    }
}

// Moves the result into the summary. A failure ends the character's steps.
static void end_step(batch *work, task *current) {
    json_t *result = current->built.result;
    note_files(work, result);
    json_object_del(result, "checksum");
    json_object_del(result, "read");
    json_object_del(result, "written");
    json_object_set_new(current->summary, current->built.step->command, result);
    current->step++;
    if (json_object_get(result, "error")) {
        json_object_set(current->summary, "error", json_object_get(result, "error"));
        set_status(current, "failed");
        current->step = current->member->step_count;
    }
}

static json_t *failure(const task *current, const char *cause) {
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "%s: %.3000s", current->member->file, cause);
    muster_make_printable(line);
    return json_pack("{ss}", "error", line);
}

static bool start_step(batch *work, task *current) {
    arguments *args = work->call->args;
    const cast_step *step = current->built.step;
    const char *first[] = {step->command, "--json", "--list-files",
                           arguments_format(args, "--threads=%u", work->threads_each)};
    const char **words = arguments_allocate(args, COUNT(first) + step->words.count + 1, sizeof *words);
    memcpy((void *)words, first, sizeof first);
    memcpy((void *)(words + COUNT(first)), step->words.items, step->words.count * sizeof *words);
    platform_make_folders(current->built.path);
    platform_launch launch = {words, work->all.folder, log_path(work, current, "out"),
                              log_path(work, current, "log")};
    if (!platform_run_self(&launch, &work->processes[work->running_count])) {
        const char *cause =
            arguments_format(args, "cannot start its build (%s); check that %s can be written",
                             strerror(errno), launch.output);
        stamp_replace(&current->built, failure(current, cause));
        return false;
    }
    work->running[work->running_count++] = current;
    return true;
}

// Passes over the steps that are up to date, and starts the first that is not.
static void advance(batch *work, task *current) {
    while (current->step < current->member->step_count) {
        current->built =
            stamp_open(work->call, &work->all, current->member, &current->member->steps[current->step]);
        bool is_current = !arguments_has(work->call->args, "--rebuild") && stamp_is_current(&current->built);
        if (!is_current && start_step(work, current)) {
            return;
        }
        end_step(work, current);
    }
    finish(work, current);
}

// Passes on a step's warnings. If it gave no JSON, its last line is the best there is to say why.
static json_t *read_result(const batch *work, const task *current) {
    char line[LINE_BYTES];
    char cause[LINE_BYTES] = "its build was killed, perhaps for lack of memory; try a smaller --jobs";
    FILE *log = platform_open(log_path(work, current, "log"), false);
    while (log && fgets(line, sizeof line, log)) {
        line[strcspn(line, "\r\n")] = '\0';
        muster_make_printable(line);
        if (strncmp(line, "error: ", strlen("error: ")) == 0) {
            snprintf(cause, sizeof cause, "%s", line + strlen("error: "));
        } else {
            fprintf(stderr, "%s\n", line);
        }
    }
    if (log) {
        fclose(log);
    }
    json_t *result = cli_read_json(log_path(work, current, "out"));
    platform_remove(log_path(work, current, "out"));
    platform_remove(log_path(work, current, "log"));
    return result ? result : failure(current, cause);
}

static void wait_for_one(batch *work) {
    size_t ended = platform_wait_for_any(work->processes, work->running_count);
    task *current = work->running[ended];
    work->running[ended] = work->running[--work->running_count];
    work->processes[ended] = work->processes[work->running_count];
    stamp_replace(&current->built, read_result(work, current));
    set_status(current, "built");
    end_step(work, current);
    advance(work, current);
}

static bool is_ready(const batch *work, const task *current) {
    bool ready = !current->is_started;
    for (size_t i = 0; ready && i < current->member->need_count; i++) {
        ready = !work->is_pending[current->member->needs[i]];
    }
    return ready;
}

static task *next_ready(const batch *work) {
    for (task *current = work->tasks; current < work->tasks + work->count; current++) {
        if (is_ready(work, current)) {
            return current;
        }
    }
    return NULL;
}

// No members wait in a circle, so while none is ready, one is running.
static void build_all(batch *work) {
    while (work->finished < work->count) {
        task *next = work->running_count < work->jobs ? next_ready(work) : NULL;
        if (next) {
            next->is_started = true;
            advance(work, next);
        } else {
            wait_for_one(work);
        }
    }
}

static bool check_names(const batch *work, muster_strings only) {
    for (size_t i = 0; i < only.count; i++) {
        const char *nearest = work->all.members[0].name;
        for (const cast_member *member = work->all.members; member < work->all.members + work->all.count;
             member++) {
            bool is_nearer =
                edit_distance(member->name, only.items[i]) < edit_distance(nearest, only.items[i]);
            nearest = is_nearer ? member->name : nearest;
        }
        if (strcmp(nearest, only.items[i]) != 0) {
            return arguments_refuse(work->call->args, "the cast has no '%s'; did you mean '%s'?",
                                    only.items[i], nearest);
        }
    }
    return true;
}

// Each process has twice its share of the threads, so that the last to finish do not leave cores idle.
static bool plan(batch *work, muster_strings only) {
    arguments *args = work->call->args;
    uint32_t threads = work->call->thread_count ? work->call->thread_count : platform_processor_count();
    work->jobs = threads < PLATFORM_MAX_PROCESSES ? threads : PLATFORM_MAX_PROCESSES;
    if (!arguments_count(args, "--jobs", 1, PLATFORM_MAX_PROCESSES, &work->jobs) ||
        !check_names(work, only)) {
        return false;
    }
    work->tasks = arguments_allocate(args, work->all.count, sizeof *work->tasks);
    work->is_pending = arguments_allocate(args, work->all.count, sizeof *work->is_pending);
    for (const cast_member *member = work->all.members; member < work->all.members + work->all.count;
         member++) {
        if (only.count == 0 || cli_strings_have(only, member->name)) {
            work->is_pending[member - work->all.members] = true;
            work->tasks[work->count++].member = member;
        }
    }
    size_t at_once = work->count < work->jobs ? work->count : work->jobs;
    work->threads_each = at_once <= 2 ? threads : (uint32_t)((2 * (size_t)threads + at_once - 1) / at_once);
    return true;
}

static json_t *begin_summary(batch *work) {
    json_t *characters = json_array();
    for (task *current = work->tasks; current < work->tasks + work->count; current++) {
        char *name = arguments_format(work->call->args, "%s", current->member->name);
        char *file = arguments_format(work->call->args, "%s", current->member->file);
        muster_make_printable(name);
        muster_make_printable(file);
        current->summary = json_pack("{ssssss}", "name", name, "file", file, "status", "up to date");
        if (json_array_append_new(characters, current->summary) != 0) {
            out_of_memory();
        }
    }
    return json_pack("{so}", "characters", characters);
}

static bool write_page(batch *work, const json_t *summary, const char *path) {
    char *text = json_dumps(summary, JSON_COMPACT);
    if (!text) {
        out_of_memory();
    }
    json_t *saved = cli_save(work->call, muster_export_summary(work->call->job, text, path));
    free(text);
    bool is_saved = !json_object_get(saved, "error");
    if (!is_saved) {
        cli_print_error(work->call, cli_text(saved, "error"));
    } else if (!work->call->json) {
        cli_print(work->call, "wrote %s", path);
    }
    json_decref(saved);
    return is_saved;
}

static cli_status run(cli *call) {
    arguments *args = call->args;
    const char *settings = args->operands.items[0];
    muster_strings only = arguments_values(args, "--only");
    batch work = {.call = call};
    if (!cast_read(call, settings, &work.all)) {
        return cli_fail(call, args->problem);
    }
    if (!plan(&work, only)) {
        return CLI_BAD_USAGE;
    }
    const char *page =
        arguments_format(args, "%s/%.*s.summary.html", cast_path(call, &work.all, work.all.output),
                         (int)(file_extension(settings) - file_name(settings)), file_name(settings));
    if (!muster_job_check_output(call->job, page)) {
        return cli_fail(call, muster_job_error(call->job)->message);
    }
    cli_note_file(call, &call->read, settings);
    if (only.count == 0) {
        cli_note_file(call, &call->written, page);
    }
    json_t *summary = begin_summary(&work);
    build_all(&work);
    bool is_whole = (only.count > 0 || write_page(&work, summary, page)) && !work.has_failures;
    if (call->json) {
        cli_print_json(call, json_incref(summary));
    }
    json_decref(summary);
    return is_whole ? CLI_DONE : CLI_FAILED;
}

static const option options[] = {
    {"--only", "NAME", "build this character alone, and no summary; may be repeated"},
    {"--jobs", "N", "characters to build at once (default: one for each thread)"},
    {"--rebuild", NULL, "build what is up to date too"},
    {0},
};

const cli_command cli_batch = {
    .name = "batch",
    .usage = "SETTINGS.json [OPTIONS]",
    .summary = "Build a cast's levels and bakes side by side, skipping what has not changed.\n"
               "The smallest settings file is\n"
               "  {\"output\": \"levels\", \"lod\": {\"auto\": true}, \"characters\": [\"cast/*.glb\"]}",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
