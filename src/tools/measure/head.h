// Finds a character's head, where people look first.
#ifndef MU_TOOLS_MEASURE_HEAD_H
#define MU_TOOLS_MEASURE_HEAD_H

#include "tools/model/posed_mesh.h"

// Per node: whether it is a head's, by its name or that of a node above it, or else by the shape of a
// humanoid. NULL if memory ran out.
bool *mu_head_nodes(mu_arena *arena, const mu_model *model);

// Per vertex of a mesh at rest: whether it is part of the head. Long hair and horns are not. NULL if there
// is no head, or if memory ran out.
bool *mu_head_vertices(mu_arena *arena, const mu_posed_mesh *rest);

#endif
