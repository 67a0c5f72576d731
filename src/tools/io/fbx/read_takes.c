// Sampling takes. FBX animates Euler angles and pivots one number at a time, which no quaternion key
// can hold, so a node is sampled at each of its keys and on every frame between keys that are further apart.
#include "base/assert.h"
#include "tools/io/fbx/layers.h"
#include "tools/io/fbx/take.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

#define SAME_TIME_SECONDS 5e-5 // far below MU_FBX_JUMP_SECONDS, so that the two sides of a step stay apart
#define SPARSE_FRAMES 1.6  // keys further apart have a frame between them, even if they lie off the frames
#define KEY_CLEARANCE 0.25 // in frames; a sample nearer to a key adds nothing
// So that a stray key costs little, a gap of more frames than this is sampled about once a degree.
#define LONG_GAP_FRAMES 256
#define LEAST_SAMPLES_IN_GAP 64
#define SCALE_ROUNDING 1e-6F

typedef struct sampler {
    mu_fbx_reader *reader;
    mu_arena arena; // cleared after each take, like all below
    mu_fbx_take *take;
    mu_fbx_layers layers;
    size_t *scale_tracks; // by FBX node: one more than its track, if that moves its scale from rest
    double start, length;
    MU_LIST(double) times; // of the track in the making
    double largest_change; // between two keys of its curves; infinite if one goes on in cycles
} sampler;

static bool find_range(sampler *work, const mu_fbx_object *stack) {
    mu_fbx_reader *reader = work->reader;
    double start = mu_fbx_property_number(stack, "LocalStart", 0) / reader->ticks_per_second;
    double stop = mu_fbx_property_number(stack, "LocalStop", 0) / reader->ticks_per_second;
    work->start = stop > start ? start : work->layers.first_key;
    work->length = (stop > start ? stop : work->layers.last_key) - work->start;
    return work->length <= MU_FBX_LONGEST_TAKE_SECONDS ||
           MU_JOB_FAIL(reader->job, MUSTER_ERROR_LIMIT,
                       "%s: take '%s' is longer than %d seconds; export a shorter range", reader->model->path,
                       stack->name, MU_FBX_LONGEST_TAKE_SECONDS);
}

static void add_time(sampler *work, double time) {
    if (time > SAME_TIME_SECONDS && time < work->length - SAME_TIME_SECONDS) {
        MU_LIST_PUSH(&work->arena, &work->times, time);
    }
}

static void add_key_times(sampler *work, const mu_fbx_curve *curve) {
    if (mu_fbx_curve_repeats(curve, false) || mu_fbx_curve_repeats(curve, true)) {
        work->largest_change = INFINITY;
    }
    for (size_t i = 0; i < curve->key_count; i++) {
        const mu_fbx_key *key = &curve->keys[i];
        add_time(work, key->time - work->start);
        work->largest_change = fmax(work->largest_change, i > 0 ? fabs(key->value - key[-1].value) : 0);
        if (i + 1 < curve->key_count && (key->flags & MU_FBX_KEY_CONSTANT) && key[1].value != key->value) {
            bool early = key->flags & MU_FBX_KEY_HOLDS_NEXT;
            double edge = early ? key->time + MU_FBX_JUMP_SECONDS : key[1].time - MU_FBX_JUMP_SECONDS;
            add_time(work, edge - work->start);
        }
    }
}

static void add_object_times(sampler *work, const mu_fbx_object *object) {
    for (const mu_fbx_property_curves *each = mu_fbx_curves_of(&work->layers, object); each;
         each = each->next) {
        const mu_fbx_property_curves *weight = mu_fbx_curves_of(&work->layers, each->layer->object);
        for (size_t axis = 0; axis < 3; axis++) {
            add_key_times(work, &each->curves[axis]);
        }
        if (weight) {
            add_key_times(work, weight->curves);
        }
    }
}

// Writes the gathered times, with frames in their gaps, unless `out` is NULL. Returns their number.
static size_t spread_times(const sampler *work, double *out) {
    size_t count = 0;
    double from = 0;
    for (size_t i = 0; i < work->times.count; i++) {
        double to = work->times.items[i];
        double next = i + 1 < work->times.count ? work->times.items[i + 1] : INFINITY;
        if (next - to < SAME_TIME_SECONDS || (float)next == (float)to) {
            continue;
        }
        double rate = work->reader->frame_rate;
        bool sparse = (to - from) * rate > SPARSE_FRAMES;
        double frames = (to - from) * rate;
        double stride =
            frames > LONG_GAP_FRAMES ? ceil(frames / fmax(work->largest_change, LEAST_SAMPLES_IN_GAP)) : 1;
        stride = fmax(stride, 1);
        for (double frame = ceil(from * rate + KEY_CLEARANCE); sparse && frame < to * rate - KEY_CLEARANCE;
             frame += stride, count++) {
            if (out) {
                out[count] = frame / rate;
            }
        }
        if (out) {
            out[count] = to;
        }
        count++;
        from = to;
    }
    return count;
}

// Adds a track at the gathered times, and gives it `size` bytes for each in `*samples`.
static mu_fbx_track *add_track(sampler *work, int32_t fbx_node, size_t size, void **samples) {
    mu_fbx_reader *reader = work->reader;
    if (!MU_LIST_PUSH(&work->arena, &work->times, 0) ||
        !MU_LIST_PUSH(&work->arena, &work->times, work->length) || !mu_job_check(reader->job, &work->arena)) {
        mu_fail_memory(&reader->job->error);
        return NULL;
    }
    qsort(work->times.items, work->times.count, sizeof(double), mu_compare_doubles);
    mu_fbx_track track = {.fbx_node = fbx_node, .count = spread_times(work, NULL)};
    if (!mu_fbx_spend(&reader->document, track.count,
                      size * MU_MAX(work->layers.layer_count, 1) + sizeof(double))) {
        return NULL;
    }
    track.times = MU_NEW(&reader->arena, double, track.count);
    *samples = mu_arena_allocate(&reader->arena, track.count, size);
    if (!track.times || !*samples || !MU_LIST_PUSH(&reader->arena, &work->take->tracks, track)) {
        mu_fail_memory(&reader->job->error);
        return NULL;
    }
    spread_times(work, track.times);
    work->times.count = 0;
    work->largest_change = 0;
    return &work->take->tracks.items[work->take->tracks.count - 1];
}

static void evaluate(const sampler *work, const mu_fbx_object *object, double time, uint32_t order,
                     mu_fbx_vectors *vectors) {
    const double nudge = 1e-11; // past a key, whichever way the sum below rounds
    mu_fbx_evaluate_layers(&work->layers, object, work->start + time + nudge, order, vectors);
}

static const mu_fbx_track *scale_track(const sampler *work, int32_t fbx_node) {
    size_t number = fbx_node == MU_NONE ? 0 : work->scale_tracks[fbx_node];
    return number ? &work->take->tracks.items[number - 1] : NULL;
}

static mu_vec3 scale_at(const sampler *work, int32_t fbx_node, double time) {
    const mu_fbx_track *track = scale_track(work, fbx_node);
    if (!track) {
        return fbx_node == MU_NONE ? mu_v3(1, 1, 1) : work->reader->fbx_nodes[fbx_node].rest.local.scale;
    }
    size_t low = 0;
    size_t high = track->count - 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(track->times[middle] <= time ? &low : &high) = middle;
    }
    double fraction = high > low ? (time - track->times[low]) / (track->times[high] - track->times[low]) : 0;
    return mu_lerp(track->poses[low].local.scale, track->poses[high].local.scale, (float)fraction);
}

static bool sample_poses(sampler *work, const mu_fbx_node *fbx_node, mu_fbx_track *track) {
    for (const mu_fbx_property_curves *each = mu_fbx_curves_of(&work->layers, fbx_node->object); each;
         each = each->next) {
        if (each->vector <= MU_FBX_SCALING) {
            track->keyed[each->vector] = true;
        }
    }
    for (size_t i = 0; i < track->count; i++) {
        double time = track->times[i];
        mu_fbx_vectors vectors = fbx_node->vectors;
        evaluate(work, fbx_node->object, time, fbx_node->rotation_order, &vectors);
        if (!mu_fbx_evaluate_node(work->reader, fbx_node, &vectors, scale_at(work, fbx_node->parent, time),
                                  scale_at(work, fbx_node->scale_source, time), &track->poses[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < track->count; i++) {
        if (mu_distance(track->poses[i].local.scale, fbx_node->rest.local.scale) > SCALE_ROUNDING) {
            work->scale_tracks[track->fbx_node] = work->take->tracks.count;
        }
    }
    return true;
}

static bool sample_node(sampler *work, int32_t index) {
    const mu_fbx_node *fbx_node = &work->reader->fbx_nodes[index];
    const mu_fbx_track *inherited[] = {fbx_node->plain ? NULL : scale_track(work, fbx_node->parent),
                                       scale_track(work, fbx_node->scale_source)};
    if (!mu_fbx_curves_of(&work->layers, fbx_node->object) && !inherited[0] && !inherited[1]) {
        return true;
    }
    add_object_times(work, fbx_node->object);
    for (size_t i = 0; i < MU_COUNT(inherited); i++) {
        for (size_t key = 0; inherited[i] && key < inherited[i]->count; key++) {
            add_time(work, inherited[i]->times[key]);
        }
    }
    void *samples;
    mu_fbx_track *track = add_track(work, index, sizeof(mu_fbx_node_pose), &samples);
    if (!track) {
        return false;
    }
    track->poses = samples;
    return sample_poses(work, fbx_node, track);
}

static bool sample_morphs(sampler *work, int32_t index) {
    const mu_fbx_node *fbx_node = &work->reader->fbx_nodes[index];
    size_t width = fbx_node->morphs.count;
    bool animated = false;
    for (size_t m = 0; m < width; m++) {
        animated |= mu_fbx_curves_of(&work->layers, fbx_node->morphs.items[m].channel) != NULL;
        add_object_times(work, fbx_node->morphs.items[m].channel);
    }
    void *samples;
    mu_fbx_track *track = animated ? add_track(work, index, width * sizeof(float), &samples) : NULL;
    if (!track) {
        return !animated;
    }
    track->weights = samples;
    for (size_t m = 0; m < width; m++) {
        const mu_fbx_morph *morph = &fbx_node->morphs.items[m];
        mu_fbx_vectors percent = {0};
        for (size_t i = 0; i < track->count; i++) {
            percent.of[0][0] = morph->at_rest;
            evaluate(work, morph->channel, track->times[i], 0, &percent);
            track->weights[i * width + m] = mu_fbx_morph_weight(morph, percent.of[0][0]);
            if (!isfinite(track->weights[i * width + m])) {
                return MU_FBX_DAMAGED(&work->reader->document, morph->channel->record->offset,
                                      "the weight of '%s' is NaN or infinite", morph->channel->name);
            }
        }
    }
    return true;
}

static bool sample_take(sampler *work, const mu_fbx_object *stack) {
    mu_fbx_reader *reader = work->reader;
    if (!mu_fbx_spend(&reader->document, reader->scene.object_count, 1)) { // for the time that it takes
        return false;
    }
    work->take = MU_NEW(&reader->arena, mu_fbx_take, 1);
    work->scale_tracks = MU_NEW(&work->arena, size_t, reader->fbx_node_count);
    if (!work->take || !work->scale_tracks) {
        return mu_fail_memory(&reader->job->error);
    }
    work->take->name = stack->name;
    if (!mu_fbx_read_layers(reader, &work->arena, stack, &work->layers)) {
        return false;
    }
    if (work->layers.first_key > work->layers.last_key) {
        mu_arena *kept = &reader->model->arena; // exporters leave takes with no keys behind
        MU_LIST_PUSH(kept, &reader->model->empty_clips, mu_arena_string(kept, stack->name));
        return mu_job_check(reader->job, kept);
    }
    bool done = find_range(work, stack);
    for (size_t i = 0; done && i < reader->fbx_node_count; i++) {
        done = sample_node(work, reader->order[i]) && sample_morphs(work, reader->order[i]);
    }
    if (done && work->take->tracks.count > 0) {
        MU_LIST_PUSH(&reader->arena, &reader->takes, work->take);
    }
    return done && mu_job_check(reader->job, &reader->arena);
}

bool mu_fbx_sample_takes(mu_fbx_reader *reader) {
    MU_ASSERT(reader->order); // the nodes have been read
    bool done = true;
    for (size_t i = 0; done && i < reader->scene.object_count; i++) {
        const mu_fbx_object *stack = &reader->scene.objects[i];
        if (mu_fbx_object_is(stack, "AnimationStack", NULL)) {
            sampler work = {.reader = reader, .arena = mu_job_arena(reader->job)};
            done = sample_take(&work, stack);
            mu_arena_clear(&work.arena);
        }
    }
    return done;
}
