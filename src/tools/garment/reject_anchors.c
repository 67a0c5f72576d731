// Deciding which anchors to trust.
#include "tools/garment/graph.h"
#include "tools/mesh/disjoint_sets.h"

#define WRONG_WAY (-0.1F)    // the cosine between the cloth's normal and the body's
#define MAX_THICKNESS 0.015F // from a lining to its outer side, in body sizes
#define TEAR_RATIO 1.5F      // an edge has torn when it grows by this many of its lengths...
#define TEAR_SIZE 0.01F      // ...and this much of the body's size
#define STRAY_SHARE 0.02F    // a torn-off patch under this share of its piece's largest is a stray

typedef struct piece {
    uint32_t knot_count;
    uint32_t resting_count; // knots that are closer to a larger piece than to the body
    uint32_t largest_patch;
    float facing; // the sum of its knots' cosines with the body
} piece;

typedef struct judging {
    mu_cloth *cloth;
    mu_posed_bvh search; // the garment itself
    piece *pieces;
    uint32_t knot; // the one being judged
} judging;

static mu_vec3 body_normal(const mu_cloth *cloth, const mu_knot *knot) {
    mu_matrix frame = mu_cloth_frame(cloth, &knot->anchor, MU_NONE);
    return mu_matrix_column(&frame, 2);
}

static float facing(const mu_cloth *cloth, const mu_knot *knot) {
    return mu_dot(knot->normal, body_normal(cloth, knot));
}

// A piece that mostly faces the body was modelled inside out.
static void turn_pieces_outward(const judging *work) {
    mu_cloth *cloth = work->cloth;
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        work->pieces[cloth->knots[i].piece].knot_count++;
        work->pieces[cloth->knots[i].piece].facing += facing(cloth, &cloth->knots[i]);
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        const piece *part = &work->pieces[cloth->knots[i].piece];
        if (part->facing < -0.25F * (float)part->knot_count) {
            cloth->knots[i].normal = mu_scale(cloth->knots[i].normal, -1);
        }
    }
}

static void link_to(mu_cloth *cloth, uint32_t knot, mu_hit hit) {
    for (size_t corner = 0; corner < 3; corner++) {
        mu_strand link = {
            .from = knot, .to = cloth->indices[3 * (size_t)hit.at.triangle + corner], .is_link = true};
        (void)MU_LIST_PUSH(cloth->arena, &cloth->strands, link);
    }
}

static bool is_elsewhere(void *context, uint32_t triangle) {
    const judging *work = context;
    const uint32_t *corners = work->cloth->indices + 3 * (size_t)triangle;
    return corners[0] != work->knot && corners[1] != work->knot && corners[2] != work->knot;
}

// Where two trouser legs overlap, each has the other behind it, but they lie on different skin.
static bool lies_on_same_skin(const mu_cloth *cloth, const mu_knot *knot, mu_hit hit) {
    const float shares[] = {1 - hit.at.u - hit.at.v, hit.at.u, hit.at.v};
    mu_vec3 normal = body_normal(cloth, knot);
    float agreement = 0;
    for (size_t corner = 0; corner < 3; corner++) {
        const mu_knot *other = &cloth->knots[cloth->indices[3 * (size_t)hit.at.triangle + corner]];
        agreement += shares[corner] * mu_dot(normal, body_normal(cloth, other));
    }
    return agreement > 0.5F;
}

// A lining faces the body too, but has cloth right behind it where a sleeve has its own limb.
static void judge_facing(judging *work) {
    mu_cloth *cloth = work->cloth;
    mu_knot *knot = &cloth->knots[work->knot];
    if (facing(cloth, knot) >= WRONG_WAY) {
        return;
    }
    mu_vec3 behind = mu_scale(knot->normal, -1);
    mu_bvh_query query = {.point = knot->position, .reach = MAX_THICKNESS * cloth->body->size};
    mu_hit limb = mu_bvh_cast(&cloth->body->search, &query, behind);
    query.accept = is_elsewhere;
    query.context = work;
    mu_hit outer = mu_bvh_cast(&work->search, &query, behind);
    if (outer.distance < limb.distance && lies_on_same_skin(cloth, knot, outer)) {
        link_to(cloth, work->knot, outer);
    } else {
        knot->refused = true;
    }
}

static bool is_on_larger_piece(void *context, uint32_t triangle) {
    const judging *work = context;
    const mu_knot *knots = work->cloth->knots;
    const piece *other = &work->pieces[knots[work->cloth->indices[3 * (size_t)triangle]].piece];
    return other->knot_count > 2 * work->pieces[knots[work->knot].piece].knot_count;
}

// A button, a pocket or a buckle rests on the cloth, and goes where the cloth goes.
static void link_loose_pieces(judging *work, mu_hit *seats) {
    mu_cloth *cloth = work->cloth;
    for (work->knot = 0; work->knot < cloth->knot_count; work->knot++) {
        const mu_knot *knot = &cloth->knots[work->knot];
        piece *part = &work->pieces[knot->piece];
        float reach = knot->distance + 0.001F * cloth->body->size;
        mu_bvh_query query = {knot->position, MU_NO_TRIANGLE, reach, is_on_larger_piece, work};
        seats[work->knot] = (mu_hit){.at.triangle = MU_NO_TRIANGLE};
        if (3 * (size_t)part->knot_count < cloth->knot_count) {
            seats[work->knot] = mu_bvh_search(&work->search, &query);
        }
        part->resting_count += seats[work->knot].at.triangle != MU_NO_TRIANGLE;
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        const piece *part = &work->pieces[cloth->knots[i].piece];
        if (2 * part->resting_count > part->knot_count) {
            cloth->knots[i].refused = true;
            if (seats[i].at.triangle != MU_NO_TRIANGLE) {
                link_to(cloth, i, seats[i]);
            }
        }
    }
}

typedef struct patch {
    uint32_t knot_count;
    bool torn;
} patch;

// Cuts the cloth wherever it would tear. What comes away in small patches was on another limb.
static void refuse_strays(const judging *work, uint32_t *sets, patch *patches) {
    mu_cloth *cloth = work->cloth;
    mu_knot *knots = cloth->knots;
    for (size_t i = 0; i < cloth->strands.count; i++) {
        const mu_strand *strand = &cloth->strands.items[i];
        float limit = TEAR_RATIO * strand->length + TEAR_SIZE * cloth->body->size;
        mu_growth growth = mu_cloth_growth(cloth, strand);
        if (MU_MAX(growth.own, growth.made_up) > limit) {
            patches[strand->from].torn = true;
        } else if (!knots[strand->from].refused && !knots[strand->to].refused) {
            mu_sets_join(sets, strand->from, strand->to);
        }
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        patch *whole = &patches[mu_sets_find(sets, i)];
        whole->knot_count++;
        whole->torn |= patches[i].torn;
        piece *part = &work->pieces[knots[i].piece];
        part->largest_patch = MU_MAX(part->largest_patch, whole->knot_count);
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        const patch *whole = &patches[mu_sets_find(sets, i)];
        float largest = (float)work->pieces[knots[i].piece].largest_patch;
        knots[i].refused |= whole->torn && (float)whole->knot_count < STRAY_SHARE * largest;
    }
}

static void offer_guide(mu_cloth *cloth, uint32_t knot, uint32_t guide, uint32_t *queue, uint32_t *queued) {
    if (cloth->knots[knot].guide == UINT32_MAX) {
        cloth->knots[knot].guide = guide;
        queue[(*queued)++] = knot;
    }
}

// Spreads from the trusted knots. Links run one way, so they are tried after each flood.
static void find_guides(mu_cloth *cloth, uint32_t *queue) {
    mu_knot *knots = cloth->knots;
    uint32_t queued = 0;
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        knots[i].guide = UINT32_MAX;
        if (!knots[i].refused) {
            offer_guide(cloth, i, i, queue, &queued);
        }
    }
    for (uint32_t next = 0; next < queued;) {
        for (; next < queued; next++) {
            uint32_t knot = queue[next];
            for (uint32_t i = cloth->first_strands[knot]; i < cloth->first_strands[knot + 1]; i++) {
                if (!cloth->strands.items[i].is_link) {
                    offer_guide(cloth, cloth->strands.items[i].to, knots[knot].guide, queue, &queued);
                }
            }
        }
        for (size_t i = 0; i < cloth->strands.count; i++) {
            const mu_strand *strand = &cloth->strands.items[i];
            if (strand->is_link && knots[strand->to].guide != UINT32_MAX) {
                offer_guide(cloth, strand->from, knots[strand->to].guide, queue, &queued);
            }
        }
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        if (knots[i].guide == UINT32_MAX) { // nothing better to follow
            knots[i].guide = i;
            knots[i].refused = false;
        }
    }
}

bool mu_cloth_refuse(mu_cloth *cloth) {
    mu_arena *arena = cloth->arena;
    const mu_surface *surface = &cloth->rest->surface;
    judging work = {.cloth = cloth, .pieces = MU_NEW(arena, piece, cloth->piece_count)};
    mu_hit *seats = MU_NEW(arena, mu_hit, cloth->knot_count);
    patch *patches = MU_NEW(arena, patch, cloth->knot_count);
    uint32_t *sets = mu_sets_create(arena, cloth->knot_count);
    uint32_t *queue = MU_NEW(arena, uint32_t, cloth->knot_count);
    const mu_bvh *tree =
        mu_bvh_build(cloth->job, arena, cloth->rest->positions, surface->indices, surface->triangle_count);
    if (!tree || !mu_posed_bvh_init(&work.search, arena, tree) || arena->failed) {
        return mu_fail_memory(&cloth->job->error);
    }
    mu_bvh_refit(&work.search, cloth->rest->positions);
    turn_pieces_outward(&work);
    for (work.knot = 0; work.knot < cloth->knot_count; work.knot++) {
        judge_facing(&work);
    }
    link_loose_pieces(&work, seats);
    mu_cloth_sort_strands(cloth);
    refuse_strays(&work, sets, patches);
    find_guides(cloth, queue);
    return mu_job_check(cloth->job, arena);
}
