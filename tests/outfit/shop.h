// One wardrobe, baked, with a character that wears it.
#ifndef TEST_SHOP_H
#define TEST_SHOP_H

#include "muster/bake.h"
#include "muster/muster.h"
#include "outfit/tubes.h"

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

#endif
