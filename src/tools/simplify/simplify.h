// Makes one level of a character: fewer triangles, influences and bones, with shape and weights
// chosen together over the training poses. docs/method.md describes how.
#ifndef MU_TOOLS_SIMPLIFY_SIMPLIFY_H
#define MU_TOOLS_SIMPLIFY_SIMPLIFY_H

#include "tools/model/pose.h"

#define MU_MAX_TRAINING_POSES 32
#define MU_MAX_LEVEL_INFLUENCES 8

// Holds what the levels of one source share.
typedef struct mu_simplifier mu_simplifier;

typedef struct mu_simplify_request {
    size_t triangle_count; // at most this many; with the source's count or more, only weights change
    uint32_t influences;   // at most this many per vertex
    // NULL, or a flag per node. The closest ancestor that stays in a part's skin takes a dropped
    // bone's influence. A bone with no such ancestor stays, and so do rigid parts' nodes.
    const bool *dropped_nodes;
    uint32_t rounds; // further tries that weigh the worst errors more; the best in training wins
    bool keep_morphs;
} mu_simplify_request;

// Each array has a mesh for each part of the source level, to go with that part's node and skin.
// It holds triangles alone, and no primitive at all if the whole part was removed.
typedef struct mu_simplified {
    mu_mesh *fitted;
    mu_mesh *cut; // the same triangles, with the plain cut of the source's weights
} mu_simplified;

// It sees no motion but the `training` moments, of which there are 1 to MU_MAX_TRAINING_POSES.
// The model must outlive it.
mu_simplifier *mu_simplifier_create(muster_job *job, const mu_model *model, const mu_level *source,
                                    const mu_moment *training, uint32_t training_count);
void mu_simplifier_destroy(mu_simplifier *simplifier);

// The meshes are allocated from `arena`, and may share arrays and names with the source's.
bool mu_simplify(muster_job *job, mu_simplifier *simplifier, const mu_simplify_request *request,
                 mu_arena *arena, mu_simplified *result);

#endif
