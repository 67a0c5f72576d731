// Moving characters on in time.
#ifndef MU_RUNTIME_WORLD_PLAYBACK_H
#define MU_RUNTIME_WORLD_PLAYBACK_H

#include "runtime/world/output.h"

#define MU_CLOCK_FRAMES 256 // as many as mu_character.advanced_in can tell apart

// Consumes the time since the character last advanced. If `events` cannot grow it changes nothing, and is
// false. Workers may call it.
bool mu_character_advance(const muster_world *world, uint32_t index, mu_arena *arena, mu_event_list *events);

// Before a change that must not reach back over skipped frames: consumes their time, and queues their
// events. The committed pose stays on show. False, with the error set, if memory runs out.
bool mu_character_catch_up(muster_world *world, uint32_t index);

#endif
