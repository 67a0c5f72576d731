#include "tools/model/clip_transfer.h"

#include "tools/model/name_match.h"
#include "tools/model/pose.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

#define FEWEST_BONES 3   // for their median to outvote a root that travels
#define UNIT_RATIO 5.0F  // bones that differ by less are another build; by more, another unit
#define POWER_SLACK 0.3F // a ratio this near a power of ten is that power, times a build

typedef struct transfer {
    const mu_model *source;
    mu_model *target;
    mu_arena scratch;
    mu_pose source_rest;
    mu_pose target_rest;
    int32_t *matches; // a node of the target for each of the source's
    bool *animated;   // for each of the source's nodes
    float unit;       // the target's bone lengths over the source's
} transfer;

// A small difference is the rig's proportions, and leaves the keys as they are.
static float find_unit(const transfer *work, float *ratios) {
    size_t count = 0;
    for (size_t i = 0; i < work->source->nodes.count; i++) {
        if (work->matches[i] != MU_NONE && work->animated[i]) {
            float ratio = mu_length(work->target->nodes.items[work->matches[i]].rest.translation) /
                          mu_length(work->source->nodes.items[i].rest.translation);
            ratios[count] = ratio;
            count += isfinite(ratio) && ratio > 0;
        }
    }
    qsort(ratios, count, sizeof *ratios, mu_compare_floats);
    float median = count >= FEWEST_BONES ? ratios[count / 2] : 1;
    if (median > 1 / UNIT_RATIO && median < UNIT_RATIO) {
        return 1;
    }
    float power = powf(10, roundf(log10f(median)));
    return fabsf(median / power - 1) < POWER_SLACK ? power : median;
}

static bool is_topmost(const transfer *work, int32_t node) {
    const mu_node *nodes = work->source->nodes.items;
    for (node = nodes[node].parent; node != MU_NONE; node = nodes[node].parent) {
        if (work->animated[node] && work->matches[node] != MU_NONE) {
            return false;
        }
    }
    return true;
}

static mu_quat parent_rotation(const mu_pose *rest, int32_t node) {
    int32_t parent = rest->model->nodes.items[node].parent;
    return parent == MU_NONE ? mu_quat_identity() : mu_matrix_decompose(&rest->worlds[parent]).rotation;
}

// Takes a topmost node's keys from its parent's frame in the source to that in the target. The turn
// applies only if it brings the rest poses closer: otherwise the artist turned the whole model.
static mu_transform change_of_frame(const transfer *work, int32_t node) {
    mu_transform change = mu_transform_identity();
    if (!is_topmost(work, node)) {
        return change;
    }
    const mu_transform *from = &work->source->nodes.items[node].rest;
    const mu_transform *to = &work->target->nodes.items[work->matches[node]].rest;
    mu_quat turn =
        mu_quat_multiply(mu_quat_conjugate(parent_rotation(&work->target_rest, work->matches[node])),
                         parent_rotation(&work->source_rest, node));
    float closeness = fabsf(mu_quat_dot(mu_quat_multiply(turn, from->rotation), to->rotation));
    if (closeness > fabsf(mu_quat_dot(from->rotation, to->rotation))) {
        change.rotation = turn;
    }
    float growth = mu_length(to->scale) / mu_length(from->scale);
    if (work->unit != 1 && isfinite(growth) && growth > 0) {
        change.scale = mu_v3(growth, growth, growth);
    }
    return change;
}

// Each change is linear, so it serves cubic tangents too.
static float *convert_keys(transfer *work, const mu_channel *channel) {
    float *values = MU_COPY(&work->target->arena, float, channel->values,
                            mu_channel_value_count(channel) * channel->width);
    mu_transform change = change_of_frame(work, channel->node);
    for (size_t i = 0; values && i < mu_channel_value_count(channel); i++) {
        float *v = values + i * channel->width;
        if (channel->target == MU_ROTATION) {
            mu_quat turned = mu_quat_multiply(change.rotation, (mu_quat){v[0], v[1], v[2], v[3]});
            memcpy(v, &turned, sizeof turned);
            continue;
        }
        mu_vec3 vector = mu_scale(mu_v3(v[0], v[1], v[2]), change.scale.x);
        if (channel->target == MU_TRANSLATION) {
            vector = mu_scale(mu_quat_rotate(change.rotation, vector), work->unit);
        }
        memcpy(v, &vector, sizeof vector);
    }
    return values;
}

static const mu_mesh *mesh_on(const mu_model *model, int32_t node) {
    const mu_part_list *parts = &model->levels[0].parts;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].node == node) {
            return &model->meshes.items[parts->items[i].mesh];
        }
    }
    return NULL;
}

// By name; nameless morphs go by their index.
static int32_t find_morph(const mu_mesh *mesh, const char *name, uint32_t index) {
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        if (strcmp(mesh->morph_names[i], name) == 0 && (name[0] || i == index)) {
            return (int32_t)i;
        }
    }
    return MU_NONE;
}

// Morphs that the source lacks stay at rest. No values if there is nothing to animate.
static void convert_morph_keys(transfer *work, const mu_channel *channel, mu_channel *copy) {
    const mu_mesh *from = mesh_on(work->source, channel->node);
    const mu_mesh *to = mesh_on(work->target, copy->node);
    copy->values = NULL;
    if (!from || !to || to->morph_count == 0 || from->morph_count != channel->width) {
        return;
    }
    copy->width = to->morph_count;
    copy->values = MU_NEW(&work->target->arena, float, mu_channel_value_count(channel) * copy->width);
    for (uint32_t morph = 0; copy->values && morph < copy->width; morph++) {
        int32_t column = find_morph(from, to->morph_names[morph], morph);
        for (size_t i = 0; i < mu_channel_value_count(channel); i++) {
            bool is_tangent = channel->interpolation == MU_CUBIC && i % 3 != 1;
            float at_rest = is_tangent ? 0 : to->morph_weights[morph];
            copy->values[i * copy->width + morph] =
                column == MU_NONE ? at_rest : channel->values[i * channel->width + column];
        }
    }
}

static void transfer_clip(transfer *work, const mu_clip *clip) {
    mu_arena *arena = &work->target->arena;
    mu_clip copy = {.name = mu_arena_string(arena, clip->name),
                    .channels = MU_NEW(arena, mu_channel, clip->channel_count)};
    for (uint32_t i = 0; !arena->failed && i < clip->channel_count; i++) {
        const mu_channel *from = &clip->channels[i];
        mu_channel channel = *from;
        channel.node = work->matches[from->node];
        if (channel.node == MU_NONE) {
            continue;
        }
        channel.times = MU_COPY(arena, float, from->times, from->key_count);
        channel.passthrough = mu_arena_string(arena, from->passthrough);
        if (channel.target == MU_MORPH_WEIGHTS) {
            convert_morph_keys(work, from, &channel);
        } else {
            channel.values = convert_keys(work, from);
        }
        if (channel.times && channel.values) {
            copy.channels[copy.channel_count++] = channel;
        }
    }
    if (copy.channel_count > 0) {
        mu_clip_update_range(&copy);
        MU_LIST_PUSH(arena, &work->target->clips, copy);
    }
}

static void warn_of_unmatched(muster_job *job, transfer *work) {
    enum {
        MOST_NAMED = 8
    };
    mu_buffer names = mu_buffer_make(&work->scratch);
    size_t count = 0;
    for (size_t i = 0; i < work->source->nodes.count; i++) {
        if (work->animated[i] && work->matches[i] == MU_NONE && ++count <= MOST_NAMED) {
            mu_buffer_text(&names, count > 1 ? ", '" : "'");
            mu_buffer_text(&names, work->source->nodes.items[i].name);
            mu_buffer_text(&names, "'");
        }
    }
    if (names.data) {
        mu_warn(job, "%s: nothing in %s matches %zu of its animated bones, whose motion is left out: %s%s",
                work->source->path, work->target->path, count, names.data, count > MOST_NAMED ? ", ..." : "");
    }
}

static bool prepare(transfer *work) {
    const mu_model *source = work->source;
    work->matches = mu_match_nodes(&work->scratch, source, work->target);
    work->animated = MU_NEW(&work->scratch, bool, source->nodes.count);
    float *ratios = MU_NEW(&work->scratch, float, source->nodes.count);
    if (work->scratch.failed || !mu_pose_init(&work->source_rest, &work->scratch, source) ||
        !mu_pose_init(&work->target_rest, &work->scratch, work->target)) {
        return false;
    }
    for (size_t i = 0; i < source->clips.count; i++) {
        for (uint32_t j = 0; j < source->clips.items[i].channel_count; j++) {
            work->animated[source->clips.items[i].channels[j].node] = true;
        }
    }
    work->unit = find_unit(work, ratios);
    return true;
}

bool mu_transfer_clips(muster_job *job, const mu_model *source, mu_model *model) {
    transfer work = {.source = source, .target = model, .scratch = mu_job_arena(job)};
    size_t before = model->clips.count;
    bool prepared = prepare(&work);
    for (size_t i = 0; prepared && i < source->clips.count; i++) {
        transfer_clip(&work, &source->clips.items[i]);
    }
    if (prepared && model->clips.count > before) {
        warn_of_unmatched(job, &work);
    }
    bool ok = mu_job_check(job, &work.scratch) && mu_job_check(job, &model->arena);
    mu_arena_clear(&work.scratch);
    return ok;
}
