// Smoothing the knots' motion over the cloth. Each knot's motion is a weighted mean of its anchor's
// and its neighbours'. Whole motions are averaged, not positions, so folds keep their shape.
#include "tools/garment/graph.h"

#define SNUG 0.006F    // in body sizes: cloth closer than this follows its anchor alone
#define STIFFNESS 1.5F // how far motion is smoothed, for each metre of distance beyond that
#define SETTLED 2e-5F  // in body sizes

// An edge may grow as skin does at a joint: by its own length and a little of the body's size.
// That is then kept between two shares of the worst growth that the anchors alone give. Above, the
// worst place would not improve; below, a skirt would hold still while the legs came through it.
#define FAIR_STRETCH 1.0F
#define FAIR_SIZE 0.005F
#define LEAST_SHARE 0.35F
#define WORST_SHARE 0.7F
#define FREE_STRETCH 0.4F // is always allowed: resisting a body that swells would only sink the cloth into it

enum {
    ROUNDS = 12,
    MAX_SWEEPS = 60,
    MOTION_FLOATS = sizeof(mu_motion) / sizeof(float)
};

typedef struct relaxing {
    mu_cloth *cloth;
    float *pulls;    // by strand: from stiffness, against an anchor's pull of one
    float *tensions; // by strand: from stretching too far
    bool *restless;  // by knot: a neighbour or a pull has changed
} relaxing;

static void set_pulls(const relaxing *work, uint32_t index) {
    const mu_cloth *cloth = work->cloth;
    const mu_knot *knot = &cloth->knots[index];
    const mu_strand *strands = cloth->strands.items;
    float shortest = 1e-4F * cloth->body->size;
    float total_length = 0;
    for (uint32_t i = cloth->first_strands[index]; i < cloth->first_strands[index + 1]; i++) {
        total_length += MU_MAX(strands[i].length, shortest);
    }
    // These weights make the mean a discrete Laplacian, which spreads motion over about `reach`.
    float reach = STIFFNESS * MU_MAX(knot->distance - SNUG * cloth->body->size, 0);
    float strength = knot->refused ? total_length * total_length : 4 * reach * reach;
    for (uint32_t i = cloth->first_strands[index]; i < cloth->first_strands[index + 1]; i++) {
        work->pulls[i] = strength / (total_length * MU_MAX(strands[i].length, shortest));
    }
    work->restless[index] = strength > 0;
}

static void accumulate(float *restrict sum, const mu_motion *motion, float weight) {
    const float *values = (const float *)motion;
    for (size_t i = 0; i < MOTION_FLOATS; i++) {
        sum[i] += values[i] * weight;
    }
}

// Returns how far the knot moved, in the pose where that is most.
static float settle_knot(const relaxing *work, uint32_t index) {
    const mu_cloth *cloth = work->cloth;
    const mu_knot *knot = &cloth->knots[index];
    mu_motion step = {0};
    float total = knot->refused ? 0 : 1;
    float eagerness = 1.5F; // over-relaxation, which only two-way strands are sure to survive
    accumulate((float *)&step, &cloth->anchored[index], total);
    for (uint32_t i = cloth->first_strands[index]; i < cloth->first_strands[index + 1]; i++) {
        float weight = work->pulls[i] + work->tensions[i];
        accumulate((float *)&step, &cloth->relaxed[cloth->strands.items[i].to], weight);
        total += weight;
        eagerness = cloth->strands.items[i].is_link ? 1 : eagerness;
    }
    eagerness = total < 3 ? 1 : eagerness;
    accumulate((float *)&step, &cloth->relaxed[index], -total);
    accumulate((float *)&cloth->relaxed[index], &step, eagerness / total);
    float furthest = 0;
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_vec3 moved = mu_matrix_point(&step.poses[pose], knot->position);
        furthest = MU_MAX(furthest, mu_dot(moved, moved));
    }
    return sqrtf(furthest) / total;
}

static void settle(const relaxing *work) {
    const mu_cloth *cloth = work->cloth;
    const mu_strand *strands = cloth->strands.items;
    bool moving = true;
    for (int sweep = 0; moving && sweep < MAX_SWEEPS; sweep++) {
        moving = false;
        for (size_t i = 0; sweep % 4 == 3 && i < cloth->strands.count; i++) {
            work->restless[strands[i].from] |= strands[i].is_link; // nothing leads back along a link
        }
        for (uint32_t knot = 0; knot < cloth->knot_count; knot++) {
            if (!work->restless[knot]) {
                continue;
            }
            work->restless[knot] = settle_knot(work, knot) > SETTLED * cloth->body->size;
            moving |= work->restless[knot];
            for (uint32_t i = cloth->first_strands[knot]; i < cloth->first_strands[knot + 1]; i++) {
                work->restless[strands[i].to] |= work->restless[knot];
            }
        }
    }
}

static float limit_for(const mu_cloth *cloth, const mu_strand *strand, float worst) {
    float fair = FAIR_STRETCH * strand->length + FAIR_SIZE * cloth->body->size;
    float least = FREE_STRETCH * strand->length + 0.0005F * cloth->body->size;
    return MU_MAX(mu_clamp(fair, LEAST_SHARE * worst, WORST_SHARE * worst), least);
}

static void set_limits(const mu_cloth *cloth) {
    mu_growth worst = {0};
    for (size_t i = 0; i < cloth->strands.count; i++) {
        mu_growth growth = mu_cloth_growth(cloth, &cloth->strands.items[i]);
        worst = (mu_growth){MU_MAX(worst.own, growth.own), MU_MAX(worst.made_up, growth.made_up)};
    }
    for (size_t i = 0; i < cloth->strands.count; i++) {
        mu_strand *strand = &cloth->strands.items[i];
        strand->limit.own = limit_for(cloth, strand, worst.own);
        strand->limit.made_up = limit_for(cloth, strand, MU_MAX(worst.made_up, worst.own));
    }
}

// Pulls harder on the strands that grow too much. False if there are none.
static bool tighten(const relaxing *work) {
    const mu_cloth *cloth = work->cloth;
    bool any = false;
    mu_cloth_trace(cloth, cloth->relaxed);
    for (size_t i = 0; i < cloth->strands.count; i++) {
        const mu_strand *strand = &cloth->strands.items[i];
        float excess = mu_cloth_strain(cloth, strand);
        if (excess > 1.02F) {
            float pull = work->pulls[i] + work->tensions[i];
            work->tensions[i] += (pull + 0.3F) * (MU_MIN(excess, 3) - 1);
            work->restless[strand->from] = true;
            any = true;
        }
    }
    return any;
}

bool mu_cloth_relax(mu_cloth *cloth) {
    relaxing work = {.cloth = cloth};
    work.pulls = MU_NEW(cloth->arena, float, cloth->strands.count);
    work.tensions = MU_NEW(cloth->arena, float, cloth->strands.count);
    work.restless = MU_NEW(cloth->arena, bool, cloth->knot_count);
    cloth->relaxed = MU_NEW(cloth->arena, mu_motion, cloth->knot_count);
    if (!mu_job_check(cloth->job, cloth->arena)) {
        return false;
    }
    for (uint32_t knot = 0; knot < cloth->knot_count; knot++) {
        cloth->relaxed[knot] = cloth->anchored[cloth->knots[knot].guide];
        set_pulls(&work, knot);
    }
    set_limits(cloth);
    settle(&work);
    for (int round = 0; round < ROUNDS && tighten(&work); round++) {
        settle(&work);
    }
    return true;
}
