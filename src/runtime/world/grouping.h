// Gathers characters into groups of eight for the kernel. A group must have one plan. It is fastest when all
// its characters play the same clips, and next when their programs have the same shape, so a character waits
// for those first, and what is left at the end is merged.
#ifndef MU_RUNTIME_WORLD_GROUPING_H
#define MU_RUNTIME_WORLD_GROUPING_H

#include "runtime/pose/kernel.h"

#define MU_GROUPING_BINS 512
#define MU_GROUPING_SAMPLES 8192

typedef struct mu_group_member {
    uint32_t character;
    uint16_t first_sample; // among the grouping's
    uint8_t sample_count;
    uint8_t steps; // a bit for each of the program's later steps that it has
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
    uint32_t sample_count;
    mu_clip_sample samples[MU_GROUPING_SAMPLES];
} mu_grouping;

// Called with each group, full or not.
typedef struct mu_group_sink {
    void (*pose)(const void *context, const mu_bin *bin);
    const void *context;
} mu_group_sink;

// Room for the next character's samples.
mu_clip_sample *mu_grouping_begin(mu_grouping *grouping, mu_group_sink sink);

// The member's `first_sample` is set here, to those that the caller has just written.
void mu_grouping_add(mu_grouping *grouping, const mu_pose_plan *plan, mu_group_member member,
                     mu_group_sink sink);

// Leaves it empty.
void mu_grouping_flush(mu_grouping *grouping, mu_group_sink sink);

#endif
