// Small input files for the tests of the public API, in the working folder.
#ifndef TEST_API_INPUTS_H
#define TEST_API_INPUTS_H

#include <muster/build.h>

// A tube along Y from 0 to 2 m, with two joints and the clip "bend": a quarter turn about Z at 1 m.
#define BODY "body.glb"
#define BODY_ASSET "body.muster"
#define BODY_RADIUS 0.1
#define RINGS 5
#define SIDES 6
#define BODY_TRIANGLES (2 * (RINGS - 1) * SIDES)

// The same tube, wider, in a folder of its own.
#define SLEEVE "parts/sleeve.glb"
#define SLEEVE_RADIUS 0.11

// A cmocka group's set-up.
int write_inputs(void **state);

muster_model *load(muster_job *job, const char *path);
bool exists(const char *path);

#endif
