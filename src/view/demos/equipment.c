// Rigid equipment: separate assets on the body's sockets, at the body's level of detail.
#include "view/stage.h"

#define ATTACK_PERIOD 3 // seconds

enum {
    SWORD,
    SHIELD,
    CROSSBOW,
    ITEM_COUNT
};

static const struct {
    const char *label;
    char key;
    const char *sample;
    const char *socket;
} kit[ITEM_COUNT] = {
    {"Sword", 's', "sword.glb", "attachment.right.sword"},
    {"Shield", 'd', "shield.glb", "attachment.left.shield"},
    {"Crossbow", 'c', "crossbow.glb", "attachment.right.crossbow"},
};

typedef struct gear {
    const muster_asset *asset;
    muster_item item;
    uint32_t socket;
    bool equipped;
} gear;

typedef struct demo {
    muster_character guard;
    gear items[ITEM_COUNT];
    uint32_t attack, shoot; // the controller's triggers
    bool auto_attack;
    float until_attack;
    bool own_handler;
    int32_t level; // the body's, from the latest event
    uint32_t level_events;
} demo;

static void equip(stage *set, demo *show, int which, bool equipped) {
    gear *it = &show->items[which];
    it->equipped = equipped && it->socket != MUSTER_NONE;
    if (it->equipped) {
        stage_check(set, muster_attach(set->world, it->item, show->guard, it->socket, NULL));
    } else {
        muster_detach(set->world, it->item);
    }
}

static void start(stage *set, void *state) {
    demo *show = state;
    asset_request wanted = {.file = set->file,
                            .sample = "guard.glb",
                            .levels = {"0.4:4", "0.1:2:twist,fingers,face"},
                            .thresholds = {0.4F, 0.2F, 0.01F}};
    const muster_asset *body = asset_builder_build(set->builder, &wanted);
    muster_kind kind = stage_prepare(set, body, NULL);
    muster_transform place = standing_at(0, 0, 0);
    place.scale = stage_look_at_scaled(set, body);
    show->guard = muster_spawn(set->world, kind, &place);
    show->attack = muster_find(set->world, kind, MUSTER_NAME_PARAMETER, "attack");
    show->shoot = muster_find(set->world, kind, MUSTER_NAME_PARAMETER, "shoot");
    if (show->attack == MUSTER_NONE) {
        stage_idle(set, show->guard, body);
    }
    stage_check(set, muster_watch(set->world, show->guard, true));

    for (int i = 0; i < ITEM_COUNT; i++) {
        gear *it = &show->items[i];
        it->asset = asset_builder_build(
            set->builder, &(asset_request){.sample = kit[i].sample, .levels = {"0.4:1", "0.15:1"}});
        it->item = muster_spawn_item(set->world, stage_prepare(set, it->asset, NULL));
        it->socket = muster_find_socket(set->world, kind, kit[i].socket);
        equip(set, show, i, i != CROSSBOW);
    }
    set->orbit.distance = 3;
}

// What MUSTER_AUTOMATIC does, by hand. A game could put any rule of its own here.
static void set_item_levels(stage *set, const demo *show) {
    for (int i = 0; i < ITEM_COUNT; i++) {
        const gear *it = &show->items[i];
        int32_t level = show->own_handler ? muster_item_level_for(it->asset, show->level) : MUSTER_AUTOMATIC;
        muster_set_item_level(set->world, it->item, level);
    }
}

// Events are read between evaluate and commit, so the items switch in the same frame as the body.
static void update(stage *set, demo *show) {
    stage_set_views(set);
    stage_check(set, muster_evaluate(set->world, set->seconds));
    const muster_frame *frame = muster_get_frame(set->world);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        if (event->type == MUSTER_EVENT_LEVEL) {
            show->level = event->value;
            show->level_events++;
            if (show->own_handler) {
                set_item_levels(set, show);
            }
        }
    }
    stage_check(set, muster_commit(set->world));
    stage_present(set, muster_get_frame(set->world));
}

static void control_items(stage *set, demo *show) {
    panel_heading(set->ui, "Equip");
    for (int i = 0; i < ITEM_COUNT; i++) {
        bool equipped = show->items[i].equipped;
        if (show->items[i].socket == MUSTER_NONE) {
            char hint[128];
            snprintf(hint, sizeof hint, "%s needs --socket %s=BONE", kit[i].label, kit[i].socket);
            panel_note(set->ui, hint);
        } else if (panel_toggle(set->ui, kit[i].label, kit[i].key, &equipped)) {
            equip(set, show, i, equipped);
            if (equipped && i != SHIELD) {
                equip(set, show, i == SWORD ? CROSSBOW : SWORD, false); // they share a hand
            }
        }
    }
}

static void control_attack(stage *set, demo *show) {
    if (show->attack == MUSTER_NONE) {
        panel_note(set->ui, "To attack, give a --controller with a trigger called attack.");
        return;
    }
    bool attacks = panel_button(set->ui, "Attack", ' ');
    panel_toggle(set->ui, "Auto-attack", 'a', &show->auto_attack);
    show->until_attack = show->auto_attack ? show->until_attack - set->seconds : 0;
    if (show->auto_attack && show->until_attack <= 0) {
        show->until_attack += ATTACK_PERIOD;
        attacks = true;
    }
    if (attacks) {
        bool shoots = show->items[CROSSBOW].equipped && show->shoot != MUSTER_NONE;
        muster_trigger(set->world, show->guard, shoots ? show->shoot : show->attack);
    }
}

static void step(stage *set, void *state) {
    demo *show = state;
    control_items(set, show);
    control_attack(set, show);
    panel_heading(set->ui, "Camera");
    stage_distance_buttons(set, (float[]){3, 6, 12, 250});
    if (panel_toggle(set->ui, "Item levels by a handler", 'h', &show->own_handler)) {
        set_item_levels(set, show);
    }

    update(set, show);

    panel_heading(set->ui, "Shown");
    stage_show_level(set, "Body level", show->level);
    for (int i = 0; i < ITEM_COUNT; i++) {
        muster_item_state item;
        char label[32];
        snprintf(label, sizeof label, "%s level", kit[i].label);
        if (show->items[i].equipped &&
            muster_get_item_state(set->world, show->items[i].item, &item, sizeof item)) {
            stage_show_level(set, label, item.level);
        }
    }
    panel_count(set->ui, "Level events", show->level_events);
    stage_show_cost(set);
}

const scene equipment_demo = {
    .name = "equipment",
    .title = "Equipment",
    .about = "The body and each item are separate assets. Items ride on sockets, and take the body's level.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
};
