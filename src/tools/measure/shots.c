#include "tools/measure/shots.h"

#include "base/random.h"

#define DEGREES (MU_PI / 180)
#define GOLDEN_ANGLE 2.3999632F
#define LIGHT_NEAREST (25 * DEGREES) // off the line of sight; any further round and much of a figure is unlit
#define LIGHT_FURTHEST (65 * DEGREES)
#define LIGHT_SWEEP (110 * DEGREES) // to either side of overhead

// Multiples of these fill a cube evenly: the powers of the inverse of the root of x^4 = x + 1.
static const double strides[3] = {0.8191725134, 0.6710436067, 0.5497004779};

static float spread(uint32_t number, int dimension, mu_shot_purpose purpose) {
    return (float)fmod(strides[dimension] * number + 0.37 * purpose + 0.1, 1);
}

static uint32_t pick(float fraction, size_t count) {
    return (uint32_t)MU_MIN((size_t)(fraction * (float)count), count - 1);
}

static mu_moment choose_moment(const mu_model *model, const mu_frames *frames, mu_shot_purpose purpose,
                               uint32_t number, mu_random *random) {
    if (purpose == MU_SHOTS_TO_SEARCH) {
        uint32_t index = (frames->made_up_count > 0 ? number / 2 : number) %
                         (frames->training.count + frames->further.count);
        return index < frames->training.count ? frames->training.items[index]
                                              : frames->further.items[index - frames->training.count];
    }
    float fraction = spread(number, 0, purpose);
    mu_moment moment = frames->measuring.items[pick(fraction, frames->measuring.count)];
    if (purpose == MU_SHOTS_TO_FIT && moment.clip != MU_NONE) {
        const mu_clip *clip = &model->clips.items[moment.clip];
        moment.time = mu_random_unit(random) * (clip->end - clip->start);
    }
    return moment;
}

static float choose_pitch(mu_shot_purpose purpose, float fraction) {
    switch (purpose) {
    case MU_SHOTS_TO_MEASURE:
        return (-5 + 50 * fraction) * DEGREES;
    case MU_SHOTS_TO_FIT:
        return (-15 + 70 * fraction) * DEGREES;
    default: // even over the sphere, but with a third below the horizon
        return asinf(fraction < 1.0F / 3 ? 3 * fraction - 1 : (3 * fraction - 1) / 2);
    }
}

mu_matrix mu_shot_axes(float yaw, float pitch) {
    mu_vec3 back = mu_v3(sinf(yaw) * cosf(pitch), sinf(pitch), cosf(yaw) * cosf(pitch));
    mu_vec3 right = mu_v3(cosf(yaw), 0, -sinf(yaw));
    mu_vec3 down = mu_cross(right, back);
    return (mu_matrix){
        {{right.x, right.y, right.z, 0}, {down.x, down.y, down.z, 0}, {back.x, back.y, back.z, 0}}};
}

// An open mouth shows its teeth from the front alone. So every second shot of a search goes to the rest pose
// or a made-up one, each of which is seen from all round.
static void circle_one_pose(const mu_frames *frames, uint32_t number, mu_shot *shot) {
    uint32_t pose = number % (frames->made_up_count + 1);
    uint32_t view = number / (frames->made_up_count + 1);
    shot->moment = frames->training.items[pose == 0 ? 0 : frames->training.count - pose];
    shot->axes = mu_shot_axes(GOLDEN_ANGLE * (float)view,
                              choose_pitch(MU_SHOTS_TO_MEASURE, spread(number, 2, MU_SHOTS_TO_SEARCH)) *
                                  (float)(view > 0));
}

mu_shot mu_shot_at(const mu_model *model, const mu_frames *frames, mu_shot_purpose purpose, uint32_t number) {
    mu_random random = {(uint64_t)purpose << 32 | number};
    mu_shot shot = {.moment = choose_moment(model, frames, purpose, number, &random)};
    shot.axes = mu_shot_axes(2 * MU_PI * spread(number, 1, purpose),
                             choose_pitch(purpose, spread(number, 2, purpose)));
    if (purpose == MU_SHOTS_TO_SEARCH && frames->made_up_count > 0 && number % 2 == 1) {
        circle_one_pose(frames, number / 2, &shot);
    }
    float off_axis = LIGHT_NEAREST + (LIGHT_FURTHEST - LIGHT_NEAREST) * mu_random_unit(&random);
    float around = LIGHT_SWEEP * (2 * mu_random_unit(&random) - 1);
    shot.light = mu_v3(sinf(off_axis) * sinf(around), -sinf(off_axis) * cosf(around), cosf(off_axis));
    shot.jitter[0] = mu_random_unit(&random);
    shot.jitter[1] = mu_random_unit(&random);
    return shot;
}
