#include "tools/rig/morph_keys.h"

#include "tools/rig/bone_map.h"
#include "tools/rig/morph_match.h"
#include "tools/support/names.h"

// One morph channel of the source's clip.
typedef struct track {
    const mu_channel *channel;
    const mu_mesh *mesh;
    bool *used; // per morph
} track;

typedef MU_LIST(track) track_list;

static const mu_mesh *mesh_on(const mu_model *model, int32_t node) {
    const mu_part_list *parts = &model->levels[0].parts;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].node == node) {
            return &model->meshes.items[parts->items[i].mesh];
        }
    }
    return NULL;
}

// Morphs that the source lacks stay at rest.
static void add_channel(mu_arena *arena, const track *from, const int32_t *matches, const mu_model *model,
                        const mu_part *part, mu_channel_list *channels) {
    const mu_mesh *mesh = &model->meshes.items[part->mesh];
    const float *rest = part->morph_weights ? part->morph_weights : mesh->morph_weights;
    mu_channel channel = *from->channel;
    size_t count = mu_channel_value_count(&channel);
    channel.node = part->node;
    channel.width = mesh->morph_count;
    channel.times = MU_COPY(arena, float, channel.times, channel.key_count);
    channel.values = MU_NEW(arena, float, count *channel.width);
    channel.passthrough = mu_arena_string(arena, channel.passthrough);
    for (size_t i = 0; channel.values && i < count; i++) {
        float *row = channel.values + i * channel.width;
        bool is_tangent = channel.interpolation == MU_CUBIC && i % 3 != 1;
        for (uint32_t morph = 0; !is_tangent && morph < channel.width; morph++) {
            row[morph] = rest[morph];
        }
        for (uint32_t morph = 0; morph < from->channel->width; morph++) {
            if (matches[morph] != MU_NONE) {
                row[matches[morph]] = from->channel->values[i * from->channel->width + morph];
                from->used[morph] = true;
            }
        }
    }
    (void)MU_LIST_PUSH(arena, channels, channel);
}

static void carry_to_part(const mu_rig_match *match, track_list tracks, const mu_part *part,
                          mu_arena *scratch, mu_arena *arena, mu_channel_list *channels) {
    const mu_model *model = match->target.model;
    const mu_mesh *mesh = &model->meshes.items[part->mesh];
    int32_t own_source = match->sources[part->node];
    const mu_mesh *own_mesh = own_source == MU_NONE ? NULL : mesh_on(match->source.model, own_source);
    bool has_own = own_mesh && own_mesh->morph_count > 0; // which may be still, while another mesh moves
    const track *best = NULL;
    const int32_t *best_matches = NULL;
    uint32_t most = 0;
    for (const track *each = tracks.items; each < tracks.items + tracks.count; each++) {
        if (has_own && each->channel->node != own_source) {
            continue;
        }
        const int32_t *matches = mu_match_morphs(scratch, each->mesh, mesh, model->bone_map, has_own);
        uint32_t count = 0;
        for (uint32_t morph = 0; matches && morph < each->mesh->morph_count; morph++) {
            count += matches[morph] != MU_NONE;
        }
        if (count > most) {
            most = count;
            best = each;
            best_matches = matches;
        }
    }
    if (best) {
        add_channel(arena, best, best_matches, model, part, channels);
    }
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
