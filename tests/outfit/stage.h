// Two small baked wardrobes, and a world to wear them in.
#ifndef TEST_STAGE_H
#define TEST_STAGE_H

#include "muster/muster.h"
#include "muster/wardrobe.h"
#include "outfit/tubes.h"

#define TEST_MOST_HELD_JOBS 64

typedef struct test_stage {
    muster_job *job;
    test_fitting fitting; // of the first wardrobe
    // The second has a coarser body, its names in another order, and no hat.
    muster_baked *baked[2];
    muster_asset *assets[2];

    muster_world *world;
    muster_kind kinds[2];
    test_heap heap;
    struct {
        muster_task *task;
        void *context;
    } held[TEST_MOST_HELD_JOBS];
    size_t held_count;
} test_stage;

// For a group of tests: `*state` is the stage.
int test_stage_create(void **state);
int test_stage_destroy(void **state);

// Makes the world. With `hold_jobs`, background jobs run only when the test says so.
test_stage *test_open(void **state, bool hold_jobs);

// Also checks that nothing leaked.
void test_close(test_stage *stage);

void test_run_held(test_stage *stage, size_t index);
void test_run_all_held(test_stage *stage);

// Runs a frame, and returns how many events of the type it had.
size_t test_step(test_stage *stage, muster_event_type type);

// Finishes every rebuild, and runs a frame.
void test_settle(test_stage *stage);

void test_place(test_stage *stage, muster_character character, const char *container, const char *slot,
                const char *item);

// The batch of the character's own mesh in the latest frame, and its instance, which may be NULL.
const muster_batch *test_find_body(const test_stage *stage, muster_character character,
                                   const muster_instance **instance);

// How many rigid items are drawn on the character. `position` may be NULL, and is of the last.
size_t test_count_items(const test_stage *stage, muster_character character, mu_vec3 *position);

typedef struct test_wrapped {
    muster_baked *baked;
    muster_asset *asset;
    muster_kind kind;
} test_wrapped;

// A garment, prepared in the world, over the skin that the boots hide. This destroys `body`.
test_wrapped test_wrap_sleeve(const test_stage *stage, mu_model *body);
void test_close_with(test_stage *stage, test_wrapped made);

// The first batch of a live garment, or NULL.
const muster_batch *test_find_live(const test_stage *stage);

#endif
