// The poses and shapes in which parts are tested against each other.
#include "tools/outfit/marking.h"

#include "tools/support/sort.h"

#include <stdlib.h>

#define MOST_TESTED_MORPHS 8     // of those that are no parameter, the ones that reach furthest
#define LEAST_MORPH_REACH 0.003F // in body sizes; less is within a tuck's clearance and slope
#define POSES_PER_MORPH 4        // training poses in which a morph is tried as well as at rest

void mu_list_cover_poses(mu_arena *arena, const mu_fitted_wardrobe *fitted, mu_moments training,
                         mu_test_pose_list *poses) {
    const mu_wardrobe *wardrobe = fitted->wardrobe;
    const mu_outfit_morphs *morphs = &fitted->morphs;
    for (uint32_t i = 0; i < training.count; i++) {
        (void)MU_LIST_PUSH(arena, poses, (mu_test_pose){training.items[i], MU_NONE, 0});
    }
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        for (size_t end = 0; parameter->morph && end < MU_COUNT(parameter->range); end++) {
            uint32_t morph = mu_outfit_morphs_find(morphs, parameter->morph);
            if (morph < morphs->names.count && parameter->range[end] != morphs->weights[morph]) {
                mu_test_pose pose = {MU_REST, (int32_t)morph, parameter->range[end]};
                (void)MU_LIST_PUSH(arena, poses, pose);
            }
        }
    }
}

// The furthest that a morph at weight 1 moves a vertex of any part. One that no part follows is for the face,
// or else beyond what a tuck could make up for.
static float measure_morph(mu_posed_level *posed, uint32_t morph) {
    mu_posed_level_sample(posed, (mu_test_pose){MU_REST, (int32_t)morph, 1});
    float reach = 0;
    for (uint32_t triangle = 0; triangle < posed->mesh.surface.triangle_count; triangle++) {
        uint32_t vertex = mu_posed_level_corners(posed, triangle)[0];
        if (mu_posed_level_part(posed, triangle) != MU_BODY) {
            reach = MU_MAX(reach, mu_distance(posed->mesh.positions[vertex], posed->rest[vertex]));
        }
    }
    return reach;
}

void mu_add_tuck_poses(mu_arena *arena, mu_posed_level *posed, mu_moments training,
                       mu_test_pose_list *poses) {
    uint32_t count = posed->fitted->morphs.animated_count;
    mu_keyed_index *morphs = MU_NEW(arena, mu_keyed_index, count);
    if (!morphs) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        morphs[i] = (mu_keyed_index){-measure_morph(posed, i), i};
    }
    mu_posed_level_sample(posed, MU_TEST_POSE_REST);
    qsort(morphs, count, sizeof *morphs, mu_compare_keyed_indices);
    for (uint32_t i = 0; i < MU_MIN(count, MOST_TESTED_MORPHS); i++) {
        if (-morphs[i].key > LEAST_MORPH_REACH * posed->body_size) {
            (void)MU_LIST_PUSH(arena, poses, (mu_test_pose){MU_REST, (int32_t)morphs[i].index, 1});
        }
    }
    for (size_t i = training.count, end = poses->count; i < end; i++) {
        for (uint32_t j = 1; j <= POSES_PER_MORPH && j < training.count; j++) {
            mu_test_pose pose = poses->items[i];
            pose.moment = training.items[j];
            (void)MU_LIST_PUSH(arena, poses, pose);
        }
    }
}
