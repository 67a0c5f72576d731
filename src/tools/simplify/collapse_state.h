// The state that the files of the collapse stage share.
#ifndef MU_TOOLS_SIMPLIFY_COLLAPSE_STATE_H
#define MU_TOOLS_SIMPLIFY_COLLAPSE_STATE_H

#include "tools/simplify/reduced_mesh.h"
#include "tools/simplify/tuning.h"

// The source's points that have been collapsed into one.
typedef struct mu_point_cluster {
    mu_bind_vertex vertex;
    mu_skinning prior;   // the source's weights, interpolated
    float weighted_area; // as the quadrics weigh it
    float error;
    float influence_error; // the part of `error` that the influence limit caused before any collapse
    uint32_t first_corner; // of a list through `next_corners`
    uint32_t version;      // grows with each change, which outdates the queue's entries
    uint32_t visit;        // the state's, when a search of neighbours last met it
    bool locked;
} mu_point_cluster;

// A point that stands for some of a component's area. Once the component is removed, it belongs to the
// nearest that stays.
typedef struct mu_component_sample {
    mu_surface_point at;
    float weighted_area;
    float squared_distance; // to the component that it now belongs to, over the poses
    uint32_t next;          // in that component's list
} mu_component_sample;

// A connected component of the source.
typedef struct mu_component {
    uint32_t triangle_count;
    uint32_t first_sample;
    uint32_t version;
    float baseline_error; // the sum for its clusters
    float hidden_area;    // of other meshes and materials, just under it
    float removal_error;  // negative until it is known
    bool removed;
    bool locked; // it has a locked point
} mu_component;

typedef struct mu_collapse_state {
    const mu_level_setup *setup;
    mu_lane_mesh mesh;         // with no adjacency; a dead triangle's first index is MU_NO_POINT
    mu_lane_quadric *quadrics; // point by point
    mu_point_cluster *clusters;
    uint32_t *merged_into;  // disjoint sets of points
    uint32_t *next_corners; // per corner: the next in its cluster's list
    float *weighted_areas;  // per triangle
    uint32_t triangle_count;
    uint32_t visit;
    mu_component *components;
    MU_LIST(mu_component_sample) samples;
} mu_collapse_state;

// The error that is not charged to a cluster's next collapse. Keeping triangles where only the
// weights are at fault would waste them.
static inline float mu_cluster_baseline_error(const mu_point_cluster *cluster) {
    return cluster->influence_error + MU_BASELINE_FRACTION * (cluster->error - cluster->influence_error);
}

// Gives each point its quadrics, and its best vertex within the influence limit.
void mu_clusters_init(muster_job *job, mu_collapse_state *state);

// Works out the point that would replace two, and its quadrics.
mu_point_cluster mu_clusters_merge(const mu_collapse_state *state, uint32_t a, uint32_t b,
                                   mu_vertex_problem *problem);

// Keeps a recentred problem's quadrics, poses and offsets as a point's.
void mu_clusters_store(mu_collapse_state *state, uint32_t point, const mu_vertex_problem *problem);

// False if memory ran out.
bool mu_components_init(mu_arena *arena, mu_collapse_state *state);

// Infinite for the last component.
float mu_component_removal_error(const mu_collapse_state *state, uint32_t component);

// Its samples pass to the components nearest them, so that those are not removed in turn at no cost.
void mu_component_remove(mu_collapse_state *state, uint32_t component);

// Copies what is left into a reduced mesh. False if memory ran out.
bool mu_collapse_extract(mu_collapse_state *state, mu_arena *arena, mu_reduced_mesh *reduced);

#endif
