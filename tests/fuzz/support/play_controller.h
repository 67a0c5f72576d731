// Steers a controller through its states. A controller that opens must give finite motion and sound samples.
#ifndef FUZZ_PLAY_CONTROLLER_H
#define FUZZ_PLAY_CONTROLLER_H

#include "runtime/controller/animator.h"

static inline bool fuzz_samples_are_sound(const mu_animator *animator) {
    const mu_controller *controller = animator->controller;
    mu_clip_sample samples[MU_MAX_SAMPLES];
    uint32_t count = mu_animator_samples(animator, 0, samples);
    float base = count == 0 ? 1 : 0;
    bool sound = true;
    for (const mu_clip_sample *sample = samples; sound && sample < samples + count; sample++) {
        base += sample->stage == 0 ? sample->weight : 0;
        sound = sample->weight == 0 ||
                (sample->clip < controller->header.clip_count && sample->weight < 1.0001F &&
                 sample->time >= 0 && sample->time <= controller->clips[sample->clip].duration);
    }
    return sound && fabsf(base - 1) < 1e-4F;
}

static inline bool fuzz_play_controller(const mu_controller *controller) {
    mu_animator_copy memory;
    mu_animator animator = mu_animator_open(controller, &memory);
    mu_animator_start(&animator, 0.5F);
    bool sound = true;
    for (uint32_t step = 0; sound && step < 16; step++) {
        if (controller->header.parameter_count > 0) {
            mu_animator_set(&animator, step % controller->header.parameter_count, (float)(step % 5) - 1);
        }
        mu_root_motion motion = mu_animator_advance(&animator, &(mu_step){.seconds = 0.07F * (float)step,
                                                                          .wants_root_motion = true})
                                    .root_motion;
        sound = isfinite(motion.x + motion.z + motion.turn) && fuzz_samples_are_sound(&animator) &&
                mu_animator_is_valid(&animator, sizeof memory);
    }
    return sound;
}

#endif
