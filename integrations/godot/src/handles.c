// Handles as ints, and arguments that name things.
#include "crowd.h"

#define INDEX_BITS 28 // then the type, and the generation in the upper half
#define MAX_LISTED_NAMES 24

int64_t pack_handle(handle_type type, uint32_t index, uint32_t generation) {
    return generation ? (int64_t)((uint64_t)generation << 32 | (uint64_t)type << INDEX_BITS | index) : 0;
}

gd_variant from_character(muster_character character) {
    return gd_int(pack_handle(CHARACTER, character.index, character.generation));
}

handle_type type_of(int64_t handle) {
    return (handle_type)((uint32_t)handle >> INDEX_BITS);
}

static uint32_t index_of(int64_t handle) {
    return (uint32_t)handle & ((1U << INDEX_BITS) - 1);
}

static uint32_t generation_of(int64_t handle, handle_type type) {
    return type_of(handle) == type ? (uint32_t)((uint64_t)handle >> 32) : 0;
}

muster_character to_character(int64_t handle) {
    return (muster_character){index_of(handle), generation_of(handle, CHARACTER)};
}

muster_item to_item(int64_t handle) {
    return (muster_item){index_of(handle), generation_of(handle, ITEM)};
}

muster_garment to_garment(int64_t handle) {
    return (muster_garment){index_of(handle), generation_of(handle, GARMENT)};
}

bool is_alive(const crowd *self, int64_t handle) {
    return self->world && (muster_character_is_valid(self->world, to_character(handle)) ||
                           muster_item_is_valid(self->world, to_item(handle)));
}

handle_type type_at(const method_call *call, int index) {
    return type_of(gd_to_int(call->arguments[index]));
}

static int64_t handle_at(method_call *call, int index, handle_type type) {
    int64_t handle = gd_to_int(call->arguments[index]);
    if (type_of(handle) != type || !is_alive(call->self, handle)) {
        fail(call,
             "argument %d names no %s of this crowd, or one that was despawned; keep what %s gives, and ask "
             "is_valid()",
             index + 1, type == ITEM ? "item" : "character",
             type == ITEM ? "equip() or spawn_item()" : "spawn()");
        return 0;
    }
    return handle;
}

muster_character character_at(method_call *call, int index) {
    return to_character(handle_at(call, index, CHARACTER));
}

muster_item item_at(method_call *call, int index) {
    return to_item(handle_at(call, index, ITEM));
}

muster_character *characters_at(method_call *call, int index, uint32_t *count) {
    *count = (uint32_t)gd_size(call->arguments[index]);
    const int64_t *handles = gd_elements(call->arguments[index]);
    muster_character *characters = gd_scratch(*count, sizeof *characters);
    for (uint32_t i = 0; i < *count; i++) {
        characters[i] = to_character(handles[i]);
    }
    return characters;
}

static const char *suggest_names(const muster_asset *asset, muster_name_type type, const char *name) {
    gd_variant names = list_names(asset, type);
    size_t count = gd_size(names);
    if (count == 0) {
        return type == MUSTER_NAME_SOCKET      ? "it has none, so bake it with --socket"
               : type == MUSTER_NAME_CLIP      ? "it has none, so bake it with --clips"
               : type >= MUSTER_NAME_PARAMETER ? "it has none, so bake it with a --controller that does"
                                               : "it has none";
    }
    if (count <= MAX_LISTED_NAMES) {
        return gd_to_text(gd_format("use one of: %s", gd_to_text(GD_CALL(gd_string(", "), "join", names))));
    }
    uint32_t nearest = 0;
    float best = -1;
    for (uint32_t i = 0; i < count; i++) {
        float similarity =
            gd_to_float(GD_CALL(gd_string(name), "similarity", gd_string(muster_asset_name(asset, type, i))));
        nearest = similarity > best ? i : nearest;
        best = similarity > best ? similarity : best;
    }
    return gd_to_text(gd_format("the nearest is \"%s\", and MusterAsset lists them all",
                                muster_asset_name(asset, type, nearest)));
}

uint32_t name_at(method_call *call, int index, muster_kind kind, muster_name_type type) {
    static const char *const words[] = {"bone",  "clip",  "blend shape", "socket",  "parameter",
                                        "state", "event", "layer",       "IK chain"};
    const muster_asset *asset = call->failed ? NULL : muster_get_asset(world_of(call), kind);
    const char *name = gd_to_text(call->arguments[index]);
    uint32_t found = asset ? muster_asset_find(asset, type, name) : MUSTER_NONE;
    if (asset && found == MUSTER_NONE) {
        gd_variant resource = resource_of_kind(call->self, kind);
        fail(call, "%s has no %s \"%s\"; %s", gd_to_object(resource) ? asset_label(resource) : "the asset",
             words[type], name, suggest_names(asset, type, name));
    }
    return found;
}

uint32_t own_name_at(method_call *call, int index, muster_name_type type) {
    return name_at(call, index, muster_get_kind(world_of(call), character_at(call, 0)), type);
}

gd_variant check(method_call *call, bool ok) {
    if (!ok) {
        fail(call, "%s", muster_world_error(world_of(call))->message);
    }
    return gd_bool(!call->failed);
}

int32_t int_at(const method_call *call, int index) {
    int64_t value = gd_to_int(call->arguments[index]);
    return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : (int32_t)value;
}
