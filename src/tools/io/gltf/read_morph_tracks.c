// KHR_animation_pointer can drive one morph at a time. A model's channel drives all of a node's.
#include "tools/io/common/limits.h"
#include "tools/io/gltf/reader.h"
#include "tools/model/pose.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

#define JUMP_SECONDS 0.001F // a step among other kinds of key becomes a ramp of this length
#define CUBIC_SAMPLES 16    // per span

typedef MU_LIST(float) time_list;

static int compare_tracks(const void *first, const void *second) {
    const mu_gltf_morph_track *a = first;
    const mu_gltf_morph_track *b = second;
    if (a->channel.node != b->channel.node) {
        return a->channel.node < b->channel.node ? -1 : 1;
    }
    return a->morph != b->morph ? (a->morph < b->morph ? -1 : 1) : (a->number < b->number ? -1 : 1);
}

static void add_times(mu_gltf_reader *reader, const mu_channel *channel, bool all_step, time_list *times) {
    uint32_t parts = channel->interpolation == MU_CUBIC ? CUBIC_SAMPLES : 1;
    bool charged = mu_gltf_charge(reader, (uint64_t)channel->key_count * 2 * parts * sizeof(float));
    for (uint32_t key = 0; charged && key < channel->key_count; key++) {
        float time = channel->times[key];
        float before = channel->times[key > 0 ? key - 1 : 0];
        for (uint32_t part = 0; part < parts; part++) {
            float share = (float)part / (float)parts;
            MU_LIST_PUSH(&reader->scratch, times, part ? time * (1 - share) + before * share : time);
        }
        if (channel->interpolation == MU_STEP && !all_step) {
            MU_LIST_PUSH(&reader->scratch, times, MU_MAX(time - JUMP_SECONDS, before));
        }
    }
}

// `whole` is NULL, or the node's channel for all its morphs.
static bool choose_times(mu_gltf_reader *reader, const mu_gltf_morph_track *tracks, size_t count,
                         const mu_channel *whole, mu_channel *merged) {
    bool all_step = !whole || whole->interpolation == MU_STEP;
    for (size_t i = 0; i < count; i++) {
        all_step &= tracks[i].channel.interpolation == MU_STEP;
    }
    time_list times = {0};
    for (size_t i = 0; i < count + (whole != NULL); i++) {
        add_times(reader, i < count ? &tracks[i].channel : whole, all_step, &times);
    }
    if (!mu_gltf_ok(reader) || !times.items) {
        return false;
    }
    qsort(times.items, times.count, sizeof(float), mu_compare_floats);
    size_t kept = 1;
    for (size_t i = 1; i < times.count; i++) {
        times.items[kept] = times.items[i];
        kept += times.items[kept] != times.items[kept - 1];
    }
    merged->interpolation = all_step ? MU_STEP : MU_LINEAR;
    merged->key_count = (uint32_t)kept;
    merged->times = MU_COPY(reader->arena, float, times.items, kept);
    mu_arena_release(&reader->scratch, times.items);
    return mu_gltf_within_limit(reader, kept, MU_MAX_KEYS, "keys in a channel");
}

static void merge(mu_gltf_reader *reader, const mu_gltf_morph_track *tracks, size_t count, mu_clip *clip) {
    const mu_gltf_node_target *target = tracks->target;
    const mu_mesh *mesh = &reader->model->meshes.items[target->mesh];
    mu_channel merged = {target->node, MU_MORPH_WEIGHTS, .width = mesh->morph_count};
    mu_channel *place = clip->channels;
    mu_channel *end = clip->channels + clip->channel_count;
    while (place < end && (place->node != merged.node || place->target != MU_MORPH_WEIGHTS)) {
        place++;
    }
    const mu_channel *whole = place < end && place->width == merged.width ? place : NULL;
    if (!mu_gltf_charge(reader, clip->channel_count) ||
        !choose_times(reader, tracks, count, whole, &merged)) {
        return;
    }
    merged.values =
        mu_gltf_unpack_space(reader, reader->arena, merged.key_count, merged.width * sizeof(float));
    for (size_t key = 0; merged.values && key < merged.key_count; key++) {
        float *row = merged.values + key * merged.width;
        memcpy(row, target->morph_weights ? target->morph_weights : mesh->morph_weights,
               merged.width * sizeof *row);
        if (whole) {
            mu_channel_sample(whole, merged.times[key], row);
        }
        for (size_t i = 0; i < count && tracks[i].morph < merged.width; i++) {
            mu_channel_sample(&tracks[i].channel, merged.times[key], row + tracks[i].morph);
        }
    }
    if (merged.values) {
        *place = merged;
        clip->channel_count += place == end;
    }
}

// Of several tracks for one morph, as each level may have, the first counts.
void mu_gltf_merge_morph_tracks(mu_gltf_reader *reader, mu_gltf_morph_track *tracks, size_t count,
                                mu_clip *clip) {
    if (count == 0 || !mu_gltf_ok(reader)) {
        return;
    }
    qsort(tracks, count, sizeof *tracks, compare_tracks);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        tracks[kept] = tracks[i];
        kept += tracks[i].channel.node != tracks[kept - 1].channel.node ||
                tracks[i].morph != tracks[kept - 1].morph;
    }
    for (size_t first = 0, end = 0; first < kept && mu_gltf_ok(reader); first = end) {
        while (end < kept && tracks[end].channel.node == tracks[first].channel.node) {
            end++;
        }
        merge(reader, tracks + first, end - first, clip);
    }
}
