// A frame, from start to end.
#include "runtime/world/world.h"

#include <string.h>

// Room for more events than these, per character and besides, was an enormous step's, and is given back.
#define USUAL_EVENTS_EACH 4
#define USUAL_EVENTS 1024

// So is room for a burst, such as a large crowd's first looks, once frames have long needed far less.
#define BURST_EVENTS 65536
#define BURST_OVER_USUAL 8
#define FRAMES_AFTER_BURST 16

static void visibility_task(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    muster_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        mu_update_visibility(world, &world->work.slices[i]);
    }
}

typedef struct rider_pass {
    const muster_world *world;
    uint32_t depth;
} rider_pass;

static void riders_task(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const rider_pass *pass = context;
    for (uint32_t i = begin; i < end; i++) {
        mu_update_riders(pass->world, &pass->world->work.slices[i], pass->depth);
    }
}

static void posing_task(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    muster_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        mu_slice *slice = &world->work.slices[i];
        for (uint32_t first = slice->begin; first < slice->end; first += MU_WINDOW) {
            uint32_t last = MU_MIN(first + MU_WINDOW, slice->end);
            uint32_t drawn[MU_WINDOW];
            uint32_t count = mu_pose_window(world, slice, &world->work.workers[worker], first, last, drawn);
            mu_write_instances(world, slice, drawn, count);
        }
    }
}

static void trim_events(mu_arena *arena, mu_event_list *events, size_t most) {
    if (events->count == 0 && events->capacity > most) {
        mu_arena_release(arena, events->items);
        *events = (mu_event_list){0};
    }
}

static size_t usual_events(size_t character_count) {
    return USUAL_EVENTS + USUAL_EVENTS_EACH * character_count;
}

static void clear_events(muster_world *world) {
    mu_frame_output *output = &world->output;
    bool is_roomy = output->events.capacity > BURST_EVENTS + BURST_OVER_USUAL * output->events.count;
    output->roomy_event_frames = is_roomy ? output->roomy_event_frames + 1 : 0;
    size_t most = output->roomy_event_frames >= FRAMES_AFTER_BURST
                      ? BURST_EVENTS
                      : usual_events(mu_pool_end(&world->characters.pool));
    output->events.count = 0;
    trim_events(&world->arena, &output->events, most);
    trim_events(&world->arena, &output->queued_events, most);
}

// On failure the events stay where they are, for a later frame.
static bool take_events(muster_world *world, mu_event_list *from) {
    if (from->count == 0) {
        return true;
    }
    if (!MU_LIST_RESERVE(&world->arena, &world->output.events, from->count)) {
        return mu_fail_memory(&world->error);
    }
    memcpy(world->output.events.items + world->output.events.count, from->items,
           from->count * sizeof *from->items);
    world->output.events.count += from->count;
    from->count = 0;
    return true;
}

// A slice that is out of use may still hold events from a frame that failed.
static bool take_slice_events(muster_world *world) {
    bool taken = take_events(world, &world->output.queued_events);
    for (uint32_t i = 0; taken && i < world->work.slice_capacity; i++) {
        mu_slice *slice = &world->work.slices[i];
        taken = take_events(world, &slice->events);
        trim_events(&slice->arena, &slice->events, usual_events(slice->end - slice->begin));
    }
    return taken;
}

// Adds the time since `*start` to a phase, and starts the next.
static void end_phase(float *phase, double *start) {
    double now = mu_platform_seconds();
    *phase += (float)(now - *start);
    *start = now;
}

// A rider needs its carrier's place and pose, so each depth of them has a pass of its own. Taking the events
// before each keeps their order the same however the slices fall; any that cannot be taken wait for the last
// try.
static void update_riders(muster_world *world) {
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < world->work.slice_count; i++) {
        deepest = MU_MAX(deepest, world->work.slices[i].deepest_rider);
    }
    for (rider_pass pass = {world, 1}; pass.depth <= deepest; pass.depth++) {
        (void)take_slice_events(world);
        mu_parallel_for(world->tasks, world->work.slice_count, 1, riders_task, &pass);
    }
}

static bool update_visibility(muster_world *world) {
    double start = mu_platform_seconds();
    world->work.cutoff = mu_budget_cutoff(&world->budget);
    mu_parallel_for(world->tasks, world->work.slice_count, 1, visibility_task, world);
    update_riders(world);
    bool complete = true;
    world->output.frame.evaluated_count = 0;
    for (uint32_t i = 0; i < world->work.slice_count; i++) {
        mu_slice *slice = &world->work.slices[i];
        world->output.frame.evaluated_count += slice->evaluated_count;
        complete = complete && !slice->failed;
    }
    complete = take_slice_events(world) && complete;
    end_phase(&world->timings.visibility, &start);
    return complete || mu_fail_memory(&world->error);
}

// The first ranges are kept for the identity and for new rows of shared poses.
static bool make_room_for_ranges(muster_world *world) {
    const size_t kept = 2;
    size_t count = kept;
    for (uint32_t i = 0; i < world->work.slice_count; i++) {
        count += world->work.slices[i].range_count;
    }
    if (!MU_LIST_RESERVE(&world->arena, &world->output.changed, count)) {
        return mu_fail_memory(&world->error);
    }
    muster_range *next = world->output.changed.items + kept;
    for (mu_slice *slice = world->work.slices; slice < world->work.slices + world->work.slice_count;
         slice++) {
        slice->changed = next;
        slice->changed_count = slice->posed_count = slice->shared_count = 0;
        next += slice->range_count;
    }
    return true;
}

static void publish_palettes(muster_world *world) {
    muster_frame *frame = &world->output.frame;
    muster_range *ranges = world->output.changed.items;
    bool all_are_new = world->output.follows_restore;
    size_t unsent = all_are_new                       ? world->palettes.matrices.count
                    : world->output.has_sent_identity ? 0
                                                      : MU_PALETTE_RUN;
    mu_ranges_append(ranges, &frame->changed_count, (muster_range){0, (uint32_t)unsent});
    world->output.has_sent_identity = true;
    if (!all_are_new) {
        mu_ranges_append(ranges, &frame->changed_count, world->sharing.tables.unsent);
    }
    world->sharing.tables.unsent = (muster_range){0, 0};
    for (const mu_slice *slice = world->work.slices; slice < world->work.slices + world->work.slice_count;
         slice++) {
        frame->posed_count += slice->posed_count;
        frame->shared_count += slice->shared_count;
        for (uint32_t i = 0; !all_are_new && i < slice->changed_count; i++) {
            mu_ranges_append(ranges, &frame->changed_count, slice->changed[i]);
        }
    }
    frame->changed = ranges;
}

// Whatever else failed, the frame has its events and no pointer to memory that has moved.
static bool publish(muster_world *world, bool succeeded) {
    world->stage = MU_STAGE_IDLE;
    world->output.frame.events = world->output.events.items;
    world->output.frame.event_count = (uint32_t)world->output.events.count;
    world->output.frame.palettes = world->palettes.matrices.items;
    world->output.frame.palette_count = (uint32_t)world->palettes.matrices.count;
    return succeeded;
}

static bool commit(muster_world *world) {
    world->stage = MU_STAGE_COMMITTING;
    for (uint32_t attempt = 0; mu_budget_tighten(world, attempt); attempt++) {
        if (!update_visibility(world)) {
            return false;
        }
    }
    double start = mu_platform_seconds();
    mu_skeletons_replan(world);
    if (!mu_sharing_resolve(world) || !mu_palettes_assign(world) || !mu_batches_lay_out(world) ||
        !make_room_for_ranges(world)) {
        return false;
    }
    end_phase(&world->timings.layout, &start);
    mu_parallel_for(world->tasks, world->work.slice_count, 1, posing_task, world);
    mu_batches_fill_joined(world);
    publish_palettes(world);
    end_phase(&world->timings.posing, &start);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].end_frame && !world->modules[i].end_frame(world->modules[i].state)) {
            return mu_fail_memory(&world->error);
        }
    }
    if (!mu_batches_add_dynamic(world) || !take_events(world, &world->output.queued_events)) {
        return false;
    }
    mu_budget_end_frame(world);
    end_phase(&world->timings.garments, &start);
    world->output.follows_restore = false;
    world->output.frame.instances = world->output.instances.items;
    world->output.frame.instance_count = (uint32_t)world->output.instances.count;
    world->output.frame.batches = world->output.batches.items;
    world->output.frame.batch_count = (uint32_t)world->output.batches.count;
    return true;
}

static bool accept_step(muster_world *world, float seconds) {
    if (world->stage == MU_STAGE_AWAITING_COMMIT) {
        return MU_REFUSE(world, "the last frame was evaluated but not committed; call muster_commit()");
    }
    return (seconds >= 0 && isfinite(seconds)) ||
           MU_REFUSE(world, "a time step must be finite, and zero or more");
}

static bool evaluate(muster_world *world, float seconds) {
    MU_ASSERT(world->stage == MU_STAGE_IDLE);
    world->stage = MU_STAGE_EVALUATING;
    double start = mu_platform_seconds();
    muster_frame *frame = &world->output.frame;
    frame->changed_count = frame->instance_count = frame->batch_count = 0;
    frame->evaluated_count = frame->posed_count = frame->shared_count = 0;
    frame->triangle_count = 0;
    clear_events(world);
    mu_budget_begin_frame(world);
    world->timings = (muster_timings){0};
    mu_clock *clock = &world->clock;
    for (int i = 0; i < MU_CLOCK_TICKS; i++) {
        clock->seconds_since[i] += seconds;
    }
    mu_background_complete_jobs(world);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].begin_frame) {
            world->modules[i].begin_frame(world->modules[i].state);
        }
    }
    mu_mesh_sets_retire(world);
    if (!mu_slices_partition(world)) {
        return false;
    }
    frame->number++;
    clock->turn++;
    bool takes_time = clock->seconds_since[clock->tick] > 0;
    clock->is_paused = !takes_time && !clock->fell_short;
    clock->tick = (uint8_t)(clock->tick + takes_time);
    clock->seconds_since[clock->tick] = 0;
    end_phase(&world->timings.layout, &start);
    clock->fell_short = !update_visibility(world);
    return !clock->fell_short;
}

bool muster_evaluate(muster_world *world, float seconds) {
    if (!accept_step(world, seconds)) {
        return false;
    }
    bool succeeded = publish(world, evaluate(world, seconds));
    world->stage = succeeded ? MU_STAGE_AWAITING_COMMIT : MU_STAGE_IDLE;
    return succeeded;
}

bool muster_commit(muster_world *world) {
    if (world->stage != MU_STAGE_AWAITING_COMMIT) {
        return MU_REFUSE(world, "there is nothing to commit; call muster_evaluate() first");
    }
    world->stage = MU_STAGE_COMMITTING;
    return publish(world, mu_slices_partition(world) && update_visibility(world) && commit(world));
}

bool muster_update(muster_world *world, float seconds) {
    return accept_step(world, seconds) && publish(world, evaluate(world, seconds) && commit(world));
}

const muster_frame *muster_get_frame(const muster_world *world) {
    return &world->output.frame;
}
