// What the binder knows of a body: its surface at rest, and how its vertices move.
#ifndef MU_TOOLS_GARMENT_BODY_H
#define MU_TOOLS_GARMENT_BODY_H

#include "tools/garment/training_poses.h"
#include "tools/mesh/bvh.h"

// A level in its rest pose, in world space.
typedef struct mu_rest_shape {
    mu_surface surface;
    mu_vec3 *positions;
    mu_vec3 *normals;   // zero where the primitive has none
    mu_matrix *palette; // at rest
    mu_vec3 *smoothed;  // the area-weighted normal of the triangles that meet at the vertex's spot
    uint32_t *spots;    // the first vertex that lies where this one does
} mu_rest_shape;

typedef struct mu_garment_body {
    const mu_model *model;
    mu_rest_shape rest;
    float size; // the longest side of its bounds
    // The triangles that have an area. Vertices that are doubled at a seam are replaced by one of
    // them, so that a frame is the same from both sides.
    uint32_t *indices;
    uint32_t triangle_count;
    mu_posed_bvh search;
    mu_garment_poses training;
} mu_garment_body;

// One body vertex in every pose of the exercise.
typedef struct mu_track {
    mu_vec3 positions[MU_GARMENT_POSES];
    mu_vec3 normals[MU_GARMENT_POSES];
    mu_matrix turns[MU_GARMENT_POSES]; // what its bones do to a point at rest
} mu_track;

bool mu_rest_shape_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                        mu_rest_shape *shape);

// Every vertex of `model` must have a normal. Release the body even after a failure.
bool mu_garment_body_init(muster_job *job, mu_arena *arena, const mu_model *model, mu_garment_body *body);
void mu_garment_body_release(mu_garment_body *body);

// Fills `tracks`, which has an entry a body vertex, wherever that entry is not NULL.
bool mu_bind_body_track(muster_job *job, const mu_garment_body *body, mu_track *const *tracks);

#endif
