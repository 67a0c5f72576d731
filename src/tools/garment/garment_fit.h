// One garment, bound to one body and fitted to it. Everything that `muster wrap` writes starts here.
#ifndef MU_TOOLS_GARMENT_GARMENT_FIT_H
#define MU_TOOLS_GARMENT_GARMENT_FIT_H

#include "muster/bind.h"
#include "tools/garment/level_binding.h"

// A morph of the body, which several of its meshes may have.
typedef struct mu_body_morph {
    const char *name;
    const mu_section *section; // the first that has it, in the body's surface
    uint32_t index;            // among that section's morphs
    float rest_weight;
} mu_body_morph;

typedef struct mu_wrapping {
    muster_job *job;
    mu_arena arena;
    muster_bind_options options;
    mu_character *shaded_body; // the body with no scenery, and a normal on every vertex
    mu_bind_body body;
    MU_LIST(mu_body_morph) body_morphs;
    // The garment in world space, as one mesh on the body's nodes. It is rigid while it is being
    // bound, and then gains its skin, the body's morphs before its own, and the clips.
    mu_character *garment;
    float *own_morph_weights; // at rest; the garment is bound with all of them at zero
    uint32_t own_morph_count;
    mu_bound bound;
    double binding_seconds;
} mu_wrapping;

// Release it even after a failure. Both models must outlive it.
bool mu_wrapping_init(muster_job *job, const mu_character *body, const mu_character *garment,
                      const muster_bind_options *options, mu_wrapping *wrapping);
void mu_wrapping_release(mu_wrapping *wrapping);

static inline mu_mesh *mu_wrapping_mesh(const mu_wrapping *wrapping) {
    return &wrapping->garment->meshes.items[0];
}

// One of the garment's levels with its own morphs at zero, which is how it is bound.
bool mu_wrapping_bare_level(mu_wrapping *wrapping, const mu_level *level, mu_level *bare);

// As muster_bake_garment().
muster_baked *mu_wrapping_bake(mu_wrapping *wrapping);

// The steps of mu_wrapping_init(), in order.
bool mu_wrapping_flatten(mu_wrapping *wrapping, const mu_character *body, const mu_character *garment);
bool mu_wrapping_fit_morphs(mu_wrapping *wrapping);
bool mu_wrapping_fit_weights(mu_wrapping *wrapping);
bool mu_wrapping_add_clips(mu_wrapping *wrapping);

#endif
