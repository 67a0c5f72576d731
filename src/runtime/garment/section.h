// The WRAP section, which makes a baked character a garment. It holds a mu_wrap_header, a uint32_t
// for each own morph (its number in the asset), and then for each level its blocks, morphs and map.
#ifndef MU_RUNTIME_GARMENT_SECTION_H
#define MU_RUNTIME_GARMENT_SECTION_H

#include "muster/wrap.h"
#include "runtime/asset/format.h"
#include "runtime/garment/binding.h"

#define MU_TAG_WRAP MU_TAG('W', 'R', 'A', 'P')
#define MU_WRAP_VERSION 1
#define MU_SIGNATURE_SUMS 4

// Sums of a body's rest positions with fixed random weights. Unlike a hash they survive rounding,
// and they still change with the shape and with the order of the vertices.
typedef struct mu_body_signature {
    uint32_t vertex_count;
    mu_vec3 sums[MU_SIGNATURE_SUMS];
} mu_body_signature;

typedef struct mu_wrap_header {
    mu_body_signature body;
    float body_size;
    float margin; // the furthest that the garment is from the body at rest
    uint32_t flat;
    uint32_t morph_count;
    uint32_t map_counts[MUSTER_MAX_LEVELS];
} mu_wrap_header;

// The section, checked. It points into the asset.
typedef struct mu_garment_asset {
    const muster_asset *asset;
    const mu_wrap_header *header;
    const uint32_t *own_morphs;
    uint32_t level_count;
    mu_binding levels[MUSTER_MAX_LEVELS];
} mu_garment_asset;

bool mu_garment_open(const muster_asset *asset, mu_garment_asset *garment, muster_error *error);

mu_body_signature mu_body_signature_of(const void *positions, size_t stride, uint32_t count);

// Both fail if the garment was made for another body.
bool mu_garment_check_signature(const mu_garment_asset *garment, const mu_body_signature *body,
                                muster_error *error);
bool mu_garment_check_body(const mu_garment_asset *garment, const muster_asset *body,
                           const muster_allocator *allocator, muster_error *error);

// A binding counts the body's vertices as its file does. This one counts them as the meshes of `body`
// do, which must have passed the check. Check the arena before using it.
mu_binding mu_binding_on_asset(const mu_binding *binding, const muster_asset *body, mu_arena *arena);

#endif
