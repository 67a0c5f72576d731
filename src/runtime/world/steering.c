// The host's calls that change what a character plays, and those that read it.
#include "base/sized.h"
#include "runtime/controller/motion.h"
#include "runtime/world/world.h"

#define DEFAULT_RESUME_FADE 0.2F // seconds

// No change reaches back into skipped time. The animator's pointers hold until another character needs room.
static bool begin_steering(muster_world *world, uint32_t index, bool from_code, mu_animator *animator) {
    uint32_t size = mu_animator_size(&mu_asset_of(world, index)->controller, from_code);
    if (!mu_character_reserve_animator(world, index, size) || !mu_character_catch_up(world, index)) {
        return false;
    }
    mu_character_keep_shown(world, index);
    mu_character *character = mu_character_at(world, index);
    character->requests.steered = character->requests.pose_changed = true;
    *animator = mu_animator_at(world, index);
    return true;
}

static const mu_controller *require_controller(muster_world *world, muster_character handle) {
    return mu_character_require(world, handle) ? &mu_asset_of(world, handle.index)->controller : NULL;
}

// NULL, with the error set, if there is none.
static const mu_parameter *require_parameter(muster_world *world, muster_character character,
                                             uint32_t index) {
    const mu_controller *controller = require_controller(world, character);
    if (controller && index < controller->header.parameter_count) {
        return &controller->parameters[index];
    }
    if (controller) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT, "%s",
                     controller->header.parameter_count == 0
                         ? "the asset has no parameters; bake it with --controller"
                         : "there is no such parameter; `muster inspect` lists an asset's parameters");
    }
    return NULL;
}

static bool write_parameter(muster_world *world, uint32_t index, uint32_t parameter, float value) {
    mu_animator animator = mu_animator_at(world, index);
    const mu_controller *controller = animator.controller;
    uint32_t type = controller->parameters[parameter].type;
    if (!isfinite(value)) {
        return MU_REFUSE(world, "the value of '%s' must be finite",
                         mu_controller_parameter_name(controller, parameter));
    }
    if (type == MU_PARAMETER_INT && (fabsf(value) > MU_MAX_INT || value != floorf(value))) {
        return MU_REFUSE(world, "the value of '%s' must be a whole number within %d of zero",
                         mu_controller_parameter_name(controller, parameter), MU_MAX_INT);
    }
    value = mu_parameter_is_number(&controller->parameters[parameter]) ? value : (float)(value != 0);
    // A trigger that is set may have been taken in the skipped time.
    if (mu_animator_get(&animator, parameter) == value && (type != MU_PARAMETER_TRIGGER || value == 0)) {
        return true;
    }
    if (!begin_steering(world, index, false, &animator)) {
        return false;
    }
    mu_animator_set(&animator, parameter, value);
    // A character that has never been drawn has nothing to smooth from.
    if (controller->parameters[parameter].smoothing > 0 && mu_character_at(world, index)->state.is_new) {
        animator.numbers[controller->parameters[parameter].slot + 1] = value;
    }
    return true;
}

static bool set_parameter(muster_world *world, muster_character character, uint32_t index,
                          mu_parameter_type type, float value) {
    static const char *const setters[] = {"muster_set_float", "muster_set_bool", "muster_trigger",
                                          "muster_set_int"};
    const mu_parameter *parameter = require_parameter(world, character, index);
    if (parameter && parameter->type != type) {
        return MU_REFUSE(world, "'%s' is %s %s; set it with %s()",
                         muster_asset_name(mu_asset_of(world, character.index), MUSTER_NAME_PARAMETER, index),
                         parameter->type == MU_PARAMETER_INT ? "an" : "a",
                         mu_parameter_type_name(parameter->type), setters[parameter->type]);
    }
    return parameter && write_parameter(world, character.index, index, value);
}

bool mu_character_set_any_parameter(muster_world *world, muster_character character, uint32_t index,
                                    float value) {
    const mu_parameter *parameter = require_parameter(world, character, index);
    return parameter && ((parameter->type == MU_PARAMETER_TRIGGER && value == 0) ||
                         write_parameter(world, character.index, index, value));
}

bool muster_set_float(muster_world *world, muster_character character, uint32_t parameter, float value) {
    return set_parameter(world, character, parameter, MU_PARAMETER_FLOAT, value);
}

bool muster_set_int(muster_world *world, muster_character character, uint32_t parameter, int32_t value) {
    bool fits = value >= -MU_MAX_INT && value <= MU_MAX_INT; // rounding must not bring it into range
    return set_parameter(world, character, parameter, MU_PARAMETER_INT,
                         fits ? (float)value : 2.0F * MU_MAX_INT);
}

bool muster_set_bool(muster_world *world, muster_character character, uint32_t parameter, bool value) {
    return set_parameter(world, character, parameter, MU_PARAMETER_BOOL, value ? 1.0F : 0.0F);
}

bool muster_trigger(muster_world *world, muster_character character, uint32_t parameter) {
    return set_parameter(world, character, parameter, MU_PARAMETER_TRIGGER, 1);
}

bool muster_clear_trigger(muster_world *world, muster_character character, uint32_t parameter) {
    return set_parameter(world, character, parameter, MU_PARAMETER_TRIGGER, 0);
}

// A switch of layers, which is undone if its events or its inertia find no memory.
typedef struct layer_edit {
    mu_animator animator, before;
    mu_animator_copy copy;
    mu_event_collector collector;
    mu_listener listener;
    size_t event_count;
} layer_edit;

static bool begin_edit(muster_world *world, uint32_t index, bool from_code, layer_edit *edit) {
    if (!begin_steering(world, index, from_code, &edit->animator)) {
        return false;
    }
    edit->before = mu_animator_clone(&edit->animator, &edit->copy);
    edit->collector = (mu_event_collector){world, index, &world->arena, &world->output.queued_events, false};
    edit->listener = (mu_listener){.on_event = mu_collect_event, .context = &edit->collector};
    edit->event_count = world->output.queued_events.count;
    return true;
}

static bool end_edit(muster_world *world, layer_edit *edit, bool cut, float fade) {
    if (!edit->collector.failed &&
        (!cut || mu_character_absorb_cut(world, edit->collector.index,
                                         &(mu_cut){&edit->before, &edit->animator, fade, 0}))) {
        return true;
    }
    memcpy(edit->animator.layers, &edit->copy,
           mu_animator_size(edit->before.controller, mu_animator_is_from_code(&edit->before)));
    world->output.queued_events.count = edit->event_count;
    return mu_fail_memory(&world->error);
}

static const muster_play_options default_play = {
    .speed = 1, .loop = true, .second_clip = MUSTER_NONE, .resume_fade = DEFAULT_RESUME_FADE};

void muster_play_options_init(muster_play_options *options, size_t size) {
    mu_sized_write(options, size, &default_play, sizeof default_play);
}

static bool accept_clip(muster_world *world, const mu_controller *controller, uint32_t clip) {
    return clip < controller->header.clip_count ||
           MU_REFUSE(world, "there is no such clip; `muster inspect` lists an asset's clips");
}

static bool accept_layer(muster_world *world, const mu_controller *controller, uint32_t layer) {
    return layer == MUSTER_ALL_LAYERS || layer < MU_MAX(controller->header.layer_count, 1) ||
           MU_REFUSE(world, "there is no such layer; `muster inspect` lists an asset's layers");
}

static bool accept_resume(muster_world *world, const mu_controller *controller, float fade) {
    return (controller->header.layer_count > 0 ||
            MU_REFUSE(world, "the asset has no states to resume; bake it with --controller")) &&
           mu_accept_amount(world, fade, "fade");
}

static bool accept_playback(muster_world *world, const mu_controller *controller, uint32_t clip,
                            const muster_play_options *options) {
    if (options->resume && options->loop) {
        return MU_REFUSE(world, "a clip that loops never ends, so it cannot resume; turn `loop` off");
    }
    bool blends = options->second_clip != MUSTER_NONE || options->require_second_clip;
    return (clip == MUSTER_REST_POSE || accept_clip(world, controller, clip)) &&
           (!blends || accept_clip(world, controller, options->second_clip)) &&
           mu_accept_amount(world, options->fade, "fade") &&
           (isfinite(options->speed) || MU_REFUSE(world, "a speed must be finite")) &&
           mu_accept_fraction(world, options->phase, "phase") &&
           mu_accept_fraction(world, options->blend, "blend") &&
           (!options->resume || accept_resume(world, controller, options->resume_fade));
}

bool muster_play_on_layer(muster_world *world, muster_character character, uint32_t layer, uint32_t clip,
                          const muster_play_options *given) {
    muster_play_options options = default_play;
    const mu_controller *controller = require_controller(world, character);
    layer_edit edit;
    if (!controller || !MU_SIZED_ACCEPT(muster_play_options, &options, given, &world->error) ||
        !accept_layer(world, controller, layer) || !accept_playback(world, controller, clip, &options) ||
        !begin_edit(world, character.index, true, &edit)) {
        return false;
    }
    uint16_t first = clip == MUSTER_REST_POSE ? MU_REST_CLIP : (uint16_t)clip;
    bool blends = options.second_clip != MUSTER_NONE;
    mu_play_request request = {
        .playback = {{first, blends ? (uint16_t)options.second_clip : first},
                     blends ? options.blend : 0,
                     options.speed},
        .loops = options.loop,
        .phase = options.phase,
        .fade = options.fade,
        .resume_fade = options.resume ? options.resume_fade : MU_NEVER_RESUMES,
    };
    if (layer == MUSTER_ALL_LAYERS && options.fade <= MU_END_EPSILON) {
        mu_character_stop_inertia(world, character.index);
    }
    return end_edit(world, &edit, mu_animator_play(&edit.animator, layer, &request), options.fade);
}

bool muster_play(muster_world *world, muster_character character, uint32_t clip,
                 const muster_play_options *options) {
    return muster_play_on_layer(world, character, MUSTER_ALL_LAYERS, clip, options);
}

bool muster_resume(muster_world *world, muster_character character, uint32_t layer, float fade) {
    const mu_controller *controller = require_controller(world, character);
    layer_edit edit;
    return controller && accept_layer(world, controller, layer) && accept_resume(world, controller, fade) &&
           begin_edit(world, character.index, false, &edit) &&
           end_edit(world, &edit, mu_animator_resume(&edit.animator, layer, fade, &edit.listener), fade);
}

bool muster_enter_state(muster_world *world, muster_character character, uint32_t state, float fade,
                        float phase) {
    const mu_controller *controller = require_controller(world, character);
    if (controller && mu_layer_of_state(controller, state) == controller->header.layer_count) {
        return MU_REFUSE(world, "there is no such state; `muster inspect` lists an asset's states");
    }
    layer_edit edit;
    return controller && mu_accept_amount(world, fade, "fade") &&
           (phase == MUSTER_KEEP_PHASE || mu_accept_fraction(world, phase, "phase")) &&
           begin_edit(world, character.index, false, &edit) &&
           end_edit(world, &edit, mu_animator_enter(&edit.animator, state, fade, phase, &edit.listener),
                    fade);
}

bool muster_set_blend(muster_world *world, muster_character character, float blend) {
    mu_animator animator;
    if (!mu_character_require(world, character) || !mu_accept_fraction(world, blend, "blend") ||
        !begin_steering(world, character.index, false, &animator)) {
        return false;
    }
    if (animator.layers[0].states[0] != MU_DIRECT_STATE) {
        return MU_REFUSE(world, "the controller is playing; set its parameters, or call muster_play()");
    }
    animator.direct[0].sides[0].blend = blend;
    return true;
}

bool muster_restart(muster_world *world, muster_character character, float phase) {
    mu_animator animator;
    if (!mu_character_require(world, character) || !mu_accept_fraction(world, phase, "phase") ||
        !begin_steering(world, character.index, false, &animator)) {
        return false;
    }
    mu_animator_start(&animator, phase);
    mu_character_stop_inertia(world, character.index);
    return true;
}

bool muster_set_speed(muster_world *world, muster_character character, float speed) {
    if (!mu_character_require(world, character) || !mu_accept_amount(world, speed, "speed")) {
        return false;
    }
    mu_animator animator = mu_animator_at(world, character.index);
    if (*animator.speed != speed && !begin_steering(world, character.index, false, &animator)) {
        return false;
    }
    *animator.speed = speed;
    return true;
}

bool muster_get_parameter(const muster_world *world, muster_character character, uint32_t parameter,
                          float *value) {
    if (!mu_character_find(world, character) ||
        parameter >= mu_asset_of(world, character.index)->controller.header.parameter_count) {
        return false;
    }
    mu_animator_copy copy;
    mu_animator present = mu_present_animator(world, character.index, &copy, NULL);
    *value = mu_animator_get(&present, parameter);
    return true;
}

bool muster_get_layer_state(const muster_world *world, muster_character character, uint32_t layer,
                            muster_layer_state *state, size_t size) {
    if (!mu_character_find(world, character) || layer >= mu_animator_at(world, character.index).layer_count) {
        return false;
    }
    mu_animator_copy copy;
    mu_animator present = mu_present_animator(world, character.index, &copy, NULL);
    mu_motion motion;
    mu_find_motion(&present, layer, 0, &motion);
    float fading = present.layers[layer].fading;
    muster_layer_state found = {
        .state = mu_animator_state(&present, layer, 0),
        .phase = present.layers[layer].phase,
        .duration = motion.length,
        .speed = motion.speed,
        .weight = mu_layer_weight(&present, layer),
        .previous_state = fading > 0 ? mu_animator_state(&present, layer, 1) : MUSTER_NONE,
        .previous_weight = fading,
    };
    mu_sized_write(state, size, &found, sizeof found);
    return true;
}

uint32_t muster_get_playing_clips(const muster_world *world, muster_character character,
                                  muster_playing_clip *clips, uint32_t capacity) {
    if (!mu_character_find(world, character)) {
        return 0;
    }
    mu_animator_copy copy;
    mu_animator present = mu_present_animator(world, character.index, &copy, NULL);
    mu_clip_sample samples[MU_MAX_SAMPLES];
    uint32_t sample_count = mu_animator_samples(&present, 0, samples);
    uint32_t count = 0;
    for (const mu_clip_sample *sample = samples; sample < samples + sample_count; sample++) {
        if (sample->weight > 0 && count++ < capacity) {
            clips[count - 1] = (muster_playing_clip){sample->clip, sample->stage / MU_STAGES_PER_LAYER,
                                                     sample->time, sample->weight};
        }
    }
    return count;
}
