// One wardrobe, baked, with a character that wears it.
#ifndef TEST_SHOP_H
#define TEST_SHOP_H

#include "muster/bake.h"
#include "muster/muster.h"
#include "outfit/tubes.h"

#define TEST_IMAGE_SIDE 32
#define TEST_BROWN                                                                                           \
    { 0.25F, 0.1F, 0.04F }

typedef struct test_shop {
    test_fitting fitting;
    muster_baked *baked;
    muster_asset *asset;
    muster_world *world;
    muster_kind kind;
    muster_character character;
} test_shop;

// `members` are as for test_fit().
void test_shop_open(muster_job *job, const char *members, test_shop *shop);
void test_shop_close(test_shop *shop);

// Finishes the character's look, and gives its skinned mesh, or else a rigid one. `instance` may be NULL.
const muster_mesh *test_shop_mesh(test_shop *shop, bool skinned, const muster_instance **instance);

// A PNG of one colour in its first rows and another in the rest.
mu_bytes test_encode_halves(muster_job *job, mu_vec3 first, mu_vec3 second);

// Gives a tube a material with that image, or a brown one if there is none.
mu_model *test_cover(mu_model *model, mu_bytes encoded);

// The colour near a vertex, as a renderer that follows docs/outfits.md would have it.
mu_vec3 test_shade(const muster_mesh *mesh, size_t vertex, const float *uv, const float *tints);

#endif
