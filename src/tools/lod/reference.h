// What a run of levels stands for: the source's meshes, less any that the artist drops from there down. Most
// of it is worked out when a level first needs it.
#ifndef MU_TOOLS_LOD_REFERENCE_H
#define MU_TOOLS_LOD_REFERENCE_H

#include "tools/lod/attention.h"
#include "tools/lod/chain.h"
#include "tools/measure/visibility.h"
#include "tools/proxy/material_probe.h"
#include "tools/simplify/simplify.h"

// What a level is simplified from.
typedef enum mu_base_kind {
    MU_BASE_WHOLE,  // the meshes as they are
    MU_BASE_SEEN,   // without what no view sees
    MU_BASE_MERGED, // that as one mesh
    MU_BASE_SHELL,  // that remeshed
    MU_BASE_KINDS
} mu_base_kind;

static inline bool mu_is_merged(mu_base_kind kind) {
    return kind == MU_BASE_MERGED || kind == MU_BASE_SHELL;
}

typedef struct mu_base_mesh {
    mu_level level; // in the chain's `animated`; no parts if there can be none of its kind
    size_t triangles;
    size_t full_triangles; // before it was coarsened
    mu_guidance guidance;
    mu_simplifier *simplifier;
    bool is_made;
} mu_base_mesh;

typedef struct mu_reference {
    muster_job *job;
    muster_chain *chain; // meshes are added to its `animated`
    char stage[32];      // for reports of progress
    mu_arena arena;
    mu_level level;
    mu_subject subject;
    mu_attention attention;
    mu_picture_meter meter;
    mu_visibility visibility;
    mu_material_probe probe;
    mu_level merged; // with every vertex and triangle, in their order
    float face_gain; // that the latest level sized in pixels needed
    mu_arena fitting_arena;
    mu_picture_set fitting; // at the latest size that was asked for
    // Levels that are sized in pixels go on from ever coarser bases. The others start from the full ones.
    mu_base_mesh full_bases[MU_BASE_KINDS];
    mu_base_mesh coarse_bases[MU_BASE_KINDS];
} mu_reference;

// `left_out` is NULL, or a flag per part of the source. The reference must stay where it is. Clear it even
// after a failure.
bool mu_reference_init(muster_job *job, muster_chain *chain, const muster_lod_options *options,
                       const bool *left_out, mu_reference *reference);
void mu_reference_clear(mu_reference *reference);

// Each is NULL on failure.
const mu_visibility *mu_reference_visibility(mu_reference *reference);
const mu_material_probe *mu_reference_probe(mu_reference *reference);
const mu_level *mu_reference_merged(mu_reference *reference, float size);
const mu_picture_set *mu_reference_fitting_pictures(mu_reference *reference, float size, uint32_t count);

// Per triangle of the chain's source: whether a level that stands for this is measured from it. It lives as
// long as the chain.
const bool *mu_reference_counted(mu_reference *reference, bool seen_alone);

#endif
