// Small garments and bodies made of tubes.
#ifndef TEST_SLEEVES_H
#define TEST_SLEEVES_H

#include "muster/muster.h"
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/garment/garment_fit.h"

typedef struct test_sleeve {
    uint32_t rings, sides;
    float radius;
    mu_vec3 base; // the centre of its lower end
    float height;
} test_sleeve;

// Loose around the bend of test_tube().
#define TEST_SLEEVE ((test_sleeve){9, 10, 0.115F, {0, 0.5F, 0}, 1})

// Adds an unskinned tube with tangents, as a part of its own, and returns its primitive.
mu_primitive *test_add_sleeve(mu_model *garment, test_sleeve sleeve);
mu_model *test_garment(muster_job *job, test_sleeve sleeve);

// Two tubes like test_tube()'s, with a gap between them along X. The first never moves. The second
// is rigid on the joint "swinging", which the clip "swing" turns a quarter turn about X.
mu_model *test_two_limbs(muster_job *job, float gap);

// Gives the first mesh one morph, which pushes each vertex along its normal.
void test_add_swelling(mu_model *model, const char *name, float metres, float rest_weight);

// A clip that takes that morph from 0 to 1 in a second.
void test_add_swelling_clip(mu_model *model, const char *name);

// These last as long as the job.
mu_vec3 *test_posed(muster_job *job, const mu_model *model, mu_moment moment, mu_vec3 **normals);
mu_vec3 *test_live(const mu_garment_fit *fit, mu_moment moment);

// A baked file and its asset. The first takes over `baked`.
typedef struct test_baked {
    muster_baked *baked;
    muster_asset *asset;
} test_baked;

test_baked test_open_baked(muster_job *job, muster_baked *baked);
void test_close_baked(test_baked opened);

// Adds a coarser tube to test_tube() as LOD1.
void test_add_coarse_level(mu_model *tube);

#endif
