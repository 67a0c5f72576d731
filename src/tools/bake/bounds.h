// Where each joint's vertices lie. That is enough to bound the model in any pose, and to say how far
// two poses put the skin apart, without skinning it. It is all that the clips know of the meshes.
#ifndef MU_TOOLS_BAKE_BOUNDS_H
#define MU_TOOLS_BAKE_BOUNDS_H

#include "tools/bake/morphs.h"
#include "tools/bake/skeleton.h"

#define MU_BOUNDS_MARGIN 1.05F // a blend of two clips can reach a little further than either
#define MU_EXTENT_PROBES 14    // along the axes and the diagonals

// In the joint's space.
typedef struct mu_joint_extent {
    mu_bounds bounds;                 // of every vertex that it moves, at any morph weights; may be empty
    mu_vec3 probes[MU_EXTENT_PROBES]; // its outermost vertices
    float depths[MU_EXTENT_PROBES];
} mu_joint_extent;

typedef struct mu_baked_bounds {
    uint32_t joint_count;
    uint32_t socket_count;
    mu_joint_extent *extents; // per joint, and then one for the model's origin
    float *morph_reaches;     // per morph: the most that it moves a vertex at weight 1, in metres
    float reference_size;
    mu_vec3 centre;
    // These grow with each pose that is included.
    float radius;
    mu_file_socket *sockets; // the skeleton's, with their reach and stretch
} mu_baked_bounds;

// Starts with no pose. False if memory ran out.
bool mu_bake_bounds(const mu_baked_skeleton *skeleton, const mu_baked_levels *levels,
                    const mu_baked_morphs *morphs, mu_baked_bounds *bounds);

// `pose` is a model-space matrix per joint.
void mu_baked_bounds_include(mu_baked_bounds *bounds, const mu_matrix *pose);

// How far apart two such poses put any of a joint's probes.
float mu_baked_bounds_distance(const mu_baked_bounds *bounds, uint32_t joint, const mu_matrix *a,
                               const mu_matrix *b);

#endif
