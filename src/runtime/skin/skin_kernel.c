// Linear blend skinning, after morphs. With bone matrices B_i and weights w_i, and morph deltas d_j:
//
//     M = sum w_i B_i        position = M (p + sum m_j d_j)
//
// Normals and tangents take M's linear part, as in a vertex shader, and not its inverse transpose.
#include "base/simd/interleave.h"
#include "runtime/skin/skinner.h"

#include <string.h>

// A matrix for each of eight vertices, by columns.
typedef struct matrices {
    mu_v8 x, y, z, translation;
} matrices;

// Where the block being skinned starts in each of the skinner's lists.
typedef struct cursor {
    size_t block;
    const uint16_t *entries;
    const mu_skin_lanes *weights;
    size_t delta;
} cursor;

MU_INLINE mu_v8 splat_column(const muster_matrix *bone, int column) {
    return mu_v8_splat(bone->m[0][column], bone->m[1][column], bone->m[2][column]);
}

MU_INLINE matrices splat_matrix(const muster_matrix *bone) {
    return (matrices){splat_column(bone, 0), splat_column(bone, 1), splat_column(bone, 2),
                      splat_column(bone, 3)};
}

MU_INLINE matrices blend_bones(const muster_matrix *palette, uint32_t count, cursor *at) {
    matrices sum = splat_matrix(&palette[*at->entries++]);
    if (count == 1) {
        return sum;
    }
    mu_f8 weight = mu_f8_load(at->weights++->values);
    sum.x = mu_v8_scale(sum.x, weight);
    sum.y = mu_v8_scale(sum.y, weight);
    sum.z = mu_v8_scale(sum.z, weight);
    sum.translation = mu_v8_scale(sum.translation, weight);
    for (uint32_t i = 1; i < count; i++) {
        const muster_matrix *bone = &palette[*at->entries++];
        weight = mu_f8_load(at->weights++->values);
        sum.x = mu_v8_add_scaled(sum.x, splat_column(bone, 0), weight);
        sum.y = mu_v8_add_scaled(sum.y, splat_column(bone, 1), weight);
        sum.z = mu_v8_add_scaled(sum.z, splat_column(bone, 2), weight);
        sum.translation = mu_v8_add_scaled(sum.translation, splat_column(bone, 3), weight);
    }
    return sum;
}

MU_INLINE mu_v8 load_morphed(const muster_skinner *skinner, const float *morph_weights, const cursor *at,
                             mu_skin_attribute attribute) {
    mu_v8 value = mu_v8_load(skinner->vectors[attribute][at->block].xyz[0]);
    const mu_skin_vectors *deltas = skinner->deltas[attribute];
    if (!morph_weights || !deltas) {
        return value;
    }
    for (size_t i = at->delta; i < at->delta + skinner->blocks[at->block].delta_count; i++) {
        float weight = morph_weights[skinner->delta_morphs[i]];
        if (weight != 0) {
            value = mu_v8_add_scaled(value, mu_v8_load(deltas[i].xyz[0]), mu_f8_splat(weight));
        }
    }
    return value;
}

MU_INLINE mu_v8 transform_point(const matrices *by, mu_v8 point) {
    mu_v8 sum = mu_v8_add_scaled(by->translation, by->x, point.x);
    sum = mu_v8_add_scaled(sum, by->y, point.y);
    return mu_v8_add_scaled(sum, by->z, point.z);
}

MU_INLINE mu_v8 transform_direction(const matrices *by, mu_v8 direction, bool normalizes) {
    mu_v8 sum = mu_v8_scale(by->x, direction.x);
    sum = mu_v8_add_scaled(sum, by->y, direction.y);
    sum = mu_v8_add_scaled(sum, by->z, direction.z);
    return normalizes ? mu_v8_normalize(sum) : sum;
}

// What a loop over blocks does. Where these are constants, the compiler leaves their tests out.
typedef struct variant {
    bool positions, normals, tangents, morphs;
} variant;

MU_INLINE void skin_blocks_with(variant needs, const muster_skinner *shared, const mu_skin_call *given,
                                cursor *position, size_t count) {
    // Copies, which the compiler knows that no output overlaps.
    const muster_skinner skinner = *shared;
    const mu_skin_call call = *given;
    const float *morph_weights = needs.morphs ? call.morph_weights : NULL;
    cursor at = *position;
    for (size_t first = 0; first < count * MU_SKIN_BLOCK; first += MU_SKIN_BLOCK) {
        matrices blend = blend_bones(call.palette, skinner.blocks[at.block].bone_count, &at);
        if (needs.positions) {
            mu_v8 point = load_morphed(&skinner, morph_weights, &at, MU_SKIN_POSITIONS);
            mu_interleave3(call.outputs[MU_SKIN_POSITIONS] + 3 * first, transform_point(&blend, point));
        }
        if (needs.normals) {
            mu_v8 normal = load_morphed(&skinner, morph_weights, &at, MU_SKIN_NORMALS);
            mu_interleave3(call.outputs[MU_SKIN_NORMALS] + 3 * first,
                           transform_direction(&blend, normal, skinner.normalizes));
        }
        if (needs.tangents) {
            mu_v8 tangent = load_morphed(&skinner, morph_weights, &at, MU_SKIN_TANGENTS);
            mu_interleave4(call.outputs[MU_SKIN_TANGENTS] + 4 * first,
                           transform_direction(&blend, tangent, skinner.normalizes),
                           mu_f8_load(skinner.handedness[at.block].values));
        }
        at.delta += needs.morphs ? skinner.blocks[at.block].delta_count : 0;
        at.block++;
    }
    *position = at;
}

// Writes whole blocks one after another, from the start of each output that is not NULL.
static void skin_blocks(const muster_skinner *skinner, const mu_skin_call *call, cursor *at, size_t count) {
    variant needs = {
        .positions = call->outputs[MU_SKIN_POSITIONS] != NULL,
        .normals = call->outputs[MU_SKIN_NORMALS] != NULL,
        .tangents = call->outputs[MU_SKIN_TANGENTS] != NULL,
        .morphs = call->morph_weights && skinner->deltas[MU_SKIN_POSITIONS],
    };
    if (needs.positions && needs.normals && !needs.morphs) {
        skin_blocks_with((variant){true, true, needs.tangents, false}, skinner, call, at, count);
    } else {
        skin_blocks_with(needs, skinner, call, at, count);
    }
}

// The outputs have no room for the spare lanes of a last block that is not full.
static void skin_remainder(const muster_skinner *skinner, const mu_skin_call *call, cursor *at) {
    float stages[MU_SKIN_ATTRIBUTES][4 * MU_SKIN_BLOCK];
    size_t first = at->block * MU_SKIN_BLOCK;
    mu_skin_call onto_stack = *call;
    for (int attribute = 0; attribute < MU_SKIN_ATTRIBUTES; attribute++) {
        onto_stack.outputs[attribute] = call->outputs[attribute] ? stages[attribute] : NULL;
    }
    skin_blocks(skinner, &onto_stack, at, 1);
    for (int attribute = 0; attribute < MU_SKIN_ATTRIBUTES; attribute++) {
        size_t width = attribute == MU_SKIN_TANGENTS ? 4 : 3;
        if (call->outputs[attribute]) {
            memcpy(call->outputs[attribute] + width * first, stages[attribute],
                   width * (skinner->vertex_count - first) * sizeof(float));
        }
    }
}

void MU_KERNEL(mu_skin_blocks)(const muster_skinner *skinner, const mu_skin_call *call) {
    cursor at = {0, skinner->entries.items, skinner->weights.items, 0};
    skin_blocks(skinner, call, &at, skinner->vertex_count / MU_SKIN_BLOCK);
    if (at.block < skinner->block_count) {
        skin_remainder(skinner, call, &at);
    }
}
