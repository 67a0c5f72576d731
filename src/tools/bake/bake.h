// The baker, for tools that add to a .muster file:
//
//     mu_baker baker;
//     bool done = mu_baker_run(&baker, job, arena, character, options, NULL) &&
//                 mu_baker_add_section(&baker, tag, version, bytes) && mu_baker_write(&baker, arena, &file);
//
// Each triangle primitive becomes one mesh, with its vertices and triangles in their order.
#ifndef MU_TOOLS_BAKE_BAKE_H
#define MU_TOOLS_BAKE_BAKE_H

#include "muster/bake.h"
#include "runtime/asset/format.h"
#include "tools/model/surface.h"

// What a node is to the bake.
typedef enum mu_role {
    MU_ROLE_SCENERY,  // under no bone
    MU_ROLE_RIG,      // a bone of the rig that animates, or under one
    MU_ROLE_OTHER_RIG // likewise, of a rig that does not
} mu_role;

// Where one of a surface's bones ends up.
typedef struct mu_bone_home {
    uint32_t joint;     // MUSTER_NONE: the model's origin
    mu_matrix to_joint; // from the source's vertices to the joint's space
} mu_bone_home;

// Mesh `first_mesh + i` of the level is section i of its surface. The reserve's sections come last,
// past the level's `mesh_count`.
typedef struct mu_baked_level {
    uint32_t source;      // its number in the model
    mu_level level;       // the parts that were kept, and then the reserve's
    uint32_t drawn_parts; // how many come before the reserve's
    mu_surface surface;
    mu_bone_home *homes; // for each of the surface's bones
    uint32_t **morphs;   // for each part, the asset's number for each of its morphs
} mu_baked_level;

// The part and morph whose tracks drive one of the asset's morphs.
typedef struct mu_morph_source {
    const char *name;
    int32_t node;
    uint32_t index;
    float reach; // the most that it moves a vertex at weight 1, in metres
} mu_morph_source;

typedef struct mu_extra_section {
    uint32_t tag;
    uint32_t version;
    mu_bytes bytes;
} mu_extra_section;

typedef struct mu_baker {
    muster_job *job;
    mu_arena *arena;
    mu_model *model; // a copy with clips of its own
    muster_bake_options options;
    mu_pose rest;

    bool is_rigid;
    int32_t carrier; // the one bone that rigid equipment was skinned to, or MU_NONE
    // An entry a node.
    mu_role *roles;
    bool *is_bone;         // of any rig
    bool *is_animated;     // some clip takes its transform away from rest
    uint32_t *node_joints; // MUSTER_NONE where it is not a joint
    MU_LIST(int32_t) joint_nodes;
    MU_LIST(mu_morph_source) morph_sources;
    mu_baked_level levels[MUSTER_MAX_LEVELS];
    uint32_t level_count;
    uint32_t *material_numbers; // of each of the model's, or MUSTER_NONE until it is baked
    uint32_t *image_numbers;    // likewise
    float worst_error;          // of the keys, in metres

    // The file's sections.
    mu_file_info info;
    mu_file_level file_levels[MUSTER_MAX_LEVELS];
    mu_buffer text;
    mu_buffer data;
    mu_bytes controller;
    MU_LIST(mu_file_joint) joints;
    MU_LIST(mu_file_morph) morphs;
    MU_LIST(mu_file_socket) sockets;
    MU_LIST(mu_file_clip) clips;
    MU_LIST(uint16_t) places;
    MU_LIST(mu_rotation_key) rotation_keys;
    MU_LIST(float) float_keys;
    MU_LIST(mu_palette_entry) entries;
    MU_LIST(mu_matrix) corrections;
    MU_LIST(mu_file_mesh) meshes;
    MU_LIST(mu_file_target) targets;
    MU_LIST(mu_file_material) materials;
    MU_LIST(mu_file_image) images;
    MU_LIST(mu_extra_section) extras;
} mu_baker;

// Everything lives in `arena`. `options` may be NULL. `reserve` is NULL, or a list of parts for each of
// the model's levels, which are baked like the level's own and share its palette, but are not drawn.
bool mu_baker_run(mu_baker *baker, muster_job *job, mu_arena *arena, const mu_model *model,
                  const muster_bake_options *options, const mu_part_list *reserve);

// Renumbers each mesh's vertices for muster_skin(). Not for a caller that has stored anything by vertex.
bool mu_baker_sort_vertices(mu_baker *baker);

// The bytes are not copied until the file is written.
bool mu_baker_add_section(mu_baker *baker, uint32_t tag, uint32_t version, mu_bytes bytes);

// Check the arena after these two. NULL data gives MUSTER_NONE.
mu_text_offset mu_baker_add_text(mu_baker *baker, const char *text);
mu_data_offset mu_baker_add_data(mu_baker *baker, const void *data, size_t size);

// Bakes one of the model's materials with its images, once. MU_NONE gives MUSTER_NONE.
bool mu_baker_add_material(mu_baker *baker, int32_t material, uint32_t *number);

// Lays the file out in `arena`, and checks that the runtime accepts it.
bool mu_baker_write(mu_baker *baker, mu_arena *arena, mu_bytes *file);

// Makes the public result out of mu_baker_write(). NULL on failure.
muster_baked *mu_baker_finish(mu_baker *baker);

#endif
