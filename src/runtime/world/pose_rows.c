// Poses a table's rows with the kernel that poses characters, and measures how far off a shared pose can be.
// The skin is taken as the bones' capsules, at full detail, so one measurement serves every level.
#include "base/simd/simd.h"
#include "runtime/world/world.h"

#include <string.h>

#define LOWEST_RATE 60      // rows a second, so that a character moves every frame
#define MAX_RATE_FACTOR 4   // times that, for fast motion
#define WANTED_ERROR 0.015F // of the character's size, with an item of half that size in hand
#define MAX_STEPS (1 << 20)

// Eight rows at a time, of the palette entries that it was made with and then the sockets.
typedef struct row_poser {
    muster_world *world;
    const mu_mesh_set *mesh_set;
    mu_arena arena;
    uint32_t *joints;
    const mu_matrix **corrections;
    uint32_t first_socket;
    uint32_t size; // in matrices
    mu_shared_plan *shared;
} row_poser;

// The caller then fills in the first joints and corrections. False if memory ran out.
static bool begin_poser(row_poser *poser, muster_world *world, const mu_table_key *key,
                        uint32_t entry_count) {
    const mu_mesh_set *mesh_set = world->mesh_sets.list.items[key->mesh_set];
    uint32_t socket_count = mesh_set->asset->info.socket_count;
    *poser = (row_poser){.world = world,
                         .mesh_set = mesh_set,
                         .arena = mu_arena_make(&world->arena.allocator),
                         .first_socket = entry_count,
                         .size = mu_whole_runs(entry_count + socket_count)};
    poser->joints = mu_arena_unset_indices(&poser->arena, poser->size);
    poser->corrections = MU_NEW(&poser->arena, const mu_matrix *, poser->size);
    for (uint32_t i = 0; !poser->arena.failed && i < socket_count; i++) {
        poser->joints[entry_count + i] = mesh_set->sockets[i].joint;
        poser->corrections[entry_count + i] = &mesh_set->sockets[i].folded;
    }
    return !poser->arena.failed;
}

static uint32_t skeleton_of(const row_poser *poser) {
    return mu_kind_at(poser->world, poser->mesh_set->kind)->skeleton;
}

static bool plan_poser(row_poser *poser) {
    poser->shared = mu_plan_ref(poser->world, skeleton_of(poser), poser->joints, poser->size);
    return poser->shared != NULL;
}

static void end_poser(row_poser *poser) {
    mu_plan_unref(poser->world, skeleton_of(poser), poser->shared);
    mu_arena_clear(&poser->arena);
}

// Eight steps from `first` on, of `steps` in all, or as many as are left. Rows are `stride` matrices apart.
typedef struct row_range {
    uint32_t first, steps;
    mu_matrix *rows;
    uint32_t stride;
    bool has_morphs; // after each row's matrices
} row_range;

static void pose_rows(const row_poser *poser, const mu_motion *motion, row_range range) {
    const muster_asset *asset = poser->mesh_set->asset;
    const mu_worker *worker = poser->world->work.workers;
    const mu_pose_plan *plan = &poser->shared->plan;
    mu_clip_sample samples[MU_GROUP][MU_MAX_BLENDED_CLIPS];
    mu_pose_program programs[MU_GROUP];
    mu_pose_group group = {.asset = plan->asset, .count = MU_MIN(MU_GROUP, range.steps + 1 - range.first)};
    mu_palette_targets targets = {.plan = plan, .slots = worker->slots};
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        uint32_t row = lane < group.count ? lane : 0;
        double progress = (double)(range.first + row) / MU_MAX(range.steps, 1);
        programs[lane] = (mu_pose_program){
            .samples = samples[lane],
            .sample_count = mu_motion_samples(&asset->controller, motion, progress, samples[lane])};
        group.programs[lane] = &programs[lane];
        targets.palettes[lane] = range.rows + (size_t)row * range.stride;
        targets.corrections[lane] = poser->corrections;
        if (range.has_morphs) {
            mu_program_morphs(asset, &programs[lane], 0, asset->info.morph_count,
                              (float *)(targets.palettes[lane] + poser->size));
        }
    }
    MU_PICK_KERNEL(poser->world->uses_avx2, mu_sample_group)(&group, &plan->tracks, worker->locals);
    MU_PICK_KERNEL(poser->world->uses_avx2, mu_compose_group)(&group, worker->locals, &targets);
    mu_finish_streaming();
}

bool mu_pose_table_write(muster_world *world, const mu_pose_table *table, uint32_t level, mu_matrix *rows) {
    const mu_mesh_set_level *set_level = &world->mesh_sets.list.items[table->key.mesh_set]->levels[level];
    row_poser poser;
    bool ready = begin_poser(&poser, world, &table->key, set_level->palette_size);
    for (uint32_t i = 0; ready && i < set_level->palette_size; i++) {
        poser.joints[i] = set_level->shared->plan.entries[i].joint;
        poser.corrections[i] = set_level->corrections[i];
    }
    ready = ready && plan_poser(&poser);
    mu_motion motion = mu_table_motion(poser.mesh_set->asset, &table->key);
    uint32_t stride = set_level->row_size;
    if (ready) {
        memset(rows, 0, ((size_t)table->steps + 1) * stride * sizeof *rows);
    }
    for (uint32_t first = 0; ready && first <= table->steps; first += MU_GROUP) {
        pose_rows(
            &poser, &motion,
            (row_range){first, table->steps, rows + (size_t)first * stride, stride, stride > poser.size});
    }
    end_poser(&poser);
    return ready;
}

// The furthest that a unit vector moves, which for two rotations is the Frobenius norm over root two.
static float turn_of(const mu_matrix *change) {
    float sum = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            sum += change->m[row][column] * change->m[row][column];
        }
    }
    return sqrtf(sum / 2);
}

static void compare_rows(const row_poser *poser, const mu_matrix *a, const mu_matrix *b,
                         mu_pose_error *error) {
    const muster_asset *asset = poser->mesh_set->asset;
    static const mu_bone_shape socket = {0};
    for (uint32_t i = 0; i < poser->first_socket + asset->info.socket_count; i++) {
        bool is_socket = i >= poser->first_socket;
        const mu_bone_shape *shape = is_socket ? &socket : &asset->bone_shapes[i];
        if (!is_socket && shape->radius <= 0) {
            continue;
        }
        mu_matrix change;
        for (int j = 0; j < MU_MATRIX_FLOATS; j++) {
            change.m[j / 4][j % 4] = a[i].m[j / 4][j % 4] - b[i].m[j / 4][j % 4];
        }
        float turn = turn_of(&change);
        float first = mu_length(mu_matrix_point(&change, shape->ends[0]));
        float second = mu_length(mu_matrix_point(&change, shape->ends[1]));
        float distance = MU_MAX(first, second) + turn * shape->radius;
        error->distance = MU_MAX(error->distance, distance);
        error->turn = is_socket ? MU_MAX(error->turn, turn) : error->turn;
    }
}

// Between each row and the poses half a step to either side.
static mu_pose_error measure_steps(const row_poser *poser, const mu_motion *motion, uint32_t steps,
                                   mu_matrix *scratch) {
    mu_pose_error error = {0};
    for (uint32_t first = 0; first < 2 * steps; first += MU_GROUP - 1) {
        pose_rows(poser, motion, (row_range){first, 2 * steps, scratch, poser->size, false});
        for (size_t i = 1; i < MU_GROUP && first + i <= 2 * (size_t)steps; i++) {
            compare_rows(poser, scratch + (i - 1) * poser->size, scratch + i * poser->size, &error);
        }
    }
    return error;
}

// By moving one step of weight from the heaviest clip to each of the others.
static mu_pose_error measure_weights(const row_poser *poser, const mu_motion *motion, uint32_t steps,
                                     mu_matrix *scratch) {
    mu_pose_error error = {0};
    mu_matrix *others = scratch + (size_t)MU_GROUP * poser->size;
    uint32_t heaviest = mu_motion_heaviest(motion);
    for (uint32_t clip = 0; clip < motion->count; clip++) {
        mu_motion moved = *motion;
        moved.weights[heaviest] -= 1.0F / MU_WEIGHT_STEPS;
        moved.weights[clip] += 1.0F / MU_WEIGHT_STEPS;
        for (uint32_t first = 0; clip != heaviest && first <= steps; first += MU_GROUP) {
            pose_rows(poser, motion, (row_range){first, steps, scratch, poser->size, false});
            pose_rows(poser, &moved, (row_range){first, steps, others, poser->size, false});
            for (size_t i = 0; i < MU_GROUP && first + i <= steps; i++) {
                compare_rows(poser, scratch + i * poser->size, others + i * poser->size, &error);
            }
        }
    }
    return (mu_pose_error){error.distance * MU_WEIGHT_STEPS, error.turn * MU_WEIGHT_STEPS};
}

uint32_t mu_motion_fewest_steps(const muster_asset *asset, const mu_motion *motion) {
    bool moves = false;
    for (uint32_t i = 0; i < motion->count; i++) {
        moves |= !asset->controller.traits[motion->clips[i]].is_still;
    }
    float steps = ceilf(motion->length * LOWEST_RATE);
    return moves ? (uint32_t)mu_clamp(steps, 1, MAX_STEPS) : 0;
}

static void measure(const row_poser *poser, mu_pose_table *table, mu_matrix *scratch) {
    const muster_asset *asset = poser->mesh_set->asset;
    mu_motion motion = mu_table_motion(asset, &table->key);
    table->steps = mu_motion_fewest_steps(asset, &motion);
    table->weight_error = measure_weights(poser, &motion, table->steps, scratch);
    table->step_error = measure_steps(poser, &motion, table->steps, scratch);
    float size = asset->info.reference_size;
    float excess = (table->step_error.distance + table->step_error.turn * size / 2) / (WANTED_ERROR * size);
    if (excess > 1) {
        table->steps *= (uint32_t)ceilf(MU_MIN(excess, MAX_RATE_FACTOR));
        table->step_error = measure_steps(poser, &motion, table->steps, scratch);
    }
}

bool mu_pose_table_measure(muster_world *world, mu_pose_table *table) {
    uint32_t joint_count = world->mesh_sets.list.items[table->key.mesh_set]->asset->info.joint_count;
    row_poser poser;
    bool ready = begin_poser(&poser, world, &table->key, joint_count);
    for (uint32_t i = 0; ready && i < joint_count; i++) {
        poser.joints[i] = i;
    }
    mu_matrix *scratch = MU_NEW(&poser.arena, mu_matrix, (size_t)2 * MU_GROUP * poser.size);
    ready = ready && scratch && plan_poser(&poser);
    if (ready) {
        measure(&poser, table, scratch);
    }
    end_poser(&poser);
    return ready;
}
