// A loaded asset, as the rest of the runtime sees it. Every index in it has been checked.
#ifndef MU_RUNTIME_ASSET_ASSET_H
#define MU_RUNTIME_ASSET_ASSET_H

#include "base/memory.h"
#include "runtime/asset/controller.h"
#include "runtime/asset/fold.h"

typedef struct mu_section_view {
    const void *data; // NULL if the file has no such section
    size_t size;
    uint32_t version;
} mu_section_view;

typedef struct mu_asset_level {
    muster_level info;
    const muster_mesh *meshes; // those that it draws, and then the source meshes of outfits
    uint32_t source_mesh_count;
    const mu_palette_entry *entries;
} mu_asset_level;

// The length of the kernel's quaternions, which saves doubling their products.
#define MU_ROOT_TWO 1.41421356237F

#define MU_AT_REST UINT16_MAX // in place of a local: the joint's own constant serves

// What the kernel needs to make a joint's folded matrix. A local is one float of a pose buffer: a rotation
// takes four in a row, and a vector three.
typedef struct mu_kernel_joint {
    uint16_t index;
    uint16_t rotation; // locals
    uint16_t translation;
    uint16_t scale;
    bool scales; // its folded scale is not always one
    mu_vec3 pivot;
    mu_transform rest; // folded, with a rotation of length MU_ROOT_TWO
} mu_kernel_joint;

// Worked out from a joint when it is loaded.
typedef struct mu_folded_joint {
    mu_kernel_joint kernel;
    mu_matrix frame, frame_inverse;
    bool turned_by_ik;
} mu_folded_joint;

// A joint's skin, in the folded space that its skinning matrix takes to model space.
typedef struct mu_bone_shape {
    mu_vec3 ends[2]; // of a capsule
    float radius;    // 0: it has no skin of its own
    float span;      // metres from the joint to all that is below it, however the joints there turn
    float scale;     // from the folded space to metres, at rest
} mu_bone_shape;

// A skeleton, a clip set with its controller, and a mesh set. A body that shares a clip set has copies of
// that asset's pointers, so only what tells clip sets apart need look at `clip_set`.
struct muster_asset {
    mu_arena arena;
    muster_asset_info info;
    muster_animation_lod animation_lod;
    const uint8_t *file;
    uint32_t section_count;
    uint64_t hash; // of all but the vertices, the materials and the images

    // The skeleton.
    const mu_file_joint *file_joints;
    const mu_file_socket *file_sockets;
    mu_folded_joint *folded_joints;
    muster_joint *joints;
    muster_socket *sockets;

    // The clip set.
    const muster_asset *clip_set; // the asset whose file holds it
    uint64_t clip_set_hash;       // with the joints, the morphs and the controller
    uint32_t track_count;
    const mu_file_clip *file_clips;
    const uint16_t *key_offsets;
    const mu_rotation_key *rotation_keys;
    const float *float_keys;
    muster_clip *clips;
    mu_controller controller;
    uint16_t ik_joints[MU_MAX_IK_JOINTS]; // all that IK reads; theirs are the first locals
    uint32_t ik_joint_count;

    // The mesh set.
    const mu_file_morph *file_morphs; // with tracks of the clip set
    const mu_matrix *corrections;
    muster_morph *morphs;
    muster_material *materials;
    muster_image *images;
    mu_bone_shape *bone_shapes; // per joint, and then one for the model's origin
    // NULL, or where meshes were merged, for each source vertex of LOD0's meshes in turn: its number in the
    // model's LOD0.
    const uint32_t *model_vertices;
    mu_asset_level levels[MUSTER_MAX_LEVELS];
};

// For the modules that keep sections of their own, and check them. A section may hold a whole
// .muster file, which muster_asset_load() can open in place.
mu_section_view mu_asset_section(const muster_asset *asset, uint32_t tag);

// MUSTER_NONE, which stands for the model's origin, has the identity.
static inline mu_joint_frame mu_asset_frame(const muster_asset *asset, uint32_t joint) {
    return joint == MUSTER_NONE ? mu_frame_identity() : asset->file_joints[joint].frame;
}

static inline uint32_t mu_source_vertex(const muster_mesh *mesh, uint32_t vertex) {
    return mesh->source_vertices ? mesh->source_vertices[vertex] : vertex;
}

// The number that a vertex of LOD0 had in the model, mesh after mesh. `first` counts the vertices before its
// mesh.
static inline uint32_t mu_model_vertex(const muster_asset *asset, const muster_mesh *mesh, uint32_t first,
                                       uint32_t vertex) {
    uint32_t source = first + mu_source_vertex(mesh, vertex);
    return asset->model_vertices ? asset->model_vertices[source] : source;
}

bool mu_asset_has_wardrobe(const muster_asset *asset);

// The wardrobe's colour parameters; 0 without a wardrobe.
uint32_t mu_asset_colour_count(const muster_asset *asset);

bool mu_animation_lod_check(const muster_animation_lod *lod, muster_error *error);

#endif
