// Binding a garment that has no weights to the body that it was modelled over. See docs/wrap.md.
#ifndef MUSTER_BIND_H
#define MUSTER_BIND_H

#include "muster/bake.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_bind_options {
    uint32_t size;       // set by muster_bind_options_init()
    uint32_t influences; // of the fitted skin weights, 1 to 8; 4 by default
    bool plain;          // the closest triangle and its flat frame, with nothing mended
} muster_bind_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_bind_options_init(muster_bind_options *options, size_t size);

// The garment alone, with its own materials and fitted skin weights and morphs, on the body's nodes
// and clips. It is one mesh, on a new node after the body's. Its morphs are the body's, by the same
// names, and then its own. Both models are taken in their rest pose, and must outlive the result.
// `options` may be NULL.
MUSTER_API muster_model *muster_fit_garment(muster_job *job, const muster_model *body,
                                            const muster_model *garment, const muster_bind_options *options);

// The garment as an asset for wrap.h: the binding and the fitted form, at each of the body's levels.
// It fits what muster_bake() makes of the same body. The result may outlive the job and the models.
// Both models are taken in their rest pose. `options` may be NULL.
MUSTER_API muster_baked *muster_bake_garment(muster_job *job, const muster_model *body,
                                             const muster_model *garment, const muster_bind_options *options);

#ifdef __cplusplus
}
#endif

#endif
