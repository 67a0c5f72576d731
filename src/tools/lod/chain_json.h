// A chain's figures as JSON. docs/levels.md lists the keys. A result is NULL if memory ran out.
#ifndef MU_TOOLS_LOD_CHAIN_JSON_H
#define MU_TOOLS_LOD_CHAIN_JSON_H

#include "tools/lod/chain.h"

#include <jansson.h>

json_t *mu_chain_to_json(const muster_chain *chain);

// The keys that `lod` and `measure` share: those of the source and its motion, with no levels yet,
// and those of one level.
json_t *mu_motion_to_json(const mu_model *source, const mu_frames *frames, bool synthetic);
json_t *mu_level_to_json(const mu_model *source, const mu_level_counts *counts, const mu_measurement *error,
                         const mu_picture_measurement *pictures, bool seen_alone);

// A string from outside any model, such as a path, whatever its encoding.
json_t *mu_json_printable(const char *text);

json_t *mu_json_strings(const char *const *texts, size_t count);

// The text of a file, followed by a zero.
bool mu_json_encode(muster_job *job, mu_arena *arena, const json_t *value, mu_bytes *bytes);

#endif
