// Baking small models, and holding the result to its source.
#ifndef TEST_BAKE_FIXTURE_H
#define TEST_BAKE_FIXTURE_H

#include "support/shapes.h"
#include "support/testing.h"

#include "muster/bake.h"
#include "muster/muster.h"
#include "tools/model/surface.h"

// A job, the tube of test_tube() to change at will, and at most one bake of it.
typedef struct bake_fixture {
    muster_job *job;
    mu_model *model;
    muster_bake_options options;
    muster_baked *baked;
    muster_asset *asset;
} bake_fixture;

int fixture_open(void **state);
int fixture_close(void **state);
#define TEST_WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, fixture_open, fixture_close)

// Takes a file in place of the tube.
void fixture_load(bake_fixture *fixture, const char *path);

// Writes the text to a file, and names that in the options.
void fixture_set_controller(bake_fixture *fixture, const char *json);

const muster_asset *fixture_bake(bake_fixture *fixture);
void fixture_assert_refused(bake_fixture *fixture, const char *message);

// How many of the job's warnings hold the text.
size_t fixture_warnings(const bake_fixture *fixture, const char *text);

// Adds a channel to the last clip.
void fixture_add_channel(bake_fixture *fixture, mu_channel channel);

// Gives a part's one primitive another morph, which moves each vertex by `offset`.
void fixture_add_morph(bake_fixture *fixture, size_t part, const char *name, mu_vec3 offset);

// Every vertex of a baked level, by plain linear blend skinning. The result is in the job's arena.
mu_vec3 *fixture_positions(bake_fixture *fixture, uint32_t level, mu_moment moment);

// The farthest that a vertex of LOD0 is from the source's, over the asset's reference size.
float fixture_error_at(bake_fixture *fixture, mu_moment moment);

// The worst of that at rest, and at `count` times in each clip.
float fixture_worst_error(bake_fixture *fixture, uint32_t count);

#endif
