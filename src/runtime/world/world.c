#include "runtime/world/world.h"

#include "base/sized.h"

void muster_world_options_init(muster_world_options *options, size_t size) {
    muster_world_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool init_world(muster_world *world, const muster_world_options *options) {
    world->host_background = options->background;
    world->uses_avx2 = !options->portable_kernel && mu_cpu_has_avx2();
    world->poses = !options->no_posing;

    world->mesh_sets.next_mesh_id = 1;
    world->output.frame.instance_stride = sizeof(muster_instance);
    world->output.frame.batch_stride = sizeof(muster_batch);
    world->output.frame.event_stride = sizeof(muster_event);
    world->tasks =
        mu_tasks_create(&options->allocator, options->thread_count, &options->tasks, &world->error);
    return world->tasks && mu_slices_init(world) && mu_palettes_init(world) &&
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
    if (!init_world(world, &options)) {
        mu_error_set(error, world->error.status, "%s", world->error.message);
        muster_world_destroy(world);
        return NULL;
    }
    return world;
}

// The modules' sets must retire while the modules still exist.
static void reset_mesh_sets(muster_world *world) {
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        mu_character *character = mu_character_at(world, i);
        if (character->state.alive &&
            mu_mesh_set_of(world, character) != mu_kind_of(world, character)->mesh_set) {
            mu_character_assign_mesh_set(world, i, mu_kind_of(world, character)->mesh_set);
        }
    }
    mu_mesh_sets_retire(world);
}

void muster_world_destroy(muster_world *world) {
    if (!world) {
        return;
    }
    mu_background_destroy(world);
    world->stage = MU_STAGE_DESTROYING;
    reset_mesh_sets(world);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        mu_module module = world->modules[i];
        if (module.destroy) {
            module.destroy(module.state);
        }
        world->modules[i] = (mu_module){0};
    }
    for (size_t i = 0; i < world->mesh_sets.list.count; i++) {
        if (world->mesh_sets.list.items[i]) {
            mu_arena_clear(&world->mesh_sets.list.items[i]->arena);
        }
    }
    mu_release(&world->arena.allocator, world->palettes.matrices.items);
    mu_items_destroy(world);
    mu_characters_destroy(world);
    mu_skeletons_destroy(world);
    mu_slices_destroy(world);
    mu_tasks_destroy(world->tasks);
    muster_allocator allocator = world->arena.allocator;
    mu_arena_clear(&world->arena);
    mu_release(&allocator, world);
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
        mu_character_find(world, character) ? mu_character_data_at(world, character.index)->user_id : 0;
    muster_event event = {
        .type = type, .value = value, .character = character, .user_id = user_id, .clip = MUSTER_NONE};
    return MU_LIST_PUSH(&world->arena, &world->output.queued_events, event) || mu_fail_memory(&world->error);
}

uint64_t mu_world_new_mesh_ids(muster_world *world, uint32_t count) {
    world->mesh_sets.next_mesh_id += count;
    return world->mesh_sets.next_mesh_id - count;
}

// If there is no memory for the event, the host keeps some buffers for longer than it needs to.
void mu_world_retire(muster_world *world, muster_event event) {
    event.clip = MUSTER_NONE;
    if (event.value > 0 && world->stage != MU_STAGE_DESTROYING) {
        (void)MU_LIST_PUSH(&world->arena, &world->output.queued_events, event);
    }
}

void mu_world_retire_mesh_ids(muster_world *world, uint64_t first, uint32_t count) {
    mu_world_retire(
        world,
        (muster_event){.type = MUSTER_EVENT_MESHES_RETIRED, .value = (int32_t)count, .mesh_id = first});
}

void muster_get_timings(const muster_world *world, muster_timings *timings, size_t size) {
    mu_sized_write(timings, size, &world->timings, sizeof world->timings);
}
