// The points of one surface from which the distance to another is taken, in any pose. This samples
// the one-sided Hausdorff and RMS distances, as in Cignoni, Rocchini and Scopigno, "Metro: Measuring
// Error on Simplified Surfaces", 1998.
#ifndef MU_TOOLS_MEASURE_PROBES_H
#define MU_TOOLS_MEASURE_PROBES_H

#include "tools/model/posed_mesh.h"

// The points that are spread by area are dealt into this many subsets. A frame's RMS takes one.
#define MU_PROBE_SUBSETS 4

typedef struct mu_probe {
    mu_surface_point at;
    mu_surface_point closest_at_rest; // on the other surface
} mu_probe;

// The subsets come first. Then come the centres of slivers that they missed, and the vertices.
typedef struct mu_probes {
    MU_LIST(mu_probe) all;
    uint32_t subset_size;
} mu_probes;

// Both meshes are at rest. `counted` is NULL, or flags the triangles that get probes.
// Here and below, `to` needs its BVH. False if memory ran out.
bool mu_probes_init(mu_arena *arena, const mu_posed_mesh *from, const bool *counted, const mu_posed_mesh *to,
                    mu_probes *probes);

// The mean squared distance over one subset. `largest` is raised to the largest distance met.
double mu_probes_mean_square(const mu_probes *probes, uint32_t subset, const mu_posed_mesh *from,
                             const mu_posed_mesh *to, float *largest);

// The largest distance from anywhere on the surface, or `known` if that is larger. The higher
// `known` is, the sooner most probes are dismissed.
float mu_probes_largest(const mu_probes *probes, const mu_posed_mesh *from, const mu_posed_mesh *to,
                        float known);

#endif
