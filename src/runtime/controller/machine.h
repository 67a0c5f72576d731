// The half of an animator that runs the controller's states.
#ifndef MU_RUNTIME_CONTROLLER_MACHINE_H
#define MU_RUNTIME_CONTROLLER_MACHINE_H

#include "runtime/controller/blend_pair.h"

void mu_machine_start(mu_animator *animator, const mu_controller *controller, float phase);

// What a state plays, at the animator's present parameters.
mu_blend_pair mu_machine_blend_pair(const mu_animator *animator, const mu_controller *controller,
                                    uint32_t state);

mu_root_motion mu_machine_advance(mu_animator *animator, const mu_controller *controller, float seconds,
                                  const mu_event_listener *listener);

void mu_machine_mix(const mu_animator *animator, const mu_controller *controller, mu_clip_mix *mix);

#endif
