// Spawning, moving, tints and levels.
#include "crowd.h"

#include <math.h>

#define GOLDEN_FRACTION 0x9E3779B9U // of 2^32: its multiples spread evenly, however many there are
#define MATRIX_FLOATS 12

static gd_variant spawn(method_call *call) {
    crowd *self = call->self;
    muster_kind kind = kind_of_resource(call, call->arguments[1]);
    muster_transform transform = to_transform(call->arguments[0]);
    muster_spawn_options options;
    muster_spawn_options_init(&options, sizeof options);
    options.phase = gd_to_float(call->arguments[2]);
    if (options.phase < 0) {
        options.phase = (float)((self->spawn_count++ * GOLDEN_FRACTION) >> 8) / (1 << 24);
    }
    muster_character character = muster_spawn_with(world_of(call), kind, &transform, &options);
    check(call, character.generation != 0);
    return from_character(character);
}

static gd_variant despawn(method_call *call) {
    ((crowd *)call->self)->has_orphans = true;
    muster_world *world = world_of(call);
    switch (type_at(call, 0)) {
    case ITEM:
        return check(call, muster_despawn_item(world, item_at(call, 0)));
    case GARMENT:
        return check(call, muster_take_off(world, to_garment(gd_to_int(call->arguments[0]))));
    default:
        return check(call, muster_despawn(world, character_at(call, 0)));
    }
}

static gd_variant get_characters(method_call *call) {
    uint32_t count = muster_list_characters(world_of(call), NULL, 0);
    muster_character *characters = gd_scratch(count, sizeof *characters);
    muster_list_characters(world_of(call), characters, count);
    int64_t *handles;
    gd_variant array = gd_new_array(GD_TYPE(PACKED_INT64_ARRAY), count, (void *)&handles);
    for (uint32_t i = 0; i < count; i++) {
        handles[i] = pack_handle(CHARACTER, characters[i].index, characters[i].generation);
    }
    return array;
}

static gd_variant clear(method_call *call) {
    muster_world *world = world_of(call);
    uint32_t count;
    call->arguments[0] = get_characters(call);
    const muster_character *characters = characters_at(call, 0, &count);
    for (uint32_t i = 0; i < count; i++) {
        muster_despawn(world, characters[i]);
    }
    count = muster_list_items(world, NULL, 0);
    muster_item *items = gd_scratch(count, sizeof *items);
    muster_list_items(world, items, count);
    for (uint32_t i = 0; i < count; i++) {
        muster_despawn_item(world, items[i]);
    }
    return GD_NIL;
}

static gd_variant is_valid(method_call *call) {
    return gd_bool(is_alive(call->self, gd_to_int(call->arguments[0])));
}

static gd_variant set_character_asset(method_call *call) {
    muster_world *world = world_of(call);
    muster_character character = character_at(call, 0);
    muster_kind kind = kind_of_resource(call, call->arguments[1]);
    return check(call, muster_set_kind(world, character, kind) &&
                           (!muster_get_wardrobe(world, kind) || muster_refresh_outfit(world, character)));
}

static gd_variant get_character_asset(method_call *call) {
    return resource_of_kind(call->self, muster_get_kind(world_of(call), character_at(call, 0)));
}

static gd_variant move(method_call *call) {
    muster_transform transform = to_transform(call->arguments[1]);
    return check(call, muster_move(world_of(call), character_at(call, 0), &transform));
}

// Muster serves the others, and its error names the first element that it refused.
static gd_variant check_all(method_call *call, uint32_t served, uint32_t count) {
    if (served < count) {
        fail(call, "%u of %u were skipped (%s); take despawned characters out of the array", count - served,
             count, muster_world_error(world_of(call))->message);
    }
    return gd_bool(!call->failed);
}

static bool check_size(method_call *call, int index, size_t expected) {
    size_t size = gd_size(call->arguments[index]);
    if (size != expected) {
        fail(call, "argument %d has %u elements; give %u, to match the characters", index + 1, (unsigned)size,
             (unsigned)expected);
    }
    return size == expected;
}

static gd_variant move_many(method_call *call) {
    uint32_t count;
    const muster_character *characters = characters_at(call, 0, &count);
    const muster_vec3 *positions = gd_elements(call->arguments[1]);
    const float *yaws = gd_elements(call->arguments[2]);
    if (!check_size(call, 1, count) || (yaws && !check_size(call, 2, count))) {
        return GD_NIL;
    }
    muster_transform *transforms = gd_scratch(count, sizeof *transforms);
    muster_get_transforms(world_of(call), characters, transforms, count);
    for (uint32_t i = 0; i < count; i++) {
        transforms[i].translation = positions[i];
        if (yaws) {
            transforms[i].rotation = (muster_quat){0, sinf(yaws[i] / 2), 0, cosf(yaws[i] / 2)};
        }
    }
    return check_all(call, muster_move_many(world_of(call), characters, transforms, count), count);
}

static gd_variant set_transforms(method_call *call) {
    uint32_t count;
    const muster_character *characters = characters_at(call, 0, &count);
    if (!check_size(call, 1, MATRIX_FLOATS * (size_t)count)) {
        return GD_NIL;
    }
    const muster_matrix *matrices = gd_elements(call->arguments[1]);
    muster_transform *transforms = gd_scratch(count, sizeof *transforms);
    for (uint32_t i = 0; i < count; i++) {
        transforms[i] = decompose(&matrices[i]);
    }
    return check_all(call, muster_move_many(world_of(call), characters, transforms, count), count);
}

static gd_variant get_positions(method_call *call) {
    uint32_t count;
    const muster_character *characters = characters_at(call, 0, &count);
    muster_transform *transforms = gd_scratch(count, sizeof *transforms);
    check_all(call, muster_get_transforms(world_of(call), characters, transforms, count), count);
    muster_vec3 *positions;
    gd_variant array = gd_new_array(GD_TYPE(PACKED_VECTOR3_ARRAY), count, (void *)&positions);
    for (uint32_t i = 0; i < count; i++) {
        positions[i] = transforms[i].translation;
    }
    return array;
}

// Each asset numbers its parameters for itself, so this goes by runs of one asset.
static gd_variant set_parameter_many(method_call *call) {
    muster_world *world = world_of(call);
    uint32_t count;
    const muster_character *characters = characters_at(call, 0, &count);
    const float *values = gd_elements(call->arguments[2]);
    if (!check_size(call, 2, count)) {
        return GD_NIL;
    }
    const char *name = gd_to_text(call->arguments[1]);
    uint32_t served = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        muster_kind kind = muster_get_kind(world, characters[first]);
        while (end < count && is_same_kind(muster_get_kind(world, characters[end]), kind)) {
            end++;
        }
        uint32_t parameter = muster_find(world, kind, MUSTER_NAME_PARAMETER, name);
        if (parameter == MUSTER_NONE && !call->failed) {
            name_at(call, 1, kind, MUSTER_NAME_PARAMETER); // for its message
        }
        served += muster_set_parameters(world, characters + first, parameter, values + first, end - first);
    }
    return check_all(call, served, count);
}

static gd_variant get_transform_of(method_call *call) {
    muster_world *world = world_of(call);
    muster_transform transform;
    muster_item_state item;
    if (type_at(call, 0) == ITEM) {
        return muster_get_item_state(world, item_at(call, 0), &item, sizeof item)
                   ? from_matrix(&item.transform)
                   : GD_NIL;
    }
    return muster_get_transform(world, character_at(call, 0), &transform) ? from_transform(&transform)
                                                                          : GD_NIL;
}

static gd_variant set_tint(method_call *call) {
    muster_world *world = world_of(call);
    uint32_t rgba = (uint32_t)gd_to_int(gd_call(gd_call(call->arguments[1], "clamp"), "to_abgr32"));
    return check(call, type_at(call, 0) == ITEM ? muster_set_item_tint(world, item_at(call, 0), rgba)
                                                : muster_set_tint(world, character_at(call, 0), rgba));
}

static gd_variant set_level(method_call *call) {
    muster_world *world = world_of(call);
    int32_t level = int_at(call, 1);
    return check(call, type_at(call, 0) == ITEM ? muster_set_item_level(world, item_at(call, 0), level)
                                                : muster_set_level(world, character_at(call, 0), level));
}

static gd_variant get_level(method_call *call) {
    muster_world *world = world_of(call);
    muster_item_state item;
    muster_character_state state;
    if (type_at(call, 0) == ITEM) {
        return gd_int(muster_get_item_state(world, item_at(call, 0), &item, sizeof item) ? item.level
                                                                                         : MUSTER_HIDDEN);
    }
    bool shows = muster_get_state(world, character_at(call, 0), &state, sizeof state) && !state.hidden;
    return gd_int(shows ? (int64_t)state.level : MUSTER_HIDDEN);
}

static gd_variant watch_level(method_call *call) {
    return check(call, muster_watch(world_of(call), character_at(call, 0), gd_to_bool(call->arguments[1])));
}

static gd_variant shift_origin(method_call *call) {
    return check(call, muster_shift_origin(world_of(call), gd_to_vector3(call->arguments[0])));
}

const method_row character_methods[] = {
    {"spawn(transform: Transform3D = Transform3D(), asset: MusterAsset = null, phase: float = -1.0) -> int",
     spawn,
     "Adds a character of [param asset], or else of [member asset], and returns its handle, or 0. It starts "
     "its "
     "controller, or loops its first clip. [param phase] is how far through that it starts, from 0 to 1; if "
     "negative, each character gets another, so that they are out of step."},
    {"despawn(handle: int) -> bool", despawn,
     "Removes a character, an item or a garment. The items that it carries go with it, in the next frame."},
    {"clear()", clear, "Removes every character and item."},
    {"is_valid(handle: int) -> bool", is_valid,
     "Whether a character or an item is in the crowd. Any value is safe. It is false for a garment, and "
     "cannot tell another crowd's handles from its own."},
    {"get_characters() -> PackedInt64Array", get_characters, "The handles of all characters."},
    {"set_character_asset(character: int, asset: MusterAsset) -> bool", set_character_asset,
     "Swaps a character's asset. Its parameters, states, items and outfit carry over by name, and its "
     "garments come off."},
    {"get_character_asset(character: int) -> MusterAsset", get_character_asset,
     "The asset that a character shows."},
    {"move(character: int, transform: Transform3D) -> bool", move,
     "Sets a character's transform. Skew is lost, and a mirror shows back faces."},
    {"move_many(characters: PackedInt64Array, positions: PackedVector3Array, yaws: PackedFloat32Array = "
     "PackedFloat32Array()) -> bool",
     move_many,
     "Gives each character a position, and keeps its scale. [param yaws] turns each about Y, in radians; if "
     "it is "
     "empty, they keep their rotations."},
    {"set_transforms(characters: PackedInt64Array, buffer: PackedFloat32Array) -> bool", set_transforms,
     "Gives each character a transform: twelve floats, in the order of [member MultiMesh.buffer]."},
    {"get_positions(characters: PackedInt64Array) -> PackedVector3Array", get_positions,
     "Each character's position, with its root motion."},
    {"set_parameter_many(characters: PackedInt64Array, parameter: StringName, values: PackedFloat32Array) -> "
     "bool",
     set_parameter_many,
     "[method set_parameter], with a value for each character. Any value but 0 sets a bool or a trigger."},
    {"get_transform_of(handle: int) -> Transform3D", get_transform_of,
     "The transform of a character, with its root motion, or of an item."},
    {"set_tint(handle: int, color: Color) -> bool", set_tint,
     "Multiplies the color of a character or an item. A shader of your own gets it as "
     "[code]muster_tint[/code]."},
    {"set_level(handle: int, level: int) -> bool", set_level,
     "Holds a character or an item at a level of detail, or at [constant LEVEL_HIDDEN], until it is given "
     "[constant LEVEL_AUTOMATIC]."},
    {"get_level(handle: int) -> int", get_level,
     "The level of a character or an item in the latest frame, where 0 is the finest, or [constant "
     "LEVEL_HIDDEN]."},
    {"watch_level(character: int, watched: bool = true) -> bool", watch_level,
     "Has [signal level_changed] emitted for a character in the next frame, and then at each change."},
    {"shift_origin(origin: Vector3) -> bool", shift_origin,
     "Subtracts [param origin] from every position in the crowd, for a large world that moves its origin."},
    {0},
};
