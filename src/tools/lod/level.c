#include "tools/lod/level.h"

enum {
    FIRST_LEVEL_INFLUENCES = 4,
    SHRINK_TRIES = 6,
    ERROR_TRIES = 7
};

#define CLOSE_ENOUGH 0.88  // of an asked error, or between two triangle counts
#define LONGEST_STRIDE 8.0 // the factor between two tries' counts

// The simplifier leaves out lines and points, which LOD0 keeps.
static void restore_other_primitives(mu_arena *arena, const mu_mesh *source, mu_mesh *mesh) {
    mu_primitive *all = MU_NEW(arena, mu_primitive, (size_t)mesh->primitive_count + source->primitive_count);
    if (!all) {
        return;
    }
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        all[i] = mesh->primitives[i];
    }
    for (uint32_t i = 0; i < source->primitive_count; i++) {
        if (source->primitives[i].topology != MU_TRIANGLES) {
            all[mesh->primitive_count++] = source->primitives[i];
        }
    }
    mesh->primitives = all;
}

static bool add_parts(const mu_level_maker *maker, mu_mesh *meshes, bool is_first, mu_level *level) {
    mu_model *animated = maker->chain->animated;
    const mu_part_list *originals = &maker->chain->source->levels[0].parts;
    *level = (mu_level){0};
    for (size_t i = 0; i < originals->count; i++) {
        mu_part part = originals->items[i];
        if (is_first) {
            restore_other_primitives(&animated->arena, &animated->meshes.items[part.mesh], &meshes[i]);
        }
        part.mesh = (int32_t)animated->meshes.count;
        part.morph_weights = meshes[i].morph_count ? part.morph_weights : NULL;
        if (meshes[i].primitive_count > 0 && MU_LIST_PUSH(&animated->arena, &animated->meshes, meshes[i])) {
            (void)MU_LIST_PUSH(&animated->arena, &level->parts, part);
        }
    }
    return mu_job_check(maker->job, &animated->arena);
}

static bool simplify(const mu_level_maker *maker, const mu_simplify_request *request, bool is_first,
                     mu_made_level *made) {
    mu_simplified meshes;
    *made = (mu_made_level){.weights = maker->skinned ? MU_WEIGHTS_FITTED : MU_WEIGHTS_SOURCE};
    return mu_simplify(maker->job, maker->simplifier, request, &maker->chain->arena, &meshes) &&
           add_parts(maker, meshes.fitted, is_first, &made->chosen) &&
           (!maker->skinned || add_parts(maker, meshes.cut, is_first, &made->beaten)) &&
           mu_count_level(maker->job, maker->chain->animated, &made->chosen, &made->counts);
}

// Reports no progress, since the level's own stretch of it has been spent.
static bool measure_quietly(const mu_level_maker *maker, const mu_candidate *candidates, uint32_t count,
                            mu_measurement *results) {
    muster_job *job = maker->job;
    muster_chain *chain = maker->chain;
    muster_job_options options = job->options;
    job->options.progress = NULL;
    bool ok = mu_measure(job, &chain->arena, chain->source, &chain->frames, candidates, count, results);
    job->options = options;
    return ok;
}

static bool choose_weights(const mu_level_maker *maker, mu_made_level *made) {
    if (made->weights == MU_WEIGHTS_SOURCE || made->counts.triangles == 0) {
        return true;
    }
    const mu_model *animated = maker->chain->animated;
    const mu_candidate rivals[2] = {{animated, &made->chosen, MU_MEASURE_TRAINING},
                                    {animated, &made->beaten, MU_MEASURE_TRAINING}};
    mu_measurement errors[2];
    if (!measure_quietly(maker, rivals, 2, errors)) {
        return false;
    }
    if (errors[0].training.rms < errors[1].training.rms) {
        return true;
    }
    *made = (mu_made_level){.chosen = made->beaten, .beaten = made->chosen, .weights = MU_WEIGHTS_CUT};
    return mu_count_level(maker->job, animated, &made->chosen, &made->counts);
}

bool mu_make_first_level(const mu_level_maker *maker, mu_made_level *made) {
    const mu_model *source = maker->chain->source;
    *made = (mu_made_level){.chosen = source->levels[0], .weights = MU_WEIGHTS_SOURCE};
    if (!mu_count_level(maker->job, source, &made->chosen, &made->counts)) {
        return false;
    }
    mu_simplify_request request = {
        .triangle_count = made->counts.triangles, .influences = FIRST_LEVEL_INFLUENCES, .keep_morphs = true};
    return made->counts.influences <= FIRST_LEVEL_INFLUENCES ||
           (simplify(maker, &request, true, made) && choose_weights(maker, made));
}

// Seams can give a level fewer triangles and yet more vertices; then it is asked for fewer still.
static bool make_smaller(const mu_level_maker *maker, mu_simplify_request request, mu_level_counts previous,
                         mu_made_level *made) {
    for (int tries = 0; tries < SHRINK_TRIES && request.triangle_count > 0; tries++) {
        if (!simplify(maker, &request, false, made) || !choose_weights(maker, made)) {
            return false;
        }
        mu_level_counts counts = made->counts;
        if (counts.triangles == 0) {
            break;
        }
        if (counts.triangles < previous.triangles && counts.vertices < previous.vertices) {
            return true;
        }
        double share = fmin((double)previous.vertices / (double)counts.vertices, 1) * (0.98 - 0.06 * tries);
        request.triangle_count = (size_t)(share * (double)MU_MIN(counts.triangles, request.triangle_count));
    }
    *made = (mu_made_level){0};
    return true;
}

// The triangle counts between which an asked error is met.
typedef struct bracket {
    double too_few;
    double enough; // the previous level's, until `met`
    bool met;
} bracket;

// `excess` is a try's error over the asked one.
static bool is_settled(const bracket *range, double excess) {
    bool error_is_close = excess <= 1 && excess > CLOSE_ENOUGH;
    bool counts_are_close = range->met && range->too_few > CLOSE_ENOUGH * range->enough;
    return error_is_close || counts_are_close || range->too_few + 1 >= range->enough;
}

// The error falls about in proportion to the triangles.
static size_t next_count(const bracket *range, double count, double excess, bool is_last_try) {
    double next = count * fmin(fmax(excess / sqrt(CLOSE_ENOUGH), 1 / LONGEST_STRIDE), LONGEST_STRIDE);
    if (range->met && (next <= range->too_few || next >= range->enough)) {
        next = (range->too_few + range->enough) / 2;
    } else if (!range->met && is_last_try) {
        next = range->enough;
    }
    return (size_t)fmin(fmax(next, range->too_few + 1), range->enough - 1);
}

// Seeks the fewest triangles whose worst error is within `wanted`, or else the most there may be.
static bool meet_error(const mu_level_maker *maker, mu_simplify_request request, double wanted,
                       mu_level_counts previous, mu_made_level *best) {
    bracket range = {.enough = (double)previous.triangles};
    *best = (mu_made_level){0};
    request.triangle_count = previous.triangles / 2;
    for (int tries = 0; tries < ERROR_TRIES; tries++) {
        mu_made_level made;
        mu_candidate candidate = {maker->chain->animated, &made.chosen, MU_MEASURE_PEAK};
        mu_measurement error = {.all_frames_max = INFINITY};
        if (!make_smaller(maker, request, previous, &made) ||
            (made.counts.triangles > 0 && !measure_quietly(maker, &candidate, 1, &error))) {
            return false;
        }
        double count = (double)request.triangle_count;
        double excess = error.all_frames_max / wanted;
        if (excess <= 1 || !range.met) {
            *best = made;
        }
        if (excess <= 1) {
            range.enough = count;
            range.met = true;
        } else {
            range.too_few = count;
        }
        if (is_settled(&range, excess)) {
            break;
        }
        request.triangle_count = next_count(&range, count, excess, tries + 2 == ERROR_TRIES);
    }
    return true;
}

bool mu_make_level(const mu_level_maker *maker, const mu_level_spec *spec, mu_simplify_request request,
                   mu_level_counts previous, mu_made_level *made) {
    if (spec->unit == MU_SIZE_ERROR) {
        return meet_error(maker, request, spec->size / 1000, previous, made);
    }
    const mu_model *source = maker->chain->source;
    double whole =
        spec->unit == MU_SIZE_RATIO ? (double)mu_level_triangle_count(source, &source->levels[0]) : 1;
    request.triangle_count = (size_t)fmin(fmax(spec->size * whole + 1e-6, 1), (double)previous.triangles - 1);
    return make_smaller(maker, request, previous, made);
}
