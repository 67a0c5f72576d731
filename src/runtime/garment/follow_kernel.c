// Moves a garment with its body, eight vertices at a time. Body vertices are blended as they lie in
// memory and transposed afterwards, so a further slot costs only its loads.
#include "base/simd/interleave.h"
#include "runtime/garment/binding.h"

#include <string.h>

typedef struct body_arrays {
    const char *positions;
    const char *normals;
    size_t stride;
} body_arrays;

typedef struct frames {
    mu_v8 origin; // times MU_BINDING_WEIGHT_SUM
    mu_v8 x, y, z;
} frames;

typedef const uint16_t slot_vertices[MU_BINDING_BLOCK];

MU_INLINE mu_v8 to_lanes(mu_f8 quads[4]) {
    mu_quads_transpose(&quads[0], &quads[1], &quads[2], &quads[3]);
    return (mu_v8){quads[0], quads[1], quads[2]};
}

// Weighted sums over the slots, as quads.
typedef struct sums {
    mu_f8 positions[4];
    mu_f8 normals[4];
} sums;

// Also gives the slot's own positions.
MU_INLINE void add_slot(sums *sum, const body_arrays *body, const uint16_t *vertices, const uint8_t *weights,
                        bool flat, bool first, mu_f8 positions[4]) {
    mu_f8 spread[4];
    mu_quads_spread(mu_f8_from_uint8(weights), spread);
    for (int i = 0; i < 4; i++) {
        size_t low = vertices[i] * body->stride;
        size_t high = vertices[i + 4] * body->stride;
        positions[i] = mu_quads_load(body->positions + low, body->positions + high);
        sum->positions[i] = first ? mu_f8_mul(positions[i], spread[i])
                                  : mu_f8_madd(positions[i], spread[i], sum->positions[i]);
        if (!flat) {
            mu_f8 normals = mu_quads_load(body->normals + low, body->normals + high);
            sum->normals[i] =
                first ? mu_f8_mul(normals, spread[i]) : mu_f8_madd(normals, spread[i], sum->normals[i]);
        }
    }
}

MU_INLINE mu_v8 edge(const mu_f8 from[4], mu_f8 to[4]) {
    for (int i = 0; i < 4; i++) {
        to[i] = mu_f8_sub(to[i], from[i]);
    }
    return to_lanes(to);
}

// X is left as the line between the first two slots, and Z is not yet of unit length.
MU_INLINE void gather_frames(const mu_binding_block *block, slot_vertices *vertices, body_arrays body,
                             bool flat, frames *found) {
    sums sum;
    mu_f8 first[4];
    mu_f8 other[4];
    add_slot(&sum, &body, vertices[0], block->weights[0], flat, true, first);
    add_slot(&sum, &body, vertices[1], block->weights[1], flat, false, other);
    found->x = edge(first, other);
    add_slot(&sum, &body, vertices[2], block->weights[2], flat, false, other);
    if (flat) {
        found->z = mu_v8_cross(found->x, edge(first, other));
    }
    for (uint32_t slot = 3; slot < block->slot_count; slot++) {
        add_slot(&sum, &body, vertices[slot], block->weights[slot], flat, false, other);
    }
    found->origin = to_lanes(sum.positions);
    if (!flat) {
        found->z = to_lanes(sum.normals);
    }
}

MU_INLINE void orthonormalize(frames *found) {
    found->y = mu_v8_normalize(mu_v8_cross(found->z, found->x));
    found->z = mu_v8_normalize(found->z);
    found->x = mu_v8_cross(found->y, found->z);
}

// A block's body vertices, copied out where they cannot be read in place.
typedef struct staging {
    float positions[MU_BINDING_SLOTS * MU_BINDING_BLOCK][4];
    float normals[MU_BINDING_SLOTS * MU_BINDING_BLOCK][4];
    uint16_t vertices[MU_BINDING_SLOTS][MU_BINDING_BLOCK];
} staging;

static body_arrays copy_vertices(const mu_binding *binding, const mu_binding_block *block, body_arrays body,
                                 staging *copy) {
    memset(copy, 0, sizeof *copy);
    for (uint32_t slot = 0; slot < block->slot_count; slot++) {
        for (uint32_t lane = 0; lane < MU_BINDING_BLOCK; lane++) {
            uint32_t vertex = mu_binding_vertex(binding, block, slot, lane);
            uint32_t index = slot * MU_BINDING_BLOCK + lane;
            copy->vertices[slot][lane] = (uint16_t)index;
            memcpy(copy->positions[index], body.positions + vertex * body.stride, sizeof(mu_vec3));
            if (!binding->flat) {
                memcpy(copy->normals[index], body.normals + vertex * body.stride, sizeof(mu_vec3));
            }
        }
    }
    return (body_arrays){(const char *)copy->positions, (const char *)copy->normals,
                         sizeof copy->positions[0]};
}

MU_INLINE mu_v8 rotate_by_frame(const frames *at, mu_v8 local) {
    return mu_v8_add_scaled(mu_v8_add_scaled(mu_v8_scale(at->x, local.x), at->y, local.y), at->z, local.z);
}

MU_INLINE mu_v8 load_direction(const int8_t parts[3][MU_BINDING_BLOCK]) {
    mu_v8 whole = {mu_f8_from_int8(parts[0]), mu_f8_from_int8(parts[1]), mu_f8_from_int8(parts[2])};
    return mu_v8_scale(whole, mu_f8_splat(1.0F / MU_BINDING_UNIT));
}

MU_INLINE mu_v8 load_offset(const mu_binding_block *block) {
    mu_v8 whole = {mu_f8_from_int16(block->offsets[0]), mu_f8_from_int16(block->offsets[1]),
                   mu_f8_from_int16(block->offsets[2])};
    return mu_v8_scale(whole, mu_f8_splat(block->offset_unit));
}

MU_INLINE mu_f8 load_handedness(const mu_binding_block *block) {
    // Each run of four signs, by the bits that give it.
    static const float signs[16][4] = {
        {1, 1, 1, 1},   {-1, 1, 1, 1},   {1, -1, 1, 1},   {-1, -1, 1, 1},   {1, 1, -1, 1},  {-1, 1, -1, 1},
        {1, -1, -1, 1}, {-1, -1, -1, 1}, {1, 1, 1, -1},   {-1, 1, 1, -1},   {1, -1, 1, -1}, {-1, -1, 1, -1},
        {1, 1, -1, -1}, {-1, 1, -1, -1}, {1, -1, -1, -1}, {-1, -1, -1, -1},
    };
    return mu_quads_load(signs[block->left_handed & 15], signs[block->left_handed >> 4]);
}

MU_INLINE void add_morphs(const mu_follow *pass, uint32_t block, mu_v8 *offset, mu_v8 *normal) {
    const mu_binding *binding = pass->binding;
    for (size_t morph = 0; morph < binding->morph_count; morph++) {
        if (pass->morph_weights[morph] != 0) {
            const mu_binding_morph *change =
                &binding->morphs[morph * mu_binding_block_count(binding) + block];
            mu_f8 weight = mu_f8_splat(pass->morph_weights[morph]);
            *offset = mu_v8_add_scaled(*offset, mu_v8_load((const float *)change->offsets), weight);
            *normal = mu_v8_add_scaled(*normal, mu_v8_load((const float *)change->normals), weight);
        }
    }
    *normal = mu_v8_normalize(*normal);
}

// These two write `count` vertices, and touch nothing after them.
MU_INLINE void store3(mu_vec3 *to, mu_v8 values, uint32_t count) {
    float whole[3 * MU_BINDING_BLOCK];
    mu_interleave3(count == MU_BINDING_BLOCK ? (float *)to : whole, values);
    if (count < MU_BINDING_BLOCK) {
        memcpy(to, whole, count * sizeof *to);
    }
}

MU_INLINE void store4(float *to, mu_v8 values, mu_f8 fourth, uint32_t count) {
    float whole[4 * MU_BINDING_BLOCK];
    mu_interleave4(count == MU_BINDING_BLOCK ? to : whole, values, fourth);
    if (count < MU_BINDING_BLOCK) {
        memcpy(to, whole, 4 * sizeof *to * count);
    }
}

MU_INLINE void write_block(const mu_follow *pass, uint32_t index, const frames *at) {
    const mu_binding_block *block = &pass->binding->blocks[index];
    size_t first = (size_t)index * MU_BINDING_BLOCK;
    uint32_t count = (uint32_t)MU_MIN(pass->binding->vertex_count - first, MU_BINDING_BLOCK);
    mu_v8 offset = load_offset(block);
    mu_v8 normal = load_direction(block->normals);
    if (pass->morph_weights) {
        add_morphs(pass, index, &offset, &normal);
    }
    store3(
        pass->positions + first,
        mu_v8_add_scaled(rotate_by_frame(at, offset), at->origin, mu_f8_splat(1.0F / MU_BINDING_WEIGHT_SUM)),
        count);
    if (pass->normals) {
        store3(pass->normals + first, rotate_by_frame(at, normal), count);
    }
    if (pass->tangents) {
        store4(pass->tangents + 4 * first, rotate_by_frame(at, load_direction(block->tangents)),
               load_handedness(block), count);
    }
}

// Each case is a function of its own, so that it is compiled with its constants and its own registers.
typedef void gatherer(const mu_binding_block *block, slot_vertices *vertices, const body_arrays *body,
                      frames *found);

static void gather_flat(const mu_binding_block *block, slot_vertices *vertices, const body_arrays *body,
                        frames *found) {
    gather_frames(block, vertices, *body, true, found);
}

static void gather_strided(const mu_binding_block *block, slot_vertices *vertices, const body_arrays *body,
                           frames *found) {
    gather_frames(block, vertices, *body, false, found);
}

static void gather_packed(const mu_binding_block *block, slot_vertices *vertices, const body_arrays *body,
                          frames *found) {
    gather_frames(block, vertices, (body_arrays){body->positions, body->normals, sizeof(mu_vec3)}, false,
                  found);
}

static gatherer *choose_gatherer(const mu_binding *binding, size_t stride) {
    if (binding->flat) {
        return gather_flat;
    }
    return stride == sizeof(mu_vec3) ? gather_packed : gather_strided;
}

static void gather_staged(const mu_binding *binding, const mu_binding_block *block, const body_arrays *body,
                          frames *found) {
    staging copy;
    body_arrays staged = copy_vertices(binding, block, *body, &copy);
    choose_gatherer(binding, staged.stride)(block, ((const staging *)&copy)->vertices, &staged, found);
}

// Each step runs over several blocks before the next, which hides the wait for loads and square roots.
void MU_KERNEL(mu_follow_blocks)(const mu_follow *given, uint32_t first_block, uint32_t end_block) {
    enum {
        BATCH = 8
    }; // blocks: their frames fit the first-level cache
    // Copies, which the stores cannot alias.
    const mu_binding binding = *given->binding;
    mu_follow pass = *given;
    pass.binding = &binding;
    body_arrays body = {pass.body_positions, pass.body_normals, pass.body_stride};
    gatherer *gather = choose_gatherer(&binding, body.stride);
    for (uint32_t first = first_block; first < end_block; first += BATCH) {
        uint32_t count = MU_MIN(end_block - first, BATCH);
        frames found[BATCH];
        for (uint32_t i = 0; i < count; i++) {
            const mu_binding_block *block = &binding.blocks[first + i];
            if (block->touches_end || binding.map_count) {
                gather_staged(&binding, block, &body, &found[i]);
            } else {
                gather(block, block->vertices, &body, &found[i]);
            }
        }
        for (uint32_t i = 0; i < count; i++) {
            orthonormalize(&found[i]);
        }
        for (uint32_t i = 0; i < count; i++) {
            write_block(&pass, first + i, &found[i]);
        }
    }
}
