// Whether a garment hides a point of the body, judged along the body's normal there.
#ifndef MU_TOOLS_GARMENT_COVER_H
#define MU_TOOLS_GARMENT_COVER_H

#include "tools/mesh/bvh.h"

// In body sizes.
#define MU_COVER_REACH 0.06F // cloth this near, straight above a point, covers it
#define MU_POKE_REACH 0.04F  // cloth this near, straight below it, has been poked through

// A garment in one pose.
typedef struct mu_cover {
    const mu_posed_bvh *search;
    const mu_vec3 *positions;
    const uint32_t *indices;
    float body_size;
} mu_cover;

// The distance up to the cloth; infinite where the point is bare.
static inline float mu_cover_clearance(const mu_cover *cover, mu_vec3 position, mu_vec3 normal) {
    mu_bvh_query query = {.point = position, .reach = MU_COVER_REACH * cover->body_size};
    return mu_bvh_cast(cover->search, &query, normal).distance;
}

// The cloth that the point has come through, if it has.
static inline mu_hit mu_cover_poke(const mu_cover *cover, mu_vec3 position, mu_vec3 normal) {
    mu_bvh_query query = {.point = position, .reach = MU_POKE_REACH * cover->body_size};
    mu_hit below = mu_bvh_cast(cover->search, &query, mu_scale(normal, -1));
    if (below.at.triangle == MU_NO_TRIANGLE) {
        return below;
    }
    const uint32_t *corners = cover->indices + 3 * (size_t)below.at.triangle;
    mu_vec3 facing = mu_triangle_normal(cover->positions[corners[0]], cover->positions[corners[1]],
                                        cover->positions[corners[2]]);
    // Cloth that faces away is on the far side of a thin limb.
    bool shows = mu_dot(facing, normal) > 0 && isinf(mu_cover_clearance(cover, position, normal));
    return shows ? below : MU_NO_HIT;
}

#endif
