// Seeks the fewest triangles that look right at a size. Each try is simplified, finished and measured. Its
// figures say how many triangles the next should have, and how many of those the head.
#include "tools/lod/base_mesh.h"
#include "tools/lod/finishing.h"
#include "tools/lod/level.h"
#include "tools/lod/skinning_choice.h"

// The figures fall about as these powers of the triangles.
#define CHANGE_SLOPE 0.65F
#define STRAY_SLOPE 1.5F

#define AIM 1.015F        // times the triangles that would just do
#define WORTH_A_TRY 0.97F // of the best count so far
#define LONGEST_STRIDE 2.5F
#define TRIANGLES_PER_PIXEL 8 // a first guess, with no level before to go by
#define FIRST_RATIO 0.6F
#define SIZE_SLOPE 1.3F // the triangles needed go about as this power of the size
#define SAME_COUNT 0.015F
#define GROWTH 0.02F
#define LARGEST_WITH_ROUNDS 128 // pixels; above, rounds take long and gain little
#define FEWEST_TRIANGLES 4
#define SMALLEST_HURRIED 40 // pixels: a larger level of a trusting chain gets half the tries
#define LARGEST_FACE_GAIN 100
#define UNJUDGED_FACE_GAIN 10 // keeps a head that is too small for the meter

#define LARGEST_MERGED 256 // pixels: closer, the materials themselves show
#define LARGEST_SHELL 64
#define MERGING_MUST_SAVE 0.85F // of the triangles, where it is a choice, since it costs a texture

enum {
    MOST_TRIES = 13,
    EXTRA_TRIES = 4, // of those, while none has passed
    // With fewer triangles, a figure loses a hand or its head, though a picture of a few pixels hardly shows
    // it.
    FIGURE_TRIANGLES = 48,
    SPECK_TRIANGLES = 36, // the same under SPECK_SIZE, where a hand is a third of a pixel
    SPECK_SIZE = 8,
    FIGURE_BONES = 8
};

// The triangles that would just meet the budgets, by one try.
typedef struct estimate {
    mu_base_kind kind;
    float tried;    // 0 if there is no such kind
    float needed;   // at the try's own face gain
    float balanced; // with the gain below, at which the head and the whole need the same
    float face_gain;
} estimate;

typedef struct level_try {
    mu_arena arena;
    mu_built_level built;
    mu_finishing finishing;
    float excess;
} level_try;

typedef struct level_search {
    mu_reference *reference;
    mu_simplify_request requests[2]; // for separate meshes, and for a merged one
    float size;
    const char *stage;
    float fewest; // triangles
    float most;
    size_t most_vertices;
    level_try best;
    estimate estimates[MOST_TRIES];
    uint32_t try_count;
} level_search;

// The factor on the triangles that would bring both figures to their budgets.
static float shortfall(mu_picture_difference difference) {
    float factor = fmaxf(powf(difference.change / MU_CHANGE_BUDGET, 1 / CHANGE_SLOPE),
                         powf(difference.stray / MU_STRAY_BUDGET, 1 / STRAY_SLOPE));
    return mu_clamp(factor, 1 / LONGEST_STRIDE, LONGEST_STRIDE);
}

// A region's triangles go about as the cube root of its importance.
static estimate estimate_from(const level_try *made, const mu_picture_error *error, float face_share,
                              float gain) {
    float whole = shortfall(error->whole);
    float head = shortfall(error->head);
    float count = (float)made->built.counts.triangles;
    estimate found = {made->built.kind, count, count * fmaxf(whole, head), count * whole, UNJUDGED_FACE_GAIN};
    if (error->head.change > 0) {
        found.face_gain = mu_clamp(gain * powf(head / whole, 3), 1, LARGEST_FACE_GAIN);
        float growth = cbrtf(found.face_gain / gain);
        found.balanced = count * fmaxf(whole, head / sqrtf(growth)) * (1 + face_share * (growth - 1));
    }
    return found;
}

static bool make_try(const level_search *search, float triangle_count, level_try *made, estimate *found) {
    mu_reference *reference = search->reference;
    muster_job *job = reference->job;
    const mu_base_mesh *base =
        mu_find_base(reference, made->built.kind, (size_t)triangle_count, search->size);
    if (!base || !base->simplifier) {
        return base != NULL;
    }
    mu_simplify_request request = search->requests[mu_is_merged(made->built.kind)];
    made->built.dropped_nodes = request.dropped_nodes;
    request.triangle_count = (size_t)triangle_count;
    request.face_gain = reference->face_gain;
    request.rebuilds = true;
    mu_simplified simplified;
    mu_picture_error error;
    mu_level *level = &made->built.chosen;
    bool ok = mu_simplify(job, base->simplifier, &request, &reference->chain->arena, &simplified) &&
              mu_base_add_level(reference, base, simplified.fitted, level) &&
              mu_finish_level(reference, &made->arena, level, &made->finishing) &&
              mu_count_level(job, reference->chain->animated, level, &made->built.counts) &&
              mu_picture_meter_compare(job, &reference->meter,
                                       (mu_picture_candidate){&reference->chain->textures, level},
                                       search->size, &error);
    if (ok) {
        made->excess = mu_picture_excess(&error);
        *found = estimate_from(made, &error, simplified.face_share, request.face_gain);
        found->tried = floorf(triangle_count);
        reference->face_gain = sqrtf(request.face_gain * found->face_gain); // half way, since tries scatter
    }
    return ok;
}

// One that passes beats one that does not. Then the fewer triangles win, or else the lower excess.
static bool is_better(const level_try *a, const level_try *b) {
    if ((a->excess <= 1) != (b->excess <= 1)) {
        return a->excess <= 1;
    }
    return a->excess <= 1 && a->built.counts.triangles != b->built.counts.triangles
               ? a->built.counts.triangles < b->built.counts.triangles
               : a->excess < b->excess;
}

static bool try_count(level_search *search, mu_base_kind kind, float triangle_count) {
    level_try made = {mu_job_arena(search->reference->job),
                      {.weights = MU_WEIGHTS_FITTED, .kind = kind},
                      {kind, search->size, .fits = true},
                      INFINITY};
    estimate *found = &search->estimates[search->try_count++];
    *found = (estimate){.kind = kind};
    bool ok =
        mu_progress(search->reference->job, search->stage, (float)(search->try_count - 1) / MOST_TRIES) &&
        make_try(search, triangle_count, &made, found);
    bool is_smaller = made.built.counts.triangles > 0 && (float)made.built.counts.triangles <= search->most;
    if (ok &&
        made.built.counts.vertices > search->most_vertices) { // seams can give fewer triangles more vertices
        search->most =
            fminf(search->most, WORTH_A_TRY * (float)made.built.counts.triangles *
                                    (float)search->most_vertices / (float)made.built.counts.vertices);
        is_smaller = false;
    }
    if (ok && is_smaller && is_better(&made, &search->best)) {
        level_try worse = search->best;
        search->best = made;
        made = worse;
    }
    mu_arena_clear(&made.arena);
    return ok;
}

static uint32_t tries_for(const level_search *search) {
    float size = search->size;
    uint32_t tries = size > 384 ? 3 : size > 192 ? 4 : size > 48 ? 5 : MOST_TRIES - EXTRA_TRIES;
    tries += search->best.excess > 1 ? EXTRA_TRIES : 0;
    return search->reference->chain->manner.trusts && size > SMALLEST_HURRIED ? (tries + 1) / 2 : tries;
}

static bool was_tried(const level_search *search, mu_base_kind kind, float count) {
    for (uint32_t i = 0; i < search->try_count; i++) {
        const estimate *earlier = &search->estimates[i];
        if (earlier->kind == kind && fabsf(earlier->tried - count) < fmaxf(2, SAME_COUNT * count)) {
            return true;
        }
    }
    return false;
}

// The geometric mean of a kind's estimates, in which a try counts the more the nearer it was to its own.
static float pooled_need(const level_search *search, mu_base_kind kind) {
    float sum = 0;
    float total = 0;
    for (const estimate *found = search->estimates; found < search->estimates + search->try_count; found++) {
        if (found->kind == kind && found->tried > 0) {
            float weight = 1 / (0.01F + powf(logf(found->balanced / found->tried), 2) +
                                powf(logf(found->needed / found->balanced), 2));
            sum += weight * logf(found->balanced);
            total += weight;
        }
    }
    return total > 0 ? expf(sum / total) : INFINITY;
}

// Tries scatter, the more the smaller they are, so a count that failed does not rule out those beside it.
// While none has passed, each goes further over its estimate. Zero if there is nothing left to try.
static float next_count(const level_search *search, mu_base_kind kind, uint32_t failures) {
    float count = AIM * pooled_need(search, kind);
    float most = search->most;
    if (search->best.excess <= 1) {
        most = WORTH_A_TRY * (float)search->best.built.counts.triangles;
    } else {
        count = fmaxf(count, search->estimates[search->try_count - 1].balanced);
        count = fminf(count * powf(1 + GROWTH, (float)(failures * (failures + 1)) / 2), most);
    }
    count = fmaxf(count, fminf(search->fewest, search->most));
    while (count <= most && was_tried(search, kind, count)) {
        count += fmaxf(2, SAME_COUNT * count);
    }
    return count <= most ? count : 0;
}

static bool seek(level_search *search, mu_base_kind kind) {
    for (uint32_t failures = 0; search->try_count < tries_for(search); failures++) {
        float count = next_count(search, kind, failures);
        if (count == 0 && search->size <= LARGEST_SHELL && mu_is_merged(kind)) {
            kind = kind == MU_BASE_SHELL ? MU_BASE_MERGED : MU_BASE_SHELL;
            count = isfinite(pooled_need(search, kind)) ? next_count(search, kind, failures) : 0;
        }
        if (count == 0 || !try_count(search, kind, count)) {
            return count == 0;
        }
    }
    return true;
}

// Tries each kind that the level may be, and gives the most promising. That is MU_BASE_KINDS if there is
// none.
static bool choose_kind(level_search *search, const mu_level_spec *spec, mu_base_kind previous, float count,
                        mu_base_kind *chosen) {
    bool must_merge = spec->merges || (mu_is_merged(previous) && !spec->separate);
    bool may_merge = must_merge || (!spec->separate && search->size <= LARGEST_MERGED);
    const bool allowed[MU_BASE_KINDS] = {[MU_BASE_WHOLE] = !spec->drops_hidden,
                                         [MU_BASE_SEEN] = spec->drops_hidden && !must_merge,
                                         [MU_BASE_MERGED] = may_merge,
                                         [MU_BASE_SHELL] = may_merge && search->size <= LARGEST_SHELL};
    *chosen = MU_BASE_KINDS;
    bool ok = mu_choose_skinning(search->reference, spec, false, &search->requests[0]) &&
              (!may_merge || mu_choose_skinning(search->reference, spec, true, &search->requests[1]));
    for (mu_base_kind kind = MU_BASE_WHOLE; ok && kind < MU_BASE_KINDS; kind++) {
        if (!allowed[kind]) {
            continue;
        }
        float to_beat = pooled_need(search, *chosen) * (*chosen == MU_BASE_SEEN ? MERGING_MUST_SAVE : 1);
        ok = try_count(search, kind, mu_clamp(fminf(count, to_beat), search->fewest, search->most));
        *chosen = pooled_need(search, kind) < to_beat ? kind : *chosen;
    }
    return ok;
}

// A wardrobe's count is of the body and all parts, and a part takes about a quarter of a figure.
static float fewest_triangles(const mu_reference *reference, float size) {
    float figure = size < SPECK_SIZE ? SPECK_TRIANGLES : FIGURE_TRIANGLES;
    float figures = 1 + (float)reference->subject.last_group / 4;
    return figures * (reference->chain->levels[0].counts.bones >= FIGURE_BONES ? figure : FEWEST_TRIANGLES);
}

bool mu_build_pixel_level(mu_reference *reference, const mu_level_spec *spec, mu_simplify_request request,
                          const mu_built_level *previous, float previous_size, mu_built_level *built) {
    request.rounds = spec->size > LARGEST_WITH_ROUNDS ? 0 : request.rounds;
    request.quick = spec->drops_hidden;
    level_search search = {reference,
                           {request, request},
                           (float)spec->size,
                           reference->stage,
                           .best = {mu_job_arena(reference->job), .excess = INFINITY}};
    bool saves_draws = spec->merges && previous->counts.draws > 1;
    search.most = (float)previous->counts.triangles - (saves_draws ? 0 : 1);
    search.most_vertices = saves_draws ? SIZE_MAX : previous->counts.vertices - 1;
    search.fewest = fminf(fewest_triangles(reference, search.size), search.most);
    bool follows_source = previous->dropped_nodes == NULL;
    float count = follows_source
                      ? fminf(TRIANGLES_PER_PIXEL * search.size, FIRST_RATIO * search.most)
                      : search.most * powf(search.size / fmaxf(previous_size, search.size), SIZE_SLOPE);
    mu_base_kind kind = MU_BASE_KINDS;
    bool is_hopeless = spec->optional && !saves_draws && search.fewest > MU_WORTH_A_LEVEL * search.most;
    bool ok = search.most < 1 || is_hopeless || choose_kind(&search, spec, previous->kind, count, &kind);
    ok = ok && (kind == MU_BASE_KINDS || seek(&search, kind)) &&
         mu_complete_level(reference, &search.best.finishing);
    search.best.built.counted = built->counted;
    *built = search.best.built;
    mu_arena_clear(&search.best.arena);
    return ok;
}
