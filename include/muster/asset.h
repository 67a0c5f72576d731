// An asset is a .muster file in memory: a skeleton, clips, levels of meshes, and materials. It never
// changes, so any number of threads and worlds may share it.
#ifndef MUSTER_ASSET_H
#define MUSTER_ASSET_H

#include "muster/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MUSTER_NONE UINT32_MAX            // no index
#define MUSTER_REST_POSE (UINT32_MAX - 1) // as a clip

typedef struct muster_asset muster_asset;

// Checks the file and uses it in place: `data` is aligned to 4 bytes, and must outlive the asset.
// An asset that loads is safe to play and to draw. `allocator` may be NULL.
MUSTER_API muster_asset *muster_asset_load(const void *data, size_t size, const muster_allocator *allocator,
                                           muster_error *error);

// muster_asset_load(), for a body that was baked with `--clip-set`. It plays the clips and the controller of
// `clip_set`, which must be the asset that it was baked against, and must outlive it.
MUSTER_API muster_asset *muster_asset_load_body(const void *data, size_t size, const muster_asset *clip_set,
                                                const muster_allocator *allocator, muster_error *error);

// Frees the asset, but not its file. No world may still use it: see muster_release(). NULL is ignored.
MUSTER_API void muster_asset_destroy(muster_asset *asset);

// The structs below belong to the library, last as long as the asset, and may gain fields at the end.

typedef struct muster_asset_info {
    uint32_t joint_count; // 0 for rigid equipment
    uint32_t clip_count;
    uint32_t morph_count;
    uint32_t socket_count;
    uint32_t level_count; // 1 to MUSTER_MAX_LEVELS
    uint32_t material_count;
    uint32_t image_count;
    float reference_size;        // the size that screen heights measure
    muster_vec3 reference_point; // where distance to a view is measured from
    muster_vec3 bounds_centre;   // of a sphere around every level in every clip
    float bounds_radius;
    uint64_t clip_bytes; // the keys and their tables; 0 for a body on another asset's clip set
    bool needs_clip_set; // it cannot be prepared: load it with muster_asset_load_body()
    // Its screen heights come from its pictures, so as an item it chooses levels by its own size on screen.
    bool levels_by_picture;
} muster_asset_info;

typedef struct muster_joint {
    const char *name;
    uint32_t parent; // an earlier joint, or MUSTER_NONE
    muster_transform rest;
} muster_joint;

typedef struct muster_clip {
    const char *name;
    float duration;
} muster_clip;

typedef struct muster_morph {
    const char *name;
    float rest_weight;
} muster_morph;

typedef struct muster_socket {
    const char *key;
    uint32_t joint;      // MUSTER_NONE: the asset's origin
    muster_matrix local; // relative to the joint
} muster_socket;

// What one morph adds to one mesh at weight 1. This struct will not grow.
typedef struct muster_morph_target {
    uint32_t morph;           // among the asset's morphs
    uint32_t count;           // of the vertices that it moves
    const uint32_t *vertices; // ascending
    const muster_vec3 *positions;
    const muster_vec3 *normals;  // may be NULL
    const muster_vec3 *tangents; // may be NULL
} muster_morph_target;

typedef struct muster_material muster_material;

// Triangles of one material, counter-clockwise from the front.
typedef struct muster_mesh {
    const char *name;
    const muster_material *material; // never NULL
    uint32_t vertex_count;
    uint32_t index_count;
    uint32_t index_size; // bytes: 2 or 4
    const void *indices;
    const muster_vec3 *positions;
    const muster_vec3 *normals;
    const float *tangents;    // NULL, or four per vertex with the handedness last
    const float *uvs;         // NULL, or two per vertex, from the image's top left
    const uint8_t *colours;   // NULL, or linear RGBA
    const uint8_t *tints;     // NULL, or two per vertex: an index of the instance's tints, and a strength
    uint32_t influence_count; // 1, 2, 4 or 8; 0 for a mesh that has no palette
    const uint16_t *entries;  // `influence_count` per vertex: indices into the level's palette
    const float *weights;     // one per entry, descending, and summing to one
    uint32_t morph_target_count;
    const muster_morph_target *morph_targets;
    // The bake puts vertices that share their bones side by side. This is the number that each had in
    // the model's own mesh, or NULL if the bake changed none. Merged meshes count on through their sources.
    const uint32_t *source_vertices;
    // A wardrobe's colours that work by pixel, or NULL for both. docs/outfits.md has the formula.
    const struct muster_texture *dye_mask; // linear: how much each of four dyes applies
    const uint8_t *dyes; // eight per vertex: each dye's index of the instance's tints, then each's brightness
} muster_mesh;

typedef struct muster_level {
    uint32_t mesh_count;
    uint32_t entry_count; // matrices in its palette
    uint32_t vertex_count;
    uint32_t triangle_count;
    float screen_height; // below it the next level shows, or nothing
} muster_level;

// A bake gives RGBA unless it was asked for more, and then each image may have any encoding.
typedef enum muster_image_encoding {
    MUSTER_IMAGE_RGBA = 0,
    MUSTER_IMAGE_PNG = 1, // a whole file, for the host to decode
    MUSTER_IMAGE_JPEG = 2,
    MUSTER_IMAGE_BC1 = 3, // RGB, in 8 bytes per block of 4 by 4 pixels
    MUSTER_IMAGE_BC3 = 4, // RGBA, in 16
    MUSTER_IMAGE_BC4 = 5, // red alone, in 8: occlusion
    MUSTER_IMAGE_BC5 = 6  // red and green, in 16: a normal map, whose z the shader works out
} muster_image_encoding;

typedef struct muster_image {
    const char *name;
    uint32_t width; // a multiple of 4 in a BC image, as is the height
    uint32_t height;
    const uint8_t *pixels; // RGBA, from the top row; NULL in any other encoding
    muster_image_encoding encoding;
    // A BC image has every mip level down to one pixel, and the others have one. Each level is half the size
    // of the one before, rounded down, and follows it in `data` as whole blocks, from the top row.
    uint32_t mip_count;
    const uint8_t *data; // in any encoding
    size_t size;         // of `data`, in bytes
} muster_image;

typedef enum muster_wrap_mode {
    MUSTER_WRAP_REPEAT = 0,
    MUSTER_WRAP_CLAMP = 1,
    MUSTER_WRAP_MIRROR = 2
} muster_wrap_mode;

// This struct will not grow.
typedef struct muster_texture {
    const muster_image *image; // NULL: no texture
    muster_wrap_mode wrap[2];
    bool nearest; // magnified without filtering
} muster_texture;

typedef enum muster_alpha_mode {
    MUSTER_ALPHA_OPAQUE = 0,
    MUSTER_ALPHA_MASK = 1,
    MUSTER_ALPHA_BLEND = 2
} muster_alpha_mode;

// As in glTF. The base colour and emissive images are sRGB, and all else is linear.
struct muster_material {
    const char *name;
    float base_colour[4];
    float emissive[3];
    float metallic;
    float roughness;
    muster_alpha_mode alpha_mode;
    float alpha_cutoff;
    bool double_sided;
    muster_texture base_colour_texture;
    muster_texture metallic_roughness_texture;
    muster_texture normal_texture;
    muster_texture occlusion_texture;
    muster_texture emissive_texture;
};

// The asset's counts and bounds.
MUSTER_API const muster_asset_info *muster_asset_get_info(const muster_asset *asset);

// One joint of the skeleton, or NULL past the last.
MUSTER_API const muster_joint *muster_asset_joint(const muster_asset *asset, uint32_t joint);

// One animation clip, or NULL past the last.
MUSTER_API const muster_clip *muster_asset_clip(const muster_asset *asset, uint32_t clip);

// One morph target (blend shape), or NULL past the last.
MUSTER_API const muster_morph *muster_asset_morph(const muster_asset *asset, uint32_t morph);

// One socket for items, or NULL past the last.
MUSTER_API const muster_socket *muster_asset_socket(const muster_asset *asset, uint32_t socket);

// One level of detail, where 0 is the finest; NULL past the last.
MUSTER_API const muster_level *muster_asset_level(const muster_asset *asset, uint32_t level);

// One mesh of a level, or NULL past the last level or its last mesh.
MUSTER_API const muster_mesh *muster_asset_mesh(const muster_asset *asset, uint32_t level, uint32_t mesh);

// One material, or NULL past the last.
MUSTER_API const muster_material *muster_asset_material(const muster_asset *asset, uint32_t material);

// One image of the materials, or NULL past the last.
MUSTER_API const muster_image *muster_asset_image(const muster_asset *asset, uint32_t image);

typedef enum muster_name_type {
    MUSTER_NAME_JOINT = 0,
    MUSTER_NAME_CLIP = 1,
    MUSTER_NAME_MORPH = 2,
    MUSTER_NAME_SOCKET = 3,
    MUSTER_NAME_PARAMETER = 4, // of the controller
    MUSTER_NAME_STATE = 5,
    MUSTER_NAME_EVENT = 6,
    MUSTER_NAME_LAYER = 7,
    MUSTER_NAME_IK_CHAIN = 8
} muster_name_type;

// The index of the first with that name, or MUSTER_NONE. It searches, so keep the result.
MUSTER_API uint32_t muster_asset_find(const muster_asset *asset, muster_name_type type, const char *name);

// The name at an index, such as an event's `value`. NULL past the last, so a loop can list them all.
MUSTER_API const char *muster_asset_name(const muster_asset *asset, muster_name_type type, uint32_t index);

#ifdef __cplusplus
}
#endif

#endif
