// Walks down the skeleton and writes palettes. With a joint's folded transform (t, q, s) and its pivot p
// (see fold.h):
//
//     local    = [M | t - M p], where M = R(q) diag(s)
//     skinning = the parent's skinning * local
//     palette  = skinning * correction
//
// Each run of entries is staged, and its streaming stores are spread over the next run's arithmetic, so that
// memory and the vector units work side by side.
#include "base/simd/simd.h"
#include "runtime/pose/kernel.h"

#define QUADS 4
#define RUN_ROWS (3 * MU_PALETTE_RUN)

_Static_assert(QUADS == MU_PALETTE_RUN, "each entry of a run streams one quad of the run before");

// Eight matrices, as their four columns.
typedef struct matrix8 {
    mu_v8 x, y, z, translation;
} matrix8;

// A run of entries: for each quad, its rows with one character in each half.
typedef struct stage {
    _Alignas(32) mu_lanes rows[QUADS][RUN_ROWS];
} stage;

MU_INLINE mu_v8 vector_of(const mu_lanes *locals, uint16_t local, const mu_vec3 *rest) {
    return local == MU_AT_REST ? mu_v8_of(*rest) : mu_v8_load((const float *)&locals[local]);
}

// The quaternion has a length of root two, which saves doubling its products. Zero gives the identity.
MU_INLINE matrix8 rotation_matrix(mu_f8 x, mu_f8 y, mu_f8 z, mu_f8 w) {
    mu_f8 xy = mu_f8_mul(x, y);
    mu_f8 xz = mu_f8_mul(x, z);
    mu_f8 yz = mu_f8_mul(y, z);
    mu_f8 one_less_xx = mu_f8_nmadd(x, x, mu_f8_splat(1));
    mu_f8 one_less_yy = mu_f8_nmadd(y, y, mu_f8_splat(1));
    matrix8 m;
    m.x = (mu_v8){mu_f8_nmadd(z, z, one_less_yy), mu_f8_madd(w, z, xy), mu_f8_nmadd(w, y, xz)};
    m.y = (mu_v8){mu_f8_nmadd(w, z, xy), mu_f8_nmadd(z, z, one_less_xx), mu_f8_madd(w, x, yz)};
    m.z = (mu_v8){mu_f8_madd(w, y, xz), mu_f8_nmadd(w, x, yz), mu_f8_nmadd(y, y, one_less_xx)};
    m.translation = mu_v8_splat(0, 0, 0);
    return m;
}

MU_INLINE mu_v8 subtract_scaled(mu_v8 a, mu_v8 b, float factor) {
    mu_f8 all = mu_f8_splat(factor);
    return (mu_v8){mu_f8_nmadd(b.x, all, a.x), mu_f8_nmadd(b.y, all, a.y), mu_f8_nmadd(b.z, all, a.z)};
}

MU_INLINE matrix8 local_matrix(const mu_plan_step *step, const mu_lanes *locals) {
    mu_f8 x, y, z, w;
    if (step->rotation == MU_AT_REST) {
        x = mu_f8_splat(step->rest.rotation.x);
        y = mu_f8_splat(step->rest.rotation.y);
        z = mu_f8_splat(step->rest.rotation.z);
        w = mu_f8_splat(step->rest.rotation.w);
    } else {
        const mu_lanes *q = locals + step->rotation;
        x = mu_f8_load(q[0].lane);
        y = mu_f8_load(q[1].lane);
        z = mu_f8_load(q[2].lane);
        w = mu_f8_load(q[3].lane);
    }
    matrix8 m = rotation_matrix(x, y, z, w);
    if (step->scales) {
        mu_v8 scale = vector_of(locals, step->scale, &step->rest.scale);
        m.x = mu_v8_scale(m.x, scale.x);
        m.y = mu_v8_scale(m.y, scale.y);
        m.z = mu_v8_scale(m.z, scale.z);
    }
    m.translation = vector_of(locals, step->translation, &step->rest.translation);
    m.translation = subtract_scaled(m.translation, m.x, step->pivot.x);
    m.translation = subtract_scaled(m.translation, m.y, step->pivot.y);
    m.translation = subtract_scaled(m.translation, m.z, step->pivot.z);
    return m;
}

// `product` may be `left`.
MU_INLINE void multiply_row(mu_lanes *product, const mu_lanes *left, const matrix8 *right) {
    mu_v8 row = {mu_f8_load(left[0].lane), mu_f8_load(left[1].lane), mu_f8_load(left[2].lane)};
    mu_f8 moved = mu_f8_madd(row.z, right->translation.z, mu_f8_load(left[3].lane));
    moved = mu_f8_madd(row.x, right->translation.x, mu_f8_madd(row.y, right->translation.y, moved));
    mu_f8_store(product[0].lane, mu_v8_dot(row, right->x));
    mu_f8_store(product[1].lane, mu_v8_dot(row, right->y));
    mu_f8_store(product[2].lane, mu_v8_dot(row, right->z));
    mu_f8_store(product[3].lane, moved);
}

MU_INLINE void multiply(mu_lanes_matrix *product, const mu_lanes_matrix *left, const matrix8 *right) {
    multiply_row(product->m[0], left->m[0], right);
    multiply_row(product->m[1], left->m[1], right);
    multiply_row(product->m[2], left->m[2], right);
}

MU_INLINE void run_step(const mu_plan_step *step, const mu_lanes *locals, mu_lanes_matrix *slots) {
    matrix8 local = local_matrix(step, locals);
    multiply(&slots[step->slot], &slots[step->parent_slot], &local);
}

static void correct(mu_lanes_matrix *corrected, const mu_lanes_matrix *joint, const mu_matrix *correction) {
    matrix8 right = {mu_v8_of(mu_matrix_column(correction, 0)), mu_v8_of(mu_matrix_column(correction, 1)),
                     mu_v8_of(mu_matrix_column(correction, 2)), mu_v8_of(mu_matrix_column(correction, 3))};
    multiply(corrected, joint, &right);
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

MU_INLINE void stream_quad(const mu_pose_group *group, const stage *run, size_t first_entry, size_t quad) {
    stream_character(group->palettes[quad] + first_entry, run->rows[quad], 0);
    stream_character(group->palettes[quad + QUADS] + first_entry, run->rows[quad], 1);
}

static void set_identity(mu_lanes_matrix *matrix) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            mu_f8_store(matrix->m[row][column].lane, mu_f8_splat(row == column ? 1.0F : 0.0F));
        }
    }
}

void MU_KERNEL(mu_compose_group)(const mu_pose_group *group, const mu_pose_scratch *scratch) {
    const mu_pose_plan plan = *group->plan;
    const mu_lanes *locals = scratch->locals;
    mu_lanes_matrix *slots = scratch->slots;
    const mu_plan_step *step = plan.steps;
    stage runs[2];
    mu_lanes_matrix corrected;
    set_identity(&slots[MU_IDENTITY_SLOT]);
    for (size_t i = 0; i < plan.entry_count; i++) {
        const mu_plan_entry *entry = &plan.entries[i];
        for (; step < plan.steps + entry->steps_before; step++) {
            run_step(step, locals, slots);
        }
        const mu_lanes_matrix *matrix = &slots[entry->slot];
        if (entry->correction) {
            correct(&corrected, matrix, entry->correction);
            matrix = &corrected;
        }
        size_t run = i / MU_PALETTE_RUN;
        size_t in_run = i % MU_PALETTE_RUN;
        stage_row(&runs[run % 2], 3 * in_run, matrix->m[0]);
        stage_row(&runs[run % 2], 3 * in_run + 1, matrix->m[1]);
        stage_row(&runs[run % 2], 3 * in_run + 2, matrix->m[2]);
        if (run > 0) {
            stream_quad(group, &runs[(run - 1) % 2], (run - 1) * MU_PALETTE_RUN, in_run);
        }
    }
    size_t run_count = plan.entry_count / MU_PALETTE_RUN;
    for (size_t quad = 0; run_count > 0 && quad < QUADS; quad++) {
        stream_quad(group, &runs[(run_count - 1) % 2], plan.entry_count - MU_PALETTE_RUN, quad);
    }
    for (; step < plan.steps + plan.step_count; step++) {
        run_step(step, locals, slots);
    }
}

void MU_KERNEL(mu_fill_palette)(mu_matrix *palette, size_t count) {
    static const mu_lanes rows[RUN_ROWS] = {{{1}}};
    for (size_t i = 0; i < count; i += MU_PALETTE_RUN) {
        stream_character(palette + i, rows, 0);
    }
    mu_finish_streaming();
}
