#include "tools/bake/morphs.h"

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
    for (size_t i = 0; match && i < mu_channel_value_count(a); i++) {
        match = a->values[i * a->width + in_a] == b->values[i * b->width + in_b];
    }
    return match;
}

// A coarser level's or a garment's morph with no tracks of its own `may_follow` the body's.
static bool move_alike(const mu_model *model, const mu_morph_source *known, const mu_morph_source *found,
                       bool may_follow) {
    bool alike = true;
    for (size_t i = 0; i < model->clips.count && (alike || may_follow); i++) {
        const mu_clip *clip = &model->clips.items[i];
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
static uint32_t find_morph(const mu_model *model, const mu_baked_morphs *morphs, const mu_morph_source *found,
                           bool may_follow, const uint32_t *numbers) {
    for (uint32_t i = 0; i < morphs->sources.count; i++) {
        const mu_morph_source *known = &morphs->sources.items[i];
        bool rests_alike = may_follow || known->rest_weight == found->rest_weight;
        if (strcmp(known->name, found->name) != 0 || !rests_alike || is_taken(numbers, found->index, i)) {
            continue;
        }
        bool is_same = known->node == found->node && known->index == found->index && found->node != MU_NONE;
        if (is_same || (*found->name && move_alike(model, known, found, may_follow))) {
            return i;
        }
    }
    return MUSTER_NONE;
}

// Returns the asset's number for each of the part's morphs, or NULL on failure.
static uint32_t *number_part(const mu_bake_rig *rig, const mu_part *part, bool may_follow,
                             mu_section_writer *writer, mu_baked_morphs *morphs) {
    const mu_bake_input *input = rig->input;
    const mu_mesh *mesh = &input->model->meshes.items[part->mesh];
    bool is_still = mu_bake_part_role(rig, part) == MU_ROLE_OTHER_RIG;
    uint32_t *numbers = MU_NEW(input->arena, uint32_t, mesh->morph_count);
    for (uint32_t i = 0; !input->arena->failed && i < mesh->morph_count; i++) {
        mu_morph_source found = {mesh->morph_names[i], is_still ? MU_NONE : part->node, i,
                                 mu_pose_morph_weight(&input->rest, part, i), 0};
        numbers[i] = find_morph(input->model, morphs, &found, may_follow && !is_still, numbers);
        if (numbers[i] != MUSTER_NONE) {
            continue;
        }
        if (morphs->sources.count == MU_MAX_BAKED_MORPHS) {
            (void)MU_BAKE_FAIL(input, MUSTER_ERROR_LIMIT, "there are over %d morphs; export fewer",
                               MU_MAX_BAKED_MORPHS);
            return NULL;
        }
        numbers[i] = (uint32_t)morphs->sources.count;
        found.stored_name = mu_sections_add_text(writer, found.name);
        (void)MU_LIST_PUSH(input->arena, &morphs->sources, found);
    }
    return input->arena->failed ? NULL : numbers;
}

bool mu_bake_morphs(const mu_bake_rig *rig, const mu_baked_levels *levels, mu_section_writer *writer,
                    mu_baked_morphs *morphs) {
    *morphs = (mu_baked_morphs){0};
    bool done = true;
    for (uint32_t index = 0; done && index < levels->count; index++) {
        const mu_baked_level *level = &levels->items[index];
        uint32_t **numbers = morphs->numbers[index] =
            MU_NEW(rig->input->arena, uint32_t *, level->level.parts.count);
        done = numbers != NULL;
        for (size_t i = 0; done && i < level->level.parts.count; i++) {
            bool may_follow = index > 0 || i >= level->drawn_parts;
            numbers[i] = number_part(rig, &level->level.parts.items[i], may_follow, writer, morphs);
            done = numbers[i] != NULL;
        }
    }
    return done;
}
