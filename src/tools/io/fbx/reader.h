// What the parts of the FBX reader share.
#ifndef MU_TOOLS_IO_FBX_READER_H
#define MU_TOOLS_IO_FBX_READER_H

#include "tools/io/fbx/euler.h"
#include "tools/io/fbx/scene.h"
#include "tools/model/model.h"

// The vectors of a node's transform. A take may animate any of them.
typedef enum mu_fbx_vector {
    MU_FBX_TRANSLATION,
    MU_FBX_ROTATION,
    MU_FBX_SCALING,
    MU_FBX_PRE_ROTATION,
    MU_FBX_POST_ROTATION,
    MU_FBX_ROTATION_OFFSET,
    MU_FBX_ROTATION_PIVOT,
    MU_FBX_SCALING_OFFSET,
    MU_FBX_SCALING_PIVOT,
    MU_FBX_VISIBILITY, // one number
    MU_FBX_VECTOR_COUNT
} mu_fbx_vector;

extern const char *const mu_fbx_vector_names[MU_FBX_VECTOR_COUNT];

typedef struct mu_fbx_vectors {
    double of[MU_FBX_VECTOR_COUNT][3];
} mu_fbx_vectors;

// A node at one moment, before its way of inheriting scale is turned into a plain hierarchy.
typedef struct mu_fbx_node_pose {
    mu_transform local;   // its scale includes what it inherits axis by axis
    mu_vec3 parent_scale; // what its parent's scale must not do to it; ones in a plain hierarchy
} mu_fbx_node_pose;

// One target of a blend shape channel. It is full at one percentage, and gone at its neighbours'.
typedef struct mu_fbx_morph {
    const mu_fbx_object *channel;
    const mu_fbx_object *shape;
    double full;
    double below, above;    // the neighbours; `full` where there is none
    double lowest, highest; // of the channel's targets and zero, past which it extrapolates
    double at_rest;
} mu_fbx_morph;

// FBX node i is the model's node i.
typedef struct mu_fbx_node {
    const mu_fbx_object *object;
    mu_fbx_vectors vectors;
    mu_fbx_node_pose rest;
    uint32_t rotation_order;
    bool rotation_active; // whether the order and the pre- and post-rotation count
    int32_t parent;
    bool plain;           // whether it inherits its parent's whole matrix
    int32_t scale_source; // if not: the FBX node whose scale multiplies its own, or MU_NONE
    bool needs_helper;    // a child that is not plain has to escape its non-uniform scale
    int32_t scale_node;   // the node that has its scale: itself, or its helper
    int32_t part_node;    // where its mesh is
    bool is_hidden;       // at rest and in every take
    bool hides_by_scale;  // takes show and hide its rigid mesh
    bool is_bound;        // whether its skin gave `bind`
    mu_matrix bind;       // where it was in the world when its mesh was bound
    MU_LIST(mu_fbx_morph) morphs;
} mu_fbx_node;

typedef struct mu_fbx_reader {
    muster_job *job;
    mu_model *model;
    mu_arena arena; // scratch, until the file is read
    mu_fbx_document document;
    mu_fbx_scene scene;
    bool allow_outside_files;
    const char *creator;     // the exporter, as "Blender (stable FBX IO) - 4.2"
    const char *application; // the program that it ran in, as "Maya"
    double metres;           // in one of the file's units
    mu_transform axes;       // from the file's to ours
    double frame_rate;
    double ticks_per_second;
    mu_fbx_node *fbx_nodes;
    size_t fbx_node_count;
    int32_t *order; // parents first
    MU_LIST(struct mu_fbx_take *) takes;
} mu_fbx_reader;

// The steps, in order. Takes are sampled before the nodes are final, as they decide the helpers.
bool mu_fbx_read_nodes(mu_fbx_reader *reader);
bool mu_fbx_find_morphs(mu_fbx_reader *reader);
bool mu_fbx_sample_takes(mu_fbx_reader *reader);
bool mu_fbx_finish_nodes(mu_fbx_reader *reader);
bool mu_fbx_read_materials(mu_fbx_reader *reader);
bool mu_fbx_read_meshes(mu_fbx_reader *reader);
bool mu_fbx_make_clips(mu_fbx_reader *reader);
bool mu_fbx_follow_moved_skins(mu_fbx_reader *reader);
bool mu_fbx_read_user_properties(mu_fbx_reader *reader);

// Part of mu_fbx_read_nodes(): sets `is_hidden` and `hides_by_scale`.
bool mu_fbx_read_visibility(mu_fbx_reader *reader);

// Widens `range`, a lowest and a highest value, by the numbers of a child's array.
bool mu_fbx_include_range(mu_fbx_reader *reader, const mu_fbx_record *parent, const char *name,
                          double range[2]);

// Whether the link is to curves of a take, and one of them changes.
bool mu_fbx_link_varies(mu_fbx_reader *reader, const mu_fbx_link *link, bool *varies);

// The FBX node's mesh geometry, or NULL.
mu_fbx_object *mu_fbx_node_geometry(const mu_fbx_node *fbx_node);

// Evaluates an FBX node, given the full scales of its parent and its scale source at that moment, and notes
// whether the parent needs a helper.
bool mu_fbx_evaluate_node(mu_fbx_reader *reader, const mu_fbx_node *fbx_node, const mu_fbx_vectors *vectors,
                          mu_vec3 parent_scale, mu_vec3 source_scale, mu_fbx_node_pose *pose);

// The transform of the model's node. Its helper, if it has one, takes `pose->local.scale`.
mu_transform mu_fbx_node_transform(const mu_fbx_reader *reader, const mu_fbx_node *fbx_node,
                                   const mu_fbx_node_pose *pose);

// The parts of mu_fbx_read_materials(), in order. A texture that names no file gives a use of MU_NONE.
bool mu_fbx_read_embedded_images(mu_fbx_reader *reader);
bool mu_fbx_use_texture(mu_fbx_reader *reader, const mu_fbx_object *material, mu_fbx_object *texture,
                        mu_texture_use *use);
bool mu_fbx_name_images(mu_fbx_reader *reader);

float mu_fbx_morph_weight(const mu_fbx_morph *morph, double percent);

// One mesh on its way in. FBX keeps positions, skins and morphs by point; our vertices split them.
typedef struct mu_fbx_mesh_job {
    mu_fbx_reader *reader;
    mu_arena arena;
    mu_fbx_node *fbx_node;
    const mu_fbx_object *geometry;
    mu_matrix to_node;         // from the points in the file, to metres
    mu_matrix to_normal_space; // the same without the change of unit, for directions
    size_t point_count;
    uint32_t **vertex_points; // for each primitive, the point of each vertex
    mu_mesh mesh;
    int32_t skin;
} mu_fbx_mesh_job;

bool mu_fbx_read_skin(mu_fbx_mesh_job *work);
bool mu_fbx_read_morphs(mu_fbx_mesh_job *work);

static inline mu_vec3 mu_fbx_vec3(const double *numbers) {
    return mu_v3((float)numbers[0], (float)numbers[1], (float)numbers[2]);
}

#endif
