// The two kinds of LOD are independent: the mesh goes by height on screen, and animation by distance.
#include "view/viewer.h"

#define GUARD_COUNT 2
#define ATTACK_PERIOD 4 // seconds

static const struct {
    const char *label;
    const char *weapon;
    const char *socket;
    const char *trigger;
} guards[GUARD_COUNT] = {
    {"Sword guard", "sword.glb", "attachment.right.sword", "attack"},
    {"Crossbow guard", "crossbow.glb", "attachment.right.crossbow", "shoot"},
};

typedef struct demo {
    muster_character characters[GUARD_COUNT];
    uint32_t triggers[GUARD_COUNT];
    bool close_up;
    bool fighting;
    float until_attack;
} demo;

static void start(viewer *app, void *state) {
    demo *self = state;
    asset_request wanted = {.file = app->file,
                            .sample = "guard.glb",
                            .levels = {"0.4:4", "0.1:2:twist,fingers,face"},
                            .thresholds = {0.55F, 0.28F, 0.025F}};
    const muster_asset *asset = NULL;
    for (int i = 0; i < GUARD_COUNT; i++) {
        wanted.weapon = guards[i].weapon;
        wanted.weapon_socket = guards[i].socket;
        asset = app->file && asset ? asset : asset_builder_build(app->builder, &wanted);
        const muster_asset_info *info = muster_asset_get_info(asset);
        muster_animation_lod bands = viewer_animation_bands(info->reference_point);
        muster_kind kind = viewer_prepare(app, asset, &bands);
        muster_transform transform = standing_at(1.1F * ((float)i - 0.5F), 0, -0.2F);
        transform.scale = viewer_look_at_scaled(app, asset);
        self->characters[i] = muster_spawn(app->world, kind, &transform);
        self->triggers[i] = muster_find(app->world, kind, MUSTER_NAME_PARAMETER, guards[i].trigger);
        if (self->triggers[0] == MUSTER_NONE) {
            viewer_idle(app, self->characters[i], asset);
        }
    }
    app->orbit.distance = 3;
    app->orbit.yaw = 0;
}

static void fight(viewer *app, demo *self) {
    self->until_attack = self->fighting ? self->until_attack - app->seconds : 0;
    if (self->fighting && self->until_attack <= 0) {
        self->until_attack += ATTACK_PERIOD;
        for (int i = 0; i < GUARD_COUNT; i++) {
            muster_trigger(app->world, self->characters[i], self->triggers[i]);
        }
    }
}

static void show_guard(viewer *app, const demo *self, int guard) {
    muster_character_state now;
    viewer_check(app, muster_get_state(app->world, self->characters[guard], &now, sizeof now));
    const char *side = guard == 0 ? "Left" : "Right";
    panel_heading(app->ui, app->file ? side : guards[guard].label);
    viewer_show_level(app, "Mesh level", now.hidden ? MUSTER_HIDDEN : (int32_t)now.level);
    panel_value(app->ui, "Animation interval", "%u frame%s", now.interval, now.interval == 1 ? "" : "s");
}

static void step(viewer *app, void *state) {
    demo *self = state;
    panel_heading(app->ui, "Camera");
    viewer_distance_buttons(app, (float[]){3, 6, 20, 40});
    panel_slider(app->ui, "Distance", "<>", (slider_range){2, 120, true, "%.1f m"}, &app->orbit.distance);
    // The camera stays where it is, so the guards grow on screen and are as far away as before.
    panel_toggle(app->ui, "Close-up", 'c', &self->close_up);
    app->orbit.half_height = self->close_up ? 0.7F * app->render.unit : 0;
    panel_toggle(app->ui, "Wireframe", 'w', &app->render.wireframe);
    if (self->triggers[0] != MUSTER_NONE) {
        panel_toggle(app->ui, "Fight", 'f', &self->fighting);
    }
    fight(app, self);

    viewer_update(app);

    for (int i = 0; i < GUARD_COUNT; i++) {
        show_guard(app, self, i);
    }
    panel_heading(app->ui, "Shown");
    viewer_show_cost(app);
}

const scene lod_demo = {
    .name = "lod",
    .title = "Levels of detail",
    .about = "The mesh follows height on screen, and the animation rate follows distance. Go to 40 m and "
             "switch on Close-up to see the near mesh move at the far rate.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
};
