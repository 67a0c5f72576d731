#include "tools/measure/measure.h"

#include "base/assert.h"
#include "tools/measure/error_meter.h"
#include "tools/measure/probes.h"

enum {
    BATCH = 64,     // frames between reports of progress
    PEAKS = 6,      // frames per level around which the time is refined
    REFINEMENTS = 4 // each halves the step
};

#define FIRST_STEP (1.0F / 15) // seconds
#define PEAK_THRESHOLD 0.8F    // a frame under this fraction of the worst so far is passed over

typedef struct measuring_run {
    muster_job *job;
    const mu_model *source;
    const mu_frames *frames;
    mu_error_meter *meter;
    uint32_t candidate_count;
    mu_measurement *results;
    // The rest pose, then the training, measuring and further frames.
    mu_frame_errors *errors;
    mu_frame_errors *training, *measuring, *further, *end; // into `errors`
} measuring_run;

typedef struct peak {
    mu_moment moment;
    float distance;
} peak;

static uint32_t candidates_at(const mu_candidate *candidates, uint32_t count, mu_measure_depth depth) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        bits |= (uint32_t)(candidates[i].depth >= depth) << i;
    }
    return bits;
}

static mu_frame_errors *list_frames(mu_frame_errors *next, mu_moments moments, uint32_t candidates,
                                    bool with_mean) {
    for (uint32_t i = 0; candidates && i < moments.count; i++) {
        *next++ =
            (mu_frame_errors){.moment = moments.items[i], .candidates = candidates, .with_mean = with_mean};
    }
    return next;
}

static bool list_all_frames(measuring_run *work, mu_arena *scratch, const mu_candidate *candidates) {
    const mu_frames *frames = work->frames;
    size_t count =
        (size_t)MU_PROBE_SUBSETS + frames->training.count + frames->measuring.count + frames->further.count;
    work->errors = MU_NEW(scratch, mu_frame_errors, count);
    if (!mu_job_check(work->job, scratch)) {
        return false;
    }
    uint32_t all = candidates_at(candidates, work->candidate_count, MU_MEASURE_TRAINING);
    uint32_t in_motion = candidates_at(candidates, work->candidate_count, MU_MEASURE_MOTION);
    uint32_t searched = candidates_at(candidates, work->candidate_count, MU_MEASURE_PEAK);
    for (size_t subset = 0; subset < MU_PROBE_SUBSETS; subset++) {
        work->errors[subset] = (mu_frame_errors){.moment = MU_REST, .candidates = all, .with_mean = true};
    }
    work->training = work->errors + MU_PROBE_SUBSETS;
    work->measuring = list_frames(work->training, frames->training, all, true);
    work->further = list_frames(work->measuring, frames->measuring, in_motion, true);
    work->end = list_frames(work->further, frames->further, searched, false);
    return true;
}

static bool measure_range(measuring_run *work, mu_frame_errors *first, const mu_frame_errors *end) {
    for (uint32_t count = 0; first < end; first += count) {
        if (!mu_progress(work->job, "measuring",
                         (float)(first - work->errors) / (float)(work->end - work->errors))) {
            return false;
        }
        count = (uint32_t)MU_MIN(end - first, BATCH);
        mu_error_meter_run(work->job, work->meter, first, count);
    }
    return true;
}

static mu_deviation summarise(const mu_frame_errors *first, const mu_frame_errors *end, uint32_t candidate) {
    double sum = 0;
    float largest = 0;
    for (const mu_frame_errors *frame = first; frame < end; frame++) {
        sum += frame->mean_square[candidate];
        largest = fmaxf(largest, frame->largest[candidate]);
    }
    return (mu_deviation){largest, first < end ? (float)sqrt(sum / (double)(end - first)) : 0};
}

// The rest pose is reported by itself, and counts here only where there is no motion.
static bool counts_as_motion(const measuring_run *work, const mu_frame_errors *frame) {
    return frame->moment.clip != MU_NONE || work->source->clips.count == 0;
}

static peak worst_of(const measuring_run *work, const mu_frame_errors *first, const mu_frame_errors *end,
                     uint32_t candidate) {
    peak worst = {MU_REST, -1};
    for (const mu_frame_errors *frame = first; frame < end; frame++) {
        if (counts_as_motion(work, frame) && frame->largest[candidate] > worst.distance) {
            worst = (peak){frame->moment, frame->largest[candidate]};
        }
    }
    worst.distance = fmaxf(worst.distance, 0);
    return worst;
}

static void summarise_candidate(const measuring_run *work, uint32_t candidate) {
    mu_measurement *result = &work->results[candidate];
    result->rest = summarise(work->errors, work->training, candidate);
    result->training = summarise(work->training, work->measuring, candidate);
    result->motion = summarise(work->measuring, work->further, candidate);
    result->worst_frame = worst_of(work, work->measuring, work->further, candidate).moment;
    size_t clip_count = work->source->clips.count;
    MU_ASSERT(clip_count == 0 || (size_t)(work->further - work->measuring) % clip_count == 0);
    size_t per_clip = clip_count ? (size_t)(work->further - work->measuring) / clip_count : 0;
    for (size_t clip = 0; clip < clip_count; clip++) {
        result->clips[clip] =
            summarise(work->measuring + clip * per_clip, work->measuring + (clip + 1) * per_clip, candidate);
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
static size_t find_peaks(const measuring_run *work, uint32_t candidate, peak *peaks) {
    float threshold = PEAK_THRESHOLD * work->results[candidate].all_frames_max;
    for (size_t count = 0; count < PEAKS; count++) {
        peak best = {MU_REST, threshold};
        for (const mu_frame_errors *frame = work->training; frame < work->end; frame++) {
            if (frame->moment.clip != MU_NONE && frame->largest[candidate] > best.distance &&
                !is_near_any(peaks, count, frame->moment)) {
                best = (peak){frame->moment, frame->largest[candidate]};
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
static void refine_peaks(const measuring_run *work, uint32_t candidate, peak *peaks, size_t count,
                         float step) {
    mu_frame_errors errors[2 * PEAKS];
    for (size_t i = 0; i < 2 * count; i++) {
        mu_moment moment = peaks[i / 2].moment;
        const mu_clip *clip = &work->source->clips.items[moment.clip];
        moment.time = mu_clamp(moment.time + (i % 2 ? step : -step), 0, clip->end - clip->start);
        errors[i] = (mu_frame_errors){.moment = moment, .candidates = 1U << candidate};
        errors[i].largest[candidate] = peaks[i / 2].distance;
    }
    mu_error_meter_run(work->job, work->meter, errors, 2 * (uint32_t)count);
    for (size_t i = 0; i < 2 * count; i++) {
        if (errors[i].largest[candidate] > peaks[i / 2].distance) {
            peaks[i / 2] = (peak){errors[i].moment, errors[i].largest[candidate]};
        }
    }
}

static void seek_peak(const measuring_run *work, uint32_t candidate) {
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

static bool check_finite(const measuring_run *work, const mu_candidate *candidate,
                         const mu_measurement *result) {
    float sum = result->all_frames_max + result->rest.rms + result->training.rms + result->motion.rms;
    return isfinite(sum) ||
           MU_JOB_FAIL(work->job, MUSTER_ERROR_DATA,
                       "%s: its posed vertices are too far out to measure; check the scale of "
                       "its nodes and keys",
                       candidate->model->path);
}

static bool measure_all(measuring_run *work, const mu_candidate *candidates) {
    if (!measure_range(work, work->errors, work->further)) {
        return false;
    }
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        summarise_candidate(work, i);
        for (mu_frame_errors *frame = work->further; frame < work->end; frame++) {
            frame->largest[i] = PEAK_THRESHOLD * work->results[i].all_frames_max;
        }
    }
    bool ok = measure_range(work, work->further, work->end);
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
    measuring_run work = {.job = job,
                          .source = source,
                          .frames = frames,
                          .candidate_count = candidate_count,
                          .results = results};
    work.meter = mu_error_meter_create(job, &scratch, source, candidates, candidate_count);
    bool ok = work.meter && list_all_frames(&work, &scratch, candidates) && measure_all(&work, candidates);
    mu_arena_clear(&scratch);
    return ok;
}

bool mu_measure_quietly(muster_job *job, mu_arena *arena, const mu_model *source, const mu_frames *frames,
                        const mu_candidate *candidates, uint32_t candidate_count, mu_measurement *results) {
    muster_job_options options = job->options;
    job->options.progress = NULL;
    bool ok = mu_measure(job, arena, source, frames, candidates, candidate_count, results);
    job->options = options;
    return ok;
}
