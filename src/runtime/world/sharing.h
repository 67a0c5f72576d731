// Which characters draw a shared pose. One that does is evaluated at its interval like any other, so its
// events and root motion are the same. Each evaluation leaves a cursor in a table, which runs on between
// turns.
#ifndef MU_RUNTIME_WORLD_SHARING_H
#define MU_RUNTIME_WORLD_SHARING_H

#include "runtime/world/playback.h"
#include "runtime/world/pose_tables.h"
#include "runtime/world/slices.h"

#include <string.h>

typedef struct mu_pose_cursor {
    float progress; // through the motion, from 0 to 1, as of `tick`
    float rate;     // of that, a second
    uint32_t row;   // among the palettes: the one that it was last drawn with
    uint16_t table;
    uint8_t tick;
    uint8_t loops : 1;
    uint8_t item_height : 7; // a mu_height_step(), below which none of the character's items shows
} mu_pose_cursor;

// A screen height's logarithm, in eighths of an octave: 0 to 127, for 2^-16 and less to 1 and more.
static inline uint32_t mu_height_step(float height) {
    const int32_t first = (127 - 16) * 8; // a float's exponent and three bits of its mantissa
    int32_t bits;
    memcpy(&bits, &height, sizeof bits);
    return (uint32_t)MU_MIN(MU_MAX(bits / (1 << 20) - first, 0), 127);
}

typedef struct mu_sharing {
    float max_error;
    float max_height; // on screen, above which nobody shares; 0 while it is off
    uint64_t max_bytes;
    size_t cursor_blocks;     // of characters, that have theirs
    uint64_t next_collection; // the number of the first frame that may look for unused tables
    mu_pose_tables tables;
} mu_sharing;

// Gives every character a cursor, if poses are shared. False, with the error set, if memory runs out.
bool mu_sharing_reserve(muster_world *world);

// For the visibility pass, with a visible character that is no higher than `max_height`. Sets its
// `wanted.shares_pose`, or else is false: it needs a table, and waits in the slice for mu_sharing_resolve().
bool mu_sharing_decide(const muster_world *world, mu_slice *slice, uint32_t index, float height);

// For a visible character that has shared a pose until this frame. Workers may call it.
void mu_sharing_leave(const muster_world *world, uint32_t index);

// After items' screen heights have changed.
void mu_sharing_forget_item_heights(muster_world *world);

// Makes the tables that characters wait for, and counts their work. False, with the error set, on failure.
bool mu_sharing_resolve(muster_world *world);

// The row that the cursor has come to.
static inline uint32_t mu_cursor_step(const mu_pose_cursor *cursor, const mu_pose_table *table,
                                      const mu_clock *clock) {
    const float far = 1e6F; // passes: well inside an integer's range
    float progress = cursor->progress + cursor->rate * (float)clock->seconds_since[cursor->tick];
    progress = progress > -far ? MU_MIN(progress, far) : 0;
    if (cursor->loops) {
        progress -= (float)(int32_t)progress;
        progress += (float)(progress < 0);
    }
    return (uint32_t)(int32_t)(mu_clamp(progress, 0, 1) * (float)table->steps + 0.5F);
}

#endif
