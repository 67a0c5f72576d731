// Animations.
#include "tools/io/common/limits.h"
#include "tools/io/gltf/reader.h"

#define STRAY_SECONDS 60 // a clip's last keys are stray if they are this far from the others,
#define STRAY_FACTOR 10  // and this many times as far as those span

// What a channel drives.
typedef struct aim {
    int32_t node; // of the file; MU_NONE if it is the weights of `mesh`
    int32_t mesh;
    mu_target target;
    int32_t morph; // MU_NONE: all
} aim;

typedef struct clip_reader {
    mu_gltf_reader *reader;
    MU_LIST(mu_channel) channels;
    MU_LIST(mu_gltf_morph_track) tracks;
    size_t number;      // of the clip, from 1
    size_t *morphed_in; // per node: the number of the last clip that took a channel for its morphs
} clip_reader;

// Reads a plain target, or a KHR_animation_pointer to a transform or to morph weights. False for any other.
static bool read_aim(mu_gltf_reader *reader, const json_t *json, aim *found) {
    const char *path = json_string_value(json_object_get(json, "path"));
    const char *pointer = mu_gltf_pointer_of(json);
    *found = (aim){mu_gltf_index(reader, json, "node", "nodes"), MU_NONE, .morph = MU_NONE};
    if (pointer) {
        found->node = mu_gltf_take_index(&pointer, "/nodes/", mu_gltf_count(reader, "nodes"));
        found->mesh = mu_gltf_take_index(&pointer, "/meshes/", mu_gltf_count(reader, "meshes"));
        found->morph = mu_gltf_take_index(&pointer, "/weights/", MU_MAX_MORPHS);
        path = found->morph != MU_NONE && !pointer[0] ? "weights" : pointer + (pointer[0] == '/');
    }
    int32_t target = mu_gltf_find_name(mu_gltf_target_names, path);
    found->target = (mu_target)MU_MAX(target, 0);
    return target == MU_MORPH_WEIGHTS
               ? found->node != MU_NONE || found->mesh != MU_NONE
               : target != MU_NONE && found->node != MU_NONE && found->morph == MU_NONE;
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
        mu_gltf_inline_accessor(reader, inlined, "input", false);
        mu_gltf_inline_accessor(reader, inlined, "output", true);
        reader->scratch.failed |= json_array_append(passthrough, json) != 0;
    }
}

// The levels of a part each have a channel for its morphs, and one is enough. So it is with a twin's
// transform.
static void add_channel(clip_reader *work, const json_t *sampler, aim to, mu_passthrough_json passthrough) {
    mu_gltf_reader *reader = work->reader;
    const mu_gltf_node_target *target = &reader->node_targets[to.node];
    mu_channel channel = {target->node, to.target, .width = to.target == MU_ROTATION ? 4 : 3,
                          .passthrough = passthrough};
    if (to.target == MU_MORPH_WEIGHTS) {
        channel.width = target->mesh == MU_NONE ? 0 : reader->model->meshes.items[target->mesh].morph_count;
    } else if (target->node != to.node) {
        return;
    }
    if (to.morph != MU_NONE && (uint32_t)to.morph < channel.width) {
        mu_gltf_morph_track track = {channel, (uint32_t)to.morph, (uint32_t)work->tracks.count, target};
        track.channel.width = 1;
        (void)(read_keys(reader, sampler, &track.channel) &&
               MU_LIST_PUSH(&reader->scratch, &work->tracks, track));
    }
    if (channel.width == 0 || to.morph != MU_NONE) {
        return;
    }
    if (to.target == MU_MORPH_WEIGHTS) {
        if (work->morphed_in[channel.node] == work->number) {
            return;
        }
        work->morphed_in[channel.node] = work->number;
    }
    (void)(read_keys(reader, sampler, &channel) && MU_LIST_PUSH(reader->arena, &work->channels, channel));
}

// A mesh's weights are those of each node that has the mesh, and none of its own.
static void add_channels(clip_reader *work, json_t *json, const json_t *sampler, aim to) {
    mu_gltf_reader *reader = work->reader;
    mu_passthrough_json passthrough = mu_gltf_passthrough(reader, json, "sampler target");
    if (to.node != MU_NONE) {
        add_channel(work, sampler, to, passthrough);
        return;
    }
    size_t count = mu_gltf_count(reader, "nodes");
    for (to.node = 0; (size_t)to.node < count && mu_gltf_charge(reader, 1);
         to.node++) { // for the time it takes
        const mu_gltf_node_target *target = &reader->node_targets[to.node];
        if (target->mesh == to.mesh && !target->morph_weights &&
            mu_gltf_charge(reader, sizeof(mu_gltf_morph_track))) {
            add_channel(work, sampler, to, passthrough);
        }
    }
}

static void warn_of_stray_key(const mu_gltf_reader *reader, const mu_clip *clip) {
    float before = clip->start;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const mu_channel *channel = &clip->channels[i];
        uint32_t count = channel->key_count - (channel->times[channel->key_count - 1] == clip->end);
        before = count > 0 && channel->times[count - 1] < clip->end
                     ? MU_MAX(before, channel->times[count - 1])
                     : before;
    }
    float gap = clip->end - before;
    if (before > clip->start && gap > STRAY_SECONDS && gap > STRAY_FACTOR * (before - clip->start)) {
        mu_warn(
            reader->job,
            "%s: clip '%s' has a key at %g s, long after its others end at %g s; delete it if it is stray",
            reader->model->path, clip->name, clip->end, before);
    }
}

static mu_clip read_clip(clip_reader *work, json_t *json) {
    mu_gltf_reader *reader = work->reader;
    const json_t *channels = mu_gltf_list(reader, json, "channels");
    const json_t *samplers = mu_gltf_list(reader, json, "samplers");
    json_t *passthrough = json_array();
    for (size_t i = 0; mu_gltf_ok(reader) && i < json_array_size(channels); i++) {
        json_t *item = json_array_get(channels, i);
        json_t *sampler = json_array_get(samplers, mu_gltf_integer(reader, item, "sampler", UINT32_MAX));
        aim to;
        if (!json_is_object(sampler)) {
            mu_gltf_report(reader, "the sampler of channel %zu is out of range", i);
        } else if (read_aim(reader, json_object_get(item, "target"), &to)) {
            add_channels(work, item, sampler, to);
        } else {
            keep_channel(reader, item, sampler, passthrough);
        }
    }
    json_object_del(json, "channels");
    if (json_array_size(passthrough) > 0) {
        mu_gltf_replace(reader, json, "channels", json_incref(passthrough));
    }
    json_decref(passthrough);
    (void)MU_LIST_RESERVE(reader->arena, &work->channels, work->tracks.count + 1);
    mu_clip clip = {.name = mu_gltf_name(reader, json),
                    .channels = work->channels.items,
                    .channel_count = (uint32_t)work->channels.count};
    mu_gltf_merge_morph_tracks(reader, work->tracks.items, work->tracks.count, &clip);
    mu_clip_update_range(&clip);
    warn_of_stray_key(reader, &clip);
    clip.passthrough = mu_gltf_passthrough(reader, json, "name samplers");
    return clip;
}

bool mu_gltf_read_clips(mu_gltf_reader *reader) {
    size_t *morphed_in = MU_NEW(&reader->scratch, size_t, reader->model->nodes.count);
    for (size_t i = 0; mu_gltf_ok(reader) && i < mu_gltf_count(reader, "animations"); i++) {
        clip_reader work = {reader, .number = i + 1, .morphed_in = morphed_in};
        mu_clip clip = read_clip(&work, mu_gltf_enter(reader, "animations", i));
        MU_LIST_PUSH(reader->arena, &reader->model->clips, clip);
    }
    return mu_gltf_ok(reader);
}
