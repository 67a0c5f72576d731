// Passthrough JSON as a tree, for the few places that must renumber something inside it.
#ifndef MU_TOOLS_MODEL_PASSTHROUGH_H
#define MU_TOOLS_MODEL_PASSTHROUGH_H

#include "tools/model/model.h"

#include <jansson.h>

// An object, which is empty for NULL. NULL if memory ran out.
json_t *mu_passthrough_parse(mu_passthrough_json passthrough);

// The reverse: NULL for an empty object. If memory runs out, the arena has failed.
mu_passthrough_json mu_passthrough_print(mu_arena *arena, const json_t *object);

// Appends any JSON to the buffer, with jansson's flags. If memory runs out, the buffer's arena has failed.
void mu_buffer_json(mu_buffer *buffer, const json_t *value, size_t flags);

#endif
