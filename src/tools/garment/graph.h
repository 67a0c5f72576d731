// A garment while it is being bound: a graph of knots, each tied to the body. The steps run in the
// order of their declarations; docs/wrap.md gives the reason for each.
#ifndef MU_TOOLS_GARMENT_GRAPH_H
#define MU_TOOLS_GARMENT_GRAPH_H

#include "tools/garment/body.h"
#include "tools/garment/vertex_binding.h"

// The garment's vertices that lie on one spot.
typedef struct mu_knot {
    mu_vec3 position;
    mu_vec3 normal;
    uint32_t piece;           // its connected part
    float distance;           // to the body's closest point
    mu_vertex_binding anchor; // the triangle under it
    mu_vertex_binding tie;    // the result
    bool refused;             // the anchor is not to be trusted
    uint32_t guide;           // the closest knot, along edges, that is not refused
} mu_knot;

// Made-up poses are judged apart, since they may be far wilder than anything that the body does.
typedef struct mu_growth {
    float own, made_up;
} mu_growth;

// `from` leans on `to`. An edge of the mesh is two of these; a link, which holds a button or a
// lining to the cloth, is one.
typedef struct mu_strand {
    uint32_t from, to;
    float length;
    bool is_link;
    mu_growth limit;
} mu_strand;

// What a knot and its surroundings do in every pose: each matrix takes the rest pose there.
typedef struct mu_motion {
    mu_matrix poses[MU_GARMENT_POSES];
} mu_motion;

static inline void mu_motion_shift(mu_motion *motion, uint32_t pose, mu_vec3 shift) {
    motion->poses[pose].m[0][3] += shift.x;
    motion->poses[pose].m[1][3] += shift.y;
    motion->poses[pose].m[2][3] += shift.z;
}

// Where a knot is in every pose.
typedef struct mu_path {
    mu_vec3 poses[MU_GARMENT_POSES];
} mu_path;

typedef struct mu_cloth {
    muster_job *job;
    mu_arena *arena;
    const mu_garment_body *body;
    const mu_rest_shape *rest;
    uint32_t *knot_of_vertex;
    uint32_t *indices; // the triangles, over knots
    mu_knot *knots;
    uint32_t knot_count;
    uint32_t piece_count;
    MU_LIST(mu_strand) strands; // sorted by `from`
    uint32_t *first_strands;    // an entry a knot, and one more
    mu_track **tracks;          // an entry a body vertex; NULL unless an anchor uses it
    mu_motion *anchored;        // by knot: as its anchor alone would move it
    mu_motion *relaxed;         // as it should move
    mu_path *paths;             // by knot: room for whichever motion is being judged
} mu_cloth;

// Welds the vertices into knots and finds the edges. The first four fields must be set.
bool mu_cloth_weave(mu_cloth *cloth);

// Sorts the strands and drops repeats, after some were added.
void mu_cloth_sort_strands(mu_cloth *cloth);

// Ties each knot to the body's closest point or, if `smooth`, to where the smooth normal leads to it.
void mu_cloth_anchor(mu_cloth *cloth, bool smooth);

// Fills `tracks` and `anchored`, and traces that motion.
bool mu_cloth_track(mu_cloth *cloth);

// Refuses anchors that face the wrong way or lie on another limb, and links loose pieces to the cloth.
bool mu_cloth_refuse(mu_cloth *cloth);

// Fills `relaxed`: smooth where a knot is refused, far from the body or about to tear.
bool mu_cloth_relax(mu_cloth *cloth);

// Chooses the tie that best gives a knot's relaxed motion. `chosen` has a flag a knot; NULL is all.
bool mu_cloth_retie(mu_cloth *cloth, const bool *chosen);

// Lifts the relaxed motion wherever the ties let the body through, and ties those knots again.
bool mu_cloth_lift(mu_cloth *cloth);

// Fills `paths`.
void mu_cloth_trace(const mu_cloth *cloth, const mu_motion *motions);

// The most that a strand grows, in metres.
mu_growth mu_cloth_growth(const mu_cloth *cloth, const mu_strand *strand);

// The same as a share of its limit, where that is most.
float mu_cloth_strain(const mu_cloth *cloth, const mu_strand *strand);

// The tie's frame in one pose of the exercise, or at rest if `pose` is MU_NONE.
mu_matrix mu_cloth_frame(const mu_cloth *cloth, const mu_vertex_binding *tie, int32_t pose);

#endif
