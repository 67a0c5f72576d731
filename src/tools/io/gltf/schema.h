// What the reader and the writer agree on: the specification's constants, and the form of passthrough JSON.
//
// An element keeps its own JSON object, less what the model has fields for. A texture's sampler and a
// slot's scale or strength stay too, and the fields override them. It holds no index that the writer
// renumbers:
// - a texture's "sampler" is the sampler itself;
// - a material's texture slots have no "index" and no "texCoord";
// - an accessor that an extension uses is inlined, as {"width": n, "values": [...]}, with its
//   "componentType" if that must stay an integer one;
// - a VRM's references to a mesh name the model's node that holds it, as "node", and a bind has its morph's
//   name in MU_GLTF_MORPH_NAME;
// - a clip's "channels" are those that Muster does not play, each with its sampler inlined.
#ifndef MU_TOOLS_IO_GLTF_SCHEMA_H
#define MU_TOOLS_IO_GLTF_SCHEMA_H

#include "tools/model/passthrough.h"

enum {
    MU_GLB_MAGIC = 0x46546C67,
    MU_GLB_JSON_CHUNK = 0x4E4F534A,
    MU_GLB_BINARY_CHUNK = 0x004E4942,
    MU_GLB_HEADER_BYTES = 12,
    MU_GLB_CHUNK_HEADER_BYTES = 8
};

typedef enum mu_gltf_component {
    MU_GLTF_BYTE = 5120,
    MU_GLTF_UNSIGNED_BYTE = 5121,
    MU_GLTF_SHORT = 5122,
    MU_GLTF_UNSIGNED_SHORT = 5123,
    MU_GLTF_UNSIGNED_INT = 5125,
    MU_GLTF_FLOAT = 5126
} mu_gltf_component;

typedef enum mu_gltf_mode {
    MU_GLTF_POINTS,
    MU_GLTF_LINES,
    MU_GLTF_LINE_LOOP,
    MU_GLTF_LINE_STRIP,
    MU_GLTF_TRIANGLES,
    MU_GLTF_TRIANGLE_STRIP,
    MU_GLTF_TRIANGLE_FAN
} mu_gltf_mode;

enum {
    MU_GLTF_NEAREST = 9728,
    MU_GLTF_CLAMP = 33071,
    MU_GLTF_MIRROR = 33648,
    MU_GLTF_REPEAT = 10497
};

#define MU_GLTF_LOD "MSFT_lod"
#define MU_GLTF_COVERAGE "MSFT_screencoverage"
#define MU_GLTF_INSTANCING "EXT_mesh_gpu_instancing"
#define MU_GLTF_VISIBILITY "KHR_node_visibility"
#define MU_GLTF_MORPH_NAME "muster_morph"
#define MU_GLTF_POINTER "KHR_animation_pointer"
#define MU_GLTF_TEXTURE_TRANSFORM "KHR_texture_transform"

// In the extras of the head of a chain of levels that the writer made. Its value is the version of that
// arrangement.
#define MU_GLTF_STAND_IN "muster_levels"
#define MU_GLTF_STAND_IN_VERSION 1
#define MU_GLTF_ON_NODE_VERSION 2 // the head is the model's own node, and the coarser ones are its twins
#define MU_GLTF_BY_PICTURE "muster_by_picture" // 1 beside coverages that come from pictures

// Names by the values of the model's enumerations. Each list ends with NULL.
extern const char *const mu_gltf_target_names[];
extern const char *const mu_gltf_interpolation_names[];
extern const char *const mu_gltf_alpha_names[];

// The index of `name` in such a list, or MU_NONE. `name` may be NULL.
int32_t mu_gltf_find_name(const char *const *names, const char *name);

// 0 for an unknown component type.
size_t mu_gltf_component_size(uint32_t component);

// An accessor's type and its number of components. 0 and NULL stand for those that Muster has no use for.
uint32_t mu_gltf_type_width(const char *type);
const char *mu_gltf_type_name(uint32_t width);

// NULL if the object, which may be NULL, has no such extension.
json_t *mu_gltf_extension(const json_t *object, const char *name);

// Whether `index` is an index into `list`. Passthrough JSON can outlive what it referred to.
bool mu_gltf_is_index(const json_t *index, const json_t *list);

// Removes `object[group][key]`, and the group if that empties it.
void mu_gltf_remove(json_t *object, const char *group, const char *key);

// Removes a node's MSFT_lod chain, and the extras that go with it.
void mu_gltf_remove_chain(json_t *node);

// The pointer of a channel's target, or NULL.
const char *mu_gltf_pointer_of(const json_t *target);

// Steps a pointer, which may be NULL, past `prefix` and an index below `count`. MU_NONE if it has no such.
int32_t mu_gltf_take_index(const char **text, const char *prefix, size_t count);

// Whether a node's own JSON says that it is not visible.
bool mu_gltf_is_invisible(const json_t *node);

// The image that one of a texture's extensions names, or NULL.
const json_t *mu_gltf_extension_source(const json_t *texture);

// Adds to `made` what becomes of one entry of a VRM's list. `key` is "node" in VRM 1, and "mesh" before.
typedef void mu_gltf_reference_mapper(void *context, json_t *entry, const char *key, json_t *made);

// Remakes each of a VRM's lists that refer to meshes, with no entry twice. False if memory ran out.
bool mu_gltf_map_mesh_references(json_t *root, mu_gltf_reference_mapper *map, void *context);

// Whether a member of a material, at any depth, is a texture slot.
bool mu_gltf_is_texture_slot(const char *key, const json_t *value);

// A material's normal scale or occlusion strength, which is 1 unless the slot gives a number.
float mu_gltf_slot_factor(const json_t *material, const char *slot, const char *key);

#endif
