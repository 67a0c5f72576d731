// A frame made by hand from the stateless sampler, with no world: any level of any asset, at any time.
#ifndef VIEW_SAMPLED_FRAME_H
#define VIEW_SAMPLED_FRAME_H

#include "view/support.h"

#include <muster/frame.h>

#define MAX_SAMPLED_INSTANCES (MUSTER_MAX_LEVELS + 1) // a chain and its original

typedef struct asset_level {
    const muster_asset *asset;
    uint32_t level;
    uint32_t id; // its own among all that the renderer will see
} asset_level;

// All zero is empty. Do not copy one: the frame points into it.
typedef struct sampled_frame {
    muster_frame frame;
    muster_range changed;
    muster_instance instances[MAX_SAMPLED_INSTANCES];
    muster_batch *batches;
    size_t batch_capacity;
    muster_matrix *palettes;
    size_t palette_capacity;
    muster_transform *locals; // of the instance that was added last
    size_t local_capacity;
    muster_matrix *joints;
    size_t joint_capacity;
} sampled_frame;

void sampled_frame_begin(sampled_frame *sampled);
void sampled_frame_add(sampled_frame *sampled, asset_level shown, uint32_t clip, float seconds,
                       muster_matrix transform);
void sampled_frame_free(sampled_frame *sampled);

// The morph weights of one of the frame's instances, for the caller to change.
float *sampled_frame_morph_weights(sampled_frame *sampled, uint32_t instance);

// The height of the lowest vertex at rest.
float sampled_frame_lowest_point(const muster_asset *asset);

// A socket of the instance that was added last, in world space.
muster_matrix sampled_frame_socket(const sampled_frame *sampled, const muster_socket *socket);

#endif
