// Moving characters on in time. Animation LOD lets a character's animator lag behind the clock. Whatever
// would change its course consumes the lag first, and the pose that was drawn stays on show, in a copy of the
// animator, until its next evaluation.
#ifndef MU_RUNTIME_WORLD_PLAYBACK_H
#define MU_RUNTIME_WORLD_PLAYBACK_H

#include "runtime/controller/animator.h"
#include "runtime/world/output.h"

#define MU_CLOCK_TICKS 256 // as many as mu_character.advanced_in can tell apart

// It keeps no running time, which would lose precision.
typedef struct mu_clock {
    double seconds_since[MU_CLOCK_TICKS]; // each recent tick
    uint32_t turn;                        // counts frames
    uint8_t tick;                         // counts those that took time
    bool is_paused;                       // the latest took none
    bool fell_short;                      // of memory, so the next makes up for it even if it takes no time
} mu_clock;

// Workers may call these four.

// Consumes the lag. If memory runs out it changes nothing, and is false.
bool mu_character_advance(const muster_world *world, uint32_t index, mu_arena *arena, mu_event_list *events);

// Before its animator changes between two evaluations.
void mu_character_keep_shown(const muster_world *world, uint32_t index);

// Ends any inertial blend, from the next pose on.
void mu_character_stop_inertia(const muster_world *world, uint32_t index);

// For one that has inertia, and shows no copy.
void mu_character_end_spent_inertia(const muster_world *world, uint32_t index);

// Consumes any lag, and queues its events. False, with the error set, if memory runs out.
bool mu_character_catch_up(muster_world *world, uint32_t index);

// The same, and if it lagged, shows the pose that it has come to.
bool mu_character_show_present(muster_world *world, uint32_t index);

// What catching up would give, for a query. It may lie in `copy`. `motion` may be NULL.
mu_animator mu_present_animator(const muster_world *world, uint32_t index, mu_animator_copy *copy,
                                mu_root_motion *motion);

// Hides a cut that the host made. If memory runs out it changes nothing, and is false.
bool mu_character_absorb_cut(const muster_world *world, uint32_t index, const mu_cut *cut);

// For muster_set_parameters().
bool mu_character_set_any_parameter(muster_world *world, muster_character character, uint32_t parameter,
                                    float value);

// Takes a listener's events into a list.
typedef struct mu_event_collector {
    const muster_world *world;
    uint32_t index;
    mu_arena *arena;
    mu_event_list *events;
    bool failed;
} mu_event_collector;

void mu_collect_event(void *context, const mu_animation_event *source);

#endif
