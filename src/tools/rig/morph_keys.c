#include "tools/rig/morph_keys.h"

#include "tools/rig/bone_map.h"
#include "tools/rig/morph_match.h"
#include "tools/support/names.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define STEP_SECONDS 1e-3F
#define CURVE_PIECES 8

// One morph channel of the source's clip.
typedef struct track {
    const mu_channel *channel;
    const mu_mesh *mesh;
    bool *used; // per morph: whether some mesh of the target has it
} track;

typedef MU_LIST(track) track_list;
typedef MU_LIST(float) time_list;

static const mu_mesh *mesh_on(const mu_model *model, int32_t node) {
    const mu_part_list *parts = &model->levels[0].parts;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].node == node) {
            return &model->meshes.items[parts->items[i].mesh];
        }
    }
    return NULL;
}

static const float *rest_weights(const mu_mesh *mesh, const mu_part *part) {
    return part->morph_weights ? part->morph_weights : mesh->morph_weights;
}

// Where one of the target's morphs takes its keys from.
typedef struct origin {
    bool is_settled;
    const mu_channel *channel; // NULL if it stays at rest
    uint32_t column;
} origin;

static void copy_keys(mu_channel *channel, const origin *origins, const float *rest, mu_arena *arena) {
    size_t count = mu_channel_value_count(channel);
    channel->times = MU_COPY(arena, float, channel->times, channel->key_count);
    channel->values = MU_NEW(arena, float, count * channel->width);
    for (size_t i = 0; channel->values && i < count * channel->width; i++) {
        size_t row = i / channel->width;
        const origin *from = &origins[i % channel->width];
        bool is_tangent = channel->interpolation == MU_CUBIC && row % 3 != 1;
        channel->values[i] = from->channel ? from->channel->values[row * from->channel->width + from->column]
                             : is_tangent  ? 0
                                           : rest[i % channel->width];
    }
}

static bool have_same_keys(const mu_channel *a, const mu_channel *b) {
    return a->interpolation == b->interpolation && a->key_count == b->key_count &&
           memcmp(a->times, b->times, a->key_count * sizeof *a->times) == 0;
}

// A linear channel follows a step by a key just before it, and a curve by several between its own.
static void add_times(mu_arena *scratch, const mu_channel *channel, time_list *times) {
    for (uint32_t key = 0; key < channel->key_count; key++) {
        float time = channel->times[key];
        float gap = key > 0 ? time - channel->times[key - 1] : 0;
        (void)MU_LIST_PUSH(scratch, times, time);
        if (channel->interpolation == MU_STEP) {
            (void)MU_LIST_PUSH(scratch, times, time - MU_MIN(STEP_SECONDS, gap / 2));
        }
        for (int piece = 1; channel->interpolation == MU_CUBIC && piece < CURVE_PIECES; piece++) {
            (void)MU_LIST_PUSH(scratch, times, time - gap * (float)piece / CURVE_PIECES);
        }
    }
}

// For morphs that come from channels with different keys.
static void sample_keys(mu_channel *channel, const origin *origins, const float *rest, track_list tracks,
                        mu_arena *scratch, mu_arena *arena) {
    time_list times = {0};
    uint32_t widest = 0;
    for (size_t i = 0; i < tracks.count; i++) {
        add_times(scratch, tracks.items[i].channel, &times);
        widest = MU_MAX(widest, tracks.items[i].channel->width);
    }
    float *row = MU_NEW(scratch, float, widest);
    if (scratch->failed || times.count == 0) {
        return;
    }
    qsort(times.items, times.count, sizeof *times.items, mu_compare_floats);
    channel->interpolation = MU_LINEAR;
    channel->key_count = 1;
    for (size_t i = 1; i < times.count; i++) {
        if (times.items[i] > times.items[channel->key_count - 1]) {
            times.items[channel->key_count++] = times.items[i];
        }
    }
    channel->times = MU_COPY(arena, float, times.items, channel->key_count);
    channel->values = MU_NEW(arena, float, (size_t)channel->key_count * channel->width);
    for (size_t i = 0; channel->values && i < (size_t)channel->key_count * channel->width; i++) {
        const origin *from = &origins[i % channel->width];
        if (from->channel) {
            mu_channel_sample(from->channel, times.items[i / channel->width], row);
        }
        channel->values[i] = from->channel ? row[from->column] : rest[i % channel->width];
    }
}

// `channel` is NULL for a mesh that has no keys.
static void settle(origin *origins, const mu_mesh *from, const int32_t *matches, const mu_channel *channel) {
    for (uint32_t morph = 0; matches && morph < from->morph_count; morph++) {
        if (matches[morph] != MU_NONE && !origins[matches[morph]].is_settled) {
            origins[matches[morph]] = (origin){true, channel, morph};
        }
    }
}

// The mesh's own match comes first, even if it is still while another moves. What that lacks comes from the
// other meshes, those that share most morphs first: one file's face may be another's head, eyes and teeth.
static origin *find_origins(const mu_rig_match *match, track_list tracks, const mu_part *part,
                            mu_arena *scratch) {
    const mu_model *model = match->target.model;
    const mu_mesh *mesh = &model->meshes.items[part->mesh];
    int32_t own_source = match->sources[part->node];
    const mu_mesh *own_mesh = own_source == MU_NONE ? NULL : mesh_on(match->source.model, own_source);
    origin *origins = MU_NEW(scratch, origin, mesh->morph_count);
    const int32_t **matches = MU_NEW(scratch, const int32_t *, tracks.count);
    mu_keyed_index *order = MU_NEW(scratch, mu_keyed_index, tracks.count);
    const mu_channel *own_channel = NULL;
    for (uint32_t i = 0; !scratch->failed && i < tracks.count; i++) {
        const track *each = &tracks.items[i];
        bool is_own = each->channel->node == own_source;
        own_channel = is_own ? each->channel : own_channel;
        matches[i] = mu_match_morphs(scratch, each->mesh, mesh, model->bone_map, is_own);
        order[i].index = i;
        for (uint32_t morph = 0; matches[i] && morph < each->mesh->morph_count; morph++) {
            order[i].key -= matches[i][morph] != MU_NONE;
            each->used[morph] |= matches[i][morph] != MU_NONE;
        }
    }
    if (scratch->failed) {
        return NULL;
    }
    if (own_mesh) {
        settle(origins, own_mesh, mu_match_morphs(scratch, own_mesh, mesh, model->bone_map, true),
               own_channel);
    }
    qsort(order, tracks.count, sizeof *order, mu_compare_keyed_indices);
    for (size_t i = 0; i < tracks.count; i++) {
        const track *each = &tracks.items[order[i].index];
        settle(origins, each->mesh, matches[order[i].index], each->channel);
    }
    return origins;
}

static void carry_to_part(const mu_rig_match *match, track_list tracks, const mu_part *part,
                          mu_arena *scratch, mu_arena *arena, mu_channel_list *channels) {
    const mu_mesh *mesh = &match->target.model->meshes.items[part->mesh];
    const origin *origins = find_origins(match, tracks, part, scratch);
    const mu_channel *first = NULL;
    bool same_keys = true;
    for (uint32_t morph = 0; origins && morph < mesh->morph_count; morph++) {
        first = first ? first : origins[morph].channel;
        same_keys &= !origins[morph].channel || have_same_keys(first, origins[morph].channel);
    }
    if (!first) {
        return;
    }
    const float *rest = rest_weights(mesh, part);
    mu_channel channel = *first;
    channel.node = part->node;
    channel.width = mesh->morph_count;
    channel.passthrough = mu_arena_string(arena, channel.passthrough);
    if (same_keys) {
        copy_keys(&channel, origins, rest, arena);
    } else {
        sample_keys(&channel, origins, rest, tracks, scratch, arena);
    }
    (void)MU_LIST_PUSH(arena, channels, channel);
}

bool mu_reorder_morph_keys(mu_arena *arena, const mu_model *source, const mu_channel *channel,
                           const mu_model *model, const mu_part *part, mu_channel *reordered) {
    const mu_mesh *from = mesh_on(source, channel->node);
    const mu_mesh *mesh = &model->meshes.items[part->mesh];
    *reordered = (mu_channel){0};
    if (!from || from->morph_count != channel->width) {
        return true;
    }
    const int32_t *matches = mu_match_morphs(arena, mesh, from, source->bone_map, true);
    origin *origins = MU_NEW(arena, origin, mesh->morph_count);
    bool differs = false;
    for (uint32_t morph = 0; !arena->failed && morph < mesh->morph_count; morph++) {
        if (matches[morph] != MU_NONE) {
            origins[morph] = (origin){true, channel, (uint32_t)matches[morph]};
            differs |= origins[morph].column != morph;
        }
    }
    if (differs) {
        *reordered = *channel;
        reordered->width = mesh->morph_count;
        copy_keys(reordered, origins, rest_weights(mesh, part), arena);
    }
    return !arena->failed;
}

static bool is_lost(const track *own, uint32_t morph, const mu_bone_map *map) {
    bool moves = false;
    for (uint32_t key = 0; key < own->channel->key_count; key++) {
        moves |= mu_channel_key(own->channel, key)[morph] != own->mesh->morph_weights[morph];
    }
    bool is_mapped = map && mu_names_find(MU_NAMES("morph", map->morphs.items, map->morphs.count),
                                          own->mesh->morph_names[morph]) < map->morphs.count;
    return moves && !own->used[morph] && !is_mapped;
}

bool mu_carry_morph_keys(muster_job *job, const mu_rig_match *match, const mu_clip *clip, mu_arena *arena,
                         mu_channel_list *channels, const char **lost) {
    mu_arena scratch = mu_job_arena(job);
    track_list tracks = {0};
    for (const mu_channel *channel = clip->channels; channel < clip->channels + clip->channel_count;
         channel++) {
        const mu_mesh *mesh =
            channel->target == MU_MORPH_WEIGHTS ? mesh_on(match->source.model, channel->node) : NULL;
        if (mesh && mesh->morph_count == channel->width) {
            (void)MU_LIST_PUSH(&scratch, &tracks,
                               (track){channel, mesh, MU_NEW(&scratch, bool, channel->width)});
        }
    }
    const mu_model *model = match->target.model;
    const mu_part_list *parts = &model->levels[0].parts;
    for (size_t i = 0; tracks.count > 0 && !scratch.failed && i < parts->count; i++) {
        const mu_mesh *mesh = &model->meshes.items[parts->items[i].mesh];
        if (mesh->morph_count > 0 && mesh_on(model, parts->items[i].node) == mesh) {
            carry_to_part(match, tracks, &parts->items[i], &scratch, arena, channels);
        }
    }
    for (size_t i = 0; !scratch.failed && i < tracks.count; i++) {
        for (uint32_t morph = 0; morph < tracks.items[i].mesh->morph_count; morph++) {
            *lost = is_lost(&tracks.items[i], morph, model->bone_map)
                        ? tracks.items[i].mesh->morph_names[morph]
                        : *lost;
        }
    }
    bool ok = mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return ok;
}
