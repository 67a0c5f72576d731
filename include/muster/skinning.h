// Skinning on the processor, for hosts that need the posed vertices: collision, ray tracing, or a
// renderer with no vertex shaders.
#ifndef MUSTER_SKINNING_H
#define MUSTER_SKINNING_H

#include "muster/asset.h"

#ifdef __cplusplus
extern "C" {
#endif

// A copy of one mesh, laid out for the vector unit. It never changes, so threads may share it.
typedef struct muster_skinner muster_skinner;

typedef struct muster_skinner_options {
    uint32_t size; // set by muster_skinner_options_init()
    muster_allocator allocator;
    bool normalize;       // give normals and tangents unit length; true by default
    bool portable_kernel; // do without AVX2 even where the processor has it
} muster_skinner_options;

// Fills in the defaults. `size` is the size of the caller's struct.
MUSTER_API void muster_skinner_options_init(muster_skinner_options *options, size_t size);

// Copies a mesh from an asset or a batch, so the skinner may outlive it. `options` may be NULL.
MUSTER_API muster_skinner *muster_skinner_create(const muster_mesh *mesh,
                                                 const muster_skinner_options *options, muster_error *error);

// Frees the skinner. NULL is ignored.
MUSTER_API void muster_skinner_destroy(muster_skinner *skinner);

// Morphs and then skins the mesh, and allocates nothing. `palette` is that of the mesh's level, and may
// be NULL if the mesh has no influences. `morph_weights` has one for each of the asset's morphs, or is
// NULL for no morphing. Each output has room for every vertex, or is NULL; tangents are four floats,
// and are left alone if the mesh has none.
MUSTER_API void muster_skin(const muster_skinner *skinner, const muster_matrix *palette,
                            const float *morph_weights, muster_vec3 *positions, muster_vec3 *normals,
                            float *tangents);

#ifdef __cplusplus
}
#endif

#endif
