// The vertices of a dressed tube at one moment.
#ifndef TEST_OUTFIT_POSED_H
#define TEST_OUTFIT_POSED_H

#include "outfit/tubes.h"
#include "tools/model/posed_mesh.h"

#define TEST_BENT ((mu_moment){0, 1})

typedef struct test_posed {
    mu_vec3 *positions;
    uint32_t count;
} test_posed;

test_posed test_pose_level(muster_job *job, const mu_model *model, uint32_t level, mu_moment moment);
test_posed test_pose_look(muster_job *job, const test_fitting *fitting, uint32_t level, mu_moment moment);
float test_distance_to(test_posed mesh, mu_vec3 point);

// The vertices at rest that are about that far from the axis, between two heights.
size_t test_count_ring(test_posed mesh, float radius, float bottom, float top);

#endif
