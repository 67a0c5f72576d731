#include "runtime/world/world.h"

#include <float.h>
#include <string.h>

void mu_collect_event(void *context, const mu_animation_event *source) {
    mu_event_collector *collector = context;
    muster_event event = {
        .type = source->type,
        .value = (int32_t)source->value,
        .character = mu_character_handle(collector->world, collector->index),
        .user_id = mu_character_data_at(collector->world, collector->index)->user_id,
        .layer = source->layer,
        .clip = source->clip,
        .weight = source->weight,
    };
    collector->failed |= !MU_LIST_PUSH(collector->arena, collector->events, event);
}

static mu_inertia *require_inertia(const muster_world *world, uint32_t index) {
    mu_extras *extras = mu_extras_require(world, index);
    if (extras && !extras->inertia) {
        extras->inertia = mu_extras_allocate(world, mu_inertia_size(mu_asset_of(world, index)));
        mu_character_at(world, index)->state.has_inertia = extras->inertia != NULL;
    }
    return extras ? extras->inertia : NULL;
}

// The offsets of the pose on show are gone afterwards, so the present pose takes its place.
bool mu_character_absorb_cut(const muster_world *world, uint32_t index, const mu_cut *cut) {
    mu_inertia *inertia = require_inertia(world, index);
    if (!inertia) {
        return false;
    }
    mu_clip_sample samples[4][MU_MAX_SAMPLES];
    mu_pose_jump jump = {.duration = cut->fade};
    for (int i = 0; i < 4; i++) {
        uint32_t count =
            mu_animator_samples(i < 2 ? cut->before : cut->after, i % 2 ? MU_INERTIA_PROBE : 0, samples[i]);
        (i < 2 ? jump.from : jump.to)[i % 2] =
            (mu_pose_program){.samples = samples[i], .sample_count = count};
    }
    mu_inertia_absorb(inertia, mu_asset_of(world, index), &jump, world->uses_avx2);
    mu_character *character = mu_character_at(world, index);
    character->requests.shows_copy = false;
    character->requests.repose = true;
    return true;
}

static void age_inertia(mu_inertia *inertia, float seconds) {
    inertia->age = MU_MIN(inertia->age + seconds, inertia->duration);
}

void mu_character_stop_inertia(const muster_world *world, uint32_t index) {
    if (mu_character_at(world, index)->state.has_inertia) {
        age_inertia(mu_extras_at(world, index)->inertia, INFINITY);
    }
}

void mu_character_end_spent_inertia(const muster_world *world, uint32_t index) {
    mu_extras *extras = mu_extras_at(world, index);
    if (extras->inertia->age >= extras->inertia->duration) {
        mu_release(&world->arena.allocator, extras->inertia);
        extras->inertia = NULL;
        mu_character_at(world, index)->state.has_inertia = false;
        mu_extras_trim(world, index);
    }
}

typedef struct cut_absorber {
    const muster_world *world;
    uint32_t index;
    float elapsed; // up to the latest cut
} cut_absorber;

static void absorb_cut(void *context, const mu_cut *cut) {
    cut_absorber *absorber = context;
    age_inertia(mu_extras_at(absorber->world, absorber->index)->inertia, cut->elapsed - absorber->elapsed);
    absorber->elapsed = cut->elapsed;
    mu_character_absorb_cut(absorber->world, absorber->index, cut);
}

static mu_step lag_of(const muster_world *world, const mu_character *character) {
    return (mu_step){.seconds = (float)MU_MIN(world->clock.seconds_since[character->advanced_in], FLT_MAX),
                     .frames = (uint8_t)(world->clock.tick - character->advanced_in),
                     .wants_root_motion = character->state.root_motion != MUSTER_ROOT_MOTION_IGNORE};
}

// Absorbing a cut cannot be undone, so a step that has one is run again for it, once nothing more can fail.
// Returns the seconds up to the last.
static float absorb_cuts(const muster_world *world, uint32_t index, const mu_animator *before, mu_step step) {
    cut_absorber absorber = {world, index, 0};
    step.wants_root_motion = false;
    step.listener = (mu_listener){.on_cut = absorb_cut, .context = &absorber};
    mu_animator_advance(before, &step);
    return absorber.elapsed;
}

bool mu_character_advance(const muster_world *world, uint32_t index, mu_arena *arena, mu_event_list *events) {
    mu_character *character = mu_character_at(world, index);
    mu_animator animator = mu_animator_at(world, index);
    mu_event_collector collector = {world, index, arena, events, false};
    mu_step step = lag_of(world, character);
    step.listener = (mu_listener){.on_event = mu_collect_event, .context = &collector};
    size_t event_count = events->count;
    size_t size = mu_block_of(world, index)->animator_size;
    mu_animator_copy copy;
    memcpy(&copy, animator.layers, size);
    mu_step_result result = mu_animator_advance(&animator, &step);
    if (collector.failed || (result.cut && !require_inertia(world, index))) {
        memcpy(animator.layers, &copy, size);
        events->count = event_count;
        return false;
    }
    if (character->state.has_inertia) {
        mu_animator before = mu_animator_open(animator.controller, &copy);
        float absorbed = result.cut ? absorb_cuts(world, index, &before, step) : 0;
        age_inertia(mu_extras_at(world, index)->inertia, result.seconds - absorbed);
        result.changed_pose |= result.seconds > 0;
    }
    character->requests.pose_changed |= result.changed_pose;
    character->advanced_in = world->clock.tick;
    if (step.wants_root_motion) {
        mu_character_use_root_motion(world, index, result.root_motion);
    }
    return true;
}

void mu_character_keep_shown(const muster_world *world, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    if (character->requests.shows_copy || character->requests.reset_lod) {
        return;
    }
    memcpy(mu_animator_memory(world, index, true), mu_animator_memory(world, index, false),
           mu_block_of(world, index)->animator_size);
    if (character->state.has_inertia) {
        mu_inertia *inertia = mu_extras_at(world, index)->inertia;
        inertia->shown_age = inertia->age;
    }
    character->requests.shows_copy = true;
}

bool mu_character_catch_up(muster_world *world, uint32_t index) {
    if (!mu_character_lags(world, mu_character_at(world, index))) {
        return true;
    }
    mu_character_keep_shown(world, index);
    return mu_character_advance(world, index, &world->arena, &world->output.queued_events) ||
           mu_fail_memory(&world->error);
}

bool mu_character_show_present(muster_world *world, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    bool lagged = mu_character_lags(world, character) ||
                  (character->requests.shows_copy && !character->results.evaluated);
    if (!mu_character_catch_up(world, index)) {
        return false;
    }
    if (lagged) {
        character->requests.shows_copy = false;
        character->requests.repose = true;
    }
    return true;
}

mu_animator mu_present_animator(const muster_world *world, uint32_t index, mu_animator_copy *copy,
                                mu_root_motion *motion) {
    const mu_character *character = mu_character_at(world, index);
    mu_animator animator = mu_animator_at(world, index);
    mu_step_result result = {0};
    if (mu_character_lags(world, character)) {
        mu_step step = lag_of(world, character);
        step.wants_root_motion = motion != NULL;
        animator = mu_animator_clone(&animator, copy);
        result = mu_animator_advance(&animator, &step);
    }
    if (motion) {
        *motion = result.root_motion;
    }
    return animator;
}
