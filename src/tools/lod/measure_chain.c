#include "tools/lod/chain_builder.h"

// The rest pose and the made-up poses are all that is measured, on the model that has their clip.
static bool measure_made_up(mu_chain_builder *work, uint32_t first) {
    muster_chain *chain = work->chain;
    mu_candidate candidates[MUSTER_MAX_LEVELS];
    mu_measurement results[MUSTER_MAX_LEVELS];
    for (uint32_t i = first; i < chain->level_count; i++) {
        candidates[i] = (mu_candidate){chain->animated, &work->built[i].chosen, MU_MEASURE_TRAINING,
                                       work->built[i].counted};
    }
    if (!mu_measure_quietly(work->job, &chain->arena, chain->animated,
                            &(mu_frames){.training = chain->made_up.poses}, candidates + first,
                            chain->level_count - first, results + first)) {
        return false;
    }
    for (uint32_t i = first; i < chain->level_count; i++) {
        chain->levels[i].made_up_max = results[i].training.max;
    }
    return true;
}

bool mu_measure_chain(mu_chain_builder *work) {
    muster_chain *chain = work->chain;
    mu_candidate candidates[MU_MAX_MEASURED_LEVELS];
    mu_measurement results[MU_MAX_MEASURED_LEVELS];
    uint32_t count = 0;
    uint32_t first = chain->levels[0].weights == MU_WEIGHTS_SOURCE; // such a LOD0 is the source itself
    for (uint32_t i = first; i < chain->level_count; i++) {
        const mu_built_level *built = &work->built[i];
        candidates[count++] =
            (mu_candidate){chain->animated, &built->chosen, MU_MEASURE_PEAK, built->counted};
        if (built->alternative.parts.count > 0) {
            candidates[count++] =
                (mu_candidate){chain->animated, &built->alternative, MU_MEASURE_MOTION, built->counted};
        }
    }
    mu_measurement none = {.worst_frame = chain->frames.measuring.items[0]};
    none.peak_frame = none.worst_frame;
    none.clips = MU_NEW(&chain->arena, mu_deviation, chain->source->clips.count);
    if (!mu_measure(work->job, &chain->arena, chain->source, &chain->frames, candidates, count, results)) {
        return false;
    }
    const mu_measurement *next = results;
    for (uint32_t i = 0; i < chain->level_count; i++) {
        mu_chain_level *level = &chain->levels[i];
        bool has_alternative = work->built[i].alternative.parts.count > 0;
        level->error = i < first ? none : *next++;
        mu_measurement alternative = has_alternative ? *next++ : level->error;
        level->has_cut = has_alternative || level->weights == MU_WEIGHTS_SOURCE;
        level->fitted = level->weights == MU_WEIGHTS_CUT ? alternative : level->error;
        level->cut = level->weights == MU_WEIGHTS_CUT ? level->error : alternative;
    }
    return chain->made_up.poses.count == 0 || measure_made_up(work, first);
}
