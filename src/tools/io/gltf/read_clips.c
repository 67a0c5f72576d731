// Animations.
#include "tools/io/common/limits.h"
#include "tools/io/gltf/reader.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

// Reads a plain target, or a KHR_animation_pointer that means the same. False for any other.
static bool read_target(mu_gltf_reader *reader, const json_t *json, mu_channel *channel) {
    static const char prefix[] = "/nodes/";
    const char *path = json_string_value(json_object_get(json, "path"));
    const char *pointer =
        json_string_value(json_object_get(mu_gltf_extension(json, "KHR_animation_pointer"), "pointer"));
    channel->node = mu_gltf_index(reader, json, "node", "nodes");
    if (pointer && mu_text_starts_with(pointer, prefix)) {
        char *rest;
        unsigned long node = strtoul(pointer + strlen(prefix), &rest, 10);
        bool is_node = node < mu_gltf_count(reader, "nodes") && rest[0] == '/';
        channel->node = is_node ? (int32_t)node : MU_NONE;
        path = is_node ? rest + 1 : NULL;
    }
    int32_t target = mu_gltf_find_name(mu_gltf_target_names, path);
    if (channel->node == MU_NONE || target == MU_NONE) {
        return false;
    }
    channel->target = (mu_target)target;
    channel->width = target == MU_ROTATION ? 4 : 3;
    if (target == MU_MORPH_WEIGHTS) {
        channel->width = reader->morph_counts[channel->node];
    }
    return true;
}

static bool read_times(mu_gltf_reader *reader, const json_t *sampler, mu_channel *channel) {
    int32_t accessor = mu_gltf_required_index(reader, sampler, "input", "accessors");
    uint32_t declared = mu_gltf_integer(reader, mu_gltf_element(reader, "accessors", accessor), "count", 0);
    mu_gltf_array times;
    if (!mu_gltf_within_limit(reader, declared, MU_MAX_KEYS, "keys in a channel") ||
        !mu_gltf_floats(reader, accessor, true, &times)) {
        return false;
    }
    if (times.width != 1 || times.count == 0) {
        return MU_GLTF_FAIL(reader, "accessors[%d] is not a list of key times", accessor);
    }
    for (uint32_t i = 1; !reader->accessors[accessor].ordered && i < times.count; i++) {
        if (times.values[i] < times.values[i - 1]) {
            return MU_GLTF_FAIL(reader, "the key times of accessors[%d] go backwards at key %u", accessor, i);
        }
    }
    reader->accessors[accessor].ordered = true;
    channel->times = times.values;
    channel->key_count = times.count;
    return true;
}

static bool read_keys(mu_gltf_reader *reader, const json_t *sampler, mu_channel *channel) {
    channel->interpolation =
        (mu_interpolation)mu_gltf_choice(reader, sampler, "interpolation", mu_gltf_interpolation_names);
    int32_t accessor = mu_gltf_required_index(reader, sampler, "output", "accessors");
    mu_gltf_array values;
    if (!read_times(reader, sampler, channel) || !mu_gltf_floats(reader, accessor, true, &values)) {
        return false;
    }
    uint64_t wanted =
        (uint64_t)channel->key_count * channel->width * (channel->interpolation == MU_CUBIC ? 3 : 1);
    if ((uint64_t)values.count * values.width != wanted) {
        return MU_GLTF_FAIL(reader, "accessors[%d] has the wrong number of values for %u keys of %s",
                            accessor, channel->key_count, mu_gltf_target_names[channel->target]);
    }
    channel->values = values.values;
    return true;
}

// Keeps a channel that animates a material, a camera or the like.
static void keep_channel(mu_gltf_reader *reader, json_t *json, json_t *sampler, json_t *passthrough) {
    json_t *inlined = json_copy(sampler);
    mu_gltf_replace(reader, json, "sampler", inlined);
    if (mu_gltf_ok(reader)) {
        mu_gltf_inline_accessor(reader, inlined, "input");
        mu_gltf_inline_accessor(reader, inlined, "output");
        reader->scratch.failed |= json_array_append(passthrough, json) != 0;
    }
}

// The levels of a part each have a channel for its morphs, and one is enough. `morphed_in` has, for
// each node, the last clip that took such a channel.
static void add_channel(mu_gltf_reader *reader, json_t *json, const json_t *sampler, mu_channel channel,
                        mu_clip *clip, const mu_channel **morphed_in) {
    channel.node = reader->node_targets[channel.node].node;
    if (channel.width == 0 || (size_t)channel.node >= reader->model->nodes.count) {
        return;
    }
    if (channel.target == MU_MORPH_WEIGHTS) {
        if (morphed_in[channel.node] == clip->channels) {
            return;
        }
        morphed_in[channel.node] = clip->channels;
    }
    if (read_keys(reader, sampler, &channel)) {
        channel.passthrough = mu_gltf_passthrough(reader, json, "sampler target");
        clip->channels[clip->channel_count++] = channel;
    }
}

static mu_clip read_clip(mu_gltf_reader *reader, json_t *json, const mu_channel **morphed_in) {
    const json_t *channels = mu_gltf_list(reader, json, "channels");
    const json_t *samplers = mu_gltf_list(reader, json, "samplers");
    mu_clip clip = {.name = mu_gltf_name(reader, json),
                    .channels = MU_NEW(reader->arena, mu_channel, json_array_size(channels))};
    json_t *passthrough = json_array();
    for (size_t i = 0; mu_gltf_ok(reader) && i < json_array_size(channels); i++) {
        json_t *item = json_array_get(channels, i);
        json_t *sampler = json_array_get(samplers, mu_gltf_integer(reader, item, "sampler", UINT32_MAX));
        mu_channel channel = {0};
        if (!json_is_object(sampler)) {
            mu_gltf_report(reader, "the sampler of channel %zu is out of range", i);
        } else if (read_target(reader, json_object_get(item, "target"), &channel)) {
            add_channel(reader, item, sampler, channel, &clip, morphed_in);
        } else {
            keep_channel(reader, item, sampler, passthrough);
        }
    }
    json_object_del(json, "channels");
    if (json_array_size(passthrough) > 0) {
        mu_gltf_replace(reader, json, "channels", json_incref(passthrough));
    }
    json_decref(passthrough);
    mu_clip_update_range(&clip);
    clip.passthrough = mu_gltf_passthrough(reader, json, "name samplers");
    return clip;
}

bool mu_gltf_read_clips(mu_gltf_reader *reader) {
    const mu_channel **morphed_in = MU_NEW(&reader->scratch, const mu_channel *, reader->model->nodes.count);
    for (size_t i = 0; mu_gltf_ok(reader) && i < mu_gltf_count(reader, "animations"); i++) {
        mu_clip clip = read_clip(reader, mu_gltf_enter(reader, "animations", i), morphed_in);
        MU_LIST_PUSH(reader->arena, &reader->model->clips, clip);
    }
    return mu_gltf_ok(reader);
}
