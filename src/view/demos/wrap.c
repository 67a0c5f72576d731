// Garments with no weights or morphs of their own, bound to the body's surface.
#include "view/viewer.h"

#include <muster/wrap.h>

#define MAX_GARMENTS 8

enum {
    PLAIN_BINDING,
    DEFAULT_BINDING,
    BINDING_COUNT
};

typedef struct worn_garment {
    const char *label;
    char key;
    muster_kind kinds[BINDING_COUNT];
    muster_garment handles[BINDING_COUNT];
    bool worn;
} worn_garment;

typedef struct demo {
    const muster_asset *body;
    muster_character characters[BINDING_COUNT];
    bool swapped;
    worn_garment garments[MAX_GARMENTS];
    size_t garment_count;
    uint32_t clip;
    uint32_t morph;
    float morph_weight;
    bool paused;
    bool fitted;
} demo;

static muster_garment_form form_of(const demo *self) {
    return self->fitted ? MUSTER_GARMENT_FITTED : MUSTER_GARMENT_LIVE;
}

static void update_garment(viewer *app, const demo *self, worn_garment *garment) {
    for (int side = 0; side < BINDING_COUNT; side++) {
        muster_take_off(app->world, garment->handles[side]);
        if (garment->worn) {
            garment->handles[side] =
                muster_wear(app->world, self->characters[side], garment->kinds[side], form_of(self));
            viewer_check(app, garment->handles[side].generation != 0);
        }
    }
}

static void add_garment(viewer *app, demo *self, const char *label, char key, const char *path) {
    worn_garment *garment = &self->garments[self->garment_count++];
    *garment = (worn_garment){.label = label, .key = key, .worn = true};
    for (int side = 0; side < BINDING_COUNT; side++) {
        garment->kinds[side] =
            viewer_prepare(app, asset_builder_bind(app->builder, path, side == PLAIN_BINDING), NULL);
    }
    update_garment(app, self, garment);
}

static void play(viewer *app, demo *self, uint32_t clip) {
    self->clip = clip;
    for (int side = 0; side < BINDING_COUNT; side++) {
        viewer_fade_to(app, self->characters[side], clip);
    }
}

// The two are turned alike toward the camera, so that only their bindings differ.
static muster_transform transform_of(const viewer *app, const demo *self, int side) {
    float across = (side == PLAIN_BINDING) != self->swapped ? -1 : 1;
    return standing_at(0.325F * across * app->render.unit, 0, 0.4F - 0.19F * across);
}

static void compare(viewer *app, demo *self) {
    bool moved = panel_toggle(app->ui, "Swap sides", 'x', &self->swapped);
    for (int side = 0; side < BINDING_COUNT; side++) {
        muster_transform transform = transform_of(app, self, side);
        if (moved) {
            muster_teleport(app->world, self->characters[side], &transform);
        }
        transform.translation.y = -0.09F * app->render.unit;
        viewer_label(app, transform.translation, side == PLAIN_BINDING ? "Plain binding" : "Default binding");
    }
}

static void start(viewer *app, void *state) {
    demo *self = state;
    const muster_strings *own = &app->sources->garments;
    if ((app->file && (own->count == 0 || !is_model_file(app->file))) || own->count > MAX_GARMENTS) {
        give_up("the wrap demo takes your body as glTF or FBX, and 1 to %d garments, each as --garment FILE",
                MAX_GARMENTS);
    }
    self->body =
        asset_builder_build(app->builder, &(asset_request){.file = app->file, .sample = "guard.glb"});
    muster_kind kind = viewer_prepare(app, self->body, NULL);
    viewer_look_at(app, self->body);
    app->orbit.yaw = 0;
    for (int side = 0; side < BINDING_COUNT; side++) {
        muster_transform transform = transform_of(app, self, side);
        self->characters[side] = muster_spawn(app->world, kind, &transform);
    }
    play(app, self, viewer_find_clip(self->body, "walk", 0));

    for (size_t i = 0; i < own->count; i++) {
        add_garment(app, self, file_name(own->items[i]), (char)('1' + i), own->items[i]);
    }
    if (own->count == 0) {
        add_garment(app, self, "Shirt", 's', asset_builder_sample(app->builder, "garments/shirt.glb"));
        add_garment(app, self, "Gloves", 'g', asset_builder_sample(app->builder, "garments/gloves.glb"));
        add_garment(app, self, "Hat", 'h', asset_builder_sample(app->builder, "garments/hat.glb"));
    }
}

static void control_body(viewer *app, demo *self) {
    const muster_asset_info *info = muster_asset_get_info(self->body);
    panel_heading(app->ui, "Body");
    if (info->clip_count > 0) {
        panel_value(app->ui, "Clip", "%s", muster_asset_clip(self->body, self->clip)->name);
        panel_row(app->ui, 2);
        if (panel_button(app->ui, "Next clip", 'n')) {
            play(app, self, (self->clip + 1) % info->clip_count);
        }
        panel_toggle(app->ui, "Pause", 'p', &self->paused);
    }
    if (info->morph_count == 0) {
        return;
    }
    bool changed = panel_slider(app->ui, muster_asset_morph(self->body, self->morph)->name, "<>",
                                (slider_range){0, 1, false, "%.2f"}, &self->morph_weight);
    for (int side = 0; changed && side < BINDING_COUNT; side++) {
        muster_set_morph(app->world, self->characters[side], self->morph, self->morph_weight);
    }
    if (info->morph_count > 1 && panel_button(app->ui, "Next morph", 'o')) {
        for (int side = 0; side < BINDING_COUNT; side++) {
            muster_clear_morph(app->world, self->characters[side], self->morph);
        }
        self->morph = (self->morph + 1) % info->morph_count;
        self->morph_weight = 0;
    }
}

static void step(viewer *app, void *state) {
    demo *self = state;
    panel_heading(app->ui, "Wear");
    for (worn_garment *garment = self->garments; garment < self->garments + self->garment_count; garment++) {
        if (panel_toggle(app->ui, garment->label, garment->key, &garment->worn)) {
            update_garment(app, self, garment);
        }
    }
    if (panel_toggle(app->ui, "Fitted weights, as for crowds", 'f', &self->fitted)) {
        for (size_t i = 0; i < self->garment_count; i++) {
            for (int side = 0; side < BINDING_COUNT; side++) {
                muster_set_garment_form(app->world, self->garments[i].handles[side], form_of(self));
            }
        }
    }
    control_body(app, self);
    panel_heading(app->ui, "Compare");
    compare(app, self);
    panel_toggle(app->ui, "Wireframe", 'w', &app->render.wireframe);
    panel_toggle(app->ui, "Motion vectors", 'm', &app->render.motion_vectors);
    if (app->render.motion_vectors) {
        panel_note(app->ui, "The hue is the direction on screen, and grey is still.");
    }

    app->seconds = self->paused ? 0 : app->seconds;
    viewer_update(app);

    panel_heading(app->ui, "Shown");
    viewer_show_cost(app);
}

const scene wrap_demo = {
    .name = "wrap",
    .title = "Wrap",
    .about = "These garments have no weights or morphs: they follow the body's surface. To compare the "
             "bindings, pause, zoom in on an armpit or a hand, and swap sides.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
};
