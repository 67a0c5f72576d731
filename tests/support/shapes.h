// Small models made in memory.
#ifndef TEST_SHAPES_H
#define TEST_SHAPES_H

#include "tools/model/model.h"

int32_t test_add_node(mu_model *model, const char *name, int32_t parent, mu_vec3 translation);

// Adds a mesh of one primitive to LOD0, on a new root node of that name. Returns the part's index.
size_t test_add_part(mu_model *model, const char *name, const mu_primitive *primitive, int32_t skin);

// A clip of one second that turns a node from rest by an angle.
void test_add_turn(mu_model *model, const char *name, int32_t node, mu_vec3 axis, float radians);

// An open tube along Y from 0 to 2 m, with normals and a texture seam. Joint 0 holds it below 0.9 m,
// joint 1 above 1.1 m, and they blend between.
mu_primitive test_tube_primitive(mu_arena *arena, uint32_t rings, uint32_t sides, float radius);

// That tube, 0.1 m in radius, on node 0 "lower" and node 1 "upper" (at 1 m), with skin 0. The clip
// "bend" turns "upper" a quarter turn about Z.
mu_model *test_tube(muster_job *job, uint32_t rings, uint32_t sides);

#endif
