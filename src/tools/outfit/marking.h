// The steps of mu_wardrobe_mark(): finding the triangles that a part removes from what lies under it, and
// what it tucks in. A `states` array holds a mu_triangle_state per triangle of the lower part.
#ifndef MU_TOOLS_OUTFIT_MARKING_H
#define MU_TOOLS_OUTFIT_MARKING_H

#include "tools/outfit/posed_part.h"

// What a part does to a triangle. A later value overrules an earlier one.
typedef enum mu_triangle_state {
    MU_TRIANGLE_KEPT,
    MU_TRIANGLE_HIDDEN,
    MU_TRIANGLE_REPLACED // the opening that it leaves is capped
} mu_triangle_state;

typedef enum mu_cover {
    MU_COVER_NONE,
    MU_COVER_UNDER,        // out of sight
    MU_COVER_POKING,       // through the upper part, at rest
    MU_COVER_POKING_DEEPLY // by more than a loose fit explains
} mu_cover;

// How much is tested of two parts that are worn together.
typedef enum mu_pair_test {
    MU_PAIR_UNTESTED, // the upper one only removes the regions that it names
    MU_PAIR_AT_REST,  // there are too many such pairs to pose each
    MU_PAIR_IN_MOTION
} mu_pair_test;

// A part, and the body or another part that it may cover or remove.
typedef struct mu_part_pair {
    uint32_t upper, lower;
    mu_pair_test test;
    uint8_t *cover; // NULL, or a mu_cover per triangle of the lower part's LOD0
} mu_part_pair;

// In order of upper part, and then of lower part.
typedef MU_LIST(mu_part_pair) mu_part_pair_list;

// Of skinned parts that lie far from the body. Wrapping has warned of the others.
void mu_warn_of_stray_parts(muster_job *job, const mu_posed_part *parts);

// Check the arena afterwards.
void mu_list_part_pairs(mu_arena *arena, const mu_posed_part *parts, mu_part_pair_list *pairs);

// The training poses, and both ends of every float. Check the arena after this and the next.
void mu_list_cover_poses(mu_arena *arena, const mu_fitted_wardrobe *fitted, mu_moments training,
                         mu_test_pose_list *poses);

// A tuck removes nothing, so it can allow for more: the morphs that the host may set, and each in motion.
void mu_add_tuck_poses(mu_arena *arena, mu_posed_level *posed, mu_moments training, mu_test_pose_list *poses);

// Sets `cover` for the pairs that are tested in motion. The first pose is at rest.
bool mu_find_coverage(muster_job *job, mu_arena *arena, mu_posed_part *parts, const mu_test_pose_list *poses,
                      const mu_part_pair_list *pairs);

// Per vertex of a garment: the body's closest triangle, or MU_NO_TRIANGLE where it hangs loose. NULL if
// memory ran out.
uint32_t *mu_find_skin_beneath(mu_arena *arena, const mu_posed_part *garment);

// Without rays: a garment is covered where the skin beneath it is, by `skin_cover`, for some way around.
bool mu_cover_like_skin(muster_job *job, const mu_posed_part *garment, const uint32_t *skin_beneath,
                        const uint8_t *skin_cover, uint8_t *cover);

// Writes a flag per triangle of the region's own part. `owner` is the part that names the region.
bool mu_find_region(muster_job *job, const mu_posed_part *parts, const mu_region *region, uint32_t owner,
                    bool *inside);

// Keeps what is removed near an opening of the upper part, unless it is out of sight or too thick for it.
// `cover` may be NULL.
bool mu_restore_margin(muster_job *job, const mu_posed_part *upper, const mu_posed_part *lower,
                       const uint8_t *cover, uint8_t *states);

// Finds one level's tucks. It lives in `arena`.
typedef struct mu_tucker mu_tucker;

mu_tucker *mu_tucker_create(muster_job *job, mu_arena *arena, mu_posed_part *parts);

// Notes what the upper part leaves of the lower one, which is on a lower layer.
bool mu_tucker_add_pair(mu_tucker *tucker, const mu_part_pair *pair, const uint8_t *states);

// Tests what was noted in every pose, and gives the merged level its tucks.
bool mu_tucker_finish(mu_tucker *tucker, const mu_test_pose_list *poses, mu_fitted_wardrobe *fitted);

// A fan of triangles that closes one opening while a part is worn.
typedef struct mu_cap {
    uint32_t part;
    uint32_t *corners; // of the level; each starts an edge of a kept triangle
    uint32_t corner_count;
    mu_vec3 apex; // in world space, like the normal
    mu_vec3 normal;
} mu_cap;

typedef MU_LIST(mu_cap) mu_cap_list;

// Lists the openings that the part `upper` leaves in a lower one.
bool mu_find_caps(muster_job *job, mu_arena *arena, const mu_posed_part *lower, uint32_t upper,
                  const uint8_t *states, mu_cap_list *caps);

// Adds the caps to the merged level, once every other condition is final. `posed` is then out of date.
bool mu_add_caps(muster_job *job, mu_fitted_wardrobe *fitted, mu_posed_level *posed, const mu_cap_list *caps);

typedef struct mu_triangle_match {
    uint32_t coarse, fine;
} mu_triangle_match;

// For each triangle of a part at one level, the triangles of LOD0 that it stands for.
typedef struct mu_level_match {
    uint32_t *centres; // per triangle: the one of LOD0 at its centre
    MU_LIST(mu_triangle_match) others;
} mu_level_match;

bool mu_match_level(muster_job *job, mu_arena *arena, const mu_posed_part *fine, const mu_posed_part *coarse,
                    mu_level_match *match);

#endif
