// A tailor's dummy: one rack, posed, with how its triangles join up.
#ifndef MU_TOOLS_OUTFIT_POSED_LEVEL_H
#define MU_TOOLS_OUTFIT_POSED_LEVEL_H

#include "tools/outfit/fitting.h"
#include "tools/outfit/resting.h"

typedef struct mu_dummy {
    const mu_fitted_wardrobe *fitted;
    mu_merged_level *merged;
    mu_vec3 *rest; // in world space
    float size;    // the body's longest side
    // Vertices of one part at one place are one point, which is named by one of them.
    uint32_t *points;
    uint32_t *neighbours; // for each corner, across the edge to the next; or MU_NO_TRIANGLE

    mu_model model; // the closet's, with the rack as its one mesh
    mu_mesh mesh;
    mu_surface surface;
    mu_pose pose;
    mu_matrix *palette;
} mu_dummy;

// The dummy must stay in place.
bool mu_dummy_init(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                   mu_dummy *dummy);

// A pose and a shape in which clothes are tried on.
typedef struct mu_trial {
    mu_moment moment;
    int32_t morph; // or MU_NONE; it has `weight` wherever the moment leaves the morphs alone
    float weight;
} mu_trial;

typedef MU_LIST(mu_trial) mu_trial_list;

#define MU_REST_TRIAL ((mu_trial){MU_REST, MU_NONE, 0})

void mu_dummy_pose(mu_dummy *dummy, mu_trial trial, mu_vec3 *positions);

// Raises values, which are by point, until none falls along an edge faster than `slope` a metre.
// `through` has a flag for each triangle whose edges count; NULL is all.
void mu_dummy_spread(const mu_dummy *dummy, const bool *through, float slope, float *values);

static inline const uint32_t *mu_dummy_corners(const mu_dummy *dummy, uint32_t triangle) {
    return dummy->surface.indices + 3 * (size_t)triangle;
}

static inline uint32_t mu_dummy_part(const mu_dummy *dummy, uint32_t triangle) {
    return dummy->fitted->pieces.items[dummy->merged->pieces[triangle]].part;
}

// Some of a rack's triangles, to search. A hit's triangle is a place in `triangles`.
typedef struct mu_shell {
    uint32_t *triangles;
    uint32_t triangle_count;
    uint32_t *indices;
    mu_posed_bvh tree;
    const mu_vec3 *positions;
    mu_bounds bounds; // at rest
} mu_shell;

// One part at rest; with `opaque_only`, without what can be seen through.
bool mu_shell_init(muster_job *job, mu_arena *arena, const mu_dummy *dummy, uint32_t part, bool opaque_only,
                   mu_shell *shell);

// `positions` must stay as they are while the shell is searched.
void mu_shell_move(mu_shell *shell, const mu_vec3 *positions);

// How far along a unit direction the shell is, or infinity beyond `reach`. Only triangles that face
// along `facing` count, unless that is zero.
float mu_shell_cast(const mu_shell *shell, mu_vec3 from, mu_vec3 direction, float reach, mu_vec3 facing);

// How far below a point of skin the cloth is that it has come through, or infinity beyond `reach`.
// Cloth on the far side of a limb does not count: a hand may hang beside a skirt.
float mu_shell_depth(const mu_shell *cloth, const mu_shell *body, mu_vec3 point, mu_vec3 outward,
                     float reach);

#endif
