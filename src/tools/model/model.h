// The one in-memory model, in metres with Y up. Readers fill it, algorithms change it, writers
// and the baker consume it.
//
// Everything lives in the model's arena. Indices are positions in its lists, and MU_NONE is no
// index. Names are valid UTF-8 and never NULL, but may be empty or repeated. Arrays of vertices and
// keys are never changed once they are in a model, so meshes may share them.
#ifndef MU_TOOLS_MODEL_MODEL_H
#define MU_TOOLS_MODEL_MODEL_H

#include "base/math.h"
#include "muster/model.h"
#include "tools/image/sampler.h"
#include "tools/support/buffer.h"
#include "tools/support/job.h"

#define MU_NONE (-1)
#define MU_SOCKET_PREFIX "attachment." // names a node that marks a socket

// What a glTF element holds beyond the fields here (extensions, extras and the like), as a JSON
// object, or NULL. Algorithms copy it along and never look inside.
typedef const char *mu_passthrough_json;

typedef struct mu_node {
    const char *name;
    int32_t parent;
    mu_transform rest; // relative to the parent
    bool outside_scene;
    const char *camera_or_light; // NULL, or "camera" or "light"
    mu_passthrough_json passthrough;
} mu_node;

typedef struct mu_skin {
    const char *name;
    uint32_t joint_count;
    int32_t *joints; // nodes
    mu_matrix *inverse_binds;
    mu_passthrough_json passthrough;
} mu_skin;

// Vertex data with no field of its own: TEXCOORD_n, COLOR_n and custom ones, by their glTF names.
// Texture coordinates start at the image's top left. Colours are linear.
typedef struct mu_attribute {
    const char *name;
    uint32_t width; // floats per vertex, 1 to 4
    float *values;
} mu_attribute;

// Offsets at weight 1, one per vertex. Each array may be NULL.
typedef struct mu_morph {
    mu_vec3 *positions;
    mu_vec3 *normals;
    mu_vec3 *tangents;
    mu_attribute *attributes;
    uint32_t attribute_count;
} mu_morph;

// Readers turn strips, fans and loops into lists. Algorithms skip all but triangles.
typedef enum mu_topology {
    MU_TRIANGLES,
    MU_LINES,
    MU_POINTS
} mu_topology;

typedef struct mu_primitive {
    mu_topology topology;
    int32_t material;
    uint32_t vertex_count;
    uint32_t index_count;
    uint32_t *indices; // never NULL; front faces are counter-clockwise
    mu_vec3 *positions;
    mu_vec3 *normals; // NULL: flat shading
    float *tangents;  // NULL, or four per vertex with the handedness last
    mu_attribute *attributes;
    uint32_t attribute_count;
    // `influence_count` slots per vertex, or 0 without skinning. Joints index the part's skin. Weights
    // descend and sum to one, no joint repeats, and unused slots are zero in both arrays.
    uint32_t influence_count;
    uint16_t *joints;
    float *weights;
    mu_morph *morphs; // as many as the mesh has
    mu_passthrough_json passthrough;
} mu_primitive;

typedef struct mu_mesh {
    const char *name;
    mu_primitive *primitives;
    uint32_t primitive_count;
    uint32_t morph_count;
    const char **morph_names; // never NULL while there are morphs, like the weights
    float *morph_weights;     // at rest
    mu_passthrough_json passthrough;
} mu_mesh;

// A mesh in the scene. With a skin it follows the joints and ignores its node's transform; without,
// it is rigid on its node. Either way, clips animate its morphs through its node. Generated levels
// reuse the node and the skin of the part that they stand for.
typedef struct mu_part {
    int32_t node;
    int32_t mesh;
    int32_t skin;
    float *morph_weights; // NULL, or this part's own in place of the mesh's
    // Meshes of one group are shown together, and may be shown without any other: a wardrobe's body is
    // group 0, and each of its parts has its own. Every other model has group 0 alone.
    uint32_t group;
} mu_part;

typedef MU_LIST(mu_part) mu_part_list;

typedef struct mu_level {
    mu_part_list parts;
    float screen_height;      // below it the next level shows, or nothing; 0 if the file does not say
    bool has_camera_or_light; // that belongs to this level alone
} mu_level;

typedef struct mu_image {
    const char *name;
    const char *mime_type; // "" if unknown
    mu_bytes encoded;      // empty if the file is missing or may not be read
    const char *uri;       // NULL if embedded; else the path as the source gave it, decoded
    mu_passthrough_json passthrough;
} mu_image;

typedef struct mu_texture {
    const char *name;
    int32_t image;
    mu_texture_wrap wrap[2];
    bool nearest; // magnified without filtering
    mu_passthrough_json passthrough;
} mu_texture;

// The slots of the core glTF material. Extensions add others, named by their JSON path too.
#define MU_SLOT_BASE_COLOUR "pbrMetallicRoughness/baseColorTexture"
#define MU_SLOT_METALLIC_ROUGHNESS "pbrMetallicRoughness/metallicRoughnessTexture"
#define MU_SLOT_NORMAL "normalTexture"
#define MU_SLOT_OCCLUSION "occlusionTexture"
#define MU_SLOT_EMISSIVE "emissiveTexture"

typedef struct mu_texture_use {
    const char *slot;
    int32_t texture;
    uint32_t uv_set;
    bool transformed;         // whether `uv_transform` applies
    float uv_transform[2][3]; // rows that take (u, v, 1) to the image; for reading only
} mu_texture_use;

typedef enum mu_alpha {
    MU_ALPHA_OPAQUE,
    MU_ALPHA_MASK,
    MU_ALPHA_BLEND
} mu_alpha;

typedef struct mu_material {
    const char *name;
    float base_colour[4]; // linear
    float emissive[3];
    float metallic;
    float roughness;
    mu_alpha alpha;
    float alpha_cutoff;
    bool double_sided;
    float normal_scale;       // of the normal texture's X and Y
    float occlusion_strength; // of the occlusion texture, 0 to 1
    bool extended_shading;    // a glTF extension in `passthrough` changes its look, as clear coat does
    mu_texture_use *textures;
    uint32_t texture_count;
    mu_passthrough_json passthrough;
} mu_material;

typedef enum mu_target {
    MU_TRANSLATION,
    MU_ROTATION,
    MU_SCALE,
    MU_MORPH_WEIGHTS
} mu_target;
typedef enum mu_interpolation {
    MU_LINEAR,
    MU_STEP,
    MU_CUBIC
} mu_interpolation;

typedef struct mu_channel {
    int32_t node;
    mu_target target;
    mu_interpolation interpolation;
    uint32_t width;     // floats per value: 3, 4, or the number of morphs
    uint32_t key_count; // at least 1
    float *times;       // never descending
    float *values;      // a value per key; cubic keys are in-tangent, value, out-tangent
    mu_passthrough_json passthrough;
} mu_channel;

typedef struct mu_clip {
    const char *name;
    float start; // the earliest and the latest key's time
    float end;
    mu_channel *channels;
    uint32_t channel_count;
    mu_passthrough_json passthrough;
} mu_clip;

typedef struct mu_bone_map mu_bone_map;

typedef struct muster_model {
    mu_arena arena;
    const char *path;       // where it was read from, for messages
    MU_LIST(mu_node) nodes; // in the file's order, with no cycle; a parent may follow its child
    MU_LIST(mu_skin) skins;
    MU_LIST(mu_mesh) meshes;
    MU_LIST(mu_material) materials;
    MU_LIST(mu_texture) textures;
    MU_LIST(mu_image) images;
    MU_LIST(mu_clip) clips;
    MU_LIST(const char *) empty_clips; // the names of those that a reader skipped for having no keys
    mu_level levels[MUSTER_MAX_LEVELS];
    uint32_t level_count;     // at least 1
    bool levels_by_picture;   // their screen heights come from pictures
    bool lod0_on_node;        // in glTF, LOD0's mesh stays on its node and does not move to a child
    mu_part_list other_parts; // outside the scene, or else hidden: in no level
    mu_passthrough_json passthrough;
    const mu_bone_map *bone_map; // NULL, or the user's, for matching other files to this one
} mu_model;

// Empty, with one level. Free it with muster_model_destroy().
mu_model *mu_model_create(muster_job *job, const char *path);

// A model with lists of its own, whose elements still point into `source`, which must outlive
// it. This is the cheap way to write or measure a variation: one level, fewer clips.
mu_model *mu_model_view(muster_job *job, const mu_model *source);

// Every node, depth first, with roots and siblings in the file's order. NULL if memory ran out.
int32_t *mu_model_node_order(const mu_model *model, mu_arena *arena);

// Whether any skin has the node.
bool mu_model_is_joint(const mu_model *model, int32_t node);

// Whether any level has a part on the node.
bool mu_model_holds_mesh(const mu_model *model, int32_t node);

// Per node: whether any skin has it. NULL if memory ran out.
bool *mu_joint_flags(const mu_model *model, mu_arena *arena);

// By name, or by number as in "#0". An empty clip gives MU_NONE. Fails with the nearest name, and
// for a name that two clips share.
bool mu_model_find_clip(muster_job *job, const mu_model *model, const char *name, int32_t *clip);

// Both count triangle primitives alone.
size_t mu_level_triangle_count(const mu_model *model, const mu_level *level);
size_t mu_level_vertex_count(const mu_model *model, const mu_level *level);

// The most bones that weigh on one skinned vertex, or zero if no part is skinned.
uint32_t mu_level_influence_count(const mu_model *model, const mu_level *level);

mu_material mu_material_default(void);
const mu_texture_use *mu_material_find_texture(const mu_material *material, const char *slot);
const mu_attribute *mu_primitive_find_attribute(const mu_primitive *primitive, const char *name);

// Whether both have the same set of texture coordinates, and the same transform.
bool mu_texture_uses_align(const mu_texture_use *a, const mu_texture_use *b);

// One coordinate in the image, from a vertex's two. `use` may be NULL.
static inline float mu_texture_coordinate(const mu_texture_use *use, const float *uv, size_t axis) {
    const float *row = use && use->transformed ? use->uv_transform[axis] : NULL;
    return row ? row[0] * uv[0] + row[1] * uv[1] + row[2] : uv[axis];
}

// The values of `width` floats that the channel holds, with any tangents.
static inline size_t mu_channel_value_count(const mu_channel *channel) {
    return (size_t)channel->key_count * (channel->interpolation == MU_CUBIC ? 3 : 1);
}

// The value at a key, without its tangents.
static inline const float *mu_channel_key(const mu_channel *channel, uint32_t key) {
    return channel->values +
           (channel->interpolation == MU_CUBIC ? 3 * (size_t)key + 1 : key) * channel->width;
}

// Sets `start` and `end` from the keys.
void mu_clip_update_range(mu_clip *clip);

#endif
