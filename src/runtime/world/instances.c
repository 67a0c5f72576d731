// Writes the instances of characters and their items, into the ranges that the batches were given.
#include "base/simd/matrix_rows.h"
#include "runtime/world/world.h"

_Static_assert(sizeof(muster_instance) == 128, "two cache lines, which are streamed whole");

MU_INLINE void describe_character(const muster_world *world, uint32_t index, muster_instance *instance) {
    const mu_character *character = mu_character_at(world, index);
    const mu_character_data *data = mu_character_data_at(world, index);
    const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    const mu_mesh_set_level *set_level = &mesh_set->levels[character->palette_level];
    mu_prefetch_ahead(data);
    bool second = character->state.second_slot;
    bool has_previous_pose = character->results.posed && character->results.continuous;
    mu_rows transform = mu_rows_from_transform(&character->transform);
    mu_rows_store(&instance->transform, transform);
    if (character->results.moved) {
        transform = mu_rows_from_transform(MU_CHARACTER_RECORD(world, previous, index));
    }
    mu_rows_store(&instance->previous_transform, transform);
    instance->palette = mu_slot_offset(character, set_level, second);
    instance->previous_palette = mu_slot_offset(character, set_level, second != has_previous_pose);
    instance->morph_weights = mu_morph_offset(instance->palette, set_level);
    instance->tints = instance->morph_weights + mesh_set->asset->info.morph_count;
    instance->tint = data->tint;
    instance->user_id = data->user_id;
    instance->character = mu_character_handle(world, index);
}

muster_instance mu_character_instance(const muster_world *world, uint32_t index) {
    muster_instance instance;
    describe_character(world, index, &instance);
    return instance;
}

// `fields` gives all but the two transforms.
MU_INLINE void emit(const muster_world *world, uint32_t *next, uint32_t views, mu_rows transform,
                    mu_rows previous, const muster_instance *fields) {
    for (; views; views >>= 1, next++) {
        if (views & 1) {
            muster_instance *to = &world->output.instances.items[(*next)++];
            mu_rows_stream(&to->transform, transform);
            mu_rows_stream(&to->previous_transform, previous);
            mu_stream_words(&to->palette, fields->palette, fields->previous_palette, fields->morph_weights,
                            fields->tints);
            mu_stream_words(&to->tint, fields->tint, fields->user_id, fields->character.index,
                            fields->character.generation);
        }
    }
}

MU_INLINE void write_items(const muster_world *world, mu_slice *slice, const mu_character *character,
                           const muster_instance *owner) {
    bool pose_moved = owner->palette != owner->previous_palette;
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item *item = mu_item_at(world, i);
        mu_prefetch_ahead(item);
        if (item->level == MUSTER_HIDDEN) {
            continue;
        }
        mu_rows transform = mu_rows_multiply(&owner->transform, &item->model);
        mu_rows previous = transform;
        if (pose_moved || character->results.moved) {
            const mu_matrix *model = pose_moved ? &mu_item_pose_at(world, i)->previous_model : &item->model;
            previous = mu_rows_multiply(&owner->previous_transform, model);
        }
        muster_instance fields = {
            .tint = item->tint, .user_id = item->user_id, .character = owner->character};
        emit(world,
             slice->instance_counts + mu_instance_count_index(world, item->mesh_set, (uint32_t)item->level),
             character->views, transform, previous, &fields);
    }
}

void mu_write_instances(const muster_world *world, mu_slice *slice, uint32_t begin, uint32_t end) {
    for (uint32_t index = begin; index < end; index++) {
        const mu_character *character = mu_character_at(world, index);
        if (!character->results.drawn) {
            continue;
        }
        muster_instance instance;
        describe_character(world, index, &instance);
        if (character->state.holds_dropped_item) {
            instance.character = (muster_character){0, 0};
        } else if (!character->results.hidden) {
            emit(world,
                 slice->instance_counts +
                     mu_instance_count_index(world, character->mesh_set, character->level),
                 character->views, mu_rows_load(&instance.transform),
                 mu_rows_load(&instance.previous_transform), &instance);
        }
        write_items(world, slice, character, &instance);
    }
    mu_finish_streaming();
}
