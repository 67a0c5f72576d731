// A mesh in blocks of eight vertices. One matrix element, spread over a vector, serves a whole block, so a
// block costs as much as all the bones that its vertices use. Arrays hold eight x, then eight y, and so on.
#ifndef MU_RUNTIME_SKIN_SKINNER_H
#define MU_RUNTIME_SKIN_SKINNER_H

#include "base/cpu.h"
#include "base/memory.h"
#include "muster/skinning.h"

#define MU_SKIN_BLOCK 8

// A block's bones and deltas follow those of the block before.
typedef struct mu_skin_block {
    uint32_t bone_count; // at least 1
    uint32_t delta_count;
} mu_skin_block;

typedef struct mu_skin_vectors {
    float xyz[3][MU_SKIN_BLOCK];
} mu_skin_vectors;

typedef struct mu_skin_lanes {
    float values[MU_SKIN_BLOCK];
} mu_skin_lanes;

typedef enum mu_skin_attribute {
    MU_SKIN_POSITIONS,
    MU_SKIN_NORMALS,
    MU_SKIN_TANGENTS,
    MU_SKIN_ATTRIBUTES
} mu_skin_attribute;

typedef struct mu_skin_call {
    const muster_matrix *palette;
    const float *morph_weights;
    float *outputs[MU_SKIN_ATTRIBUTES]; // each may be NULL
} mu_skin_call;

typedef void mu_skin_kernel(const muster_skinner *skinner, const mu_skin_call *call);
MU_DECLARE_KERNEL(mu_skin_kernel, mu_skin_blocks);

struct muster_skinner {
    mu_arena arena;
    mu_skin_kernel *kernel;
    bool normalizes;
    bool has_palette;
    uint32_t vertex_count;
    uint32_t block_count;
    mu_skin_block *blocks;
    mu_skin_vectors *vectors[MU_SKIN_ATTRIBUTES]; // one per block; NULL where the mesh has none
    mu_skin_lanes *handedness;                    // of the tangents
    MU_LIST(uint16_t) entries;
    MU_LIST(mu_skin_lanes) weights; // one per entry, but none for a block with one bone
    // A delta is what one morph adds to one block.
    uint32_t *delta_morphs;
    mu_skin_vectors *deltas[MU_SKIN_ATTRIBUTES]; // NULL where no morph changes the attribute
};

#endif
