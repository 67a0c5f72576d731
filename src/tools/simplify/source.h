// The source as every level of it starts: welded, and posed in the training poses.
#ifndef MU_TOOLS_SIMPLIFY_SOURCE_H
#define MU_TOOLS_SIMPLIFY_SOURCE_H

#include "tools/mesh/bvh.h"
#include "tools/model/surface.h"
#include "tools/simplify/lane_mesh.h"
#include "tools/simplify/vertex_kernel.h"

// A place that lies just under another layer.
typedef struct mu_cover {
    uint32_t sample;   // a point, or the number of points plus a triangle for its middle
    uint32_t triangle; // of the layer above
    float area;
    bool hides_other_section; // so that the two probably look different
} mu_cover;

// How a section was moved into the bind space of those before it.
typedef struct mu_bind_space {
    const mu_primitive *unmoved; // NULL if it was there already
    mu_matrix to_shared;
    mu_matrix to_own;
} mu_bind_space;

typedef struct mu_source {
    const mu_model *model;
    const mu_vertex_kernel *kernel;
    mu_level level;
    mu_mesh *meshes; // one a part
    mu_surface surface;
    mu_bind_space *bind_spaces; // one a section
    bool has_moved_sections;
    uint16_t *same_bones; // for each bone, the first with the same node and inverse bind

    uint32_t pose_count;
    int32_t rest_pose; // MU_NONE if it is not among them
    mu_lane_rig rig;
    mu_matrix *usual_palette; // with each node at its mean over the training poses of the clips

    mu_lane_mesh mesh;
    uint32_t *corner_vertices; // the surface's vertex at each corner of `mesh`
    mu_vertex *vertices;       // one a point
    float area;
    mu_posed_bvh tree; // in the first pose
    MU_LIST(mu_cover) covers;

    // Corners of one point share a number unless a seam or a hard edge runs between them.
    uint32_t *texture_wedges;
    uint32_t *normal_wedges;
    uint32_t *charts; // one a triangle: the seams cut the surface into these
    uint32_t *pieces; // one a point: the connected parts
    uint32_t piece_count;
    float *edge_weights; // one a corner, for the edge to the next: how firmly it holds its line
} mu_source;

bool mu_source_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                    const mu_moment *training, uint32_t training_count, mu_source *source);

// The steps of that. Each returns false if memory ran out.
bool mu_source_share_bind_space(mu_source *source, mu_arena *arena);
bool mu_source_weld(mu_source *source, mu_arena *arena);
bool mu_source_find_usual_palette(mu_source *source, mu_arena *arena, const mu_moment *training);
bool mu_source_pose_points(mu_source *source, mu_arena *arena);
bool mu_source_find_seams(mu_source *source, mu_arena *arena);
bool mu_source_find_covers(mu_source *source, mu_arena *arena);

// A copy in which each `held` bone keeps its usual pose against its heir. It shares all that does not
// move with the original. NULL if memory ran out.
const mu_source *mu_source_hold_bones(const mu_source *source, mu_arena *arena, const uint16_t *heirs,
                                      const bool *held);

bool mu_same_bind(const mu_matrix *a, const mu_matrix *b);

// Gives a primitive moved copies of its vectors. False if memory ran out.
bool mu_move_primitive(mu_arena *arena, const mu_matrix *move, uint32_t morph_count, mu_primitive *primitive);

// Whether a corner's point has other wedges than the corner's own.
bool mu_source_is_split(const mu_source *source, const uint32_t *wedges, uint32_t corner);

// The weights of one of the surface's vertices, on `same_bones`.
mu_skinning mu_source_skinning(const mu_source *source, uint32_t vertex);

static inline const mu_section *mu_source_section(const mu_source *source, uint32_t triangle) {
    return mu_surface_section_of_vertex(&source->surface, source->corner_vertices[3 * (size_t)triangle]);
}

// Any of the surface's vertices that were welded into a point.
static inline uint32_t mu_source_vertex_of(const mu_source *source, uint32_t point) {
    return source->corner_vertices[source->mesh.fan_corners[source->mesh.fan_starts[point]]];
}

#endif
