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

// The node that a user's name means, namespaces apart. The exact name comes first, except that a joint
// comes before a mesh, since the two often share a name. Among equals it is the first. MU_NONE if there is
// none, or if the name is empty.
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

// The node of `target` that stands for one of `source`'s, namespaces apart: a mesh for a mesh, and else a
// joint, where there is a choice. Several nodes may get the same one. MU_NONE as for mu_match_node().
int32_t mu_match_counterpart(const mu_model *source, int32_t node, const mu_model *target);

// Per node of `source`, a node of `target` that no other gets, or MU_NONE. Joints go to joints and meshes
// to meshes where they can, and exact names pair up before names without their namespaces. Nodes that
// share a name pair up in the files' order. NULL if memory ran out.
int32_t *mu_match_nodes(mu_arena *arena, const mu_model *source, const mu_model *target);

// Finds a clip by its name, or by its number as in "#0". A name that two clips share is refused. The
// error's message names no file, so that the caller can put the file and the line before it.
bool mu_match_clip(mu_names clips, const char *name, uint32_t *clip, muster_error *error);

// "walk" for both "walk.fbx" and "hero@walk.fbx". NULL if memory ran out.
const char *mu_clip_name_from_path(mu_arena *arena, const char *path);

#endif
