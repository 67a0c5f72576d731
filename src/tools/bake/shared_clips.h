// Baking a body against another file's skeleton, clips and controller, which it then shares at run time.
#ifndef MU_TOOLS_BAKE_SHARED_CLIPS_H
#define MU_TOOLS_BAKE_SHARED_CLIPS_H

#include "tools/bake/clip_set.h"

// The caller destroys it. Its bytes lie in the input's arena. NULL on failure.
muster_asset *mu_bake_open_clip_set(const mu_bake_input *input, const char *path);

// In place of mu_bake_skeleton(). A joint that the model lacks has MU_NONE for its node.
bool mu_bake_shared_skeleton(const mu_bake_rig *rig, const muster_asset *clip_set,
                             const mu_socket_sources *sockets, mu_section_writer *writer,
                             mu_baked_skeleton *skeleton);

// In place of mu_bake_clip_set(): grows the bounds to hold the shared clips, and adds the link to them.
bool mu_bake_link(const mu_bake_input *input, const muster_asset *clip_set, mu_baked_bounds *bounds,
                  mu_section_writer *writer, mu_baked_clip_set *set);

#endif
