// A tube for a body, and wider tubes for its clothes.
#ifndef TEST_TUBES_H
#define TEST_TUBES_H

#include "support/shapes.h"
#include "support/testing.h"
#include "tools/outfit/fitted_wardrobe.h"

#define TEST_BODY_RADIUS 0.1F
#define TEST_WIDENING 0.02F // what the morph "wide" adds to the radius

// test_tube(), with the morphs "wide" and "bump", and the sockets attachment.hand and attachment.back.
mu_model *test_body(muster_job *job, uint32_t rings);

// A tube on the same two bones, between two heights.
mu_model *test_sleeve(muster_job *job, float radius, float bottom, float top);

// The same with no skeleton.
mu_model *test_unskinned_sleeve(muster_job *job, float radius, float bottom, float top);

mu_primitive *test_first_primitive(const mu_model *model);

// Saves and destroys the model.
void test_save(muster_job *job, mu_model *model, const char *path);

// Writes JSON in which single quotes stand for double ones.
void test_write_json(muster_job *job, const char *path, const char *text);

// A wardrobe's file, fitted.
typedef struct test_fitting {
    mu_wardrobe wardrobe;
    mu_fitted_wardrobe fitted;
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
} test_fitting;

// `members` follow "version" in the file. Clear the fitting whether or not this succeeds.
bool test_fit(muster_job *job, const char *members, test_fitting *fitting);
void test_fitting_clear(test_fitting *fitting);

// Sets the fitting's look from items, as `--wear` takes them, which end with NULL.
void test_choose_look(muster_job *job, test_fitting *fitting, const char *const *items);

#endif
