// FBX and OBJ keep opacity in a map of its own. glTF and engines want it in the base colour's alpha.
#ifndef MU_TOOLS_IO_COMMON_OPACITY_H
#define MU_TOOLS_IO_COMMON_OPACITY_H

#include "tools/model/model.h"

// The slot of such a map while its file is read.
#define MU_SLOT_OPACITY "opacity"

// Folds each material's opacity map into its base colour texture, or warns that it cannot. It takes the map's
// alpha if that varies, and otherwise its brightness. Textures and images that this makes needless go.
bool mu_merge_opacity_maps(muster_job *job, mu_model *model);

#endif
