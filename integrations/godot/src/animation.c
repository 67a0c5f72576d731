// Clips, the controller, blend shapes, bones and IK.
#include "crowd.h"

static gd_variant set_parameter(method_call *call) {
    muster_character character = character_at(call, 0);
    uint32_t parameter = own_name_at(call, 1, MUSTER_NAME_PARAMETER);
    GDExtensionVariantType type = gd_type(call->arguments[2]);
    if (type != GD_TYPE(BOOL) && type != GD_TYPE(INT) && type != GD_TYPE(FLOAT)) {
        return fail(call, "the value must be a float, an int or a bool");
    }
    float value = gd_to_float(call->arguments[2]);
    return check(call, muster_set_parameters(world_of(call), &character, parameter, &value, 1) == 1);
}

static gd_variant get_parameter(method_call *call) {
    float value = 0;
    muster_get_parameter(world_of(call), character_at(call, 0), own_name_at(call, 1, MUSTER_NAME_PARAMETER),
                         &value);
    return gd_float(value);
}

static gd_variant trigger(method_call *call) {
    return check(call, muster_trigger(world_of(call), character_at(call, 0),
                                      own_name_at(call, 1, MUSTER_NAME_PARAMETER)));
}

static gd_variant clear_trigger(method_call *call) {
    return check(call, muster_clear_trigger(world_of(call), character_at(call, 0),
                                            own_name_at(call, 1, MUSTER_NAME_PARAMETER)));
}

static bool is_empty(gd_variant name) {
    return !gd_to_bool(name);
}

static gd_variant start_clip(method_call *call, const muster_play_options *options, int layer_argument) {
    muster_world *world = world_of(call);
    muster_character character = character_at(call, 0);
    uint32_t clip = is_empty(call->arguments[1]) ? MUSTER_REST_POSE : own_name_at(call, 1, MUSTER_NAME_CLIP);
    if (is_empty(call->arguments[layer_argument])) {
        return check(call, muster_play(world, character, clip, options));
    }
    uint32_t layer = own_name_at(call, layer_argument, MUSTER_NAME_LAYER);
    return check(call, muster_play_on_layer(world, character, layer, clip, options));
}

static muster_play_options read_play_options(const method_call *call) {
    muster_play_options options;
    muster_play_options_init(&options, sizeof options);
    options.fade = gd_to_float(call->arguments[2]);
    options.speed = gd_to_float(call->arguments[3]);
    return options;
}

static gd_variant play(method_call *call) {
    muster_play_options options = read_play_options(call);
    options.phase = gd_to_float(call->arguments[4]);
    muster_layer_state state;
    if (options.phase < 0 &&
        muster_get_layer_state(world_of(call), character_at(call, 0), 0, &state, sizeof state)) {
        options.phase = state.phase;
    }
    return start_clip(call, &options, 5);
}

static gd_variant play_once(method_call *call) {
    muster_play_options options = read_play_options(call);
    options.loop = false;
    options.phase = options.speed < 0 ? 1 : 0;
    options.resume = gd_to_bool(call->arguments[4]);
    return start_clip(call, &options, 5);
}

static gd_variant resume(method_call *call) {
    return check(call, muster_resume(world_of(call), character_at(call, 0), MUSTER_ALL_LAYERS,
                                     gd_to_float(call->arguments[1])));
}

static gd_variant enter_state(method_call *call) {
    return check(call, muster_enter_state(world_of(call), character_at(call, 0),
                                          own_name_at(call, 1, MUSTER_NAME_STATE),
                                          gd_to_float(call->arguments[2]), 0));
}

static gd_variant get_state(method_call *call) {
    muster_world *world = world_of(call);
    muster_character character = character_at(call, 0);
    uint32_t layer = is_empty(call->arguments[1]) ? 0 : own_name_at(call, 1, MUSTER_NAME_LAYER);
    muster_layer_state state;
    if (!muster_get_layer_state(world, character, layer, &state, sizeof state) ||
        state.state == MUSTER_NONE) {
        return GD_NIL;
    }
    return gd_name(muster_asset_name(muster_get_asset(world, muster_get_kind(world, character)),
                                     MUSTER_NAME_STATE, state.state));
}

static gd_variant set_speed(method_call *call) {
    return check(call,
                 muster_set_speed(world_of(call), character_at(call, 0), gd_to_float(call->arguments[1])));
}

static gd_variant set_interval(method_call *call) {
    return check(call, muster_set_interval(world_of(call), character_at(call, 0), (uint32_t)int_at(call, 1)));
}

static gd_variant set_root_motion(method_call *call) {
    return check(call, muster_set_root_motion(world_of(call), character_at(call, 0),
                                              (muster_root_motion_mode)int_at(call, 1)));
}

static gd_variant take_root_motion(method_call *call) {
    muster_transform motion;
    bool ok =
        gd_to_bool(check(call, muster_take_root_motion(world_of(call), character_at(call, 0), &motion)));
    return ok ? from_transform(&motion) : GD_NIL;
}

static gd_variant set_blend_shape(method_call *call) {
    return check(call,
                 muster_set_morph(world_of(call), character_at(call, 0),
                                  own_name_at(call, 1, MUSTER_NAME_MORPH), gd_to_float(call->arguments[2])));
}

static gd_variant clear_blend_shape(method_call *call) {
    return check(call, muster_clear_morph(world_of(call), character_at(call, 0),
                                          own_name_at(call, 1, MUSTER_NAME_MORPH)));
}

static gd_variant get_bone_transform(method_call *call) {
    muster_transform transform;
    bool found = muster_get_joint(world_of(call), character_at(call, 0),
                                  own_name_at(call, 1, MUSTER_NAME_JOINT), MUSTER_SPACE_WORLD, &transform);
    return found ? from_transform(&transform) : GD_NIL;
}

static gd_variant set_bone_transform(method_call *call) {
    muster_character character = character_at(call, 0);
    if (!((crowd *)call->self)->is_evaluated) {
        return fail(call,
                    "bones can be set only while a frame is open; call it from a handler of pose_evaluated");
    }
    muster_transform transform = to_transform(call->arguments[2]);
    return check(call, muster_set_joint(world_of(call), character, own_name_at(call, 1, MUSTER_NAME_JOINT),
                                        MUSTER_SPACE_WORLD, &transform));
}

// False if the Dictionary lacks the key.
static bool read_option(method_call *call, const char *key, GDExtensionVariantType type, gd_variant *value) {
    *value = gd_field(call->arguments[4], key);
    if (gd_type(*value) != GD_TYPE(NIL) && gd_type(*value) != type) {
        fail(call, "the option \"%s\" must be a %s", key,
             type == GD_TYPE(VECTOR3) ? "Vector3" : "Quaternion");
    }
    return gd_type(*value) == type;
}

static gd_variant set_ik_target(method_call *call) {
    muster_ik_target target;
    muster_ik_target_init(&target, sizeof target);
    target.position = gd_to_vector3(call->arguments[2]);
    target.weight = gd_to_float(call->arguments[3]);
    size_t known = 0;
    gd_variant value;
    if (read_option(call, "pole", GD_TYPE(VECTOR3), &value)) {
        target.pole = gd_to_vector3(value);
        target.pole_weight = 1;
        known++;
    }
    if (read_option(call, "rotation", GD_TYPE(QUATERNION), &value)) {
        target.rotation = *(muster_quat *)gd_contents(&value);
        target.rotation_weight = 1;
        known++;
    }
    if (read_option(call, "normal", GD_TYPE(VECTOR3), &value)) {
        target.normal = gd_to_vector3(value);
        known++;
    }
    if (known < gd_size(call->arguments[4])) {
        return fail(call, "the options may only be \"pole\", \"rotation\" and \"normal\"");
    }
    return check(call, muster_set_ik(world_of(call), character_at(call, 0),
                                     own_name_at(call, 1, MUSTER_NAME_IK_CHAIN), &target));
}

static gd_variant clear_ik_target(method_call *call) {
    return check(call, muster_set_ik(world_of(call), character_at(call, 0),
                                     own_name_at(call, 1, MUSTER_NAME_IK_CHAIN), NULL));
}

const method_row animation_methods[] = {
    {"set_parameter(character: int, parameter: StringName, value: Variant) -> bool", set_parameter,
     "Sets a float, int or bool parameter of the controller."},
    {"get_parameter(character: int, parameter: StringName) -> float", get_parameter,
     "A parameter of the controller. A bool or a trigger is 0 or 1."},
    {"trigger(character: int, parameter: StringName) -> bool", trigger,
     "Sets a trigger of the controller, which stays set until a transition takes it."},
    {"clear_trigger(character: int, parameter: StringName) -> bool", clear_trigger,
     "Takes back a trigger that no transition has taken."},
    {"play(character: int, clip: StringName, fade: float = 0.2, speed: float = 1.0, phase: float = -1.0, "
     "layer: "
     "StringName = StringName()) -> bool",
     play,
     "Loops a clip in place of the controller, until [method resume]. An empty name is the rest pose. It "
     "fades in "
     "over [param fade] seconds, and starts at [param phase], from 0 to 1; if that is negative it keeps the "
     "character's phase, so a crowd stays out of step. With a [param layer] of the controller, it plays on "
     "that alone."},
    {"play_once(character: int, clip: StringName, fade: float = 0.2, speed: float = 1.0, resume: bool = "
     "true, layer: "
     "StringName = StringName()) -> bool",
     play_once,
     "Plays a clip from its start, and emits [signal clip_finished]. With [param resume] it then fades back "
     "into "
     "the controller; otherwise it holds its last pose."},
    {"resume(character: int, fade: float = 0.2) -> bool", resume,
     "Fades from a played clip back into the controller."},
    {"enter_state(character: int, state: StringName, fade: float = 0.2) -> bool", enter_state,
     "Fades into a state of the controller, whatever its transitions say."},
    {"get_state(character: int, layer: StringName = StringName()) -> StringName", get_state,
     "The controller's state in a layer, or else in the first. It is empty while a clip plays in its place."},
    {"set_speed(character: int, speed: float) -> bool", set_speed, "Scales time for one character."},
    {"set_interval(character: int, frames: int) -> bool", set_interval,
     "Poses a character once in so many frames, from 1 to 128, whatever [member animation_lod_distance] "
     "says. 0 ends that."},
    {"set_root_motion(character: int, mode: int) -> bool", set_root_motion,
     "Chooses what becomes of the motion that the controller takes out of its clips: one of [enum "
     "RootMotion]."},
    {"take_root_motion(character: int) -> Transform3D", take_root_motion,
     "With [constant ROOT_MOTION_KEEP], the motion since it was last taken, in the character's own space."},
    {"set_blend_shape(character: int, blend_shape: StringName, weight: float) -> bool", set_blend_shape,
     "Holds a blend shape at a weight, whatever the clips say."},
    {"clear_blend_shape(character: int, blend_shape: StringName) -> bool", clear_blend_shape,
     "Gives a blend shape back to the clips."},
    {"get_bone_transform(character: int, bone: StringName) -> Transform3D", get_bone_transform,
     "A bone in the latest pose, at any level of detail, and whether or not the character is drawn."},
    {"set_bone_transform(character: int, bone: StringName, transform: Transform3D) -> bool",
     set_bone_transform,
     "Overrides a bone for this frame, from a handler of [signal pose_evaluated]. Children follow, so set "
     "parents first."},
    {"set_ik_target(character: int, chain: StringName, position: Vector3, weight: float = 1.0, options: "
     "Dictionary = {}) -> bool",
     set_ik_target,
     "Gives an IK chain of the controller a point to look at or to reach, until it is cleared. For a "
     "two-bone "
     "chain, [param options] may have a [code]pole[/code] ([Vector3]) that the elbow or knee turns towards, "
     "a "
     "[code]rotation[/code] ([Quaternion]) for the last bone, or the [code]normal[/code] ([Vector3]) of the "
     "ground "
     "that a foot stands on."},
    {"clear_ik_target(character: int, chain: StringName) -> bool", clear_ik_target,
     "Gives an IK chain back to the clips."},
    {0},
};
