// Writes the instances of characters and their items, into the ranges that the batches were given.
#include "base/simd/matrix_rows.h"
#include "runtime/world/world.h"

_Static_assert(sizeof(muster_instance) == 128, "two cache lines, which are streamed whole");

// Where a character's pose is among the palettes, now and a frame ago.
typedef struct pose_place {
    uint32_t palette, previous;
    uint32_t shadow_palette, previous_shadow;
    uint32_t morph_weights, tints;
} pose_place;

MU_INLINE pose_place own_pose(const mu_character *character, const mu_mesh_set *mesh_set) {
    const mu_mesh_set_level *set_level = &mesh_set->levels[character->slots.level];
    bool second = character->state.second_slot;
    bool has_previous_pose = character->results.posed && character->results.continuous;
    uint32_t size = mu_slot_size(mesh_set, character->slots);
    uint32_t shadow = size > set_level->slot_size ? set_level->slot_size : 0;
    pose_place place;
    place.palette = mu_slot_offset(character, size, second);
    place.previous = mu_slot_offset(character, size, second != has_previous_pose);
    place.shadow_palette = place.palette + shadow;
    place.previous_shadow = place.previous + shadow;
    place.morph_weights = mu_morph_offset(place.palette, set_level);
    place.tints = place.morph_weights + mesh_set->asset->info.morph_count;
    return place;
}

// Moves its cursor on.
MU_INLINE pose_place shared_pose(const muster_world *world, uint32_t index, const mu_character *character,
                                 const mu_mesh_set *mesh_set) {
    mu_pose_cursor *cursor = mu_cursor_at(world, index);
    const mu_pose_table *table = mu_table_at(world, cursor->table);
    const mu_mesh_set_level *set_level = &mesh_set->levels[character->slots.level];
    uint32_t shadow_level = character->slots.shadow_level;
    uint32_t step = mu_cursor_step(cursor, table, &world->clock);
    mu_prefetch_ahead(cursor);
    pose_place place;
    place.palette = table->first_rows[character->slots.level] + step * set_level->row_size;
    place.previous = character->results.continuous ? cursor->row : place.palette;
    place.shadow_palette = table->first_rows[shadow_level] + step * mesh_set->levels[shadow_level].row_size;
    place.previous_shadow = place.shadow_palette == place.palette ? place.previous : place.shadow_palette;
    place.tints = character->palette * MU_MATRIX_FLOATS;
    place.morph_weights = mesh_set->source.write_morphs
                              ? place.tints + 4 * mesh_set->source.tint_count
                              : mu_row_morph_offset(place.palette, mesh_set, set_level);
    cursor->row = place.palette;
    return place;
}

MU_INLINE void describe_character(const muster_world *world, uint32_t index, const pose_place *place,
                                  muster_instance *instance) {
    const mu_character *character = mu_character_at(world, index);
    const mu_character_data *data = mu_character_data_at(world, index);
    mu_prefetch_ahead(data);
    mu_rows transform = mu_rows_from_transform(&character->transform);
    mu_rows_store(&instance->transform, transform);
    if (character->results.moved) {
        transform = mu_rows_from_transform(MU_CHARACTER_RECORD(world, previous, index));
    }
    mu_rows_store(&instance->previous_transform, transform);
    instance->palette = place->palette;
    instance->previous_palette = place->previous;
    instance->morph_weights = place->morph_weights;
    instance->tints = place->tints;
    instance->tint = data->tint;
    instance->user_id = data->user_id;
    instance->character = mu_character_handle(world, index);
}

muster_instance mu_character_instance(const muster_world *world, uint32_t index) {
    const mu_character *character = mu_character_at(world, index);
    MU_ASSERT(!character->slots.shares_pose);
    pose_place place = own_pose(character, mu_mesh_set_of(world, character));
    muster_instance instance;
    describe_character(world, index, &place, &instance);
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

static inline uint32_t *next_instances(const muster_world *world, mu_slice *slice, uint32_t mesh_set,
                                       int32_t level) {
    return slice->instance_counts + mu_instance_count_index(world, mesh_set, (uint32_t)level);
}

// In its character's space, with the palette at `palette`, which is the previous one if `is_previous`.
MU_INLINE const mu_matrix *item_model(const muster_world *world, const mu_character *character,
                                      uint32_t index, uint32_t palette, bool is_previous,
                                      mu_matrix *scratch) {
    if (!character->slots.shares_pose) {
        return is_previous ? MU_ITEM_RECORD(world, previous_models, index)
                           : MU_ITEM_RECORD(world, models, index);
    }
    const mu_item *item = mu_item_at(world, index);
    uint32_t sockets =
        palette + mu_mesh_set_of(world, character)->levels[character->slots.level].palette_size;
    const mu_matrix *socket = &world->palettes.matrices.items[sockets + item->socket];
    if (!item->has_offset) {
        return socket;
    }
    mu_rows_store(scratch, mu_rows_multiply(socket, &mu_item_link_at(world, index)->offset->on_socket));
    return scratch;
}

MU_INLINE void write_items(const muster_world *world, mu_slice *slice, const mu_character *character,
                           const muster_instance *owner) {
    bool pose_moved = owner->palette != owner->previous_palette;
    uint32_t shadows = character->views & world->views.shadow_views;
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item *item = mu_item_at(world, i);
        mu_prefetch_ahead(item);
        if (item->level == MUSTER_HIDDEN) {
            continue;
        }
        mu_matrix scratch;
        const mu_matrix *model = item_model(world, character, i, owner->palette, false, &scratch);
        mu_rows transform = mu_rows_multiply(&owner->transform, model);
        mu_rows previous = transform;
        if (pose_moved || character->results.moved) {
            model =
                pose_moved ? item_model(world, character, i, owner->previous_palette, true, &scratch) : model;
            previous = mu_rows_multiply(&owner->previous_transform, model);
        }
        muster_instance fields = {
            .tint = item->tint, .user_id = item->user_id, .character = owner->character};
        emit(world, next_instances(world, slice, item->mesh_set, item->level), character->views ^ shadows,
             transform, previous, &fields);
        if (shadows && item->shadow_level != MUSTER_HIDDEN) {
            emit(world, next_instances(world, slice, item->mesh_set, item->shadow_level), shadows, transform,
                 previous, &fields);
        }
    }
}

MU_INLINE void write_body(const muster_world *world, mu_slice *slice, const mu_character *character,
                          const pose_place *place, const muster_instance *instance) {
    uint32_t shadows = character->views & world->views.shadow_views;
    mu_rows transform = mu_rows_load(&instance->transform);
    mu_rows previous = mu_rows_load(&instance->previous_transform);
    emit(world, next_instances(world, slice, character->mesh_set, character->slots.level),
         character->views ^ shadows, transform, previous, instance);
    if (shadows) {
        muster_instance fields = *instance;
        fields.palette = place->shadow_palette;
        fields.previous_palette = place->previous_shadow;
        emit(world, next_instances(world, slice, character->mesh_set, character->slots.shadow_level), shadows,
             transform, previous, &fields);
    }
}

void mu_write_instances(const muster_world *world, mu_slice *slice, uint32_t begin, uint32_t end) {
    for (uint32_t index = begin; index < end; index++) {
        const mu_character *character = mu_character_at(world, index);
        if (!character->results.drawn) {
            continue;
        }
        const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
        pose_place place = character->slots.shares_pose ? shared_pose(world, index, character, mesh_set)
                                                        : own_pose(character, mesh_set);
        muster_instance instance;
        describe_character(world, index, &place, &instance);
        if (character->state.holds_dropped_item) {
            instance.character = (muster_character){0, 0};
        } else if (!character->results.hidden) {
            write_body(world, slice, character, &place, &instance);
        }
        write_items(world, slice, character, &instance);
    }
    mu_finish_streaming();
}
