// The body that a garment is bound to: its surface at rest, and how its vertices move.
#ifndef MU_TOOLS_GARMENT_BODY_H
#define MU_TOOLS_GARMENT_BODY_H

#include "tools/garment/rest_mesh.h"
#include "tools/garment/training_poses.h"

// Which of a model's LOD0 a garment may lie on. What is worn on the body comes after its own parts and nodes.
typedef struct mu_garment_skin {
    uint32_t own_part_count;
    const bool *avoided_parts; // per own part
    uint32_t own_node_count;
    const bool *avoided_nodes; // per own node: the skin that it moves is left out
    bool binds_own_alone;      // worn layers guide the garment, but only the body's own vertices drive it
} mu_garment_skin;

typedef struct mu_garment_body {
    mu_model *model;        // a view, with the synthetic clips after the body's own
    mu_posed_mesh rest;     // LOD0; its copies can take the training poses
    const uint32_t *welded; // per vertex, as from mu_weld()
    float size;             // the longest side of its bounds: the unit of "in body sizes"
    // The triangles that have an area. Vertices that are doubled at a seam are replaced by one of
    // them, so that a frame is the same from both sides.
    uint32_t *indices;
    uint32_t triangle_count;
    mu_posed_bvh bvh; // of those triangles, at rest
    // The body's own parts, vertices and triangles come before those of what is worn on it.
    uint32_t own_part_count;
    uint32_t own_vertex_count;
    uint32_t own_triangle_count;
    const mu_posed_bvh *driver; // NULL, or a tree of those triangles if only they may be bound to
    mu_garment_poses training;
} mu_garment_body;

// One body vertex in every training pose.
typedef struct mu_body_trajectory {
    mu_vec3 positions[MU_GARMENT_POSES];
    mu_vec3 normals[MU_GARMENT_POSES];
    mu_matrix transforms[MU_GARMENT_POSES]; // what its bones do to a point at rest
} mu_body_trajectory;

// Every vertex of `model` must have a normal. Release the body even after a failure.
bool mu_garment_body_init(muster_job *job, mu_arena *arena, const mu_model *model,
                          const mu_garment_skin *skin, mu_garment_body *body);
void mu_garment_body_release(mu_garment_body *body);

// `count` copies of the body's mesh to pose. NULL if memory ran out.
static inline mu_posed_mesh *mu_garment_body_copies(mu_arena *arena, const mu_garment_body *body,
                                                    uint32_t count) {
    return mu_posed_mesh_copies(arena, &body->rest, MU_WITH_ENGINE_NORMALS, count);
}

// Fills the `trajectories`, one per body vertex, that are not NULL.
bool mu_garment_body_record(muster_job *job, const mu_garment_body *body,
                            mu_body_trajectory *const *trajectories);

#endif
