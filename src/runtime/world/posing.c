// Writes the palettes and item matrices of a window of characters, eight at a time. A group is fastest
// when all its characters play the same clips, so those are gathered first, and the rest share groups.
#include "base/simd/matrix_rows.h"
#include "runtime/world/world.h"

#define BINS 64 // few enough to clear for each window, and more than the plans and clips that one usually has

// A bin's clips are the first two of its members' mixes, packed into 32 bits, or one of these.
#define ANY_CLIPS (UINT32_MAX - 1)
#define NO_CLIPS UINT32_MAX

// A group that is filling up.
typedef struct bin {
    const mu_pose_plan *plan;
    uint32_t clips;
    uint32_t count;
    uint32_t members[MU_GROUP];
} bin;

typedef struct posing {
    const muster_world *world;
    const mu_worker *worker;
    uint32_t first; // of the window
    bin uniform[BINS];
    bin mixed[BINS];
} posing;

static const mu_mesh_set_level *level_of(const muster_world *world, const mu_character *character) {
    return &mu_mesh_set_of(world, character)->levels[character->level];
}

static mu_matrix *palette_of(const muster_world *world, const mu_character *character) {
    return world->palettes.matrices.items + mu_current_slot(character, level_of(world, character));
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
            &work->worker->scratch.slots[joint == MUSTER_NONE ? MU_IDENTITY_SLOT : plan->joint_slots[joint]];
        mu_matrix skinning;
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++) {
                skinning.m[row][column] = slot->m[row][column].lane[lane];
            }
        }
        pose_item(work->world, i, &skinning);
    }
}

static void pose_bin(const posing *work, bin *full) {
    const muster_world *world = work->world;
    mu_pose_group group;
    group.plan = full->plan;
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        uint32_t index = full->members[lane < full->count ? lane : 0];
        group.mixes[lane] = &work->worker->mixes[index - work->first];
        group.palettes[lane] = palette_of(world, mu_character_at(world, index));
    }
    MU_PICK_KERNEL(world->uses_avx2, mu_sample_group)(&group, &work->worker->scratch);
    MU_PICK_KERNEL(world->uses_avx2, mu_compose_group)(&group, &work->worker->scratch);
    for (uint32_t lane = 0; lane < full->count; lane++) {
        pose_items_from_lane(work, full->plan, mu_character_at(world, full->members[lane]), lane);
    }
    full->count = 0;
}

// Not by address, so that groups are the same in every run. The multipliers are small primes, which keep
// neighbouring levels and clips in different bins.
static uint32_t bin_index(const mu_pose_plan *plan, uint32_t clips) {
    return (plan->serial * 11 + clips + (clips >> 16) * 7) % BINS;
}

static void add_to_bin(posing *work, bin *chosen, const mu_pose_plan *plan, uint32_t clips, uint32_t index) {
    chosen->plan = plan;
    chosen->clips = clips;
    chosen->members[chosen->count++] = index;
    if (chosen->count == MU_GROUP) {
        pose_bin(work, chosen);
    }
}

static void add_mixed(posing *work, const mu_pose_plan *plan, uint32_t index) {
    bin *chosen = &work->mixed[bin_index(plan, 0)];
    if (chosen->count > 0 && chosen->plan != plan) {
        pose_bin(work, chosen);
    }
    add_to_bin(work, chosen, plan, ANY_CLIPS, index);
}

static void flush_uniform_bin(posing *work, bin *partial) {
    if (partial->count > 0 && partial->clips == NO_CLIPS) {
        pose_bin(work, partial);
    }
    for (uint32_t i = 0; i < partial->count; i++) {
        add_mixed(work, partial->plan, partial->members[i]);
    }
    partial->count = 0;
}

static void add_character(posing *work, const mu_pose_plan *plan, const mu_clip_mix *mix, uint32_t index) {
    uint32_t clips = NO_CLIPS;
    if (mix->count > 0) {
        clips = mix->clips[0].clip | (mix->count > 1 ? mix->clips[1].clip + 1 : 0) << 16;
    }
    bin *chosen = &work->uniform[bin_index(plan, clips)];
    if (chosen->count > 0 && (chosen->plan != plan || chosen->clips != clips)) {
        flush_uniform_bin(work, chosen);
    }
    add_to_bin(work, chosen, plan, clips, index);
}

static mu_matrix skinning_matrix(const muster_asset *asset, const mu_matrix *models, uint32_t joint) {
    mu_matrix matrix;
    mu_entries_to_palette(asset, &(mu_palette_entry){joint, MUSTER_NONE}, 1, NULL, models, &matrix);
    return matrix;
}

// An override can be any transform, which folded keys cannot express, so it takes the plain path.
static void pose_overridden(const posing *work, const mu_pose_plan *plan, uint32_t index) {
    const muster_world *world = work->world;
    const mu_character *character = mu_character_at(world, index);
    mu_matrix *models = work->worker->models;
    mu_matrix *palette = palette_of(world, character);
    mu_character_model_pose(world, mu_character_handle(world, index), models);
    for (uint32_t i = 0; i < plan->entry_count; i++) {
        const mu_plan_entry *entry = &plan->entries[i];
        mu_matrix matrix = skinning_matrix(plan->asset, models, entry->joint);
        palette[i] = entry->correction ? mu_matrix_multiply(&matrix, entry->correction) : matrix;
    }
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        mu_matrix matrix = skinning_matrix(plan->asset, models, mu_item_pose_at(world, i)->joint);
        pose_item(world, i, &matrix);
    }
}

static void write_morphs_and_tints(const muster_world *world, const mu_mesh_set *mesh_set,
                                   const mu_clip_mix *mix, uint32_t index, float *floats) {
    uint32_t morph_count = mesh_set->asset->info.morph_count;
    if (morph_count > 0) {
        mu_character_blend_morphs(world, index, mix, floats);
    }
    if (mesh_set->source.write_tints && mesh_set->source.tint_count > 0) {
        mesh_set->source.write_tints(mesh_set->source.context, index, floats + morph_count);
    }
}

static void pose_character(posing *work, mu_slice *slice, uint32_t index) {
    const muster_world *world = work->world;
    mu_character *character = mu_character_at(world, index);
    const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    const mu_mesh_set_level *set_level = &mesh_set->levels[character->level];
    character->state.second_slot = !character->state.second_slot;
    uint32_t slot = mu_current_slot(character, set_level);
    mu_ranges_append(slice->changed, &slice->changed_count, (muster_range){slot, set_level->slot_size});
    mu_clip_mix *mix = &work->worker->mixes[index - work->first];
    mu_animator_mix(mu_committed_animator(world, index), &mesh_set->asset->controller, mix);
    if (set_level->slot_size > set_level->plan->entry_count) {
        write_morphs_and_tints(world, mesh_set, mix, index,
                               (float *)world->palettes.matrices.items + mu_morph_offset(slot, set_level));
    }
    if (character->state.has_joint_overrides) {
        pose_overridden(work, set_level->plan, index);
    } else {
        add_character(work, set_level->plan, mix, index);
    }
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
    MU_ASSERT(world->stage == MU_STAGE_COMMITTING && end - begin <= MU_WINDOW_BLOCKS * MU_BLOCK);
    uint32_t posed[MU_WINDOW_BLOCKS * MU_BLOCK];
    uint32_t count = 0;
    for (uint32_t index = begin; index < end; index++) {
        mu_character *character = mu_character_at(world, index);
        mu_prefetch_ahead(character);
        commit_requests(character);
        if (character->results.posed) {
            posed[count++] = index;
            mu_prefetch(mu_animator_at(world, index));
            mu_prefetch(character->first_item == MUSTER_NONE ? NULL
                                                             : mu_item_at(world, character->first_item));
        }
    }
    MU_ASSERT(slice->changed_count + count <= slice->posed_count);
    posing work = {.world = world, .worker = worker, .first = begin};
    for (uint32_t i = 0; i < count; i++) {
        prefetch_item_poses(world, mu_character_at(world, posed[i]));
        pose_character(&work, slice, posed[i]);
    }
    for (int i = 0; i < BINS; i++) {
        flush_uniform_bin(&work, &work.uniform[i]);
    }
    for (int i = 0; i < BINS; i++) {
        if (work.mixed[i].count > 0) {
            pose_bin(&work, &work.mixed[i]);
        }
    }
}
