// The events that a motion passes.
#ifndef MU_RUNTIME_CONTROLLER_CLIP_EVENTS_H
#define MU_RUNTIME_CONTROLLER_CLIP_EVENTS_H

#include "runtime/controller/motion.h"

typedef struct mu_event_sink {
    const mu_listener *listener; // NULL while events are dropped
    uint32_t layer;
    int32_t *repeats_left; // how many events whole loops may still give in this step
} mu_event_sink;

static inline void mu_emit_state(const mu_listener *listener, uint32_t layer, uint32_t state) {
    if (listener && listener->on_event) {
        listener->on_event(listener->context,
                           &(mu_animation_event){MUSTER_EVENT_STATE, state, layer, MUSTER_NONE, 0});
    }
}

// `weights` are the motion's at the two ends of the range. Only its strongest clip gives events, or every
// footstep would sound twice.
void mu_emit_clip_events(const mu_controller *controller, const mu_motion *motion, mu_phase_range range,
                         const float weights[2], mu_event_sink sink);

#endif
