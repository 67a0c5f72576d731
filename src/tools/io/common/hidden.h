// Meshes that their file hides, such as colliders and blend shape targets. A reader puts them among the
// model's other parts, on nodes that are in the scene.
#ifndef MU_TOOLS_IO_COMMON_HIDDEN_H
#define MU_TOOLS_IO_COMMON_HIDDEN_H

#include "tools/model/model.h"

// For one of the model's other parts.
static inline bool mu_part_is_hidden(const mu_model *model, const mu_part *part) {
    return !model->nodes.items[part->node].outside_scene;
}

// If memory runs out, the model's arena has failed.
void mu_add_to_levels(mu_model *model, mu_part part);

// Shows those that the character cannot do without: coarser levels, or all if nothing else shows. Warns of
// the rest. It comes before levels are found by name.
bool mu_settle_hidden_parts(muster_job *job, mu_model *model);

#endif
