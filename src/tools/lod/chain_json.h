// A chain's figures as JSON. docs/levels.md lists the keys. A result is NULL if memory ran out.
#ifndef MU_TOOLS_LOD_CHAIN_JSON_H
#define MU_TOOLS_LOD_CHAIN_JSON_H

#include "tools/lod/chain.h"

#include <jansson.h>

json_t *mu_chain_to_json(const muster_chain *chain);

// These add the numbers that engines switch by, to a level's object and to the chain's, and give it back.
// If memory runs out they release it and give NULL. `bounds` are LOD0's at rest.
json_t *mu_json_with_switch(json_t *level, const mu_model *model, mu_bounds bounds, uint32_t number);
json_t *mu_json_with_reference(json_t *chain, mu_bounds bounds);

// How far from Godot's default camera a model has this screen height. A height of 0 gives 0, for no limit.
double mu_godot_distance(mu_bounds bounds, float screen_height);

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
