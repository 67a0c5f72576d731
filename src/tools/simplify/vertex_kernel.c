#include "tools/simplify/vertex_kernel.h"

#include "tools/simplify/lane_math.h"
#include "tools/simplify/tuning.h"

typedef struct matrix8 {
    mu_v8 columns[4];
} matrix8;

MU_INLINE matrix8 blend_bones(const mu_lane_rig *rig, uint32_t block, const mu_skinning *skinning) {
    const mu_lane_matrix *palette = rig->palette + (size_t)block * rig->bone_count;
    matrix8 blend = {{zero_point(), zero_point(), zero_point(), zero_point()}};
    for (uint32_t i = 0; i < skinning->count; i++) {
        const mu_lane_point *columns = palette[skinning->bones[i]].columns;
        mu_f8 weight = mu_f8_splat(skinning->weights[i]);
        for (int column = 0; column < 4; column++) {
            blend.columns[column] =
                mu_v8_add_scaled(blend.columns[column], load_point(&columns[column]), weight);
        }
    }
    return blend;
}

MU_INLINE mu_v8 transform(const matrix8 *matrix, mu_v8 point) {
    mu_v8 result = mu_v8_add_scaled(matrix->columns[3], matrix->columns[0], point.x);
    result = mu_v8_add_scaled(result, matrix->columns[1], point.y);
    return mu_v8_add_scaled(result, matrix->columns[2], point.z);
}

MU_INLINE mu_v8 morphed(mu_vec3 position, const mu_lane_point *offset) {
    return mu_v8_add(mu_v8_splat(position.x, position.y, position.z), load_point(offset));
}

// Adds a pull toward the point that a quadric measures from, as a share of its strength.
MU_INLINE mu_v8 stiffened(mu_v8 diagonal, float share) {
    mu_f8 pull = mu_v8_dot(diagonal, mu_v8_splat(share, share, share));
    return mu_v8_add(diagonal, (mu_v8){pull, pull, pull});
}

static void pose(const mu_lane_rig *rig, const mu_vertex *vertex, const mu_lane_point *offsets,
                 mu_lane_point *posed) {
    for (uint32_t block = 0; block < rig->block_count; block++) {
        matrix8 blend = blend_bones(rig, block, &vertex->skinning);
        mu_v8_store(posed[block].xyz, transform(&blend, morphed(vertex->position, &offsets[block])));
    }
}

// Solves H step = -slope. Directions in which the error is flat stay put.
static mu_vec3 newton_step(mu_vec3 diagonal, mu_vec3 mixed, mu_vec3 slope) {
    double trace = (double)diagonal.x + diagonal.y + diagonal.z;
    double xx = diagonal.x + 1e-5 * trace;
    double yy = diagonal.y + 1e-5 * trace;
    double zz = diagonal.z + 1e-5 * trace;
    double yz = mixed.x;
    double zx = mixed.y;
    double xy = mixed.z;
    double first[] = {yy * zz - yz * yz, zx * yz - xy * zz, xy * yz - zx * yy};
    double second[] = {first[1], xx * zz - zx * zx, xy * zx - xx * yz};
    double third[] = {first[2], second[2], xx * yy - xy * xy};
    double determinant = xx * first[0] + xy * first[1] + zx * first[2];
    if (!(determinant > 0) || !isfinite(determinant)) {
        return mu_v3(0, 0, 0);
    }
    double x = first[0] * slope.x + first[1] * slope.y + first[2] * slope.z;
    double y = second[0] * slope.x + second[1] * slope.y + second[2] * slope.z;
    double z = third[0] * slope.x + third[1] * slope.y + third[2] * slope.z;
    mu_vec3 step = {(float)(-x / determinant), (float)(-y / determinant), (float)(-z / determinant)};
    return isfinite(step.x + step.y + step.z) ? step : mu_v3(0, 0, 0);
}

MU_INLINE mu_vec3 sum_lanes(mu_v8 a) {
    return mu_v3(mu_f8_sum(a.x), mu_f8_sum(a.y), mu_f8_sum(a.z));
}

static void solve_position(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_vertex *vertex) {
    if (problem->position_locked) {
        return;
    }
    mu_v8 diagonal = zero_point();
    mu_v8 mixed = zero_point();
    mu_v8 slope = zero_point();
    for (uint32_t block = 0; block < rig->block_count; block++) {
        matrix8 blend = blend_bones(rig, block, &vertex->skinning);
        quadric8 quadric = load_quadric(&problem->quadrics[block]);
        quadric.diagonal = stiffened(quadric.diagonal, MU_POSITION_PULL);
        mu_v8 posed = transform(&blend, morphed(vertex->position, &problem->offsets[block]));
        mu_v8 moved = mu_v8_sub(posed, load_point(&problem->posed[block]));
        mu_v8 push = mu_v8_add(quadric_times(&quadric, moved), quadric.b);
        mu_v8 x = blend.columns[0];
        mu_v8 y = blend.columns[1];
        mu_v8 z = blend.columns[2];
        mu_v8 ax = quadric_times(&quadric, x);
        mu_v8 ay = quadric_times(&quadric, y);
        mu_v8 az = quadric_times(&quadric, z);
        diagonal = mu_v8_add(diagonal, (mu_v8){mu_v8_dot(x, ax), mu_v8_dot(y, ay), mu_v8_dot(z, az)});
        mixed = mu_v8_add(mixed, (mu_v8){mu_v8_dot(y, az), mu_v8_dot(z, ax), mu_v8_dot(x, ay)});
        slope = mu_v8_add(slope, (mu_v8){mu_v8_dot(x, push), mu_v8_dot(y, push), mu_v8_dot(z, push)});
    }
    vertex->position =
        mu_add(vertex->position, newton_step(sum_lanes(diagonal), sum_lanes(mixed), sum_lanes(slope)));
}

// Adds one block to the lower triangle of the Gram matrix.
MU_INLINE void add_gram_block(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_vec3 position,
                              uint32_t block, mu_f8 *gram) {
    const mu_skinning *prior = &problem->prior;
    const mu_lane_matrix *palette = rig->palette + (size_t)block * rig->bone_count;
    quadric8 quadric = load_quadric(&problem->quadrics[block]);
    mu_v8 point = morphed(position, &problem->offsets[block]);
    mu_v8 misses[MU_MAX_CANDIDATES];
    mu_v8 prior_miss = zero_point();
    for (uint32_t i = 0; i < prior->count; i++) {
        const mu_lane_point *columns = palette[prior->bones[i]].columns;
        matrix8 bone = {{load_point(&columns[0]), load_point(&columns[1]), load_point(&columns[2]),
                         load_point(&columns[3])}};
        misses[i] = mu_v8_sub(transform(&bone, point), load_point(&problem->posed[block]));
        prior_miss = mu_v8_add_scaled(prior_miss, misses[i], mu_f8_splat(prior->weights[i]));
    }
    // From here on, measure from where the source's weights put the vertex, and pull toward that.
    quadric = move_quadric(quadric, prior_miss);
    quadric.diagonal = stiffened(quadric.diagonal, MU_WEIGHT_PULL);
    for (uint32_t i = 0; i < prior->count; i++) {
        misses[i] = mu_v8_sub(misses[i], prior_miss);
        mu_v8 push = mu_v8_add(quadric_times(&quadric, misses[i]), quadric.b);
        mu_f8 constant = mu_f8_add(mu_v8_dot(quadric.b, misses[i]), quadric.c);
        for (uint32_t j = 0; j <= i; j++, gram++) {
            *gram = mu_f8_add(*gram, mu_f8_add(mu_v8_dot(push, misses[j]), constant));
        }
    }
}

static void solve_weights(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_vertex *vertex) {
    const mu_skinning *prior = &problem->prior;
    mu_f8 gram[MU_MAX_CANDIDATES * (MU_MAX_CANDIDATES + 1) / 2];
    for (uint32_t i = 0; i < prior->count * (prior->count + 1) / 2; i++) {
        gram[i] = mu_f8_zero();
    }
    for (uint32_t block = 0; block < rig->block_count; block++) {
        add_gram_block(rig, problem, vertex->position, block, gram);
    }
    mu_weight_problem weights_problem;
    weights_problem.count = prior->count;
    float largest = 1e-30F;
    for (uint32_t i = 0, entry = 0; i < prior->count; i++) {
        for (uint32_t j = 0; j <= i; j++, entry++) {
            weights_problem.gram[i][j] = mu_f8_sum(gram[entry]);
            weights_problem.gram[j][i] = weights_problem.gram[i][j];
        }
        largest = MU_MAX(largest, weights_problem.gram[i][i]);
    }
    mu_weight_problem_pull(&weights_problem, prior->weights, 1e-4F * largest);
    float weights[MU_MAX_CANDIDATES];
    mu_weight_problem_solve(&weights_problem, problem->influence_limit, weights);
    mu_skinning chosen = {0};
    for (uint32_t i = 0; i < prior->count; i++) {
        if (weights[i] > 0) {
            chosen.bones[chosen.count] = prior->bones[i];
            chosen.weights[chosen.count++] = weights[i];
        }
    }
    vertex->skinning = chosen.count ? chosen : vertex->skinning;
}

static void solve(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_vertex *vertex) {
    if (problem->prior.count == 1) {
        vertex->skinning = problem->prior;
    } else {
        solve_position(rig, problem, vertex);
        solve_weights(rig, problem, vertex);
    }
    solve_position(rig, problem, vertex);
}

static float best_along_edge(const mu_lane_rig *rig, const mu_edge_end ends[2], float preferred) {
    mu_f8 slope = mu_f8_zero();
    mu_f8 curvature = mu_f8_zero();
    for (uint32_t block = 0; block < rig->block_count; block++) {
        mu_v8 edge = mu_v8_sub(load_point(&ends[1].posed[block]), load_point(&ends[0].posed[block]));
        for (int end = 0; end < 2; end++) {
            quadric8 quadric = load_quadric(&ends[end].quadrics[block]);
            mu_f8 bend = mu_v8_dot(edge, quadric_times(&quadric, edge));
            slope = mu_f8_add(
                slope, mu_f8_madd(bend, mu_f8_splat(preferred - (float)end), mu_v8_dot(quadric.b, edge)));
            curvature = mu_f8_add(curvature, bend);
        }
    }
    float step = -mu_f8_sum(slope) / mu_f8_sum(curvature);
    return isfinite(step) ? mu_clamp(preferred + step, 0, 1) : preferred;
}

static float join(const mu_lane_rig *rig, const mu_edge_end ends[2], float preferred,
                  mu_vertex_problem *problem) {
    float along = best_along_edge(rig, ends, preferred);
    for (uint32_t block = 0; block < rig->block_count; block++) {
        mu_v8 start = load_point(&ends[0].posed[block]);
        mu_v8 edge = mu_v8_sub(load_point(&ends[1].posed[block]), start);
        quadric8 first =
            move_quadric(load_quadric(&ends[0].quadrics[block]), mu_v8_scale(edge, mu_f8_splat(along)));
        quadric8 second =
            move_quadric(load_quadric(&ends[1].quadrics[block]), mu_v8_scale(edge, mu_f8_splat(along - 1)));
        store_quadric(&problem->quadrics[block], first);
        add_quadric(&problem->quadrics[block], &second, mu_f8_splat(1));
        mu_v8_store(problem->posed[block].xyz, mu_v8_add_scaled(start, edge, mu_f8_splat(along)));
    }
    return along;
}

static float settle(const mu_lane_rig *rig, mu_vertex_problem *problem, const mu_vertex *vertex) {
    mu_lane_point posed[MU_MAX_BLOCKS];
    pose(rig, vertex, problem->offsets, posed);
    mu_f8 error = mu_f8_zero();
    for (uint32_t block = 0; block < rig->block_count; block++) {
        mu_v8 moved = mu_v8_sub(load_point(&posed[block]), load_point(&problem->posed[block]));
        quadric8 quadric = move_quadric(load_quadric(&problem->quadrics[block]), moved);
        store_quadric(&problem->quadrics[block], quadric);
        problem->posed[block] = posed[block];
        error = mu_f8_add(error, quadric.c);
    }
    float total = mu_f8_sum(error);
    return total > 0 ? total : 0;
}

const mu_vertex_kernel MU_KERNEL(mu_vertex_kernels) = {pose, solve, solve_position, join, settle};
