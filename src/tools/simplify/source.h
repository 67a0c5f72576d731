// The source as every level of it starts: welded, and posed in the training poses.
#ifndef MU_TOOLS_SIMPLIFY_SOURCE_H
#define MU_TOOLS_SIMPLIFY_SOURCE_H

#include "tools/mesh/bvh.h"
#include "tools/model/surface.h"
#include "tools/simplify/lane_mesh.h"
#include "tools/simplify/vertex_kernel.h"

#define MU_SAME_ATTRIBUTE 1e-4F  // a tenth of a texel at 1,024
#define MU_WEDGE_SEARCH_LIMIT 64 // corners; keeps the middle of a huge fan from taking quadratic time

// A sample that lies just under another layer.
typedef struct mu_layer_pair {
    uint32_t sample;   // a point, or the number of points plus a triangle for its centre
    uint32_t triangle; // of the layer above
    float area;
    bool hides_other_submesh; // so that the two probably look different
} mu_layer_pair;

// How a submesh was moved into the bind space of those before it.
typedef struct mu_bind_space {
    const mu_primitive *unmoved; // NULL if it was there already
    mu_matrix to_shared;
    mu_matrix to_own;
} mu_bind_space;

// How vertex colours change over a triangle.
typedef struct mu_colour_slope {
    uint32_t level_edge; // the corner that starts the edge along which they change least
    float weight;        // of the plane through that edge's direction, against the face's own
} mu_colour_slope;

typedef struct mu_source {
    const mu_model *model;
    const mu_vertex_kernel *kernel;
    mu_guidance guidance;
    mu_level level;
    mu_mesh *meshes; // per part
    mu_surface surface;
    mu_bind_space *bind_spaces; // per submesh
    bool has_moved_submeshes;
    uint16_t *same_bones; // per bone: the first with the same node and inverse bind

    uint32_t pose_count;
    int32_t rest_pose; // MU_NONE if it is not among them
    mu_lane_rig rig;
    mu_matrix *mean_palette; // with each node at its mean over the training poses of the clips

    mu_lane_mesh mesh;
    uint32_t *corner_vertices;   // the surface's vertex at each corner of `mesh`
    uint32_t *surface_triangles; // per triangle of `mesh`: its number in the surface
    mu_bind_vertex *vertices;    // per point
    float *importance;           // per triangle; its mean over the area is 1
    bool *locked_points;         // NULL if none is
    float area;
    mu_posed_bvh bvh; // in the first pose
    MU_LIST(mu_layer_pair) layer_pairs;

    // Per corner: its wedge. Corners of one point are in one wedge unless a seam or a hard edge runs between
    // them.
    uint32_t *texture_wedges;
    uint32_t *normal_wedges;
    uint32_t *charts;     // per triangle: the seams cut the surface into these
    uint32_t *components; // per point: its connected component
    uint32_t component_count;
    float *edge_weights;            // per corner, for the edge that it starts: of its border plane, or 0
    mu_colour_slope *colour_slopes; // per triangle; NULL if there is none
    bool *faceted;                  // per submesh: whether it is flat-shaded
} mu_source;

bool mu_source_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                    const mu_moment *training, uint32_t training_count, const mu_guidance *guidance,
                    mu_source *source);

// The steps of mu_source_init(). Each returns false if memory ran out.
bool mu_source_share_bind_space(mu_source *source, mu_arena *arena);
bool mu_source_weld(mu_source *source, mu_arena *arena);
bool mu_source_find_mean_palette(mu_source *source, mu_arena *arena, const mu_moment *training);
bool mu_source_pose_points(mu_source *source, mu_arena *arena);
bool mu_source_apply_guidance(mu_source *source, mu_arena *arena);
bool mu_source_find_seams(mu_source *source, mu_arena *arena);
bool mu_source_find_layers(mu_source *source, mu_arena *arena);

// A copy in which each `frozen` bone keeps its mean pose against the bone that replaces it. It shares all
// that does not move with the original. NULL if memory ran out.
const mu_source *mu_source_freeze_bones(const mu_source *source, mu_arena *arena, const uint16_t *bone_remap,
                                        const bool *frozen);

bool mu_same_bind(const mu_matrix *a, const mu_matrix *b);

// Whether a corner's point has other wedges than the corner's own.
bool mu_source_is_split(const mu_source *source, const uint32_t *wedges, uint32_t corner);

// The weights of one of the surface's vertices, on `same_bones`.
mu_skinning mu_source_skinning(const mu_source *source, uint32_t vertex);

static inline const mu_submesh *mu_source_submesh(const mu_source *source, uint32_t triangle) {
    return mu_surface_submesh_of_vertex(&source->surface, source->corner_vertices[3 * (size_t)triangle]);
}

static inline bool mu_source_is_locked(const mu_source *source, uint32_t point) {
    return source->locked_points && source->locked_points[point];
}

static inline uint32_t mu_source_component(const mu_source *source, uint32_t triangle) {
    return source->components[source->mesh.indices[3 * (size_t)triangle]];
}

static inline float mu_source_face(const mu_source *source, uint32_t point) {
    const float *face = source->guidance.face;
    return face ? face[source->surface_triangles[mu_lane_mesh_corner_of(&source->mesh, point) / 3]] : 0;
}

// Any of the surface's vertices that were welded into a point.
static inline uint32_t mu_source_vertex_of(const mu_source *source, uint32_t point) {
    return source->corner_vertices[mu_lane_mesh_corner_of(&source->mesh, point)];
}

#endif
