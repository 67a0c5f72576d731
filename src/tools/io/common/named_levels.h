// Hand-made levels that only their names mark, as in "Body_LOD1".
#ifndef MU_TOOLS_IO_COMMON_NAMED_LEVELS_H
#define MU_TOOLS_IO_COMMON_NAMED_LEVELS_H

#include "tools/model/model.h"

// The n of a name that ends in `_LOD<n>`, in any case, or MU_NONE. If there is one, `base_length`,
// which may be NULL, becomes the length of what comes before.
int32_t mu_level_in_name(const char *name, size_t *base_length);

// The node or its nearest ancestor with a level in its name, or MU_NONE.
int32_t mu_marked_ancestor(const mu_model *model, int32_t node);

// Moves LOD0's parts into levels by the name of their node, or else of its nearest marked ancestor.
// An unmarked part is in every level, unless marked ones share its name: "Body" is then the LOD0 of
// "Body_LOD1". One number alone makes no chain. If the file has a chain already, the names must not
// describe a second.
bool mu_find_named_levels(muster_job *job, mu_model *model);

#endif
