// A world with a puppet and a rod prepared in it, and ways to hold its frames to the source models.
#ifndef TEST_RUNTIME_STAGE_H
#define TEST_RUNTIME_STAGE_H

#include "models.h"
#include "muster/bake.h"
#include "muster/muster.h"
#include "runtime/validate.h"
#include "support/testing.h"
#include "tools/model/surface.h"

typedef struct test_actor {
    mu_model *source;
    muster_baked *baked;
    muster_asset *asset;
    muster_kind kind;
} test_actor;

typedef struct test_stage {
    muster_job *job;
    muster_world *world;
    test_actor puppet, rod;
    bool is_portable; // its worlds do without AVX2, unless a test gives options of its own
    test_actor guest; // for a test's own model
} test_stage;

int test_stage_create(void **state);
int test_stage_destroy(void **state);
#define TEST_ON_STAGE(test) cmocka_unit_test_setup_teardown(test, test_stage_create, test_stage_destroy)

int test_portable_stage_create(void **state);
#define TEST_ON_BOTH_KERNELS(test)                                                                           \
    TEST_ON_STAGE(test), cmocka_unit_test_setup_teardown(test, test_portable_stage_create, test_stage_destroy)

// Replaces the world. `options` and the actors' `lod` may be NULL.
void test_stage_rebuild(test_stage *stage, const muster_world_options *options,
                        const muster_animation_lod *lod);

// Bakes and prepares the model, and takes it over. `options` may be NULL.
void test_invite(test_stage *stage, mu_model *source, const muster_bake_options *options);

// The sample guard with his controller, as the guest.
void test_invite_guard(test_stage *stage);

// Intervals of 1, 2, 4 and 8 frames, changing at 8, 16 and 30 m with 0.5 m of hysteresis.
muster_animation_lod test_bands(void);

// One band.
muster_animation_lod test_interval(uint32_t frames);

mu_transform test_at(float x, float y, float z);
muster_view test_view(mu_vec3 position, mu_vec3 target);

// One view, at a distance along Z from the puppet's reference point when the puppet is at the origin.
void test_view_from(test_stage *stage, float distance);

// The same, for a screen height.
void test_view_at_height(test_stage *stage, float screen_height);
void test_look_away(test_stage *stage);

// Plays a clip once, from a phase, at a speed.
void test_play(test_stage *stage, muster_character character, uint32_t clip, float phase, float speed);

const muster_frame *test_step(test_stage *stage, float seconds);
muster_character_state test_state(const test_stage *stage, muster_character character);
uint32_t test_count_events(const test_stage *stage, muster_event_type type, int32_t value);

typedef struct test_drawn {
    const muster_batch *batch; // the first that has it; NULL if it is not drawn
    const muster_instance *instance;
} test_drawn;

// In view 0. An item goes by a user id, which is not zero; a character has a user id of zero.
test_drawn test_find(const test_stage *stage, muster_character character, uint32_t user_id);
test_drawn test_find_in(const test_stage *stage, uint32_t view, muster_character character, uint32_t user_id);

// In model space, as frame.h says to draw it.
void test_draw_mesh(const muster_frame *frame, const muster_mesh *mesh, const muster_instance *instance,
                    mu_vec3 *positions);

// The source's pose, by the glTF specification.
mu_pose test_source_pose(test_stage *stage, const test_actor *actor, int32_t clip, float time);

// The farthest that a vertex, as the frame would draw it in model space, is from the source in that pose.
float test_drawn_error(test_stage *stage, muster_character character, const mu_pose *pose);
float test_drawn_error_in(test_stage *stage, uint32_t view, muster_character character, const mu_pose *pose);

float test_matrix_distance(const mu_matrix *a, const mu_matrix *b);

// Keys keep to 0.1% of the puppet's size, which is about 2 m.
#define TEST_TOLERANCE 0.0025F

#endif
