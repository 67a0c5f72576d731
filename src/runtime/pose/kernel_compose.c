// Walks down the skeleton and writes palettes:
//
//     skinning = the parent's skinning * local
//     palette  = skinning * correction
//
// Each run of entries is staged, and its streaming stores are spread over the next run's arithmetic, so that
// memory and the vector units work side by side.
#include "base/simd/passes.h"
#include "runtime/pose/local_matrix.h"

#define QUADS 4
#define RUN_ROWS (3 * MU_PALETTE_RUN)

_Static_assert(QUADS == MU_PALETTE_RUN, "each entry of a run streams one quad of the run before");

// A run of entries: for each quad, its rows with one character in each half.
typedef struct stage {
    _Alignas(32) mu_lanes rows[QUADS][RUN_ROWS];
} stage;

// `product` may be `left`.
MU_INLINE void multiply_row(mu_lanes *product, const mu_lanes *left, const mu_m8 *right, int pass) {
    mu_v8 row = mu_v8_load((const float *)left);
    mu_f8 moved = mu_f8_madd(row.z, right->translation.z, mu_f8_load(left[3].lane));
    moved = mu_f8_madd(row.x, right->translation.x, mu_f8_madd(row.y, right->translation.y, moved));
    mu_f8_store_pass(product[3].lane, moved, pass);
    mu_f8_store_pass(product[0].lane, mu_v8_dot(row, right->x), pass);
    mu_f8_store_pass(product[1].lane, mu_v8_dot(row, right->y), pass);
    mu_f8_store_pass(product[2].lane, mu_v8_dot(row, right->z), pass);
}

MU_INLINE void multiply_pass(mu_lanes_matrix *product, const mu_lanes_matrix *left, const mu_m8 *right,
                             int pass) {
    multiply_row(product->m[0], left->m[0], right, pass);
    multiply_row(product->m[1], left->m[1], right, pass);
    multiply_row(product->m[2], left->m[2], right, pass);
}

MU_INLINE void multiply(mu_lanes_matrix *product, const mu_lanes_matrix *left, const mu_m8 *right) {
    multiply_pass(product, left, right, 0);
    if (MU_PASSES > 1) {
        multiply_pass(product, left, right, 1);
    }
}

static void run_overridden_step(const mu_pose_group *group, const mu_plan_step *step, const mu_lanes *locals,
                                mu_lanes_matrix *slots) {
    mu_m8 local = mu_local_matrix(&step->joint, locals);
    mu_apply_overrides(group, step->joint.index, &local);
    multiply(&slots[step->slot], &slots[step->parent_slot], &local);
}

MU_INLINE void run_step(const mu_pose_group *group, const mu_overridden_joints *overridden,
                        const mu_plan_step *step, const mu_lanes *locals, mu_lanes_matrix *slots) {
    if (mu_is_overridden(overridden, step->joint.index)) {
        run_overridden_step(group, step, locals, slots);
        return;
    }
    mu_m8 local = mu_local_matrix(&step->joint, locals);
    multiply_pass(&slots[step->slot], &slots[step->parent_slot], &local, 0);
    if (MU_PASSES > 1) {
        local = mu_local_matrix(&step->joint, locals);
        multiply_pass(&slots[step->slot], &slots[step->parent_slot], &local, 1);
    }
}

static void correct(mu_lanes_matrix *corrected, const mu_lanes_matrix *joint, const mu_matrix *correction) {
    mu_m8 right = mu_m8_of(correction);
    multiply(corrected, joint, &right);
}

// For bodies or garments that differ in their bind poses. False if none has a correction at the entry.
static bool correct_each(mu_lanes_matrix *corrected, const mu_lanes_matrix *joint,
                         const mu_palette_targets *to, size_t entry) {
    static const mu_matrix unused;
    const void *corrections[MU_GROUP];
    mu_lanes has_one;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        const mu_matrix *correction = to->corrections[lane][entry];
        corrections[lane] = correction ? correction : &unused;
        has_one.lane[lane] = correction != NULL;
    }
    mu_f8 mask = mu_f8_less(mu_f8_zero(), mu_f8_load(has_one.lane));
    if (mu_f8_bits(mask) == 0) {
        return false;
    }
    mu_m8 right = mu_m8_gather(corrections);
    multiply(corrected, joint, &right);
    for (int row = 0; mu_f8_bits(mask) != 0xFF && row < 3; row++) {
        float *product = (float *)corrected->m[row];
        mu_q8_store(product,
                    mu_q8_select(mask, mu_q8_load(product), mu_q8_load((const float *)joint->m[row])));
    }
    return true;
}

MU_INLINE void stage_row(stage *run, size_t index, const mu_lanes *row) {
    mu_f8 a = mu_f8_load(row[0].lane);
    mu_f8 b = mu_f8_load(row[1].lane);
    mu_f8 c = mu_f8_load(row[2].lane);
    mu_f8 d = mu_f8_load(row[3].lane);
    mu_quads_transpose(&a, &b, &c, &d);
    mu_f8_store(run->rows[0][index].lane, a);
    mu_f8_store(run->rows[1][index].lane, b);
    mu_f8_store(run->rows[2][index].lane, c);
    mu_f8_store(run->rows[3][index].lane, d);
}

MU_INLINE void stream_line(float *line, const mu_lanes *rows, int half) {
    mu_quads_stream(line, rows[0].lane + 4 * half, rows[1].lane + 4 * half);
    mu_quads_stream(line + 8, rows[2].lane + 4 * half, rows[3].lane + 4 * half);
}

MU_INLINE void stream_character(mu_matrix *palette, const mu_lanes *rows, int half) {
    float *to = (float *)palette;
    stream_line(to, rows, half);
    stream_line(to + 16, rows + 4, half);
    stream_line(to + 32, rows + 8, half);
}

MU_INLINE void stream_quad(mu_matrix *const *palettes, const stage *run, size_t first_entry, size_t quad) {
    stream_character(palettes[quad] + first_entry, run->rows[quad], 0);
    stream_character(palettes[quad + QUADS] + first_entry, run->rows[quad], 1);
}

// Where there are no streaming stores to stage for: four characters' entries, straight to their palettes.
MU_INLINE void store_entries(mu_matrix *const *palettes, size_t entry, const mu_lanes_matrix *matrix,
                             int first) {
    mu_matrix *to[4] = {palettes[first] + entry, palettes[first + 1] + entry, palettes[first + 2] + entry,
                        palettes[first + 3] + entry};
    for (int row = 0; row < 3; row++) {
        mu_store_transposed(matrix->m[row]->lane + first, to[0]->m[row], to[1]->m[row], to[2]->m[row],
                            to[3]->m[row]);
    }
}

static void set_identity(mu_lanes_matrix *matrix) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            mu_f8_store(matrix->m[row][column].lane, mu_f8_splat(row == column ? 1.0F : 0.0F));
        }
    }
}

MU_INLINE void compose(const mu_pose_group *group, const mu_overridden_joints *overridden,
                       bool share_corrections, const mu_lanes *locals, const mu_palette_targets *to) {
    const mu_pose_plan plan = *to->plan;
    const mu_matrix *const *corrections = to->corrections[0];
    mu_lanes_matrix *slots = to->slots;
    const mu_plan_step *step = plan.steps;
    stage runs[2];
    mu_lanes_matrix corrected;
    set_identity(&slots[MU_IDENTITY_SLOT]);
    for (size_t i = 0; i < plan.entry_count; i++) {
        const mu_plan_entry *entry = &plan.entries[i];
        for (; step < plan.steps + entry->steps_before; step++) {
            run_step(group, overridden, step, locals, slots);
        }
        const mu_lanes_matrix *matrix = &slots[entry->slot];
        if (!share_corrections) {
            matrix = correct_each(&corrected, matrix, to, i) ? &corrected : matrix;
        } else if (corrections[i]) {
            correct(&corrected, matrix, corrections[i]);
            matrix = &corrected;
        }
        if (!MU_STAGES_STORES) {
            store_entries(to->palettes, i, matrix, 0);
            store_entries(to->palettes, i, matrix, QUADS);
            continue;
        }
        size_t run = i / MU_PALETTE_RUN;
        size_t in_run = i % MU_PALETTE_RUN;
        stage_row(&runs[run % 2], 3 * in_run, matrix->m[0]);
        stage_row(&runs[run % 2], 3 * in_run + 1, matrix->m[1]);
        stage_row(&runs[run % 2], 3 * in_run + 2, matrix->m[2]);
        if (run > 0) {
            stream_quad(to->palettes, &runs[(run - 1) % 2], (run - 1) * MU_PALETTE_RUN, in_run);
        }
    }
    size_t run_count = MU_STAGES_STORES ? plan.entry_count / MU_PALETTE_RUN : 0;
    for (size_t quad = 0; run_count > 0 && quad < QUADS; quad++) {
        stream_quad(to->palettes, &runs[(run_count - 1) % 2], plan.entry_count - MU_PALETTE_RUN, quad);
    }
    for (; step < plan.steps + plan.step_count; step++) {
        run_step(group, overridden, step, locals, slots);
    }
}

// The usual case gets a loop of its own.
void MU_KERNEL(mu_compose_group)(const mu_pose_group *group, const mu_lanes *locals,
                                 const mu_palette_targets *to) {
    mu_overridden_joints overridden;
    bool overrides = mu_find_overridden_joints(group, &overridden);
    bool share_corrections = true;
    for (int lane = 1; lane < MU_GROUP; lane++) {
        share_corrections &= to->corrections[lane] == to->corrections[0];
    }
    if (share_corrections && !overrides) {
        compose(group, NULL, true, locals, to);
    } else {
        compose(group, overrides ? &overridden : NULL, share_corrections, locals, to);
    }
}

void MU_KERNEL(mu_fill_palette)(mu_matrix *palette, size_t count) {
    static const mu_lanes rows[RUN_ROWS] = {{{1}}};
    for (size_t i = 0; i < count; i += MU_PALETTE_RUN) {
        stream_character(palette + i, rows, 0);
    }
    mu_finish_streaming();
}
