// Garments that follow a body's surface: on plain arrays, or on a character in a world. A garment
// is an asset that `muster wrap` made for one body. docs/wrap.md has examples.
#ifndef MUSTER_WRAP_H
#define MUSTER_WRAP_H

#include "muster/frame.h"

#ifdef __cplusplus
extern "C" {
#endif

// A body's LOD0, mesh after mesh, deformed in any way. A uniform scale belongs in the transform that
// draws both, since offsets keep their length. This struct will not grow.
typedef struct muster_body_vertices {
    const muster_vec3 *positions;
    const muster_vec3 *normals; // unit length; a plain binding needs none
    uint32_t count;
    uint32_t stride; // of both, in bytes: a multiple of 4, or 0 if they are tightly packed
} muster_body_vertices;

// One garment's moving vertices, with no world. One thread uses it at a time.
typedef struct muster_follower muster_follower;

typedef struct muster_follower_options {
    uint32_t size;         // set by muster_follower_options_init()
    uint32_t thread_count; // the caller's included; 1 by default; 0: one for each processor
    muster_allocator allocator;
    muster_task_system tasks;
    bool portable_kernel; // do without AVX2 even where the processor has it
} muster_follower_options;

// Fills in the defaults. `size` is the size of the caller's struct.
MUSTER_API void muster_follower_options_init(muster_follower_options *options, size_t size);

// For a body that is an asset, which may itself be a garment. muster_follow() then takes its vertices in the
// asset's order. A garment made for another body is refused. Only the garment must outlive the follower.
// `options` may be NULL.
MUSTER_API muster_follower *muster_follower_create(const muster_asset *garment, const muster_asset *body,
                                                   const muster_follower_options *options,
                                                   muster_error *error);

// For a body that the host loads itself. `rest` has its positions in the rest pose, in its file's order,
// which muster_follow() then takes too. A garment made for another body is refused. The garment must outlive
// the follower. `options` may be NULL.
MUSTER_API muster_follower *muster_follower_create_from_vertices(const muster_asset *garment,
                                                                 const muster_body_vertices *rest,
                                                                 const muster_follower_options *options,
                                                                 muster_error *error);

// Frees the follower. NULL is ignored.
MUSTER_API void muster_follower_destroy(muster_follower *follower);

// Moves one level of the garment, and keeps the last call's positions as the previous ones. A level past the
// garment's last is its last. `morph_weights` is NULL for the rest weights, or has one per morph of the
// garment's asset. Weights of morphs that came from the body are ignored, since the body's vertices already
// show them. It allocates nothing, and is false if the body has another number of vertices, or lacks its
// normals.
MUSTER_API bool muster_follow(muster_follower *follower, uint32_t level, const muster_body_vertices *body,
                              const float *morph_weights);

// Call it for a teleport: the next muster_follow() gives no motion, like the first and like one that
// changes the level.
MUSTER_API void muster_follower_reset(muster_follower *follower);

// One mesh of the latest level, until the next muster_follow(); NULL past the last mesh. The meshes'
// vertices lie one after another, so mesh 0 of level 0 leads to the body of a garment worn on this one.
MUSTER_API const muster_dynamic_vertices *muster_follower_vertices(const muster_follower *follower,
                                                                   uint32_t mesh);

// A garment that a character in a world is wearing.
typedef struct muster_garment {
    uint32_t index, generation;
} muster_garment;

typedef enum muster_garment_form {
    MUSTER_GARMENT_FITTED = 0, // skin weights: drawn in instanced batches, like the body
    MUSTER_GARMENT_LIVE = 1    // the binding: drawn from a batch of dynamic vertices
} muster_garment_form;

// `kind` is the garment's asset, prepared in the world. The garment takes its character's committed
// pose and level, and hides with it. It comes off when the character is despawned or changes its kind.
// The handle is zero on failure.
MUSTER_API muster_garment muster_wear(muster_world *world, muster_character character, muster_kind kind,
                                      muster_garment_form form);

// For a garment that was bound to another garment, up to four deep. It comes off with the one under it.
MUSTER_API muster_garment muster_wear_over(muster_world *world, muster_garment under, muster_kind kind,
                                           muster_garment_form form);

// Takes a garment off, with those that are worn over it.
MUSTER_API bool muster_take_off(muster_world *world, muster_garment garment);

// Switches a worn garment between its fitted and its live form.
MUSTER_API bool muster_set_garment_form(muster_world *world, muster_garment garment,
                                        muster_garment_form form);

// One of the garment's own morphs, by its index in the garment's asset. Only the live form shows them.
MUSTER_API bool muster_set_garment_morph(muster_world *world, muster_garment garment, uint32_t morph,
                                         float weight);

#ifdef __cplusplus
}
#endif

#endif
