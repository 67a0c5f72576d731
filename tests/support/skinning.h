// Plain skinning in a pose that a test has made, to compare the product's results with.
#ifndef TEST_SKINNING_H
#define TEST_SKINNING_H

#include "tools/model/surface.h"

// Writes the morphed and skinned vertices, in world space. `palette` is scratch for `bone_count`
// matrices. `normals` may be NULL; where a primitive has none, they are zero.
void test_skin_surface(const mu_surface *surface, const mu_pose *pose, mu_matrix *palette, mu_vec3 *positions,
                       mu_vec3 *normals);

#endif
