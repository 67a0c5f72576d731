#include "tools/measure/measure.h"

#include "tools/measure/error_meter.h"
#include "tools/measure/probes.h"

enum {
    BATCH = 64,     // frames between reports of progress
    PEAKS = 6,      // frames a level around which the time is refined
    REFINEMENTS = 4 // each halves the step
};

#define FIRST_STEP (1.0F / 15) // seconds
#define CONTENDER 0.8F         // a frame under this share of the worst so far is passed over

typedef struct run {
    muster_job *job;
    const mu_model *source;
    const mu_frames *frames;
    mu_gauge *gauge;
    uint32_t candidate_count;
    mu_measurement *results;
    // The rest pose, then the training, measuring and further frames.
    mu_reading *readings;
    mu_reading *training, *measuring, *further, *end;
} run;

typedef struct peak {
    mu_moment moment;
    float distance;
} peak;

static uint32_t subjects_at(const mu_candidate *candidates, uint32_t count, mu_measure_depth depth) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        bits |= (uint32_t)(candidates[i].depth >= depth) << i;
    }
    return bits;
}

static mu_reading *list_readings(mu_reading *next, mu_moments moments, uint32_t candidates, bool with_mean) {
    for (uint32_t i = 0; candidates && i < moments.count; i++) {
        *next++ = (mu_reading){.moment = moments.items[i], .candidates = candidates, .with_mean = with_mean};
    }
    return next;
}

static bool plan(run *work, mu_arena *scratch, const mu_candidate *candidates) {
    const mu_frames *frames = work->frames;
    size_t count =
        (size_t)MU_PROBE_SHARES + frames->training.count + frames->measuring.count + frames->further.count;
    work->readings = MU_NEW(scratch, mu_reading, count);
    if (!mu_job_check(work->job, scratch)) {
        return false;
    }
    uint32_t all = subjects_at(candidates, work->candidate_count, MU_MEASURE_TRAINING);
    uint32_t in_motion = subjects_at(candidates, work->candidate_count, MU_MEASURE_MOTION);
    uint32_t searched = subjects_at(candidates, work->candidate_count, MU_MEASURE_PEAK);
    for (size_t share = 0; share < MU_PROBE_SHARES; share++) {
        work->readings[share] = (mu_reading){.moment = MU_REST, .candidates = all, .with_mean = true};
    }
    work->training = work->readings + MU_PROBE_SHARES;
    work->measuring = list_readings(work->training, frames->training, all, true);
    work->further = list_readings(work->measuring, frames->measuring, in_motion, true);
    work->end = list_readings(work->further, frames->further, searched, false);
    return true;
}

static bool read_range(run *work, mu_reading *first, const mu_reading *end) {
    for (uint32_t count = 0; first < end; first += count) {
        if (!mu_progress(work->job, "measuring",
                         (float)(first - work->readings) / (float)(work->end - work->readings))) {
            return false;
        }
        count = (uint32_t)MU_MIN(end - first, BATCH);
        mu_gauge_read(work->job, work->gauge, first, count);
    }
    return true;
}

static mu_deviation sum_up(const mu_reading *first, const mu_reading *end, uint32_t candidate) {
    double sum = 0;
    float largest = 0;
    for (const mu_reading *reading = first; reading < end; reading++) {
        sum += reading->mean_square[candidate];
        largest = fmaxf(largest, reading->largest[candidate]);
    }
    return (mu_deviation){largest, first < end ? (float)sqrt(sum / (double)(end - first)) : 0};
}

// The rest pose is reported by itself, and counts here only where there is no motion.
static bool counts_as_motion(const run *work, const mu_reading *reading) {
    return reading->moment.clip != MU_NONE || work->source->clips.count == 0;
}

static peak worst_of(const run *work, const mu_reading *first, const mu_reading *end, uint32_t candidate) {
    peak worst = {MU_REST, -1};
    for (const mu_reading *reading = first; reading < end; reading++) {
        if (counts_as_motion(work, reading) && reading->largest[candidate] > worst.distance) {
            worst = (peak){reading->moment, reading->largest[candidate]};
        }
    }
    worst.distance = fmaxf(worst.distance, 0);
    return worst;
}

static void sum_up_subject(const run *work, uint32_t candidate) {
    mu_measurement *result = &work->results[candidate];
    result->rest = sum_up(work->readings, work->training, candidate);
    result->training = sum_up(work->training, work->measuring, candidate);
    result->motion = sum_up(work->measuring, work->further, candidate);
    result->worst_frame = worst_of(work, work->measuring, work->further, candidate).moment;
    size_t clip_count = work->source->clips.count;
    size_t each = clip_count ? (size_t)(work->further - work->measuring) / clip_count : 0;
    for (size_t clip = 0; clip < clip_count; clip++) {
        result->clips[clip] =
            sum_up(work->measuring + clip * each, work->measuring + (clip + 1) * each, candidate);
    }
    peak worst = worst_of(work, work->training, work->further, candidate);
    result->all_frames_max = worst.distance;
    result->peak_frame = worst.moment;
}

static bool is_near_any(const peak *peaks, size_t count, mu_moment moment) {
    for (size_t i = 0; i < count; i++) {
        if (peaks[i].moment.clip == moment.clip &&
            fabsf(peaks[i].moment.time - moment.time) < 2 * FIRST_STEP) {
            return true;
        }
    }
    return false;
}

// The worst frames, no two of them close in time. Returns how many are worth refining.
static size_t find_peaks(const run *work, uint32_t candidate, peak *peaks) {
    float bar = CONTENDER * work->results[candidate].all_frames_max;
    for (size_t count = 0; count < PEAKS; count++) {
        peak best = {MU_REST, bar};
        for (const mu_reading *reading = work->training; reading < work->end; reading++) {
            if (reading->moment.clip != MU_NONE && reading->largest[candidate] > best.distance &&
                !is_near_any(peaks, count, reading->moment)) {
                best = (peak){reading->moment, reading->largest[candidate]};
            }
        }
        if (best.moment.clip == MU_NONE) {
            return count;
        }
        peaks[count] = best;
    }
    return PEAKS;
}

// Moves each peak one step earlier or later, if the error is larger there.
static void refine_peaks(const run *work, uint32_t candidate, peak *peaks, size_t count, float step) {
    mu_reading readings[2 * PEAKS];
    for (size_t i = 0; i < 2 * count; i++) {
        mu_moment moment = peaks[i / 2].moment;
        const mu_clip *clip = &work->source->clips.items[moment.clip];
        moment.time = mu_clamp(moment.time + (i % 2 ? step : -step), 0, clip->end - clip->start);
        readings[i] = (mu_reading){.moment = moment, .candidates = 1U << candidate};
        readings[i].largest[candidate] = peaks[i / 2].distance;
    }
    mu_gauge_read(work->job, work->gauge, readings, 2 * (uint32_t)count);
    for (size_t i = 0; i < 2 * count; i++) {
        if (readings[i].largest[candidate] > peaks[i / 2].distance) {
            peaks[i / 2] = (peak){readings[i].moment, readings[i].largest[candidate]};
        }
    }
}

static void seek_peak(const run *work, uint32_t candidate) {
    peak peaks[PEAKS];
    size_t count = find_peaks(work, candidate, peaks);
    for (int round = 0; round < REFINEMENTS; round++) {
        refine_peaks(work, candidate, peaks, count, FIRST_STEP / (float)(1 << round));
    }
    mu_measurement *result = &work->results[candidate];
    for (size_t i = 0; i < count; i++) {
        if (peaks[i].distance > result->all_frames_max) {
            result->all_frames_max = peaks[i].distance;
            result->peak_frame = peaks[i].moment;
        }
    }
}

static bool check_finite(const run *work, const mu_candidate *candidate, const mu_measurement *result) {
    float sum = result->all_frames_max + result->rest.rms + result->training.rms + result->motion.rms;
    return isfinite(sum) ||
           MU_JOB_FAIL(work->job, MUSTER_ERROR_DATA,
                       "%s: its posed vertices are too far out to measure; check the scale of "
                       "its nodes and keys",
                       candidate->model->path);
}

static bool measure_all(run *work, const mu_candidate *candidates) {
    if (!read_range(work, work->readings, work->further)) {
        return false;
    }
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        sum_up_subject(work, i);
        for (mu_reading *reading = work->further; reading < work->end; reading++) {
            reading->largest[i] = CONTENDER * work->results[i].all_frames_max;
        }
    }
    bool ok = read_range(work, work->further, work->end);
    for (uint32_t i = 0; ok && i < work->candidate_count; i++) {
        if (candidates[i].depth == MU_MEASURE_PEAK) {
            seek_peak(work, i);
        }
        ok = check_finite(work, &candidates[i], &work->results[i]);
    }
    return ok;
}

bool mu_measure(muster_job *job, mu_arena *arena, const mu_model *source, const mu_frames *frames,
                const mu_candidate *candidates, uint32_t candidate_count, mu_measurement *results) {
    for (uint32_t i = 0; i < candidate_count; i++) {
        results[i] = (mu_measurement){.clips = MU_NEW(arena, mu_deviation, source->clips.count)};
    }
    if (candidate_count == 0 || arena->failed) {
        return mu_job_check(job, arena);
    }
    mu_arena scratch = mu_job_arena(job);
    run work = {.job = job,
                .source = source,
                .frames = frames,
                .candidate_count = candidate_count,
                .results = results};
    work.gauge = mu_gauge_create(job, &scratch, source, candidates, candidate_count);
    bool ok = work.gauge && plan(&work, &scratch, candidates) && measure_all(&work, candidates);
    mu_arena_clear(&scratch);
    return ok;
}

static float *vertex_distances(mu_arena *arena, const mu_stance *from, const mu_stance *to) {
    uint32_t count = from->actor->surface.vertex_count;
    float *distances = MU_NEW(arena, float, count);
    uint32_t hint = MU_NO_TRIANGLE;
    for (uint32_t vertex = 0; distances && vertex < count; vertex++) {
        distances[vertex] = mu_bvh_distance(&to->tree, from->positions[vertex], 0, &hint);
    }
    return distances;
}

bool mu_measure_vertices(muster_job *job, mu_arena *arena, const mu_model *source,
                         const mu_candidate *candidate, mu_moment moment, mu_vertex_errors *errors) {
    mu_arena scratch = mu_job_arena(job);
    mu_actor actors[2];
    mu_stance original;
    mu_stance level;
    bool ok = mu_actor_init(job, &scratch, source, source, &source->levels[0], &actors[0], &original) &&
              mu_actor_init(job, &scratch, source, candidate->model, candidate->level, &actors[1], &level);
    if (ok) {
        mu_stance_take(&original, moment, NULL);
        mu_stance_take(&level, moment, &original.pose);
        errors->source = vertex_distances(arena, &original, &level);
        errors->level = vertex_distances(arena, &level, &original);
    }
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, arena);
}
