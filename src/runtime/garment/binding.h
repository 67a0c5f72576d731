// How one level of a garment is bound to a body, as it is stored and as the kernel reads it.
//
// A vertex is bound to up to six body vertices, with positions p_i, normals n_i and weights w_i that sum to
// one. They give it a frame, in which its offset d, its normal and its tangent are stored:
//
//     Z = normalize(sum w_i n_i), or in a flat binding normalize((p_1 - p_0) x (p_2 - p_0))
//     Y = normalize(Z x (p_1 - p_0))
//     X = Y x Z
//     position = sum w_i p_i + d.x X + d.y Y + d.z Z
#ifndef MU_RUNTIME_GARMENT_BINDING_H
#define MU_RUNTIME_GARMENT_BINDING_H

#include "base/cpu.h"
#include "base/math.h"
#include "base/memory.h"
#include "base/tasks.h"

#define MU_BINDING_SLOTS 6
#define MU_BINDING_BLOCK 8         // vertices per block, whatever the processor's vector width
#define MU_BINDING_WEIGHT_SUM 255  // of a vertex's weights
#define MU_BINDING_UNIT 127        // the length of a normal or a tangent
#define MU_BINDING_WINDOW 0x10000U // how many body vertices per block can name without a map

// 31.5 bytes per vertex. A block that is not full repeats its last vertex.
typedef struct mu_binding_block {
    uint16_t vertices[MU_BINDING_SLOTS][MU_BINDING_BLOCK];
    int16_t offsets[3][MU_BINDING_BLOCK];
    uint8_t weights[MU_BINDING_SLOTS][MU_BINDING_BLOCK];
    int8_t normals[3][MU_BINDING_BLOCK];
    int8_t tangents[3][MU_BINDING_BLOCK];
    float offset_unit;   // metres
    uint32_t map_start;  // where `vertices` count from in the binding's map, if it has one
    uint8_t slot_count;  // 3 or more; later slots are unused
    uint8_t left_handed; // a bit per vertex
    // Whether it names the body's last vertex, which must not be read four floats at a time.
    uint8_t touches_end;
    uint8_t unused;
} mu_binding_block;

// What one of the garment's own morphs adds to a block, in its vertices' frames.
typedef struct mu_binding_morph {
    float offsets[3][MU_BINDING_BLOCK];
    float normals[3][MU_BINDING_BLOCK];
} mu_binding_morph;

typedef struct mu_binding {
    uint32_t vertex_count;
    uint32_t body_vertex_count;
    uint32_t morph_count;
    uint32_t map_count; // 0 unless the body has more than MU_BINDING_WINDOW vertices
    bool flat;          // Z is the normal of the first three slots' triangle: the plain binding
    const mu_binding_block *blocks;
    const mu_binding_morph *morphs; // morph by morph, a block at a time
    const uint32_t *map;
} mu_binding;

static inline uint32_t mu_binding_block_count(const mu_binding *binding) {
    return (uint32_t)(((uint64_t)binding->vertex_count + MU_BINDING_BLOCK - 1) / MU_BINDING_BLOCK);
}

// The body vertex in one slot of one of a block's vertices.
static inline uint32_t mu_binding_vertex(const mu_binding *binding, const mu_binding_block *block,
                                         uint32_t slot, uint32_t lane) {
    uint32_t index = block->vertices[slot][lane];
    return binding->map_count ? binding->map[(size_t)block->map_start + index] : index;
}

// One pass of the kernel.
typedef struct mu_follow {
    const mu_binding *binding;
    const char *body_positions;
    const char *body_normals;   // a flat binding does not read them
    size_t body_stride;         // bytes
    const float *morph_weights; // NULL, or one for each of the binding's morphs
    mu_vec3 *positions;
    mu_vec3 *normals; // may be NULL
    float *tangents;  // may be NULL; four per vertex
} mu_follow;

typedef void mu_follow_kernel(const mu_follow *pass, uint32_t first_block, uint32_t end_block);
MU_DECLARE_KERNEL(mu_follow_kernel, mu_follow_blocks);

// A pass over tightly packed arrays, with no tangents and no morphs.
mu_follow mu_follow_packed(const mu_binding *binding, const mu_vec3 *body_positions,
                           const mu_vec3 *body_normals, mu_vec3 *positions, mu_vec3 *normals);

// Writes every vertex. `tasks` may be NULL.
void mu_follow_run(const mu_follow *pass, mu_tasks *tasks, bool use_avx2);

// Whether the kernel can run it without reading outside the body's vertices.
bool mu_binding_is_safe(const mu_binding *binding);

// The binding for a body of `body_vertex_count` vertices, in which vertex v has become `numbers[v]`. Without
// a map, those numbers must be below MU_BINDING_WINDOW. Check the arena before using the result.
mu_binding mu_binding_renumber(const mu_binding *binding, const uint32_t *numbers, uint32_t body_vertex_count,
                               mu_arena *arena);

// The blocks and the map. The garment's own morphs are not part of its binding.
size_t mu_binding_bytes(const mu_binding *binding);

#endif
