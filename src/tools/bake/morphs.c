// The asset's morphs. Those of one name become one, unless the source moves them differently.
#include "tools/bake/steps.h"

#include <string.h>

static const mu_channel *morph_channel(const mu_clip *clip, const mu_morph_source *source) {
    for (uint32_t i = clip->channel_count; source->node != MU_NONE && i-- > 0;) {
        const mu_channel *channel = &clip->channels[i];
        if (channel->target == MU_MORPH_WEIGHTS && channel->node == source->node) {
            return source->index < channel->width ? channel : NULL;
        }
    }
    return NULL;
}

static bool tracks_match(const mu_channel *a, uint32_t in_a, const mu_channel *b, uint32_t in_b) {
    if (!a || !b) {
        return a == b;
    }
    bool match = a->interpolation == b->interpolation && a->key_count == b->key_count &&
                 memcmp(a->times, b->times, a->key_count * sizeof *a->times) == 0;
    size_t value_count = (size_t)a->key_count * (a->interpolation == MU_CUBIC ? 3 : 1);
    for (size_t i = 0; match && i < value_count; i++) {
        match = a->values[i * a->width + in_a] == b->values[i * b->width + in_b];
    }
    return match;
}

// A coarser level's or a garment's morph with no tracks of its own `may_follow` the body's.
static bool move_alike(const mu_baker *baker, const mu_morph_source *known, const mu_morph_source *found,
                       bool may_follow) {
    bool alike = true;
    for (size_t i = 0; i < baker->model->clips.count && (alike || may_follow); i++) {
        const mu_clip *clip = &baker->model->clips.items[i];
        const mu_channel *own = morph_channel(clip, found);
        alike &= tracks_match(morph_channel(clip, known), known->index, own, found->index);
        may_follow &= own == NULL;
    }
    return alike || may_follow;
}

static bool is_taken(const uint32_t *numbers, uint32_t count, uint32_t number) {
    for (uint32_t i = 0; i < count; i++) {
        if (numbers[i] == number) {
            return true;
        }
    }
    return false;
}

// `numbers` holds those of the part's earlier morphs, which stay apart even if they share a name.
static bool number_morph(mu_baker *baker, const mu_morph_source *found, float rest_weight, bool may_follow,
                         uint32_t *numbers) {
    for (uint32_t i = 0; i < baker->morphs.count; i++) {
        const mu_morph_source *known = &baker->morph_sources.items[i];
        bool rests_alike = may_follow || baker->morphs.items[i].rest_weight == rest_weight;
        if (strcmp(known->name, found->name) != 0 || !rests_alike || is_taken(numbers, found->index, i)) {
            continue;
        }
        bool is_same = known->node == found->node && known->index == found->index && found->node != MU_NONE;
        if (is_same || (*found->name && move_alike(baker, known, found, may_follow))) {
            numbers[found->index] = i;
            return true;
        }
    }
    if (baker->morphs.count == MU_MAX_BAKED_MORPHS) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_LIMIT, "there are over %d morphs; export fewer",
                            MU_MAX_BAKED_MORPHS);
    }
    numbers[found->index] = (uint32_t)baker->morphs.count;
    mu_file_morph morph = {mu_baker_add_text(baker, found->name), rest_weight, MUSTER_NONE};
    return MU_LIST_PUSH(baker->arena, &baker->morphs, morph) &&
           MU_LIST_PUSH(baker->arena, &baker->morph_sources, *found);
}

static bool number_level(mu_baker *baker, mu_baked_level *level) {
    level->morphs = MU_NEW(baker->arena, uint32_t *, level->level.parts.count);
    bool done = level->morphs != NULL;
    for (size_t i = 0; done && i < level->level.parts.count; i++) {
        const mu_part *part = &level->level.parts.items[i];
        const mu_mesh *mesh = &baker->model->meshes.items[part->mesh];
        bool is_still = mu_baker_part_role(baker, part) == MU_ROLE_OTHER_RIG;
        bool may_follow = !is_still && (level != baker->levels || i >= level->drawn_parts);
        level->morphs[i] = MU_NEW(baker->arena, uint32_t, mesh->morph_count);
        done = !baker->arena->failed;
        for (uint32_t j = 0; done && j < mesh->morph_count; j++) {
            mu_morph_source found = {mesh->morph_names[j], is_still ? MU_NONE : part->node, j, 0};
            float rest_weight = mu_pose_morph_weight(&baker->rest, part, j);
            done = number_morph(baker, &found, rest_weight, may_follow, level->morphs[i]);
        }
    }
    return done;
}

bool mu_bake_morphs(mu_baker *baker) {
    bool done = true;
    for (uint32_t i = 0; done && i < baker->level_count; i++) {
        done = number_level(baker, &baker->levels[i]);
    }
    return done;
}
