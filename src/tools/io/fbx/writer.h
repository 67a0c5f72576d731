// What the parts of the FBX writer share. The file is in centimetres with Y up. Steps report a lack
// of memory through the arena alone, and skip what they then cannot do.
#ifndef MU_TOOLS_IO_FBX_WRITER_H
#define MU_TOOLS_IO_FBX_WRITER_H

#include "tools/io/fbx/emit.h"
#include "tools/model/pose.h"

#define MU_FBX_UNITS_PER_METRE 100.0

typedef enum mu_fbx_object_type {
    MU_FBX_MODEL,
    MU_FBX_NODE_ATTRIBUTE,
    MU_FBX_GEOMETRY,
    MU_FBX_DEFORMER,
    MU_FBX_POSE,
    MU_FBX_MATERIAL,
    MU_FBX_TEXTURE,
    MU_FBX_VIDEO,
    MU_FBX_STACK,
    MU_FBX_LAYER,
    MU_FBX_CURVE_NODE,
    MU_FBX_CURVE,
    MU_FBX_OBJECT_TYPE_COUNT
} mu_fbx_object_type;

typedef enum mu_fbx_role {
    MU_FBX_EMPTY,
    MU_FBX_BONE,
    MU_FBX_MESH,
    MU_FBX_LOD_GROUP,
    MU_FBX_LEFT_OUT
} mu_fbx_role;

// An FBX node of the file. FBX node i is the model's node i; those for levels follow.
typedef struct mu_fbx_out_node {
    const char *name;
    mu_fbx_role role;
    int32_t parent;
    mu_transform rest;
    mu_matrix bind; // in the world
    bool is_bound;  // whether a skin gave `bind`
    bool is_hidden;
    uint32_t part_count; // on its node, in all levels
    int64_t id;
} mu_fbx_out_node;

// A part of a level, as a mesh of the file.
typedef struct mu_fbx_out_mesh {
    mu_part part;
    uint32_t level;
    bool is_hidden;        // and in no level
    bool lists_every_bone; // with those that have no vertices
    int32_t fbx_node;
    mu_skin skin;       // with no joints if the mesh is rigid in the file
    mu_matrix to_node;  // from the part's vertices to the FBX node's space
    int64_t *morph_ids; // of its blend shape channels
} mu_fbx_out_mesh;

typedef struct mu_fbx_connection {
    int64_t member;
    int64_t owner;        // zero is the scene
    const char *property; // or NULL
} mu_fbx_connection;

typedef struct mu_fbx_frame_rate {
    double frames; // per second
    int32_t mode;  // FBX's number for it
} mu_fbx_frame_rate;

typedef struct mu_fbx_writer {
    muster_job *job;
    const mu_model *model;
    bool lod_group;
    mu_arena arena; // scratch, until the file is written
    bool failed;    // with the job's error set
    mu_fbx_emitter emit;
    mu_pose rest;
    mu_fbx_frame_rate frame_rate;
    MU_LIST(mu_fbx_out_node) fbx_nodes;
    MU_LIST(mu_fbx_out_mesh) meshes;
    MU_LIST(mu_fbx_connection) connections;
    int64_t *material_ids;   // and last, one for primitives with none; zero until written
    mu_image *images;        // the model's, in formats that importers read
    int64_t *video_ids;      // per image; zero until written
    const char **take_names; // by clip
    int64_t last_id;
    uint32_t object_counts[MU_FBX_OBJECT_TYPE_COUNT];
} mu_fbx_writer;

// Opens an object's record, for the caller to close, and returns its id.
int64_t mu_fbx_open_object(mu_fbx_writer *writer, mu_fbx_object_type type, const char *name,
                           const char *class_name, const char *subtype);
void mu_fbx_connect(mu_fbx_writer *writer, int64_t member, int64_t owner, const char *property);

// Decides the FBX nodes and meshes, and the bind pose. False if memory ran out.
bool mu_fbx_lay_out(mu_fbx_writer *writer);

// Names, in one warning, what glTF's extensions hold and FBX cannot.
void mu_fbx_warn_of_losses(mu_fbx_writer *writer);

void mu_fbx_write_nodes(mu_fbx_writer *writer);
void mu_fbx_write_mesh(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh);
void mu_fbx_write_deformers(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh, int64_t geometry,
                            size_t vertex_count);
void mu_fbx_write_clips(mu_fbx_writer *writer);

// Writes the material on its first use. `material` may be MU_NONE.
int64_t mu_fbx_material_id(mu_fbx_writer *writer, int32_t material);

// The rate on whose frames most keys lie.
mu_fbx_frame_rate mu_fbx_find_frame_rate(const mu_model *model);
int64_t mu_fbx_ticks(const mu_fbx_writer *writer, double seconds);

void mu_fbx_matrix_record(mu_fbx_emitter *emit, const char *name, const mu_matrix *matrix);

// FBX has no lines or points, so their primitives count as empty.
static inline uint32_t mu_fbx_vertex_count(const mu_primitive *primitive) {
    return primitive->topology == MU_TRIANGLES ? primitive->vertex_count : 0;
}

static inline uint32_t mu_fbx_corner_count(const mu_primitive *primitive) {
    return primitive->topology == MU_TRIANGLES ? primitive->index_count : 0;
}

static inline void mu_fbx_store_vec3(double *to, mu_vec3 vector, double factor) {
    to[0] = vector.x * factor;
    to[1] = vector.y * factor;
    to[2] = vector.z * factor;
}

#endif
