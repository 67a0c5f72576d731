// Rigid equipment: separate assets on the body's sockets, at the body's level of detail.
#include "view/viewer.h"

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
} sample_items[ITEM_COUNT] = {
    {"Sword", 's', "sword.glb", "attachment.right.sword"},
    {"Shield", 'd', "shield.glb", "attachment.left.shield"},
    {"Crossbow", 'c', "crossbow.glb", "attachment.right.crossbow"},
};

typedef struct equipment {
    const muster_asset *asset;
    muster_item item;
    uint32_t socket;
    bool equipped;
} equipment;

typedef struct demo {
    muster_character guard;
    equipment items[ITEM_COUNT];
    uint32_t attack, shoot; // the controller's triggers
    bool auto_attack;
    float until_attack;
    bool own_handler;
    int32_t level; // the body's, from the latest event
    uint32_t level_events;
} demo;

static void equip(viewer *app, demo *self, int which, bool equipped) {
    equipment *entry = &self->items[which];
    entry->equipped = equipped && entry->socket != MUSTER_NONE;
    if (entry->equipped) {
        viewer_check(app, muster_attach(app->world, entry->item, self->guard, entry->socket, NULL));
    } else {
        muster_detach(app->world, entry->item);
    }
}

static void start(viewer *app, void *state) {
    demo *self = state;
    asset_request wanted = {.file = app->file,
                            .sample = "guard.glb",
                            .levels = {"0.4:4", "0.1:2:twist,fingers,face"},
                            .thresholds = {0.4F, 0.2F, 0.01F}};
    const muster_asset *body = asset_builder_build(app->builder, &wanted);
    muster_kind kind = viewer_prepare(app, body, NULL);
    muster_transform transform = standing_at(0, 0, 0);
    transform.scale = viewer_look_at_scaled(app, body);
    self->guard = muster_spawn(app->world, kind, &transform);
    self->attack = muster_find(app->world, kind, MUSTER_NAME_PARAMETER, "attack");
    self->shoot = muster_find(app->world, kind, MUSTER_NAME_PARAMETER, "shoot");
    if (self->attack == MUSTER_NONE) {
        viewer_idle(app, self->guard, body);
    }
    viewer_check(app, muster_watch(app->world, self->guard, true));

    for (int i = 0; i < ITEM_COUNT; i++) {
        equipment *entry = &self->items[i];
        entry->asset = asset_builder_build(
            app->builder, &(asset_request){.sample = sample_items[i].sample, .levels = {"0.4:1", "0.15:1"}});
        entry->item = muster_spawn_item(app->world, viewer_prepare(app, entry->asset, NULL));
        entry->socket = muster_find_socket(app->world, kind, sample_items[i].socket);
        equip(app, self, i, i != CROSSBOW);
    }
    app->orbit.distance = 3;
}

// What MUSTER_AUTOMATIC does, by hand. A game could put any rule of its own here.
static void set_item_levels(viewer *app, const demo *self) {
    for (int i = 0; i < ITEM_COUNT; i++) {
        const equipment *entry = &self->items[i];
        int32_t level =
            self->own_handler ? muster_item_level_for(entry->asset, self->level) : MUSTER_AUTOMATIC;
        muster_set_item_level(app->world, entry->item, level);
    }
}

// Events are read between evaluate and commit, so the items switch in the same frame as the body.
static void update(viewer *app, demo *self) {
    viewer_set_views(app);
    viewer_check(app, muster_evaluate(app->world, app->seconds));
    const muster_frame *frame = muster_get_frame(app->world);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        if (event->type == MUSTER_EVENT_LEVEL) {
            self->level = event->value;
            self->level_events++;
            if (self->own_handler) {
                set_item_levels(app, self);
            }
        }
    }
    viewer_check(app, muster_commit(app->world));
    viewer_present(app, muster_get_frame(app->world));
}

static void control_items(viewer *app, demo *self) {
    panel_heading(app->ui, "Equip");
    for (int i = 0; i < ITEM_COUNT; i++) {
        bool equipped = self->items[i].equipped;
        if (self->items[i].socket == MUSTER_NONE) {
            char hint[128];
            snprintf(hint, sizeof hint, "%s needs --socket %s=BONE", sample_items[i].label,
                     sample_items[i].socket);
            panel_note(app->ui, hint);
        } else if (panel_toggle(app->ui, sample_items[i].label, sample_items[i].key, &equipped)) {
            equip(app, self, i, equipped);
            if (equipped && i != SHIELD) {
                equip(app, self, i == SWORD ? CROSSBOW : SWORD, false); // they share a hand
            }
        }
    }
}

static void control_attack(viewer *app, demo *self) {
    if (self->attack == MUSTER_NONE) {
        panel_note(app->ui, "To attack, give a --controller with a trigger called attack.");
        return;
    }
    bool attacks = panel_button(app->ui, "Attack", ' ');
    panel_toggle(app->ui, "Auto-attack", 'a', &self->auto_attack);
    self->until_attack = self->auto_attack ? self->until_attack - app->seconds : 0;
    if (self->auto_attack && self->until_attack <= 0) {
        self->until_attack += ATTACK_PERIOD;
        attacks = true;
    }
    if (attacks) {
        bool shoots = self->items[CROSSBOW].equipped && self->shoot != MUSTER_NONE;
        muster_trigger(app->world, self->guard, shoots ? self->shoot : self->attack);
    }
}

static void step(viewer *app, void *state) {
    demo *self = state;
    control_items(app, self);
    control_attack(app, self);
    panel_heading(app->ui, "Camera");
    viewer_distance_buttons(app, (float[]){3, 6, 12, 250});
    if (panel_toggle(app->ui, "Item levels by a handler", 'h', &self->own_handler)) {
        set_item_levels(app, self);
    }

    update(app, self);

    panel_heading(app->ui, "Shown");
    viewer_show_level(app, "Body level", self->level);
    for (int i = 0; i < ITEM_COUNT; i++) {
        muster_item_state item;
        char label[32];
        snprintf(label, sizeof label, "%s level", sample_items[i].label);
        if (self->items[i].equipped &&
            muster_get_item_state(app->world, self->items[i].item, &item, sizeof item)) {
            viewer_show_level(app, label, item.level);
        }
    }
    panel_count(app->ui, "Level events", self->level_events);
    viewer_show_cost(app);
}

const scene equipment_demo = {
    .name = "equipment",
    .title = "Equipment",
    .about = "The body and each item are separate assets. Items ride on sockets, and take the body's level.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
};
