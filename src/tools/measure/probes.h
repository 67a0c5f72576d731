// The points of one surface from which the distance to another is taken, in one pose.
#ifndef MU_TOOLS_MEASURE_PROBES_H
#define MU_TOOLS_MEASURE_PROBES_H

#include "tools/measure/actor.h"

// The points that are spread by area fall into this many even shares. A frame's RMS takes one.
#define MU_PROBE_SHARES 4

typedef struct mu_probe {
    mu_surface_point own;
    mu_surface_point partner; // the other surface's nearest point at rest
} mu_probe;

// The shares come first. Then come the vertices, and the middles of slivers that the shares missed.
typedef struct mu_probes {
    MU_LIST(mu_probe) all;
    uint32_t share_size;
} mu_probes;

// Both stances are at rest. False if memory ran out.
bool mu_probes_place(mu_arena *arena, const mu_stance *from, const mu_stance *to, mu_probes *probes);

// The mean squared distance over one share. `largest` is raised to the largest distance met.
double mu_probes_mean_square(const mu_probes *probes, uint32_t share, const mu_stance *from,
                             const mu_stance *to, float *largest);

// The largest distance from anywhere on the surface, or `known` if that is larger. The higher
// `known` is, the sooner most probes are dismissed.
float mu_probes_largest(const mu_probes *probes, const mu_stance *from, const mu_stance *to, float known);

#endif
