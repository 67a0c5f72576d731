// Baking small characters, and holding the result to its source.
#ifndef TEST_BAKED_H
#define TEST_BAKED_H

#include "support/shapes.h"
#include "support/testing.h"

#include "muster/bake.h"
#include "muster/muster.h"
#include "tools/model/surface.h"

// A job, the tube of test_tube() to change at will, and at most one bake of it.
typedef struct bakery {
    muster_job *job;
    mu_model *character;
    muster_bake_options options;
    muster_baked *baked;
    muster_asset *asset;
} bakery;

int bakery_open(void **state);
int bakery_close(void **state);
#define TEST_IN_BAKERY(test) cmocka_unit_test_setup_teardown(test, bakery_open, bakery_close)

// Takes a file in place of the tube.
void bakery_load(bakery *shop, const char *path);

// Writes the text to a file, and names that in the options.
void bakery_set_controller(bakery *shop, const char *json);

const muster_asset *bakery_bake(bakery *shop);
void bakery_assert_refused(bakery *shop, const char *message);

// How many of the job's warnings hold the text.
size_t bakery_warnings(const bakery *shop, const char *text);

// Adds a channel to the last clip.
void bakery_add_channel(bakery *shop, mu_channel channel);

// Gives a part's one primitive another morph, which moves each vertex by `offset`.
void bakery_add_morph(bakery *shop, size_t part, const char *name, mu_vec3 offset);

// Every vertex of a baked level, by plain linear blend skinning. The result is in the job's arena.
mu_vec3 *bakery_positions(bakery *shop, uint32_t level, mu_moment moment);

// The farthest that a vertex of LOD0 is from the source's, over the asset's reference size.
float bakery_error_at(bakery *shop, mu_moment moment);

// The worst of that at rest, and at `count` times in each clip.
float bakery_worst_error(bakery *shop, uint32_t count);

#endif
