// Items, riders and garments.
#include "crowd.h"

#include <string.h>

// Muster only detaches the items of a carrier that goes, and a script would seldom think to free them.
static void set_carrier(crowd *self, muster_item item, int64_t carrier) {
    if (item.index >= self->carried_count) {
        size_t count = 2 * (size_t)item.index + 16;
        self->carried = gd_resize(self->carried, count * sizeof *self->carried);
        memset(self->carried + self->carried_count, 0, (count - self->carried_count) * sizeof *self->carried);
        self->carried_count = count;
    }
    self->carried[item.index] = (carried_item){pack_handle(ITEM, item.index, item.generation), carrier};
}

void despawn_orphans(crowd *self) {
    while (self->has_orphans) {
        self->has_orphans = false;
        for (size_t i = 0; i < self->carried_count; i++) {
            carried_item each = self->carried[i];
            if (each.carrier != 0 && !is_alive(self, each.carrier) && is_alive(self, each.item)) {
                self->has_orphans |= muster_despawn_item(self->world, to_item(each.item));
            }
        }
    }
}

static muster_kind given_kind_at(method_call *call, int index) {
    if (!gd_to_object(call->arguments[index])) {
        fail(call, "the asset is null; load a .muster file, and check its path");
    }
    return kind_of_resource(call, call->arguments[index]);
}

static muster_item new_item(method_call *call, int asset_argument) {
    muster_item item = muster_spawn_item(world_of(call), given_kind_at(call, asset_argument));
    check(call, item.generation != 0);
    return item;
}

static gd_variant spawn_item(method_call *call) {
    muster_item item = new_item(call, 0);
    return gd_int(pack_handle(ITEM, item.index, item.generation));
}

// The socket and the offset are the third and fourth arguments.
static bool attach_item(method_call *call, muster_item item, int carrier) {
    muster_world *world = world_of(call);
    muster_transform offset = to_transform(call->arguments[3]);
    if (type_at(call, carrier) == ITEM) {
        muster_item_state state = {0};
        muster_item other = item_at(call, carrier);
        muster_get_item_state(world, other, &state, sizeof state);
        check(call, muster_attach_to_item(world, item, other,
                                          name_at(call, 2, state.kind, MUSTER_NAME_SOCKET), &offset));
    } else {
        muster_character body = character_at(call, carrier);
        check(call,
              muster_attach(world, item, body,
                            name_at(call, 2, muster_get_kind(world, body), MUSTER_NAME_SOCKET), &offset));
    }
    if (!call->failed) {
        set_carrier(call->self, item, gd_to_int(call->arguments[carrier]));
    }
    return !call->failed;
}

static gd_variant equip(method_call *call) {
    muster_item item = new_item(call, 1);
    if (!attach_item(call, item, 0)) {
        muster_despawn_item(world_of(call), item);
        return GD_NIL;
    }
    return gd_int(pack_handle(ITEM, item.index, item.generation));
}

static gd_variant attach(method_call *call) {
    if (type_at(call, 0) == ITEM) {
        return gd_bool(attach_item(call, item_at(call, 0), 1));
    }
    muster_world *world = world_of(call);
    muster_transform offset = to_transform(call->arguments[3]);
    muster_character rider = character_at(call, 0);
    muster_character carrier = character_at(call, 1);
    uint32_t socket = name_at(call, 2, muster_get_kind(world, carrier), MUSTER_NAME_SOCKET);
    return check(call, muster_mount(world, rider, carrier, socket, &offset));
}

static gd_variant set_free(method_call *call, muster_item item, bool ok) {
    if (ok) {
        set_carrier(call->self, item, 0);
    }
    return check(call, ok);
}

static gd_variant detach(method_call *call) {
    if (type_at(call, 0) != ITEM) {
        return check(call, muster_dismount(world_of(call), character_at(call, 0)));
    }
    muster_item item = item_at(call, 0);
    return set_free(call, item, muster_detach(world_of(call), item));
}

static gd_variant drop(method_call *call) {
    muster_item item = item_at(call, 0);
    muster_transform transform = to_transform(call->arguments[1]);
    return set_free(call, item, muster_drop(world_of(call), item, &transform));
}

static gd_variant get_socket_transform(method_call *call) {
    muster_matrix matrix;
    bool found = muster_get_socket(world_of(call), character_at(call, 0),
                                   own_name_at(call, 1, MUSTER_NAME_SOCKET), &matrix);
    return found ? from_matrix(&matrix) : GD_NIL;
}

static muster_garment_form form_at(const method_call *call, int index) {
    return gd_to_bool(call->arguments[index]) ? MUSTER_GARMENT_LIVE : MUSTER_GARMENT_FITTED;
}

static muster_garment garment_at(const method_call *call, int index) {
    return to_garment(gd_to_int(call->arguments[index]));
}

static gd_variant wear(method_call *call) {
    muster_world *world = world_of(call);
    muster_kind kind = given_kind_at(call, 1);
    muster_garment garment = type_at(call, 0) == GARMENT
                                 ? muster_wear_over(world, garment_at(call, 0), kind, form_at(call, 2))
                                 : muster_wear(world, character_at(call, 0), kind, form_at(call, 2));
    check(call, garment.generation != 0);
    return gd_int(pack_handle(GARMENT, garment.index, garment.generation));
}

static gd_variant set_garment_live(method_call *call) {
    return check(call, muster_set_garment_form(world_of(call), garment_at(call, 0), form_at(call, 1)));
}

static gd_variant set_garment_blend_shape(method_call *call) {
    return check(call, muster_set_garment_morph(world_of(call), garment_at(call, 0),
                                                (uint32_t)int_at(call, 1), gd_to_float(call->arguments[2])));
}

const method_row equipment_methods[] = {
    {"equip(carrier: int, asset: MusterAsset, socket: StringName, offset: Transform3D = Transform3D()) -> "
     "int",
     equip,
     "Makes an item of a rigid asset, puts it on a socket of a character or of another item, and returns its "
     "handle, or 0. It takes its character's level of detail."},
    {"spawn_item(asset: MusterAsset) -> int", spawn_item,
     "Makes an item of a rigid asset, and returns its handle, or 0. It is hidden until it is attached or "
     "dropped."},
    {"attach(handle: int, carrier: int, socket: StringName, offset: Transform3D = Transform3D()) -> bool",
     attach,
     "Moves an item to a socket of a character or of another item. A character can ride on another in this "
     "way."},
    {"detach(handle: int) -> bool", detach,
     "Takes an item off its socket, and hides it. A rider stays where it is."},
    {"drop(item: int, transform: Transform3D) -> bool", drop,
     "Leaves an item in the world. Call it again to move the item. [method get_transform_of] gives where it "
     "is now."},
    {"get_socket_transform(character: int, socket: StringName) -> Transform3D", get_socket_transform,
     "A socket in the latest pose. [MusterSocket] makes a node follow one."},
    {"wear(wearer: int, asset: MusterAsset, live: bool = false) -> int", wear,
     "Puts on a garment from [code]muster wrap[/code], and returns its handle, or 0. [param wearer] is a "
     "character, "
     "or the garment that this one was made for. A [param live] garment follows the body's surface exactly, "
     "at the "
     "cost of a draw and CPU skinning for each wearer. [method despawn] takes it off."},
    {"set_garment_live(garment: int, live: bool) -> bool", set_garment_live,
     "Switches a garment between its two forms."},
    {"set_garment_blend_shape(garment: int, index: int, weight: float) -> bool", set_garment_blend_shape,
     "Sets a live garment's own blend shape, by its place in [method MusterAsset.get_blend_shape_names]."},
    {0},
};
