// Binding a garment that has no weights to the body that it was modelled over. See docs/wrap.md.
#ifndef MUSTER_BIND_H
#define MUSTER_BIND_H

#include "muster/bake.h"
#include "muster/lod.h"

#ifdef __cplusplus
extern "C" {
#endif

// The pose of the body that a garment was modelled over.
typedef enum muster_garment_pose {
    MUSTER_GARMENT_POSE_AUTO = 0, // whichever it fits better
    MUSTER_GARMENT_POSE_REST = 1, // as the body's nodes stand
    MUSTER_GARMENT_POSE_BIND = 2  // as the body's mesh is stored
} muster_garment_pose;

typedef struct muster_bind_options {
    uint32_t size;       // set by muster_bind_options_init()
    uint32_t influences; // of the fitted skin weights, 1 to 8; 4 by default
    bool plain;          // the closest triangle and its flat frame, with nothing mended
    muster_garment_pose pose;
    const muster_model
        *made_for; // NULL, or another body that the garment was modelled over, to refit it from
    const muster_model *const *over; // garments that are worn between the body and this one
    size_t over_count;
    // The rest hold names, with `*` and `?`.
    muster_strings meshes; // of the garment; none: all
    muster_strings excluded_meshes;
    muster_strings excluded_body_meshes; // such as hair, which it must not be bound to
    muster_strings excluded_bones;       // it takes no weight from them; "NAME+" includes those below
    // Regions of the garment: a mesh, a material, a vertex attribute, "box:X,Y,Z,X,Y,Z" or "all".
    muster_strings rigid;            // each connected piece moves as one
    muster_strings keep_weights;     // these keep their own skin weights
    muster_texture_storage textures; // of a garment that is baked
} muster_bind_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_bind_options_init(muster_bind_options *options, size_t size);

// The garment alone, with its own materials and fitted skin weights and morphs, on the body's nodes
// and clips. It is one mesh, on a new node after the body's, with a level for each of the body's. Its morphs
// are the body's, by the same names, and then its own. Both models must outlive the result.
// `options` may be NULL.
MUSTER_API muster_model *muster_fit_garment(muster_job *job, const muster_model *body,
                                            const muster_model *garment, const muster_bind_options *options);

// The garment as an asset for wrap.h: the binding and the fitted form, at each of the body's levels.
// It fits what muster_bake() makes of the same body. The result may outlive the job and the models.
// `options` may be NULL.
MUSTER_API muster_baked *muster_bake_garment(muster_job *job, const muster_model *body,
                                             const muster_model *garment, const muster_bind_options *options);

#ifdef __cplusplus
}
#endif

#endif
