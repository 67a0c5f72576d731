// Greedy edge collapse over all the meshes at once, in which removing a small component competes with
// the edges. Collapsing a and b costs the merged point's error, less the baseline errors of a and b.
#include "base/assert.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/simplify/collapse_queue.h"
#include "tools/simplify/collapse_state.h"
#include "tools/simplify/lane_math.h"
#include "tools/simplify/reduced_mesh.h"
#include "tools/simplify/tuning.h"

enum {
    SMALL_COMPONENT = 24, // triangles; larger components are collapsed first
    MAX_DEFERRALS = 16,   // a harmful collapse is put back at twice the highest cost so far, this many times
    EDGES_PER_TASK = 256,
};

#define MIN_COST 1e-8F // times a triangle's mean area: an error of a ten-thousandth of the model's size

typedef struct collapser {
    mu_collapse_state state;
    mu_arena *arena;
    mu_collapse_queue queue;
} collapser;

static bool is_dead(const mu_collapse_state *state, uint32_t corner) {
    return state->mesh.indices[corner - corner % 3] == MU_NO_POINT;
}

static bool touches(const mu_collapse_state *state, uint32_t corner, uint32_t point) {
    const uint32_t *points = state->mesh.indices + (corner - corner % 3);
    return points[0] == point || points[1] == point || points[2] == point;
}

// Skips the dead triangles in a point's list.
static uint32_t skip_dead(const mu_collapse_state *state, uint32_t corner) {
    while (corner != MU_NO_CORNER && is_dead(state, corner)) {
        corner = state->next_corners[corner];
    }
    return corner;
}

static uint32_t first_corner(const mu_collapse_state *state, uint32_t point) {
    return skip_dead(state, state->clusters[point].first_corner);
}

static uint32_t next_corner(const mu_collapse_state *state, uint32_t corner) {
    return skip_dead(state, state->next_corners[corner]);
}

static mu_collapse_candidate edge_candidate(const mu_collapse_state *state, uint32_t a, uint32_t b) {
    mu_vertex_problem problem;
    float baseline_error =
        mu_cluster_baseline_error(&state->clusters[a]) + mu_cluster_baseline_error(&state->clusters[b]);
    float cost = mu_clusters_merge(state, a, b, &problem).error - baseline_error;
    return (mu_collapse_candidate){cost, a, b, state->clusters[a].version + state->clusters[b].version, 0};
}

// A collapse removes two triangles, so a component's cost is per two of its own.
static mu_collapse_candidate component_candidate(const mu_collapse_state *state, uint32_t index) {
    const mu_component *component = &state->components[index];
    float cost = MU_COMPONENT_WEIGHT * component->removal_error - component->baseline_error;
    return (mu_collapse_candidate){2 * cost / (float)component->triangle_count, index, MU_NO_POINT,
                                   component->version, 0};
}

static void queue_component(collapser *work, uint32_t index) {
    mu_component *component = &work->state.components[index];
    if (component->triangle_count > SMALL_COMPONENT) {
        return;
    }
    if (component->removal_error < 0) {
        component->removal_error = mu_component_removal_error(&work->state, index);
    }
    component->version++;
    if (isfinite(component->removal_error)) {
        mu_collapse_queue_push(work->arena, &work->queue, component_candidate(&work->state, index));
    }
}

// Other components may have gone since this one's cost was found.
static void try_removal(collapser *work, mu_collapse_candidate candidate) {
    mu_component *component = &work->state.components[candidate.a];
    if (component->removed || component->version != candidate.version) {
        return;
    }
    float removal_error = mu_component_removal_error(&work->state, candidate.a);
    if (removal_error <= component->removal_error) {
        mu_component_remove(&work->state, candidate.a);
        return;
    }
    component->removal_error = removal_error;
    queue_component(work, candidate.a);
}

// Whether a point that shares a triangle with the edge would be left with none, and its error lost.
static bool isolates_a_point(const mu_collapse_state *state, uint32_t a, uint32_t b) {
    for (uint32_t corner = first_corner(state, a); corner != MU_NO_CORNER;
         corner = next_corner(state, corner)) {
        if (!touches(state, corner, b)) {
            continue;
        }
        uint32_t third = state->mesh.indices[mu_next_corner(corner)];
        third = third == b ? state->mesh.indices[mu_previous_corner(corner)] : third;
        uint32_t other = first_corner(state, third);
        while (other != MU_NO_CORNER && touches(state, other, a) && touches(state, other, b)) {
            other = next_corner(state, other);
        }
        if (other == MU_NO_CORNER) {
            return true;
        }
    }
    return false;
}

// Whether moving `point` flips a surviving face: in the reference pose, or in most of its block.
static bool flips_a_face(const mu_collapse_state *state, uint32_t point, uint32_t partner,
                         const mu_lane_point *moved) {
    uint32_t block = state->setup->reference_pose / MU_LANES;
    const mu_lane_point *posed = mu_lane_mesh_block(&state->mesh, block);
    for (uint32_t corner = first_corner(state, point); corner != MU_NO_CORNER;
         corner = next_corner(state, corner)) {
        if (touches(state, corner, partner)) {
            continue;
        }
        mu_v8 start = mu_lane_load(&posed[state->mesh.indices[mu_next_corner(corner)]]);
        mu_v8 base = mu_v8_sub(mu_lane_load(&posed[state->mesh.indices[mu_previous_corner(corner)]]), start);
        mu_v8 before = mu_v8_cross(base, mu_v8_sub(mu_lane_load(&posed[point]), start));
        mu_v8 after = mu_v8_cross(base, mu_v8_sub(mu_lane_load(&moved[block]), start));
        mu_f8 lengths = mu_f8_mul(mu_f8_sqrt(mu_v8_dot(before, before)), mu_f8_sqrt(mu_v8_dot(after, after)));
        mu_f8 flipped =
            mu_f8_less(mu_v8_dot(before, after), mu_f8_mul(lengths, mu_f8_splat(MU_COLLAPSE_FLIP_COSINE)));
        bool in_most = mu_f8_sum(mu_f8_and(flipped, mu_f8_splat(2))) > MU_LANES;
        if (in_most || mu_f8_bits(flipped) >> (state->setup->reference_pose % MU_LANES) & 1) {
            return true;
        }
    }
    return false;
}

static uint32_t count_shared_triangles(const mu_collapse_state *state, uint32_t a, uint32_t b) {
    uint32_t count = 0;
    for (uint32_t corner = first_corner(state, a); corner != MU_NO_CORNER;
         corner = next_corner(state, corner)) {
        count += touches(state, corner, b);
    }
    return count;
}

// Gives `a` the triangles of both, less those on their edge. Returns the head of their list.
static uint32_t join_fans(mu_collapse_state *state, uint32_t a, uint32_t b) {
    const uint32_t ends[2] = {a, b};
    uint32_t joined = MU_NO_CORNER;
    for (int i = 0; i < 2; i++) {
        for (uint32_t corner = first_corner(state, ends[i]); corner != MU_NO_CORNER;) {
            uint32_t following = next_corner(state, corner);
            if (touches(state, corner, ends[1 - i])) {
                state->mesh.indices[corner - corner % 3] = MU_NO_POINT;
            } else {
                state->mesh.indices[corner] = a;
                state->next_corners[corner] = joined;
                joined = corner;
            }
            corner = following;
        }
    }
    return joined;
}

static void queue_edges_of(collapser *work, uint32_t point) {
    mu_collapse_state *state = &work->state;
    state->visit++;
    for (uint32_t corner = first_corner(state, point); corner != MU_NO_CORNER;
         corner = next_corner(state, corner)) {
        const uint32_t neighbours[2] = {state->mesh.indices[mu_next_corner(corner)],
                                        state->mesh.indices[mu_previous_corner(corner)]};
        for (int i = 0; i < 2; i++) {
            if (state->clusters[neighbours[i]].visit != state->visit) {
                state->clusters[neighbours[i]].visit = state->visit;
                mu_collapse_queue_push(work->arena, &work->queue,
                                       edge_candidate(state, point, neighbours[i]));
            }
        }
    }
}

static void try_collapse(collapser *work, mu_collapse_candidate candidate, float max_cost) {
    mu_collapse_state *state = &work->state;
    uint32_t a = MU_MIN(candidate.a, candidate.b);
    uint32_t b = MU_MAX(candidate.a, candidate.b);
    uint32_t component_index = state->setup->source->components[a];
    mu_component *component = &state->components[component_index];
    if (component->removed || candidate.version != state->clusters[a].version + state->clusters[b].version) {
        return;
    }
    uint32_t removed_count = count_shared_triangles(state, a, b);
    if (removed_count == 0 || removed_count == component->triangle_count) {
        return; // a component goes by removal, which has a cost of its own
    }
    if (state->clusters[a].locked && state->clusters[b].locked) {
        return;
    }
    mu_vertex_problem problem;
    mu_point_cluster merged = mu_clusters_merge(state, a, b, &problem);
    bool harms = isolates_a_point(state, a, b) || flips_a_face(state, a, b, problem.posed) ||
                 flips_a_face(state, b, a, problem.posed);
    if (harms && candidate.deferrals++ < MAX_DEFERRALS) {
        candidate.cost = 2 * max_cost;
        mu_collapse_queue_push(work->arena, &work->queue, candidate);
        return;
    }
    merged.first_corner = join_fans(state, a, b);
    merged.version = state->clusters[a].version + 1;
    component->baseline_error += mu_cluster_baseline_error(&merged);
    component->baseline_error -=
        mu_cluster_baseline_error(&state->clusters[a]) + mu_cluster_baseline_error(&state->clusters[b]);
    MU_ASSERT(removed_count < component->triangle_count && state->merged_into[b] == b);
    component->triangle_count -= removed_count;
    state->triangle_count -= removed_count;
    state->clusters[a] = merged;
    state->clusters[b].version++;
    state->merged_into[b] = a;
    mu_clusters_store(state, a, &problem);
    queue_edges_of(work, a);
    queue_component(work, component_index);
}

static void cost_initial_edges(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    collapser *work = context;
    for (mu_collapse_candidate *candidate = work->queue.items + begin; candidate < work->queue.items + end;
         candidate++) {
        *candidate = edge_candidate(&work->state, candidate->a, candidate->b);
    }
}

static void fill_queue(muster_job *job, collapser *work) {
    const mu_source *source = work->state.setup->source;
    const mu_lane_mesh *mesh = &source->mesh;
    for (uint32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        mu_collapse_candidate candidate = {.a = mesh->indices[corner],
                                           .b = mesh->indices[mu_next_corner(corner)]};
        if (corner < mesh->adjacency.twins[corner]) {
            (void)MU_LIST_PUSH(work->arena, &work->queue, candidate);
        }
    }
    size_t count = work->queue.count;
    mu_parallel_for(job->tasks, (uint32_t)count, EDGES_PER_TASK, cost_initial_edges, work);
    for (work->queue.count = 0; work->queue.count < count;) { // each push stays within the first `count`
        mu_collapse_queue_push(work->arena, &work->queue, work->queue.items[work->queue.count]);
    }
    for (uint32_t component = 0; component < source->component_count; component++) {
        queue_component(work, component);
    }
}

static void reduce(muster_job *job, collapser *work) {
    mu_collapse_state *state = &work->state;
    float max_cost = MIN_COST * state->setup->source->area / (float)state->triangle_count;
    fill_queue(job, work);
    while (state->triangle_count > state->setup->triangle_count && work->queue.count > 0 &&
           !work->arena->failed) {
        mu_collapse_candidate candidate = mu_collapse_queue_pop(&work->queue);
        max_cost = MU_MAX(max_cost, candidate.cost);
        if (candidate.b == MU_NO_POINT) {
            try_removal(work, candidate);
        } else {
            try_collapse(work, candidate, max_cost);
        }
    }
}

static bool start(muster_job *job, mu_arena *arena, const mu_level_setup *setup, mu_collapse_state *state) {
    const mu_lane_mesh *mesh = &setup->source->mesh;
    size_t lane_count = (size_t)setup->source->rig.block_count * mesh->point_count;
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    *state = (mu_collapse_state){
        .setup = setup,
        .mesh = {.point_count = mesh->point_count, .triangle_count = mesh->triangle_count},
        .triangle_count = mesh->triangle_count,
    };
    state->mesh.indices = MU_COPY(arena, uint32_t, mesh->indices, corner_count);
    state->mesh.posed = MU_NEW(arena, mu_lane_point, lane_count);
    state->mesh.morph_offsets = MU_COPY(arena, mu_lane_point, mesh->morph_offsets, lane_count);
    state->quadrics = MU_NEW(arena, mu_lane_quadric, lane_count);
    state->clusters = MU_NEW(arena, mu_point_cluster, mesh->point_count);
    state->merged_into = mu_sets_create(arena, mesh->point_count);
    state->next_corners = MU_NEW(arena, uint32_t, corner_count);
    state->weighted_areas = MU_NEW(arena, float, mesh->triangle_count);
    if (arena->failed) {
        return false;
    }
    mu_clusters_init(job, state);
    return mu_components_init(arena, state);
}

bool mu_collapse_edges(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                       mu_reduced_mesh *reduced) {
    mu_arena scratch = mu_job_arena(job);
    collapser work = {.arena = &scratch};
    bool ok = start(job, &scratch, setup, &work.state);
    if (ok && work.state.triangle_count > setup->triangle_count) {
        reduce(job, &work);
    }
    ok = ok && !scratch.failed && mu_collapse_extract(&work.state, arena, reduced);
    mu_arena_clear(&scratch);
    return ok || mu_fail_memory(&job->error);
}
