#include "runtime/world/world.h"

#include "base/sized.h"
#include "runtime/world/items.h"

#define SLICES_PER_WORKER 16 // enough to even out, as near characters cost more than far ones
#define FIRST_EVENT_ROOM 64

void muster_world_options_init(muster_world_options *options, size_t size) {
    muster_world_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool make_slices(muster_world *world) {
    uint32_t worker_count = mu_tasks_worker_count(world->tasks);
    uint32_t slice_count = worker_count == 1 ? 1 : worker_count * SLICES_PER_WORKER;
    world->workers = MU_NEW(&world->arena, mu_worker, worker_count);
    // Two at least: only larger blocks of an arena are aligned to a cache line.
    world->slices = MU_NEW(&world->arena, mu_slice, slice_count + 1);
    if (!mu_arena_ok(&world->arena, &world->error)) {
        return false;
    }
    for (uint32_t i = 0; i < worker_count; i++) {
        world->workers[i].mixes = MU_NEW(&world->arena, mu_clip_mix, MU_WINDOW_BLOCKS * MU_BLOCK);
    }
    while (world->slice_capacity < slice_count) {
        mu_slice *slice = &world->slices[world->slice_capacity++];
        slice->arena = mu_arena_make(&world->arena.allocator);
        if (!MU_LIST_RESERVE(&slice->arena, &slice->events, FIRST_EVENT_ROOM)) {
            return mu_fail_memory(&world->error);
        }
    }
    return mu_arena_ok(&world->arena, &world->error);
}

static bool set_up(muster_world *world, const muster_world_options *options) {
    world->host_background = options->background;
    world->uses_avx2 = !options->portable_kernel && mu_cpu_has_avx2();
    world->free_character = world->free_extras = world->free_item = MUSTER_NONE;
    world->next_mesh_id = 1;
    world->frame.instance_stride = sizeof(muster_instance);
    world->frame.batch_stride = sizeof(muster_batch);
    world->frame.event_stride = sizeof(muster_event);
    world->tasks =
        mu_tasks_create(&options->allocator, options->thread_count, &options->tasks, &world->error);
    return world->tasks && make_slices(world) && mu_palettes_init(world) &&
           mu_characters_reserve(world, options->character_capacity) &&
           mu_items_reserve(world, options->item_capacity);
}

muster_world *muster_world_create(const muster_world_options *given, muster_error *error) {
    muster_world_options options = {0};
    if (!MU_SIZED_ACCEPT(muster_world_options, &options, given, error)) {
        return NULL;
    }
    muster_world *world = mu_allocate(&options.allocator, 1, sizeof *world);
    if (!world) {
        mu_fail_memory(error);
        return NULL;
    }
    memset(world, 0, sizeof *world);
    world->arena = mu_arena_make(&options.allocator);
    if (!set_up(world, &options)) {
        mu_error_set(error, world->error.status, "%s", world->error.message);
        muster_world_destroy(world);
        return NULL;
    }
    return world;
}

// The modules hear of every look that retires while they still exist.
static void undress_everyone(muster_world *world) {
    for (uint32_t i = 0; i < world->character_end; i++) {
        mu_character *body = mu_character_at(world, i);
        if (body->flags & MU_ALIVE && mu_mesh_set_of(world, body) != mu_kind_of(world, body)->look) {
            mu_character_wear(world, i, mu_kind_of(world, body)->look);
        }
    }
    mu_mesh_sets_retire(world);
}

void muster_world_destroy(muster_world *world) {
    if (!world) {
        return;
    }
    mu_background_destroy(world);
    world->is_ending = true;
    undress_everyone(world);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        mu_module module = world->modules[i];
        if (module.destroy) {
            module.destroy(module.state);
        }
        world->modules[i] = (mu_module){0};
    }
    for (size_t i = 0; i < world->looks.count; i++) {
        if (world->looks.items[i]) {
            mu_arena arena = world->looks.items[i]->arena;
            mu_arena_clear(&arena);
        }
    }
    for (uint32_t i = 0; i < world->slice_capacity; i++) {
        mu_arena_clear(&world->slices[i].arena);
    }
    mu_tasks_destroy(world->tasks);
    muster_allocator allocator = world->arena.allocator;
    mu_arena_clear(&world->arena);
    mu_release(&allocator, world);
}

// A failure part of the way leaves some workers with more room than is recorded, which does no harm.
bool mu_world_fit_skeleton(muster_world *world, uint32_t joint_count) {
    size_t joints = MU_MAX(joint_count, 1);
    for (uint32_t i = 0; joints > world->worker_joints && i < mu_tasks_worker_count(world->tasks); i++) {
        size_t slot_bytes = (joints + 1) * sizeof(mu_lanes_matrix);
        size_t local_bytes = 10 * joints * sizeof(mu_lanes);
        char *memory = MU_NEW(&world->arena, char, slot_bytes + local_bytes + joints * sizeof(mu_matrix));
        if (!memory) {
            return mu_fail_memory(&world->error);
        }
        mu_worker *worker = &world->workers[i];
        mu_arena_release(&world->arena, worker->scratch.slots);
        worker->scratch.slots = (void *)memory;
        worker->scratch.locals = (void *)(memory + slot_bytes);
        worker->models = (void *)(memory + slot_bytes + local_bytes);
    }
    world->worker_joints = MU_MAX(world->worker_joints, (uint32_t)joints);
    return true;
}

const char *muster_world_kernel(const muster_world *world) {
    return mu_cpu_kernel_name(world->uses_avx2);
}

const muster_error *muster_world_error(const muster_world *world) {
    return &world->error;
}

const muster_allocator *mu_world_allocator(const muster_world *world) {
    return &world->arena.allocator;
}

mu_tasks *mu_world_tasks(const muster_world *world) {
    return world->tasks;
}

muster_error *mu_world_error(muster_world *world) {
    return &world->error;
}

bool mu_world_uses_avx2(const muster_world *world) {
    return world->uses_avx2;
}

mu_module *mu_world_module(muster_world *world, mu_module_id id) {
    return &world->modules[id];
}

bool mu_world_push_event(muster_world *world, muster_event_type type, muster_character character,
                         int32_t value) {
    uint32_t user_id =
        mu_character_find(world, character) ? mu_identity_at(world, character.index)->user_id : 0;
    muster_event event = {.type = type, .value = value, .character = character, .user_id = user_id};
    return MU_LIST_PUSH(&world->arena, &world->queued_events, event) || mu_fail_memory(&world->error);
}

uint64_t mu_world_new_mesh_ids(muster_world *world, uint32_t count) {
    world->next_mesh_id += count;
    return world->next_mesh_id - count;
}

// If there is no memory for the event, the host keeps some buffers for longer than it needs to.
void mu_world_retire_mesh_ids(muster_world *world, uint64_t first, uint32_t count) {
    muster_event event = {.type = MUSTER_EVENT_MESHES_RETIRED, .value = (int32_t)count, .mesh_id = first};
    if (count > 0 && !world->is_ending) {
        (void)MU_LIST_PUSH(&world->arena, &world->queued_events, event);
    }
}
