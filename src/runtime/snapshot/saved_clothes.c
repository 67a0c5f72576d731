// The end of a world's snapshot, which a world with no outfit or garment leaves out: the number of outfits,
// each after its character's index, then the pool of garments, and each of those after the one that it lies
// on.
#include "runtime/snapshot/saved_world.h"

// Its morph weights follow.
typedef struct saved_garment {
    uint32_t index, character, under, kind;
    uint32_t form;
    uint32_t morph_count;
} saved_garment;

struct mu_restored_garment {
    saved_garment saved;
    uint32_t depth; // from 1
    mu_prepared_garment *prepared;
    float *morph_weights;
};

// A character's list has the newest first.
static void save_garments(mu_snapshot_writer *writer, const mu_garments *garments, uint32_t first) {
    for (uint32_t written = MUSTER_NONE; written != first;) {
        uint32_t index = first;
        while (garments->records.items[index].next != written) {
            index = garments->records.items[index].next;
        }
        const mu_worn_garment *worn = &garments->records.items[index];
        saved_garment saved = {index,
                               worn->character.index,
                               worn->under,
                               worn->prepared->kind.index,
                               worn->live ? MUSTER_GARMENT_LIVE : MUSTER_GARMENT_FITTED,
                               worn->prepared->garment.header->morph_count};
        mu_snapshot_write(writer, &saved, sizeof saved);
        mu_snapshot_write(writer, worn->morph_weights, saved.morph_count * sizeof(float));
        written = index;
    }
}

void mu_save_clothes(mu_snapshot_writer *writer, const muster_world *world) {
    static const mu_garments none;
    const mu_garments *garments = world->modules[MU_MODULE_GARMENT].state;
    garments = garments ? garments : &none;
    uint32_t outfit_count = 0;
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        outfit_count += mu_has_outfit(world, i);
    }
    if (outfit_count == 0 && mu_pool_end(&garments->pool) == 0) {
        return;
    }
    mu_snapshot_write(writer, &outfit_count, sizeof outfit_count);
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        if (mu_has_outfit(world, i)) {
            mu_snapshot_write(writer, &i, sizeof i);
            mu_save_outfit(writer, world, i);
        }
    }
    mu_save_pool(writer, world, &garments->pool);
    for (size_t i = 0; i < garments->first_worn.count; i++) {
        save_garments(writer, garments, garments->first_worn.items[i]);
    }
}

static bool can_dress(const mu_restored_world *restored, uint32_t index) {
    return mu_pool_in_use(&restored->character_pool, index) &&
           !restored->characters[index].record.state.holds_dropped_item;
}

static bool read_outfits(mu_snapshot_reader *reader, mu_restored_world *restored) {
    uint32_t count;
    restored->outfits = MU_NEW(&restored->arena, mu_outfit_lists, mu_pool_end(&restored->character_pool));
    bool valid = mu_arena_ok(&restored->arena, &reader->world->error) &&
                 mu_snapshot_read(reader, &count, sizeof count);
    for (uint32_t i = 0; valid && i < count; i++) {
        uint32_t index;
        valid =
            mu_snapshot_read(reader, &index, sizeof index) &&
            mu_snapshot_expect(reader, can_dress(restored, index) && !restored->outfits[index].equipment) &&
            mu_read_outfit(reader, &restored->arena,
                           mu_kind_at(reader->world, restored->characters[index].kind)->asset,
                           &restored->outfits[index]);
    }
    return valid;
}

// Preparing it shows whether it fits, and nobody can tell: one that is not worn goes at the next frame.
static bool read_garment(mu_snapshot_reader *reader, mu_restored_world *restored,
                         mu_restored_garment **by_index, mu_restored_garment *garment) {
    saved_garment *saved = &garment->saved;
    const mu_pool *pool = &restored->garment_pool;
    if (!mu_snapshot_read(reader, saved, sizeof *saved) ||
        !mu_translate_kind(reader, restored, &saved->kind)) {
        return false;
    }
    const mu_restored_garment *under = mu_pool_in_use(pool, saved->under) ? by_index[saved->under] : NULL;
    garment->depth = under ? under->depth + 1 : 1;
    if (!mu_snapshot_expect(
            reader, mu_pool_in_use(pool, saved->index) && !by_index[saved->index] &&
                        can_dress(restored, saved->character) && saved->form <= MUSTER_GARMENT_LIVE &&
                        garment->depth <= MU_MAX_GARMENT_LAYERS &&
                        (under ? under->saved.character == saved->character : saved->under == MUSTER_NONE))) {
        return false;
    }
    by_index[saved->index] = garment;
    muster_world *world = reader->world;
    garment->prepared = mu_garments_prepare(
        world, mu_kind_handle(world, saved->kind),
        mu_kind_handle(world, restored->characters[saved->character].kind), under ? under->prepared : NULL);
    if (!garment->prepared ||
        !mu_snapshot_expect(reader, saved->morph_count == garment->prepared->garment.header->morph_count)) {
        return false;
    }
    garment->morph_weights = mu_read_array(reader, restored, saved->morph_count, sizeof(float));
    return garment->morph_weights &&
           mu_snapshot_expect(
               reader, mu_floats_are_finite(garment->morph_weights, saved->morph_count * sizeof(float)));
}

bool mu_read_clothes(mu_snapshot_reader *reader, mu_restored_world *restored) {
    if (reader->left == 0) {
        return true;
    }
    if (!read_outfits(reader, restored) || !mu_read_pool(reader, restored, &restored->garment_pool)) {
        return false;
    }
    uint32_t end = mu_pool_end(&restored->garment_pool);
    for (uint32_t i = 0; i < end; i++) {
        restored->garment_count += mu_pool_in_use(&restored->garment_pool, i);
    }
    mu_restored_garment **by_index = MU_NEW(&restored->arena, mu_restored_garment *, end);
    restored->garments = MU_NEW(&restored->arena, mu_restored_garment, restored->garment_count);
    bool valid = mu_arena_ok(&restored->arena, &reader->world->error);
    for (uint32_t i = 0; valid && i < restored->garment_count; i++) {
        valid = read_garment(reader, restored, by_index, &restored->garments[i]);
    }
    return valid &&
           (end == 0 || mu_garments_reserve(reader->world, end, mu_pool_end(&restored->character_pool)));
}

void mu_take_off_clothes(muster_world *world) {
    if (world->modules[MU_MODULE_OUTFIT].state) {
        mu_outfits_despawn_visuals(world->modules[MU_MODULE_OUTFIT].state);
    }
    const mu_garments *garments = world->modules[MU_MODULE_GARMENT].state;
    for (uint32_t i = 0; garments && i < garments->first_worn.count; i++) {
        if (garments->first_worn.items[i] != MUSTER_NONE) {
            mu_garments_take_off_all(world, mu_character_handle(world, i));
        }
    }
}

// The pool comes first, so a garment that fails leaves a free slot, and so do those that lie on it.
static bool restore_garments(muster_world *world, const mu_restored_world *restored) {
    mu_garments *garments = world->modules[MU_MODULE_GARMENT].state;
    if (garments) {
        mu_restore_pool(&garments->pool, &restored->garment_pool);
    }
    bool complete = true;
    for (uint32_t i = 0; garments && i < restored->garment_count; i++) {
        const mu_restored_garment *garment = &restored->garments[i];
        mu_worn_garment worn = {.under = garment->saved.under,
                                .character = mu_character_handle(world, garment->saved.character),
                                .prepared = garment->prepared};
        if (worn.under != MUSTER_NONE && !mu_pool_in_use(&garments->pool, worn.under)) {
            mu_pool_release(&garments->pool, garment->saved.index);
            continue;
        }
        complete &= mu_garments_put_on(garments, garment->saved.index, worn,
                                       (muster_garment_form)garment->saved.form, garment->morph_weights);
    }
    return complete;
}

bool mu_restore_clothes(muster_world *world, const mu_restored_world *restored) {
    static const mu_outfit_lists none;
    bool complete = true;
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        complete &=
            !can_dress(restored, i) || mu_outfit_restore(world, mu_character_handle(world, i),
                                                         restored->outfits ? &restored->outfits[i] : &none);
    }
    complete &= mu_outfits_start_rebuilds(world);
    return restore_garments(world, restored) && complete;
}
