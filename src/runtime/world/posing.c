// Writes the palettes and item matrices of a window of characters, eight at a time.
#include "base/simd/matrix_rows.h"
#include "runtime/controller/plain_playback.h"
#include "runtime/world/world.h"

enum {
    HAS_INERTIA = 1,
    HAS_IK = 2
};

typedef struct posing {
    const muster_world *world;
    const mu_worker *worker;
} posing;

static void pose_item(const muster_world *world, uint32_t index, const mu_matrix *skinning,
                      const mu_socket_frame *socket) {
    mu_item *item = mu_item_at(world, index);
    mu_matrix model;
    mu_rows_store(&model, mu_rows_multiply(skinning, &socket->folded));
    if (item->has_offset) {
        mu_rows_store(&model, mu_rows_multiply(&model, &mu_item_link_at(world, index)->offset->on_socket));
    }
    mu_matrix *current = MU_ITEM_RECORD(world, models, index);
    *MU_ITEM_RECORD(world, previous_models, index) = item->is_new ? model : *current;
    *current = model;
    item->is_new = false;
}

// From the kernel's slots, which are still in the cache.
static void pose_items_from_lane(const posing *work, const mu_pose_plan *plan, const mu_character *character,
                                 uint32_t lane) {
    const mu_socket_frame *sockets = mu_mesh_set_of(work->world, character)->sockets;
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(work->world, i)->next) {
        const mu_socket_frame *socket = &sockets[mu_item_at(work->world, i)->socket];
        uint32_t joint = socket->joint;
        const mu_lanes_matrix *slot =
            &work->worker->slots[joint == MUSTER_NONE ? MU_IDENTITY_SLOT : plan->joint_slots[joint]];
        mu_matrix skinning;
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++) {
                skinning.m[row][column] = slot->m[row][column].lane[lane];
            }
        }
        pose_item(work->world, i, &skinning, socket);
    }
}

static void pose_bin(const void *context, const mu_bin *bin) {
    const posing *work = context;
    const muster_world *world = work->world;
    const mu_pose_plan *plan = bin->plan;
    mu_pose_program programs[MU_GROUP];
    mu_pose_group group;
    group.asset = plan->asset;
    group.count = bin->count;
    mu_palette_targets targets;
    targets.plan = plan;
    targets.slots = work->worker->slots;
    uint32_t steps = 0;
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        const mu_group_member *member = &bin->members[lane < bin->count ? lane : 0];
        programs[lane] = (mu_pose_program){.samples = &work->worker->grouping->samples[member->first_sample],
                                           .sample_count = member->sample_count};
        if (member->has_extras) {
            mu_add_extras_to_program(world, member->character, &programs[lane]);
        }
        group.programs[lane] = &programs[lane];
        targets.palettes[lane] = world->palettes.matrices.items + member->slot;
        targets.corrections[lane] = member->corrections;
        steps |= member->steps;
    }
    mu_lanes *locals = work->worker->locals;
    MU_PICK_KERNEL(world->uses_avx2, mu_sample_group)
    (&group, steps & HAS_IK ? &plan->ik_tracks : &plan->tracks, locals);
    if (steps & HAS_IK) {
        MU_PICK_KERNEL(world->uses_avx2, mu_solve_group)(&group, locals);
    }
    MU_PICK_KERNEL(world->uses_avx2, mu_compose_group)(&group, locals, &targets);
    for (uint32_t lane = 0; lane < bin->count; lane++) {
        if (bin->members[lane].has_items) {
            pose_items_from_lane(work, plan, mu_character_at(world, bin->members[lane].character), lane);
        }
    }
}

static void write_tints(const mu_mesh_set *mesh_set, uint32_t index, float *tints) {
    if (mesh_set->source.write_tints && mesh_set->source.tint_count > 0) {
        mesh_set->source.write_tints(mesh_set->source.context, index, tints);
    }
}

static void write_morphs_and_tints(const muster_world *world, const mu_mesh_set *mesh_set,
                                   const mu_pose_program *program, uint32_t index, float *floats) {
    uint32_t morph_count = mesh_set->asset->info.morph_count;
    if (morph_count > 0) {
        mu_character_blend_morphs(world, index, program, floats);
    }
    if (mesh_set->source.write_morphs) {
        mesh_set->source.write_morphs(mesh_set->source.context, index, floats);
    }
    write_tints(mesh_set, index, floats + morph_count);
}

// Queues one palette. The one for shadows has no morph weights, tints or items of its own.
MU_INLINE void pose_palette(const posing *work, const mu_character *character, uint32_t index, uint32_t slot,
                            bool for_shadows) {
    const muster_world *world = work->world;
    const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    const mu_mesh_set_level *set_level =
        &mesh_set->levels[for_shadows ? character->slots.shadow_level : character->slots.level];
    const mu_character_state state = character->state;
    const mu_group_sink sink = {pose_bin, work};
    mu_grouping *grouping = work->worker->grouping;
    uint16_t first_sample = mu_grouping_begin(grouping, sink);
    mu_clip_sample *samples = &grouping->samples[first_sample];
    uint32_t count = mu_samples_of(&mesh_set->asset->controller,
                                   mu_animator_memory(world, index, character->requests.shows_copy), samples);
    if (!for_shadows && set_level->slot_size > set_level->palette_size) {
        mu_pose_program program;
        mu_character_program(world, index, samples, count, &program);
        write_morphs_and_tints(world, mesh_set, &program, index,
                               (float *)world->palettes.matrices.items + mu_morph_offset(slot, set_level));
    }
    bool shows_ik = state.has_ik && mu_extras_at(world, index)->ik->shows;
    uint8_t steps = (state.has_inertia ? HAS_INERTIA : 0) | (shows_ik ? HAS_IK : 0);
    mu_bin *bin = mu_grouping_place(grouping, &set_level->shared->plan, count, steps, sink);
    bin->members[bin->count] = (mu_group_member){
        .corrections = set_level->corrections,
        .slot = slot,
        .character = index,
        .first_sample = first_sample,
        .sample_count = (uint8_t)count,
        .steps = steps,
        .has_extras = steps || state.has_joint_overrides,
        .has_items = !for_shadows && character->first_item != MUSTER_NONE,
    };
    mu_bin_commit(bin, sink);
}

// Returns the matrices that it will have written.
MU_INLINE muster_range pose_character(const posing *work, const mu_character *character, uint32_t index) {
    const mu_mesh_set *mesh_set = mu_mesh_set_of(work->world, character);
    uint32_t size = mu_slot_size(mesh_set, character->slots);
    uint32_t slot = mu_slot_offset(character, size, character->state.second_slot);
    uint32_t own_size = mesh_set->levels[character->slots.level].slot_size;
    pose_palette(work, character, index, slot, false);
    if (size > own_size) {
        pose_palette(work, character, index, slot + own_size, true);
    }
    return (muster_range){slot, size};
}

void mu_pose_character(const muster_world *world, const mu_worker *worker, uint32_t index) {
    pose_character(&(posing){world, worker}, mu_character_at(world, index), index);
}

void mu_pose_flush(const muster_world *world, const mu_worker *worker) {
    mu_grouping_flush(worker->grouping, (mu_group_sink){pose_bin, &(posing){world, worker}});
}

// Turns what was requested since the last frame into this frame's results. Returns whether it is drawn.
static inline bool commit_requests(mu_character *character) {
    mu_character_requests requests = character->requests;
    mu_character_results results = character->results;
    results.continuous = results.visible & results.drawn & !requests.teleported;
    results.moved = results.visible & requests.moved & !requests.teleported;
    results.posed = results.visible & requests.repose;
    results.drawn = results.visible;
    requests.repose &= !results.visible;
    requests.moved = requests.teleported = false;
    character->requests = requests;
    character->results = results;
    return results.drawn;
}

static void write_shared_slot(const mu_mesh_set *mesh_set, uint32_t index, float *floats) {
    write_tints(mesh_set, index, floats);
    if (mesh_set->source.write_morphs) {
        float *weights = floats + 4 * (size_t)mesh_set->source.tint_count;
        for (uint32_t i = 0; i < mesh_set->asset->info.morph_count; i++) {
            weights[i] = mesh_set->asset->morphs[i].rest_weight;
        }
        mesh_set->source.write_morphs(mesh_set->source.context, index, weights);
    }
}

// A shared pose needs nothing written, unless the character's tints may have changed.
static void commit_shared(const muster_world *world, mu_slice *slice, mu_character *character,
                          uint32_t index) {
    if (character->slots.level != character->wanted.level) {
        character->results.continuous = false;
    }
    character->slots = character->wanted;
    slice->shared_count++;
    if (character->results.posed) {
        const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
        character->results.posed = false;
        write_shared_slot(mesh_set, index, (float *)(world->palettes.matrices.items + character->palette));
        mu_ranges_append(slice->changed, &slice->changed_count,
                         (muster_range){character->palette, mesh_set->tint_size});
        for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
            mu_item_at(world, i)->is_new = false;
        }
    }
}

// With animation LOD, those to pose are too scattered for the processor to foresee.
static void prefetch_item_poses(const muster_world *world, const mu_character *character) {
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        mu_prefetch(MU_ITEM_RECORD(world, models, i));
        mu_prefetch(MU_ITEM_RECORD(world, previous_models, i));
    }
}

uint32_t mu_pose_window(const muster_world *world, mu_slice *slice, const mu_worker *worker, uint32_t begin,
                        uint32_t end, uint32_t drawn[MU_WINDOW]) {
    MU_ASSERT(world->stage == MU_STAGE_COMMITTING && end - begin <= MU_WINDOW);
    uint32_t drawn_count = 0;
    for (uint32_t index = begin; index < end; index++) {
        mu_character *character = mu_character_at(world, index);
        mu_prefetch_ahead(character);
        drawn[drawn_count] = index;
        drawn_count += commit_requests(character);
    }
    uint32_t posed[MU_WINDOW];
    uint32_t count = 0;
    for (uint32_t i = 0; i < drawn_count; i++) {
        uint32_t index = drawn[i];
        mu_character *character = mu_character_at(world, index);
        if (character->wanted.shares_pose) {
            commit_shared(world, slice, character, index);
        } else if (character->results.posed) {
            posed[count++] = index;
            character->state.second_slot = !character->state.second_slot;
            mu_prefetch(mu_animator_memory(world, index, false));
            if (character->first_item != MUSTER_NONE) {
                mu_prefetch(mu_item_at(world, character->first_item));
            }
        }
    }
    MU_ASSERT(slice->changed_count + count <= slice->range_count);
    slice->posed_count += count;
    const posing work = {world, worker};
    for (uint32_t i = 0; i < count; i++) {
        const mu_character *character = mu_character_at(world, posed[i]);
        prefetch_item_poses(world, character);
        if (character->state.has_ik || character->state.has_joint_overrides) {
            mu_extras_prefetch_ahead(world, posed[i], end);
        }
        mu_ranges_append(slice->changed, &slice->changed_count, pose_character(&work, character, posed[i]));
    }
    mu_pose_flush(world, worker);
    return drawn_count;
}
