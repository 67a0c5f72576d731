#include "runtime/controller/root_motion.h"

#include <stdlib.h>

// One clip's motion is exact over any time, and so is a steady blend that goes straight. Fades and turning
// blends are summed in pieces of this many seconds, so that long steps follow the path of short ones.
#define PIECE (1.0 / 60)
#define MAX_PIECES 1024

// Rigid motions of the ground plane compose as (p1, a1) (p2, a2) = (p1 + R(a1) p2, a1 + a2), with R a
// rotation about Y.
mu_root_motion mu_root_motion_chain(mu_root_motion first, mu_root_motion second) {
    float cosine = first.turn == 0 ? 1 : cosf(first.turn);
    float sine = first.turn == 0 ? 0 : sinf(first.turn);
    return (mu_root_motion){first.x + cosine * second.x + sine * second.z,
                            first.z + cosine * second.z - sine * second.x, first.turn + second.turn};
}

mu_vec3 mu_root_motion_apply(mu_root_motion motion, muster_transform *transform) {
    mu_vec3 step = {motion.x * transform->scale.x, 0, motion.z * transform->scale.z};
    step = mu_quat_rotate(transform->rotation, step);
    if (motion.turn != 0) {
        bool mirrored = transform->scale.x * transform->scale.z < 0;
        mu_quat turn = mu_quat_from_axis_angle(mu_v3(0, 1, 0), mirrored ? -motion.turn : motion.turn);
        transform->rotation = mu_quat_normalize(mu_quat_multiply(transform->rotation, turn));
    }
    return step;
}

// The same step, seen from a frame that is turned by `radians`.
static mu_root_motion seen_from(mu_root_motion motion, float radians) {
    mu_root_motion seen = mu_root_motion_chain((mu_root_motion){0, 0, -radians}, motion);
    return (mu_root_motion){seen.x, seen.z, motion.turn};
}

// In double precision, since a long clip's root is far from its start and a step is short.
static void root_at(const mu_controller *controller, const mu_timeline *clip, double phase, double root[3]) {
    double position = phase * (clip->root_key_count - 1);
    uint32_t key = MU_MIN((uint32_t)position, clip->root_key_count - 2);
    const mu_root_motion *keys = &controller->root_keys[clip->first_root_key + key];
    double t = position - key;
    root[0] = keys[0].x + t * ((double)keys[1].x - keys[0].x);
    root[1] = keys[0].z + t * ((double)keys[1].z - keys[0].z);
    root[2] = keys[0].turn + t * ((double)keys[1].turn - keys[0].turn);
}

// inverse(start) end = (R(-a_start) (p_end - p_start), a_end - a_start)
static mu_root_motion root_between(const mu_controller *controller, const mu_timeline *clip, double from,
                                   double to) {
    double start[3], end[3];
    root_at(controller, clip, from, start);
    root_at(controller, clip, to, end);
    mu_root_motion moved = {(float)(end[0] - start[0]), (float)(end[1] - start[1]),
                            (float)(end[2] - start[2])};
    return seen_from(moved, (float)start[2]);
}

// By repeated squaring.
static mu_root_motion repeated(mu_root_motion once, uint32_t times) {
    mu_root_motion total = {0};
    for (; times > 0; times /= 2) {
        total = times % 2 ? mu_root_motion_chain(total, once) : total;
        once = mu_root_motion_chain(once, once);
    }
    return total;
}

static mu_root_motion root_over(const mu_controller *controller, const mu_timeline *clip,
                                mu_phase_range range) {
    if (range.wraps == 0) {
        return root_between(controller, clip, range.from, range.to);
    }
    double end = range.wraps > 0 ? 1 : 0;
    mu_root_motion motion = root_between(controller, clip, range.from, end);
    motion = mu_root_motion_chain(
        motion, repeated(root_between(controller, clip, 1 - end, end), (uint32_t)abs(range.wraps) - 1));
    return mu_root_motion_chain(motion, root_between(controller, clip, 1 - end, range.to));
}

// Steps are summed as seen from half way through their turns, where an arc's chord lies along its velocity.
static void add_motion(const mu_controller *controller, const mu_motion *motion, mu_phase_range range,
                       float weight, mu_root_motion *sum) {
    for (uint32_t i = 0; i < motion->count; i++) {
        const mu_timeline *clip = &controller->clips[motion->clips[i]];
        if (clip->root_key_count > 0) {
            mu_root_motion moved = root_over(controller, clip, mu_motion_clip_range(motion, i, range));
            moved = seen_from(moved, moved.turn / 2);
            float share = weight * motion->weights[i];
            *sum = (mu_root_motion){sum->x + share * moved.x, sum->z + share * moved.z,
                                    sum->turn + share * moved.turn};
        }
    }
}

static bool blends_turns(const mu_controller *controller, const mu_motion *motion) {
    bool turns = false;
    for (uint32_t i = 0; i < motion->count; i++) {
        turns |= controller->traits[motion->clips[i]].turns;
    }
    return turns && motion->count > 1;
}

mu_root_motion mu_base_root_motion(const mu_animator *animator, const mu_motion motions[2], double seconds) {
    const mu_controller *controller = animator->controller;
    const mu_layer_state *layer = animator->layers;
    int side_count = layer->fading > 0 ? 2 : 1;
    uint32_t pieces = 1;
    if (side_count == 2 || blends_turns(controller, motions)) {
        pieces = (uint32_t)MU_MAX(MU_MIN(ceil(seconds / PIECE - 1e-3), MAX_PIECES), 1);
    }
    double phases[2] = {mu_layer_phase(layer, 0), mu_layer_phase(layer, 1)};
    mu_root_motion total = {0};
    for (uint32_t piece = 0; piece < pieces; piece++) {
        float fading = 0;
        if (side_count == 2) {
            fading = MU_MAX(
                layer->fading - (float)(seconds * (piece + 0.5) / pieces) / mu_layer_fade(animator, 0), 0);
        }
        mu_root_motion sum = {0};
        for (int side = 0; side < side_count; side++) {
            mu_phase_range range =
                mu_motion_travel(controller, &motions[side], phases[side], seconds / pieces);
            add_motion(controller, &motions[side], range, side == 0 ? 1 - fading : fading, &sum);
            phases[side] = range.to;
        }
        total = mu_root_motion_chain(total, seen_from(sum, -sum.turn / 2));
    }
    return total;
}
