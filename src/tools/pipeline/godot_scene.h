// A model's levels as one scene that Godot can switch.
#ifndef MU_TOOLS_PIPELINE_GODOT_SCENE_H
#define MU_TOOLS_PIPELINE_GODOT_SCENE_H

#include "tools/model/model.h"

// A view of `model` with one level, which has each part of each level on a root node `<name>_LOD<n>`. That
// node's extras hold what integrations/godot/import/muster_levels.gd gives its mesh instance. `bounds` are
// LOD0's at rest.
mu_model *mu_godot_scene(muster_job *job, const mu_model *model, mu_bounds bounds);

#endif
