// What a frame gives the host, and the arrays behind it.
#ifndef MU_RUNTIME_WORLD_OUTPUT_H
#define MU_RUNTIME_WORLD_OUTPUT_H

#include "base/memory.h"
#include "muster/frame.h"

typedef MU_LIST(muster_event) mu_event_list;

typedef struct mu_frame_output {
    muster_frame frame;
    MU_LIST(muster_range) changed;
    MU_LIST(muster_instance) instances;
    MU_LIST(muster_batch) batches;
    MU_LIST(muster_batch) dynamic_batches;
    mu_event_list events;
    mu_event_list queued_events; // apart, since the host may be reading the frame's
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

#endif
