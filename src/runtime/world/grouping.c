#include "runtime/world/grouping.h"

// The first table's bins have the same clips. Their leftovers go to the second's, which have the same shape,
// and those back to the first, by their plans alone.
#define BY_CLIPS 0
#define BY_SHAPE 1
#define BY_PLAN BY_CLIPS

// NULL if the bin would be new, and the table is full.
static inline mu_bin *find_bin(mu_bin_table *table, const mu_pose_plan *plan, uint64_t key) {
    uint32_t slot =
        (uint32_t)(((key ^ (uintptr_t)plan) * 0x9E3779B97F4A7C15U >> 40) % MU_COUNT(table->slots));
    for (; table->slots[slot]; slot = (slot + 1) % MU_COUNT(table->slots)) {
        mu_bin *bin = &table->bins[table->slots[slot] - 1];
        if (bin->key == key && bin->plan == plan) {
            return bin;
        }
    }
    if (table->count == MU_GROUPING_BINS) {
        return NULL;
    }
    mu_bin *bin = &table->bins[table->count++];
    bin->plan = plan;
    bin->key = key;
    bin->count = 0;
    bin->slot = slot;
    table->slots[slot] = (uint16_t)table->count;
    return bin;
}

static void pose_all(mu_bin_table *table, mu_group_sink sink) {
    for (const mu_bin *bin = table->bins; bin < table->bins + table->count; bin++) {
        if (bin->count > 0) {
            sink.pose(sink.context, bin);
        }
        table->slots[bin->slot] = 0;
    }
    table->count = 0;
}

// With no room for a new bin, those that wait are posed as they are.
static mu_bin *require_bin(mu_bin_table *table, const mu_pose_plan *plan, uint64_t key, mu_group_sink sink) {
    mu_bin *bin = find_bin(table, plan, key);
    if (!bin) {
        pose_all(table, sink);
        bin = find_bin(table, plan, key);
    }
    return bin;
}

static void merge_leftovers(mu_grouping *grouping, mu_bin_table *from, mu_bin_table *to, mu_group_sink sink) {
    for (const mu_bin *bin = from->bins; bin < from->bins + from->count; bin++) {
        for (const mu_group_member *member = bin->members; member < bin->members + bin->count; member++) {
            uint64_t key = to == &grouping->tables[BY_PLAN]
                               ? 0
                               : mu_grouping_key(&grouping->samples[member->first_sample],
                                                 member->sample_count, member->steps, false);
            mu_bin *merged = require_bin(to, bin->plan, key, sink);
            merged->members[merged->count] = *member;
            mu_bin_commit(merged, sink);
        }
        from->slots[bin->slot] = 0;
    }
    from->count = 0;
}

void mu_grouping_flush(mu_grouping *grouping, mu_group_sink sink) {
    mu_bin_table *tables = grouping->tables;
    merge_leftovers(grouping, &tables[BY_CLIPS], &tables[BY_SHAPE], sink);
    merge_leftovers(grouping, &tables[BY_SHAPE], &tables[BY_PLAN], sink);
    pose_all(&tables[BY_PLAN], sink);
    grouping->sample_count = 0;
    grouping->latest = NULL;
}

mu_bin *mu_grouping_find_bin(mu_grouping *grouping, const mu_pose_plan *plan, uint64_t key,
                             const mu_clip_sample *samples, uint32_t count, uint32_t steps,
                             mu_group_sink sink) {
    grouping->latest = find_bin(&grouping->tables[BY_CLIPS], plan, key);
    return grouping->latest ? grouping->latest
                            : require_bin(&grouping->tables[BY_SHAPE], plan,
                                          mu_grouping_key(samples, count, steps, false), sink);
}
