// Writes the instances of characters and their items, into the ranges that the batches were given.
#include "base/simd/matrix_rows.h"
#include "runtime/world/world.h"

#define PREFETCH_DISTANCE 24 // characters
#define QUEUED_OWNERS 32
#define QUEUED_ITEMS 128

_Static_assert(sizeof(muster_instance) == 128, "two cache lines, which are streamed whole");

// Where a character's pose is among the palettes, now and a frame ago.
typedef struct pose_place {
    uint32_t palette, previous;
    uint32_t shadow_palette, previous_shadow;
    uint32_t morph_weights, tints;
    uint32_t first_socket; // within a row of shared poses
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
    place.first_socket = 0;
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
    pose_place place;
    place.palette = table->first_rows[character->slots.level] + step * set_level->row_size;
    place.previous = character->results.continuous ? cursor->row : place.palette;
    place.shadow_palette = table->first_rows[shadow_level] + step * mesh_set->levels[shadow_level].row_size;
    place.previous_shadow = place.shadow_palette == place.palette ? place.previous : place.shadow_palette;
    place.tints = character->palette * MU_MATRIX_FLOATS;
    place.morph_weights = mu_shared_morph_offset(character, place.palette, mesh_set);
    place.first_socket = set_level->palette_size;
    cursor->row = place.palette;
    return place;
}

MU_INLINE void describe_character(const muster_world *world, uint32_t index, const pose_place *place,
                                  muster_instance *instance) {
    const mu_character *character = mu_character_at(world, index);
    const mu_character_data *data = mu_character_data_at(world, index);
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

// An item that will be drawn, with its matrices in its character's space.
typedef struct queued_item {
    const mu_item *item;
    const mu_matrix *model, *previous_model;
    const mu_matrix *offset; // from those, or NULL
    uint32_t owner;          // among the queue's characters
} queued_item;

typedef struct queued_character {
    muster_instance instance;
    uint32_t views;
    bool moved;
} queued_character;

// The matrices are scattered, among the rows of shared poses above all. Items wait here while those load.
typedef struct item_queue {
    queued_character owners[QUEUED_OWNERS];
    queued_item items[QUEUED_ITEMS];
    uint32_t owner_count, item_count;
} item_queue;

MU_INLINE mu_rows place_item(const mu_matrix *transform, const mu_matrix *model, const mu_matrix *offset) {
    mu_matrix moved;
    if (offset) {
        mu_rows_store(&moved, mu_rows_multiply(model, offset));
    }
    return mu_rows_multiply(transform, offset ? &moved : model);
}

static void write_items(const muster_world *world, mu_slice *slice, item_queue *queue) {
    for (const queued_item *queued = queue->items; queued < queue->items + queue->item_count; queued++) {
        const mu_item *item = queued->item;
        const queued_character *owner = &queue->owners[queued->owner];
        mu_rows transform = place_item(&owner->instance.transform, queued->model, queued->offset);
        mu_rows previous = transform;
        if (owner->moved) {
            previous =
                place_item(&owner->instance.previous_transform, queued->previous_model, queued->offset);
        }
        muster_instance fields = {
            .tint = item->tint, .user_id = item->user_id, .character = owner->instance.character};
        uint32_t shadows = owner->views & world->views.shadow_views;
        emit(world, next_instances(world, slice, item->mesh_set, item->level), owner->views ^ shadows,
             transform, previous, &fields);
        if (shadows && item->shadow_level != MUSTER_HIDDEN) {
            emit(world, next_instances(world, slice, item->mesh_set, item->shadow_level), shadows, transform,
                 previous, &fields);
        }
    }
    queue->item_count = 0;
}

MU_INLINE void prefetch_matrix(const mu_matrix *matrix) {
    mu_prefetch(matrix);
    mu_prefetch(&matrix->m[2][3]);
}

// The character is the last of the queue's owners.
MU_INLINE void queue_items(const muster_world *world, mu_slice *slice, const mu_character *character,
                           const pose_place *place, item_queue *queue) {
    const mu_matrix *palettes = world->palettes.matrices.items;
    bool pose_moved = place->palette != place->previous;
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item *item = mu_item_at(world, i);
        mu_prefetch_ahead(item);
        if (item->level == MUSTER_HIDDEN) {
            continue;
        }
        if (queue->item_count == QUEUED_ITEMS) {
            write_items(world, slice, queue);
        }
        queued_item *queued = &queue->items[queue->item_count++];
        *queued = (queued_item){.item = item, .owner = queue->owner_count - 1};
        if (character->slots.shares_pose) {
            queued->model = &palettes[place->palette + place->first_socket + item->socket];
            queued->previous_model = &palettes[place->previous + place->first_socket + item->socket];
            queued->offset = item->has_offset ? &mu_item_link_at(world, i)->offset->on_socket : NULL;
        } else {
            queued->model = MU_ITEM_RECORD(world, models, i);
            queued->previous_model = pose_moved ? MU_ITEM_RECORD(world, previous_models, i) : queued->model;
        }
        prefetch_matrix(queued->model);
        prefetch_matrix(queued->previous_model);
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

// Its records but the first are too small to stream by themselves.
MU_INLINE void prefetch_character(const muster_world *world, uint32_t index) {
    const mu_character *character = mu_character_at(world, index);
    mu_prefetch(mu_character_data_at(world, index));
    mu_prefetch(&world->characters.pool.slots.items[index]);
    if (character->slots.shares_pose) {
        mu_prefetch(mu_cursor_at(world, index));
    }
    if (character->results.moved) {
        const mu_transform *previous = MU_CHARACTER_RECORD(world, previous, index);
        mu_prefetch(previous);
        mu_prefetch(&previous->scale.z);
    }
}

void mu_write_instances(const muster_world *world, mu_slice *slice, const uint32_t *drawn, uint32_t count) {
    item_queue queue;
    queue.owner_count = queue.item_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        prefetch_character(world, drawn[MU_MIN(i + PREFETCH_DISTANCE, count - 1)]);
        const mu_character *character = mu_character_at(world, drawn[i]);
        const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
        pose_place place = character->slots.shares_pose ? shared_pose(world, drawn[i], character, mesh_set)
                                                        : own_pose(character, mesh_set);
        queued_character *owner = &queue.owners[queue.owner_count];
        describe_character(world, drawn[i], &place, &owner->instance);
        owner->views = character->views;
        owner->moved = character->results.moved || place.palette != place.previous;
        if (character->state.holds_dropped_item) {
            owner->instance.character = (muster_character){0, 0};
        } else if (!character->results.hidden) {
            write_body(world, slice, character, &place, &owner->instance);
        }
        if (character->results.shows_items) {
            queue.owner_count++;
            queue_items(world, slice, character, &place, &queue);
        }
        if (queue.owner_count == QUEUED_OWNERS || i + 1 == count) {
            write_items(world, slice, &queue);
            queue.owner_count = 0;
        }
    }
    mu_finish_streaming();
}
