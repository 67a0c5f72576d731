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

// What a fit is for.
typedef enum mu_garment_use {
    MU_FIT_MODEL,
    MU_FIT_LIVE,  // a .muster file: it may use only the body's own vertices and bones
    MU_FIT_MORPHS // only to learn how the body's morphs move it, so a limb that the body lacks is no matter
} mu_garment_use;

typedef struct mu_garment_fit {
    muster_job *job;
    mu_arena arena;
    muster_bind_options options;
    mu_garment_use use;
    const mu_model *original_body;
    // The body in the pose that it is bound in, with no scenery, a normal on every vertex, and what is worn
    // on it.
    mu_model *body_model;
    MU_LIST(mu_model *) layers; // those garments, fitted
    muster_garment_pose pose;   // of the body that the garment was made for
    mu_model *source;           // the chosen meshes of the garment, in the pose that they were modelled in
    int32_t *heirs;             // per node of the body: itself, or what takes its weights if it is excluded
    mu_pins pins;
    mu_garment_body body;
    MU_LIST(mu_body_morph) body_morphs;
    // The result: one mesh in world space on the body's nodes, with a skin, the body's morphs before its
    // own, and the body's clips. It rests as `body_model` does, until mu_garment_restore_rest().
    mu_model *garment;
    float *own_morph_weights; // at rest; the garment is bound with all of them at zero
    uint32_t own_morph_count;
    mu_level_binding binding;
    double binding_seconds;
} mu_garment_fit;

// Release it even after a failure. Both models must outlive it.
bool mu_garment_fit_init(muster_job *job, const mu_model *body, const mu_model *garment,
                         const muster_bind_options *options, mu_garment_fit *fit);
bool mu_garment_fit_init_for(mu_garment_use use, muster_job *job, const mu_model *body,
                             const mu_model *garment, const muster_bind_options *options,
                             mu_garment_fit *fit);
void mu_garment_fit_release(mu_garment_fit *fit);

static inline mu_mesh *mu_garment_fit_mesh(const mu_garment_fit *fit) {
    return &fit->garment->meshes.items[0];
}

// One of the garment's levels with its own morphs at zero, which is how it is bound.
bool mu_garment_fit_unmorphed_level(mu_garment_fit *fit, const mu_level *level, mu_level *unmorphed);

// As muster_bake_garment(), for a fit that is live.
muster_baked *mu_garment_fit_bake(mu_garment_fit *fit);

// Each of these three changes the fitted garment, or a view of it.

// Adds a level for each of the body's, for as long as they get lighter.
bool mu_garment_add_levels(const mu_garment_fit *fit, mu_model *garment);

// Gives it just as many levels as the body has, which switch when the body's do.
bool mu_garment_match_levels(const mu_garment_fit *fit, mu_model *garment);

// Makes it rest as the body does in its file.
bool mu_garment_restore_rest(const mu_garment_fit *fit, mu_model *garment);

// What the steps share.

// As the baker does: by area where there are none, and straight up where one has no length.
void mu_garment_complete_normals(mu_arena *arena, mu_primitive *primitive);

// Adds a part to the body's LOD0, on a node of its own.
void mu_garment_add_layer(mu_model *body, mu_mesh mesh, mu_skin skin);

// Sets the flags of the vertices in a region. One with none is an error.
bool mu_garment_flag_region(muster_job *job, const mu_posed_mesh *garment, const char *region, bool *flags);

// The steps of mu_garment_fit_init(), in order.

// Fills `heirs` too.
bool mu_garment_find_exclusions(mu_garment_fit *fit, mu_garment_skin *skin);

bool mu_garment_add_worn_layers(mu_garment_fit *fit);
bool mu_garment_add_stand_ins(mu_garment_fit *fit);

// Per vertex of `source`, what takes it from the body that it was made for to this one. NULL on failure.
mu_matrix *mu_garment_refit(mu_garment_fit *fit);

// Makes `fit->garment`, as yet rigid and with its own morphs alone. `placements` is from a refit, or NULL.
bool mu_garment_flatten(mu_garment_fit *fit, const mu_matrix *placements);

// Fills `pins`, and gives the garment any bones of its own that they use. LOD0 is bound next.
bool mu_garment_find_pins(mu_garment_fit *fit);

// Gives it the body's morphs, as its binding follows them.
bool mu_garment_transfer_morphs(mu_garment_fit *fit);

// Gives it a skin, and the weights that move it most like its binding.
bool mu_garment_fit_weights(mu_garment_fit *fit);

// Gives it the body's clips, and its own morphs their rest weights.
bool mu_garment_transfer_clips(mu_garment_fit *fit);

#endif
