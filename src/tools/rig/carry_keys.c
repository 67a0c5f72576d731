// With G the match's space and A a bone's axes, the target's world matrix is G S A for the source's S. Where
// the two bones have matching parents, their local transforms are then related by constants,
//     target = before * source * A,   before = inverse(A of the parent),
// which are linear in the keys, so these keep their times and their interpolation. A bone that hangs
// elsewhere, or under one that moves and has no match, is sampled instead.
#include "tools/rig/carry_keys.h"

#include "tools/rig/rotation.h"

#include <string.h>

#define SIMILAR 1e-3F // between a matrix and its rotation times a scale, relative to that scale

typedef struct conversion {
    mu_transform before;
    mu_transform after;
    mu_matrix swap; // of the scale's axes
} conversion;

struct mu_key_carrier {
    const mu_rig_match *match;
    int32_t *targets; // the match's pairs, less those that carry no motion
    int32_t *sources;
    conversion *conversions; // per target node
    bool *sampled;           // per target node
    mu_matrix *wanted;       // per target node with a match: its world matrix in this frame
    mu_pose source_pose;
    mu_pose target_pose;
};

// False if the matrix shears, stretches or mirrors.
static bool as_similarity(const mu_matrix *matrix, mu_transform *similarity) {
    *similarity = mu_matrix_decompose(matrix);
    float scale = (similarity->scale.x + similarity->scale.y + similarity->scale.z) / 3;
    similarity->scale = mu_v3(scale, scale, scale);
    mu_matrix remade = mu_matrix_from_transform(similarity);
    return scale > 0 && mu_matrix_near(matrix, &remade, SIMILAR * scale);
}

// The rest transforms of the nodes between a node and its ancestor. False if one of them moves.
static bool transform_between(const mu_rig *rig, int32_t ancestor, int32_t node, mu_matrix *product) {
    bool is_still = true;
    *product = mu_matrix_identity();
    for (node = mu_rig_parent(rig, node); node != ancestor; node = mu_rig_parent(rig, node)) {
        mu_matrix local = mu_matrix_from_transform(&rig->model->nodes.items[node].rest);
        *product = mu_matrix_multiply(&local, product);
        is_still &= !rig->nodes[node].moves;
    }
    return is_still;
}

static mu_vec3 place_under(const mu_matrix *above, const mu_matrix *world) {
    mu_matrix local = mu_matrix_relative(above, world);
    return mu_matrix_column(&local, 3);
}

static mu_vec3 local_translation(const mu_rig *rig, const mu_matrix *pose, int32_t node) {
    mu_matrix parent = mu_world_or_identity(pose, mu_rig_parent(rig, node));
    return place_under(&parent, &pose[node]);
}

// The target keeps its own bones' lengths. A joint that slides, as the hips do, slides from its own place,
// if the poses show where that is.
static bool keeps_own_place(const mu_rig_match *match, int32_t source, bool is_top) {
    bool slides = is_top || match->source.nodes[source].translates;
    return !match->same_pose && (slides ? match->known_pose && !match->same_proportions
                                        : match->known_pose || !match->same_proportions);
}

static bool find_conversion(const mu_key_carrier *carrier, int32_t target, conversion *found) {
    const mu_rig_match *match = carrier->match;
    int32_t source = carrier->sources[target];
    int32_t source_above = mu_rig_linked_ancestor(&match->source, carrier->targets, source);
    int32_t target_above = mu_rig_linked_ancestor(&match->target, carrier->sources, target);
    mu_matrix from;
    mu_matrix to;
    (void)transform_between(&match->target, target_above, target, &to);
    if (!transform_between(&match->source, source_above, source, &from) ||
        source_above != (target_above == MU_NONE ? MU_NONE : carrier->sources[target_above])) {
        return false;
    }
    from = target_above == MU_NONE ? mu_matrix_multiply(&match->space, &from)
                                   : mu_matrix_relative(&match->axes[target_above], &from);
    mu_matrix before = mu_matrix_relative(&to, &from);
    found->swap = mu_nearest_axis_swap(&match->axes[target]);
    if (!as_similarity(&before, &found->before) || !as_similarity(&match->axes[target], &found->after)) {
        return false;
    }
    if (keeps_own_place(match, source, target_above == MU_NONE)) {
        mu_vec3 place = local_translation(&match->source, match->source_pose, source);
        found->before.translation = mu_sub(local_translation(&match->target, match->target_pose, target),
                                           mu_matrix_vector(&before, place));
    }
    return true;
}

mu_key_carrier *mu_key_carrier_create(mu_arena *arena, const mu_rig_match *match) {
    mu_key_carrier *carrier = MU_NEW(arena, mu_key_carrier, 1);
    if (!carrier) {
        return NULL;
    }
    int32_t count = match->target.count;
    *carrier = (mu_key_carrier){.match = match,
                                mu_arena_unset_indices(arena, match->source.count),
                                mu_arena_unset_indices(arena, count),
                                MU_NEW(arena, conversion, count),
                                MU_NEW(arena, bool, count),
                                MU_NEW(arena, mu_matrix, count)};
    if (!mu_pose_init(&carrier->source_pose, arena, match->source.model) ||
        !mu_pose_init(&carrier->target_pose, arena, match->target.model)) {
        return NULL;
    }
    for (int32_t rank = 0; rank < count; rank++) {
        int32_t target = match->target.rest.order[rank];
        int32_t source = match->sources[target];
        if (source != MU_NONE && (match->target.nodes[target].is_bone || match->source.nodes[source].moves)) {
            carrier->sources[target] = source;
            carrier->targets[source] = target;
        }
    }
    for (int32_t target = 0; target < count; target++) {
        carrier->sampled[target] = carrier->sources[target] != MU_NONE &&
                                   !find_conversion(carrier, target, &carrier->conversions[target]);
    }
    return carrier;
}

// Converts a key's value, or with no offset its tangent, in place.
static void convert_value(const conversion *change, mu_target target, bool is_tangent, float *v) {
    if (target == MU_ROTATION) {
        mu_quat q = mu_quat_multiply(change->before.rotation, (mu_quat){v[0], v[1], v[2], v[3]});
        q = mu_quat_multiply(q, change->after.rotation);
        memcpy(v, &q, sizeof q);
        return;
    }
    mu_vec3 vector = mu_scale(mu_v3(v[0], v[1], v[2]), change->before.scale.x);
    if (target == MU_TRANSLATION) {
        vector = mu_add_scaled(mu_quat_rotate(change->before.rotation, vector), change->before.translation,
                               is_tangent ? 0.0F : 1.0F);
        memcpy(v, &vector, sizeof vector);
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        mu_vec3 picked = mu_matrix_column(&change->swap, axis);
        v[axis] =
            change->after.scale.x * mu_dot(vector, mu_v3(fabsf(picked.x), fabsf(picked.y), fabsf(picked.z)));
    }
}

static void convert_channel(const conversion *change, mu_channel channel, mu_arena *arena,
                            mu_channel_list *channels) {
    size_t count = mu_channel_value_count(&channel);
    channel.times = MU_COPY(arena, float, channel.times, channel.key_count);
    channel.values = MU_COPY(arena, float, channel.values, count *channel.width);
    channel.passthrough = mu_arena_string(arena, channel.passthrough);
    for (size_t i = 0; channel.values && i < count; i++) {
        convert_value(change, channel.target, channel.interpolation == MU_CUBIC && i % 3 != 1,
                      channel.values + i * channel.width);
    }
    (void)MU_LIST_PUSH(arena, channels, channel);
}

// What has no keys is held as the clip's own file has it, which need not be as the target rests.
static void hold_unkeyed(const mu_key_carrier *carrier, const mu_clip *clip, const uint8_t *keyed,
                         mu_arena *arena, mu_channel_list *channels) {
    const mu_rig_match *match = carrier->match;
    for (int32_t node = 0; node < match->target.count; node++) {
        if (carrier->sources[node] == MU_NONE || carrier->sampled[node]) {
            continue;
        }
        mu_transform local = match->source.model->nodes.items[carrier->sources[node]].rest;
        float *values[] = {&local.translation.x, &local.rotation.x, &local.scale.x};
        for (mu_target target = MU_TRANSLATION; target <= MU_SCALE; target++) {
            if (!(keyed[node] >> target & 1)) {
                convert_value(&carrier->conversions[node], target, false, values[target]);
                mu_hold_transform(arena, match->target.model, (mu_channel){.node = node, .target = target},
                                  &local, clip, channels);
            }
        }
    }
}

// A target node's match in the target's space and axes, in one of the source's poses.
static mu_matrix matched_world(const mu_key_carrier *carrier, const mu_matrix *source_worlds, int32_t node) {
    mu_matrix moved = mu_matrix_multiply(&carrier->match->space, &source_worlds[carrier->sources[node]]);
    return mu_matrix_multiply(&moved, &carrier->match->axes[node]);
}

// Goes down the source's hierarchy with the target's own lengths, so that a hand that hangs on the root still
// ends its arm.
static void find_wanted(mu_key_carrier *carrier) {
    const mu_rig_match *match = carrier->match;
    for (int32_t rank = 0; rank < match->source.count; rank++) {
        int32_t source = match->source.rest.order[rank];
        int32_t node = carrier->targets[source];
        if (node == MU_NONE) {
            continue;
        }
        int32_t above = mu_rig_linked_ancestor(&match->source, carrier->targets, source);
        above = above == MU_NONE ? MU_NONE : carrier->targets[above];
        const mu_matrix *poses[] = {carrier->source_pose.worlds, match->source_pose};
        mu_vec3 places[2];
        for (int i = 0; i < 2; i++) {
            mu_matrix parent =
                above == MU_NONE ? mu_matrix_identity() : matched_world(carrier, poses[i], above);
            mu_matrix world = matched_world(carrier, poses[i], node);
            places[i] = place_under(&parent, &world);
        }
        if (keeps_own_place(match, source, above == MU_NONE)) {
            mu_matrix parent = mu_world_or_identity(match->target_pose, above);
            places[0] = mu_add(places[0], mu_sub(place_under(&parent, &match->target_pose[node]), places[1]));
        }
        mu_matrix parent = mu_world_or_identity(carrier->wanted, above);
        mu_matrix world = matched_world(carrier, poses[0], node);
        carrier->wanted[node] =
            mu_matrix_turned(&world, mu_quat_identity(), mu_matrix_point(&parent, places[0]));
    }
}

static void follow_source(mu_key_carrier *carrier) {
    const mu_rig_match *match = carrier->match;
    mu_pose *pose = &carrier->target_pose;
    for (int32_t rank = 0; rank < match->target.count; rank++) {
        int32_t node = pose->order[rank];
        mu_matrix parent = mu_world_or_identity(pose->worlds, mu_rig_parent(&match->target, node));
        if (carrier->sources[node] == MU_NONE) {
            mu_matrix local = mu_matrix_from_transform(&pose->locals[node]);
            pose->worlds[node] = mu_matrix_multiply(&parent, &local);
            continue;
        }
        pose->worlds[node] = carrier->wanted[node];
        mu_matrix local = mu_matrix_relative(&parent, &pose->worlds[node]);
        pose->locals[node] = mu_matrix_decompose(&local);
    }
}

bool mu_carry_keys(muster_job *job, mu_key_carrier *carrier, int32_t clip_index, mu_arena *arena,
                   mu_channel_list *channels) {
    const mu_rig_match *match = carrier->match;
    const mu_clip *clip = &match->source.model->clips.items[clip_index];
    mu_arena scratch = mu_job_arena(job);
    uint8_t *keyed = MU_NEW(&scratch, uint8_t, match->target.count); // a bit per mu_target
    mu_recorder recorder;
    bool ok = mu_recorder_init(job, &scratch, match->source.model, clip, match->target.model,
                               carrier->sampled, &recorder);
    for (uint32_t i = 0; ok && i < clip->channel_count; i++) {
        mu_channel channel = clip->channels[i];
        channel.node = carrier->targets[channel.node];
        if (channel.node != MU_NONE && channel.target != MU_MORPH_WEIGHTS &&
            !carrier->sampled[channel.node]) {
            keyed[channel.node] |= 1U << channel.target;
            convert_channel(&carrier->conversions[channel.node], channel, arena, channels);
        }
    }
    for (uint32_t frame = 0; ok && frame < recorder.frame_count; frame++) {
        mu_pose_sample(&carrier->source_pose, mu_recorder_moment(&recorder, clip_index, frame));
        find_wanted(carrier);
        follow_source(carrier);
        mu_recorder_store(&recorder, frame, carrier->target_pose.locals);
    }
    if (ok) {
        hold_unkeyed(carrier, clip, keyed, arena, channels);
        mu_recorder_finish(&recorder, arena, channels);
    }
    mu_arena_clear(&scratch);
    return ok;
}
