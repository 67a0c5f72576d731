// Keeps the tables, and counts their memory.
#include "runtime/world/world.h"

#include <string.h>

_Static_assert(sizeof(mu_table_key) == 8 + 7 * MU_MAX_BLENDED_CLIPS, "no padding");

mu_motion mu_table_motion(const muster_asset *asset, const mu_table_key *key) {
    mu_motion motion = {.count = key->count, .sync_count = key->sync_count, .speed = 1};
    for (uint32_t i = 0; i < motion.count; i++) {
        motion.clips[i] = key->clips[i];
        motion.weights[i] = (float)key->weights[i] / MU_WEIGHT_STEPS;
        motion.sync_phases[i] = key->sync_count ? asset->controller.sync_phases + key->sync_phases[i] : NULL;
    }
    motion.length = mu_motion_length(&asset->controller, &motion);
    return motion;
}

static uint64_t hash_of(const mu_table_key *key) {
    return mu_hash_words(0, key, sizeof *key);
}

uint32_t mu_pose_table_find(const muster_world *world, const mu_table_key *key) {
    const mu_pose_tables *tables = &world->sharing.tables;
    mu_hash_cursor cursor = mu_hash_map_find(&tables->by_key, hash_of(key));
    for (uint32_t index; mu_hash_cursor_next(&cursor, &index);) {
        if (memcmp(&tables->records.items[index].key, key, sizeof *key) == 0) {
            return index;
        }
    }
    return MUSTER_NONE;
}

static uint64_t matrices_of(const muster_world *world, const mu_table_key *key, uint32_t steps,
                            uint32_t levels) {
    const mu_mesh_set *mesh_set = world->mesh_sets.list.items[key->mesh_set];
    uint64_t row = 0;
    for (uint32_t level = 0; levels >> level; level++) {
        row += levels >> level & 1 ? mesh_set->levels[level].row_size : 0;
    }
    return row * ((uint64_t)steps + 1);
}

uint64_t mu_pose_table_least_bytes(const muster_world *world, const mu_table_key *key, uint32_t level) {
    const muster_asset *asset = world->mesh_sets.list.items[key->mesh_set]->asset;
    mu_motion motion = mu_table_motion(asset, key);
    return sizeof(mu_pose_table) +
           sizeof(mu_matrix) * matrices_of(world, key, mu_motion_fewest_steps(asset, &motion), 1U << level);
}

uint32_t mu_pose_table_add(muster_world *world, const mu_table_key *key) {
    mu_pose_tables *tables = &world->sharing.tables;
    mu_pose_table table = {.key = *key};
    memset(table.first_rows, 0xFF, sizeof table.first_rows);
    uint32_t index;
    if (!mu_pose_table_measure(world, &table) ||
        !MU_POOL_ACQUIRE(&world->arena, &tables->pool, &tables->records, mu_pose_table, &index)) {
        mu_fail_memory(&world->error);
        return MUSTER_NONE;
    }
    if (!mu_hash_map_add(&world->arena, &tables->by_key, hash_of(key), index)) {
        mu_pool_release(&tables->pool, index);
        mu_fail_memory(&world->error);
        return MUSTER_NONE;
    }
    tables->records.items[index] = table;
    tables->bytes += sizeof table;
    world->mesh_sets.list.items[key->mesh_set]->table_count++;
    return index;
}

uint64_t mu_pose_table_growth(const muster_world *world, const mu_pose_table *table, uint32_t levels) {
    return sizeof(mu_matrix) *
           matrices_of(world, &table->key, table->steps, levels & ~(uint32_t)table->levels);
}

void mu_pose_table_set_levels(muster_world *world, mu_pose_table *table, uint32_t levels) {
    mu_pose_tables *tables = &world->sharing.tables;
    for (uint32_t level = 0; level < MUSTER_MAX_LEVELS; level++) {
        uint32_t bit = 1U << level;
        uint64_t matrices = matrices_of(world, &table->key, table->steps, (levels ^ table->levels) & bit);
        if (levels & bit) {
            tables->matrices += matrices;
            tables->unplaced += matrices;
            tables->bytes += matrices * sizeof(mu_matrix);
        } else {
            bool was_placed = table->first_rows[level] != MUSTER_NONE;
            tables->matrices -= matrices;
            tables->unplaced -= was_placed ? 0 : matrices;
            tables->abandoned += was_placed ? matrices : 0;
            tables->bytes -= matrices * sizeof(mu_matrix);
            table->first_rows[level] = MUSTER_NONE;
        }
    }
    table->levels = (uint8_t)levels;
}

void mu_pose_table_remove(muster_world *world, uint32_t index) {
    mu_pose_tables *tables = &world->sharing.tables;
    mu_pose_table *table = &tables->records.items[index];
    mu_pose_table_set_levels(world, table, 0);
    tables->bytes -= sizeof *table;
    world->mesh_sets.list.items[table->key.mesh_set]->table_count--;
    mu_hash_map_remove(&tables->by_key, hash_of(&table->key), index);
    mu_pool_release(&tables->pool, index);
}

void mu_pose_tables_remove_of(muster_world *world, const mu_mesh_set *mesh_set) {
    const mu_pose_tables *tables = &world->sharing.tables;
    for (uint32_t i = 0; mesh_set->table_count > 0; i++) {
        if (mu_pool_in_use(&tables->pool, i) && tables->records.items[i].key.mesh_set == mesh_set->index) {
            mu_pose_table_remove(world, i);
        }
    }
}

void mu_pose_tables_unplace(mu_pose_tables *tables) {
    for (size_t i = 0; i < tables->records.count; i++) {
        memset(tables->records.items[i].first_rows, 0xFF, sizeof tables->records.items[i].first_rows);
    }
    tables->unplaced = tables->matrices;
    tables->abandoned = 0;
    tables->unsent = (muster_range){0, 0};
}

static bool place_level(muster_world *world, mu_pose_table *table, uint32_t level) {
    mu_pose_tables *tables = &world->sharing.tables;
    mu_palette_allocator *palettes = &world->palettes;
    uint32_t first = (uint32_t)palettes->matrices.count;
    uint32_t count = (uint32_t)matrices_of(world, &table->key, table->steps, 1U << level);
    MU_ASSERT((size_t)first + count <= palettes->matrices.capacity);
    if (!mu_pose_table_write(world, table, level, palettes->matrices.items + first)) {
        return false;
    }
    table->first_rows[level] = first;
    palettes->matrices.count += count;
    palettes->initialised = MU_MAX(palettes->initialised, palettes->matrices.count);
    tables->unplaced -= count;
    tables->unsent.first = tables->unsent.count ? tables->unsent.first : first;
    tables->unsent.count = first + count - tables->unsent.first;
    return true;
}

bool mu_pose_tables_place(muster_world *world) {
    mu_pose_tables *tables = &world->sharing.tables;
    for (size_t i = 0; tables->unplaced > 0 && i < tables->records.count; i++) {
        mu_pose_table *table = &tables->records.items[i];
        for (uint32_t level = 0; table->levels >> level; level++) {
            bool is_missing = table->levels >> level & 1 && table->first_rows[level] == MUSTER_NONE;
            if (is_missing && !place_level(world, table, level)) {
                return false;
            }
        }
    }
    return true;
}
