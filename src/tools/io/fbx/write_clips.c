// Clips as takes of linear curves. Importers differ in how they read FBX's other keys, and between
// two keys Euler angles take another path than a quaternion does. So rotations and cubic channels get
// a key on every frame, and a step becomes a very short ramp.
#include "tools/io/fbx/curve.h"
#include "tools/io/fbx/euler.h"
#include "tools/io/fbx/writer.h"
#include "tools/support/names.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

#define NEAR_A_FRAME 0.01       // of a frame
#define MOST_FRAMES_IN_SPAN 128 // a span turns by half a circle at most, so more would add nothing
#define FREE_PADDING 2048       // nodes in takes that do not move them; about 6 MB
#define PADDING_FACTOR 4        // or this many for each that a take moves
#define RATE_LEAD 1.1           // over an earlier rate, so that a few odd keys do not double the rate

enum {
    TARGET_COUNT = MU_MORPH_WEIGHTS + 1
};

typedef const mu_channel *node_channels[TARGET_COUNT];

typedef struct key {
    float time; // on the channels' clock, where a key of theirs must be hit exactly; first, for sorting
    int64_t ticks;
} key;

typedef struct take_writer {
    mu_fbx_writer *writer;
    mu_arena arena; // cleared after each node
    const mu_clip *clip;
    int64_t layer;
    MU_LIST(key) keys;
    int64_t *ticks;
} take_writer;

static bool is_on_frame(double seconds, double rate) {
    return fabs(remainder(seconds * rate, 1)) < NEAR_A_FRAME;
}

mu_fbx_frame_rate mu_fbx_find_frame_rate(const mu_model *model) {
    static const mu_fbx_frame_rate rates[] = {{30, 6}, {24, 11}, {25, 10}, {60, 3},
                                              {50, 4}, {48, 5},  {120, 1}};
    double hits[MU_COUNT(rates)] = {0};
    for (size_t c = 0; c < model->clips.count; c++) {
        const mu_clip *clip = &model->clips.items[c];
        for (uint32_t i = 0; i < clip->channel_count; i++) {
            for (uint32_t k = 0; k < clip->channels[i].key_count; k++) {
                for (size_t r = 0; r < MU_COUNT(rates); r++) {
                    hits[r] += is_on_frame((double)clip->channels[i].times[k] - clip->start, rates[r].frames);
                }
            }
        }
    }
    size_t best = 0;
    for (size_t r = 1; r < MU_COUNT(rates); r++) {
        best = hits[r] > RATE_LEAD * hits[best] ? r : best;
    }
    return rates[best];
}

int64_t mu_fbx_ticks(const mu_fbx_writer *writer, double seconds) {
    double rate = writer->frame_rate.frames;
    bool rounds = fabs(remainder(seconds * rate, 1)) < NEAR_A_FRAME / 10;
    return llround((rounds ? round(seconds * rate) / rate : seconds) * MU_FBX_TICKS_PER_SECOND);
}

static void add_key(take_writer *take, float time) {
    if (time >= take->clip->start) {
        key added = {time, mu_fbx_ticks(take->writer, (double)time - take->clip->start)};
        MU_LIST_PUSH(&take->arena, &take->keys, added);
    }
}

static bool same_as_next(const mu_channel *channel, uint32_t index) {
    const float *value = channel->values + (size_t)index * channel->width;
    return channel->interpolation != MU_CUBIC &&
           memcmp(value, value + channel->width, channel->width * sizeof *value) == 0;
}

static void add_span_keys(take_writer *take, const mu_channel *channel, uint32_t index) {
    double rate = take->writer->frame_rate.frames;
    double from = (double)channel->times[index] - take->clip->start;
    double to = (double)channel->times[index + 1] - take->clip->start;
    add_key(take, channel->times[index]);
    add_key(take, channel->times[index + 1]);
    if (channel->interpolation == MU_STEP) {
        add_key(take, (float)(channel->times[index + 1] - fmin(MU_FBX_JUMP_SECONDS, (to - from) / 2)));
    } else if (channel->interpolation == MU_CUBIC || channel->target == MU_ROTATION) {
        int64_t first = (int64_t)ceil(from * rate + NEAR_A_FRAME);
        int64_t stride = MU_MAX((int64_t)ceil((to - from) * rate / MOST_FRAMES_IN_SPAN), 1);
        for (int64_t frame = first; (double)frame < to * rate - NEAR_A_FRAME; frame += stride) {
            add_key(take, (float)((double)frame / rate + take->clip->start));
        }
    }
}

// One list of times for all the channels. Of times that round to one tick, the last stays.
static bool choose_keys(take_writer *take, const mu_channel *const *channels, size_t channel_count) {
    add_key(take, take->clip->start);
    add_key(take, take->clip->end);
    for (size_t c = 0; c < channel_count; c++) {
        for (uint32_t i = 0; channels[c] && i + 1 < channels[c]->key_count; i++) {
            if (!same_as_next(channels[c], i)) {
                add_span_keys(take, channels[c], i);
            }
        }
    }
    take->ticks = MU_NEW(&take->arena, int64_t, take->keys.count);
    if (take->arena.failed) {
        return false;
    }
    key *keys = take->keys.items;
    qsort(keys, take->keys.count, sizeof *keys, mu_compare_floats);
    size_t kept = 0;
    for (size_t i = 0; i < take->keys.count; i++) {
        if (i + 1 == take->keys.count || keys[i + 1].ticks != keys[i].ticks) {
            take->ticks[kept] = keys[i].ticks;
            keys[kept++] = keys[i];
        }
    }
    take->keys.count = kept;
    return true;
}

static int64_t write_curve(take_writer *take, const float *values) {
    static const int32_t flags = MU_FBX_KEY_LINEAR;
    static const uint32_t plain_tangents[4] = {0, 0, 3333 << 16 | 3333, 0};
    mu_fbx_emitter *emit = &take->writer->emit;
    size_t count = take->keys.count;
    bool constant = count > 2 && memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
    const int64_t ends[2] = {take->ticks[0], take->ticks[count - 1]};
    int32_t written = constant ? 2 : (int32_t)count;
    int64_t id = mu_fbx_open_object(take->writer, MU_FBX_CURVE, "", "AnimCurve", "");
    mu_fbx_double_record(emit, "Default", values[0]);
    mu_fbx_int_record(emit, "KeyVer", 4008);
    mu_fbx_array_record(emit, "KeyTime", 'l', constant ? ends : take->ticks, (size_t)written);
    mu_fbx_array_record(emit, "KeyValueFloat", 'f', values, (size_t)written);
    mu_fbx_array_record(emit, "KeyAttrFlags", 'i', &flags, 1);
    mu_fbx_array_record(emit, "KeyAttrDataFloat", 'f', plain_tangents, 4);
    mu_fbx_array_record(emit, "KeyAttrRefCount", 'i', &written, 1);
    mu_fbx_close(emit);
    return id;
}

typedef struct animated_property {
    const char *name;
    const char *node_name;
    size_t width;
    const char *components[3];
} animated_property;

static const animated_property properties[TARGET_COUNT] = {
    {"Lcl Translation", "T", 3, {"d|X", "d|Y", "d|Z"}},
    {"Lcl Rotation", "R", 3, {"d|X", "d|Y", "d|Z"}},
    {"Lcl Scaling", "S", 3, {"d|X", "d|Y", "d|Z"}},
    {"DeformPercent", "DeformPercent", 1, {"d|DeformPercent"}},
};

// `values` has all the keys of one component, then of the next.
static void write_property(take_writer *take, int64_t owner, mu_target target, const float *values) {
    mu_fbx_writer *writer = take->writer;
    const animated_property *property = &properties[target];
    int64_t node = mu_fbx_open_object(writer, MU_FBX_CURVE_NODE, property->node_name, "AnimCurveNode", "");
    mu_fbx_open(&writer->emit, "Properties70");
    for (size_t i = 0; i < property->width; i++) {
        mu_fbx_number_property(&writer->emit, property->components[i], MU_FBX_ANIMATABLE,
                               values[i * take->keys.count]);
    }
    mu_fbx_close(&writer->emit);
    mu_fbx_close(&writer->emit);
    mu_fbx_connect(writer, node, take->layer, NULL);
    mu_fbx_connect(writer, node, owner, property->name);
    for (size_t i = 0; i < property->width; i++) {
        mu_fbx_connect(writer, write_curve(take, values + i * take->keys.count), node,
                       property->components[i]);
    }
}

// `vector` comes in as the key before.
static void sample_vector(const mu_channel *channel, mu_target target, const mu_transform *rest, float time,
                          double vector[3]) {
    float value[4] = {0};
    if (channel) {
        mu_channel_sample(channel, time, value);
    }
    if (target == MU_ROTATION) {
        mu_fbx_to_euler(channel ? (mu_quat){value[0], value[1], value[2], value[3]} : rest->rotation, 0,
                        vector);
        return;
    }
    mu_vec3 at_rest = target == MU_SCALE ? rest->scale : rest->translation;
    mu_fbx_store_vec3(vector, channel ? mu_v3(value[0], value[1], value[2]) : at_rest,
                      target == MU_SCALE ? 1 : MU_FBX_UNITS_PER_METRE);
}

static void write_node_curves(take_writer *take, const mu_fbx_out_node *fbx_node,
                              const node_channels channels) {
    if (!choose_keys(take, channels, MU_MORPH_WEIGHTS)) {
        return;
    }
    size_t count = take->keys.count;
    float *values = MU_NEW(&take->arena, float, 3 * count);
    for (mu_target target = MU_TRANSLATION; values && target <= MU_SCALE; target++) {
        double vector[3] = {0, 0, 0};
        sample_vector(NULL, target, &fbx_node->rest, 0, vector);
        for (size_t k = 0; k < count; k++) {
            sample_vector(channels[target], target, &fbx_node->rest, take->keys.items[k].time, vector);
            for (size_t axis = 0; axis < 3; axis++) {
                values[axis * count + k] = (float)vector[axis];
            }
        }
        write_property(take, fbx_node->id, target, values);
    }
}

static void write_morph_curves(take_writer *take, const mu_fbx_out_mesh *mesh, const mu_channel *channel) {
    uint32_t morph_count = take->writer->model->meshes.items[mesh->part.mesh].morph_count;
    uint32_t width = channel ? channel->width : 0;
    if (!choose_keys(take, &channel, 1)) {
        return;
    }
    size_t count = take->keys.count;
    float *samples = MU_NEW(&take->arena, float, count *width);
    float *values = MU_NEW(&take->arena, float, count);
    for (size_t k = 0; samples && channel && k < count; k++) {
        mu_channel_sample(channel, take->keys.items[k].time, samples + k * width);
    }
    for (uint32_t morph = 0; samples && values && morph < morph_count; morph++) {
        float at_rest = mu_pose_morph_weight(&take->writer->rest, &mesh->part, morph);
        for (size_t k = 0; k < count; k++) {
            values[k] = 100 * (morph < width ? samples[k * width + morph] : at_rest);
        }
        write_property(take, mesh->morph_ids[morph], MU_MORPH_WEIGHTS, values);
    }
}

static void clear_keys(take_writer *take) {
    take->writer->arena.failed |= take->arena.failed;
    mu_arena_clear(&take->arena);
    memset(&take->keys, 0, sizeof take->keys);
}

static int64_t write_stack(mu_fbx_writer *writer, const mu_clip *clip, const char *name) {
    mu_fbx_emitter *emit = &writer->emit;
    double length = (double)mu_fbx_ticks(writer, (double)clip->end - clip->start);
    int64_t stack = mu_fbx_open_object(writer, MU_FBX_STACK, name, "AnimStack", "");
    mu_fbx_open(emit, "Properties70");
    mu_fbx_number_property(emit, "LocalStart", MU_FBX_TIME, 0);
    mu_fbx_number_property(emit, "LocalStop", MU_FBX_TIME, length);
    mu_fbx_number_property(emit, "ReferenceStart", MU_FBX_TIME, 0);
    mu_fbx_number_property(emit, "ReferenceStop", MU_FBX_TIME, length);
    mu_fbx_close(emit);
    mu_fbx_close(emit);
    int64_t layer = mu_fbx_open_object(writer, MU_FBX_LAYER, name, "AnimLayer", "");
    mu_fbx_close_list(emit);
    mu_fbx_connect(writer, layer, stack, NULL);
    return layer;
}

static void index_channels(const mu_clip *clip, node_channels *channels) {
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        channels[clip->channels[i].node][clip->channels[i].target] = &clip->channels[i];
    }
}

static bool moves(const node_channels channels) {
    return channels[MU_TRANSLATION] || channels[MU_ROTATION] || channels[MU_SCALE];
}

// What any clip moves is keyed in every take, or Blender leaves it as the take before did. That is given up
// where it would make most of the file.
static bool can_key_all(const mu_model *model, node_channels *anywhere) {
    size_t animated = 0;
    size_t channel_count = 0;
    for (size_t node = 0; node < model->nodes.count; node++) {
        animated += moves(anywhere[node]) + (anywhere[node][MU_MORPH_WEIGHTS] != NULL);
    }
    for (size_t i = 0; i < model->clips.count; i++) {
        channel_count += model->clips.items[i].channel_count;
    }
    return animated * model->clips.count <= FREE_PADDING + PADDING_FACTOR * channel_count;
}

// `keyed` says what the take keys, and may be `channels`.
static void write_take(mu_fbx_writer *writer, size_t index, node_channels *keyed, node_channels *channels) {
    const mu_model *model = writer->model;
    const mu_clip *clip = &model->clips.items[index];
    take_writer take = {writer, mu_job_arena(writer->job), clip,
                        .layer = write_stack(writer, clip, writer->take_names[index])};
    memset(channels, 0, model->nodes.count * sizeof *channels);
    index_channels(clip, channels);
    for (size_t node = 0; node < model->nodes.count; node++) {
        if (moves(keyed[node]) && writer->fbx_nodes.items[node].role != MU_FBX_LEFT_OUT) {
            write_node_curves(&take, &writer->fbx_nodes.items[node], channels[node]);
            clear_keys(&take);
        }
    }
    for (size_t i = 0; i < writer->meshes.count; i++) {
        const mu_fbx_out_mesh *mesh = &writer->meshes.items[i];
        if (mesh->morph_ids && keyed[mesh->part.node][MU_MORPH_WEIGHTS]) {
            write_morph_curves(&take, mesh, channels[mesh->part.node][MU_MORPH_WEIGHTS]);
            clear_keys(&take);
        }
    }
}

// Takes are told apart by name alone.
static const char *take_name(mu_fbx_writer *writer, size_t index) {
    const mu_clip *clips = writer->model->clips.items;
    bool usable =
        clips[index].name[0] && mu_names_find(MU_NAMES("clip", clips, index), clips[index].name) == index;
    const char *stem = clips[index].name[0] ? clips[index].name : "clip";
    return usable ? stem : mu_arena_format(&writer->arena, "%s_%zu", stem, index);
}

void mu_fbx_write_clips(mu_fbx_writer *writer) {
    const mu_model *model = writer->model;
    node_channels *anywhere = MU_NEW(&writer->arena, node_channels, model->nodes.count);
    node_channels *channels = MU_NEW(&writer->arena, node_channels, model->nodes.count);
    writer->take_names = MU_NEW(&writer->arena, const char *, model->clips.count);
    for (size_t i = 0; i < model->clips.count && !writer->arena.failed; i++) {
        index_channels(&model->clips.items[i], anywhere);
        writer->take_names[i] = take_name(writer, i);
    }
    bool keys_all = !writer->arena.failed && can_key_all(model, anywhere);
    for (size_t i = 0; i < model->clips.count && !writer->arena.failed; i++) {
        write_take(writer, i, keys_all ? anywhere : channels, channels);
    }
}
