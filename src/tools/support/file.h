// Reading inputs whole, and replacing outputs without ever leaving one half written.
#ifndef MU_TOOLS_SUPPORT_FILE_H
#define MU_TOOLS_SUPPORT_FILE_H

#include "tools/support/buffer.h"
#include "tools/support/job.h"

// From now on the job refuses to overwrite the file. False if memory ran out.
bool mu_file_protect(muster_job *job, const char *path);

// The bytes are aligned to 16 and followed by a zero. From now on the job refuses to overwrite the file.
bool mu_file_read(muster_job *job, mu_arena *arena, const char *path, mu_bytes *bytes);

// As mu_file_read(), but where there is no such file, `bytes->data` is NULL and that is no failure.
bool mu_file_read_optional(muster_job *job, mu_arena *arena, const char *path, mu_bytes *bytes);

// As mu_file_read(), but never through the job's callback: for what an output folder holds already.
bool mu_file_read_from_disk(muster_job *job, mu_arena *arena, const char *path, mu_bytes *bytes);

// As mu_file_read(), for a file whose bytes the caller has given.
bool mu_file_copy(muster_job *job, mu_arena *arena, const char *path, mu_bytes given, mu_bytes *bytes);

// False if the job's inputs come from its callback, which has no folders to list and no symbolic links.
static inline bool mu_files_on_disk(const muster_job *job) {
    return !job->options.read_file;
}

// Whether an input is out of the folder's tree, once symbolic links are followed. A file that the disk
// lacks is not. Check `scratch` afterwards, here and below.
bool mu_file_lies_outside(const muster_job *job, mu_arena *scratch, const char *path, const char *folder);

// Whether two paths name one input.
bool mu_file_is_same(const muster_job *job, mu_arena *scratch, const char *a, const char *b);

// Whether the file on the disk is one of `inputs`, under any of its names.
bool mu_file_is_among(mu_string_list inputs, const char *path);

typedef struct mu_output {
    const char *path;
    mu_bytes bytes;
    // Other runs may be reading and writing it, so it is never absent, and is not rolled back.
    bool is_shared;
} mu_output;

// The files of one run. Writers add to it; nothing touches the disk until mu_outputs_commit().
typedef struct mu_outputs {
    mu_arena arena; // for the bytes; clear it when done
    MU_LIST(mu_output) files;
    mu_string_list inputs; // of the job that made the files, if another commits them
} mu_outputs;

static inline mu_outputs mu_outputs_make(const muster_job *job) {
    return (mu_outputs){.arena = mu_job_arena(job)};
}

// Copies the path, not the bytes. Fails if any allocation from the set's arena has failed.
bool mu_outputs_add(muster_job *job, mu_outputs *outputs, const char *path, mu_bytes bytes);

// Makes missing folders, writes every file to a temporary name, and only then renames them all. If a rename
// fails, the old files come back. Ctrl-C waits for it, so that it leaves no temporary file, and no mix of two
// runs. A symbolic link is followed, and a read-only file refused.
bool mu_outputs_commit(muster_job *job, mu_outputs *outputs);

#define MU_TEMPORARY_SUFFIX ".tmp"
#define MU_BACKUP_SUFFIX ".old.tmp"

// A path beside `target` that no other running job uses.
char *mu_temporary_path(const muster_job *job, mu_arena *arena, const char *target, const char *suffix);

// As mu_outputs_commit(), for one file.
bool mu_file_write(muster_job *job, const char *path, mu_bytes bytes);

#endif
