// Takes the cheapest collapse or removal, again and again, over all the meshes at once.
#include "tools/mesh/disjoint_sets.h"
#include "tools/simplify/collapsing.h"
#include "tools/simplify/draft.h"
#include "tools/simplify/lane_math.h"
#include "tools/simplify/queue.h"
#include "tools/simplify/tuning.h"

enum {
    SMALL_PIECE = 24,   // triangles; larger pieces are collapsed first
    MOST_REFUSALS = 16, // a harmful collapse waits at twice the cost, this many times
    OFFERS_A_TASK = 256,
};

typedef struct collapser {
    mu_collapsing state;
    mu_arena *arena;
    mu_queue queue;
} collapser;

static bool is_dead(const mu_collapsing *state, uint32_t corner) {
    return state->mesh.corners[corner - corner % 3] == MU_ABSENT;
}

static bool touches(const mu_collapsing *state, uint32_t corner, uint32_t point) {
    const uint32_t *points = state->mesh.corners + (corner - corner % 3);
    return points[0] == point || points[1] == point || points[2] == point;
}

// Skips the dead triangles in a point's list.
static uint32_t living(const mu_collapsing *state, uint32_t corner) {
    while (corner != MU_ABSENT && is_dead(state, corner)) {
        corner = state->next_corners[corner];
    }
    return corner;
}

static uint32_t first_corner(const mu_collapsing *state, uint32_t point) {
    return living(state, state->clusters[point].first_corner);
}

static uint32_t next_corner(const mu_collapsing *state, uint32_t corner) {
    return living(state, state->next_corners[corner]);
}

static mu_offer price_edge(const mu_collapsing *state, uint32_t a, uint32_t b) {
    mu_vertex_problem problem;
    float excused = mu_cluster_excused(&state->clusters[a]) + mu_cluster_excused(&state->clusters[b]);
    float cost = mu_clusters_merge(state, a, b, &problem).error - excused;
    return (mu_offer){cost, a, b, state->clusters[a].version + state->clusters[b].version, 0};
}

// A collapse removes two triangles, so a piece is priced for each two of its own.
static mu_offer price_piece(const mu_collapsing *state, uint32_t index) {
    const mu_piece *piece = &state->pieces[index];
    float cost = MU_PIECE_WEIGHT * piece->absence - piece->excused;
    return (mu_offer){2 * cost / (float)piece->triangle_count, index, MU_ABSENT, piece->version, 0};
}

static void offer_piece(collapser *work, uint32_t index) {
    mu_piece *piece = &work->state.pieces[index];
    if (piece->triangle_count > SMALL_PIECE) {
        return;
    }
    if (piece->absence < 0) {
        piece->absence = mu_piece_absence(&work->state, index);
    }
    piece->version++;
    if (isfinite(piece->absence)) {
        mu_queue_push(work->arena, &work->queue, price_piece(&work->state, index));
    }
}

// Other pieces may have gone since this one was priced.
static void try_removal(collapser *work, mu_offer offer) {
    mu_piece *piece = &work->state.pieces[offer.a];
    if (piece->removed || piece->version != offer.version) {
        return;
    }
    float absence = mu_piece_absence(&work->state, offer.a);
    if (absence <= piece->absence) {
        mu_piece_remove(&work->state, offer.a);
        return;
    }
    piece->absence = absence;
    offer_piece(work, offer.a);
}

// Whether a point that shares a triangle with the edge would be left with none, and its error lost.
static bool strands_a_point(const mu_collapsing *state, uint32_t a, uint32_t b) {
    for (uint32_t corner = first_corner(state, a); corner != MU_ABSENT; corner = next_corner(state, corner)) {
        if (!touches(state, corner, b)) {
            continue;
        }
        uint32_t third = state->mesh.corners[mu_next_corner(corner)];
        third = third == b ? state->mesh.corners[mu_previous_corner(corner)] : third;
        uint32_t other = first_corner(state, third);
        while (other != MU_ABSENT && touches(state, other, a) && touches(state, other, b)) {
            other = next_corner(state, other);
        }
        if (other == MU_ABSENT) {
            return true;
        }
    }
    return false;
}

// Whether moving `point` turns a surviving face over: in the usual pose, or in most of its block.
static bool folds_a_face(const mu_collapsing *state, uint32_t point, uint32_t partner,
                         const mu_lane_point *moved) {
    uint32_t block = state->plan->usual_pose / MU_LANES;
    const mu_lane_point *posed = mu_lane_mesh_block(&state->mesh, block);
    for (uint32_t corner = first_corner(state, point); corner != MU_ABSENT;
         corner = next_corner(state, corner)) {
        if (touches(state, corner, partner)) {
            continue;
        }
        mu_v8 start = load_point(&posed[state->mesh.corners[mu_next_corner(corner)]]);
        mu_v8 base = mu_v8_sub(load_point(&posed[state->mesh.corners[mu_previous_corner(corner)]]), start);
        mu_v8 before = mu_v8_cross(base, mu_v8_sub(load_point(&posed[point]), start));
        mu_v8 after = mu_v8_cross(base, mu_v8_sub(load_point(&moved[block]), start));
        mu_f8 lengths = mu_f8_mul(mu_f8_sqrt(mu_v8_dot(before, before)), mu_f8_sqrt(mu_v8_dot(after, after)));
        mu_f8 folded =
            mu_f8_less(mu_v8_dot(before, after), mu_f8_mul(lengths, mu_f8_splat(MU_COLLAPSE_TURN)));
        bool in_most = mu_f8_sum(mu_f8_and(folded, mu_f8_splat(2))) > MU_LANES;
        if (in_most || mu_f8_bits(folded) >> (state->plan->usual_pose % MU_LANES) & 1) {
            return true;
        }
    }
    return false;
}

static uint32_t count_shared_triangles(const mu_collapsing *state, uint32_t a, uint32_t b) {
    uint32_t count = 0;
    for (uint32_t corner = first_corner(state, a); corner != MU_ABSENT; corner = next_corner(state, corner)) {
        count += touches(state, corner, b);
    }
    return count;
}

// Gives `a` the triangles of both, less those on their edge. Returns the head of their list.
static uint32_t join_fans(mu_collapsing *state, uint32_t a, uint32_t b) {
    const uint32_t ends[2] = {a, b};
    uint32_t joined = MU_ABSENT;
    for (int i = 0; i < 2; i++) {
        for (uint32_t corner = first_corner(state, ends[i]); corner != MU_ABSENT;) {
            uint32_t following = next_corner(state, corner);
            if (touches(state, corner, ends[1 - i])) {
                state->mesh.corners[corner - corner % 3] = MU_ABSENT;
            } else {
                state->mesh.corners[corner] = a;
                state->next_corners[corner] = joined;
                joined = corner;
            }
            corner = following;
        }
    }
    return joined;
}

static void offer_edges_of(collapser *work, uint32_t point) {
    mu_collapsing *state = &work->state;
    state->visit++;
    for (uint32_t corner = first_corner(state, point); corner != MU_ABSENT;
         corner = next_corner(state, corner)) {
        const uint32_t neighbours[2] = {state->mesh.corners[mu_next_corner(corner)],
                                        state->mesh.corners[mu_previous_corner(corner)]};
        for (int i = 0; i < 2; i++) {
            if (state->clusters[neighbours[i]].visit != state->visit) {
                state->clusters[neighbours[i]].visit = state->visit;
                mu_queue_push(work->arena, &work->queue, price_edge(state, point, neighbours[i]));
            }
        }
    }
}

static void try_collapse(collapser *work, mu_offer offer, float going_rate) {
    mu_collapsing *state = &work->state;
    uint32_t a = MU_MIN(offer.a, offer.b);
    uint32_t b = MU_MAX(offer.a, offer.b);
    uint32_t piece_index = state->plan->source->pieces[a];
    mu_piece *piece = &state->pieces[piece_index];
    if (piece->removed || offer.version != state->clusters[a].version + state->clusters[b].version) {
        return;
    }
    uint32_t doomed = count_shared_triangles(state, a, b);
    if (doomed == 0 || doomed == piece->triangle_count) {
        return; // a piece goes by removal, which prices its absence
    }
    mu_vertex_problem problem;
    mu_cluster merged = mu_clusters_merge(state, a, b, &problem);
    bool harms = strands_a_point(state, a, b) || folds_a_face(state, a, b, problem.posed) ||
                 folds_a_face(state, b, a, problem.posed);
    if (harms && offer.refusals++ < MOST_REFUSALS) {
        offer.cost = 2 * going_rate;
        mu_queue_push(work->arena, &work->queue, offer);
        return;
    }
    merged.first_corner = join_fans(state, a, b);
    merged.version = state->clusters[a].version + 1;
    piece->excused += mu_cluster_excused(&merged);
    piece->excused -= mu_cluster_excused(&state->clusters[a]) + mu_cluster_excused(&state->clusters[b]);
    piece->triangle_count -= doomed;
    state->triangle_count -= doomed;
    state->clusters[a] = merged;
    state->clusters[b].version++;
    state->merged_into[b] = a;
    mu_clusters_store(state, a, &problem);
    offer_edges_of(work, a);
    offer_piece(work, piece_index);
}

static void price_first_offers(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    collapser *work = context;
    for (mu_offer *offer = work->queue.items + begin; offer < work->queue.items + end; offer++) {
        *offer = price_edge(&work->state, offer->a, offer->b);
    }
}

static void make_first_offers(muster_job *job, collapser *work) {
    const mu_source *source = work->state.plan->source;
    const mu_lane_mesh *mesh = &source->mesh;
    for (uint32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        mu_offer offer = {.a = mesh->corners[corner], .b = mesh->corners[mu_next_corner(corner)]};
        if (corner < mesh->twins[corner]) {
            (void)MU_LIST_PUSH(work->arena, &work->queue, offer);
        }
    }
    size_t count = work->queue.count;
    mu_parallel_for(job->tasks, (uint32_t)count, OFFERS_A_TASK, price_first_offers, work);
    for (work->queue.count = 0; work->queue.count < count;) { // each push stays within the first `count`
        mu_queue_push(work->arena, &work->queue, work->queue.items[work->queue.count]);
    }
    for (uint32_t piece = 0; piece < source->piece_count; piece++) {
        offer_piece(work, piece);
    }
}

static void reduce(muster_job *job, collapser *work) {
    mu_collapsing *state = &work->state;
    // The floor is an error of about a ten-thousandth of the model's size, on one triangle.
    float going_rate = 1e-8F * state->plan->source->area / (float)state->triangle_count;
    make_first_offers(job, work);
    while (state->triangle_count > state->plan->triangle_count && work->queue.count > 0 &&
           !work->arena->failed) {
        mu_offer offer = mu_queue_pop(&work->queue);
        going_rate = MU_MAX(going_rate, offer.cost);
        if (offer.b == MU_ABSENT) {
            try_removal(work, offer);
        } else {
            try_collapse(work, offer, going_rate);
        }
    }
}

static bool start(muster_job *job, mu_arena *arena, const mu_plan *plan, mu_collapsing *state) {
    const mu_lane_mesh *mesh = &plan->source->mesh;
    size_t lane_count = (size_t)plan->source->rig.block_count * mesh->point_count;
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    *state = (mu_collapsing){
        .plan = plan,
        .mesh = {.point_count = mesh->point_count, .triangle_count = mesh->triangle_count},
        .triangle_count = mesh->triangle_count,
    };
    state->mesh.corners = MU_COPY(arena, uint32_t, mesh->corners, corner_count);
    state->mesh.posed = MU_NEW(arena, mu_lane_point, lane_count);
    state->mesh.offsets = MU_COPY(arena, mu_lane_point, mesh->offsets, lane_count);
    state->quadrics = MU_NEW(arena, mu_lane_quadric, lane_count);
    state->clusters = MU_NEW(arena, mu_cluster, mesh->point_count);
    state->merged_into = mu_sets_create(arena, mesh->point_count);
    state->next_corners = MU_NEW(arena, uint32_t, corner_count);
    state->masses = MU_NEW(arena, float, mesh->triangle_count);
    if (arena->failed) {
        return false;
    }
    mu_clusters_init(job, state);
    return mu_pieces_init(arena, state);
}

bool mu_draft_collapse(muster_job *job, mu_arena *arena, const mu_plan *plan, mu_draft *draft) {
    mu_arena scratch = mu_job_arena(job);
    collapser work = {.arena = &scratch};
    bool ok = start(job, &scratch, plan, &work.state);
    if (ok && work.state.triangle_count > plan->triangle_count) {
        reduce(job, &work);
    }
    ok = ok && !scratch.failed && mu_collapsing_extract(&work.state, arena, draft);
    mu_arena_clear(&scratch);
    return ok || mu_fail_memory(&job->error);
}
