// The steps of mu_wardrobe_mark(): finding the triangles that a part removes, the skin that it tucks in, and
// the triangles that a colour tints. A `states` array holds a mu_triangle_state per triangle.
#ifndef MU_TOOLS_OUTFIT_MARKING_H
#define MU_TOOLS_OUTFIT_MARKING_H

#include "tools/outfit/posed_level.h"

// What a part does to a triangle. A later value overrules an earlier one.
typedef enum mu_triangle_state {
    MU_TRIANGLE_KEPT,
    MU_TRIANGLE_HIDDEN,
    MU_TRIANGLE_REPLACED // the opening that it leaves is capped
} mu_triangle_state;

// The triangles that a part covers.
typedef struct mu_coverage {
    MU_LIST(uint32_t) under;  // out of sight
    MU_LIST(uint32_t) poking; // through the part, at rest
    bool is_slimmer;          // than the body: much of that skin lies well outside the part
} mu_coverage;

// For each part, the triangles of LOD0 that it covers in every pose. The first pose is at rest.
bool mu_find_coverage(muster_job *job, mu_arena *arena, mu_posed_level *posed, const mu_test_pose_list *poses,
                      mu_coverage *covered);

// Writes a flag for each triangle of LOD0. `owner` is the part that names the region.
bool mu_find_region(muster_job *job, const mu_posed_level *posed, const mu_region *region, uint32_t owner,
                    bool *inside);

// Keeps removed skin that is near an opening of the part, unless it is out of sight or too thick for it.
bool mu_restore_margin(muster_job *job, const mu_posed_level *posed, uint32_t part,
                       const mu_coverage *covered, uint8_t *states);

// Finds one level's tucks. It lives in `arena`.
typedef struct mu_tucker mu_tucker;

mu_tucker *mu_tucker_create(muster_job *job, mu_arena *arena, mu_posed_level *posed);

// Notes the skin that a part leaves, given a state per triangle.
bool mu_tucker_add_part(mu_tucker *tucker, uint32_t part, const uint8_t *states);

// Tests the noted skin in every pose, and appends the tucks, which live in `arena`.
bool mu_tucker_finish(mu_tucker *tucker, const mu_test_pose_list *poses, mu_arena *arena,
                      mu_tuck_list *tucks);

// A fan of triangles that closes one opening while a part is worn.
typedef struct mu_cap {
    uint32_t part;
    uint32_t *corners; // each starts an edge of a kept triangle
    uint32_t corner_count;
    mu_vec3 apex; // in world space, like the normal
    mu_vec3 normal;
} mu_cap;

typedef MU_LIST(mu_cap) mu_cap_list;

// Lists the openings that a part leaves, given a state per triangle.
bool mu_find_caps(muster_job *job, mu_arena *arena, const mu_posed_level *posed, uint32_t part,
                  const uint8_t *states, mu_cap_list *caps);

// Adds the caps to the merged level, once every other condition is final. `posed` is then out of date.
bool mu_add_caps(muster_job *job, mu_fitted_wardrobe *fitted, mu_posed_level *posed, const mu_cap_list *caps);

#endif
