#include "tools/io/fbx/curve.h"

#include "base/math.h"

#include <string.h>

enum {
    IN,
    OUT
};

#define PLAIN_WEIGHT (1.0F / 3)

// Runs of keys share their flags and four numbers.
typedef struct key_runs {
    mu_fbx_array flags;
    mu_fbx_array numbers;
    mu_fbx_array lengths;
} key_runs;

static double chord_slope(const mu_fbx_key *from, const mu_fbx_key *to) {
    return to->time > from->time ? (to->value - from->value) / (to->time - from->time) : 0;
}

// MotionBuilder's bias, in percent, leans a slope toward one chord, and past 500 steepens it too.
static double lean(double slope, double chord, double bias) {
    double excess = fmax(fabs(bias) / 100 - 5, 0);
    double direction = fabs(chord - slope) > 1e-5 ? chord - slope : bias;
    return slope + (chord - slope) * fabs(bias) / 100 + copysign(40 * excess * excess, direction);
}

// The slope that FBX gives an automatic key, which stores a bias in its place.
static double automatic_slope(const mu_fbx_key *before, const mu_fbx_key *key, const mu_fbx_key *after,
                              double bias) {
    double arriving = chord_slope(before, key);
    double leaving = chord_slope(key, after);
    double slope = chord_slope(before, after);
    bool beside_equal = (before != key && arriving == 0) || (after != key && leaving == 0);
    if ((key->flags & MU_FBX_KEY_FLAT_IF_EQUAL) && beside_equal) {
        return 0;
    }
    if (!(key->flags & MU_FBX_KEY_TIME_INDEPENDENT) && before->time < key->time && key->time < after->time) {
        double fraction = (key->time - before->time) / (after->time - before->time);
        slope = (slope + arriving + (leaving - arriving) * fraction) / 2;
        slope = lean(slope, bias > 0 ? leaving : arriving, bias);
    } else if (!(key->flags & MU_FBX_KEY_TIME_INDEPENDENT)) {
        slope = lean(slope, slope, bias);
    }
    if (key->flags & MU_FBX_KEY_NO_OVERSHOOT) {
        double steepest = fmin(fabs(arriving) / key->weights[IN], fabs(leaving) / key->weights[OUT]);
        slope = arriving * leaving > 0 ? copysign(fmin(fabs(slope), steepest), slope) : 0;
    }
    return slope;
}

// Kochanek and Bartels' tension, continuity and bias.
static void set_tcb_slopes(const mu_fbx_key *before, mu_fbx_key *key, const mu_fbx_key *after,
                           const double numbers[3]) {
    double fraction = (1 - numbers[0]) * (before == key || after == key ? 1 : 0.5);
    double continuity = numbers[1];
    double arriving = chord_slope(before, key) * (1 + numbers[2]) * fraction;
    double leaving = chord_slope(key, after) * (1 - numbers[2]) * fraction;
    key->slopes[IN] = (float)(arriving * (1 - continuity) + leaving * (1 + continuity));
    key->slopes[OUT] = (float)(arriving * (1 + continuity) + leaving * (1 - continuity));
}

// The third number is no float: it packs two weights, in ten-thousandths.
static void set_weights(mu_fbx_key *key, mu_fbx_key *after, double number) {
    float packed = (float)number;
    uint32_t bits;
    memcpy(&bits, &packed, sizeof bits);
    if (key->flags & MU_FBX_KEY_WEIGHTED_OUT) {
        key->weights[OUT] = mu_clamp((float)(bits & 0xffff) / 10000, 1e-4F, 1);
    }
    if ((key->flags & MU_FBX_KEY_WEIGHTED_NEXT_IN) && after != key) {
        after->weights[IN] = mu_clamp((float)(bits >> 16) / 10000, 1e-4F, 1);
    }
}

static void shape_key(mu_fbx_curve *curve, size_t index, const double numbers[4]) {
    mu_fbx_key *key = &curve->keys[index];
    const mu_fbx_key *before = index > 0 ? key - 1 : key;
    mu_fbx_key *after = index + 1 < curve->key_count ? key + 1 : key;
    float next_slope = 0;
    if (key->flags & MU_FBX_KEY_CUBIC) {
        set_weights(key, after, numbers[2]);
        next_slope = (float)numbers[1];
        if (key->flags & MU_FBX_KEY_TCB) {
            set_tcb_slopes(before, key, after, numbers);
            next_slope = 0;
        } else if (key->flags & MU_FBX_KEY_USER_SLOPES) {
            key->slopes[OUT] = (float)numbers[0];
        } else {
            key->slopes[IN] = (float)automatic_slope(before, key, after, -key->slopes[IN]);
            key->slopes[OUT] = (float)automatic_slope(before, key, after, numbers[0]);
        }
    } else if (!(key->flags & MU_FBX_KEY_CONSTANT)) {
        key->slopes[OUT] = next_slope = (float)chord_slope(key, after);
    }
    if (after != key) {
        after->slopes[IN] = next_slope;
    }
}

static uint32_t to_bits(double number) {
    return fabs(number) <= UINT32_MAX ? (uint32_t)(int64_t)number : 0;
}

static bool read_runs(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *record,
                      key_runs *runs) {
    if (!mu_fbx_read_array(document, arena, record, "KeyAttrFlags", &runs->flags) ||
        !mu_fbx_read_any_array(document, arena, record, "KeyAttrDataFloat", &runs->numbers) ||
        !mu_fbx_read_array(document, arena, record, "KeyAttrRefCount", &runs->lengths)) {
        return false;
    }
    if (runs->flags.count != runs->lengths.count || runs->numbers.count != 4 * runs->lengths.count) {
        return MU_FBX_DAMAGED(document, record->offset, "a curve's key attributes differ in number");
    }
    if (!document->binary && document->version >= 7200) { // these write each float's bits as an integer
        for (size_t i = 0; i < runs->numbers.count; i++) {
            uint32_t bits = to_bits(runs->numbers.items[i]);
            float number;
            memcpy(&number, &bits, sizeof number);
            runs->numbers.items[i] = number;
        }
    }
    return true;
}

// Keys that no run covers stay linear.
static void shape_keys(mu_fbx_curve *curve, const key_runs *runs) {
    size_t key = 0;
    for (size_t run = 0; run < runs->lengths.count; run++) {
        for (uint32_t left = to_bits(runs->lengths.items[run]); left > 0 && key < curve->key_count; left--) {
            curve->keys[key].flags = to_bits(runs->flags.items[run]);
            shape_key(curve, key++, &runs->numbers.items[4 * run]);
        }
    }
}

static void read_beyond(const mu_fbx_record *record, mu_fbx_curve *curve) {
    static const char *const names[] = {"Pre-Extrapolation", "Post-Extrapolation"};
    for (size_t side = 0; side < 2; side++) {
        const mu_fbx_record *beyond = mu_fbx_child(record, names[side]);
        int64_t repeats = mu_fbx_integer(mu_fbx_child(beyond, "Repetition"), 0);
        curve->beyond[side] = (char)mu_fbx_integer(mu_fbx_child(beyond, "Type"), 0);
        curve->repeats[side] = repeats < 0 ? INFINITY : (double)repeats;
    }
}

bool mu_fbx_curve_read(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *record,
                       double ticks_per_second, mu_fbx_curve *curve) {
    mu_fbx_array ticks;
    mu_fbx_array values;
    key_runs runs;
    if (!mu_fbx_read_array(document, arena, record, "KeyTime", &ticks) ||
        !mu_fbx_read_array(document, arena, record, "KeyValueFloat", &values) ||
        !read_runs(document, arena, record, &runs)) {
        return false;
    }
    if (ticks.count != values.count) {
        return MU_FBX_DAMAGED(document, record->offset, "a curve has %zu times and %zu values", ticks.count,
                              values.count);
    }
    *curve = (mu_fbx_curve){.keys = MU_NEW(arena, mu_fbx_key, ticks.count), .key_count = ticks.count};
    if (!mu_job_check(document->job, arena)) {
        return false;
    }
    for (size_t i = 0; i < ticks.count; i++) {
        if (i > 0 && ticks.items[i] < ticks.items[i - 1]) {
            return MU_FBX_DAMAGED(document, record->offset, "a curve's key %zu goes back in time", i);
        }
        curve->keys[i] = (mu_fbx_key){.time = ticks.items[i] / ticks_per_second,
                                      .value = values.items[i],
                                      .weights = {PLAIN_WEIGHT, PLAIN_WEIGHT}};
    }
    shape_keys(curve, &runs);
    read_beyond(record, curve);
    return true;
}

static double bezier(double start, double first, double second, double end, double t) {
    double rest = 1 - t;
    return rest * rest * (rest * start + 3 * t * first) + t * t * (3 * rest * second + t * end);
}

// Weighted handles make time a Bezier curve too. It never descends, so bisection inverts it.
static double parameter_at(double fraction, float weight_out, float weight_in) {
    if (weight_out == PLAIN_WEIGHT && weight_in == PLAIN_WEIGHT) {
        return fraction;
    }
    double low = 0;
    double high = 1;
    for (int step = 0; step < 30; step++) {
        double middle = (low + high) / 2;
        if (bezier(0, weight_out, 1 - weight_in, 1, middle) < fraction) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

static double sample_span(const mu_fbx_key *from, const mu_fbx_key *to, double time) {
    double seconds = to->time - from->time;
    double fraction = (time - from->time) / seconds;
    if (from->flags & MU_FBX_KEY_CONSTANT) {
        return (from->flags & MU_FBX_KEY_HOLDS_NEXT) && fraction > 0 ? to->value : from->value;
    }
    if (!(from->flags & MU_FBX_KEY_CUBIC)) {
        return from->value + (to->value - from->value) * fraction;
    }
    double first = from->value + from->slopes[OUT] * (from->weights[OUT] * seconds);
    double second = to->value - to->slopes[IN] * (to->weights[IN] * seconds);
    return bezier(from->value, first, second, to->value,
                  parameter_at(fraction, from->weights[OUT], to->weights[IN]));
}

static double sample_within(const mu_fbx_curve *curve, double time) {
    size_t low = 0;
    size_t high = curve->key_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (curve->keys[middle].time <= time) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const mu_fbx_key *key = &curve->keys[low];
    return high < curve->key_count && time >= key->time ? sample_span(key, key + 1, time) : key->value;
}

double mu_fbx_curve_sample(const mu_fbx_curve *curve, double time) {
    const mu_fbx_key *first = curve->keys;
    const mu_fbx_key *last = first + curve->key_count - 1;
    double period = last->time - first->time;
    if ((time >= first->time && time <= last->time) || period <= 0) {
        return sample_within(curve, time);
    }
    bool after = time > last->time;
    char beyond = curve->beyond[after];
    const mu_fbx_key *edge = after ? last : first;
    if (beyond == 'K') {
        return edge->value + edge->slopes[after ? IN : OUT] * (time - edge->time);
    }
    if (!mu_fbx_curve_repeats(curve, after)) {
        return edge->value;
    }
    double turns = fmin(fabs(time - edge->time) / period, curve->repeats[after]);
    double whole = ceil(turns);
    double fraction = after ? 1 - (whole - turns) : whole - turns;
    if (beyond == 'M' && fmod(whole, 2) == 1) {
        fraction = 1 - fraction;
    }
    double gain = beyond == 'A' ? (last->value - first->value) * (after ? whole : -whole) : 0;
    return sample_within(curve, first->time + fraction * period) + gain;
}
