// What it costs to remove a whole piece: the distance from its surface to the nearest that stays.
#include "tools/simplify/collapsing.h"
#include "tools/simplify/lane_math.h"

enum {
    WITNESSES_A_PIECE = 16
};

typedef struct support_search {
    const mu_collapsing *state;
    uint32_t leaving;
} support_search;

static uint32_t piece_of(const mu_source *source, uint32_t triangle) {
    return source->pieces[source->mesh.corners[3 * (size_t)triangle]];
}

// Spreads the witnesses evenly by mass. They lie on corners, where a piece reaches furthest.
static bool place_witnesses(mu_arena *arena, mu_collapsing *state) {
    const mu_source *source = state->plan->source;
    float *totals = MU_NEW(arena, float, source->piece_count);
    float *unclaimed = MU_NEW(arena, float, source->piece_count);
    uint32_t corner_count = 3 * source->mesh.triangle_count;
    for (uint32_t corner = 0; !arena->failed && corner < corner_count; corner++) {
        totals[piece_of(source, corner / 3)] += state->masses[corner / 3] / 3;
    }
    for (uint32_t corner = 0; !arena->failed && corner < corner_count; corner++) {
        uint32_t piece = piece_of(source, corner / 3);
        unclaimed[piece] += state->masses[corner / 3] / 3;
        if (unclaimed[piece] < totals[piece] / WITNESSES_A_PIECE) {
            continue;
        }
        float mass = unclaimed[piece] * state->plan->importance[source->mesh.corners[corner]];
        mu_witness witness = {mu_corner_point(corner), mass, 0, state->pieces[piece].first_witness};
        state->pieces[piece].first_witness = (uint32_t)state->witnesses.count;
        unclaimed[piece] = 0;
        (void)MU_LIST_PUSH(arena, &state->witnesses, witness);
    }
    return !arena->failed;
}

bool mu_pieces_init(mu_arena *arena, mu_collapsing *state) {
    const mu_source *source = state->plan->source;
    state->pieces = MU_NEW(arena, mu_piece, source->piece_count);
    if (!state->pieces) {
        return false;
    }
    for (uint32_t piece = 0; piece < source->piece_count; piece++) {
        state->pieces[piece] = (mu_piece){.first_witness = MU_ABSENT, .absence = -1};
    }
    for (uint32_t triangle = 0; triangle < source->mesh.triangle_count; triangle++) {
        state->pieces[piece_of(source, triangle)].triangle_count++;
    }
    for (uint32_t point = 0; point < source->mesh.point_count; point++) {
        state->pieces[source->pieces[point]].excused += mu_cluster_excused(&state->clusters[point]);
    }
    for (size_t i = 0; i < source->covers.count; i++) {
        const mu_cover *cover = &source->covers.items[i];
        state->pieces[piece_of(source, cover->triangle)].hidden_area +=
            cover->hides_other_section ? cover->area : 0;
    }
    return source->piece_count < 2 || place_witnesses(arena, state);
}

static bool stays(void *context, uint32_t triangle) {
    const support_search *search = context;
    uint32_t piece = piece_of(search->state->plan->source, triangle);
    return piece != search->leaving && !search->state->pieces[piece].removed;
}

static uint32_t find_support(const mu_collapsing *state, const mu_witness *witness, uint32_t leaving) {
    support_search search = {state, leaving};
    mu_bvh_query query = {.hint = MU_NO_TRIANGLE, .accept = stays, .context = &search};
    query.point = mu_lane_mesh_place(&state->plan->source->mesh, 0, witness->place);
    return mu_bvh_search(&state->plan->source->tree, &query).at.triangle;
}

// Over all the poses, since pieces that touch in one may part in another.
static float mean_miss(const mu_plan *plan, mu_surface_point place, uint32_t triangle) {
    const mu_lane_mesh *mesh = &plan->source->mesh;
    const uint32_t *points = mesh->corners + 3 * (size_t)triangle;
    mu_f8 sum = mu_f8_zero();
    for (uint32_t block = 0; block < plan->source->rig.block_count; block++) {
        const mu_lane_point *posed = mu_lane_mesh_block(mesh, block);
        mu_v8 query = place_position(mesh->corners, posed, place);
        hit8 hit = closest_on_triangle(query, load_point(&posed[points[0]]), load_point(&posed[points[1]]),
                                       load_point(&posed[points[2]]));
        sum = mu_f8_madd(hit.distance_squared, mu_f8_load(plan->pose_weights + block * MU_LANES), sum);
    }
    return mu_f8_sum(sum);
}

float mu_piece_absence(const mu_collapsing *state, uint32_t piece) {
    if (state->pieces[piece].triangle_count == state->triangle_count) {
        return INFINITY;
    }
    float cost = state->pieces[piece].hidden_area * MU_LAYER_BARING * MU_LAYER_BARING;
    for (uint32_t i = state->pieces[piece].first_witness; i != MU_ABSENT;
         i = state->witnesses.items[i].next) {
        const mu_witness *witness = &state->witnesses.items[i];
        uint32_t support = find_support(state, witness, piece);
        if (support == MU_NO_TRIANGLE) {
            return INFINITY;
        }
        float growth = mean_miss(state->plan, witness->place, support) - witness->miss;
        cost += witness->mass * MU_MAX(growth, 0);
    }
    return cost;
}

void mu_piece_remove(mu_collapsing *state, uint32_t piece) {
    for (uint32_t i = state->pieces[piece].first_witness; i != MU_ABSENT;) {
        mu_witness *witness = &state->witnesses.items[i];
        uint32_t following = witness->next;
        uint32_t support = find_support(state, witness, piece);
        if (support != MU_NO_TRIANGLE) {
            mu_piece *heir = &state->pieces[piece_of(state->plan->source, support)];
            witness->miss = mean_miss(state->plan, witness->place, support);
            witness->next = heir->first_witness;
            heir->first_witness = i;
        }
        i = following;
    }
    state->triangle_count -= state->pieces[piece].triangle_count;
    state->pieces[piece].removed = true;
}
