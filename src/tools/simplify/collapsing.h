// The state that the files of the collapse stage share.
#ifndef MU_TOOLS_SIMPLIFY_COLLAPSING_H
#define MU_TOOLS_SIMPLIFY_COLLAPSING_H

#include "tools/simplify/draft.h"
#include "tools/simplify/tuning.h"

// What a point knows of all the source's points that it has replaced.
typedef struct mu_cluster {
    mu_vertex vertex;
    mu_skinning prior; // the source's weights, interpolated
    float mass;        // their area, as the quadrics weigh it
    float error;
    float inevitable;      // the part of that which the influence limit caused before any collapse
    uint32_t first_corner; // of a list through `next_corners`
    uint32_t version;      // grows with each change, which outdates the queue's entries
    uint32_t visit;
} mu_cluster;

// A place on a piece, which stands for some of its area when the piece is gone.
typedef struct mu_witness {
    mu_surface_point place;
    float mass;
    float miss;    // the mean squared distance to the piece that it now relies on
    uint32_t next; // in that piece's list
} mu_witness;

typedef struct mu_piece {
    uint32_t triangle_count;
    uint32_t first_witness;
    uint32_t version;
    float excused;     // the sum for its clusters
    float hidden_area; // of other meshes and materials, just under it
    float absence;     // what removing it would cost; negative until that is known
    bool removed;
} mu_piece;

typedef struct mu_collapsing {
    const mu_plan *plan;
    mu_lane_mesh mesh;         // with no fans; a dead triangle's first corner is MU_ABSENT
    mu_lane_quadric *quadrics; // point by point
    mu_cluster *clusters;
    uint32_t *merged_into; // disjoint sets of points
    uint32_t *next_corners;
    float *masses; // one a triangle
    uint32_t triangle_count;
    uint32_t visit;
    mu_piece *pieces;
    MU_LIST(mu_witness) witnesses;
} mu_collapsing;

// The error that is not held against a cluster's next collapse. Keeping triangles where only the
// weights are at fault would waste them.
static inline float mu_cluster_excused(const mu_cluster *cluster) {
    return cluster->inevitable + MU_SPENT_DISCOUNT * (cluster->error - cluster->inevitable);
}

// Gives each point its quadrics, and its best vertex within the influence limit.
void mu_clusters_init(muster_job *job, mu_collapsing *state);

// Works out the point that would replace two, and its quadrics.
mu_cluster mu_clusters_merge(const mu_collapsing *state, uint32_t a, uint32_t b, mu_vertex_problem *problem);

// Keeps a settled problem's quadrics, poses and offsets as a point's.
void mu_clusters_store(mu_collapsing *state, uint32_t point, const mu_vertex_problem *problem);

// False if memory ran out.
bool mu_pieces_init(mu_arena *arena, mu_collapsing *state);

// Infinite for the last piece.
float mu_piece_absence(const mu_collapsing *state, uint32_t piece);

// Its witnesses pass to the pieces nearest them, so that those are not removed in turn at no cost.
void mu_piece_remove(mu_collapsing *state, uint32_t piece);

// Copies what is left into a draft. False if memory ran out.
bool mu_collapsing_extract(mu_collapsing *state, mu_arena *arena, mu_draft *draft);

#endif
