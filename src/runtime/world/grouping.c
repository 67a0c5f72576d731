#include "runtime/world/grouping.h"

#include "base/hash.h"

// What a bin's members have in common. Each kind of bin hands its leftovers to the next, in the other table.
typedef enum likeness {
    SAME_CLIPS,
    SAME_SHAPE,
    SAME_PLAN
} likeness;

// Two keys that collide only make a slower group.
static uint64_t key_of(const mu_grouping *grouping, const mu_pose_plan *plan, mu_group_member member,
                       likeness by) {
    const uint64_t multiplier = 0x9E3779B97F4A7C15U;
    uint64_t key = (uintptr_t)plan;
    if (by != SAME_PLAN) {
        key = (key ^ member.steps) * multiplier;
        const mu_clip_sample *samples = &grouping->samples[member.first_sample];
        for (uint32_t i = 0; i < member.sample_count; i++) {
            key = (key + ((uint32_t)samples[i].stage << 16 | (by == SAME_CLIPS ? samples[i].clip : 0)) + 1) *
                  multiplier;
        }
    }
    return mu_mix(key);
}

// NULL if the bin would be new, and the table is full.
static mu_bin *find_bin(mu_bin_table *table, const mu_pose_plan *plan, uint64_t key) {
    uint32_t slot = (uint32_t)(key % MU_COUNT(table->slots));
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

static void add_member(mu_grouping *grouping, const mu_pose_plan *plan, mu_group_member member, likeness by,
                       mu_group_sink sink) {
    mu_bin_table *table = &grouping->tables[by % 2];
    mu_bin *bin = find_bin(table, plan, key_of(grouping, plan, member, by));
    if (!bin) {
        if (by != SAME_CLIPS) {
            pose_all(table, sink);
        }
        add_member(grouping, plan, member, by == SAME_CLIPS ? SAME_SHAPE : by, sink);
        return;
    }
    bin->members[bin->count++] = member;
    if (bin->count == MU_GROUP) {
        sink.pose(sink.context, bin);
        bin->count = 0;
    }
}

static void merge_leftovers(mu_grouping *grouping, likeness from, likeness to, mu_group_sink sink) {
    mu_bin_table *table = &grouping->tables[from % 2];
    for (const mu_bin *bin = table->bins; bin < table->bins + table->count; bin++) {
        for (uint32_t i = 0; i < bin->count; i++) {
            add_member(grouping, bin->plan, bin->members[i], to, sink);
        }
        table->slots[bin->slot] = 0;
    }
    table->count = 0;
}

void mu_grouping_flush(mu_grouping *grouping, mu_group_sink sink) {
    merge_leftovers(grouping, SAME_CLIPS, SAME_SHAPE, sink);
    merge_leftovers(grouping, SAME_SHAPE, SAME_PLAN, sink);
    pose_all(&grouping->tables[SAME_PLAN % 2], sink);
    grouping->sample_count = 0;
}

mu_clip_sample *mu_grouping_begin(mu_grouping *grouping, mu_group_sink sink) {
    if (grouping->sample_count + MU_MAX_SAMPLES > MU_GROUPING_SAMPLES) {
        mu_grouping_flush(grouping, sink);
    }
    return &grouping->samples[grouping->sample_count];
}

void mu_grouping_add(mu_grouping *grouping, const mu_pose_plan *plan, mu_group_member member,
                     mu_group_sink sink) {
    member.first_sample = (uint16_t)grouping->sample_count;
    grouping->sample_count += member.sample_count;
    add_member(grouping, plan, member, SAME_CLIPS, sink);
}
