// Switching a layer to something else, for transitions and for the host.
#ifndef MU_RUNTIME_CONTROLLER_LAYER_SWITCH_H
#define MU_RUNTIME_CONTROLLER_LAYER_SWITCH_H

#include "runtime/controller/motion.h"

typedef struct mu_layer_switch {
    uint32_t state;      // or MU_DIRECT_STATE, whose playback the caller then sets
    uint32_t transition; // or MU_DIRECT_TRANSITION
    float fade;
    bool inertial;
} mu_layer_switch;

// Starts a cross-fade, unless the switch is inertial or one is under way, which would need a third side. Then
// it cuts, and is true. The new side is at phase 0.
bool mu_switch_layer(const mu_animator *animator, uint32_t layer, mu_layer_switch to);

// Sets the phase of a side that has just been switched to. One that plays backwards once starts from its end.
void mu_start_at_phase(const mu_animator *animator, uint32_t layer, double phase, bool from_its_start);

#endif
