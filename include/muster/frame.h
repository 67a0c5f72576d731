// What a frame gives the renderer. A vertex is at
//
//     instance.transform * sum(weight * palettes[instance.palette + batch.first_entry + entry]) * position
//
// after its morphs, or at `instance.transform * position` in a mesh with no influences.
#ifndef MUSTER_FRAME_H
#define MUSTER_FRAME_H

#include "muster/character.h"

#ifdef __cplusplus
extern "C" {
#endif

// One character or item in one view.
typedef struct muster_instance {
    muster_matrix transform;
    muster_matrix previous_transform; // a frame ago; the same after a spawn or a teleport
    uint32_t palette;                 // in matrices, from the start of the frame's palettes
    uint32_t previous_palette;        // the same unless the pose changed within one level
    uint32_t morph_weights;           // in floats, from the same start: one for each of the asset's morphs
    uint32_t tints;                   // in floats, from the same start: four per colour of a wardrobe
    uint32_t tint;
    uint32_t user_id;
    muster_character character; // itself, or what carries it
} muster_instance;

// Posed vertices in model space, which take the place of a mesh's own. This struct will not grow.
typedef struct muster_dynamic_vertices {
    const muster_vec3 *positions;
    const muster_vec3 *previous_positions;
    const muster_vec3 *normals;
    const float *tangents; // NULL where the mesh has none
} muster_dynamic_vertices;

// One instanced draw. The meshes of one level share their instances.
typedef struct muster_batch {
    const muster_mesh *mesh;
    uint64_t mesh_id; // never reused in a world, so it can key the host's GPU buffers
    uint32_t view;
    uint32_t level;
    uint32_t first_instance;
    uint32_t instance_count;
    uint32_t first_entry;                   // where the mesh's entries start within an instance's palette
    const muster_dynamic_vertices *dynamic; // NULL, or vertices that need no palette
    // Meshes with the same one differ only in their indices, so they can share a vertex buffer. It is the
    // `mesh_id` where nothing is shared, and otherwise an id from the same series, and retires as those do.
    uint64_t vertices_id;
} muster_batch;

// In matrices. This struct will not grow.
typedef struct muster_range {
    uint32_t first, count;
} muster_range;

// Later versions may add types: ignore those that you do not know.
typedef enum muster_event_type {
    MUSTER_EVENT_LEVEL = 0,          // `value` is a watched character's level, or MUSTER_HIDDEN
    MUSTER_EVENT_CLIP = 1,           // `value` is an event that the controller's file put in a clip
    MUSTER_EVENT_LOOPED = 2,         // `value` is the clip
    MUSTER_EVENT_FINISHED = 3,       // `value` is the clip
    MUSTER_EVENT_STATE = 4,          // `value` is the state that was entered
    MUSTER_EVENT_MESHES_RETIRED = 5, // `value` meshes, from `mesh_id` on, will not be drawn again
    MUSTER_EVENT_LOOK_CHANGED = 6,   // a rebuilt outfit shows from this frame
    MUSTER_EVENT_LOOK_FAILED = 7,    // `value` is a muster_status; the old look stays
    MUSTER_EVENT_IMAGES_RETIRED = 8  // `value` images, from `image_id` on, will not be drawn again
} muster_event_type;

typedef struct muster_event {
    muster_event_type type;
    int32_t value;
    muster_character character;
    uint32_t user_id;
    uint32_t layer; // of the controller
    uint64_t mesh_id;
    uint64_t image_id;
    uint32_t clip; // of a clip event, a loop or a finish; otherwise MUSTER_NONE
    float weight;  // of that clip at that moment, with its blend, its fade and its layer: 0 to 1
} muster_event;

// Instances, batches and events may gain fields, so step through them by their strides, in bytes.
typedef struct muster_frame {
    uint64_t number; // from 1
    const muster_matrix *palettes;
    uint32_t palette_count;
    const muster_range *changed; // the parts of `palettes` that this frame wrote
    uint32_t changed_count;
    const muster_instance *instances;
    uint32_t instance_count;
    uint32_t instance_stride;
    const muster_batch *batches; // in order of view
    uint32_t batch_count;
    uint32_t batch_stride;
    const muster_event *events; // one clip's are in order of time
    uint32_t event_count;
    uint32_t event_stride;
    uint32_t evaluated_count; // characters whose time moved on
    uint32_t posed_count;     // characters whose palettes were written
    uint32_t shared_count;    // characters that are drawn in a shared pose: see muster_share_poses()
    uint64_t triangle_count;  // of all batches
    float budget_height;      // the screen height below which the budget coarsens characters, or 0
} muster_frame;

// The frame and its arrays last until the next evaluate, commit or update. After muster_evaluate() it
// holds events alone, and the commit adds to those. A batch's mesh lasts as long as the frame, unless the
// host destroys its asset.
MUSTER_API const muster_frame *muster_get_frame(const muster_world *world);

// An id for an image of a kind in use, or else 0. It is never reused in a world, as the address may be, so
// it can key the host's textures.
MUSTER_API uint64_t muster_get_image_id(const muster_world *world, const muster_image *image);

// One instance, below `instance_count`.
static inline const muster_instance *muster_frame_instance(const muster_frame *frame, uint32_t index) {
    return (const muster_instance *)((const char *)frame->instances + (size_t)index * frame->instance_stride);
}

// One batch, below `batch_count`.
static inline const muster_batch *muster_frame_batch(const muster_frame *frame, uint32_t index) {
    return (const muster_batch *)((const char *)frame->batches + (size_t)index * frame->batch_stride);
}

// One event, below `event_count`.
static inline const muster_event *muster_frame_event(const muster_frame *frame, uint32_t index) {
    return (const muster_event *)((const char *)frame->events + (size_t)index * frame->event_stride);
}

#ifdef __cplusplus
}
#endif

#endif
