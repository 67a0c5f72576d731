// The first pass over the characters: what sees each, its level and band, and whether its time moves
// on. It may run twice in a frame, and then takes in what the host changed between.
#include "base/simd/simd.h"
#include "runtime/world/items.h"

#include <string.h>

// A character whose interval keeps changing could miss its turn until the clock came round.
#define MOST_FRAMES_SKIPPED (MU_CLOCK_FRAMES - 32)

// Eight characters in a row, some of which may be dead.
typedef struct group {
    mu_character *bodies;
    const mu_kind *kinds[MU_GROUP]; // NULL for the dead
    mu_sighting sighting;
} group;

static void sight(const muster_world *world, group *eight) {
    static const mu_silhouette nobody;
    if (world->view_count == 0) {
        eight->sighting = (mu_sighting){.views = {{1, 1, 1, 1, 1, 1, 1, 1}}};
        return;
    }
    mu_sight_query query;
    query.bodies = eight->bodies;
    query.views = world->views;
    query.view_count = world->view_count;
    query.level_hysteresis = world->level_hysteresis;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        query.silhouettes[lane] = eight->kinds[lane] ? &eight->kinds[lane]->silhouette : &nobody;
        query.history.lane[lane] = (float)!(eight->bodies[lane].flags & (MU_UNSURVEYED | MU_TELEPORTED));
    }
    MU_PICK_KERNEL(world->uses_avx2, mu_sight_group)(&query, &eight->sighting);
}

static inline int32_t keep_within(int32_t value, float low, float high) {
    value = MU_MAX(value, (int32_t)low);
    return MU_MIN(value, (int32_t)high);
}

static inline void classify(const muster_world *world, const group *eight, int lane) {
    const mu_sighting *seen = &eight->sighting;
    mu_character *body = &eight->bodies[lane];
    uint32_t flags = body->flags;
    int32_t level_count = (int32_t)eight->kinds[lane]->asset->info.level_count;
    int32_t old = flags & MU_CHARACTER_HIDDEN ? level_count : body->level;
    int32_t level = keep_within(old, seen->finest.lane[lane], seen->coarsest.lane[lane]);
    if (body->forced_level != MUSTER_AUTOMATIC) {
        level = body->forced_level == MUSTER_HIDDEN ? level_count : body->forced_level;
    }
    int32_t views =
        flags & MU_OVERRIDDEN ? (1 << mu_batch_view_count(world)) - 1 : (int32_t)seen->views.lane[lane];
    bool hidden = level == level_count;
    flags &= ~(uint32_t)(MU_CHARACTER_HIDDEN | MU_TO_DRAW);
    flags |= hidden ? MU_CHARACTER_HIDDEN : 0;
    flags |= views && (!hidden || flags & MU_MANUAL_ITEMS) ? MU_TO_DRAW : 0;

    body->flags = flags;
    body->level = (uint8_t)(level - hidden);
    body->views = (uint8_t)views;
    body->band = (uint8_t)keep_within(body->band, seen->nearest.lane[lane], seen->farthest.lane[lane]);
}

// Turns go by index, so that each frame has its share, and in a large crowd eight at a time, which suits the
// cache. A character that comes into view does not wait.
static bool is_due(const muster_world *world, const mu_kind *kind, const mu_character *body, uint32_t index) {
    uint32_t now = (uint32_t)world->frame.number;
    uint8_t waited = (uint8_t)(now - body->advanced_in);
    if (body->flags & MU_EVALUATED) {
        return false;
    }
    if (body->flags & MU_UNSURVEYED) {
        return true;
    }
    // The host set its joints against the pose that it could read, so a commit must keep that pose.
    if (body->flags & MU_OVERRIDDEN && !world->is_first_survey) {
        return false;
    }
    if ((body->flags & (MU_TO_DRAW | MU_DRAWN)) == MU_TO_DRAW) {
        return true;
    }
    uint32_t interval = mu_interval_of(world, kind, body);
    uint32_t turn = now + (world->window > MU_BLOCK ? index / MU_GROUP : index);
    bool is_power_of_two = (interval & (interval - 1)) == 0; // the usual case, which needs no division
    return (is_power_of_two ? turn & (interval - 1) : turn % interval) == 0 || waited >= MOST_FRAMES_SKIPPED;
}

// Returns whether that may have changed what sees it.
static bool evaluate(const muster_world *world, mu_slice *slice, uint32_t index) {
    mu_character *body = mu_character_at(world, index);
    if (!mu_character_advance(world, index, &slice->arena, &slice->events)) {
        slice->failed = true;
        return false;
    }
    // Overrides that were set a moment ago are meant for this frame.
    uint32_t ended = MU_EDITED | (world->is_first_survey ? MU_OVERRIDDEN : 0);
    bool may_have_left = body->flags & (MU_APPLIES_ROOT | MU_OVERRIDDEN);
    body->flags = (body->flags | MU_EVALUATED | MU_STALE) & ~ended;
    return may_have_left;
}

static void report_level(const muster_world *world, mu_slice *slice, uint32_t index) {
    mu_character *body = mu_character_at(world, index);
    muster_event event = {
        .type = MUSTER_EVENT_LEVEL,
        .value = mu_public_level(body),
        .character = mu_character_handle(world, index),
        .user_id = mu_identity_at(world, index)->user_id,
    };
    if (MU_LIST_PUSH(&slice->arena, &slice->events, event)) {
        body->flags &= ~(uint32_t)MU_UNREPORTED;
    } else {
        body->flags |= MU_UNREPORTED;
        slice->failed = true;
    }
}

static inline void tally(const muster_world *world, mu_slice *slice, uint32_t look, uint32_t level,
                         uint32_t views) {
    uint32_t *count = slice->tallies + mu_tally_index(world, look, level);
    for (; views; views >>= 1) {
        *count++ += views & 1;
    }
}

static void tally_items(const muster_world *world, mu_slice *slice, const mu_character *body) {
    for (uint32_t i = body->first_item; i != MUSTER_NONE;) {
        mu_item *item = mu_item_at(world, i);
        mu_prefetch_ahead(item);
        int32_t level = mu_item_own_level(world, item, body);
        uint32_t carrier = body->flags & MU_NESTED_ITEMS ? mu_item_link_at(world, i)->carrier : MUSTER_NONE;
        if (carrier != MUSTER_NONE && mu_item_at(world, carrier)->level == MUSTER_HIDDEN) {
            level = MUSTER_HIDDEN;
        }
        if (item->level != level) { // most frames then leave the cache line clean
            item->level = (int8_t)level;
        }
        if (level != MUSTER_HIDDEN) {
            tally(world, slice, item->look, (uint32_t)level, body->views);
        }
        i = item->next;
    }
}

// A character outside the views keeps its slots for its return; a hidden one gives them up.
static void count_work(const muster_world *world, mu_slice *slice, const mu_character *body, uint32_t index) {
    bool has_slots = body->palette != MUSTER_NONE;
    bool resized = has_slots && body->flags & MU_CHARACTER_HIDDEN;
    if (body->flags & MU_TO_DRAW) {
        resized = !has_slots || body->palette_level != body->level;
        slice->posed_count += resized || body->flags & MU_STALE;
        tally(world, slice, body->look, body->level, body->flags & MU_CHARACTER_HIDDEN ? 0 : body->views);
        tally_items(world, slice, body);
    }
    if (resized && !MU_LIST_PUSH(&slice->arena, &slice->resized, index)) {
        slice->failed = true;
    }
}

static void survey_group(const muster_world *world, mu_slice *slice, uint32_t first) {
    group eight;
    int32_t old_levels[MU_GROUP];
    eight.bodies = mu_character_at(world, first);
    uint32_t forgotten = world->is_first_survey ? MU_EVALUATED : 0;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        mu_character *body = &eight.bodies[lane];
        eight.kinds[lane] = body->flags & MU_ALIVE ? mu_kind_of(world, body) : NULL;
        mu_prefetch_ahead(body);
        body->flags &= ~forgotten;
        old_levels[lane] = mu_public_level(body);
    }
    // An evaluation can move a character, and that is seen in the same frame. Each has one at most.
    for (bool any_moved = true; any_moved;) {
        any_moved = false;
        sight(world, &eight);
        for (int lane = 0; lane < MU_GROUP; lane++) {
            if (eight.kinds[lane]) {
                classify(world, &eight, lane);
                any_moved |= is_due(world, eight.kinds[lane], &eight.bodies[lane], first + lane) &&
                             evaluate(world, slice, first + lane);
            }
        }
    }
    for (int lane = 0; lane < MU_GROUP; lane++) {
        mu_character *body = &eight.bodies[lane];
        if (body->flags & MU_WATCHED &&
            (body->flags & (MU_UNREPORTED | MU_UNSURVEYED) || mu_public_level(body) != old_levels[lane])) {
            report_level(world, slice, first + lane);
        }
        body->flags &= ~(uint32_t)MU_UNSURVEYED;
        slice->evaluated_count += (body->flags & MU_EVALUATED) != 0;
        count_work(world, slice, body, first + lane);
    }
}

void mu_survey_slice(const muster_world *world, mu_slice *slice) {
    memset(slice->tallies, 0, mu_tally_index(world, (uint32_t)world->looks.count, 0) * sizeof(uint32_t));
    slice->resized.count = 0;
    slice->evaluated_count = slice->posed_count = 0;
    slice->failed = false;
    for (uint32_t first = slice->begin; first < slice->end; first += MU_GROUP) {
        survey_group(world, slice, first);
    }
}
