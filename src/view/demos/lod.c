// The two kinds of LOD are independent: the mesh goes by height on screen, and animation by distance.
#include "view/stage.h"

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

static void start(stage *set, void *state) {
    demo *show = state;
    asset_request wanted = {.file = set->file,
                            .sample = "guard.glb",
                            .levels = {"0.4:4", "0.1:2:twist,fingers,face"},
                            .thresholds = {0.55F, 0.28F, 0.025F}};
    const muster_asset *asset = NULL;
    for (int i = 0; i < GUARD_COUNT; i++) {
        wanted.weapon = guards[i].weapon;
        wanted.weapon_socket = guards[i].socket;
        asset = set->file && asset ? asset : asset_builder_build(set->builder, &wanted);
        const muster_asset_info *info = muster_asset_get_info(asset);
        muster_animation_lod bands = stage_animation_bands(info->reference_point);
        muster_kind kind = stage_prepare(set, asset, &bands);
        muster_transform place = standing_at(1.1F * ((float)i - 0.5F), 0, -0.2F);
        place.scale = stage_look_at_scaled(set, asset);
        show->characters[i] = muster_spawn(set->world, kind, &place);
        show->triggers[i] = muster_find(set->world, kind, MUSTER_NAME_PARAMETER, guards[i].trigger);
        if (show->triggers[0] == MUSTER_NONE) {
            stage_idle(set, show->characters[i], asset);
        }
    }
    set->orbit.distance = 3;
    set->orbit.yaw = 0;
}

static void fight(stage *set, demo *show) {
    show->until_attack = show->fighting ? show->until_attack - set->seconds : 0;
    if (show->fighting && show->until_attack <= 0) {
        show->until_attack += ATTACK_PERIOD;
        for (int i = 0; i < GUARD_COUNT; i++) {
            muster_trigger(set->world, show->characters[i], show->triggers[i]);
        }
    }
}

static void show_guard(stage *set, const demo *show, int guard) {
    muster_character_state now;
    stage_check(set, muster_get_state(set->world, show->characters[guard], &now, sizeof now));
    const char *side = guard == 0 ? "Left" : "Right";
    panel_heading(set->ui, set->file ? side : guards[guard].label);
    stage_show_level(set, "Mesh level", now.hidden ? MUSTER_HIDDEN : (int32_t)now.level);
    panel_value(set->ui, "Animation interval", "%u frame%s", now.interval, now.interval == 1 ? "" : "s");
}

static void step(stage *set, void *state) {
    demo *show = state;
    panel_heading(set->ui, "Camera");
    stage_distance_buttons(set, (float[]){3, 6, 20, 40});
    panel_slider(set->ui, "Distance", "<>", (slider_range){2, 120, true, "%.1f m"}, &set->orbit.distance);
    // The camera stays where it is, so the guards grow on screen and are as far away as before.
    panel_toggle(set->ui, "Close-up", 'c', &show->close_up);
    set->orbit.half_height = show->close_up ? 0.7F * set->look.unit : 0;
    panel_toggle(set->ui, "Wireframe", 'w', &set->look.wireframe);
    if (show->triggers[0] != MUSTER_NONE) {
        panel_toggle(set->ui, "Fight", 'f', &show->fighting);
    }
    fight(set, show);

    stage_update(set);

    for (int i = 0; i < GUARD_COUNT; i++) {
        show_guard(set, show, i);
    }
    panel_heading(set->ui, "Shown");
    stage_show_cost(set);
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
