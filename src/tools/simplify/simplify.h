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
    uint32_t rounds;    // further tries that weigh the worst errors more; the best in training wins
    bool lists_winners; // also finishes each round that was the best until a later one
    bool keep_morphs;
    float face_gain; // scales the squared errors of the guidance's face; 0 is as 1
    bool rebuilds; // gives new meshes even with the source's count, and without what the guidance leaves out
    bool quick;    // refines less, for a mesh that is simplified again or fitted to pictures
} mu_simplify_request;

// Each array has a mesh for each part of the source level, to go with that part's node and skin.
// It holds triangles alone, and no primitive at all if the whole part was removed.
typedef struct mu_simplified {
    mu_mesh *fitted;
    mu_mesh *cut;                        // the same triangles, with the plain cut of the source's weights
    float rms;                           // the error in training, as a share of the model's size
    float face_share;                    // of its points
    const struct mu_simplified *earlier; // with `lists_winners`: what fewer rounds would have given, or NULL
} mu_simplified;

// What matters in a source, in the order of its mu_surface. Any array may be NULL.
typedef struct mu_guidance {
    const float *importance; // per triangle: scales its squared errors; 0 leaves it out of every level
    const float *face;       // per triangle, from 0 to 1: how far a request's `face_gain` applies
    const bool *locked;      // per vertex: it stays, and stays where it is
    // Per corner, gamma-encoded: its vertex colour, and the whole colour just inside the edge that starts
    // there.
    const mu_vec3 *vertex_colours;
    const mu_vec3 *edge_colours;
    uint32_t made_up_poses; // so many of the last training poses are guesses, and count for little
} mu_guidance;

// It sees no motion but the `training` moments, of which there are 1 to MU_MAX_TRAINING_POSES.
// The model must outlive it.
mu_simplifier *mu_simplifier_create(muster_job *job, const mu_model *model, const mu_level *source,
                                    const mu_moment *training, uint32_t training_count);

// The guidance's arrays must outlive it too.
mu_simplifier *mu_simplifier_create_guided(muster_job *job, const mu_model *model, const mu_level *source,
                                           const mu_moment *training, uint32_t training_count,
                                           const mu_guidance *guidance);

void mu_simplifier_destroy(mu_simplifier *simplifier);

// The meshes are allocated from `arena`, and may share arrays and names with the source's.
bool mu_simplify(muster_job *job, mu_simplifier *simplifier, const mu_simplify_request *request,
                 mu_arena *arena, mu_simplified *result);

#endif
