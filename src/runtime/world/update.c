// A frame, from start to end.
#include "runtime/world/world.h"

#include <string.h>

// Larger windows fill more vectors, and smaller ones share a small crowd among more threads.
#define LARGE_CROWD 8192

static bool cut_into_slices(muster_world *world) {
    uint32_t count = world->character_end;
    world->window = MU_BLOCK * (count >= LARGE_CROWD ? MU_WINDOW_BLOCKS : 1);
    uint32_t window_count = (count + world->window - 1) / world->window;
    world->slice_count = MU_MIN(window_count, world->slice_capacity);
    // Whole cache lines, so that no two workers write to one.
    size_t line = MU_CACHE_LINE / sizeof(uint32_t);
    size_t stride = (mu_tally_index(world, (uint32_t)world->looks.count, 0) / line + 2) * line;
    if (!MU_LIST_RESERVE(&world->arena, &world->tallies, stride * world->slice_count)) {
        return mu_fail_memory(&world->error);
    }
    for (uint32_t i = 0; i < world->slice_count; i++) {
        mu_slice *slice = &world->slices[i];
        slice->begin = (uint32_t)((uint64_t)window_count * i / world->slice_count) * world->window;
        slice->end = (uint32_t)((uint64_t)window_count * (i + 1) / world->slice_count) * world->window;
        slice->end = MU_MIN(slice->end, count);
        slice->tallies = world->tallies.items + i * stride;
    }
    return true;
}

static void survey_slices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    muster_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        mu_survey_slice(world, &world->slices[i]);
    }
}

static void finish_slices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    muster_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        mu_slice *slice = &world->slices[i];
        for (uint32_t first = slice->begin; first < slice->end; first += world->window) {
            uint32_t last = MU_MIN(first + world->window, slice->end);
            mu_pose_window(world, slice, &world->workers[worker], first, last);
            mu_write_instances(world, slice, first, last);
        }
    }
}

// On failure the events stay where they are, for a later frame.
static bool take_events(muster_world *world, mu_event_list *from) {
    if (from->count == 0) {
        return true;
    }
    if (!MU_LIST_RESERVE(&world->arena, &world->events, from->count)) {
        return mu_fail_memory(&world->error);
    }
    memcpy(world->events.items + world->events.count, from->items, from->count * sizeof *from->items);
    world->events.count += from->count;
    from->count = 0;
    return true;
}

// A slice that is out of use may still hold events from a frame that failed.
static bool take_surveyed_events(muster_world *world) {
    bool taken = take_events(world, &world->queued_events);
    for (uint32_t i = 0; taken && i < world->slice_capacity; i++) {
        taken = take_events(world, &world->slices[i].events);
    }
    return taken;
}

static bool survey(muster_world *world) {
    mu_parallel_for(world->tasks, world->slice_count, 1, survey_slices, world);
    world->is_first_survey = false;
    bool complete = true;
    world->frame.evaluated_count = 0;
    for (uint32_t i = 0; i < world->slice_count; i++) {
        mu_slice *slice = &world->slices[i];
        world->frame.evaluated_count += slice->evaluated_count;
        complete = complete && !slice->failed;
    }
    return (take_surveyed_events(world) && complete) || mu_fail_memory(&world->error);
}

static bool make_room_for_ranges(muster_world *world) {
    size_t posed_count = 0;
    for (uint32_t i = 0; i < world->slice_count; i++) {
        posed_count += world->slices[i].posed_count;
    }
    if (!MU_LIST_RESERVE(&world->arena, &world->changed, posed_count + 1)) {
        return mu_fail_memory(&world->error);
    }
    muster_range *next = world->changed.items + 1; // the first is kept for the identity
    for (uint32_t i = 0; i < world->slice_count; i++) {
        world->slices[i].changed = next;
        world->slices[i].changed_count = 0;
        next += world->slices[i].posed_count;
    }
    world->frame.posed_count = (uint32_t)posed_count;
    return true;
}

static void publish_palettes(muster_world *world) {
    muster_frame *frame = &world->frame;
    muster_range *ranges = world->changed.items;
    if (!world->has_sent_identity) {
        mu_ranges_append(ranges, &frame->changed_count, (muster_range){0, MU_PALETTE_RUN});
        world->has_sent_identity = true;
    }
    for (uint32_t i = 0; i < world->slice_count; i++) {
        for (uint32_t j = 0; j < world->slices[i].changed_count; j++) {
            mu_ranges_append(ranges, &frame->changed_count, world->slices[i].changed[j]);
        }
    }
    frame->changed = ranges;
}

// Whatever else failed, the frame has its events and no pointer to memory that has moved.
static bool publish(muster_world *world, bool succeeded) {
    world->frame.events = world->events.items;
    world->frame.event_count = (uint32_t)world->events.count;
    world->frame.palettes = world->palettes.items;
    world->frame.palette_count = (uint32_t)world->palettes.count;
    return succeeded;
}

static bool finish(muster_world *world) {
    mu_mesh_sets_replan(world);
    if (!mu_slots_assign(world) || !mu_batches_lay_out(world) || !make_room_for_ranges(world)) {
        return false;
    }
    mu_parallel_for(world->tasks, world->slice_count, 1, finish_slices, world);
    publish_palettes(world);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].end_frame && !world->modules[i].end_frame(world->modules[i].state)) {
            return mu_fail_memory(&world->error);
        }
    }
    if (!mu_batches_add_dynamic(world) || !take_events(world, &world->queued_events)) {
        return false;
    }
    world->frame.instances = world->instances.items;
    world->frame.instance_count = (uint32_t)world->instances.count;
    world->frame.batches = world->batches.items;
    world->frame.batch_count = (uint32_t)world->batches.count;
    return true;
}

static bool accept_step(muster_world *world, float seconds) {
    if (world->is_open) {
        return MU_REFUSE(world, "the last frame was evaluated but not committed; call muster_commit()");
    }
    return (seconds >= 0 && isfinite(seconds)) ||
           MU_REFUSE(world, "a time step must be finite, and zero or more");
}

static bool begin(muster_world *world, float seconds) {
    muster_frame *frame = &world->frame;
    frame->changed_count = frame->instance_count = frame->batch_count = 0;
    frame->evaluated_count = frame->posed_count = 0;
    world->events.count = 0;
    for (int i = 0; i < MU_CLOCK_FRAMES; i++) {
        world->seconds_since[i] += seconds;
    }
    mu_background_land(world);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].begin_frame) {
            world->modules[i].begin_frame(world->modules[i].state);
        }
    }
    mu_mesh_sets_retire(world);
    if (!cut_into_slices(world)) {
        return false;
    }
    world->seconds_since[++frame->number % MU_CLOCK_FRAMES] = 0;
    world->is_first_survey = true;
    return survey(world);
}

bool muster_evaluate(muster_world *world, float seconds) {
    if (!accept_step(world, seconds)) {
        return false;
    }
    world->is_open = begin(world, seconds);
    return publish(world, world->is_open);
}

bool muster_commit(muster_world *world) {
    if (!world->is_open) {
        return MU_REFUSE(world, "there is nothing to commit; call muster_evaluate() first");
    }
    world->is_open = false;
    return publish(world, cut_into_slices(world) && survey(world) && finish(world));
}

bool muster_update(muster_world *world, float seconds) {
    return accept_step(world, seconds) && publish(world, begin(world, seconds) && finish(world));
}

const muster_frame *muster_get_frame(const muster_world *world) {
    return &world->frame;
}
