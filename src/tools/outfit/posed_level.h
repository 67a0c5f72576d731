// A merged level that can be posed.
#ifndef MU_TOOLS_OUTFIT_POSED_LEVEL_H
#define MU_TOOLS_OUTFIT_POSED_LEVEL_H

#include "tools/model/posed_mesh.h"
#include "tools/outfit/fitting.h"

// A pose and a shape in which parts are tested against the skin.
typedef struct mu_test_pose {
    mu_moment moment;
    int32_t morph; // or MU_NONE; it has `weight` wherever the moment leaves the morphs alone
    float weight;
} mu_test_pose;

typedef MU_LIST(mu_test_pose) mu_test_pose_list;

#define MU_TEST_POSE_REST ((mu_test_pose){MU_REST, MU_NONE, 0})

typedef struct mu_posed_level {
    const mu_fitted_wardrobe *fitted;
    mu_merged_level *merged;
    mu_posed_mesh mesh; // in the latest pose; a function that poses it leaves it at rest
    bool at_rest;
    const mu_vec3 *rest; // the positions at rest, whatever the pose
    float body_size;     // the body's longest side: the unit of "in body sizes"
} mu_posed_level;

// Starts at rest.
bool mu_posed_level_init(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                         mu_posed_level *posed);

void mu_posed_level_sample(mu_posed_level *posed, mu_test_pose pose);

static inline const uint32_t *mu_posed_level_corners(const mu_posed_level *posed, uint32_t triangle) {
    return posed->mesh.surface.indices + 3 * (size_t)triangle;
}

static inline uint32_t mu_posed_level_part(const mu_posed_level *posed, uint32_t triangle) {
    return posed->fitted->part_meshes.items[posed->merged->part_meshes[triangle]].part;
}

#endif
