#include "runtime/controller/layer_switch.h"

// A fade keeps each phase in one float. Rounding it against the way that it runs would pass an event twice.
static float fading_phase(const mu_animator *animator, uint32_t layer) {
    mu_motion motion;
    mu_find_motion(animator, layer, 0, &motion);
    double exact = mu_layer_phase(&animator->layers[layer], 0);
    float rounded = (float)exact;
    if (motion.speed >= 0) {
        return rounded < exact ? nextafterf(rounded, 1) : rounded;
    }
    return rounded > exact ? nextafterf(rounded, 0) : rounded;
}

bool mu_switch_layer(const mu_animator *animator, uint32_t index, mu_layer_switch to) {
    mu_layer_state *layer = &animator->layers[index];
    bool blends = to.fade > MU_END_EPSILON;
    bool cuts = blends && (to.inertial || layer->fading > 0);
    if (!blends || cuts) {
        *layer = (mu_layer_state){.states = {(uint8_t)to.state, (uint8_t)to.state}};
        return cuts;
    }
    if (to.transition == MU_DIRECT_TRANSITION) {
        mu_direct *direct = &animator->direct[index];
        direct->sides[1] = direct->sides[0];
        direct->loops[1] = direct->loops[0];
        direct->fade = to.fade;
        direct->plays_out = false;
    }
    *layer = (mu_layer_state){
        .other = fading_phase(animator, index),
        .fading = 1,
        .states = {(uint8_t)to.state, layer->states[0]},
        .transition = (uint16_t)to.transition,
    };
    return false;
}

void mu_start_at_phase(const mu_animator *animator, uint32_t layer, double phase, bool from_its_start) {
    mu_motion motion;
    mu_find_motion(animator, layer, 0, &motion);
    bool from_its_end = from_its_start && phase == 0 && motion.speed < 0 && !motion.loops;
    animator->layers[layer].phase = from_its_end ? 1 : (float)phase;
}
