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

// Worked out from a joint when it is loaded.
typedef struct mu_folded_joint {
    mu_transform rest;
    mu_matrix frame_inverse;
    bool scales; // its folded scale is not always one
} mu_folded_joint;

struct muster_asset {
    mu_arena arena;
    muster_asset_info info;
    muster_animation_lod animation_lod;
    mu_controller controller;

    // In the file.
    const uint8_t *file;
    uint32_t section_count;
    uint32_t track_count;
    const mu_file_joint *file_joints;
    const mu_file_morph *file_morphs;
    const mu_file_socket *file_sockets;
    const mu_file_clip *file_clips;
    const uint16_t *key_offsets;
    const mu_rotation_key *rotation_keys;
    const float *float_keys;
    const mu_matrix *corrections;

    // In the arena.
    mu_folded_joint *folded_joints;
    muster_joint *joints;
    muster_morph *morphs;
    muster_socket *sockets;
    muster_clip *clips;
    muster_material *materials;
    muster_image *images;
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

bool mu_asset_has_wardrobe(const muster_asset *asset);

// The wardrobe's colour parameters; 0 without a wardrobe.
uint32_t mu_asset_colour_count(const muster_asset *asset);

bool mu_animation_lod_check(const muster_animation_lod *lod, muster_error *error);

#endif
