// Turns the visibility pass's counts into batches. Within one, instances are in order of character.
#include "base/pages.h"
#include "runtime/world/world.h"

// Gives each slice the offset of its first instance, and returns the end of the last.
static uint32_t assign_offsets(muster_world *world, size_t counter, uint32_t next) {
    for (uint32_t i = 0; i < world->work.slice_count; i++) {
        uint32_t count = world->work.slices[i].instance_counts[counter];
        world->work.slices[i].instance_counts[counter] = next;
        next += count;
    }
    return next;
}

static bool add_batches(muster_world *world, const mu_mesh_set *mesh_set, uint32_t view,
                        uint32_t *instance_count) {
    for (uint32_t level = 0; level < mesh_set->asset->info.level_count; level++) {
        uint32_t first = *instance_count;
        *instance_count =
            assign_offsets(world, mu_instance_count_index(world, mesh_set->index, level) + view, first);
        const mu_mesh_set_level *set_level = &mesh_set->levels[level];
        for (uint32_t i = 0; *instance_count > first && i < set_level->mesh_count; i++) {
            muster_batch batch = {
                .mesh = set_level->meshes[i].mesh,
                .mesh_id = set_level->meshes[i].id,
                .view = view,
                .level = level,
                .first_instance = first,
                .instance_count = *instance_count - first,
                .first_entry = set_level->meshes[i].first_entry,
                .vertices_id = set_level->meshes[i].vertices_id,
            };
            mu_shared_mesh *shared = set_level->meshes[i].shared;
            if (shared ? !mu_batches_join(world, shared, batch)
                       : !MU_LIST_PUSH(&world->arena, &world->output.batches, batch)) {
                return false;
            }
        }
    }
    return true;
}

bool mu_batches_lay_out(muster_world *world) {
    world->output.batches.count = world->output.dynamic_batches.count = world->output.instances.count = 0;
    world->output.instance_copies.count = 0;
    uint32_t instance_count = 0;
    for (uint32_t view = 0; view < mu_batch_view_count(world); view++) {
        for (size_t i = 0; i < world->mesh_sets.list.count; i++) {
            if (world->mesh_sets.list.items[i] &&
                !add_batches(world, world->mesh_sets.list.items[i], view, &instance_count)) {
                return mu_fail_memory(&world->error);
            }
        }
    }
    instance_count = mu_batches_place_joined(world, instance_count);
    size_t capacity = world->output.instances.capacity;
    if (!MU_LIST_RESERVE(&world->arena, &world->output.instances, instance_count)) {
        return mu_fail_memory(&world->error);
    }
    if (world->output.instances.capacity != capacity) {
        mu_prefer_huge_pages(world->output.instances.items,
                             world->output.instances.capacity * sizeof(muster_instance));
    }
    world->output.instances.count = instance_count;
    return true;
}

bool mu_world_draw_dynamic(muster_world *world, muster_character handle, const muster_mesh *mesh,
                           uint64_t mesh_id, const muster_dynamic_vertices *vertices) {
    MU_ASSERT(world->stage == MU_STAGE_COMMITTING);
    const mu_character *character = mu_character_find(world, handle);
    if (!character || !mu_character_get_frame(world, handle).drawn) {
        return true;
    }
    muster_batch batch = {
        .mesh = mesh,
        .mesh_id = mesh_id,
        .level = character->wanted.level,
        .first_instance = (uint32_t)world->output.instances.count,
        .instance_count = 1,
        .dynamic = vertices,
        .vertices_id = mesh_id,
    };
    bool added =
        MU_LIST_PUSH(&world->arena, &world->output.instances, mu_character_instance(world, handle.index));
    for (; added && batch.view < MUSTER_MAX_VIEWS; batch.view++) {
        added = !(character->views >> batch.view & 1) ||
                MU_LIST_PUSH(&world->arena, &world->output.dynamic_batches, batch);
    }
    return added || mu_fail_memory(&world->error);
}

// Each view's dynamic batches go after its others. Working from the end moves each batch once.
bool mu_batches_add_dynamic(muster_world *world) {
    size_t dynamic_count = world->output.dynamic_batches.count;
    if (!MU_LIST_RESERVE(&world->arena, &world->output.batches, dynamic_count)) {
        return mu_fail_memory(&world->error);
    }
    muster_batch *batches = world->output.batches.items;
    size_t unmoved = world->output.batches.count;
    world->output.batches.count += dynamic_count;
    size_t end = world->output.batches.count;
    for (uint32_t view = mu_batch_view_count(world); end > unmoved && view-- > 0;) {
        for (size_t i = dynamic_count; i-- > 0;) {
            if (world->output.dynamic_batches.items[i].view == view) {
                batches[--end] = world->output.dynamic_batches.items[i];
            }
        }
        while (unmoved > 0 && batches[unmoved - 1].view == view) {
            batches[--end] = batches[--unmoved];
        }
    }
    return true;
}
