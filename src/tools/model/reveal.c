#include "tools/model/reveal.h"

#define HIDDEN_SCALE 0.02F // both by itself, and against the scale that shows the node

static float smallest_axis(mu_vec3 scale) {
    return fminf(fabsf(scale.x), fminf(fabsf(scale.y), fabsf(scale.z)));
}

static void reveal_node(mu_pose *rest, const mu_channel *channel) {
    float hidden = smallest_axis(rest->model->nodes.items[channel->node].rest.scale);
    mu_vec3 *shown = &rest->locals[channel->node].scale;
    for (uint32_t key = 0; hidden < HIDDEN_SCALE && key < channel->key_count; key++) {
        float value[3];
        mu_channel_sample(channel, channel->times[key], value);
        mu_vec3 scale = mu_v3(value[0], value[1], value[2]);
        if (hidden < HIDDEN_SCALE * smallest_axis(scale) && smallest_axis(scale) > smallest_axis(*shown)) {
            *shown = scale;
        }
    }
}

void mu_pose_reveal(mu_pose *rest) {
    for (size_t i = 0; i < rest->model->clips.count; i++) {
        const mu_clip *clip = &rest->model->clips.items[i];
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            if (clip->channels[j].target == MU_SCALE) {
                reveal_node(rest, &clip->channels[j]);
            }
        }
    }
    mu_pose_update(rest);
}
