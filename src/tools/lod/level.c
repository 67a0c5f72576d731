#include "tools/lod/level.h"

#include "tools/lod/base_mesh.h"
#include "tools/lod/finishing.h"
#include "tools/lod/skinning_choice.h"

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

// A level that is not sized in pixels looks right about where its RMS error is this many.
#define RMS_PIXELS 0.25F
#define SMALLEST_BAKED 16 // pixels
#define LARGEST_BAKED 512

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

static bool measure_quietly(mu_reference *reference, const mu_candidate *candidates, uint32_t count,
                            mu_measurement *results) {
    muster_chain *chain = reference->chain;
    return mu_measure_quietly(reference->job, &chain->arena, chain->source, &chain->frames, candidates, count,
                              results);
}

// A round that wins in training can lose elsewhere. So a later winner takes over only if neither its worst
// error in motion nor that over all frames is larger, and more rounds are never worse. NULL on failure.
static const mu_simplified *choose_round(mu_reference *reference, const mu_base_mesh *base,
                                         const bool *counted, const mu_simplified *last) {
    const mu_simplified *winners[MU_MAX_ROUNDS + 1];
    uint32_t count = 0;
    for (const mu_simplified *winner = last; winner; winner = winner->earlier) {
        winners[count++] = winner;
    }
    const mu_simplified *best = last;
    mu_measurement least = {.motion.max = INFINITY, .all_frames_max = INFINITY};
    for (uint32_t i = count > 1 ? count : 0; i-- > 0;) {
        mu_level level;
        mu_measurement error;
        if (!mu_base_add_level(reference, base, winners[i]->fitted, &level) ||
            !measure_quietly(reference,
                             &(mu_candidate){reference->chain->animated, &level, MU_MEASURE_PEAK, counted}, 1,
                             &error)) {
            return NULL;
        }
        if (error.motion.max <= least.motion.max && error.all_frames_max <= least.all_frames_max) {
            least = error;
            best = winners[i];
        }
    }
    return best;
}

static bool simplify(mu_reference *reference, const mu_simplify_request *request, bool is_first,
                     mu_built_level *built, float *rms) {
    muster_chain *chain = reference->chain;
    const mu_base_mesh *base = mu_find_base(reference, built->kind, 0, LARGEST_BAKED);
    mu_simplified last;
    bool ok = base && mu_simplify(reference->job, base->simplifier, request, &chain->arena, &last);
    const mu_simplified *chosen = ok ? choose_round(reference, base, built->counted, &last) : NULL;
    if (!chosen) {
        return false;
    }
    mu_simplified meshes = *chosen;
    for (size_t i = 0; is_first && i < base->level.parts.count; i++) {
        const mu_mesh *source = &chain->source->meshes.items[base->level.parts.items[i].mesh];
        restore_other_primitives(&chain->arena, source, &meshes.fitted[i]);
        restore_other_primitives(&chain->arena, source, &meshes.cut[i]);
    }
    bool is_skinned = mu_level_influence_count(chain->animated, &base->level) > 0;
    built->weights = is_skinned ? MU_WEIGHTS_FITTED : MU_WEIGHTS_SOURCE;
    built->alternative = (mu_level){0};
    *rms = meshes.rms;
    return mu_job_check(reference->job, &chain->arena) &&
           mu_base_add_level(reference, base, meshes.fitted, &built->chosen) &&
           (!is_skinned || built->kind == MU_BASE_MERGED ||
            mu_base_add_level(reference, base, meshes.cut, &built->alternative));
}

static bool choose_weights(mu_reference *reference, mu_built_level *built) {
    const mu_model *animated = reference->chain->animated;
    const mu_candidate candidates[2] = {{animated, &built->chosen, MU_MEASURE_TRAINING, built->counted},
                                        {animated, &built->alternative, MU_MEASURE_TRAINING, built->counted}};
    mu_measurement errors[2];
    if (built->alternative.parts.count == 0 || !measure_quietly(reference, candidates, 2, errors)) {
        return built->alternative.parts.count == 0;
    }
    if (errors[0].training.rms >= errors[1].training.rms) {
        mu_level fitted = built->chosen;
        built->chosen = built->alternative;
        built->alternative = fitted;
        built->weights = MU_WEIGHTS_CUT;
    }
    return true;
}

// Fitting to pictures costs millimetres, so it is for a chain that switches by them.
static bool bake_merged(mu_reference *reference, float rms, const mu_built_level *built) {
    mu_arena scratch = mu_job_arena(reference->job);
    mu_finishing finishing = {built->kind,
                              mu_clamp(RMS_PIXELS / MU_MAX(rms, MU_TINY), SMALLEST_BAKED, LARGEST_BAKED),
                              .fits = reference->chain->switch_by == MUSTER_SWITCH_BY_PICTURE};
    bool ok = mu_finish_level(reference, &scratch, &built->chosen, &finishing) &&
              mu_complete_level(reference, &finishing);
    mu_arena_clear(&scratch);
    return ok;
}

// `built` brings its kind and what is counted.
static bool make_level(mu_reference *reference, const mu_simplify_request *request, bool is_first,
                       mu_built_level *built) {
    float rms;
    return simplify(reference, request, is_first, built, &rms) && choose_weights(reference, built) &&
           (built->kind != MU_BASE_MERGED || built->chosen.parts.count == 0 ||
            bake_merged(reference, rms, built)) &&
           mu_count_level(reference->job, reference->chain->animated, &built->chosen, &built->counts);
}

bool mu_build_first_level(mu_reference *reference, mu_built_level *built) {
    const mu_model *source = reference->chain->source;
    *built = (mu_built_level){.chosen = source->levels[0], .weights = MU_WEIGHTS_SOURCE};
    if (!mu_count_level(reference->job, source, &built->chosen, &built->counts)) {
        return false;
    }
    mu_simplify_request request = {
        .triangle_count = built->counts.triangles, .influences = FIRST_LEVEL_INFLUENCES, .keep_morphs = true};
    return built->counts.influences <= FIRST_LEVEL_INFLUENCES || make_level(reference, &request, true, built);
}

// Seams can give a level fewer triangles and yet more vertices; then it is asked for fewer still.
static bool build_smaller(mu_reference *reference, mu_simplify_request request, mu_level_counts previous,
                          mu_built_level *built) {
    for (int tries = 0; tries < SHRINK_TRIES && request.triangle_count > 0; tries++) {
        if (!make_level(reference, &request, false, built)) {
            return false;
        }
        mu_level_counts counts = built->counts;
        if (counts.triangles == 0 ||
            (counts.triangles > request.triangle_count && counts.triangles >= previous.triangles)) {
            break; // locked vertices can hold it above its count
        }
        bool saves_draws = built->kind == MU_BASE_MERGED && previous.draws > 1;
        if (counts.triangles < previous.triangles && (counts.vertices < previous.vertices || saves_draws)) {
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
static bool meet_error(mu_reference *reference, mu_simplify_request request, double wanted,
                       mu_level_counts previous, mu_built_level *best) {
    bracket range = {.enough = (double)previous.triangles};
    const mu_built_level empty = *best;
    request.triangle_count = previous.triangles / 2;
    for (int tries = 0; tries < ERROR_TRIES; tries++) {
        mu_built_level built = empty;
        mu_candidate candidate = {reference->chain->animated, &built.chosen, MU_MEASURE_PEAK, empty.counted};
        mu_measurement error = {.all_frames_max = INFINITY};
        if (!build_smaller(reference, request, previous, &built) ||
            (built.counts.triangles > 0 && !measure_quietly(reference, &candidate, 1, &error))) {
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

bool mu_build_level(mu_reference *reference, const mu_level_spec *spec, mu_simplify_request request,
                    mu_level_counts previous, mu_built_level *built) {
    built->kind = spec->merges ? MU_BASE_MERGED : spec->drops_hidden ? MU_BASE_SEEN : MU_BASE_WHOLE;
    if (!mu_choose_skinning(reference, spec, spec->merges, &request)) {
        return false;
    }
    built->dropped_nodes = request.dropped_nodes;
    request.rebuilds = spec->drops_hidden;
    request.lists_winners = true;
    if (spec->unit == MU_SIZE_ERROR) {
        return meet_error(reference, request, spec->size / 1000, previous, built);
    }
    const mu_model *source = reference->chain->source;
    double whole =
        spec->unit == MU_SIZE_RATIO ? (double)mu_level_triangle_count(source, &source->levels[0]) : 1;
    request.triangle_count = (size_t)fmin(fmax(spec->size * whole + 1e-6, 1), (double)previous.triangles - 1);
    return build_smaller(reference, request, previous, built);
}
