// Finding a wardrobe's mistakes before the fit, which can take minutes.
#ifndef MU_TOOLS_OUTFIT_PREFLIGHT_H
#define MU_TOOLS_OUTFIT_PREFLIGHT_H

#include "muster/bake.h"
#include "tools/outfit/sources.h"

// The meshes, bones, materials and morphs that it names, and its masks and textures. `models` is per part.
bool mu_preflight_names(muster_job *job, const mu_wardrobe *wardrobe, const mu_model *const *models);

// A visual's model and its socket. `bake` has any further sockets, and may be NULL.
bool mu_preflight_visual(muster_job *job, const mu_wardrobe *wardrobe, mu_wardrobe_sources *sources,
                         const mu_model *const *models, const muster_bake_options *bake,
                         const mu_wardrobe_visual *visual);

// Every visual, the controller and the other options.
bool mu_preflight_bake(muster_job *job, const mu_wardrobe *wardrobe, mu_wardrobe_sources *sources,
                       const mu_model *const *models, const muster_bake_options *options);

#endif
