// How a frame's work is split. A slice is a range of characters for one task, and is posed a window at a
// time.
#ifndef MU_RUNTIME_WORLD_SLICES_H
#define MU_RUNTIME_WORLD_SLICES_H

#include "runtime/world/cull.h"
#include "runtime/world/grouping.h"
#include "runtime/world/output.h"

// Characters: enough to fill vectors from a hundred kinds, and few enough to be in the cache for their
// instances.
#define MU_WINDOW 4096

typedef struct mu_waiting_character {
    uint32_t index;
    float height;
} mu_waiting_character;

// Its lists grow on the worker, in an arena of its own.
typedef struct mu_slice {
    _Alignas(MU_CACHE_LINE) mu_arena arena;
    uint32_t begin, end;
    mu_event_list events;
    MU_LIST(uint32_t) resized;             // characters whose palette slots no longer suit
    MU_LIST(uint32_t) riders;              // which wait for their carriers
    MU_LIST(mu_waiting_character) waiting; // for a table of poses
    uint32_t deepest_rider;
    uint32_t *instance_counts; // see mu_instance_count_index(); later, where the next instance goes
    uint32_t evaluated_count;
    uint32_t posed_count;
    uint32_t shared_count;
    uint32_t range_count;  // characters whose slots will be written
    muster_range *changed; // with room for that many
    uint32_t changed_count;
    bool is_out_of_order; // `resized` is, since some characters were counted late
    bool lacks_table_room;
    bool failed;
} mu_slice;

// One thread's scratch memory.
typedef struct mu_worker {
    mu_lanes_matrix *slots; // one per joint, and one more
    mu_lanes *locals;       // MU_LOCALS_PER_JOINT per joint
    mu_matrix *models;      // per joint, for calls on whole poses
    mu_grouping *grouping;
} mu_worker;

typedef struct mu_frame_work {
    mu_slice *slices;
    uint32_t slice_capacity;
    uint32_t slice_count;
    bool is_large_crowd;
    float cutoff; // the budget's, for the visibility pass
    mu_worker *workers;
    uint32_t worker_joints;            // the largest skeleton that their scratch holds
    MU_LIST(uint32_t) instance_counts; // of all slices
} mu_frame_work;

bool mu_slices_init(muster_world *world);
void mu_slices_destroy(muster_world *world);
bool mu_slices_partition(muster_world *world);
bool mu_workers_reserve(muster_world *world, uint32_t joint_count);

// The parallel passes, in their order: visibility.c, counting.c, posing.c and instances.c.
void mu_update_visibility(const muster_world *world, mu_slice *slice);
void mu_update_riders(const muster_world *world, mu_slice *slice, uint32_t depth);
void mu_count_group(const muster_world *world, mu_slice *slice, uint32_t first, const mu_culled_group *group,
                    uint32_t lanes);
void mu_count_slots(const muster_world *world, mu_slice *slice, uint32_t index); // of one that waited

// Poses the window's characters, and lists those that are drawn. Returns their number.
uint32_t mu_pose_window(const muster_world *world, mu_slice *slice, const mu_worker *worker, uint32_t begin,
                        uint32_t end, uint32_t drawn[MU_WINDOW]);
void mu_write_instances(const muster_world *world, mu_slice *slice, const uint32_t *drawn, uint32_t count);

// Writes the pose on show to the character's current slot, by the time that the caller flushes the grouping.
void mu_pose_character(const muster_world *world, const mu_worker *worker, uint32_t index);
void mu_pose_flush(const muster_world *world, const mu_worker *worker);

#endif
