// Replacing a run's files all together, or not at all.
#include "base/hash.h"
#include "base/thread.h"
#include "tools/support/file.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// One output on its way to the disk.
typedef struct replacement {
    const char *target; // the output's path, or what that links to
    char *temporary;    // holds the new file until all are whole
    const char *backup; // holds the old one until all are in place
    bool is_needless;   // the target is read-only, and has these bytes already
    bool is_shared;
    bool backed_up;
    bool in_place;
} replacement;

static bool fail_to_write(muster_job *job, const char *path) {
    return MU_JOB_FAIL(job, MUSTER_ERROR_FILE,
                       "%s: cannot write it (%s); check the folder's permissions and free space", path,
                       strerror(errno));
}

bool mu_outputs_add(muster_job *job, mu_outputs *outputs, const char *path, mu_bytes bytes) {
    mu_output output = {mu_arena_string(&outputs->arena, path), .bytes = bytes};
    if (!output.path || !MU_LIST_PUSH(&outputs->arena, &outputs->files, output)) {
        return mu_fail_memory(&job->error);
    }
    return mu_job_check(job, &outputs->arena);
}

// A rename would replace a read-only file, which version control uses to say that it is not checked out.
static bool check_target(muster_job *job, const mu_outputs *outputs, const char *path) {
    mu_path_kind kind = mu_platform_examine(path, NULL);
    const char *problem = NULL;
    if (kind == MU_PATH_FOLDER || kind == MU_PATH_OTHER) {
        problem = "is a folder or a device; choose another output name";
    } else if (kind == MU_PATH_MISSING) {
        problem = mu_platform_is_link(path) ? "is a link that leads nowhere; mend it or remove it" : NULL;
    } else if (mu_file_is_among(job->inputs, path) || mu_file_is_among(outputs->inputs, path)) {
        problem = "is an input, and Muster never overwrites one; choose another output";
    } else if (mu_platform_is_read_only(path)) {
        problem = "is read-only; check it out or make it writable, or choose another output";
    }
    return !problem || MU_JOB_FAIL(job, MUSTER_ERROR_FILE, "%s: %s", path, problem);
}

static bool holds(const char *path, mu_bytes bytes) {
    uint64_t size = 0;
    bool is_same = mu_platform_examine(path, &size) == MU_PATH_FILE && size == bytes.size;
    FILE *file = is_same ? mu_platform_open(path, "rb") : NULL;
    for (size_t i = 0; file && is_same && i < bytes.size; i++) {
        is_same = fgetc(file) == bytes.data[i];
    }
    return file && fclose(file) == 0 && is_same;
}

// The job's address tells it from the jobs of this process's other threads.
char *mu_temporary_path(const muster_job *job, mu_arena *arena, const char *target, const char *suffix) {
    return mu_arena_format(arena, "%s.%u-%08x%s", target, mu_platform_process_id(),
                           (unsigned)mu_mix((uintptr_t)job), suffix);
}

static replacement plan_replacement(const muster_job *job, mu_arena *arena, const mu_output *output) {
    const char *path = output->path;
    const char *linked = mu_platform_is_link(path) ? mu_platform_resolve(arena, path) : NULL;
    const char *target = linked ? linked : path;
    return (replacement){target, mu_temporary_path(job, arena, target, MU_TEMPORARY_SUFFIX),
                         .backup = mu_temporary_path(job, arena, target, MU_BACKUP_SUFFIX),
                         .is_needless = mu_platform_is_read_only(path) && holds(path, output->bytes),
                         .is_shared = output->is_shared};
}

// A folder that cannot be made shows up when the file in it is opened.
static void make_parent_folders(char *path) {
    for (char *slash = strpbrk(path + 1, MU_PATH_SEPARATORS); slash;
         slash = strpbrk(slash + 1, MU_PATH_SEPARATORS)) {
        char separator = *slash;
        *slash = '\0';
        if (mu_platform_examine(path, NULL) == MU_PATH_MISSING) {
            mu_platform_make_folder(path);
        }
        *slash = separator;
    }
}

static bool write_temporary(muster_job *job, const mu_output *output, const char *temporary) {
    FILE *file = mu_platform_open(temporary, "wb");
    if (!file) {
        return fail_to_write(job, output->path);
    }
    size_t size = output->bytes.size;
    bool written = size == 0 || fwrite(output->bytes.data, 1, size, file) == size;
    bool closed = fclose(file) == 0;
    return (written && closed) || fail_to_write(job, output->path);
}

// Two outputs of one file, however their paths are spelt, would share a temporary one.
static bool check_distinct(muster_job *job, const mu_output *output, const replacement *plans, size_t index) {
    bool exists = mu_platform_examine(plans[index].temporary, NULL) != MU_PATH_MISSING;
    for (size_t i = 0; exists && i < index; i++) {
        if (mu_platform_same_file(plans[index].temporary, plans[i].temporary)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_FILE,
                               "%s: two outputs have this name; rename one of their inputs", output->path);
        }
    }
    return true;
}

// Nothing can fail after the last, so it needs no backup, and a lone output is never absent.
static bool put_in_place(replacement *plan, bool is_last) {
    bool needs_backup = !is_last && !plan->is_shared;
    plan->backed_up = needs_backup && mu_platform_replace(plan->target, plan->backup);
    plan->in_place = (!needs_backup || plan->backed_up || errno == ENOENT) &&
                     mu_platform_replace(plan->temporary, plan->target);
    return plan->in_place;
}

static void roll_back(const replacement *plan) {
    mu_platform_remove(plan->temporary);
    if (plan->backed_up) {
        mu_platform_replace(plan->backup, plan->target);
    } else if (plan->in_place && !plan->is_shared) {
        mu_platform_remove(plan->target);
    }
}

// Whether the name is a temporary one of the target's, from a process that has ended.
static bool is_leftover(const char *name, const char *target_name) {
    size_t length = strlen(target_name);
    if (!mu_text_starts_with(name, target_name) || name[length] != '.') {
        return false;
    }
    const char *number = name + length + 1;
    size_t digits = strspn(number, "0123456789");
    const char *suffix = number + digits;
    suffix += *suffix == '-' ? 1 + strspn(suffix + 1, "0123456789abcdef") : 0;
    if (digits == 0 || digits > 9 ||
        (strcmp(suffix, MU_TEMPORARY_SUFFIX) != 0 && strcmp(suffix, MU_BACKUP_SUFFIX) != 0)) {
        return false;
    }
    return !mu_platform_process_exists((uint32_t)strtoul(number, NULL, 10));
}

// Removes this run's backups, and what a killed run left beside these outputs.
static void clear_leftovers(const muster_job *job, const replacement *plans, size_t count) {
    mu_arena scratch = mu_job_arena(job);
    const char *listed = "";
    mu_string_list names = {0};
    for (const replacement *plan = plans; plan < plans + count; plan++) {
        mu_platform_remove(plan->backup);
        const char *folder = mu_path_folder(&scratch, plan->target);
        if (folder && strcmp(folder, listed) != 0) {
            names.count = 0;
            listed = mu_platform_list(&scratch, folder, &names) ? folder : "";
        }
        for (size_t i = 0; i < names.count; i++) {
            const char *path = is_leftover(names.items[i], mu_path_name(plan->target))
                                   ? mu_path_join(&scratch, folder, names.items[i])
                                   : NULL;
            if (path && !mu_file_is_among(job->inputs, path)) {
                mu_platform_remove(path);
            }
        }
    }
    mu_arena_clear(&scratch);
}

bool mu_outputs_commit(muster_job *job, mu_outputs *outputs) {
    size_t count = outputs->files.count;
    const mu_output *files = outputs->files.items;
    replacement *plans = MU_NEW(&outputs->arena, replacement, count);
    for (size_t i = 0; plans && i < count; i++) {
        plans[i] = plan_replacement(job, &outputs->arena, &files[i]);
    }
    if (!mu_job_check(job, &outputs->arena)) {
        return false;
    }
    uint32_t held = mu_interrupts_hold();
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        make_parent_folders(plans[i].temporary); // first, so that "new/../input" resolves
        ok = plans[i].is_needless ||
             (check_target(job, outputs, files[i].path) && check_distinct(job, &files[i], plans, i) &&
              write_temporary(job, &files[i], plans[i].temporary));
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = plans[i].is_needless || put_in_place(&plans[i], i + 1 == count) ||
             fail_to_write(job, files[i].path);
    }
    for (size_t i = 0; !ok && i < count; i++) {
        roll_back(&plans[i]);
    }
    if (ok) {
        clear_leftovers(job, plans, count);
    }
    mu_interrupts_release(held);
    return ok;
}

bool muster_job_check_output(muster_job *job, const char *path) {
    if (!path) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s needs a path", __func__);
    }
    mu_outputs outputs = mu_outputs_make(job);
    // Missing folders would be made, so the test is in the nearest one that exists.
    const char *beside = path;
    for (const char *folder = mu_path_folder(&outputs.arena, path);
         folder && strlen(folder) < strlen(beside) && mu_platform_examine(folder, NULL) == MU_PATH_MISSING;
         folder = mu_path_folder(&outputs.arena, folder)) {
        beside = folder;
    }
    const char *temporary = mu_temporary_path(job, &outputs.arena, beside, MU_TEMPORARY_SUFFIX);
    bool ok = mu_outputs_add(job, &outputs, path, (mu_bytes){0}) && check_target(job, &outputs, path);
    if (ok) {
        uint32_t held = mu_interrupts_hold();
        ok = write_temporary(job, outputs.files.items, temporary);
        mu_platform_remove(temporary);
        mu_interrupts_release(held);
    }
    mu_arena_clear(&outputs.arena);
    return ok;
}

bool mu_file_write(muster_job *job, const char *path, mu_bytes bytes) {
    mu_outputs outputs = mu_outputs_make(job);
    bool ok = mu_outputs_add(job, &outputs, path, bytes) && mu_outputs_commit(job, &outputs);
    mu_arena_clear(&outputs.arena);
    return ok;
}
