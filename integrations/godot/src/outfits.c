// Characters whose asset is a baked wardrobe.
#include "crowd.h"

#include <string.h>

static gd_variant place_item(method_call *call) {
    const char *item = gd_to_text(call->arguments[3]);
    return check(call,
                 muster_place_item(world_of(call), character_at(call, 0), gd_to_text(call->arguments[1]),
                                   gd_to_text(call->arguments[2]), item[0] ? item : NULL));
}

static const muster_wardrobe *wardrobe_of(method_call *call, muster_kind kind) {
    const muster_wardrobe *wardrobe = call->failed ? NULL : muster_get_wardrobe(world_of(call), kind);
    if (!wardrobe) {
        fail(call, "the asset has no wardrobe; bake one, as in `muster bake hero.wardrobe.json`");
    }
    return wardrobe;
}

static const muster_wardrobe *own_wardrobe(method_call *call) {
    return wardrobe_of(call, muster_get_kind(world_of(call), character_at(call, 0)));
}

static gd_variant get_placed_item(method_call *call) {
    const muster_wardrobe *wardrobe = own_wardrobe(call);
    const char *container = gd_to_text(call->arguments[1]);
    const char *slot = gd_to_text(call->arguments[2]);
    for (uint32_t i = 0; wardrobe && i < wardrobe->slot_count; i++) {
        if (strcmp(wardrobe->slots[i].container, container) == 0 &&
            strcmp(wardrobe->slots[i].name, slot) == 0) {
            const char *item = muster_get_placed_item(world_of(call), character_at(call, 0), container, slot);
            return gd_name(item ? item : "");
        }
    }
    return fail(call, "the wardrobe has no slot \"%s\" in \"%s\"; get_wardrobe() lists them", slot,
                container);
}

static const muster_look_parameter *parameter_at(method_call *call, int index) {
    const muster_wardrobe *wardrobe = own_wardrobe(call);
    const char *name = gd_to_text(call->arguments[index]);
    for (uint32_t i = 0; wardrobe && i < wardrobe->parameter_count; i++) {
        if (strcmp(wardrobe->parameters[i].name, name) == 0) {
            return &wardrobe->parameters[i];
        }
    }
    fail(call, "the wardrobe has no parameter \"%s\"; get_wardrobe() lists them", name);
    return NULL;
}

// A transparent one is undyed.
static muster_vec3 to_look_colour(gd_variant colour) {
    gd_variant linear = gd_call(colour, "srgb_to_linear");
    const float *rgba = gd_contents(&linear);
    return rgba[3] == 0 ? (muster_vec3){-1, -1, -1} : (muster_vec3){rgba[0], rgba[1], rgba[2]};
}

static gd_variant set_look(method_call *call) {
    static const char *const expected[] = {"the name of a choice", "a bool", "a float", "a Color", "a bool"};
    const muster_look_parameter *parameter = parameter_at(call, 1);
    if (!parameter) {
        return GD_NIL;
    }
    muster_world *world = world_of(call);
    muster_character character = character_at(call, 0);
    gd_variant value = call->arguments[2];
    GDExtensionVariantType type = gd_type(value);
    if (parameter->type == MUSTER_LOOK_OPTION && (type == GD_TYPE(STRING) || type == GD_TYPE(STRING_NAME))) {
        const char *choice = gd_to_text(value);
        return check(call,
                     muster_set_look_option(world, character, parameter->name, choice[0] ? choice : NULL));
    }
    if ((parameter->type == MUSTER_LOOK_BOOL || parameter->type == MUSTER_LOOK_TAG) &&
        type == GD_TYPE(BOOL)) {
        return check(call, muster_set_look_bool(world, character, parameter->name, gd_to_bool(value)));
    }
    if (parameter->type == MUSTER_LOOK_FLOAT && (type == GD_TYPE(FLOAT) || type == GD_TYPE(INT))) {
        return check(call, muster_set_look_float(world, character, parameter->name, gd_to_float(value)));
    }
    if (parameter->type == MUSTER_LOOK_COLOUR && type == GD_TYPE(COLOR)) {
        return check(call, muster_set_look_colour(world, character, parameter->name, to_look_colour(value)));
    }
    return fail(call, "\"%s\" takes %s", parameter->name, expected[parameter->type]);
}

// An undyed colour is transparent.
static gd_variant from_look_value(const muster_look_parameter *parameter, muster_vec3 value) {
    switch (parameter->type) {
    case MUSTER_LOOK_OPTION:
        return gd_name(parameter->choices[(uint32_t)value.x]);
    case MUSTER_LOOK_FLOAT:
        return gd_float(value.x);
    case MUSTER_LOOK_COLOUR:
        return gd_call(
            gd_wrap(GD_TYPE(COLOR), value.x < 0 ? (float[4]){0} : (float[]){value.x, value.y, value.z, 1}),
            "linear_to_srgb");
    default:
        return gd_bool(value.x != 0);
    }
}

static gd_variant get_look(method_call *call) {
    const muster_look_parameter *parameter = parameter_at(call, 1);
    muster_vec3 value;
    bool found =
        parameter && muster_get_look_value(world_of(call), character_at(call, 0), parameter->name, &value);
    check(call, found);
    return found ? from_look_value(parameter, value) : GD_NIL;
}

static gd_variant randomize_look(method_call *call) {
    return check(call, muster_set_random_look(world_of(call), character_at(call, 0),
                                              (uint64_t)gd_to_int(call->arguments[1])));
}

static gd_variant finish_outfits(method_call *call) {
    return check(call, muster_finish_outfits(world_of(call)));
}

static gd_variant from_texts(const char *const *texts, uint32_t count) {
    gd_variant array = gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
    for (uint32_t i = 0; i < count; i++) {
        GD_CALL(array, "push_back", gd_string(texts[i]));
    }
    return array;
}

static gd_variant describe_parameter(const muster_look_parameter *parameter) {
    gd_variant fields = gd_empty(GD_TYPE(DICTIONARY));
    gd_set_field(fields, "default", from_look_value(parameter, parameter->initial));
    if (parameter->type == MUSTER_LOOK_OPTION) {
        gd_set_field(fields, "choices", from_texts(parameter->choices, parameter->choice_count));
    } else if (parameter->type == MUSTER_LOOK_FLOAT) {
        gd_set_field(fields, "min", gd_float(parameter->min));
        gd_set_field(fields, "max", gd_float(parameter->max));
    }
    return fields;
}

static gd_variant get_wardrobe(method_call *call) {
    const muster_wardrobe *wardrobe = wardrobe_of(call, kind_of_resource(call, call->arguments[0]));
    if (!wardrobe) {
        return GD_NIL;
    }
    gd_variant containers = gd_empty(GD_TYPE(DICTIONARY));
    for (const muster_wardrobe_slot *slot = wardrobe->slots; slot < wardrobe->slots + wardrobe->slot_count;
         slot++) {
        gd_variant slots = GD_CALL(containers, "get_or_add", gd_string(slot->container), from_texts(NULL, 0));
        GD_CALL(slots, "push_back", gd_string(slot->name));
    }
    gd_variant parameters = gd_empty(GD_TYPE(DICTIONARY));
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        gd_set_field(parameters, wardrobe->parameters[i].name, describe_parameter(&wardrobe->parameters[i]));
    }
    gd_variant fields = gd_empty(GD_TYPE(DICTIONARY));
    gd_set_field(fields, "containers", containers);
    gd_set_field(fields, "items", from_texts(wardrobe->items, wardrobe->item_count));
    gd_set_field(fields, "parameters", parameters);
    return fields;
}

const method_row outfit_methods[] = {
    {"place_item(character: int, container: StringName, slot: StringName, item: StringName) -> bool",
     place_item,
     "Puts an item of the character's wardrobe in a slot, or empties the slot if [param item] is empty. "
     "Props show "
     "at once. All of a frame's changes make one rebuild of the mesh, in the background, and then [signal "
     "look_changed]."},
    {"get_placed_item(character: int, container: StringName, slot: StringName) -> StringName",
     get_placed_item, "The item in a slot, or an empty name."},
    {"set_look(character: int, parameter: StringName, value: Variant) -> bool", set_look,
     "Sets a parameter of the wardrobe for one character: a choice's name, a [bool], a [float] or a [Color]. "
     "A worn "
     "item still overrides it. Colors need no rebuild, and a transparent one takes a dye away."},
    {"get_look(character: int, parameter: StringName) -> Variant", get_look,
     "A parameter of the wardrobe, after the character's items. A dye that is not applied is a transparent "
     "[Color]."},
    {"randomize_look(character: int, seed: int) -> bool", randomize_look,
     "Gives a character a valid look, which is the same for a seed on every platform. Each look is a mesh "
     "and a "
     "draw, so take a crowd's seeds from a few dozen."},
    {"finish_outfits() -> bool", finish_outfits,
     "Waits for every rebuild, as behind a loading screen. The next frame shows them."},
    {"get_wardrobe(asset: MusterAsset = null) -> Dictionary", get_wardrobe,
     "What a wardrobe declares, for a menu. [code]containers[/code] maps each container to its slots, and "
     "[code]items[/code] lists the items. [code]parameters[/code] maps each name to its "
     "[code]default[/code], and "
     "its [code]choices[/code], or [code]min[/code] and [code]max[/code]."},
    {0},
};
