// What characters play, and moving it on in time.
#include "base/sized.h"
#include "runtime/world/world.h"

#include <float.h>

typedef struct event_collector {
    const muster_world *world;
    uint32_t index;
    mu_arena *arena;
    mu_event_list *events;
    bool failed;
} event_collector;

static void push_event(void *context, const mu_animation_event *source) {
    static const muster_event_type types[] = {
        [MU_ANIMATION_MARKER] = MUSTER_EVENT_CLIP,
        [MU_ANIMATION_LOOPED] = MUSTER_EVENT_LOOPED,
        [MU_ANIMATION_FINISHED] = MUSTER_EVENT_FINISHED,
        [MU_ANIMATION_ENTERED] = MUSTER_EVENT_STATE,
    };
    event_collector *collector = context;
    muster_event event = {
        .type = types[source->type],
        .value = (int32_t)source->index,
        .character = mu_character_handle(collector->world, collector->index),
        .user_id = mu_character_data_at(collector->world, collector->index)->user_id,
        .layer = source->layer,
    };
    collector->failed |= !MU_LIST_PUSH(collector->arena, collector->events, event);
}

static void use_root_motion(const muster_world *world, uint32_t index, mu_root_motion motion) {
    mu_character *character = mu_character_at(world, index);
    if (character->state.root_motion == MUSTER_ROOT_MOTION_KEEP) {
        mu_extras *extras = mu_extras_at(world, index);
        extras->root_motion = mu_root_motion_chain(extras->root_motion, motion);
    } else if (motion.x != 0 || motion.z != 0 || motion.turn != 0) {
        mu_character_begin_move(world, index);
        mu_root_motion_apply(motion, &character->transform);
    }
}

bool mu_character_advance(const muster_world *world, uint32_t index, mu_arena *arena, mu_event_list *events) {
    mu_character *character = mu_character_at(world, index);
    mu_animator *animator = mu_animator_at(world, index);

    float seconds = (float)MU_MIN(world->seconds_since[character->advanced_in], FLT_MAX);
    event_collector collector = {world, index, arena, events, false};
    size_t event_count = events->count;
    mu_animator before = *animator;
    mu_root_motion motion =
        mu_animator_advance(animator, &mu_mesh_set_of(world, character)->asset->controller, seconds,
                            &(mu_event_listener){push_event, &collector});
    if (collector.failed) {
        *animator = before;
        events->count = event_count;
        return false;
    }
    character->advanced_in = (uint8_t)world->output.frame.number;
    if (character->state.root_motion != MUSTER_ROOT_MOTION_IGNORE) {
        use_root_motion(world, index, motion);
    }
    return true;
}

// Keeps the committed pose, which stays on show until the next evaluation.
static mu_animator *begin_edit(muster_world *world, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    if (!character->requests.animator_edited && !character->requests.reset_lod) {
        *MU_CHARACTER_RECORD(world, committed, index) = *mu_animator_at(world, index);
        character->requests.animator_edited = true;
    }
    return mu_animator_at(world, index);
}

bool mu_character_catch_up(muster_world *world, uint32_t index) {
    if (mu_character_at(world, index)->advanced_in == (uint8_t)world->output.frame.number) {
        return true;
    }
    begin_edit(world, index);
    return mu_character_advance(world, index, &world->arena, &world->output.queued_events) ||
           mu_fail_memory(&world->error);
}

static mu_animator *begin_edit_now(muster_world *world, uint32_t index) {
    return mu_character_catch_up(world, index) ? begin_edit(world, index) : NULL;
}

static const mu_controller *require_controller(muster_world *world, muster_character handle) {
    const mu_character *character = mu_character_require(world, handle);
    return character ? &mu_mesh_set_of(world, character)->asset->controller : NULL;
}

static bool accept_parameter(muster_world *world, const mu_controller *controller, uint32_t index,
                             mu_parameter_type type) {
    static const char *const setters[] = {"muster_set_float", "muster_set_bool", "muster_trigger"};
    if (controller->header.parameter_count == 0) {
        return MU_REFUSE(world, "the asset has no parameters; bake it with --controller");
    }
    if (index >= controller->header.parameter_count) {
        return MU_REFUSE(world, "there is no such parameter; `muster inspect` lists an asset's parameters");
    }
    const mu_parameter *parameter = &controller->parameters[index];
    return parameter->type == type ||
           MU_REFUSE(world, "'%s' is a %s; set it with %s()", mu_controller_parameter_name(controller, index),
                     mu_parameter_type_name(parameter->type), setters[parameter->type]);
}

static bool set_parameter(muster_world *world, muster_character character, uint32_t parameter,
                          mu_parameter_type type, float value) {
    const mu_controller *controller = require_controller(world, character);
    if (!controller || !accept_parameter(world, controller, parameter, type)) {
        return false;
    }
    mu_animator *animator = mu_animator_at(world, character.index);
    if (!(animator->flags & MU_CONTROLLED)) {
        return MU_REFUSE(world, "a clip is playing in place of the controller; call muster_restart()");
    }
    if (!isfinite(value)) {
        return MU_REFUSE(world, "the value of '%s' must be finite",
                         mu_controller_parameter_name(controller, parameter));
    }
    if (type != MU_PARAMETER_TRIGGER && mu_animator_get(animator, controller, parameter) == value) {
        return true;
    }
    // Hosts set floats every frame, and catching up for each would undo animation LOD.
    animator = type == MU_PARAMETER_FLOAT ? begin_edit(world, character.index)
                                          : begin_edit_now(world, character.index);
    return animator && mu_animator_set(animator, controller, parameter, value);
}

bool muster_set_float(muster_world *world, muster_character character, uint32_t parameter, float value) {
    return set_parameter(world, character, parameter, MU_PARAMETER_FLOAT, value);
}

bool muster_set_bool(muster_world *world, muster_character character, uint32_t parameter, bool value) {
    return set_parameter(world, character, parameter, MU_PARAMETER_BOOL, value ? 1.0F : 0.0F);
}

bool muster_trigger(muster_world *world, muster_character character, uint32_t parameter) {
    return set_parameter(world, character, parameter, MU_PARAMETER_TRIGGER, 1);
}

static const muster_play_options default_play = {.speed = 1, .loop = true, .second_clip = MUSTER_NONE};

void muster_play_options_init(muster_play_options *options, size_t size) {
    mu_sized_write(options, size, &default_play, sizeof default_play);
}

static bool accept_amount(muster_world *world, float value, const char *what) {
    return (value >= 0 && isfinite(value)) || MU_REFUSE(world, "a %s must be finite, and zero or more", what);
}

static bool accept_clip(muster_world *world, const mu_controller *controller, uint32_t clip) {
    return clip < controller->header.clip_count ||
           MU_REFUSE(world, "there is no such clip; `muster inspect` lists an asset's clips");
}

static bool accept_playback(muster_world *world, const mu_controller *controller, uint32_t clip,
                            const muster_play_options *options) {
    return (clip == MUSTER_REST_POSE || accept_clip(world, controller, clip)) &&
           (options->second_clip == MUSTER_NONE || accept_clip(world, controller, options->second_clip)) &&
           accept_amount(world, options->fade, "fade") && accept_amount(world, options->speed, "speed") &&
           mu_accept_fraction(world, options->phase, "phase") &&
           mu_accept_fraction(world, options->blend, "blend");
}

bool muster_play(muster_world *world, muster_character character, uint32_t clip,
                 const muster_play_options *given) {
    muster_play_options options = default_play;
    const mu_controller *controller = require_controller(world, character);
    if (!controller || !MU_SIZED_ACCEPT(muster_play_options, &options, given, &world->error) ||
        !accept_playback(world, controller, clip, &options)) {
        return false;
    }
    mu_animator *animator = begin_edit_now(world, character.index);
    if (animator && clip == MUSTER_REST_POSE) {
        *animator = (mu_animator){.speed = animator->speed};
    } else if (animator) {
        bool blends = options.second_clip != MUSTER_NONE;
        mu_playback playback = {
            .clips = {(uint16_t)clip, (uint16_t)(blends ? options.second_clip : clip)},
            .blend = blends ? options.blend : 0,
            .phase = options.phase,
            .speed = options.speed,
            .loops = options.loop,
        };
        mu_animator_play(animator, controller, &playback, options.fade);
    }
    return animator != NULL;
}

bool muster_set_blend(muster_world *world, muster_character character, float blend) {
    return mu_character_require(world, character) && mu_accept_fraction(world, blend, "blend") &&
           (mu_animator_set_blend(begin_edit(world, character.index), blend) ||
            MU_REFUSE(world, "the controller is playing; set its parameters, or call muster_play()"));
}

bool muster_restart(muster_world *world, muster_character character, float phase) {
    const mu_controller *controller = require_controller(world, character);
    if (!controller || !mu_accept_fraction(world, phase, "phase")) {
        return false;
    }
    mu_animator *animator = begin_edit_now(world, character.index);
    if (animator) {
        mu_animator_start(animator, controller, phase);
    }
    return animator != NULL;
}

bool muster_set_speed(muster_world *world, muster_character character, float speed) {
    if (!mu_character_require(world, character) || !accept_amount(world, speed, "speed")) {
        return false;
    }
    if (mu_animator_at(world, character.index)->speed == speed) {
        return true;
    }
    mu_animator *animator = begin_edit_now(world, character.index);
    if (animator) {
        animator->speed = speed;
    }
    return animator != NULL;
}

bool muster_set_root_motion(muster_world *world, muster_character handle, muster_root_motion_mode mode) {
    mu_character *character = mu_character_require(world, handle);
    if (!character || (mode == MUSTER_ROOT_MOTION_KEEP && !mu_extras_require(world, handle.index))) {
        return false;
    }
    if ((uint32_t)mode > MUSTER_ROOT_MOTION_KEEP) {
        return MU_REFUSE(world, "there is no root motion mode %d", (int)mode);
    }
    if (character->state.root_motion != (uint32_t)mode && !mu_character_catch_up(world, handle.index)) {
        return false;
    }
    character->state.root_motion = (uint8_t)mode;
    return true;
}

bool muster_take_root_motion(muster_world *world, muster_character handle, muster_transform *motion) {
    const mu_character *character = mu_character_require(world, handle);
    if (!character) {
        return false;
    }
    if (character->state.root_motion != MUSTER_ROOT_MOTION_KEEP) {
        return MU_REFUSE(world, "the character keeps no root motion; set MUSTER_ROOT_MOTION_KEEP first");
    }
    mu_extras *extras = mu_extras_at(world, handle.index);
    *motion = mu_transform_identity();
    mu_root_motion_apply(extras->root_motion, motion);
    extras->root_motion = (mu_root_motion){0};
    return true;
}
