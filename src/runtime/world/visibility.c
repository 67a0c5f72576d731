// The first pass over the characters: which views see each, its level and band, and whether its time moves
// on. It runs again in a commit, to take in what the host changed since the evaluation.
#include "base/simd/simd.h"
#include "runtime/controller/plain_playback.h"
#include "runtime/world/world.h"

#include <float.h>
#include <string.h>

// A character whose interval keeps changing could miss its turn until the clock came round. The margin
// below MU_CLOCK_TICKS covers frames that fail for lack of memory.
#define MAX_FRAMES_SKIPPED (MU_CLOCK_TICKS - 32)

static void cull(const muster_world *world, mu_culled_group *group) {
    static const mu_cull_params unused_lane;
    if (world->views.count == 0) {
        group->result = (mu_cull_result){0};
        for (int lane = 0; lane < MU_GROUP; lane++) {
            group->result.views.lane[lane] = 1;
            group->result.height.lane[lane] = group->result.budgeted_height.lane[lane] = INFINITY;
        }
        return;
    }
    mu_cull_query query;
    query.characters = group->characters;
    query.views = world->views.frustums;
    query.view_count = world->views.count;
    query.level_hysteresis = world->views.level_hysteresis;
    query.cutoff = world->work.cutoff;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        query.params[lane] = group->kinds[lane] ? &group->kinds[lane]->cull_params : &unused_lane;
        query.has_hysteresis.lane[lane] = (float)!(group->characters[lane].requests.reset_lod ||
                                                   group->characters[lane].requests.teleported);
    }
    MU_PICK_KERNEL(world->uses_avx2, mu_cull_group)(&query, &group->result);
}

static inline int32_t clamp_to_range(int32_t value, float low, float high) {
    value = MU_MAX(value, (int32_t)low);
    return MU_MIN(value, (int32_t)high);
}

static inline void classify(const muster_world *world, const mu_culled_group *group, int lane,
                            uint32_t index) {
    const mu_cull_result *result = &group->result;
    mu_character *character = &group->characters[lane];
    int32_t level_count = (int32_t)group->kinds[lane]->asset->info.level_count;
    int32_t old = character->results.hidden ? level_count : character->wanted.level;
    int32_t level = clamp_to_range(old, result->finest.lane[lane], result->coarsest.lane[lane]);
    if (character->forced_level != MUSTER_AUTOMATIC || character->state.rides) {
        level = character->forced_level != MUSTER_AUTOMATIC ? character->forced_level
                                                            : mu_rider_level(world, index);
        level = level == MUSTER_HIDDEN ? level_count : level;
    }
    int32_t views = world->poses ? (int32_t)result->views.lane[lane] : 0;
    bool hidden = level == level_count;
    character->results.hidden = hidden;
    character->results.visible = views && (!hidden || character->state.has_manual_items);
    character->wanted = mu_plain_detail((uint32_t)(level - hidden));
    character->views = (uint8_t)views;
    character->band =
        clamp_to_range(character->band, result->nearest.lane[lane], result->farthest.lane[lane]) & 0xF;
}

// Turns go by index, so that each frame has its share, and in a large crowd eight at a time, which suits the
// cache.
static inline bool has_turn(const muster_world *world, const mu_kind *kind, const mu_character *character,
                            uint32_t index) {
    uint8_t waited = (uint8_t)(world->clock.tick - character->advanced_in);
    uint32_t interval = mu_interval_of(world, kind, character);
    uint32_t turn = world->clock.turn + (world->work.is_large_crowd ? index / MU_GROUP : index);
    bool is_power_of_two = (interval & (interval - 1)) == 0; // the usual case, which needs no division
    return (is_power_of_two ? turn & (interval - 1) : turn % interval) == 0 || waited >= MAX_FRAMES_SKIPPED;
}

// A character that comes into view does not wait for its turn.
static bool is_due(const muster_world *world, const mu_kind *kind, const mu_character *character,
                   uint32_t index) {
    mu_character_results results = character->results;
    if (results.evaluated) {
        return false;
    }
    mu_character_state state = character->state;
    mu_character_requests requests = character->requests;
    if (state.holds_dropped_item || requests.reset_lod) {
        return !state.holds_dropped_item;
    }
    // The host set its joints against the pose that it could read, so a commit must keep that pose.
    if (state.has_joint_overrides && mu_overrides_are_fresh(world, index)) {
        return false;
    }
    // A pause shows what the host does, and leaves skipped time for later.
    if (world->clock.is_paused &&
        (mu_character_lags(world, character) || requests.shows_copy || requests.steered)) {
        return requests.steered && !mu_character_lags(world, character);
    }
    return (results.visible && !results.drawn) || has_turn(world, kind, character, index);
}

// Returns whether that may have changed which views see it.
static inline bool evaluate(const muster_world *world, mu_slice *slice, const mu_kind *kind,
                            mu_character *character, uint32_t index) {
    float lag = (float)MU_MIN(world->clock.seconds_since[character->advanced_in], FLT_MAX);
    bool is_plain = !character->state.has_inertia &&
                    mu_plain_advance(&kind->asset->controller, mu_animator_memory(world, index, false), lag);
    if (!is_plain && !mu_character_advance(world, index, &slice->arena, &slice->events)) {
        slice->failed = true;
        return false;
    }
    mu_character_requests requests = character->requests;
    requests.repose |= (requests.pose_changed | is_plain) & !character->slots.shares_pose;
    requests.shows_copy = requests.pose_changed = requests.steered = false;
    character->requests = requests;
    character->advanced_in = world->clock.tick;
    character->results.evaluated = true;
    if (character->state.is_new) {
        character->state.is_new = false;
    }
    if (character->state.has_ik || character->state.has_joint_overrides) {
        mu_extras_prefetch_ahead(world, index, slice->end);
    }
    bool shrinks = character->state.has_joint_overrides && !world->clock.is_paused &&
                   !mu_overrides_are_fresh(world, index);
    if (shrinks) {
        mu_character_end_overrides(world, index);
    }
    if (character->state.has_inertia) {
        mu_character_end_spent_inertia(world, index);
    }
    if (character->state.has_ik) {
        mu_character_aim(world, index);
    }
    return shrinks || character->state.root_motion == MUSTER_ROOT_MOTION_APPLY;
}

// Returns whether that may have changed which views see it.
static inline bool take_turn(const muster_world *world, mu_slice *slice, const mu_culled_group *group,
                             int lane, uint32_t index) {
    const mu_kind *kind = group->kinds[lane];
    mu_character *character = &group->characters[lane];
    if (is_due(world, kind, character, index)) {
        return evaluate(world, slice, kind, character, index);
    }
    if (!(character->state.prompt_events || kind->lod.prompt_events) ||
        !mu_character_lags(world, character) || world->clock.is_paused ||
        world->stage != MU_STAGE_EVALUATING) {
        return false;
    }
    mu_character_keep_shown(world, index);
    bool advanced = mu_character_advance(world, index, &slice->arena, &slice->events);
    slice->failed |= !advanced;
    return advanced && character->state.root_motion == MUSTER_ROOT_MOTION_APPLY;
}

static void report_level(const muster_world *world, mu_slice *slice, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    muster_event event = {
        .type = MUSTER_EVENT_LEVEL,
        .value = mu_public_level(character),
        .character = mu_character_handle(world, index),
        .user_id = mu_character_data_at(world, index)->user_id,
        .clip = MUSTER_NONE,
    };
    if (MU_LIST_PUSH(&slice->arena, &slice->events, event)) {
        character->requests.level_event = false;
    } else {
        character->requests.level_event = true;
        slice->failed = true;
    }
}

// Whether classify() and take_turn() would leave it as it is, as in most frames of most of a large crowd. It
// has few branches, since a mixed crowd would defeat their prediction.
static inline bool is_steady(const muster_world *world, const mu_culled_group *group, int lane,
                             uint32_t index) {
    const mu_cull_result *result = &group->result;
    const mu_kind *kind = group->kinds[lane];
    const mu_character *character = &group->characters[lane];
    mu_character_state state = character->state;
    mu_character_results results = character->results;
    if (state.watched | state.rides | state.prompt_events | state.has_manual_items | kind->lod.prompt_events |
        character->requests.reset_lod | character->requests.steered | !world->poses |
        (character->forced_level != MUSTER_AUTOMATIC)) {
        return false;
    }
    float level = (float)(character->wanted.level + results.hidden);
    float band = (float)character->band;
    bool is_visible = (character->views != 0) & !results.hidden;
    bool stays = (level >= result->finest.lane[lane]) & (level <= result->coarsest.lane[lane]) &
                 (band >= result->nearest.lane[lane]) & (band <= result->farthest.lane[lane]) &
                 ((float)character->views == result->views.lane[lane]) & (results.visible == is_visible) &
                 (results.drawn == is_visible);
    return stays && !has_turn(world, kind, character, index);
}

// An evaluation can move a character, and that is seen in the same frame. Each has one at most.
static void update_lanes(const muster_world *world, mu_slice *slice, mu_culled_group *group, uint32_t first,
                         uint32_t lanes) {
    int32_t old_levels[MU_GROUP];
    for (uint32_t left = lanes; left; left &= left - 1) {
        old_levels[mu_first_lane(left)] = mu_public_level(&group->characters[mu_first_lane(left)]);
    }
    for (bool any_moved = true; any_moved;) {
        any_moved = false;
        for (uint32_t left = lanes; left; left &= left - 1) {
            classify(world, group, (int)mu_first_lane(left), first + mu_first_lane(left));
        }
        // A loop of its own: flags that were just written a byte at a time are slow to read together.
        for (uint32_t left = lanes; left; left &= left - 1) {
            any_moved |=
                take_turn(world, slice, group, (int)mu_first_lane(left), first + mu_first_lane(left));
        }
        if (any_moved) {
            cull(world, group);
        }
    }
    for (uint32_t left = lanes; left; left &= left - 1) {
        uint32_t lane = mu_first_lane(left);
        mu_character *character = &group->characters[lane];
        if (character->state.watched && (character->requests.level_event || character->requests.reset_lod ||
                                         mu_public_level(character) != old_levels[lane])) {
            report_level(world, slice, first + lane);
        }
        character->requests.reset_lod = false;
    }
}

// For the characters that have a bit in `lanes`.
static void update_group(const muster_world *world, mu_slice *slice, uint32_t first, uint32_t lanes) {
    mu_culled_group group;
    group.characters = mu_character_at(world, first);
    bool is_new_frame = world->stage == MU_STAGE_EVALUATING;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        mu_character *character = &group.characters[lane];
        group.kinds[lane] = lanes >> lane & 1 ? mu_kind_of(world, character) : NULL;
        if (!group.kinds[lane] || !character->results.evaluated) {
            continue;
        }
        character->results.evaluated = !is_new_frame;
        if (!is_new_frame && character->state.has_ik &&
            (character->requests.moved || character->requests.teleported)) {
            mu_character_aim(world, first + lane); // the host may have moved it since
        }
    }
    cull(world, &group);
    uint32_t changing = 0;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        changing |= (uint32_t)(group.kinds[lane] && !is_steady(world, &group, lane, first + lane)) << lane;
    }
    if (changing) {
        update_lanes(world, slice, &group, first, changing);
    }
    uint32_t counted = 0;
    uint32_t evaluated = 0;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        const mu_character *character = &group.characters[lane];
        counted |= (uint32_t)(character->results.visible | (character->palette != MUSTER_NONE)) << lane;
        evaluated += character->results.evaluated & lanes >> lane;
    }
    slice->evaluated_count += evaluated;
    mu_count_group(world, slice, first, &group, counted & lanes);
}

// Returns a bit for each of the eight that is alive and rides nothing, and lists the riders.
static uint32_t set_riders_aside(const muster_world *world, mu_slice *slice, uint32_t first) {
    const mu_character *characters = mu_character_at(world, first);
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        mu_prefetch_ahead(&characters[lane]);
        if (!characters[lane].state.rides) {
            lanes |= (uint32_t)characters[lane].state.alive << lane;
            continue;
        }
        slice->failed |= !MU_LIST_PUSH(&slice->arena, &slice->riders, first + lane);
        slice->deepest_rider = MU_MAX(slice->deepest_rider, mu_rider_depth(world, first + lane));
    }
    return lanes;
}

void mu_update_riders(const muster_world *world, mu_slice *slice, uint32_t depth) {
    for (size_t i = 0; i < slice->riders.count;) {
        uint32_t first = slice->riders.items[i] / MU_GROUP * MU_GROUP;
        uint32_t lanes = 0;
        for (; i < slice->riders.count && slice->riders.items[i] < first + MU_GROUP; i++) {
            if (mu_rider_depth(world, slice->riders.items[i]) == depth) {
                mu_rider_follow(world, slice->riders.items[i]);
                lanes |= 1U << (slice->riders.items[i] - first);
            }
        }
        if (lanes) {
            update_group(world, slice, first, lanes);
            slice->is_out_of_order = true;
        }
    }
}

void mu_update_visibility(const muster_world *world, mu_slice *slice) {
    MU_ASSERT(world->stage == MU_STAGE_EVALUATING || world->stage == MU_STAGE_COMMITTING);
    memset(slice->instance_counts, 0,
           mu_instance_count_index(world, (uint32_t)world->mesh_sets.list.count, 0) * sizeof(uint32_t));
    slice->resized.count = slice->riders.count = slice->waiting.count = 0;
    slice->evaluated_count = slice->range_count = slice->deepest_rider = 0;
    slice->failed = slice->is_out_of_order = slice->lacks_table_room = false;
    for (uint32_t first = slice->begin; first < slice->end; first += MU_GROUP) {
        update_group(world, slice, first, set_riders_aside(world, slice, first));
    }
}
