// Gathers characters into groups of eight for the kernel. A group must have one plan. It is fastest when all
// its characters play the same clips, and next when their programs have the same shape, so a character waits
// for those first, and what is left at the end is merged.
#ifndef MU_RUNTIME_WORLD_GROUPING_H
#define MU_RUNTIME_WORLD_GROUPING_H

#include "runtime/pose/kernel.h"

#define MU_GROUPING_BINS 256
#define MU_GROUPING_SAMPLES 32768

typedef struct mu_group_member {
    const mu_matrix *const *corrections;
    uint32_t slot; // of its palette
    uint32_t character;
    uint16_t first_sample; // among the grouping's
    uint8_t sample_count;
    uint8_t steps;   // a bit for each of the program's dear steps that it has
    bool has_extras; // for its program
    bool has_items;
} mu_group_member;

typedef struct mu_bin {
    const mu_pose_plan *plan;
    uint64_t key;
    uint32_t count;
    uint32_t slot;
    mu_group_member members[MU_GROUP];
} mu_bin;

// An open-addressed table, at most half full. All zero is empty.
typedef struct mu_bin_table {
    uint16_t slots[2 * MU_GROUPING_BINS]; // a bin's index plus one
    uint32_t count;
    mu_bin bins[MU_GROUPING_BINS];
} mu_bin_table;

// All zero is empty.
typedef struct mu_grouping {
    mu_bin_table tables[2];
    mu_bin *latest; // of the first table, or NULL
    uint32_t sample_count;
    mu_clip_sample samples[MU_GROUPING_SAMPLES];
} mu_grouping;

// Called with each group, full or not.
typedef struct mu_group_sink {
    void (*pose)(const void *context, const mu_bin *bin);
    const void *context;
} mu_group_sink;

// Leaves it empty.
void mu_grouping_flush(mu_grouping *grouping, mu_group_sink sink);

// Makes room for the next character's samples, and returns where they go.
static inline uint16_t mu_grouping_begin(mu_grouping *grouping, mu_group_sink sink) {
    if (grouping->sample_count + MU_MAX_SAMPLES > MU_GROUPING_SAMPLES) {
        mu_grouping_flush(grouping, sink);
    }
    return (uint16_t)grouping->sample_count;
}

// Two keys that collide only make a slower group. With a plain shift of the stage, a compiler would read it
// and the clip in one load, which must wait for the two stores that have just been made.
static inline uint64_t mu_grouping_key(const mu_clip_sample *samples, uint32_t count, uint32_t steps,
                                       bool by_clips) {
    uint64_t key = steps;
    for (uint32_t i = 0; i < count; i++) {
        key = (key << 21 | key >> 43) +
              (samples[i].stage * UINT32_C(0x10001) + (by_clips ? samples[i].clip : 0)) + 1;
    }
    return key;
}

// For mu_grouping_place().
mu_bin *mu_grouping_find_bin(mu_grouping *grouping, const mu_pose_plan *plan, uint64_t key,
                             const mu_clip_sample *samples, uint32_t count, uint32_t steps,
                             mu_group_sink sink);

// The bin for a character whose samples have just been written. The caller fills in its next member, and then
// calls mu_bin_commit().
static inline mu_bin *mu_grouping_place(mu_grouping *grouping, const mu_pose_plan *plan, uint32_t count,
                                        uint32_t steps, mu_group_sink sink) {
    const mu_clip_sample *samples = &grouping->samples[grouping->sample_count];
    uint64_t key = mu_grouping_key(samples, count, steps, true);
    grouping->sample_count += count;
    mu_bin *bin = grouping->latest;
    return bin && bin->key == key && bin->plan == plan
               ? bin
               : mu_grouping_find_bin(grouping, plan, key, samples, count, steps, sink);
}

static inline void mu_bin_commit(mu_bin *bin, mu_group_sink sink) {
    if (++bin->count == MU_GROUP) {
        sink.pose(sink.context, bin);
        bin->count = 0;
    }
}

#endif
