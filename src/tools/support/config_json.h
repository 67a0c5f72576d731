// JSON that people write by hand. Every error names the file and the line, and a wrong name is
// answered with the nearest valid one. A byte-order mark and any line ending are accepted.
#ifndef MU_TOOLS_SUPPORT_CONFIG_JSON_H
#define MU_TOOLS_SUPPORT_CONFIG_JSON_H

#include "tools/support/buffer.h"
#include "tools/support/job.h"
#include "tools/support/names.h"

#include <jansson.h>

typedef struct mu_config {
    muster_job *job;
    const char *path;
    const char *text; // without its byte-order mark
    size_t size;
    json_t *root; // an object
} mu_config;

// The text lives in `arena`. Close the file whether or not this succeeds; its strings go with it.
bool mu_config_read(muster_job *job, mu_arena *arena, const char *path, mu_config *file);

// The same, from bytes that outlive the file. `path` is for messages.
bool mu_config_parse(muster_job *job, const char *path, mu_bytes bytes, mu_config *file);

void mu_config_close(mu_config *file);

// The line of a value. The JSON library has one `true`, one `false` and one `null`, so for those
// pass the object or array that holds it.
uint32_t mu_config_line(const mu_config *file, const json_t *value);

// Sets the job's error to "path:line: message".
void mu_config_error(const mu_config *file, const json_t *value, const char *format, ...) MU_PRINTF(3, 4);
#define MU_CONFIG_FAIL(...) (mu_config_error(__VA_ARGS__), mu_false())

// Requires "version", from 1 to `latest`.
bool mu_config_version(const mu_config *file, uint32_t latest);

// Requires an object with no keys but these, which end with NULL. `what` is e.g. "a state".
bool mu_config_keys(const mu_config *file, const json_t *object, const char *what, const char *const *keys);

// Copies of an object's keys, and then NULL. They are in the order of their bytes, since editors and
// formatters reorder them at will. NULL if memory ran out.
const char **mu_config_sorted_keys(mu_arena *arena, json_t *object);

// Fails if the object lacks the key.
bool mu_config_require(const mu_config *file, const json_t *object, const char *key);

// Each checks the type of an object's member, and leaves the result as it was if the key is absent.
bool mu_config_string(const mu_config *file, const json_t *object, const char *key, const char **value);
bool mu_config_bool(const mu_config *file, const json_t *object, const char *key, bool *value);
bool mu_config_float(const mu_config *file, const json_t *object, const char *key, float low, float high,
                     float *value);
bool mu_config_floats(const mu_config *file, const json_t *object, const char *key, size_t count,
                      float *values);
bool mu_config_object(const mu_config *file, const json_t *object, const char *key, json_t **value);
bool mu_config_array(const mu_config *file, const json_t *object, const char *key, json_t **value);

// A member that is one string or an array of them.
bool mu_config_strings(const mu_config *file, const json_t *object, const char *key, json_t **value);

// Where one thing or a list of them may stand: their number, and each one. `value` may be NULL.
size_t mu_config_count(const json_t *value);
json_t *mu_config_at(json_t *value, size_t index);

// Finds `name`, or fails at the line of `value` with "no clip is named 'x'; did you mean 'y'?".
bool mu_config_choose(const mu_config *file, const json_t *value, const char *name, mu_names names,
                      uint32_t *index);

// The same for a string member. Leaves `index` as it was if the key is absent.
bool mu_config_choice(const mu_config *file, const json_t *object, const char *key, mu_names names,
                      uint32_t *index);

#endif
