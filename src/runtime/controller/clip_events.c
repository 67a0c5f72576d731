#include "runtime/controller/clip_events.h"

#include <stdlib.h>

// A run through one clip.
typedef struct clip_run {
    const mu_marker *markers;
    uint32_t marker_count;
    uint32_t clip;
    bool backwards;
    double length;    // in passes
    double done;      // of that, before the present pass
    float weights[2]; // at its two ends
    mu_event_sink sink;
} clip_run;

// `along` is how far into the present pass it falls.
static void emit(const clip_run *run, muster_event_type type, uint32_t value, double along) {
    float share = run->length > 0 ? mu_clamp((float)((run->done + along) / run->length), 0, 1) : 1;
    mu_animation_event event = {type, value, run->sink.layer, run->clip,
                                run->weights[0] + share * (run->weights[1] - run->weights[0])};
    run->sink.listener->on_event(run->sink.listener->context, &event);
}

// A pass leaves `to` out, so that two steps never share a marker, unless it ends the clip.
static void emit_pass(clip_run *run, double from, double to, bool ends_clip) {
    for (uint32_t i = 0; i < run->marker_count; i++) {
        const mu_marker *marker = &run->markers[run->backwards ? run->marker_count - 1 - i : i];
        bool passed = run->backwards ? marker->phase <= from && (marker->phase > to || ends_clip)
                                     : marker->phase >= from && (marker->phase < to || ends_clip);
        if (passed) {
            emit(run, MUSTER_EVENT_CLIP, marker->event, fabs(marker->phase - from));
        }
    }
    run->done += fabs(to - from);
}

void mu_emit_clip_events(const mu_controller *controller, const mu_motion *motion, mu_phase_range range,
                         const float weights[2], mu_event_sink sink) {
    uint32_t strongest = 0;
    for (uint32_t i = 1; i < motion->count; i++) {
        strongest = motion->weights[i] > motion->weights[strongest] ? i : strongest;
    }
    const mu_timeline *clip = &controller->clips[motion->clips[strongest]];
    range = mu_motion_clip_range(motion, strongest, range);
    bool backwards = motion->speed < 0;
    double end = backwards ? 0 : 1;
    bool finishes = !motion->loops && range.to == end;
    if (clip->marker_count == 0 && range.wraps == 0 && !finishes) {
        return;
    }
    float share = motion->weights[strongest];
    clip_run run = {&controller->markers[clip->first_marker],
                    clip->marker_count,
                    motion->clips[strongest],
                    backwards,
                    fabs(range.to + range.wraps - range.from),
                    0,
                    {weights[0] * share, weights[1] * share},
                    sink};
    for (int32_t i = 0; i < abs(range.wraps) && (i == 0 || *sink.repeats_left > 0); i++) {
        *sink.repeats_left -= i > 0 ? (int32_t)MU_MIN(clip->marker_count, UINT16_MAX) + 1 : 0;
        emit_pass(&run, range.from, end, true);
        emit(&run, MUSTER_EVENT_LOOPED, run.clip, 0);
        range.from = 1 - end;
    }
    run.done = run.length - fabs(range.to - range.from);
    emit_pass(&run, range.from, range.to, finishes);
    if (finishes) {
        emit(&run, MUSTER_EVENT_FINISHED, run.clip, 0);
    }
}
