// Picking, figures, and saving.
#include "crowd.h"

#include <string.h>

static gd_variant pick(method_call *call) {
    muster_world *world = world_of(call);
    muster_ray ray = {gd_to_vector3(call->arguments[0]), gd_to_vector3(call->arguments[1]),
                      gd_to_float(call->arguments[2]), to_character(gd_to_int(call->arguments[3]))};
    if (!gd_to_bool(call->arguments[1])) {
        return fail(call, "the direction is zero; give the way that the ray points");
    }
    muster_hit hit;
    if (!muster_pick(world, &ray, &hit, sizeof hit)) {
        return GD_NIL;
    }
    const muster_asset *asset = muster_get_asset(world, muster_get_kind(world, hit.character));
    const char *bone = muster_asset_name(asset, MUSTER_NAME_JOINT, hit.joint);
    gd_variant fields = gd_empty(GD_TYPE(DICTIONARY));
    gd_set_field(fields, "character", from_character(hit.character));
    gd_set_field(fields, "bone", gd_name(bone ? bone : ""));
    gd_set_field(fields, "position", gd_vector3(hit.position));
    gd_set_field(fields, "distance", gd_float(hit.distance));
    return fields;
}

static gd_variant get_bounds(method_call *call) {
    muster_bounds bounds;
    bool found = gd_to_int(call->arguments[0]) == 0
                     ? muster_get_world_bounds(world_of(call), &bounds)
                     : muster_get_bounds(world_of(call), character_at(call, 0), &bounds);
    return found ? from_bounds(bounds) : GD_NIL;
}

static gd_variant get_stats(method_call *call) {
    const crowd *self = call->self;
    muster_world *world = world_of(call);
    const muster_frame *frame = muster_get_frame(world);
    muster_outfit_stats outfits;
    muster_get_outfit_stats(world, &outfits, sizeof outfits);
    gd_variant fields = gd_empty(GD_TYPE(DICTIONARY));
    gd_set_field(fields, "characters", gd_int(muster_list_characters(world, NULL, 0)));
    gd_set_field(fields, "items", gd_int(muster_list_items(world, NULL, 0)));
    gd_set_field(fields, "assets", gd_int((int64_t)self->asset_count));
    gd_set_field(fields, "posed", gd_int(frame->posed_count));
    gd_set_field(fields, "shared", gd_int(frame->shared_count));
    gd_set_field(fields, "draws", gd_int(frame->batch_count));
    gd_set_field(fields, "triangles", gd_int((int64_t)frame->triangle_count));
    gd_set_field(fields, "upload_bytes", gd_int((int64_t)self->upload_bytes));
    gd_set_field(fields, "outfit_rebuilds", gd_int((int64_t)outfits.rebuilds));
    return fields;
}

// A crowd's state is Muster's snapshot, then the carriers of its items, then this.
typedef struct state_end {
    uint32_t carried_size; // in bytes
    uint32_t carried_hash; // the snapshot has a checksum of its own
} state_end;

// Not Godot's hash(), which may change between its versions.
static uint32_t hash_bytes(const void *bytes, size_t size) {
    gd_variant digest = gd_call(gd_call(gd_bytes(bytes, size), "hex_encode"), "md5_buffer");
    return (uint32_t)gd_to_int(GD_CALL(digest, "decode_u32", gd_int(0)));
}

static gd_variant save_state(method_call *call) {
    crowd *self = call->self;
    muster_world *world = world_of(call);
    despawn_orphans(self);
    size_t size = muster_save_world(world, NULL, 0);
    size_t carried_size = self->carried_count * sizeof *self->carried;
    state_end end = {(uint32_t)carried_size, hash_bytes(self->carried, carried_size)};
    uint8_t *buffer;
    gd_variant bytes =
        gd_new_array(GD_TYPE(PACKED_BYTE_ARRAY), size + carried_size + sizeof end, (void *)&buffer);
    if (carried_size > 0) {
        memcpy(buffer + size, self->carried, carried_size);
    }
    memcpy(buffer + size + carried_size, &end, sizeof end);
    return gd_to_bool(check(call, size > 0 && muster_save_world(world, buffer, size) == size)) ? bytes
                                                                                               : GD_NIL;
}

static gd_variant restore_state(method_call *call) {
    crowd *self = call->self;
    if (gd_to_object(self->base.properties[ASSET])) {
        kind_of_resource(call, GD_NIL);
    }
    const uint8_t *bytes = gd_elements(call->arguments[0]);
    size_t size = gd_size(call->arguments[0]);
    state_end end = {.carried_size = UINT32_MAX};
    if (size >= sizeof end) {
        size -= sizeof end;
        memcpy(&end, bytes + size, sizeof end);
    }
    size_t carried_size = end.carried_size;
    if (carried_size > size || carried_size % sizeof *self->carried != 0 ||
        end.carried_hash != hash_bytes(bytes + size - carried_size, carried_size)) {
        return fail(call, "the snapshot is damaged or cut short; give what save_state() returned");
    }
    size -= carried_size;
    if (!muster_restore_world(world_of(call), bytes, size)) {
        return check(call, false);
    }
    self->carried = memcpy(gd_resize(self->carried, carried_size), bytes + size, carried_size);
    self->carried_count = carried_size / sizeof *self->carried;
    return gd_bool(true);
}

static gd_variant save_character(method_call *call) {
    muster_world *world = world_of(call);
    muster_character character = character_at(call, 0);
    size_t size = muster_save_character(world, character, NULL, 0);
    void *buffer;
    gd_variant bytes = gd_new_array(GD_TYPE(PACKED_BYTE_ARRAY), size, (void *)&buffer);
    bool ok = size > 0 && muster_save_character(world, character, buffer, size) == size;
    return gd_to_bool(check(call, ok)) ? bytes : GD_NIL;
}

static gd_variant restore_character(method_call *call) {
    gd_variant bytes = call->arguments[1];
    return check(call, muster_restore_character(world_of(call), character_at(call, 0), gd_elements(bytes),
                                                gd_size(bytes)));
}

const method_row query_methods[] = {
    {"pick(from: Vector3, direction: Vector3, max_distance: float = INF, ignore: int = 0) -> Dictionary",
     pick,
     "The nearest bone that a ray meets, as a capsule that is fitted to its skin. The result has the "
     "[code]character[/code], the [code]bone[/code], the [code]position[/code] and the "
     "[code]distance[/code], or "
     "is empty for a miss. [param ignore] may be a character, such as the shooter."},
    {"get_bounds(character: int = 0) -> AABB", get_bounds,
     "A box that holds a character and its items in every pose, or with 0 the whole crowd."},
    {"get_stats() -> Dictionary", get_stats,
     "The numbers of [code]characters[/code], [code]items[/code], loaded [code]assets[/code] and "
     "[code]outfit_rebuilds[/code]. For the latest frame, with its shadows: characters [code]posed[/code] "
     "and in a [code]shared[/code] pose, "
     "[code]draws[/code], [code]triangles[/code] and [code]upload_bytes[/code]."},
    {"save_state() -> PackedByteArray", save_state,
     "Every character, item and garment, with their handles, their outfits and all that they play."},
    {"restore_state(state: PackedByteArray) -> bool", restore_state,
     "Replaces every character and item by what [method save_state] gave, in this crowd or another. Call "
     "[method prepare] first for each asset but [member asset]. A state that is damaged, or for another "
     "bake, is refused."},
    {"save_character(character: int) -> PackedByteArray", save_character,
     "One character's transform, tint, outfit and settings, and all that it plays."},
    {"restore_character(character: int, state: PackedByteArray) -> bool", restore_character,
     "Gives what [method save_character] gave to any character of the same asset."},
    {0},
};
