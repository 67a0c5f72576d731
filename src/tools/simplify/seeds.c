// Chooses the chart, and so the material, of each of a draft's triangles.
#include "tools/simplify/corner_attributes.h"
#include "tools/simplify/tuning.h"

enum {
    CHOICES = 4,
    SWEEPS = 2
};

// A chart that covers some of a triangle.
typedef struct choice {
    uint32_t seed; // its source triangle that lies nearest the middle
    float centrality;
    float area;
} choice;

typedef struct ballot {
    choice choices[CHOICES];
    uint32_t count;
    float area;
} ballot;

static void vote(const mu_source *source, ballot *ballots, mu_surface_point level, uint32_t seed,
                 float area) {
    ballot *box = &ballots[level.triangle];
    uint32_t i = 0;
    while (i < box->count && source->charts[box->choices[i].seed] != source->charts[seed]) {
        i++;
    }
    box->area += area;
    if (i == CHOICES) {
        return;
    }
    choice *chosen = &box->choices[i];
    float centrality = MU_MIN(MU_MIN(level.u, level.v), 1 - level.u - level.v);
    if (i == box->count || centrality > chosen->centrality) {
        chosen->seed = seed;
        chosen->centrality = centrality;
    }
    chosen->area += area;
    box->count += i == box->count;
}

// Samples at points and on edges may lie on the seams themselves, so only the middles vote.
static void collect_votes(const mu_looks *looks, ballot *ballots) {
    const mu_source *source = looks->plan->source;
    const mu_lane_mesh *mesh = &looks->draft->mesh;
    const mu_matching *level = &looks->draft->from_level;
    const mu_matching *original = &looks->draft->from_source;
    for (size_t i = mesh->point_count; i < mesh->point_count + mesh->triangle_count; i++) {
        vote(source, ballots, level->samples.items[i].place, level->places[i].triangle,
             level->samples.items[i].area);
    }
    for (size_t i = source->mesh.point_count; i < source->mesh.point_count + source->mesh.triangle_count;
         i++) {
        const mu_sample *sample = &original->samples.items[i];
        if (original->places[i].triangle != MU_ABSENT) {
            vote(source, ballots, original->places[i], sample->place.triangle, sample->area);
        }
    }
}

// How many of a triangle's points already have a vertex in a chart.
static uint32_t shared_vertices(const mu_looks *looks, uint32_t triangle, uint32_t chart) {
    const mu_lane_mesh *mesh = &looks->draft->mesh;
    uint32_t count = 0;
    for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        uint32_t point = mesh->corners[corner];
        bool shared = false;
        for (uint32_t i = mesh->fan_starts[point]; !shared && i < mesh->fan_starts[point + 1]; i++) {
            uint32_t other = mesh->fan_corners[i] / 3;
            shared = other != triangle && looks->plan->source->charts[looks->seeds[other]] == chart;
        }
        count += shared;
    }
    return count;
}

static uint32_t elect(const mu_looks *looks, const ballot *box, uint32_t triangle, float loyalty) {
    uint32_t winner = box->choices[0].seed;
    float best = -1;
    for (uint32_t i = 0; box->count > 1 && i < box->count; i++) {
        const choice *candidate = &box->choices[i];
        uint32_t shared = shared_vertices(looks, triangle, looks->plan->source->charts[candidate->seed]);
        float score = candidate->area + loyalty * box->area * (float)shared;
        winner = score > best ? candidate->seed : winner;
        best = MU_MAX(best, score);
    }
    return winner;
}

bool mu_looks_choose_seeds(mu_looks *looks, mu_arena *arena) {
    uint32_t triangle_count = looks->draft->mesh.triangle_count;
    ballot *ballots = MU_NEW(arena, ballot, triangle_count);
    looks->seeds = MU_NEW(arena, uint32_t, triangle_count);
    if (arena->failed) {
        return false;
    }
    collect_votes(looks, ballots);
    for (int sweep = 0; sweep <= SWEEPS; sweep++) {
        for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
            looks->seeds[triangle] =
                elect(looks, &ballots[triangle], triangle, sweep == 0 ? 0 : MU_CHART_LOYALTY);
        }
    }
    return true;
}
