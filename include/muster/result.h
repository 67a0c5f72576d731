// A result is what one run of a tool made: its figures as JSON, and its files in memory. Nothing is
// written until it is saved. It may outlive the job and the models. See docs/library.md.
#ifndef MUSTER_RESULT_H
#define MUSTER_RESULT_H

#include "muster/job.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_result muster_result;

// It belongs to the result, and may gain fields at the end.
typedef struct muster_file {
    const char *path;
    const void *data;
    size_t size;
} muster_file;

// One JSON object, with the keys that the matching command prints for --json. Its "warnings" are all
// that the job has given, so use one job per character. The text belongs to the result.
MUSTER_API const char *muster_result_json(const muster_result *result);

// One of the files to write, or NULL past the last.
MUSTER_API const muster_file *muster_result_file(const muster_result *result, size_t index);

// Writes all of the files or none, and makes their folders. Refuses to overwrite a file that was read
// by this job or by the one that made the result. Fails with MUSTER_ERROR_LIMIT if the result is over its
// `max_error_mm`.
MUSTER_API bool muster_result_save(muster_job *job, const muster_result *result);

// Frees the result, with its JSON and its files. NULL is ignored.
MUSTER_API void muster_result_destroy(muster_result *result);

// Replaces control characters and broken UTF-8 with '?', in place, so that a name from a file cannot
// steer a terminal. Errors and warnings have had this done already.
MUSTER_API void muster_make_printable(char *text);

#ifdef __cplusplus
}
#endif

#endif
