// Baking a model into the bytes of a .muster file, which muster_asset_load() opens.
#ifndef MUSTER_BAKE_H
#define MUSTER_BAKE_H

#include "muster/model.h"
#include "muster/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_baked muster_baked;

// This struct will not grow.
typedef struct muster_bake_socket {
    const char *key;
    const char *bone;
    muster_transform local; // relative to the bone
} muster_bake_socket;

// How a bake stores images. See muster_image.
typedef enum muster_texture_storage {
    MUSTER_TEXTURES_RGBA = 0,    // pixels
    MUSTER_TEXTURES_ENCODED = 1, // PNG or JPEG: the smallest file
    MUSTER_TEXTURES_BC = 2       // blocks with mip levels: the least video memory
} muster_texture_storage;

typedef struct muster_bake_options {
    uint32_t size;               // set by muster_bake_options_init()
    bool rigid;                  // as equipment: from a prop, or from a mesh that is skinned to one bone
    const char *controller_path; // a controller's JSON file, or NULL
    const char *skeleton;        // the rig that animates, as "Armature/Hips"; NULL: the first
    // A screen height for each of the model's levels, in place of the file's. See muster_level.
    const float *thresholds;
    size_t threshold_count;
    // Added to those that the model's `attachment.*` nodes mark.
    const muster_bake_socket *sockets;
    size_t socket_count;
    const muster_animation_lod *animation_lod; // NULL: every frame
    // Names or patterns of meshes to leave out at every level. In a wardrobe they are the body's.
    const char *const *excluded_meshes;
    size_t excluded_mesh_count;
    // A .muster file whose skeleton, clips and controller this body will share, in place of its own; or NULL.
    // muster_asset_load_body() opens the result.
    const char *clip_set_path;
    bool auto_levels; // for a wardrobe: as if its "levels" were "auto"
    muster_texture_storage textures;
    bool merge_meshes; // a level's meshes of one material become one mesh, and so one draw
} muster_bake_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_bake_options_init(muster_bake_options *options, size_t size);

// Bakes the model's skeleton, clips, levels and materials for the runtime. `options` may be NULL. The
// result may outlive the job and the model.
MUSTER_API muster_baked *muster_bake(muster_job *job, const muster_model *model,
                                     const muster_bake_options *options);

// The file's bytes, aligned for muster_asset_load(). They last as long as `baked`.
MUSTER_API const void *muster_baked_data(const muster_baked *baked, size_t *size);

// Writes the bytes to a file, whole or not at all. Refuses to overwrite a file that the job read.
MUSTER_API bool muster_baked_save(muster_job *job, const muster_baked *baked, const char *path);

// Frees the bytes, so destroy any asset that was loaded from them first. NULL is ignored.
MUSTER_API void muster_baked_destroy(muster_baked *baked);

#ifdef __cplusplus
}
#endif

#endif
