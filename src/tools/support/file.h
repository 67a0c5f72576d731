// Reading inputs whole, and replacing outputs without ever leaving one half written.
#ifndef MU_TOOLS_SUPPORT_FILE_H
#define MU_TOOLS_SUPPORT_FILE_H

#include "tools/support/buffer.h"
#include "tools/support/job.h"

// The bytes are aligned to 16 and followed by a zero. From now on the job refuses to overwrite the file.
bool mu_file_read(muster_job *job, mu_arena *arena, const char *path, mu_bytes *bytes);

typedef struct mu_output {
    const char *path;
    mu_bytes bytes;
} mu_output;

// The files of one run. Writers add to it; nothing touches the disk until mu_outputs_commit().
typedef struct mu_outputs {
    mu_arena arena; // a home for the bytes; clear it when done
    MU_LIST(mu_output) files;
} mu_outputs;

static inline mu_outputs mu_outputs_make(const muster_job *job) {
    return (mu_outputs){.arena = mu_job_arena(job)};
}

// Copies the path, not the bytes. Fails if any allocation from the set's arena has failed.
bool mu_outputs_add(muster_job *job, mu_outputs *outputs, const char *path, mu_bytes bytes);

// Makes missing folders, writes every file to a temporary name, and only then renames them all.
// Ctrl-C waits for it, so that it leaves no temporary file, and no mix of two runs.
bool mu_outputs_commit(muster_job *job, mu_outputs *outputs);

// The same, for one file.
bool mu_file_write(muster_job *job, const char *path, mu_bytes bytes);

#endif
