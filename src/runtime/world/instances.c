// Writes the instances of characters and their items, into the ranges that the batches were given.
#include "base/simd/matrix_rows.h"
#include "runtime/world/world.h"

_Static_assert(sizeof(muster_instance) == 128, "two cache lines, which are streamed whole");

MU_INLINE void describe_body(const muster_world *world, uint32_t index, muster_instance *instance) {
    const mu_character *body = mu_character_at(world, index);
    const mu_identity *identity = mu_identity_at(world, index);
    const mu_mesh_set *look = mu_mesh_set_of(world, body);
    const mu_mesh_set_level *shape = &look->shapes[body->palette_level];
    mu_prefetch_ahead(identity);
    bool second = body->flags & MU_SECOND_SLOT;
    bool follows = (body->flags & (MU_POSED | MU_CONTINUOUS)) == (MU_POSED | MU_CONTINUOUS);
    mu_rows transform = mu_rows_from_transform(&body->transform);
    mu_rows_store(&instance->transform, transform);
    if (body->flags & MU_HAD_MOVED) {
        transform = mu_rows_from_transform(MU_CHARACTER_RECORD(world, previous, index));
    }
    mu_rows_store(&instance->previous_transform, transform);
    instance->palette = mu_slot_offset(body, shape, second);
    instance->previous_palette = mu_slot_offset(body, shape, second != follows);
    instance->morph_weights = mu_morph_offset(instance->palette, shape);
    instance->tints = instance->morph_weights + look->asset->info.morph_count;
    instance->tint = identity->tint;
    instance->user_id = identity->user_id;
    instance->character = (muster_character){index, identity->generation};
}

muster_instance mu_character_instance(const muster_world *world, uint32_t index) {
    muster_instance instance;
    describe_body(world, index, &instance);
    return instance;
}

// `rest` gives all but the two transforms.
MU_INLINE void emit(const muster_world *world, uint32_t *next, uint32_t views, mu_rows transform,
                    mu_rows previous, const muster_instance *rest) {
    for (; views; views >>= 1, next++) {
        if (views & 1) {
            muster_instance *to = &world->instances.items[(*next)++];
            mu_rows_stream(&to->transform, transform);
            mu_rows_stream(&to->previous_transform, previous);
            mu_stream_words(&to->palette, rest->palette, rest->previous_palette, rest->morph_weights,
                            rest->tints);
            mu_stream_words(&to->tint, rest->tint, rest->user_id, rest->character.index,
                            rest->character.generation);
        }
    }
}

MU_INLINE void write_items(const muster_world *world, mu_slice *slice, const mu_character *body,
                           const muster_instance *carrier) {
    bool pose_moved = carrier->palette != carrier->previous_palette;
    for (uint32_t i = body->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item *item = mu_item_at(world, i);
        mu_prefetch_ahead(item);
        if (item->level == MUSTER_HIDDEN) {
            continue;
        }
        mu_rows transform = mu_rows_multiply(&carrier->transform, &item->model);
        mu_rows previous = transform;
        if (pose_moved || body->flags & MU_HAD_MOVED) {
            const mu_matrix *model = pose_moved ? &mu_item_pose_at(world, i)->previous_model : &item->model;
            previous = mu_rows_multiply(&carrier->previous_transform, model);
        }
        muster_instance rest = {
            .tint = item->tint, .user_id = item->user_id, .character = carrier->character};
        emit(world, slice->tallies + mu_tally_index(world, item->look, (uint32_t)item->level), body->views,
             transform, previous, &rest);
    }
}

void mu_write_instances(const muster_world *world, mu_slice *slice, uint32_t begin, uint32_t end) {
    for (uint32_t index = begin; index < end; index++) {
        const mu_character *body = mu_character_at(world, index);
        if (!(body->flags & MU_DRAWN)) {
            continue;
        }
        muster_instance instance;
        describe_body(world, index, &instance);
        if (!(body->flags & MU_CHARACTER_HIDDEN)) {
            emit(world, slice->tallies + mu_tally_index(world, body->look, body->level), body->views,
                 mu_rows_load(&instance.transform), mu_rows_load(&instance.previous_transform), &instance);
        }
        write_items(world, slice, body, &instance);
    }
    mu_finish_streaming();
}
