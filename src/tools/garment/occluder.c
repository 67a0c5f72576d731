#include "tools/garment/occluder.h"

// In body sizes. It is above MU_CLOTH_REACH, so that loose cloth still counts as cover.
#define COVER_REACH 0.06F

bool mu_occluder_init(muster_job *job, mu_arena *arena, const mu_vec3 *positions, const uint32_t *indices,
                      uint32_t triangle_count, mu_occluder *occluder) {
    *occluder = (mu_occluder){.positions = positions, .indices = indices};
    return mu_posed_bvh_build(job, arena, positions, indices, triangle_count, &occluder->bvh);
}

mu_occluder mu_occluder_copy(mu_arena *arena, const mu_occluder *source) {
    mu_occluder copy = {.indices = source->indices};
    (void)mu_posed_bvh_init(&copy.bvh, arena, source->bvh.tree);
    return copy;
}

void mu_occluder_move(mu_occluder *occluder, const mu_vec3 *positions) {
    occluder->positions = positions;
    mu_bvh_refit(&occluder->bvh, positions);
}

typedef struct facing_test {
    const mu_occluder *occluder;
    mu_vec3 facing;
} facing_test;

static bool faces_along(void *context, uint32_t triangle) {
    const facing_test *test = context;
    return mu_occluder_faces(test->occluder, triangle, test->facing);
}

float mu_occluder_cast(const mu_occluder *occluder, mu_vec3 from, mu_vec3 direction, float reach,
                       mu_vec3 facing) {
    facing_test test = {occluder, facing};
    mu_bvh_query query = {from, MU_NO_TRIANGLE, reach, mu_dot(facing, facing) > 0 ? faces_along : NULL,
                          &test};
    return mu_bvh_cast(&occluder->bvh, &query, direction).distance;
}

mu_hit mu_occluder_closest_facing(const mu_occluder *occluder, mu_vec3 point, float reach, mu_vec3 facing) {
    facing_test test = {occluder, facing};
    mu_bvh_query query = {point, MU_NO_TRIANGLE, reach, faces_along, &test};
    return mu_bvh_search(&occluder->bvh, &query);
}

bool mu_occluder_is_near(const mu_occluder *occluder, mu_vec3 point, float reach) {
    mu_bvh_query query = {.point = point, .hint = MU_NO_TRIANGLE, .reach = reach};
    return mu_bvh_search(&occluder->bvh, &query).at.triangle != MU_NO_TRIANGLE;
}

float mu_skin_clearance(const mu_occluder *cloth, mu_vec3 point, mu_vec3 normal, float body_size) {
    return mu_occluder_cast(cloth, point, normal, COVER_REACH * body_size, MU_ANY_FACING);
}

mu_hit mu_skin_poke(const mu_occluder *cloth, mu_vec3 point, mu_vec3 normal, float body_size) {
    mu_bvh_query query = {.point = point, .reach = MU_CLOTH_REACH * body_size};
    mu_hit below = mu_bvh_cast(&cloth->bvh, &query, mu_scale(normal, -1));
    // Cloth that faces away is on the far side of a thin limb.
    bool pokes = below.at.triangle != MU_NO_TRIANGLE && mu_occluder_faces(cloth, below.at.triangle, normal) &&
                 isinf(mu_skin_clearance(cloth, point, normal, body_size));
    return pokes ? below : MU_NO_HIT;
}
