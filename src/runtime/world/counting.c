// The end of the visibility pass: each character's shadow level, its items' levels, whether it shares a pose,
// and the instances and palette slots that all of that takes.
#include "base/simd/simd.h"
#include "runtime/world/world.h"

#include <string.h>

// The kernel's rule, for one height: a level stays while the height is in its range, widened by the hysteresis.
// One past the last level is hidden.
static inline int32_t level_at(const mu_kind *kind, int32_t level, float height, float hysteresis) {
    const float *thresholds = kind->cull_params.thresholds;
    while (level > 0 && height >= thresholds[level - 1] * (1 + hysteresis)) {
        level--;
    }
    while (level < MUSTER_MAX_LEVELS && height < thresholds[level] * (1 - hysteresis)) {
        level++;
    }
    return level;
}

static void choose_shadow_level(mu_character *character, const mu_kind *kind, float height) {
    int32_t level = level_at(kind, 0, height, 0);
    level = MU_MIN(level, (int32_t)kind->asset->info.level_count - 1);
    if (level > character->wanted.level && character->forced_level == MUSTER_AUTOMATIC) {
        character->wanted.shadow_level = (uint32_t)level & 7;
    }
}

static inline void count_in_views(const muster_world *world, mu_slice *slice, uint32_t mesh_set, int32_t level,
                                  uint32_t views) {
    uint32_t *count = slice->instance_counts + mu_instance_count_index(world, mesh_set, (uint32_t)level);
    for (; views; views >>= 1) {
        *count++ += views & 1;
    }
}

// Either level may be MUSTER_HIDDEN.
static inline void count_instances(const muster_world *world, mu_slice *slice, uint32_t mesh_set,
                                   mu_level_pair levels, uint32_t views) {
    uint32_t shadows = views & world->views.shadow_views;
    if (levels.level != MUSTER_HIDDEN) {
        count_in_views(world, slice, mesh_set, levels.level, views ^ shadows);
    }
    if (shadows && levels.shadow_level != MUSTER_HIDDEN) {
        count_in_views(world, slice, mesh_set, levels.shadow_level, shadows);
    }
}

static inline mu_level_pair levels_by_picture(const muster_world *world, const mu_character *character,
                                              uint32_t index, const mu_heights *heights) {
    const mu_item *item = mu_item_at(world, index);
    const mu_mesh_set *carrier = mu_mesh_set_of(world, character);
    const mu_kind *kind = mu_kind_at(world, world->mesh_sets.list.items[item->mesh_set]->kind);
    float size = kind->cull_params.size * carrier->sockets[item->socket].relative_size;
    size *= item->has_offset ? mu_item_link_at(world, index)->offset->stretch : 1;
    int32_t hidden = (int32_t)kind->asset->info.level_count;
    int32_t level = level_at(kind, item->level == MUSTER_HIDDEN ? hidden : item->level, size * heights->budgeted,
                             item->is_new ? 0 : world->views.level_hysteresis);
    int32_t shadow_level = level;
    if (character->views & world->views.shadow_views) {
        shadow_level = level_at(kind, 0, size * heights->shadow, 0);
        shadow_level = MU_MAX(shadow_level, level);
    }
    return (mu_level_pair){level == hidden ? MUSTER_HIDDEN : level,
                           shadow_level == hidden ? MUSTER_HIDDEN : shadow_level};
}

static inline mu_level_pair item_levels(const muster_world *world, const mu_character *character, uint32_t index,
                                        const mu_heights *heights) {
    const mu_item *item = mu_item_at(world, index);
    uint32_t parent = character->state.has_nested_items ? mu_item_link_at(world, index)->parent : MUSTER_NONE;
    mu_level_pair levels = {item->wanted_level, item->wanted_level};
    if (item->wanted_level == MUSTER_AUTOMATIC) {
        const muster_asset *asset = world->mesh_sets.list.items[item->mesh_set]->asset;
        if (character->results.hidden) {
            return (mu_level_pair){MUSTER_HIDDEN, MUSTER_HIDDEN};
        }
        levels = asset->info.levels_by_picture
                     ? levels_by_picture(world, character, index, heights)
                     : (mu_level_pair){mu_automatic_level(asset, character->wanted.level),
                                       mu_automatic_level(asset, character->wanted.shadow_level)};
    }
    if (parent != MUSTER_NONE) {
        const mu_item *carrier = mu_item_at(world, parent);
        levels.level = carrier->level == MUSTER_HIDDEN ? MUSTER_HIDDEN : levels.level;
        levels.shadow_level = carrier->shadow_level == MUSTER_HIDDEN ? MUSTER_HIDDEN : levels.shadow_level;
    }
    return levels;
}

static inline void count_items(const muster_world *world, mu_slice *slice, const mu_character *character,
                               const mu_heights *heights) {
    for (uint32_t i = character->first_item; i != MUSTER_NONE;) {
        mu_item *item = mu_item_at(world, i);
        mu_prefetch_ahead(item);
        mu_level_pair levels = item_levels(world, character, i, heights);
        if (item->level != levels.level || item->shadow_level != levels.shadow_level) {
            item->level = (int8_t)levels.level; // most frames leave the cache line clean
            item->shadow_level = (int8_t)levels.shadow_level;
        }
        count_instances(world, slice, item->mesh_set, levels, character->views);
        i = item->next;
    }
}

static inline bool same_detail(mu_detail a, mu_detail b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline void count_slots(mu_slice *slice, const mu_character *character, uint32_t index) {
    bool has_slots = character->palette != MUSTER_NONE;
    bool resized = has_slots;
    if (character->results.visible) {
        bool suits = same_detail(character->slots, character->wanted) ||
                     (character->slots.shares_pose && character->wanted.shares_pose);
        resized = !has_slots || !suits;
        slice->range_count += resized || character->requests.repose;
    }
    if (resized && !MU_LIST_PUSH(&slice->arena, &slice->resized, index)) {
        slice->failed = true;
    }
}

void mu_count_slots(const muster_world *world, mu_slice *slice, uint32_t index) {
    count_slots(slice, mu_character_at(world, index), index);
}

// False if the character waits for a table. In most frames it goes on as it is.
static inline bool choose_pose(const muster_world *world, mu_slice *slice, mu_character *character,
                               uint32_t index, float height) {
    if (!(height < world->sharing.max_height)) {
        return true;
    }
    mu_detail shared = character->wanted;
    shared.shares_pose = true;
    bool is_settled = !character->results.evaluated && !character->requests.repose &&
                      !character->state.needs_own_pose && !world->output.follows_restore;
    if (is_settled && same_detail(character->slots, shared)) {
        character->wanted = shared;
        return true;
    }
    return (is_settled && !character->slots.shares_pose) || mu_sharing_decide(world, slice, index, height);
}

static inline void count_character(const muster_world *world, mu_slice *slice, mu_character *character,
                                   uint32_t index, const mu_kind *kind, const mu_heights *heights) {
    if (character->results.visible) {
        if (character->views & world->views.shadow_views) {
            choose_shadow_level(character, kind, heights->shadow);
        }
        if (!character->results.hidden && !character->state.holds_dropped_item) {
            count_instances(world, slice, character->mesh_set,
                            (mu_level_pair){character->wanted.level, character->wanted.shadow_level},
                            character->views);
        }
        count_items(world, slice, character, heights);
        if (!choose_pose(world, slice, character, index, heights->camera)) {
            return;
        }
    }
    count_slots(slice, character, index);
}

void mu_count_group(const muster_world *world, mu_slice *slice, uint32_t first, const mu_culled_group *group) {
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        if (group->kinds[lane]) {
            const mu_cull_result *result = &group->result;
            mu_heights heights = {result->height.lane[lane], result->budgeted_height.lane[lane],
                                  result->shadow_height.lane[lane]};
            count_character(world, slice, &group->characters[lane], first + lane, group->kinds[lane], &heights);
        }
    }
}
