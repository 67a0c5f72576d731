// The end of the visibility pass: each character's shadow level, its items' levels, whether it shares a pose,
// and the instances and palette slots that all of that takes.
#include "base/simd/simd.h"
#include "runtime/world/world.h"

#include <string.h>

// The kernel's rule, for one height: a level stays while the height is in its range, widened by the
// hysteresis. One past the last level is hidden.
static inline int32_t level_at(const mu_mesh_set *own, int32_t level, float height, float hysteresis) {
    const float *ends = own->level_ends;
    while (height > ends[level] * (1 + hysteresis)) {
        level--;
    }
    while (height < ends[level + 1] * (1 - hysteresis)) {
        level++;
    }
    return level;
}

static uint32_t shadow_level_of(const mu_character *character, const mu_kind *kind, float height) {
    int32_t level = level_at(kind->mesh_set, 0, height, 0);
    level = MU_MIN(level, (int32_t)kind->asset->info.level_count - 1);
    return character->forced_level == MUSTER_AUTOMATIC ? MU_MAX((uint32_t)level, character->wanted.level)
                                                       : character->wanted.level;
}

static inline void count_in_views(const muster_world *world, mu_slice *slice, uint32_t mesh_set,
                                  int32_t level, uint32_t views) {
    uint32_t *count = slice->instance_counts + mu_instance_count_index(world, mesh_set, (uint32_t)level);
    count[0] += views & 1;
    while (views >>= 1) {
        *++count += views & 1;
    }
}

// A visible character, as its items need it.
typedef struct carrier {
    const mu_character *character;
    const mu_socket_frame *sockets;
    mu_heights heights;
    uint32_t views, shadows; // a bit for each view without a shadow resolution, and with one
} carrier;

// Either level may be MUSTER_HIDDEN.
static inline void count_instances(const muster_world *world, mu_slice *slice, uint32_t mesh_set,
                                   mu_level_pair levels, const carrier *owner) {
    count_in_views(world, slice, mesh_set, MU_MAX(levels.level, 0), levels.level < 0 ? 0 : owner->views);
    if (owner->shadows && levels.shadow_level != MUSTER_HIDDEN) {
        count_in_views(world, slice, mesh_set, levels.shadow_level, owner->shadows);
    }
}

static inline mu_level_pair levels_by_picture(const muster_world *world, const carrier *owner,
                                              const mu_item *item, uint32_t index, const mu_mesh_set *own) {
    float size = mu_item_relative_size(world, owner->sockets, item, index, own);
    int32_t hidden = (int32_t)own->level_count;
    int32_t level = level_at(own, MU_MIN((uint8_t)item->level, hidden), size * owner->heights.budgeted,
                             item->is_new ? 0 : world->views.level_hysteresis);
    int32_t shadow_level = level;
    if (owner->shadows) {
        shadow_level = level_at(own, 0, size * owner->heights.shadow, 0);
        shadow_level = MU_MAX(shadow_level, level);
    }
    return (mu_level_pair){level | -(level == hidden), shadow_level | -(shadow_level == hidden)};
}

static inline mu_level_pair item_levels(const muster_world *world, const carrier *owner, const mu_item *item,
                                        uint32_t index) {
    const mu_character *character = owner->character;
    mu_level_pair levels = {item->wanted_level, item->wanted_level};
    if (item->wanted_level == MUSTER_AUTOMATIC) {
        const mu_mesh_set *own = world->mesh_sets.list.items[item->mesh_set];
        if (character->results.hidden) {
            return (mu_level_pair){MUSTER_HIDDEN, MUSTER_HIDDEN};
        }
        int32_t last = (int32_t)own->level_count - 1;
        levels = own->item_size > 0 ? levels_by_picture(world, owner, item, index, own)
                                    : (mu_level_pair){MU_MIN(character->wanted.level, last),
                                                      MU_MIN(character->wanted.shadow_level, last)};
    }
    uint32_t parent = character->state.has_nested_items ? mu_item_link_at(world, index)->parent : MUSTER_NONE;
    if (parent != MUSTER_NONE) {
        const mu_item *above = mu_item_at(world, parent);
        levels.level = above->level == MUSTER_HIDDEN ? MUSTER_HIDDEN : levels.level;
        levels.shadow_level = above->shadow_level == MUSTER_HIDDEN ? MUSTER_HIDDEN : levels.shadow_level;
    }
    return levels;
}

// Returns whether any shows.
static inline bool count_items(const muster_world *world, mu_slice *slice, const carrier *owner) {
    bool shows = false;
    for (uint32_t i = owner->character->first_item; i != MUSTER_NONE;) {
        mu_item *item = mu_item_at(world, i);
        mu_prefetch_ahead(item);
        mu_level_pair levels = item_levels(world, owner, item, i);
        if (item->level != levels.level || item->shadow_level != levels.shadow_level) {
            item->level = (int8_t)levels.level; // most frames leave the cache line clean
            item->shadow_level = (int8_t)levels.shadow_level;
        }
        count_instances(world, slice, item->mesh_set, levels, owner);
        shows |= levels.level != MUSTER_HIDDEN;
        i = item->next;
    }
    return shows;
}

// Spares a far crowd a walk through its items. Any change to those has the character posed again.
static inline bool items_stay_hidden(const muster_world *world, const carrier *owner, uint32_t index) {
    const mu_character *character = owner->character;
    return character->slots.shares_pose &&
           !(character->results.shows_items | character->requests.repose |
             character->state.has_manual_items) &&
           mu_height_step(owner->heights.budgeted) < mu_cursor_at(world, index)->item_height;
}

static inline bool same_detail(mu_detail a, mu_detail b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline void count_slots(const muster_world *world, mu_slice *slice, const mu_character *character,
                               uint32_t index) {
    bool has_slots = character->palette != MUSTER_NONE;
    bool resized = has_slots;
    if (character->results.visible) {
        bool suits = same_detail(character->slots, character->wanted) ||
                     (character->slots.shares_pose && character->wanted.shares_pose);
        resized = !has_slots || !suits;
        if (!suits && character->slots.shares_pose) {
            mu_sharing_leave(world, index);
        }
        slice->range_count += resized || character->requests.repose;
    }
    if (resized && !MU_LIST_PUSH(&slice->arena, &slice->resized, index)) {
        slice->failed = true;
    }
}

void mu_count_slots(const muster_world *world, mu_slice *slice, uint32_t index) {
    count_slots(world, slice, mu_character_at(world, index), index);
}

// False if the character waits for a table. In most frames it goes on as it is.
static inline bool choose_pose(const muster_world *world, mu_slice *slice, mu_character *character,
                               uint32_t index, float height) {
    if (!(height < world->sharing.max_height)) {
        return true;
    }
    mu_detail shared = character->wanted;
    shared.shares_pose = true;
    bool is_settled =
        !character->results.evaluated && !character->requests.repose && !character->state.needs_own_pose;
    if (is_settled && same_detail(character->slots, shared)) {
        character->wanted = shared;
        return true;
    }
    return (is_settled && !character->slots.shares_pose) || mu_sharing_decide(world, slice, index, height);
}

// False if the character waits for a table.
static inline bool count_visible(const muster_world *world, mu_slice *slice, const mu_culled_group *group,
                                 uint32_t lane, uint32_t index) {
    mu_character *character = &group->characters[lane];
    const mu_cull_result *result = &group->result;
    uint32_t shadows = character->views & world->views.shadow_views;
    const carrier owner = {
        character,
        group->kinds[lane]->mesh_set->sockets,
        {result->height.lane[lane], result->budgeted_height.lane[lane], result->shadow_height.lane[lane]},
        character->views ^ shadows,
        shadows};
    mu_detail detail = mu_plain_detail(character->wanted.level);
    if (shadows) {
        detail.shadow_level = shadow_level_of(character, group->kinds[lane], owner.heights.shadow) & 7;
    }
    character->wanted = detail;
    if (!character->results.hidden && !character->state.holds_dropped_item) {
        count_instances(world, slice, character->mesh_set, (mu_level_pair){detail.level, detail.shadow_level},
                        &owner);
    }
    if (!items_stay_hidden(world, &owner, index)) {
        character->results.shows_items = count_items(world, slice, &owner);
    }
    return choose_pose(world, slice, character, index, owner.heights.camera);
}

void mu_count_group(const muster_world *world, mu_slice *slice, uint32_t first, const mu_culled_group *group,
                    uint32_t lanes) {
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = mu_first_lane(lanes);
        const mu_character *character = &group->characters[lane];
        if (!character->results.visible || count_visible(world, slice, group, lane, first + lane)) {
            count_slots(world, slice, character, first + lane);
        }
    }
}
