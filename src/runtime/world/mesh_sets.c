#include "runtime/world/world.h"

#include <string.h>

#define MAX_MESH_SETS (UINT16_MAX + 1U) // a character stores its set in 16 bits

static const mu_socket_frame *find_socket_frames(mu_arena *arena, const muster_asset *asset) {
    uint32_t count = asset->info.socket_count;
    mu_socket_frame *frames = MU_NEW(arena, mu_socket_frame, (size_t)count + 1);
    for (uint32_t i = 0; frames && i <= count; i++) {
        muster_socket socket = mu_socket_of(asset, i < count ? i : MUSTER_NONE);
        mu_joint_frame frame = mu_asset_frame(asset, socket.joint);
        mu_matrix unfolded = mu_frame_matrix(&frame);
        float stretch = i < count ? asset->file_sockets[i].stretch : 1;
        frames[i] = (mu_socket_frame){mu_matrix_multiply(&unfolded, &socket.local), socket.joint,
                                      stretch / asset->info.reference_size};
    }
    return frames;
}

static mu_mesh_set *allocate_mesh_set(muster_world *world, uint32_t kind, const mu_mesh_set_source *source) {
    uint32_t index = world->mesh_sets.first_free;
    while (index < world->mesh_sets.list.count && world->mesh_sets.list.items[index]) {
        index++;
    }
    if (index == MAX_MESH_SETS) {
        mu_error_set(&world->error, MUSTER_ERROR_LIMIT,
                     "a world holds %u kinds and outfits at most; use fewer", MAX_MESH_SETS);
        return NULL;
    }
    mu_arena arena = mu_arena_make(&world->arena.allocator);
    bool has_room =
        index < world->mesh_sets.list.count || MU_LIST_PUSH(&world->arena, &world->mesh_sets.list, NULL);
    mu_mesh_set *mesh_set = has_room ? MU_NEW(&arena, mu_mesh_set, 1) : NULL;
    if (!mesh_set) {
        mu_fail_memory(&world->error);
        return NULL;
    }
    *mesh_set = (mu_mesh_set){.arena = arena,
                              .asset = mu_kind_at(world, kind)->asset,
                              .kind = kind,
                              .index = index,
                              .source = *source};
    const mu_mesh_set *own = mu_kind_at(world, kind)->mesh_set;
    mesh_set->sockets = own ? own->sockets : find_socket_frames(&mesh_set->arena, mesh_set->asset);
    if (!mesh_set->sockets) {
        mu_arena_clear(&mesh_set->arena);
        mu_fail_memory(&world->error);
        return NULL;
    }
    world->mesh_sets.first_free = index + 1;
    return world->mesh_sets.list.items[index] = mesh_set;
}

void mu_mesh_set_destroy(muster_world *world, mu_mesh_set *mesh_set) {
    MU_ASSERT(world->mesh_sets.list.items[mesh_set->index] == mesh_set && !mesh_set->first_combined);
    mu_pose_tables_remove_of(world, mesh_set);
    mu_world_retire_mesh_ids(world, mesh_set->first_mesh_id, mesh_set->mesh_id_count);
    for (int level = 0; level < MUSTER_MAX_LEVELS; level++) {
        mu_plan_unref(world, mu_kind_at(world, mesh_set->kind)->skeleton, mesh_set->levels[level].shared);
    }
    world->mesh_sets.list.items[mesh_set->index] = NULL;
    world->mesh_sets.first_free = MU_MIN(world->mesh_sets.first_free, mesh_set->index);
    mu_arena_clear(&mesh_set->arena);
}

// Makes room for the level's corrections, and gives room for its entries' joints. NULL on failure.
static uint32_t *begin_level(muster_world *world, mu_mesh_set *mesh_set, mu_mesh_set_level *set_level,
                             uint32_t entry_count) {
    if (entry_count > MU_MAX_ENTRIES) {
        mu_error_set(&world->error, MUSTER_ERROR_LIMIT, "a palette holds %d matrices at most; wear less",
                     MU_MAX_ENTRIES);
        return NULL;
    }
    set_level->entry_count = entry_count;
    set_level->palette_size = mu_whole_runs(entry_count);
    set_level->corrections = MU_NEW(&mesh_set->arena, const mu_matrix *, set_level->palette_size);
    uint32_t *joints = MU_NEW(&mesh_set->arena, uint32_t, entry_count);
    return mu_arena_ok(&mesh_set->arena, &world->error) ? joints : NULL;
}

// The kernel is faster where all its lanes have the very same array, so the level takes `like`'s if it can.
static void share_corrections(mu_mesh_set *mesh_set, mu_mesh_set_level *set_level, const mu_matrix **like) {
    if (memcmp(set_level->corrections, like, set_level->palette_size * sizeof *like) == 0) {
        mu_arena_release(&mesh_set->arena, set_level->corrections);
        set_level->corrections = like;
    }
}

static bool same_palette(const mu_mesh_set_level *a, const mu_mesh_set_level *b) {
    return a->shared == b->shared && a->corrections == b->corrections;
}

// Once all its levels have their plans.
static bool finish_set(muster_world *world, mu_mesh_set *mesh_set) {
    const mu_mesh_set *own = mu_kind_at(world, mesh_set->kind)->mesh_set;
    bool is_like_own = own != NULL;
    for (uint32_t level = 0; is_like_own && level < mesh_set->asset->info.level_count; level++) {
        is_like_own = same_palette(&mesh_set->levels[level], &own->levels[level]);
    }
    mesh_set->pose_source = is_like_own ? own->index : mesh_set->index;
    return mu_palettes_size_slots(world, mesh_set);
}

static bool has_animated_morphs(const muster_asset *asset, const muster_mesh *mesh) {
    bool found = false;
    for (uint32_t i = 0; i < mesh->morph_target_count; i++) {
        found |= asset->file_morphs[mesh->morph_targets[i].morph].track != MUSTER_NONE;
    }
    return found;
}

static bool finish_level(muster_world *world, mu_mesh_set *mesh_set, uint32_t level, uint32_t *joints) {
    mu_mesh_set_level *set_level = &mesh_set->levels[level];
    const mu_kind *kind = mu_kind_at(world, mesh_set->kind);
    set_level->shared = mu_plan_ref(world, kind->skeleton, joints, set_level->entry_count);
    mu_arena_release(&mesh_set->arena, joints);
    if (!set_level->shared) {
        return mu_fail_memory(&world->error);
    }
    const mu_mesh_set_level *own = kind->mesh_set ? &kind->mesh_set->levels[level] : NULL;
    share_corrections(mesh_set, set_level,
                      own && own->shared == set_level->shared ? own->corrections
                                                              : set_level->shared->no_corrections);
    for (uint32_t i = 0; i < set_level->mesh_count; i++) {
        set_level->triangle_count += set_level->meshes[i].mesh->index_count / 3;
        set_level->has_morphs |= set_level->meshes[i].mesh->morph_target_count > 0;
        set_level->has_animated_morphs |= has_animated_morphs(mesh_set->asset, set_level->meshes[i].mesh);
    }
    return level + 1 < mesh_set->asset->info.level_count || finish_set(world, mesh_set);
}

static bool plan_level(muster_world *world, mu_mesh_set *mesh_set, const mu_mesh_set_source_level *from,
                       uint32_t level) {
    mu_mesh_set_level *set_level = &mesh_set->levels[level];
    uint32_t *joints = begin_level(world, mesh_set, set_level, from->entry_count);
    for (uint32_t i = 0; joints && i < from->entry_count; i++) {
        uint32_t correction = from->entries[i].correction;
        joints[i] = from->entries[i].joint;
        set_level->corrections[i] =
            correction == MUSTER_NONE ? NULL : &mesh_set->source.corrections[correction];
    }
    return joints && finish_level(world, mesh_set, level, joints);
}

static bool list_meshes(muster_world *world, mu_mesh_set *mesh_set, uint32_t level) {
    mu_mesh_set_level *set_level = &mesh_set->levels[level];
    if (level >= mesh_set->source.level_count) {
        set_level->meshes = set_level[-1].meshes;
        set_level->mesh_count = set_level[-1].mesh_count;
        return true;
    }
    const mu_mesh_set_source_level *from = &mesh_set->source.levels[level];
    set_level->meshes = MU_NEW(&mesh_set->arena, mu_drawn_mesh, from->mesh_count);
    if (!set_level->meshes) {
        return mu_fail_memory(&world->error);
    }
    const mu_mesh_sharing *sharing = mesh_set->source.sharing[level];
    for (uint32_t i = 0; i < from->mesh_count; i++) {
        mu_shared_mesh *shared = sharing ? sharing[i].mesh : NULL;
        uint64_t id = shared ? shared->id : mu_world_new_mesh_ids(world, 1);
        uint64_t vertices_id = sharing && sharing[i].vertices_id ? sharing[i].vertices_id : id;
        set_level->meshes[i] =
            (mu_drawn_mesh){shared ? &shared->mesh : &from->meshes[i], id, vertices_id, shared, 0};
    }
    set_level->mesh_count = from->mesh_count;
    return true;
}

static mu_mesh_set *build_from_source(muster_world *world, mu_mesh_set *mesh_set) {
    mesh_set->first_mesh_id = world->mesh_sets.next_mesh_id;
    for (uint32_t level = 0; level < mesh_set->asset->info.level_count; level++) {
        const mu_mesh_set_source_level *from =
            &mesh_set->source.levels[MU_MIN(level, mesh_set->source.level_count - 1)];
        if (!list_meshes(world, mesh_set, level) || !plan_level(world, mesh_set, from, level)) {
            mu_mesh_set_destroy(world, mesh_set);
            return NULL;
        }
    }
    mesh_set->mesh_id_count = (uint32_t)(world->mesh_sets.next_mesh_id - mesh_set->first_mesh_id);
    mesh_set->ref_count = 1;
    return mesh_set;
}

// The kind keeps the first reference to its own set, and destroys that set itself.
mu_mesh_set *mu_mesh_set_create_own(muster_world *world, uint32_t kind_index) {
    mu_kind *kind = mu_kind_at(world, kind_index);
    const muster_asset *asset = kind->asset;
    mu_mesh_set_source source = {.level_count = asset->info.level_count, .corrections = asset->corrections};
    source.tint_count = mu_asset_colour_count(asset); // so that dressing needs no slots of another size
    for (uint32_t i = 0; i < source.level_count; i++) {
        const mu_asset_level *level = &asset->levels[i];
        source.levels[i] = (mu_mesh_set_source_level){level->meshes, level->info.mesh_count, level->entries,
                                                      level->info.entry_count};
    }
    mu_mesh_set *mesh_set = allocate_mesh_set(world, kind_index, &source);
    return mesh_set ? build_from_source(world, mesh_set) : NULL;
}

mu_mesh_set *mu_mesh_set_create(muster_world *world, muster_kind kind, const mu_mesh_set_source *source) {
    if (!mu_kind_ref(world, kind)) {
        return NULL;
    }
    mu_mesh_set *mesh_set = allocate_mesh_set(world, kind.index, source);
    mesh_set = mesh_set ? build_from_source(world, mesh_set) : NULL;
    if (!mesh_set) {
        mu_kind_unref(world, kind);
    }
    return mesh_set;
}

static void destroy_combined(muster_world *world, mu_mesh_set *mesh_set) {
    mu_mesh_set *base = mesh_set->base;
    mu_mesh_set *overlay = mesh_set->overlay;
    mu_mesh_set **source = &base->first_combined;
    while (*source != mesh_set) {
        source = &(*source)->next;
    }
    *source = mesh_set->next;
    mu_mesh_set_destroy(world, mesh_set);
    mu_mesh_set_unref(world, base);
    mu_mesh_set_unref(world, overlay);
}

// A module's set waits for the next frame to retire, since the latest may still list its meshes.
void mu_mesh_set_unref(muster_world *world, mu_mesh_set *mesh_set) {
    MU_ASSERT(!mesh_set || mesh_set->ref_count > 0);
    if (!mesh_set || --mesh_set->ref_count > 0) {
        return;
    }
    if (mesh_set->base) {
        destroy_combined(world, mesh_set);
        return;
    }
    mesh_set->next = world->mesh_sets.retiring;
    world->mesh_sets.retiring = mesh_set;
    if (world->stage == MU_STAGE_DESTROYING) {
        mu_mesh_sets_retire(world);
    }
}

void mu_mesh_sets_retire(muster_world *world) {
    while (world->mesh_sets.retiring) {
        mu_mesh_set *mesh_set = world->mesh_sets.retiring;
        world->mesh_sets.retiring = mesh_set->next;
        mu_mesh_set_source source = mesh_set->source;
        muster_kind kind = mu_kind_handle(world, mesh_set->kind);
        mu_mesh_set_destroy(world, mesh_set);
        if (source.retired) {
            source.retired(source.context);
        }
        mu_kind_unref(world, kind);
    }
}

static void append_level(mu_mesh_set_level *set_level, const mu_mesh_set_level *part, uint32_t first_entry,
                         uint32_t *joints) {
    for (uint32_t i = 0; i < part->mesh_count; i++) {
        mu_drawn_mesh *mesh = &set_level->meshes[set_level->mesh_count++];
        *mesh = part->meshes[i];
        mesh->first_entry += first_entry;
    }
    for (uint32_t i = 0; i < part->entry_count; i++) {
        joints[first_entry + i] = part->shared->plan.entries[i].joint;
        set_level->corrections[first_entry + i] = part->corrections[i];
    }
}

static bool combine_level(muster_world *world, mu_mesh_set *mesh_set, const mu_mesh_set_level *base,
                          const mu_mesh_set_level *overlay, uint32_t level) {
    mu_mesh_set_level *set_level = &mesh_set->levels[level];
    set_level->meshes = MU_NEW(&mesh_set->arena, mu_drawn_mesh, base->mesh_count + overlay->mesh_count);
    uint32_t *joints = begin_level(world, mesh_set, set_level, base->entry_count + overlay->entry_count);
    if (!joints) {
        return false;
    }
    append_level(set_level, base, 0, joints);
    append_level(set_level, overlay, base->entry_count, joints);
    return finish_level(world, mesh_set, level, joints);
}

// The caller gets a reference.
static mu_mesh_set *combine(muster_world *world, mu_mesh_set *base, mu_mesh_set *overlay) {
    for (mu_mesh_set *mesh_set = base->first_combined; mesh_set; mesh_set = mesh_set->next) {
        if (mesh_set->overlay == overlay) {
            mesh_set->ref_count++;
            return mesh_set;
        }
    }
    mu_mesh_set *mesh_set = allocate_mesh_set(world, base->kind, &base->source);
    for (uint32_t level = 0; mesh_set && level < base->asset->info.level_count; level++) {
        if (!combine_level(world, mesh_set, &base->levels[level], &overlay->levels[level], level)) {
            mu_mesh_set_destroy(world, mesh_set);
            return NULL;
        }
    }
    if (mesh_set) {
        mesh_set->base = base;
        mesh_set->overlay = overlay;
        mesh_set->next = base->first_combined;
        mesh_set->ref_count = 1;
        base->first_combined = mesh_set;
        base->ref_count++;
        overlay->ref_count++;
    }
    return mesh_set;
}

// `current` on a new base, if that is given, and without one overlay. The caller gets a reference.
static mu_mesh_set *recombine(muster_world *world, mu_mesh_set *current, mu_mesh_set *new_base,
                              const mu_mesh_set *left_out) {
    if (!current->base) {
        mu_mesh_set *bottom = new_base ? new_base : current;
        bottom->ref_count++;
        return bottom;
    }
    if (current->overlay == left_out) {
        return recombine(world, current->base, new_base, NULL);
    }
    mu_mesh_set *base = recombine(world, current->base, new_base, left_out);
    mu_mesh_set *mesh_set = base ? combine(world, base, current->overlay) : NULL;
    mu_mesh_set_unref(world, base);
    return mesh_set;
}

static bool keeps_slots(const mu_mesh_set *before, const mu_mesh_set *after, mu_detail slots) {
    if (slots.shares_pose) {
        return before->pose_source == after->pose_source && before->tint_size == after->tint_size;
    }
    return same_palette(&before->levels[slots.level], &after->levels[slots.level]) &&
           same_palette(&before->levels[slots.shadow_level], &after->levels[slots.shadow_level]) &&
           mu_slot_size(before, slots) == mu_slot_size(after, slots);
}

void mu_character_assign_mesh_set(muster_world *world, uint32_t index, mu_mesh_set *mesh_set) {
    mu_character *character = mu_character_at(world, index);
    mu_mesh_set *old = mu_mesh_set_of(world, character);
    if (mesh_set == old) {
        return;
    }
    // An outfit on the same palette entries keeps its slots, and so its motion vectors.
    if (!keeps_slots(old, mesh_set, character->slots)) {
        mu_palette_release(world, character);
    }
    mesh_set->ref_count++;
    character->mesh_set = (uint16_t)mesh_set->index;
    character->requests.repose = true;
    if (mesh_set->kind != old->kind) {
        mu_items_change_kind(world, index, mu_kind_at(world, old->kind));
        mu_riders_change_kind(world, index, old->asset);
    }
    mu_character_update_bounds(world, index);
    mu_mesh_set_unref(world, old);
}

// Takes over the caller's reference. NULL is a failure that has been reported.
static bool assign_and_unref(muster_world *world, muster_character character, mu_mesh_set *mesh_set) {
    if (mesh_set) {
        mu_character_assign_mesh_set(world, character.index, mesh_set);
        mu_mesh_set_unref(world, mesh_set);
    }
    return mesh_set != NULL;
}

static mu_mesh_set *require_mesh_set(muster_world *world, muster_character handle,
                                     const mu_mesh_set *mesh_set) {
    const mu_character *character = mu_character_require(world, handle);
    if (character && mesh_set && mesh_set->kind != mu_mesh_set_of(world, character)->kind) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT,
                     "that was made for another body; bake it for this one");
        return NULL;
    }
    return character ? mu_mesh_set_of(world, character) : NULL;
}

bool mu_character_set_base_meshes(muster_world *world, muster_character character, mu_mesh_set *mesh_set) {
    mu_mesh_set *current = require_mesh_set(world, character, mesh_set);
    return current && assign_and_unref(
                          world, character,
                          recombine(world, current,
                                    mesh_set ? mesh_set : mu_kind_at(world, current->kind)->mesh_set, NULL));
}

bool mu_character_add_overlay(muster_world *world, muster_character character, mu_mesh_set *mesh_set) {
    mu_mesh_set *current = require_mesh_set(world, character, mesh_set);
    return current && assign_and_unref(world, character, combine(world, current, mesh_set));
}

bool mu_character_remove_overlay(muster_world *world, muster_character character, mu_mesh_set *mesh_set) {
    mu_mesh_set *current = require_mesh_set(world, character, NULL);
    return current && assign_and_unref(world, character, recombine(world, current, NULL, mesh_set));
}

void mu_character_remove_overlays(muster_world *world, uint32_t character_index) {
    mu_mesh_set *bottom = mu_mesh_set_of(world, mu_character_at(world, character_index));
    while (bottom->base) {
        bottom = bottom->base;
    }
    mu_character_assign_mesh_set(world, character_index, bottom);
}
