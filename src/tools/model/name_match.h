// The one rule for matching names of bones, meshes and clips: as users type them, and between files.
#ifndef MU_TOOLS_MODEL_NAME_MATCH_H
#define MU_TOOLS_MODEL_NAME_MATCH_H

#include "tools/model/model.h"
#include "tools/support/names.h"

// "mixamorig:Hips" and "Armature|Hips" are both "Hips". Points into `name`.
const char *mu_name_without_namespace(const char *name);

// Whether a user's pattern, with `*` and `?` and in any case, fits the name with or without its
// namespace.
bool mu_name_fits(const char *name, const char *pattern);

// The node that a name means, namespaces apart. A joint comes before another node, since a mesh often
// shares its name with a bone; then the exact name; then the first. MU_NONE if there is none, or if
// the name is empty.
int32_t mu_match_node(const mu_model *model, const char *name);

typedef enum mu_node_rank {
    MU_RANK_EXCLUDED,
    MU_RANK_OTHER,
    MU_RANK_JOINT
} mu_node_rank;

// As mu_match_node(), where the caller says per node which may be meant and which are joints.
int32_t mu_match_node_among(const mu_model *model, const char *name, const mu_node_rank *ranks);

// For "did you mean". Empty if every node is excluded.
const char *mu_nearest_node_name(const mu_model *model, const char *name, const mu_node_rank *ranks);

// Per node of `source`, its own node of `target`, or MU_NONE. Exact names pair up first, and then
// names without their namespaces. Joints go to joints where they can, and nodes that share a name pair
// up in the files' order. NULL if memory ran out.
int32_t *mu_match_nodes(mu_arena *arena, const mu_model *source, const mu_model *target);

// Finds a clip by its name, or by its number as in "#0". A name that two clips share is refused. The
// error's message names no file, so that the caller can put the file and the line before it.
bool mu_match_clip(mu_names clips, const char *name, uint32_t *clip, muster_error *error);

// "walk" for both "walk.fbx" and "hero@walk.fbx". NULL if memory ran out.
const char *mu_clip_name_from_path(mu_arena *arena, const char *path);

#endif
