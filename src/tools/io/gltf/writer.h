// The inside of the glTF writer. When memory runs out, the scratch arena is marked as
// failed. jansson takes NULL for any value, so the stages go on, and the end checks once.
#ifndef MU_TOOLS_IO_GLTF_WRITER_H
#define MU_TOOLS_IO_GLTF_WRITER_H

#include "base/hash.h"
#include "tools/io/gltf/schema.h"
#include "tools/support/file.h"

typedef enum mu_gltf_use {
    MU_GLTF_FOR_DATA, // keys and the like
    MU_GLTF_FOR_BINDS,
    MU_GLTF_FOR_VERTICES,
    MU_GLTF_FOR_INDICES,
    MU_GLTF_FOR_MORPH // vertices too, and sparse where that is smaller
} mu_gltf_use;

// What an accessor is made from. The data must last until the writer is done.
typedef struct mu_gltf_source {
    const void *data;
    uint32_t count;
    uint32_t width;
    mu_gltf_component component;
    mu_gltf_use use;
    bool bounded; // needs "min" and "max"
} mu_gltf_source;

// A node of the file that holds a mesh for a node of the model.
typedef struct mu_gltf_mesh_node {
    int32_t node;
    int32_t mesh; // in the file
    const mu_mesh *source;
    bool is_twin; // it stands beside the model's node, and not beneath it
    struct mu_gltf_mesh_node *next;
} mu_gltf_mesh_node;

typedef struct mu_gltf_writer {
    muster_job *job;
    const mu_model *model;
    const char *path;
    bool is_glb;
    mu_outputs *outputs;
    mu_arena scratch;
    bool not_finite; // the model holds a NaN or an infinity
    json_t *root;
    mu_buffer binary;
    mu_buffer data;                  // one view for keys, which ends the binary
    mu_buffer sparse;                // scratch
    int32_t data_view;               // MU_NONE until there is some
    MU_LIST(mu_gltf_source) sources; // per accessor
    mu_hash_map source_map;          // by their bytes
    int32_t *mesh_numbers;           // in the file, for each of the model's; MU_NONE if it is not written
    mu_gltf_mesh_node **mesh_nodes;  // a list for each of the model's nodes
} mu_gltf_writer;

// writer.c. Each takes the reference of the value that it is given.

void mu_gltf_set(mu_gltf_writer *writer, json_t *object, const char *key, json_t *value);
void mu_gltf_set_integer(mu_gltf_writer *writer, json_t *object, const char *key, int64_t value);
void mu_gltf_set_index(mu_gltf_writer *writer, json_t *object, const char *key, int32_t index); // or MU_NONE
void mu_gltf_set_text(mu_gltf_writer *writer, json_t *object, const char *key, const char *text);

json_t *mu_gltf_number_value(mu_gltf_writer *writer, float value);

// Leaves the member out if it equals `fallback`, which may be NULL.
void mu_gltf_set_numbers(mu_gltf_writer *writer, json_t *object, const char *key, const float *values,
                         size_t count, const float *fallback);

// Appends to the list `key`, which is made if need be. Returns the value's index.
int32_t mu_gltf_append(mu_gltf_writer *writer, json_t *object, const char *key, json_t *value);

// The object `key`, which is made if need be.
json_t *mu_gltf_member(mu_gltf_writer *writer, json_t *object, const char *key);

// A new object with that name, unless it is empty, and the passthrough members.
json_t *mu_gltf_begin(mu_gltf_writer *writer, const char *name, mu_passthrough_json passthrough);

// write_accessors.c

// `target` may be 0.
int32_t mu_gltf_add_view(mu_gltf_writer *writer, mu_bytes bytes, int target);

// Equal data gives the same accessor.
int32_t mu_gltf_add_accessor(mu_gltf_writer *writer, mu_gltf_source source);

// Turns a member that the reader inlined into an accessor again.
void mu_gltf_restore_accessor(mu_gltf_writer *writer, json_t *object, const char *key, bool bounded);

// The vectors, or a copy if the first `length` of any one's `width` floats need scaling to unit length.
const float *mu_gltf_unit_vectors(mu_gltf_writer *writer, const float *values, size_t count, uint32_t width,
                                  uint32_t length);

void mu_gltf_finish_binary(mu_gltf_writer *writer);

// write_nodes.c

int32_t mu_gltf_root_of(const mu_model *model, int32_t node);

// Whether the node will be in the written scene, as it is if its root is.
bool mu_gltf_is_shown(const mu_model *model, int32_t node);

// write_skins.c

// glTF wants a skin's joints to be distinct and under one root. Adds the nodes that this takes.
bool mu_gltf_conform_skins(muster_job *job, mu_model *model);

// write_materials.c

// Percent-encoded.
json_t *mu_gltf_uri(mu_gltf_writer *writer, const char *path);

// The stages, in their order.

bool mu_gltf_write_materials(mu_gltf_writer *writer);
void mu_gltf_write_meshes(mu_gltf_writer *writer);
void mu_gltf_write_nodes(mu_gltf_writer *writer);
void mu_gltf_write_references(mu_gltf_writer *writer);
void mu_gltf_write_skins(mu_gltf_writer *writer);
void mu_gltf_write_clips(mu_gltf_writer *writer);

#endif
