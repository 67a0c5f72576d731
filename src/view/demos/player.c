// One character that a player steers: a 2D blend, an additive aim, IK on a slope, hits, and rewinding.
// assets/player.controller.json does the animating. This file only sets parameters and targets.
#include "view/viewer.h"

#include <stdlib.h>

// As in assets/ridge.obj.
#define RIDGE_HEIGHT 0.8F
#define RIDGE_HALF_WIDTH 2.5F
#define RIDGE_HALF_LENGTH 4.0F

#define FIELD 3.6F // he stays this close to the origin
#define HEADING 0.9F
#define FULL_HEALTH 3
#define HISTORY 600 // frames

typedef struct snapshot {
    void *bytes;
    size_t size, capacity;
} snapshot;

typedef struct demo {
    muster_kind kind;
    muster_character player;
    float leftward, forward, yaw, pitch;
    bool aims, plants_feet, watches_camera, rewinds;
    snapshot history[HISTORY]; // a ring
    uint32_t newest, kept;
} demo;

static uint32_t find(const viewer *app, const demo *self, muster_name_type type, const char *name) {
    return muster_find(app->world, self->kind, type, name);
}

static uint32_t parameter(const viewer *app, const demo *self, const char *name) {
    return find(app, self, MUSTER_NAME_PARAMETER, name);
}

static muster_item spawn_prop(viewer *app, const char *sample) {
    const muster_asset *asset = asset_builder_build(app->builder, &(asset_request){.sample = sample});
    return muster_spawn_item(app->world, viewer_prepare(app, asset, NULL));
}

static void start(viewer *app, void *state) {
    demo *self = state;
    if (app->file) {
        give_up("the player demo needs the guard's clips; run it without a file");
    }
    asset_request wanted = {
        .sample = "guard.glb", .clips = "moves.glb", .controller = "player.controller.json"};
    const muster_asset *body = asset_builder_build(app->builder, &wanted);
    self->kind = viewer_prepare(app, body, NULL);
    muster_transform place = standing_at(0, 1.2F, HEADING);
    muster_transform origin = standing_at(0, 0, 0);
    self->player = muster_spawn(app->world, self->kind, &place);
    self->plants_feet = true;
    muster_item ridge = spawn_prop(app, "ridge.obj");
    viewer_check(app,
                 muster_set_root_motion(app->world, self->player, MUSTER_ROOT_MOTION_APPLY) &&
                     muster_attach(app->world, spawn_prop(app, "crossbow.glb"), self->player,
                                   find(app, self, MUSTER_NAME_SOCKET, "attachment.right.crossbow"), NULL) &&
                     muster_drop(app->world, ridge, &origin) &&
                     muster_set_item_tint(app->world, ridge, 0xFF587868));
    viewer_look_at(app, body);
    app->orbit.distance = 4;
}

// What a game would ask of its physics.
static muster_ik_target ground_under(vec3 point) {
    muster_ik_target ground;
    muster_ik_target_init(&ground, sizeof ground);
    float slope = RIDGE_HEIGHT / RIDGE_HALF_WIDTH;
    float height = fabsf(point.x) < RIDGE_HALF_LENGTH ? RIDGE_HEIGHT - slope * fabsf(point.z) : 0;
    ground.position = (vec3){point.x, fmaxf(height, 0), point.z};
    ground.normal = (vec3){0, 1, height > 0 ? copysignf(slope, point.z) : 0};
    return ground;
}

// Upright, until he falls and lies along the ground.
static muster_quat rotation_on(const viewer *app, const demo *self, vec3 normal) {
    muster_layer_state body;
    viewer_check(app, muster_get_layer_state(app->world, self->player, 0, &body, sizeof body));
    uint32_t fallen = find(app, self, MUSTER_NAME_STATE, "fallen");
    float lying = body.state == fallen            ? body.phase
                  : body.previous_state == fallen ? body.previous_weight
                                                  : 0;
    float half = lying * atan2f(normal.z, normal.y) / 2;
    muster_quat upright = standing_at(0, 0, HEADING).rotation;
    return (muster_quat){sinf(half) * upright.w, cosf(half) * upright.y, sinf(half) * upright.y,
                         cosf(half) * upright.w};
}

// He stands as low as the ground under his lower foot, so that both legs reach.
static void stand_on_ground(viewer *app, const demo *self) {
    static const char *const legs[][2] = {{"left_leg", "foot_l"}, {"right_leg", "foot_r"}};
    muster_transform place;
    viewer_check(app, muster_get_transform(app->world, self->player, &place));
    place.translation.x = clamp(place.translation.x, -FIELD, FIELD);
    place.translation.z = clamp(place.translation.z, -FIELD, FIELD);
    place.translation.y = ground_under(place.translation).position.y;
    place.rotation = rotation_on(app, self, ground_under(place.translation).normal);
    for (size_t i = 0; i < COUNT(legs); i++) {
        muster_transform foot;
        viewer_check(app, muster_get_joint(app->world, self->player,
                                           find(app, self, MUSTER_NAME_JOINT, legs[i][1]), MUSTER_SPACE_WORLD,
                                           &foot));
        muster_ik_target ground = ground_under(foot.translation);
        ground.weight = self->plants_feet ? 1 : 0;
        place.translation.y =
            self->plants_feet ? fminf(place.translation.y, ground.position.y) : place.translation.y;
        viewer_check(app, muster_set_ik(app->world, self->player,
                                        find(app, self, MUSTER_NAME_IK_CHAIN, legs[i][0]), &ground));
    }
    viewer_check(app, muster_move(app->world, self->player, &place));
}

static void steer(viewer *app, const demo *self) {
    muster_world *world = app->world;
    muster_ik_target gaze;
    muster_ik_target_init(&gaze, sizeof gaze);
    gaze.position = app->views[0].position;
    gaze.weight = self->watches_camera ? 1 : 0;
    viewer_check(
        app, muster_set_float(world, self->player, parameter(app, self, "leftward"), self->leftward) &&
                 muster_set_float(world, self->player, parameter(app, self, "forward"), self->forward) &&
                 muster_set_bool(world, self->player, parameter(app, self, "aiming"), self->aims) &&
                 muster_set_float(world, self->player, parameter(app, self, "yaw"), self->yaw) &&
                 muster_set_float(world, self->player, parameter(app, self, "pitch"), self->pitch) &&
                 muster_set_ik(world, self->player, find(app, self, MUSTER_NAME_IK_CHAIN, "gaze"), &gaze));
}

static void remember(viewer *app, demo *self) {
    self->newest = (self->newest + 1) % HISTORY;
    self->kept += self->kept < HISTORY;
    snapshot *saved = &self->history[self->newest];
    saved->size = muster_save_world(app->world, NULL, 0);
    saved->bytes = reserve(saved->bytes, &saved->capacity, saved->size, 1);
    viewer_check(app, muster_save_world(app->world, saved->bytes, saved->capacity) > 0);
}

static void play_frame(viewer *app, demo *self) {
    steer(app, self);
    viewer_check(app, muster_evaluate(app->world, app->seconds));
    stand_on_ground(app, self);
    viewer_check(app, muster_commit(app->world));
    remember(app, self);
}

// A step of no time draws what was restored.
static void rewind_frame(viewer *app, demo *self) {
    if (self->kept > 1) {
        self->kept--;
        self->newest = (self->newest + HISTORY - 1) % HISTORY;
    }
    const snapshot *saved = &self->history[self->newest];
    viewer_check(app,
                 muster_restore_world(app->world, saved->bytes, saved->size) && muster_update(app->world, 0));
}

static void control_health(viewer *app, const demo *self) {
    uint32_t index = parameter(app, self, "health");
    float health;
    viewer_check(app, muster_get_parameter(app->world, self->player, index, &health));
    panel_row(app->ui, 2);
    if (panel_button(app->ui, "Hit", ' ') && health > 0) {
        health--;
        muster_trigger(app->world, self->player, parameter(app, self, "hit"));
    }
    health = panel_button(app->ui, "Heal", 'h') ? FULL_HEALTH : health;
    viewer_check(app, muster_set_int(app->world, self->player, index, (int32_t)health));
    panel_count(app->ui, "Health", (uint64_t)health);
}

static void control(viewer *app, demo *self) {
    panel_heading(app->ui, "Move");
    panel_slider(app->ui, "Forward", "sw", (slider_range){-1, 3.5F, false, "%.1f m/s"}, &self->forward);
    panel_slider(app->ui, "Leftward", "da", (slider_range){-0.8F, 0.8F, false, "%.1f m/s"}, &self->leftward);
    panel_toggle(app->ui, "Plant feet", 'f', &self->plants_feet);
    panel_heading(app->ui, "Aim");
    panel_toggle(app->ui, "Raise the crossbow", 'e', &self->aims);
    panel_slider(app->ui, "Yaw", "lj", (slider_range){-60, 60, false, "%.0f deg"}, &self->yaw);
    panel_slider(app->ui, "Pitch", "ki", (slider_range){-40, 40, false, "%.0f deg"}, &self->pitch);
    panel_toggle(app->ui, "Watch the camera", 'c', &self->watches_camera);
    panel_heading(app->ui, "Hits");
    control_health(app, self);
    panel_heading(app->ui, "Time");
    panel_toggle(app->ui, "Rewind", 'r', &self->rewinds);
    panel_count(app->ui, "Frames kept", self->kept);
    panel_count(app->ui, "Snapshot bytes", self->history[self->newest].size);
}

static void step(viewer *app, void *state) {
    demo *self = state;
    control(app, self);
    viewer_set_views(app);
    if (self->rewinds && self->kept > 0) {
        rewind_frame(app, self);
    } else {
        play_frame(app, self);
    }
    muster_transform place;
    viewer_check(app, muster_get_transform(app->world, self->player, &place));
    app->orbit.target = add_scaled(place.translation, (vec3){0, 1, 0}, 0.9F);
    app->render.focus = app->orbit.target;
    viewer_set_views(app);
    viewer_present(app, muster_get_frame(app->world));
}

static void stop(void *state) {
    demo *self = state;
    for (size_t i = 0; i < HISTORY; i++) {
        free(self->history[i].bytes);
    }
}

const scene player_demo = {
    .name = "player",
    .title = "Player",
    .about = "A 2D blend, an additive aim, feet planted on a slope, hits that interrupt, and snapshots.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
    .stop = stop,
};
