// A mesh that several sets share takes one batch. Each set's instances are written once, as usual, and are
// then copied into that batch's range.
#include "runtime/world/world.h"

#include <string.h>

#define COPIES_PER_TASK 64

bool mu_batches_join(muster_world *world, mu_shared_mesh *shared, muster_batch batch) {
    mu_frame_output *output = &world->output;
    mu_instance_copy copy = {.from = batch.first_instance, .count = batch.instance_count};
    bool is_listed = shared->batch < output->batches.count &&
                     output->batches.items[shared->batch].mesh_id == batch.mesh_id &&
                     output->batches.items[shared->batch].view == batch.view;
    if (!is_listed) {
        shared->batch = (uint32_t)output->batches.count;
        batch.instance_count = 0;
        if (!MU_LIST_PUSH(&world->arena, &output->batches, batch)) {
            return false;
        }
    }
    copy.batch = shared->batch;
    copy.offset = output->batches.items[copy.batch].instance_count;
    output->batches.items[copy.batch].instance_count += copy.count;
    return MU_LIST_PUSH(&world->arena, &output->instance_copies, copy);
}

uint32_t mu_batches_place_joined(muster_world *world, uint32_t instance_count) {
    mu_frame_output *output = &world->output;
    size_t kept = 0;
    for (size_t i = 0; i < output->instance_copies.count; i++) {
        mu_instance_copy copy = output->instance_copies.items[i];
        muster_batch *batch = &output->batches.items[copy.batch];
        if (batch->instance_count == copy.count) {
            continue; // one set draws it, from its own instances
        }
        if (copy.offset == 0) {
            batch->first_instance = instance_count;
            instance_count += batch->instance_count;
        }
        output->instance_copies.items[kept++] = copy;
    }
    output->instance_copies.count = kept;
    return instance_count;
}

static void copy_task(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const mu_frame_output *output = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        mu_instance_copy copy = output->instance_copies.items[i];
        memcpy(output->instances.items + output->batches.items[copy.batch].first_instance + copy.offset,
               output->instances.items + copy.from, copy.count * sizeof(muster_instance));
    }
}

void mu_batches_fill_joined(muster_world *world) {
    if (world->output.instance_copies.count > 0) {
        mu_parallel_for(world->tasks, (uint32_t)world->output.instance_copies.count, COPIES_PER_TASK,
                        copy_task, &world->output);
    }
}
