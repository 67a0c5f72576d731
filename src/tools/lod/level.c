#include "tools/lod/level.h"

enum {
    FIRST_LEVEL_INFLUENCES = 4, // what engines skin by default
    SHRINK_TRIES = 6,           // each try of either kind simplifies again, so these bound the time
    ERROR_TRIES = 7
};

#define CLOSE_ENOUGH 0.88  // of an asked error, or between two triangle counts
#define LONGEST_STRIDE 8.0 // the factor between two tries' counts

// A retry aims a little under the previous level's vertex count, and lower each time.
#define FIRST_SHRINK 0.98
#define SHRINK_STEP 0.06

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

static bool add_parts(const mu_level_builder *builder, mu_mesh *meshes, bool is_first, mu_level *level) {
    mu_model *animated = builder->chain->animated;
    const mu_part_list *originals = &builder->chain->source->levels[0].parts;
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
    return mu_job_check(builder->job, &animated->arena);
}

static bool simplify(const mu_level_builder *builder, const mu_simplify_request *request, bool is_first,
                     mu_built_level *built) {
    mu_simplified meshes;
    *built = (mu_built_level){.weights = builder->skinned ? MU_WEIGHTS_FITTED : MU_WEIGHTS_SOURCE};
    return mu_simplify(builder->job, builder->simplifier, request, &builder->chain->arena, &meshes) &&
           add_parts(builder, meshes.fitted, is_first, &built->chosen) &&
           (!builder->skinned || add_parts(builder, meshes.cut, is_first, &built->alternative)) &&
           mu_count_level(builder->job, builder->chain->animated, &built->chosen, &built->counts);
}

// Reports no progress, since the level's own stretch of it has been spent.
static bool measure_quietly(const mu_level_builder *builder, const mu_candidate *candidates, uint32_t count,
                            mu_measurement *results) {
    muster_job *job = builder->job;
    muster_chain *chain = builder->chain;
    muster_job_options options = job->options;
    job->options.progress = NULL;
    bool ok = mu_measure(job, &chain->arena, chain->source, &chain->frames, candidates, count, results);
    job->options = options;
    return ok;
}

static bool choose_weights(const mu_level_builder *builder, mu_built_level *built) {
    if (built->weights == MU_WEIGHTS_SOURCE || built->counts.triangles == 0) {
        return true;
    }
    const mu_model *animated = builder->chain->animated;
    const mu_candidate candidates[2] = {{animated, &built->chosen, MU_MEASURE_TRAINING},
                                        {animated, &built->alternative, MU_MEASURE_TRAINING}};
    mu_measurement errors[2];
    if (!measure_quietly(builder, candidates, 2, errors)) {
        return false;
    }
    if (errors[0].training.rms < errors[1].training.rms) {
        return true;
    }
    *built = (mu_built_level){
        .chosen = built->alternative, .alternative = built->chosen, .weights = MU_WEIGHTS_CUT};
    return mu_count_level(builder->job, animated, &built->chosen, &built->counts);
}

bool mu_build_first_level(const mu_level_builder *builder, mu_built_level *built) {
    const mu_model *source = builder->chain->source;
    *built = (mu_built_level){.chosen = source->levels[0], .weights = MU_WEIGHTS_SOURCE};
    if (!mu_count_level(builder->job, source, &built->chosen, &built->counts)) {
        return false;
    }
    mu_simplify_request request = {
        .triangle_count = built->counts.triangles, .influences = FIRST_LEVEL_INFLUENCES, .keep_morphs = true};
    return built->counts.influences <= FIRST_LEVEL_INFLUENCES ||
           (simplify(builder, &request, true, built) && choose_weights(builder, built));
}

// Seams can give a level fewer triangles and yet more vertices; then it is asked for fewer still.
static bool build_smaller(const mu_level_builder *builder, mu_simplify_request request,
                          mu_level_counts previous, mu_built_level *built) {
    for (int tries = 0; tries < SHRINK_TRIES && request.triangle_count > 0; tries++) {
        if (!simplify(builder, &request, false, built) || !choose_weights(builder, built)) {
            return false;
        }
        mu_level_counts counts = built->counts;
        if (counts.triangles == 0) {
            break;
        }
        if (counts.triangles < previous.triangles && counts.vertices < previous.vertices) {
            return true;
        }
        double ratio = fmin((double)previous.vertices / (double)counts.vertices, 1) *
                       (FIRST_SHRINK - SHRINK_STEP * tries);
        request.triangle_count = (size_t)(ratio * (double)MU_MIN(counts.triangles, request.triangle_count));
    }
    *built = (mu_built_level){0};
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
static bool meet_error(const mu_level_builder *builder, mu_simplify_request request, double wanted,
                       mu_level_counts previous, mu_built_level *best) {
    bracket range = {.enough = (double)previous.triangles};
    *best = (mu_built_level){0};
    request.triangle_count = previous.triangles / 2;
    for (int tries = 0; tries < ERROR_TRIES; tries++) {
        mu_built_level built;
        mu_candidate candidate = {builder->chain->animated, &built.chosen, MU_MEASURE_PEAK};
        mu_measurement error = {.all_frames_max = INFINITY};
        if (!build_smaller(builder, request, previous, &built) ||
            (built.counts.triangles > 0 && !measure_quietly(builder, &candidate, 1, &error))) {
            return false;
        }
        double count = (double)request.triangle_count;
        double excess = error.all_frames_max / wanted;
        if (excess <= 1 || !range.met) {
            *best = built;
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

bool mu_build_level(const mu_level_builder *builder, const mu_level_spec *spec, mu_simplify_request request,
                    mu_level_counts previous, mu_built_level *built) {
    if (spec->unit == MU_SIZE_ERROR) {
        return meet_error(builder, request, spec->size / 1000, previous, built);
    }
    const mu_model *source = builder->chain->source;
    double whole =
        spec->unit == MU_SIZE_RATIO ? (double)mu_level_triangle_count(source, &source->levels[0]) : 1;
    request.triangle_count = (size_t)fmin(fmax(spec->size * whole + 1e-6, 1), (double)previous.triangles - 1);
    return build_smaller(builder, request, previous, built);
}
