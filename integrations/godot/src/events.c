// A frame's events as signals.
#include "crowd.h"

enum {
    SIGNAL_COUNT = MUSTER_EVENT_LOOK_CHANGED + 1
};

// By event type.
static const struct {
    const char *name; // NULL: no signal
    bool has_name;
    muster_name_type name_type;
} signals[SIGNAL_COUNT] = {
    [MUSTER_EVENT_LEVEL] = {.name = "level_changed"},
    [MUSTER_EVENT_CLIP] = {"clip_event", true, MUSTER_NAME_EVENT},
    [MUSTER_EVENT_LOOPED] = {"clip_looped", true, MUSTER_NAME_CLIP},
    [MUSTER_EVENT_FINISHED] = {"clip_finished", true, MUSTER_NAME_CLIP},
    [MUSTER_EVENT_STATE] = {"state_entered", true, MUSTER_NAME_STATE},
    [MUSTER_EVENT_LOOK_CHANGED] = {.name = "look_changed"},
};

const method_row crowd_signals[] = {
    {"clip_event(character: int, event: StringName, weight: float)", NULL,
     "A clip has passed an event of the controller, such as a footstep. [param weight] is that clip's share "
     "of "
     "the pose, from 0 to 1."},
    {"clip_looped(character: int, clip: StringName)", NULL, "A looping clip has come round."},
    {"clip_finished(character: int, clip: StringName)", NULL, "A clip that does not loop has ended."},
    {"state_entered(character: int, state: StringName)", NULL, "The controller has entered a state."},
    {"level_changed(character: int, level: int)", NULL,
     "A character that [method watch_level] was given has changed its level, which may be [constant "
     "LEVEL_HIDDEN]."},
    {"look_changed(character: int)", NULL, "A character's rebuilt outfit shows from this frame."},
    {"pose_evaluated()", NULL,
     "The frame's poses can be read, and changed with [method set_bone_transform]."},
    {"advanced()", NULL,
     "A frame is finished, and its other signals follow. Sockets and bones are where they are drawn."},
    {0},
};

typedef struct emission {
    gd_variant values[4]; // the signal's name first
    size_t count;
} emission;

bool emit(GDObjectInstanceID id, const gd_variant *signal_and_arguments, size_t count) {
    gd_call_with(gd_object(godot.object_get_instance_from_id(id)), "emit_signal", signal_and_arguments,
                 count);
    return godot.object_get_instance_from_id(id) != NULL;
}

static emission describe(const muster_world *world, const muster_event *event, gd_variant signal) {
    emission made = {
        {signal, from_character(event->character), gd_int(event->value), gd_float(event->weight)},
        event->type == MUSTER_EVENT_CLIP           ? 4
        : event->type == MUSTER_EVENT_LOOK_CHANGED ? 2
                                                   : 3};
    if (signals[event->type].has_name) {
        const muster_asset *asset = muster_get_asset(world, muster_get_kind(world, event->character));
        const char *name =
            asset ? muster_asset_name(asset, signals[event->type].name_type, (uint32_t)event->value) : NULL;
        made.values[2] = gd_name(name ? name : "");
    }
    return made;
}

static void log_failed_look(muster_world *world, muster_character character) {
    muster_outfit_state state;
    if (muster_get_outfit_state(world, character, &state, sizeof state) && state.failure) {
        gd_error("MusterCrowd: an outfit could not be rebuilt, so the old one stays: %s.",
                 state.failure->message);
    }
}

bool emit_events(method_call *call) {
    crowd *self = call->self;
    const muster_frame *frame = muster_get_frame(self->world);
    gd_variant heard[SIGNAL_COUNT] = {0}; // the names of those that have handlers
    for (size_t type = 0; frame->event_count > 0 && type < SIGNAL_COUNT; type++) {
        gd_variant name = signals[type].name ? gd_name(signals[type].name) : GD_NIL;
        if (signals[type].name &&
            gd_to_bool(GD_CALL(gd_object(self->base.object), "has_connections", name))) {
            heard[type] = name;
        }
    }
    emission *emissions = gd_scratch(frame->event_count, sizeof *emissions);
    size_t count = 0;
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        if (event->type == MUSTER_EVENT_LOOK_FAILED) {
            log_failed_look(self->world, event->character);
        } else if ((size_t)event->type < SIGNAL_COUNT && gd_type(heard[event->type]) != GD_TYPE(NIL)) {
            emissions[count++] = describe(self->world, event, heard[event->type]);
        }
    }
    GDObjectInstanceID id = godot.object_get_instance_id(self->base.object);
    if (!emit(id, (gd_variant[]){gd_name("advanced")}, 1)) {
        return false;
    }
    for (const emission *each = emissions; each < emissions + count; each++) {
        // An earlier handler may have despawned the character.
        if (is_alive(self, gd_to_int(each->values[1])) && !emit(id, each->values, each->count)) {
            return false;
        }
    }
    return true;
}
