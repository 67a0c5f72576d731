// One garment, bound to one body and fitted to it. Everything that `muster wrap` writes starts here.
#ifndef MU_TOOLS_GARMENT_GARMENT_FIT_H
#define MU_TOOLS_GARMENT_GARMENT_FIT_H

#include "muster/bind.h"
#include "tools/garment/level_binding.h"

// A morph of the body, which several of its meshes may have.
typedef struct mu_body_morph {
    const char *name;
    const mu_submesh *submesh; // the first that has it, in the body's surface
    uint32_t index;            // among that submesh's morphs
    float rest_weight;
} mu_body_morph;

typedef struct mu_garment_fit {
    muster_job *job;
    mu_arena arena;
    muster_bind_options options;
    mu_model *body_model; // the body with no scenery, and a normal on every vertex
    mu_garment_body body;
    MU_LIST(mu_body_morph) body_morphs;
    // The result: one mesh in world space on the body's nodes, with a skin, the body's morphs before its
    // own, and the body's clips.
    mu_model *garment;
    float *own_morph_weights; // at rest; the garment is bound with all of them at zero
    uint32_t own_morph_count;
    mu_level_binding binding;
    double binding_seconds;
} mu_garment_fit;

// Release it even after a failure. Both models must outlive it.
bool mu_garment_fit_init(muster_job *job, const mu_model *body, const mu_model *garment,
                         const muster_bind_options *options, mu_garment_fit *fit);
void mu_garment_fit_release(mu_garment_fit *fit);

static inline mu_mesh *mu_garment_fit_mesh(const mu_garment_fit *fit) {
    return &fit->garment->meshes.items[0];
}

// One of the garment's levels with its own morphs at zero, which is how it is bound.
bool mu_garment_fit_unmorphed_level(mu_garment_fit *fit, const mu_level *level, mu_level *unmorphed);

// As muster_bake_garment().
muster_baked *mu_garment_fit_bake(mu_garment_fit *fit);

// The steps of mu_garment_fit_init(), in order.

// Makes `fit->garment`, as yet rigid and with its own morphs alone. LOD0 is bound next.
bool mu_garment_flatten(mu_garment_fit *fit, const mu_model *body, const mu_model *garment);

// Gives it the body's morphs, as its binding follows them.
bool mu_garment_transfer_morphs(mu_garment_fit *fit);

// Gives it a skin, and the weights that move it most like its binding.
bool mu_garment_fit_weights(mu_garment_fit *fit);

// Gives it the body's clips, and its own morphs their rest weights.
bool mu_garment_transfer_clips(mu_garment_fit *fit);

#endif
