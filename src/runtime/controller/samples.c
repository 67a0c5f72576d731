// An animator's share of a pose program.
#include "runtime/controller/motion.h"

typedef struct emitter {
    const mu_animator *animator;
    float lead;
    mu_clip_sample *samples;
    uint32_t count;
} emitter;

static float clip_time(const emitter *work, const mu_motion *motion, uint32_t index, double phase) {
    if (motion->sync_count > 0) {
        phase = mu_motion_clip_range(motion, index, (mu_phase_range){phase, phase, 0}).to;
    }
    if (work->lead > 0) {
        phase += work->lead * mu_motion_rate(motion);
        phase = MU_MIN(MU_MAX(phase, 0), 1);
    }
    return (float)phase * work->animator->controller->clips[motion->clips[index]].duration;
}

static void add_motion(emitter *work, const mu_motion *motion, double phase, float weight, uint32_t stage) {
    for (uint32_t i = 0; i < motion->count; i++) {
        if (weight * motion->weights[i] > 0) {
            work->samples[work->count++] =
                (mu_clip_sample){(uint16_t)motion->clips[i], (uint16_t)stage,
                                 clip_time(work, motion, i, phase), weight * motion->weights[i]};
        }
    }
}

static mu_clip_sample reference_of(const mu_animator *animator, uint32_t layer, int side) {
    const mu_controller *controller = animator->controller;
    uint32_t state = animator->layers[layer].states[side];
    mu_reference_pose reference =
        state == MU_DIRECT_STATE ? controller->layers[layer].reference : controller->states[state].reference;
    if (reference.clip == MU_REFERENCE_OWN_START) {
        reference = (mu_reference_pose){animator->direct[layer].sides[side].clips[0], 0};
    }
    return (mu_clip_sample){.clip =
                                reference.clip == MU_REFERENCE_REST ? MU_REST_CLIP : (uint16_t)reference.clip,
                            .time = reference.time};
}

// The two sides of an additive layer share a stage if they share a reference pose.
static void add_layer(emitter *work, uint32_t index, float weight) {
    const mu_animator *animator = work->animator;
    const mu_layer_state *layer = &animator->layers[index];
    bool additive = index > 0 && animator->controller->layers[index].additive;
    float fading = layer->fading;
    if (fading > 0 && work->lead > 0) {
        fading = MU_MAX(fading - work->lead / mu_layer_fade(animator, index), 0);
    }
    const mu_clip_sample *open = NULL; // the reference of the stage so far
    uint32_t stage = index * MU_STAGES_PER_LAYER;
    for (int side = 0; side <= (fading > 0); side++) {
        mu_motion motion;
        mu_find_motion(animator, index, side, &motion);
        float share = weight * (side == 0 ? 1 - fading : fading);
        if (additive && motion.count > 0 && share > 0) {
            mu_clip_sample reference = reference_of(animator, index, side);
            if (!open || open->clip != reference.clip || open->time != reference.time) {
                stage += open != NULL;
                reference.stage = (uint16_t)stage;
                work->samples[work->count] = reference;
                open = &work->samples[work->count++];
            }
        }
        add_motion(work, &motion, mu_layer_phase(layer, side), share, stage);
    }
}

uint32_t mu_motion_samples(const mu_controller *controller, const mu_motion *motion, double progress,
                           mu_clip_sample *samples) {
    emitter work = {&(mu_animator){.controller = controller}, 0, samples, 0};
    add_motion(&work, motion, mu_motion_phase(controller, motion, progress), 1, 0);
    return work.count;
}

uint32_t mu_animator_samples(const mu_animator *animator, float lead, mu_clip_sample *samples) {
    emitter work = {animator, lead, samples, 0};
    add_layer(&work, 0, 1);
    if (work.count == 1) {
        samples[0].weight = 1; // exactly, since the kernel's loop for one clip reads no weight
    }
    for (uint32_t i = 1; i < animator->layer_count; i++) {
        float weight = mu_layer_weight(animator, i);
        if (weight > 0) {
            add_layer(&work, i, weight);
        }
    }
    return work.count;
}
