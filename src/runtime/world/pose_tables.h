// Tables of poses that far characters share. A table is one motion, with its weights rounded, at even steps
// of time. Each level that is in use has its rows among the palettes. A row is the level's palette, then the
// kind's sockets in model space, then its morph weights.
#ifndef MU_RUNTIME_WORLD_POSE_TABLES_H
#define MU_RUNTIME_WORLD_POSE_TABLES_H

#include "runtime/controller/motion.h"
#include "runtime/world/mesh_sets.h"

#define MU_WEIGHT_STEPS 16

// It has no padding, so it is hashed and compared as bytes.
typedef struct mu_table_key {
    uint32_t mesh_set;                          // whose palettes it has: see `pose_source`
    uint32_t sync_phases[MU_MAX_BLENDED_CLIPS]; // offsets among the controller's
    uint16_t clips[MU_MAX_BLENDED_CLIPS];
    uint8_t weights[MU_MAX_BLENDED_CLIPS]; // they sum to MU_WEIGHT_STEPS
    uint16_t count, sync_count;
} mu_table_key;

// In model space. A point `reach` from a socket is off by at most `distance + turn * reach`.
typedef struct mu_pose_error {
    float distance; // of the skin, and of the sockets
    float turn;
} mu_pose_error;

typedef struct mu_pose_table {
    uint32_t first_rows[MUSTER_MAX_LEVELS]; // among the palettes, or MUSTER_NONE
    uint32_t steps;                         // one fewer than its rows
    uint8_t levels;                         // a bit for each that has rows, or will have by the frame's end
    mu_pose_error step_error;               // of the nearest row
    mu_pose_error weight_error;             // for each unit of weight that rounding moved
    mu_table_key key;
} mu_pose_table;

typedef struct mu_pose_tables {
    mu_pool pool;
    MU_LIST(mu_pose_table) records;
    mu_hash_map by_key;
    uint64_t bytes;      // of the records and all their levels
    uint64_t unplaced;   // matrices of those levels that have no rows yet
    uint64_t matrices;   // of all those levels
    uint64_t abandoned;  // matrices that dropped levels still take, until the palettes are repacked
    muster_range unsent; // rows that no frame has listed as changed
} mu_pose_tables;

// The motion that a key stands for, at normal speed and not looping.
mu_motion mu_table_motion(const muster_asset *asset, const mu_table_key *key);

// MUSTER_NONE if there is none. Workers may call it.
uint32_t mu_pose_table_find(const muster_world *world, const mu_table_key *key);

// The fewest bytes that a table of the key takes for the level.
uint64_t mu_pose_table_least_bytes(const muster_world *world, const mu_table_key *key, uint32_t level);

// Measures the motion, and adds a table with no levels. MUSTER_NONE, with the error set, if memory ran out.
uint32_t mu_pose_table_add(muster_world *world, const mu_table_key *key);

// The bytes that it would grow by, to have the levels that have a bit.
uint64_t mu_pose_table_growth(const muster_world *world, const mu_pose_table *table, uint32_t levels);
void mu_pose_table_set_levels(muster_world *world, mu_pose_table *table, uint32_t levels);
void mu_pose_table_remove(muster_world *world, uint32_t index);
void mu_pose_tables_remove_of(muster_world *world, const mu_mesh_set *mesh_set);

// For the palette allocator. The first is for when it starts afresh. The second appends the rows that are
// missing, for which it has made room. False if memory ran out.
void mu_pose_tables_unplace(mu_pose_tables *tables);
bool mu_pose_tables_place(muster_world *world);

// pose_rows.c: both are false if memory ran out.

// Sets the table's steps and errors.
bool mu_pose_table_measure(muster_world *world, mu_pose_table *table);
bool mu_pose_table_write(muster_world *world, const mu_pose_table *table, uint32_t level, mu_matrix *rows);

// At the lowest rate.
uint32_t mu_motion_fewest_steps(const muster_asset *asset, const mu_motion *motion);

#endif
