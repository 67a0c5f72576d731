// Choosing the few body vertices, and their weights, that move a knot most like its relaxed motion.
// This is the problem of fitting skin weights, with body vertices for bones.
#include "tools/garment/graph.h"
#include "tools/mesh/weight_solver.h"

#define SLOT_WORTH 2e-4F   // in body sizes: the least that further slots must gain
#define CLOSE_ENOUGH 1e-4F // in body sizes: an anchor that misses by less is kept
// What else a tie is charged for, as lengths that weigh as much as a miss in every pose.
#define SIDEWAYS_COST 0.1F // of each metre of offset that is not along the normal
#define TILT_COST 0.004F   // in body sizes, of a normal that is a radian off
#define SPREAD_COST 0.003F // of each metre to the tied vertices

enum {
    MAX_CANDIDATES = 112,
    NEAR_KNOTS = 12,   // these offer their whole anchor; further ones are sampled ever more thinly
    MAX_VISITED = 800, // knots
    MISS_VECTORS = 2 * MU_GARMENT_POSES + 4,
    MISS_FLOATS = 3 * MISS_VECTORS,
    GREEDY_STEPS = 12,
};

// A body vertex, and how the knot would miss if it were tied to that alone.
typedef struct candidate {
    mu_vec3 misses[MISS_VECTORS];
    float spread;
    uint32_t vertex;
} candidate;

// One thread's room.
typedef struct workbench {
    const mu_cloth *cloth;
    const bool *chosen;
    uint32_t knot;
    uint32_t *visits; // by knot: one more than the last knot whose search came by
    uint32_t queue[MAX_VISITED];
    candidate candidates[MAX_CANDIDATES];
    uint32_t candidate_count;
    uint32_t pool[MU_MAX_CANDIDATES]; // the candidates that the solver sees
    float weights[MU_MAX_CANDIDATES];
    mu_weight_problem problem;
} workbench;

static void offer(workbench *bench, uint32_t vertex) {
    for (uint32_t i = 0; i < bench->candidate_count; i++) {
        if (bench->candidates[i].vertex == vertex) {
            return;
        }
    }
    if (bench->candidate_count < MAX_CANDIDATES) {
        bench->candidates[bench->candidate_count++].vertex = vertex;
    }
}

static void offer_anchor(workbench *bench, uint32_t knot, uint32_t first_slot, uint32_t end_slot) {
    const mu_knot *knots = bench->cloth->knots;
    for (uint32_t slot = first_slot; slot < end_slot; slot++) {
        offer(bench, knots[knots[knot].guide].anchor.vertices[slot]);
    }
}

// Searches along the cloth, so that a limb that is merely near offers nothing.
static void gather_candidates(workbench *bench) {
    const mu_cloth *cloth = bench->cloth;
    uint32_t queued = 1;
    uint32_t next_offer = 0;
    bench->candidate_count = 0;
    bench->queue[0] = bench->knot;
    bench->visits[bench->knot] = bench->knot + 1;
    for (uint32_t next = 0; next < queued; next++) {
        uint32_t knot = bench->queue[next];
        if (next < NEAR_KNOTS) {
            offer_anchor(bench, knot, 0, 3);
        } else if (next >= next_offer) {
            offer_anchor(bench, knot, next % 3, next % 3 + 1);
            next_offer = next + 1 + next / 24;
        }
        for (uint32_t i = cloth->first_strands[knot]; i < cloth->first_strands[knot + 1]; i++) {
            uint32_t to = cloth->strands.items[i].to;
            if (bench->visits[to] != bench->knot + 1 && queued < MAX_VISITED) {
                bench->visits[to] = bench->knot + 1;
                bench->queue[queued++] = to;
            }
        }
    }
}

// The knot sits `height` above the candidate, and the rest of its offset turns with the cloth.
static void measure_candidate(const workbench *bench, candidate *option, float height) {
    const mu_cloth *cloth = bench->cloth;
    const mu_track *track = cloth->tracks[option->vertex];
    mu_vec3 normal = cloth->body->rest.normals[option->vertex];
    mu_vec3 above = mu_add_scaled(cloth->body->rest.positions[option->vertex], normal, height);
    float tilt_cost = TILT_COST * cloth->body->size;
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        const mu_matrix *motion = &cloth->relaxed[bench->knot].poses[pose];
        mu_vec3 moved = mu_add_scaled(track->positions[pose], track->normals[pose], height);
        mu_vec3 tilt = mu_sub(track->normals[pose], mu_matrix_vector(motion, normal));
        option->misses[2 * pose] = mu_sub(moved, mu_matrix_point(motion, above));
        option->misses[2 * pose + 1] = mu_scale(tilt, tilt_cost);
    }
    mu_vec3 apart = mu_scale(mu_sub(above, cloth->knots[bench->knot].position), sqrtf(MU_GARMENT_POSES));
    option->misses[2 * MU_GARMENT_POSES] = mu_scale(apart, SIDEWAYS_COST);
    option->spread = mu_dot(apart, apart) * SPREAD_COST * SPREAD_COST;
}

// Four sums, so that the compiler may use a vector.
static float dot_misses(const candidate *a, const candidate *b) {
    const float *left = (const float *)a->misses;
    const float *right = (const float *)b->misses;
    float sums[4] = {0};
    for (size_t i = 0; i < MISS_FLOATS; i += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            sums[lane] += left[i + lane] * right[i + lane];
        }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]) + (a->spread + b->spread) / 2;
}

static void set_pool(workbench *bench, uint32_t place, uint32_t chosen) {
    mu_weight_problem *problem = &bench->problem;
    bench->pool[place] = chosen;
    problem->count = MU_MAX(problem->count, place + 1);
    for (uint32_t i = 0; i < problem->count; i++) {
        problem->gram[place][i] = dot_misses(&bench->candidates[chosen], &bench->candidates[bench->pool[i]]);
        problem->gram[i][place] = problem->gram[place][i];
    }
}

// The candidate toward which the present blend improves most, or MAX_CANDIDATES if none does.
static uint32_t most_promising(const workbench *bench, const float *own_errors, float error) {
    candidate blend = {0};
    for (uint32_t i = 0; i < bench->problem.count; i++) {
        const candidate *member = &bench->candidates[bench->pool[i]];
        for (size_t j = 0; bench->weights[i] > 0 && j < MISS_VECTORS; j++) {
            blend.misses[j] = mu_add_scaled(blend.misses[j], member->misses[j], bench->weights[i]);
        }
        blend.spread += member->spread * bench->weights[i];
    }
    uint32_t best = MAX_CANDIDATES;
    float best_gain = 0.002F * error;
    for (uint32_t i = 0; i < bench->candidate_count; i++) {
        float shared = dot_misses(&blend, &bench->candidates[i]);
        float slope = error - shared;
        float gain = slope > 0 ? slope * slope / MU_MAX(slope + own_errors[i] - shared, slope) : 0;
        if (gain > best_gain) {
            best = i;
            best_gain = gain;
        }
    }
    return best;
}

static uint32_t lightest(const workbench *bench) {
    uint32_t place = 3; // the first three stay, so that there is always an edge to turn with
    for (uint32_t i = place; i < bench->problem.count; i++) {
        place = bench->weights[i] < bench->weights[place] ? i : place;
    }
    return place;
}

static void solve(workbench *bench, float height) {
    float own_errors[MAX_CANDIDATES];
    for (uint32_t i = 0; i < bench->candidate_count; i++) {
        measure_candidate(bench, &bench->candidates[i], height);
        own_errors[i] = dot_misses(&bench->candidates[i], &bench->candidates[i]);
    }
    bench->problem.count = 0;
    for (uint32_t i = 0; i < 3; i++) {
        set_pool(bench, i, i);
    }
    for (int step = 0; step < GREEDY_STEPS; step++) {
        float error = mu_weight_problem_solve(&bench->problem, MU_MAX_CANDIDATES, bench->weights);
        uint32_t next = most_promising(bench, own_errors, error);
        if (next == MAX_CANDIDATES) {
            break;
        }
        uint32_t count = bench->problem.count;
        set_pool(bench, count < MU_MAX_CANDIDATES ? count : lightest(bench), next);
    }
    // Every slot costs time in each frame, so it must earn its place.
    float slack = SLOT_WORTH * bench->cloth->body->size * sqrtf(MU_GARMENT_POSES);
    float best = sqrtf(mu_weight_problem_solve(&bench->problem, MU_BINDING_SLOTS, bench->weights));
    for (uint32_t slots = 3; slots <= MU_BINDING_SLOTS; slots++) {
        if (sqrtf(mu_weight_problem_solve(&bench->problem, slots, bench->weights)) <= best + slack) {
            break;
        }
    }
}

// The pool's members with a weight, and others to make up three.
static mu_vertex_binding tie_from_pool(const workbench *bench) {
    uint32_t vertices[MU_BINDING_SLOTS];
    float weights[MU_BINDING_SLOTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < bench->problem.count; i++) {
        if (bench->weights[i] > 0) {
            vertices[count] = bench->candidates[bench->pool[i]].vertex;
            weights[count++] = bench->weights[i];
        }
    }
    for (uint32_t i = 0; count < 3; i++) {
        if (!(bench->weights[i] > 0)) {
            vertices[count] = bench->candidates[bench->pool[i]].vertex;
            weights[count++] = 0;
        }
    }
    return mu_vertex_binding_make(vertices, weights, count);
}

static void swap_slots(mu_vertex_binding *tie, uint32_t a, uint32_t b) {
    mu_vertex_binding before = *tie;
    tie->vertices[a] = before.vertices[b];
    tie->weights[a] = before.weights[b];
    tie->vertices[b] = before.vertices[a];
    tie->weights[b] = before.weights[a];
}

// How far the line between two body vertices swings about the normal, beyond what the cloth does.
static float twist(const workbench *bench, uint32_t from, uint32_t to, mu_vec3 normal) {
    const mu_cloth *cloth = bench->cloth;
    mu_vec3 across =
        mu_cross(normal, mu_sub(cloth->body->rest.positions[to], cloth->body->rest.positions[from]));
    mu_vec3 along = mu_cross(across, normal);
    float length = mu_length(across);
    if (length < 1e-6F * cloth->body->size) {
        return INFINITY;
    }
    float sum = 1e-3F * cloth->body->size / length; // a longer line is steadier in motion not seen here
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        const mu_matrix *motion = &cloth->relaxed[bench->knot].poses[pose];
        mu_vec3 line = mu_sub(cloth->tracks[to]->positions[pose], cloth->tracks[from]->positions[pose]);
        float aside = mu_dot(line, mu_matrix_vector(motion, across));
        float ahead = MU_MAX(mu_dot(line, mu_matrix_vector(motion, along)), 0.05F * length * length);
        sum += aside * aside / (ahead * ahead) + 0.01F * length * length / ahead;
    }
    return sum;
}

// Puts first the two slots whose line turns most like the cloth.
static void choose_axis(const workbench *bench, mu_vertex_binding *tie) {
    mu_matrix rest = mu_cloth_frame(bench->cloth, tie, MU_NONE);
    uint32_t best[2] = {0, 1};
    float least = INFINITY;
    for (uint32_t a = 0; a < tie->count; a++) {
        for (uint32_t b = a + 1; b < tie->count; b++) {
            float swing = twist(bench, tie->vertices[a], tie->vertices[b], mu_matrix_column(&rest, 2));
            if (swing < least) {
                least = swing;
                best[0] = a;
                best[1] = b;
            }
        }
    }
    swap_slots(tie, 0, best[0]);
    swap_slots(tie, 1, best[1]);
}

// The RMS distance from the relaxed motion, with the frame exactly as the kernel finds it.
static float tie_error(const workbench *bench, const mu_vertex_binding *tie) {
    const mu_cloth *cloth = bench->cloth;
    mu_vec3 position = cloth->knots[bench->knot].position;
    mu_matrix rest = mu_cloth_frame(cloth, tie, MU_NONE);
    mu_vec3 offset = mu_frame_offset(&rest, position);
    if (mu_matrix_determinant(&rest) < 0.5F) {
        return INFINITY;
    }
    float sum = 0;
    for (int32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_matrix frame = mu_cloth_frame(cloth, tie, pose);
        mu_vec3 wanted = mu_matrix_point(&cloth->relaxed[bench->knot].poses[pose], position);
        mu_vec3 miss = mu_sub(mu_matrix_point(&frame, offset), wanted);
        sum += mu_dot(miss, miss);
    }
    return sqrtf(sum / MU_GARMENT_POSES);
}

static mu_vertex_binding best_tie(workbench *bench) {
    const mu_cloth *cloth = bench->cloth;
    const mu_knot *knot = &cloth->knots[bench->knot];
    mu_vertex_binding best = cloth->knots[knot->guide].anchor;
    choose_axis(bench, &best);
    float least = tie_error(bench, &best);
    if (!knot->refused && least < CLOSE_ENOUGH * cloth->body->size) {
        return best;
    }
    least = knot->refused ? INFINITY : least;
    gather_candidates(bench);
    mu_vertex_binding tie = best;
    for (int attempt = 0; attempt < 2 && least > 5 * CLOSE_ENOUGH * cloth->body->size * (float)attempt;
         attempt++) {
        mu_matrix rest = mu_cloth_frame(cloth, &tie, MU_NONE);
        solve(bench, mu_frame_offset(&rest, knot->position).z);
        tie = tie_from_pool(bench);
        choose_axis(bench, &tie);
        float error = tie_error(bench, &tie);
        if (error < least) {
            best = tie;
            least = error;
        }
    }
    return best;
}

static void retie_knots(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    workbench *bench = (workbench *)context + worker;
    for (bench->knot = begin; bench->knot < end; bench->knot++) {
        if (!bench->chosen || bench->chosen[bench->knot]) {
            bench->cloth->knots[bench->knot].tie = best_tie(bench);
        }
    }
}

bool mu_cloth_retie(mu_cloth *cloth, const bool *chosen) {
    mu_arena scratch = mu_job_arena(cloth->job);
    uint32_t worker_count = mu_tasks_worker_count(cloth->job->tasks);
    workbench *benches = MU_NEW(&scratch, workbench, worker_count);
    for (uint32_t i = 0; benches && i < worker_count; i++) {
        benches[i].cloth = cloth;
        benches[i].chosen = chosen;
        benches[i].visits = MU_NEW(&scratch, uint32_t, cloth->knot_count);
    }
    bool ok = mu_job_check(cloth->job, &scratch);
    if (ok) {
        mu_parallel_for(cloth->job->tasks, cloth->knot_count, 32, retie_knots, benches);
    }
    mu_arena_clear(&scratch);
    return ok;
}
