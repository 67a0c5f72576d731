// Ray tests between skin and what is worn over it, for garments and outfits alike.
#ifndef MU_TOOLS_GARMENT_OCCLUDER_H
#define MU_TOOLS_GARMENT_OCCLUDER_H

#include "tools/mesh/bvh.h"

// In body sizes. Cloth within this distance of skin is worn on it. That is 7 cm on a person: more than
// the slack of a sleeve, and less than the gap to most other limbs.
#define MU_CLOTH_REACH 0.04F

#define MU_ANY_FACING ((mu_vec3){0, 0, 0})

// Triangles that block rays, in one pose. The arrays are the caller's.
typedef struct mu_occluder {
    mu_posed_bvh bvh;
    const mu_vec3 *positions;
    const uint32_t *indices;
} mu_occluder;

bool mu_occluder_init(muster_job *job, mu_arena *arena, const mu_vec3 *positions, const uint32_t *indices,
                      uint32_t triangle_count, mu_occluder *occluder);

// A copy for another thread, which must move it before casting. Check the arena first.
mu_occluder mu_occluder_copy(mu_arena *arena, const mu_occluder *source);

// `positions` must stay as they are while rays are cast.
void mu_occluder_move(mu_occluder *occluder, const mu_vec3 *positions);

// Whether a triangle's front is turned toward a direction.
static inline bool mu_occluder_faces(const mu_occluder *occluder, uint32_t triangle, mu_vec3 direction) {
    return mu_dot(mu_corners_normal(occluder->indices + 3 * (size_t)triangle, occluder->positions),
                  direction) > 0;
}

// The distance along a unit direction to the first triangle that faces along `facing`, or to any if that
// is MU_ANY_FACING. Infinite beyond `reach`.
float mu_occluder_cast(const mu_occluder *occluder, mu_vec3 from, mu_vec3 direction, float reach,
                       mu_vec3 facing);

static inline bool mu_occluder_blocks(const mu_occluder *occluder, mu_vec3 from, mu_vec3 direction,
                                      float reach, mu_vec3 facing) {
    return !isinf(mu_occluder_cast(occluder, from, direction, reach, facing));
}

// The closest triangle within `reach` that faces along `facing`, or MU_NO_HIT.
mu_hit mu_occluder_closest_facing(const mu_occluder *occluder, mu_vec3 point, float reach, mu_vec3 facing);

// Whether any triangle is within `reach` of a point.
bool mu_occluder_is_near(const mu_occluder *occluder, mu_vec3 point, float reach);

// The distance from a point of skin up its normal to the cloth; infinite where the point is bare.
float mu_skin_clearance(const mu_occluder *cloth, mu_vec3 point, mu_vec3 normal, float body_size);

// The cloth that a bare point of skin has come through, or MU_NO_HIT.
mu_hit mu_skin_poke(const mu_occluder *cloth, mu_vec3 point, mu_vec3 normal, float body_size);

#endif
