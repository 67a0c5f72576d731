// Turns the survey's tallies into batches. Within one, instances are in order of character.
#include "base/pages.h"
#include "runtime/world/world.h"

// Gives each slice the place of its first instance, and returns the end of the last.
static uint32_t share_out(muster_world *world, size_t tally, uint32_t next) {
    for (uint32_t i = 0; i < world->slice_count; i++) {
        uint32_t count = world->slices[i].tallies[tally];
        world->slices[i].tallies[tally] = next;
        next += count;
    }
    return next;
}

static bool add_look(muster_world *world, const mu_mesh_set *look, uint32_t view, uint32_t *instance_count) {
    for (uint32_t level = 0; level < look->asset->info.level_count; level++) {
        uint32_t first = *instance_count;
        *instance_count = share_out(world, mu_tally_index(world, look->index, level) + view, first);
        const mu_mesh_set_level *shape = &look->shapes[level];
        for (uint32_t i = 0; *instance_count > first && i < shape->mesh_count; i++) {
            muster_batch batch = {
                .mesh = shape->meshes[i].mesh,
                .mesh_id = shape->meshes[i].id,
                .view = view,
                .level = level,
                .first_instance = first,
                .instance_count = *instance_count - first,
                .first_entry = shape->meshes[i].first_entry,
            };
            if (!MU_LIST_PUSH(&world->arena, &world->batches, batch)) {
                return false;
            }
        }
    }
    return true;
}

bool mu_batches_lay_out(muster_world *world) {
    world->batches.count = world->dynamic_batches.count = world->instances.count = 0;
    uint32_t instance_count = 0;
    for (uint32_t view = 0; view < mu_batch_view_count(world); view++) {
        for (size_t i = 0; i < world->looks.count; i++) {
            if (world->looks.items[i] && !add_look(world, world->looks.items[i], view, &instance_count)) {
                return mu_fail_memory(&world->error);
            }
        }
    }
    size_t capacity = world->instances.capacity;
    if (!MU_LIST_RESERVE(&world->arena, &world->instances, instance_count)) {
        return mu_fail_memory(&world->error);
    }
    if (world->instances.capacity != capacity) {
        mu_prefer_huge_pages(world->instances.items, world->instances.capacity * sizeof(muster_instance));
    }
    world->instances.count = instance_count;
    return true;
}

bool mu_world_draw_dynamic(muster_world *world, muster_character character, const muster_mesh *mesh,
                           uint64_t mesh_id, const muster_dynamic_vertices *vertices) {
    const mu_character *body = mu_character_find(world, character);
    if (!body || !mu_character_get_frame(world, character).drawn) {
        return true;
    }
    muster_batch batch = {
        .mesh = mesh,
        .mesh_id = mesh_id,
        .level = body->level,
        .first_instance = (uint32_t)world->instances.count,
        .instance_count = 1,
        .dynamic = vertices,
    };
    bool added =
        MU_LIST_PUSH(&world->arena, &world->instances, mu_character_instance(world, character.index));
    for (; added && batch.view < MUSTER_MAX_VIEWS; batch.view++) {
        added =
            !(body->views >> batch.view & 1) || MU_LIST_PUSH(&world->arena, &world->dynamic_batches, batch);
    }
    return added || mu_fail_memory(&world->error);
}

// Each view's dynamic batches go after its others. Working from the end moves each batch once.
bool mu_batches_add_dynamic(muster_world *world) {
    size_t dynamic_count = world->dynamic_batches.count;
    if (!MU_LIST_RESERVE(&world->arena, &world->batches, dynamic_count)) {
        return mu_fail_memory(&world->error);
    }
    muster_batch *batches = world->batches.items;
    size_t unmoved = world->batches.count;
    world->batches.count += dynamic_count;
    size_t end = world->batches.count;
    for (uint32_t view = mu_batch_view_count(world); end > unmoved && view-- > 0;) {
        for (size_t i = dynamic_count; i-- > 0;) {
            if (world->dynamic_batches.items[i].view == view) {
                batches[--end] = world->dynamic_batches.items[i];
            }
        }
        while (unmoved > 0 && batches[unmoved - 1].view == view) {
            batches[--end] = batches[--unmoved];
        }
    }
    return true;
}
