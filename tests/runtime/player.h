// Guests with controllers, and steering them by name.
#ifndef TEST_RUNTIME_PLAYER_H
#define TEST_RUNTIME_PLAYER_H

#include "stage.h"

#define TEST_FRAME (1.0F / 60)

// The guard with assets/moves.glb.
mu_model *test_player_model(muster_job *job);

// That, with assets/player.controller.json, as the guest.
void test_invite_player(test_stage *stage);

// Reads ' as ". Returns the path of a new file.
const char *test_write_json(test_stage *stage, const char *text);

// The controller is such a text.
void test_invite_with(test_stage *stage, mu_model *source, const char *controller);

// Of the guest. The name must be there.
uint32_t test_index(const test_stage *stage, muster_name_type type, const char *name);

muster_character test_spawn_guest(test_stage *stage, float phase);

// A parameter of any type.
void test_set(test_stage *stage, muster_character character, const char *parameter, float value);

void test_run(test_stage *stage, uint32_t frames);
mu_transform test_joint(const test_stage *stage, muster_character character, const char *joint,
                        muster_space space);
mu_vec3 test_position(const test_stage *stage, muster_character character);
muster_layer_state test_layer(const test_stage *stage, muster_character character, uint32_t layer);

// Zero if it does not play.
float test_clip_weight(const test_stage *stage, muster_character character, const char *clip);

muster_ik_target test_target(mu_vec3 position);
void test_aim(test_stage *stage, muster_character character, const char *chain,
              const muster_ik_target *target);

// Holds that a call was refused, with a message that has those words.
#define assert_refused(stage, call, words)                                                                   \
    do {                                                                                                     \
        assert_false(call);                                                                                  \
        assert_contains(muster_world_error((stage)->world)->message, words);                                 \
    } while (0)

#endif
