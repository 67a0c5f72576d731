// A vertex has a bind-space position v and weights w. With bone matrices M[j] and a morph offset m, it
// is moved in each pose by
//
//     d = sum over j of w[j] M[j] (v + m) - x
//
// from the point x that the pose's quadric measures from. Its error is E = sum over the poses of
// d'Ad + 2b'd + c. E is quadratic in v for fixed w, and in w for fixed v, so the two are solved in
// turn, as in Landreneau and Schaefer, "Simplification of Articulated Meshes", 2009.
#include "tools/simplify/vertex_kernel.h"

#include "base/assert.h"
#include "tools/simplify/lane_math.h"
#include "tools/simplify/tuning.h"

#define HESSIAN_RIDGE 1e-5 // of its trace, so that a singular one can be solved
#define TIE_BREAK 1e-4F // of the Gram matrix's largest diagonal entry: decides between bones that move alike

typedef struct matrix8 {
    mu_v8 columns[4];
} matrix8;

MU_INLINE matrix8 blend_bones(const mu_lane_rig *rig, uint32_t block, const mu_skinning *skinning) {
    const mu_lane_matrix *palette = rig->palette + (size_t)block * rig->bone_count;
    matrix8 blend = {{mu_lane_zero(), mu_lane_zero(), mu_lane_zero(), mu_lane_zero()}};
    for (uint32_t i = 0; i < skinning->count; i++) {
        const mu_lane_point *columns = palette[skinning->bones[i]].columns;
        mu_f8 weight = mu_f8_splat(skinning->weights[i]);
        for (int column = 0; column < 4; column++) {
            blend.columns[column] =
                mu_v8_add_scaled(blend.columns[column], mu_lane_load(&columns[column]), weight);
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
    return mu_v8_add(mu_v8_of(position), mu_lane_load(offset));
}

// Tikhonov regularisation: adds `fraction` of A's trace to its diagonal.
MU_INLINE mu_v8 regularised(mu_v8 diagonal, float fraction) {
    mu_f8 ridge = mu_v8_dot(diagonal, mu_v8_splat(fraction, fraction, fraction));
    return mu_v8_add(diagonal, (mu_v8){ridge, ridge, ridge});
}

static void pose(const mu_lane_rig *rig, const mu_bind_vertex *vertex, const mu_lane_point *offsets,
                 mu_lane_point *posed) {
    for (uint32_t block = 0; block < rig->block_count; block++) {
        matrix8 blend = blend_bones(rig, block, &vertex->skinning);
        mu_v8_store(posed[block].xyz, transform(&blend, morphed(vertex->position, &offsets[block])));
    }
}

// Solves H step = -gradient by Cramer's rule. Directions in which the error is flat stay put.
static mu_vec3 newton_step(mu_vec3 diagonal, mu_vec3 mixed, mu_vec3 gradient) {
    double trace = (double)diagonal.x + diagonal.y + diagonal.z;
    double xx = diagonal.x + HESSIAN_RIDGE * trace;
    double yy = diagonal.y + HESSIAN_RIDGE * trace;
    double zz = diagonal.z + HESSIAN_RIDGE * trace;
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
    double x = first[0] * gradient.x + first[1] * gradient.y + first[2] * gradient.z;
    double y = second[0] * gradient.x + second[1] * gradient.y + second[2] * gradient.z;
    double z = third[0] * gradient.x + third[1] * gradient.y + third[2] * gradient.z;
    mu_vec3 step = {(float)(-x / determinant), (float)(-y / determinant), (float)(-z / determinant)};
    return isfinite(step.x + step.y + step.z) ? step : mu_v3(0, 0, 0);
}

MU_INLINE mu_vec3 sum_lanes(mu_v8 a) {
    return mu_v3(mu_f8_sum(a.x), mu_f8_sum(a.y), mu_f8_sum(a.z));
}

// With L the linear part of the blended matrix, the gradient is the sum of L'(A d + b) and the Hessian
// the sum of L'A L, both halved. One Newton step reaches the minimum.
static void solve_position(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_bind_vertex *vertex) {
    if (problem->position_locked) {
        return;
    }
    mu_v8 diagonal = mu_lane_zero();
    mu_v8 mixed = mu_lane_zero();
    mu_v8 gradient = mu_lane_zero();
    for (uint32_t block = 0; block < rig->block_count; block++) {
        matrix8 blend = blend_bones(rig, block, &vertex->skinning);
        mu_quadric8 quadric = mu_quadric_load(&problem->quadrics[block]);
        quadric.diagonal = regularised(quadric.diagonal, MU_POSITION_REGULARISATION);
        mu_v8 posed = transform(&blend, morphed(vertex->position, &problem->morph_offsets[block]));
        mu_v8 moved = mu_v8_sub(posed, mu_lane_load(&problem->posed[block]));
        mu_v8 half_gradient = mu_v8_add(mu_quadric_times(&quadric, moved), quadric.b);
        mu_v8 x = blend.columns[0];
        mu_v8 y = blend.columns[1];
        mu_v8 z = blend.columns[2];
        mu_v8 ax = mu_quadric_times(&quadric, x);
        mu_v8 ay = mu_quadric_times(&quadric, y);
        mu_v8 az = mu_quadric_times(&quadric, z);
        diagonal = mu_v8_add(diagonal, (mu_v8){mu_v8_dot(x, ax), mu_v8_dot(y, ay), mu_v8_dot(z, az)});
        mixed = mu_v8_add(mixed, (mu_v8){mu_v8_dot(y, az), mu_v8_dot(z, ax), mu_v8_dot(x, ay)});
        gradient = mu_v8_add(gradient, (mu_v8){mu_v8_dot(x, half_gradient), mu_v8_dot(y, half_gradient),
                                               mu_v8_dot(z, half_gradient)});
    }
    vertex->position =
        mu_add(vertex->position, newton_step(sum_lanes(diagonal), sum_lanes(mixed), sum_lanes(gradient)));
}

// Let r[j] be d when bone j alone moves the vertex. The weights sum to one, so E = w'G w with
//
//     G[i][j] = sum over the poses of r[i]'A r[j] + b'(r[i] + r[j]) + c.
//
// This adds one block of poses to the lower triangle of that Gram matrix.
MU_INLINE void add_gram_block(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_vec3 position,
                              uint32_t block, mu_f8 *gram) {
    const mu_skinning *prior = &problem->prior;
    const mu_lane_matrix *palette = rig->palette + (size_t)block * rig->bone_count;
    mu_quadric8 quadric = mu_quadric_load(&problem->quadrics[block]);
    mu_v8 point = morphed(position, &problem->morph_offsets[block]);
    mu_v8 residuals[MU_MAX_CANDIDATES];
    mu_v8 prior_residual = mu_lane_zero();
    for (uint32_t i = 0; i < prior->count; i++) {
        const mu_lane_point *columns = palette[prior->bones[i]].columns;
        matrix8 bone = {{mu_lane_load(&columns[0]), mu_lane_load(&columns[1]), mu_lane_load(&columns[2]),
                         mu_lane_load(&columns[3])}};
        residuals[i] = mu_v8_sub(transform(&bone, point), mu_lane_load(&problem->posed[block]));
        prior_residual = mu_v8_add_scaled(prior_residual, residuals[i], mu_f8_splat(prior->weights[i]));
    }
    // From here on, measure from where the source's weights put the vertex, and regularise toward that.
    quadric = mu_quadric_move(quadric, prior_residual);
    quadric.diagonal = regularised(quadric.diagonal, MU_WEIGHT_REGULARISATION);
    for (uint32_t i = 0; i < prior->count; i++) {
        residuals[i] = mu_v8_sub(residuals[i], prior_residual);
        mu_v8 half_gradient = mu_v8_add(mu_quadric_times(&quadric, residuals[i]), quadric.b);
        mu_f8 constant = mu_f8_add(mu_v8_dot(quadric.b, residuals[i]), quadric.c);
        for (uint32_t j = 0; j <= i; j++, gram++) {
            *gram = mu_f8_add(*gram, mu_f8_add(mu_v8_dot(half_gradient, residuals[j]), constant));
        }
    }
}

static void solve_weights(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_bind_vertex *vertex) {
    const mu_skinning *prior = &problem->prior;
    MU_ASSERT(prior->count <= MU_MAX_CANDIDATES && problem->influence_limit > 0);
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
    mu_weight_problem_pull(&weights_problem, prior->weights, TIE_BREAK * largest);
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

static void solve(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_bind_vertex *vertex) {
    if (problem->prior.count == 1) {
        vertex->skinning = problem->prior;
    } else {
        solve_position(rig, problem, vertex);
        solve_weights(rig, problem, vertex);
    }
    solve_position(rig, problem, vertex);
}

// At t along the edge e, the ends' quadrics see the moves t e and (t - 1) e. Their sum is a parabola in t.
static float best_along_edge(const mu_lane_rig *rig, const mu_edge_end ends[2], float preferred) {
    mu_f8 gradient = mu_f8_zero();
    mu_f8 curvature = mu_f8_zero();
    for (uint32_t block = 0; block < rig->block_count; block++) {
        mu_v8 edge = mu_v8_sub(mu_lane_load(&ends[1].posed[block]), mu_lane_load(&ends[0].posed[block]));
        for (int end = 0; end < 2; end++) {
            mu_quadric8 quadric = mu_quadric_load(&ends[end].quadrics[block]);
            mu_f8 bend = mu_v8_dot(edge, mu_quadric_times(&quadric, edge));
            gradient = mu_f8_add(
                gradient, mu_f8_madd(bend, mu_f8_splat(preferred - (float)end), mu_v8_dot(quadric.b, edge)));
            curvature = mu_f8_add(curvature, bend);
        }
    }
    float step = -mu_f8_sum(gradient) / mu_f8_sum(curvature);
    return isfinite(step) ? mu_clamp(preferred + step, 0, 1) : preferred;
}

static float merge_edge(const mu_lane_rig *rig, const mu_edge_end ends[2], float preferred,
                        mu_vertex_problem *problem) {
    float along = best_along_edge(rig, ends, preferred);
    for (uint32_t block = 0; block < rig->block_count; block++) {
        mu_v8 start = mu_lane_load(&ends[0].posed[block]);
        mu_v8 edge = mu_v8_sub(mu_lane_load(&ends[1].posed[block]), start);
        mu_quadric8 first =
            mu_quadric_move(mu_quadric_load(&ends[0].quadrics[block]), mu_v8_scale(edge, mu_f8_splat(along)));
        mu_quadric8 second = mu_quadric_move(mu_quadric_load(&ends[1].quadrics[block]),
                                             mu_v8_scale(edge, mu_f8_splat(along - 1)));
        mu_quadric_store(&problem->quadrics[block], first);
        mu_quadric_add(&problem->quadrics[block], &second, mu_f8_splat(1));
        mu_v8_store(problem->posed[block].xyz, mu_v8_add_scaled(start, edge, mu_f8_splat(along)));
    }
    return along;
}

static float recentre(const mu_lane_rig *rig, mu_vertex_problem *problem, const mu_bind_vertex *vertex) {
    mu_lane_point posed[MU_MAX_BLOCKS];
    pose(rig, vertex, problem->morph_offsets, posed);
    mu_f8 error = mu_f8_zero();
    for (uint32_t block = 0; block < rig->block_count; block++) {
        mu_v8 moved = mu_v8_sub(mu_lane_load(&posed[block]), mu_lane_load(&problem->posed[block]));
        mu_quadric8 quadric = mu_quadric_move(mu_quadric_load(&problem->quadrics[block]), moved);
        mu_quadric_store(&problem->quadrics[block], quadric);
        problem->posed[block] = posed[block];
        error = mu_f8_add(error, quadric.c);
    }
    float total = mu_f8_sum(error);
    return total > 0 ? total : 0;
}

const mu_vertex_kernel MU_KERNEL(mu_vertex_kernels) = {pose, solve, solve_position, merge_edge, recentre};
