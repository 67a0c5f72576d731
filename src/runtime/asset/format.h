// The .muster file: a header, a table of sections, and their bytes. It is little-endian, and every
// struct here is free of padding. A reader skips the sections that it does not know. docs/format.md
// tells the same in prose.
#ifndef MU_RUNTIME_ASSET_FORMAT_H
#define MU_RUNTIME_ASSET_FORMAT_H

#include "muster/world.h"

#define MU_TAG(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

#define MU_FILE_MAGIC "\x89MUSTER\n" // 8 bytes
#define MU_FILE_VERSION 1
#define MU_SECTION_VERSION 1    // of each section below that has no version of its own
#define MU_WIDENED_VERSION 2    // of INFO, CLIP and IMAG; see version_1.h
#define MU_SECTION_ALIGNMENT 16 // from the file's start

#define MU_MAX_SECTIONS 1024
#define MU_MAX_JOINTS 4096
#define MU_MAX_ENTRIES 16384 // in one level's palette
#define MU_MAX_BAKED_INFLUENCES 8
#define MU_MAX_BAKED_MORPHS 1024
#define MU_MAX_CLIPS 65535
#define MU_MAX_FRAMES (1 << 24) // in one clip; a float counts this far
#define MU_MAX_SOCKETS 4096
#define MU_MAX_BAKED_IMAGE_SIDE 16384

// An absent section is an empty one. All but TEXT, DATA and CTRL are arrays of the type named.
#define MU_TAG_INFO MU_TAG('I', 'N', 'F', 'O')            // one mu_file_info
#define MU_TAG_TEXT MU_TAG('T', 'E', 'X', 'T')            // names, each ending in a zero
#define MU_TAG_JOINTS MU_TAG('J', 'N', 'T', 'S')          // mu_file_joint
#define MU_TAG_MORPHS MU_TAG('M', 'R', 'P', 'H')          // mu_file_morph
#define MU_TAG_SOCKETS MU_TAG('S', 'O', 'C', 'K')         // mu_file_socket
#define MU_TAG_CLIPS MU_TAG('C', 'L', 'I', 'P')           // mu_file_clip
#define MU_TAG_KEY_OFFSETS MU_TAG('P', 'L', 'C', 'E')     // uint16_t
#define MU_TAG_ROTATION_KEYS MU_TAG('K', 'Q', '1', '6')   // mu_rotation_key, and one spare at the end
#define MU_TAG_FLOAT_KEYS MU_TAG('K', 'F', '3', '2')      // float, and one spare at the end
#define MU_TAG_LEVELS MU_TAG('L', 'E', 'V', 'L')          // mu_file_level
#define MU_TAG_BY_PICTURE MU_TAG('P', 'I', 'C', 'T')      // one uint32_t, 1: see levels_by_picture
#define MU_TAG_ENTRIES MU_TAG('E', 'N', 'T', 'R')         // mu_palette_entry
#define MU_TAG_CORRECTIONS MU_TAG('C', 'O', 'R', 'R')     // muster_matrix
#define MU_TAG_MESHES MU_TAG('M', 'E', 'S', 'H')          // mu_file_mesh
#define MU_TAG_SOURCE_VERTICES MU_TAG('S', 'R', 'C', 'V') // a mu_data_offset per mesh; see muster_mesh
#define MU_TAG_MODEL_VERTICES MU_TAG('M', 'V', 'T', 'X')  // uint32_t; see muster_asset
#define MU_TAG_TARGETS MU_TAG('T', 'R', 'G', 'T')         // mu_file_target
#define MU_TAG_MATERIALS MU_TAG('M', 'A', 'T', 'L')       // mu_file_material
#define MU_TAG_IMAGES MU_TAG('I', 'M', 'A', 'G')          // mu_file_image
#define MU_TAG_DATA MU_TAG('D', 'A', 'T', 'A')            // vertices, indices and images
#define MU_TAG_LINK MU_TAG('L', 'I', 'N', 'K')            // one mu_file_link, in place of clips and CTRL
#define MU_TAG_CONTROLLER MU_TAG('C', 'T', 'R', 'L')      // see controller.h

typedef struct mu_file_header {
    char magic[8];
    uint32_t version;
    uint32_t section_count; // the table follows the header
    uint64_t size;          // of the whole file
} mu_file_header;

typedef struct mu_file_section {
    uint32_t tag; // no two are the same
    uint32_t version;
    uint64_t offset;
    uint64_t size;
} mu_file_section;

typedef uint32_t mu_text_offset; // in TEXT
typedef uint32_t mu_data_offset; // bytes in DATA, a multiple of 4; MUSTER_NONE for an absent array

typedef struct mu_file_info {
    float reference_size;
    muster_vec3 reference_point;
    muster_vec3 bounds_centre; // of every level, in every clip, with its morphs
    float bounds_radius;
    uint32_t track_count;
    // The animation LOD, as in muster_animation_lod.
    uint32_t band_count;
    float band_distances[MUSTER_MAX_BANDS - 1];
    uint32_t band_intervals[MUSTER_MAX_BANDS];
    float band_hysteresis;
    muster_vec3 band_point;
    uint32_t unseen_interval;
    uint32_t prompt_events; // since version 2
} mu_file_info;

// A body that plays another asset's clips has that one's joints, and no tracks of its own.
typedef struct mu_file_link {
    uint32_t clip_set_hash[2]; // the low half first
} mu_file_link;

// A joint's bind pose in model space, as far as a rotation and one scale can express it. Keys are
// stored folded (see fold.h), so that the walk down the skeleton gives `model * frame^-1`, which is
// the skinning matrix wherever the inverse bind is `frame^-1`. Any frame gives the right pose, with one
// rule: a joint whose own scale is ever non-uniform must have the identity for a rotation here.
typedef struct mu_joint_frame {
    muster_quat rotation;
    muster_vec3 pivot;
    float scale; // above zero
} mu_joint_frame;

// A track is something that differs from rest in some clip; MUSTER_NONE is none. Tracks of all kinds
// share one numbering, in any order, and each has exactly one owner.
typedef struct mu_file_joint {
    mu_text_offset name;
    uint32_t parent;       // an earlier joint, or MUSTER_NONE; depth-first order is fastest
    muster_transform rest; // relative to the parent, not folded
    mu_joint_frame frame;
    uint32_t rotation_track;
    uint32_t translation_track;
    uint32_t scale_track;
} mu_file_joint;

typedef struct mu_file_morph {
    mu_text_offset name;
    float rest_weight;
    uint32_t track;
} mu_file_morph;

typedef struct mu_file_socket {
    mu_text_offset key;
    uint32_t joint;      // or MUSTER_NONE
    muster_matrix local; // relative to the joint, not folded
    float reach;         // the farthest that it gets from the bounds' centre, in any clip
    float stretch;       // the most that it lengthens a vector, in any clip
} mu_file_socket;

// A folded rotation times 32767. Each is on the same side as the frame before's: their dot is not negative.
typedef struct mu_rotation_key {
    int16_t x, y, z, w;
} mu_rotation_key;

// A key offset says where a clip keeps a track: a position among its constants, or with this bit, in each
// of its frames. Rotations count in rotation keys, and the others in floats: three for a folded
// translation or scale, and one for a morph.
#define MU_KEY_ANIMATED 0x8000U

// A rotation that changes slowly has keys at fewer frames, so its key offset gives two bits to its rate.
typedef enum mu_key_rate {
    MU_RATE_CONSTANT = 0,
    MU_RATE_COARSE = 1,
    MU_RATE_FULL = 2, // the same bit as MU_KEY_ANIMATED
    MU_RATE_COARSER = 3,
    MU_RATE_COUNT
} mu_key_rate;

#define MU_RATE_UNIT 0x4000U // of a rotation's key offset
#define MU_MAX_KEY_SHIFT 8

// Rotation keys at each frame whose number is a multiple of 2^shift, and at the last. Between them they are
// mixed by the frames' numbers.
typedef struct mu_coarse_keys {
    uint16_t row_width;
    uint16_t shift;
} mu_coarse_keys;

static inline uint32_t mu_coarse_row_count(uint32_t frame_count, uint32_t shift) {
    return ((frame_count - 2) >> shift) + 2;
}

// A clip's share of one array of keys: its constants, and then its frames one after another.
typedef struct mu_key_block {
    uint32_t first;
    uint32_t constant_count;
    uint32_t frame_width;
} mu_key_block;

// Frames are mixed linearly, and rotations are then normalised.
typedef struct mu_file_clip {
    mu_text_offset name;
    float duration;       // zero or more
    uint32_t frame_count; // 2 or more
    // MUSTER_NONE: frames are evenly spaced from 0 to the duration. Otherwise each frame's time, among
    // the float keys. Times never descend. Two frames at one time make a step, and the later one holds
    // from that time on.
    uint32_t first_time;
    uint32_t first_key_offset; // one for each of the asset's tracks
    mu_key_block rotations;
    mu_key_block floats;
    mu_coarse_keys coarse[2]; // since version 2; their rows follow the rotations' frames, in this order
} mu_file_clip;

// A palette's matrix is `model * frame^-1 * correction`, so a correction is `frame * inverse bind`.
typedef struct mu_palette_entry {
    uint32_t joint;      // MUSTER_NONE: the model's origin, for what does not move
    uint32_t correction; // MUSTER_NONE: the identity, which is faster
} mu_palette_entry;

// Entries are fastest in order of joint. A rigid asset has no joints and no entries. Levels share no meshes.
typedef struct mu_file_level {
    uint32_t first_mesh;
    uint32_t mesh_count;
    uint32_t first_entry;
    uint32_t entry_count;
    float screen_height;        // zero or more, and descending strictly
    uint32_t source_mesh_count; // meshes after the level's own, which only outfits draw from
} mu_file_level;

// The arrays are those of muster_mesh. No two arrays in DATA overlap.
typedef struct mu_file_mesh {
    mu_text_offset name;
    uint32_t material; // MUSTER_NONE: plain white
    uint32_t vertex_count;
    uint32_t index_count;
    uint32_t index_size;
    uint32_t influence_count;
    mu_data_offset indices;
    mu_data_offset positions;
    mu_data_offset normals;
    mu_data_offset tangents;
    mu_data_offset uvs;
    mu_data_offset colours;
    mu_data_offset entries;
    mu_data_offset weights;
    uint32_t first_target;
    uint32_t target_count;
} mu_file_mesh;

static inline uint32_t mu_index_at(const void *indices, uint32_t index_size, size_t at) {
    return index_size == 2 ? ((const uint16_t *)indices)[at] : ((const uint32_t *)indices)[at];
}

typedef struct mu_file_target {
    uint32_t morph;
    uint32_t count;
    mu_data_offset vertices;
    mu_data_offset positions;
    mu_data_offset normals;
    mu_data_offset tangents;
} mu_file_target;

typedef struct mu_file_texture {
    uint32_t image; // or MUSTER_NONE
    uint32_t wrap[2];
    uint32_t nearest;
} mu_file_texture;

typedef struct mu_file_material {
    mu_text_offset name;
    float base_colour[4];
    float emissive[3];
    float metallic;
    float roughness;
    uint32_t alpha_mode;
    float alpha_cutoff;
    uint32_t double_sided;
    mu_file_texture base_colour_texture;
    mu_file_texture metallic_roughness_texture;
    mu_file_texture normal_texture;
    mu_file_texture occlusion_texture;
    mu_file_texture emissive_texture;
} mu_file_material;

typedef struct mu_file_image {
    mu_text_offset name;
    uint32_t width;
    uint32_t height;
    mu_data_offset data;
    uint32_t encoding; // since version 2: a muster_image_encoding
    uint32_t size;     // since version 2: of a PNG or a JPEG, and otherwise 0
} mu_file_image;

#endif
