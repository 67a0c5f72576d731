// The meshes that characters show: a kind's own, a module's in their place, and overlays on either.
#include "runtime/world/items.h"

#define MOST_LOOKS (UINT16_MAX + 1U)

static mu_mesh_set *begin_look(muster_world *world, uint32_t kind, const mu_mesh_set_source *source) {
    uint32_t index = world->first_free_look;
    while (index < world->looks.count && world->looks.items[index]) {
        index++;
    }
    if (index == MOST_LOOKS) {
        mu_error_set(&world->error, MUSTER_ERROR_LIMIT,
                     "a world holds %u kinds and outfits at most; use fewer", MOST_LOOKS);
        return NULL;
    }
    mu_arena arena = mu_arena_make(&world->arena.allocator);
    bool has_room = index < world->looks.count || MU_LIST_PUSH(&world->arena, &world->looks, NULL);
    mu_mesh_set *look = has_room ? MU_NEW(&arena, mu_mesh_set, 1) : NULL;
    if (!look) {
        mu_fail_memory(&world->error);
        return NULL;
    }
    *look = (mu_mesh_set){.arena = arena,
                          .asset = world->kinds.items[kind].asset,
                          .kind = kind,
                          .index = index,
                          .source = *source};
    world->first_free_look = index + 1;
    return world->looks.items[index] = look;
}

void mu_mesh_set_destroy(muster_world *world, mu_mesh_set *look) {
    mu_world_retire_mesh_ids(world, look->first_mesh_id, look->mesh_id_count);
    world->looks.items[look->index] = NULL;
    world->first_free_look = MU_MIN(world->first_free_look, look->index);
    mu_arena arena = look->arena;
    mu_arena_clear(&arena);
}

static bool make_plan(muster_world *world, mu_mesh_set *look, mu_mesh_set_level *shape) {
    if (shape->entry_count > MU_MAX_ENTRIES) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT, "a palette holds %d matrices at most; wear less",
                       MU_MAX_ENTRIES);
    }
    shape->owns_plan = true;
    shape->plan = MU_NEW(&look->arena, mu_pose_plan, 1);
    return (shape->plan && mu_pose_plan_init(shape->plan, &look->arena, look->asset, shape->entry_count)) ||
           mu_fail_memory(&world->error);
}

static bool finish_shape(muster_world *world, const mu_mesh_set *look, mu_mesh_set_level *shape) {
    if (shape->owns_plan) {
        shape->plan->serial = look->index * MUSTER_MAX_LEVELS + (uint32_t)(shape - look->shapes);
        mu_pose_plan_build(shape->plan, world->kinds.items[look->kind].socket_uses);
    }
    uint32_t floats = look->asset->info.morph_count + 4 * look->source.tint_count;
    shape->slot_size = shape->plan->entry_count + mu_whole_runs((floats + 11) / 12);
    return mu_slot_class_find(world, shape->slot_size, &shape->slot_class);
}

// A look on the kind's own entries shares its plan, and so its characters share vectors in the kernel.
static bool plan_level(muster_world *world, mu_mesh_set *look, const mu_mesh_set_find_level *from,
                       uint32_t level) {
    mu_mesh_set_level *shape = &look->shapes[level];
    const mu_mesh_set *own = world->kinds.items[look->kind].look;
    shape->entry_count = from->entry_count;
    if (own && from->entries == own->source.levels[level].entries &&
        from->entry_count == own->shapes[level].entry_count &&
        look->source.corrections == own->source.corrections) {
        shape->plan = own->shapes[level].plan;
        return true;
    }
    if (!make_plan(world, look, shape)) {
        return false;
    }
    for (uint32_t i = 0; i < from->entry_count; i++) {
        uint32_t correction = from->entries[i].correction;
        shape->plan->entries[i].joint = from->entries[i].joint;
        shape->plan->entries[i].correction =
            correction == MUSTER_NONE ? NULL : &look->source.corrections[correction];
    }
    return true;
}

static bool list_meshes(muster_world *world, mu_mesh_set *look, uint32_t level) {
    mu_mesh_set_level *shape = &look->shapes[level];
    if (level >= look->source.level_count) {
        shape->meshes = shape[-1].meshes;
        shape->mesh_count = shape[-1].mesh_count;
        return true;
    }
    const mu_mesh_set_find_level *from = &look->source.levels[level];
    shape->meshes = MU_NEW(&look->arena, mu_drawn_mesh, from->mesh_count);
    if (!shape->meshes) {
        return mu_fail_memory(&world->error);
    }
    for (; shape->mesh_count < from->mesh_count; shape->mesh_count++) {
        shape->meshes[shape->mesh_count] =
            (mu_drawn_mesh){&from->meshes[shape->mesh_count], mu_world_new_mesh_ids(world, 1), 0};
    }
    return true;
}

static mu_mesh_set *build_from_source(muster_world *world, mu_mesh_set *look) {
    look->first_mesh_id = world->next_mesh_id;
    for (uint32_t level = 0; level < look->asset->info.level_count; level++) {
        const mu_mesh_set_find_level *from =
            &look->source.levels[MU_MIN(level, look->source.level_count - 1)];
        if (!list_meshes(world, look, level) || !plan_level(world, look, from, level) ||
            !finish_shape(world, look, &look->shapes[level])) {
            mu_mesh_set_destroy(world, look);
            return NULL;
        }
    }
    look->mesh_id_count = (uint32_t)(world->next_mesh_id - look->first_mesh_id);
    look->holds = 1;
    return look;
}

// The kind keeps its own look's first hold, and destroys that look itself.
mu_mesh_set *mu_mesh_set_create_own(muster_world *world, uint32_t kind_index) {
    mu_kind *kind = &world->kinds.items[kind_index];
    const muster_asset *asset = kind->asset;
    mu_mesh_set_source source = {.level_count = asset->info.level_count, .corrections = asset->corrections};
    source.tint_count = mu_asset_colour_count(asset); // so that dressing needs no slots of another size
    for (uint32_t i = 0; i < source.level_count; i++) {
        const mu_asset_level *level = &asset->levels[i];
        source.levels[i] = (mu_mesh_set_find_level){level->meshes, level->info.mesh_count, level->entries,
                                                    level->info.entry_count};
    }
    mu_mesh_set *look = begin_look(world, kind_index, &source);
    if (!look) {
        return NULL;
    }
    kind->socket_uses = MU_NEW(&look->arena, uint32_t, asset->info.socket_count);
    if (!mu_arena_ok(&look->arena, &world->error)) {
        mu_mesh_set_destroy(world, look);
        return NULL;
    }
    return build_from_source(world, look);
}

mu_mesh_set *mu_mesh_set_create(muster_world *world, muster_kind kind, const mu_mesh_set_source *source) {
    if (!mu_kind_hold(world, kind)) {
        return NULL;
    }
    mu_mesh_set *look = begin_look(world, kind.index, source);
    look = look ? build_from_source(world, look) : NULL;
    if (!look) {
        mu_kind_drop(world, kind);
    }
    return look;
}

static void destroy_layered(muster_world *world, mu_mesh_set *look) {
    mu_mesh_set *base = look->base;
    mu_mesh_set *overlay = look->overlay;
    mu_mesh_set **source = &base->first_layered;
    while (*source != look) {
        source = &(*source)->next;
    }
    *source = look->next;
    mu_mesh_set_destroy(world, look);
    mu_mesh_set_drop(world, base);
    mu_mesh_set_drop(world, overlay);
}

// A module's look waits for the next frame to retire, since the latest may still list its meshes.
void mu_mesh_set_drop(muster_world *world, mu_mesh_set *look) {
    if (!look || --look->holds > 0) {
        return;
    }
    if (look->base) {
        destroy_layered(world, look);
        return;
    }
    look->next = world->retiring;
    world->retiring = look;
    if (world->is_ending) {
        mu_mesh_sets_retire(world);
    }
}

void mu_mesh_sets_retire(muster_world *world) {
    while (world->retiring) {
        mu_mesh_set *look = world->retiring;
        world->retiring = look->next;
        mu_mesh_set_source source = look->source;
        muster_kind kind = mu_kind_handle(world, look->kind);
        mu_mesh_set_destroy(world, look);
        if (source.retired) {
            source.retired(source.context);
        }
        mu_kind_drop(world, kind);
    }
}

void mu_mesh_sets_replan(muster_world *world) {
    bool any_stale = false;
    for (size_t i = 0; i < world->kinds.count; i++) {
        any_stale |= world->kinds.items[i].plans_are_stale;
    }
    for (size_t i = 0; any_stale && i < world->looks.count; i++) {
        mu_mesh_set *look = world->looks.items[i];
        const mu_kind *kind = look ? &world->kinds.items[look->kind] : NULL;
        for (uint32_t level = 0; kind && kind->plans_are_stale && level < look->asset->info.level_count;
             level++) {
            if (look->shapes[level].owns_plan) {
                mu_pose_plan_build(look->shapes[level].plan, kind->socket_uses);
            }
        }
    }
    for (size_t i = 0; i < world->kinds.count; i++) {
        world->kinds.items[i].plans_are_stale = false;
    }
}

static void append_shape(mu_mesh_set_level *shape, const mu_mesh_set_level *part, uint32_t first_entry) {
    for (uint32_t i = 0; i < part->mesh_count; i++) {
        mu_drawn_mesh *mesh = &shape->meshes[shape->mesh_count++];
        *mesh = part->meshes[i];
        mesh->first_entry += first_entry;
    }
    for (uint32_t i = 0; i < part->entry_count; i++) {
        shape->plan->entries[first_entry + i] = part->plan->entries[i];
    }
}

static bool layer_shape(muster_world *world, mu_mesh_set *look, const mu_mesh_set_level *base,
                        const mu_mesh_set_level *overlay, mu_mesh_set_level *shape) {
    shape->entry_count = base->entry_count + overlay->entry_count;
    shape->meshes = MU_NEW(&look->arena, mu_drawn_mesh, base->mesh_count + overlay->mesh_count);
    if (!mu_arena_ok(&look->arena, &world->error) || !make_plan(world, look, shape)) {
        return false;
    }
    append_shape(shape, base, 0);
    append_shape(shape, overlay, base->entry_count);
    return finish_shape(world, look, shape);
}

// The result is held for the caller.
static mu_mesh_set *layer(muster_world *world, mu_mesh_set *base, mu_mesh_set *overlay) {
    for (mu_mesh_set *look = base->first_layered; look; look = look->next) {
        if (look->overlay == overlay) {
            look->holds++;
            return look;
        }
    }
    mu_mesh_set *look = begin_look(world, base->kind, &base->source);
    for (uint32_t level = 0; look && level < base->asset->info.level_count; level++) {
        if (!layer_shape(world, look, &base->shapes[level], &overlay->shapes[level], &look->shapes[level])) {
            mu_mesh_set_destroy(world, look);
            return NULL;
        }
    }
    if (look) {
        look->base = base;
        look->overlay = overlay;
        look->next = base->first_layered;
        look->holds = 1;
        base->first_layered = look;
        base->holds++;
        overlay->holds++;
    }
    return look;
}

// `worn` on another body, if that is given, and without one overlay. The result is held for the caller.
static mu_mesh_set *restack(muster_world *world, mu_mesh_set *worn, mu_mesh_set *body,
                            const mu_mesh_set *left_out) {
    if (!worn->base) {
        mu_mesh_set *bottom = body ? body : worn;
        bottom->holds++;
        return bottom;
    }
    if (worn->overlay == left_out) {
        return restack(world, worn->base, body, NULL);
    }
    mu_mesh_set *base = restack(world, worn->base, body, left_out);
    mu_mesh_set *look = base ? layer(world, base, worn->overlay) : NULL;
    mu_mesh_set_drop(world, base);
    return look;
}

void mu_character_wear(muster_world *world, uint32_t index, mu_mesh_set *look) {
    mu_character *body = mu_character_at(world, index);
    mu_mesh_set *old = mu_mesh_set_of(world, body);
    if (look == old) {
        return;
    }
    // An outfit on the same palette entries keeps its slots, and so its motion vectors.
    const mu_mesh_set_level *before = &old->shapes[body->palette_level];
    const mu_mesh_set_level *after = &look->shapes[body->palette_level];
    if (before->plan != after->plan || before->slot_size != after->slot_size) {
        mu_slots_release(world, body);
    }
    look->holds++;
    body->look = (uint16_t)look->index;
    body->flags |= MU_STALE;
    if (look->kind != old->kind) {
        mu_items_change_body(world, index, &world->kinds.items[old->kind]);
    }
    mu_items_summarise(world, index);
    mu_mesh_set_drop(world, old);
}

// Takes over the caller's hold. NULL is a failure that has been reported.
static bool wear_held(muster_world *world, muster_character character, mu_mesh_set *look) {
    if (look) {
        mu_character_wear(world, character.index, look);
        mu_mesh_set_drop(world, look);
    }
    return look != NULL;
}

static mu_mesh_set *require_wearer(muster_world *world, muster_character character, const mu_mesh_set *look) {
    const mu_character *body = mu_character_require(world, character);
    if (body && look && look->kind != mu_mesh_set_of(world, body)->kind) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT,
                     "that was made for another body; bake it for this one");
        return NULL;
    }
    return body ? mu_mesh_set_of(world, body) : NULL;
}

bool mu_character_set_body(muster_world *world, muster_character character, mu_mesh_set *look) {
    mu_mesh_set *worn = require_wearer(world, character, look);
    return worn && wear_held(world, character,
                             restack(world, worn, look ? look : world->kinds.items[worn->kind].look, NULL));
}

void mu_character_update_bounds(muster_world *world, muster_character character) {
    mu_items_summarise(world, character.index);
}

bool mu_character_add_overlay(muster_world *world, muster_character character, mu_mesh_set *look) {
    mu_mesh_set *worn = require_wearer(world, character, look);
    return worn && wear_held(world, character, layer(world, worn, look));
}

bool mu_character_remove_overlay(muster_world *world, muster_character character, mu_mesh_set *look) {
    mu_mesh_set *worn = require_wearer(world, character, NULL);
    return worn && wear_held(world, character, restack(world, worn, NULL, look));
}
