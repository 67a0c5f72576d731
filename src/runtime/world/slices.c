#include "runtime/world/world.h"

#define SLICES_PER_WORKER 16 // enough to even out, as near characters cost more than far ones
#define FIRST_EVENT_ROOM 64  // per slice, so that most frames allocate nothing

// Larger slices fill more vectors, and smaller ones share a small crowd among more threads.
#define LARGE_CROWD 8192
#define LARGE_SLICE_BLOCKS 4

bool mu_slices_init(muster_world *world) {
    uint32_t worker_count = mu_tasks_worker_count(world->tasks);
    uint32_t slice_count = worker_count == 1 ? 1 : worker_count * SLICES_PER_WORKER;
    world->work.workers = MU_NEW(&world->arena, mu_worker, worker_count);
    // Two at least: only larger blocks of an arena are aligned to a cache line.
    world->work.slices = MU_NEW(&world->arena, mu_slice, slice_count + 1);
    if (!mu_arena_ok(&world->arena, &world->error)) {
        return false;
    }
    for (uint32_t i = 0; i < worker_count; i++) {
        world->work.workers[i].grouping = MU_NEW(&world->arena, mu_grouping, 1);
    }
    while (world->work.slice_capacity < slice_count) {
        mu_slice *slice = &world->work.slices[world->work.slice_capacity++];
        slice->arena = mu_arena_make(&world->arena.allocator);
        if (!MU_LIST_RESERVE(&slice->arena, &slice->events, FIRST_EVENT_ROOM)) {
            return mu_fail_memory(&world->error);
        }
    }
    return mu_arena_ok(&world->arena, &world->error);
}

void mu_slices_destroy(muster_world *world) {
    for (uint32_t i = 0; i < world->work.slice_capacity; i++) {
        mu_arena_clear(&world->work.slices[i].arena);
    }
}

// A failure part of the way leaves some workers with more room than is recorded, which does no harm.
bool mu_workers_reserve(muster_world *world, uint32_t joint_count) {
    size_t joints = MU_MAX(joint_count, 1);
    for (uint32_t i = 0; joints > world->work.worker_joints && i < mu_tasks_worker_count(world->tasks); i++) {
        size_t slot_bytes = (joints + 1) * sizeof(mu_lanes_matrix);
        size_t local_bytes = MU_LOCALS_PER_JOINT * joints * sizeof(mu_lanes);
        char *memory = MU_NEW(&world->arena, char, slot_bytes + local_bytes + joints * sizeof(mu_matrix));
        if (!memory) {
            return mu_fail_memory(&world->error);
        }
        mu_worker *worker = &world->work.workers[i];
        mu_arena_release(&world->arena, worker->slots);
        worker->slots = (void *)memory;
        worker->locals = (void *)(memory + slot_bytes);
        worker->models = (void *)(memory + slot_bytes + local_bytes);
    }
    world->work.worker_joints = MU_MAX(world->work.worker_joints, (uint32_t)joints);
    return true;
}

bool mu_slices_partition(muster_world *world) {
    uint32_t count = mu_pool_end(&world->characters.pool);
    world->work.is_large_crowd = count >= LARGE_CROWD;
    uint32_t unit = MU_BLOCK * (world->work.is_large_crowd ? LARGE_SLICE_BLOCKS : 1);
    uint32_t unit_count = (count + unit - 1) / unit;
    world->work.slice_count = MU_MIN(unit_count, world->work.slice_capacity);
    // Whole cache lines and a spare one, so that no two workers write to one line.
    size_t line = MU_CACHE_LINE / sizeof(uint32_t);
    size_t stride =
        (mu_instance_count_index(world, (uint32_t)world->mesh_sets.list.count, 0) / line + 2) * line;
    if (!MU_LIST_RESERVE(&world->arena, &world->work.instance_counts, stride * world->work.slice_count)) {
        return mu_fail_memory(&world->error);
    }
    for (uint32_t i = 0; i < world->work.slice_count; i++) {
        mu_slice *slice = &world->work.slices[i];
        slice->begin = (uint32_t)((uint64_t)unit_count * i / world->work.slice_count) * unit;
        slice->end = (uint32_t)((uint64_t)unit_count * (i + 1) / world->work.slice_count) * unit;
        slice->end = MU_MIN(slice->end, count);
        slice->instance_counts = world->work.instance_counts.items + i * stride;
    }
    return mu_sharing_reserve(world);
}
