// One level as a model of its own, with nothing that it does not use.
#ifndef MU_TOOLS_LOD_STRIP_H
#define MU_TOOLS_LOD_STRIP_H

#include "tools/lod/chain.h"

// It keeps the nodes that move its vertices, sockets, kept bones and all above those, with their keys; the
// morphs that move a vertex; and its own materials. Extensions that count on the numbers of those go. The
// chain must outlive it. NULL on failure.
mu_model *mu_strip_level(muster_job *job, const muster_chain *chain, uint32_t number);

#endif
