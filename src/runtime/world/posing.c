// Writes the palettes and item matrices of a window of characters, eight at a time.
#include "base/simd/matrix_rows.h"
#include "runtime/world/world.h"

enum {
    HAS_INERTIA = 1,
    HAS_IK = 2
};

typedef struct posing {
    const muster_world *world;
    const mu_worker *worker;
} posing;

static const mu_mesh_set_level *level_of(const muster_world *world, const mu_character *character) {
    return &mu_mesh_set_of(world, character)->levels[character->level];
}

static void pose_item(const muster_world *world, uint32_t index, const mu_matrix *skinning) {
    mu_item *item = mu_item_at(world, index);
    mu_item_pose *pose = mu_item_pose_at(world, index);
    mu_matrix before = item->model;
    mu_rows_store(&item->model, mu_rows_multiply(skinning, &pose->folded));
    pose->previous_model = pose->is_new ? item->model : before;
    pose->is_new = false;
}

// From the kernel's slots, which are still in the cache.
static void pose_items_from_lane(const posing *work, const mu_pose_plan *plan, const mu_character *character,
                                 uint32_t lane) {
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(work->world, i)->next) {
        uint32_t joint = mu_item_pose_at(work->world, i)->joint;
        const mu_lanes_matrix *slot =
            &work->worker->slots[joint == MUSTER_NONE ? MU_IDENTITY_SLOT : plan->joint_slots[joint]];
        mu_matrix skinning;
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++) {
                skinning.m[row][column] = slot->m[row][column].lane[lane];
            }
        }
        pose_item(work->world, i, &skinning);
    }
}

static void pose_bin(const void *context, const mu_bin *bin) {
    const posing *work = context;
    const muster_world *world = work->world;
    const mu_pose_plan *plan = bin->plan;
    mu_pose_program programs[MU_GROUP];
    mu_pose_group group = {.asset = plan->asset, .count = bin->count};
    mu_palette_targets targets = {.plan = plan, .slots = work->worker->slots};
    uint32_t steps = 0;
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        mu_group_member member = bin->members[lane < bin->count ? lane : 0];
        const mu_character *character = mu_character_at(world, member.character);
        const mu_mesh_set_level *set_level = level_of(world, character);
        programs[lane] =
            mu_character_program(world, member.character,
                                 &work->worker->grouping->samples[member.first_sample], member.sample_count);
        group.programs[lane] = &programs[lane];
        targets.palettes[lane] = world->palettes.matrices.items + mu_current_slot(character, set_level);
        targets.corrections[lane] = set_level->corrections;
        steps |= member.steps;
    }
    mu_lanes *locals = work->worker->locals;
    MU_PICK_KERNEL(world->uses_avx2, mu_sample_group)
    (&group, steps & HAS_IK ? &plan->ik_tracks : &plan->tracks, locals);
    if (steps & HAS_IK) {
        MU_PICK_KERNEL(world->uses_avx2, mu_solve_group)(&group, locals);
    }
    MU_PICK_KERNEL(world->uses_avx2, mu_compose_group)(&group, locals, &targets);
    for (uint32_t lane = 0; lane < bin->count; lane++) {
        pose_items_from_lane(work, plan, mu_character_at(world, bin->members[lane].character), lane);
    }
}

static void write_morphs_and_tints(const muster_world *world, const mu_mesh_set *mesh_set,
                                   const mu_pose_program *program, uint32_t index, float *floats) {
    uint32_t morph_count = mesh_set->asset->info.morph_count;
    if (morph_count > 0) {
        mu_character_blend_morphs(world, index, program, floats);
    }
    if (mesh_set->source.write_tints && mesh_set->source.tint_count > 0) {
        mesh_set->source.write_tints(mesh_set->source.context, index, floats + morph_count);
    }
}

void mu_pose_character(const muster_world *world, const mu_worker *worker, uint32_t index) {
    const mu_character *character = mu_character_at(world, index);
    const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    const mu_mesh_set_level *set_level = &mesh_set->levels[character->level];
    const mu_group_sink sink = {pose_bin, &(posing){world, worker}};
    mu_clip_sample *samples = mu_grouping_begin(worker->grouping, sink);
    mu_animator shown = mu_shown_animator(world, index);
    uint32_t count = mu_animator_samples(&shown, 0, samples);
    mu_pose_program program = mu_character_program(world, index, samples, count);
    if (set_level->slot_size > set_level->palette_size) {
        float *floats = (float *)world->palettes.matrices.items;
        write_morphs_and_tints(world, mesh_set, &program, index,
                               floats + mu_morph_offset(mu_current_slot(character, set_level), set_level));
    }
    uint8_t steps = (program.inertia.offsets ? HAS_INERTIA : 0) | (program.goals ? HAS_IK : 0);
    mu_grouping_add(worker->grouping, &set_level->shared->plan,
                    (mu_group_member){index, 0, (uint8_t)count, steps}, sink);
}

void mu_pose_flush(const muster_world *world, const mu_worker *worker) {
    mu_grouping_flush(worker->grouping, (mu_group_sink){pose_bin, &(posing){world, worker}});
}

// Turns what was requested since the last frame into this frame's results.
static void commit_requests(mu_character *character) {
    mu_character_requests *requests = &character->requests;
    mu_character_results *results = &character->results;
    bool was_drawn = results->drawn;
    results->drawn = results->posed = results->continuous = results->moved = false;
    if (results->visible) {
        results->drawn = true;
        if (requests->repose) {
            results->posed = true;
            requests->repose = false;
        }
        if (!requests->teleported) {
            results->continuous = was_drawn;
            results->moved = requests->moved;
        }
    }
    requests->moved = requests->teleported = false;
}

// With animation LOD, those to pose are too scattered for the processor to foresee.
static void prefetch_item_poses(const muster_world *world, const mu_character *character) {
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item_pose *pose = mu_item_pose_at(world, i);
        mu_prefetch(pose);
        mu_prefetch(&pose->is_new);
        mu_prefetch(&pose->previous_model.m[2][3]);
    }
}

void mu_pose_window(const muster_world *world, mu_slice *slice, const mu_worker *worker, uint32_t begin,
                    uint32_t end) {
    MU_ASSERT(world->stage == MU_STAGE_COMMITTING && end - begin <= MU_WINDOW);
    uint32_t posed[MU_WINDOW];
    uint32_t count = 0;
    for (uint32_t index = begin; index < end; index++) {
        mu_character *character = mu_character_at(world, index);
        mu_prefetch_ahead(character);
        commit_requests(character);
        if (character->results.posed) {
            posed[count++] = index;
            mu_prefetch(mu_animator_memory(world, index, character->requests.shows_copy));
            mu_prefetch(character->first_item == MUSTER_NONE ? NULL
                                                             : mu_item_at(world, character->first_item));
        }
    }
    MU_ASSERT(slice->changed_count + count <= slice->posed_count);
    for (uint32_t i = 0; i < count; i++) {
        mu_character *character = mu_character_at(world, posed[i]);
        const mu_mesh_set_level *set_level = level_of(world, character);
        prefetch_item_poses(world, character);
        character->state.second_slot = !character->state.second_slot;
        mu_ranges_append(slice->changed, &slice->changed_count,
                         (muster_range){mu_current_slot(character, set_level), set_level->slot_size});
        mu_pose_character(world, worker, posed[i]);
    }
    mu_pose_flush(world, worker);
}
