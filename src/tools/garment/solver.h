// The stages that bind a garment's welded vertices to the body. Each takes the results of those before it:
//
//     anchors -> facing -> their motion -> rejection -> pins -> the relaxed motion -> bindings -> less
//     penetration
//
// docs/garment-method.md gives the reason for each. Arrays are per vertex of the graph unless they say
// otherwise.
#ifndef MU_TOOLS_GARMENT_SOLVER_H
#define MU_TOOLS_GARMENT_SOLVER_H

#include "tools/garment/body.h"
#include "tools/garment/graph.h"
#include "tools/garment/pins.h"
#include "tools/garment/vertex_binding.h"

// The point of the body that lies under a vertex.
typedef struct mu_anchor {
    mu_vertex_binding binding; // to that point's triangle
    float distance;            // to the body's closest point
    bool rejected;             // it is on the wrong limb, or the vertex should follow other cloth
    uint32_t guide;            // the closest vertex, along edges, whose anchor is not rejected
    const mu_pin *pin;         // NULL, or the weights that give the vertex its motion
} mu_anchor;

typedef struct mu_binding_problem {
    muster_job *job;
    mu_arena *arena; // holds the results of all the stages
    const mu_garment_body *body;
    const mu_posed_mesh *garment; // at rest
    mu_garment_graph graph;
    const mu_vec3 *to_skin; // NULL, or as in mu_pin
    mu_anchor *anchors;     // from mu_find_anchors()
    mu_body_trajectory *
        *trajectories; // from mu_follow_anchors(); per body vertex, NULL unless an anchor uses it
} mu_binding_problem;

// What a vertex and its surroundings do in every training pose: each matrix takes the rest pose there.
typedef struct mu_vertex_motion {
    mu_matrix poses[MU_GARMENT_POSES];
} mu_vertex_motion;

// Where a vertex is in every training pose.
typedef struct mu_vertex_path {
    mu_vec3 poses[MU_GARMENT_POSES];
} mu_vertex_path;

// How much longer than at rest an edge gets, in metres. Synthetic poses are judged apart, since they may be
// far wilder than anything that the body does.
typedef struct mu_edge_growth {
    float authored, synthetic;
} mu_edge_growth;

// How the garment should move.
typedef struct mu_target_motion {
    mu_vertex_motion *motions;
    mu_edge_growth *limits; // per edge
} mu_target_motion;

// Anchors each vertex at the body's closest point or, if `smooth`, where the smooth normal leads to it.
bool mu_find_anchors(mu_binding_problem *problem, bool smooth);

// Winds the graph's triangles alike and away from the body, whichever way the garment's own face.
bool mu_orient_cloth(mu_binding_problem *problem);

// How the anchors alone would move the vertices. NULL on failure.
mu_vertex_motion *mu_follow_anchors(mu_binding_problem *problem);

// Rejects anchors that face the wrong way or lie on another limb, and links loose components to the cloth.
bool mu_reject_anchors(mu_binding_problem *problem, const mu_vertex_motion *anchored);

// Smooths the motion where a vertex is rejected, far from the body or about to tear.
bool mu_relax_motion(const mu_binding_problem *problem, const mu_vertex_motion *anchored,
                     mu_target_motion *target);

// Writes the binding that best gives each vertex's motion. `chosen` flags the vertices to solve; NULL is all.
bool mu_solve_bindings(const mu_binding_problem *problem, const mu_vertex_motion *motions, const bool *chosen,
                       mu_vertex_binding *bindings);

// Lifts the target wherever the bindings let the body through, and solves those vertices again.
bool mu_fix_penetration(const mu_binding_problem *problem, mu_target_motion *target,
                        mu_vertex_binding *bindings);

// What the stages share.

static inline void mu_vertex_motion_shift(mu_vertex_motion *motion, uint32_t pose, mu_vec3 shift) {
    motion->poses[pose].m[0][3] += shift.x;
    motion->poses[pose].m[1][3] += shift.y;
    motion->poses[pose].m[2][3] += shift.z;
}

static inline mu_matrix mu_binding_rest_frame(const mu_binding_problem *problem,
                                              const mu_vertex_binding *binding) {
    return mu_vertex_binding_mesh_frame(binding, &problem->body->rest, false);
}

// Writes the path along which a binding takes a vertex, exactly as the kernel would.
void mu_trace_binding(const mu_binding_problem *problem, const mu_vertex_binding *binding, uint32_t vertex,
                      mu_vertex_path *path);

// Writes the path of every vertex.
void mu_trace_motions(const mu_garment_graph *graph, const mu_vertex_motion *motions, mu_vertex_path *paths);

// The most that an edge grows while its ends follow `paths`.
mu_edge_growth mu_measure_growth(const mu_binding_problem *problem, const mu_vertex_path *paths, size_t edge);

// The same as a multiple of its limit, in the kind of pose where that is more.
float mu_measure_strain(const mu_binding_problem *problem, const mu_vertex_path *paths,
                        const mu_edge_growth *limits, size_t edge);

#endif
