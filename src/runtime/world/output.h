// What a frame gives the host, and the arrays behind it.
#ifndef MU_RUNTIME_WORLD_OUTPUT_H
#define MU_RUNTIME_WORLD_OUTPUT_H

#include "runtime/world/hooks.h"

typedef MU_LIST(muster_event) mu_event_list;

// One set's instances, and their place among those of a batch that several sets share.
typedef struct mu_instance_copy {
    uint32_t from, count;
    uint32_t batch, offset;
} mu_instance_copy;

typedef struct mu_frame_output {
    muster_frame frame;
    MU_LIST(muster_range) changed;
    MU_LIST(muster_instance) instances;
    MU_LIST(muster_batch) batches;
    MU_LIST(muster_batch) dynamic_batches;
    MU_LIST(mu_instance_copy) instance_copies;
    mu_event_list events;
    mu_event_list queued_events; // apart, since the host may be reading the frame's
    uint32_t roomy_event_frames; // in a row, that used little of their events' room
    bool has_sent_identity;
    bool follows_restore; // so every palette is new to the host, and to the modules
} mu_frame_output;

// Joins the range to the last if they touch.
static inline void mu_ranges_append(muster_range *ranges, uint32_t *count, muster_range range) {
    if (*count > 0 && ranges[*count - 1].first + ranges[*count - 1].count == range.first) {
        ranges[*count - 1].count += range.count;
    } else if (range.count > 0) {
        ranges[(*count)++] = range;
    }
}

// Makes the batches, and turns each slice's instance counts into the offsets that it writes at.
bool mu_batches_lay_out(muster_world *world);
bool mu_batches_add_dynamic(muster_world *world);
muster_instance mu_character_instance(const muster_world *world, uint32_t index);

// For shared meshes, in this order. The first takes the place of adding the batch. The second gives the
// joined batches instances after the rest, and returns the new count. The third runs once the rest are
// written.
bool mu_batches_join(muster_world *world, mu_shared_mesh *shared, muster_batch batch);
uint32_t mu_batches_place_joined(muster_world *world, uint32_t instance_count);
void mu_batches_fill_joined(muster_world *world);

#endif
