// Garments with no weights or morphs of their own, bound to the body's surface.
#include "view/stage.h"

#include <muster/wrap.h>

#define MOST_GARMENTS 8

enum {
    PLAIN,
    MENDED,
    BINDING_COUNT
};

typedef struct clothing {
    const char *label;
    char key;
    muster_kind kinds[BINDING_COUNT];
    muster_garment handles[BINDING_COUNT];
    bool worn;
} clothing;

typedef struct demo {
    const muster_asset *body;
    muster_character characters[BINDING_COUNT];
    bool swapped;
    clothing clothes[MOST_GARMENTS];
    size_t clothes_count;
    uint32_t clip;
    uint32_t morph;
    float morph_weight;
    bool paused;
    bool fitted;
} demo;

static muster_garment_form form_of(const demo *show) {
    return show->fitted ? MUSTER_GARMENT_FITTED : MUSTER_GARMENT_LIVE;
}

static void update_garment(stage *set, const demo *show, clothing *piece) {
    for (int side = 0; side < BINDING_COUNT; side++) {
        muster_take_off(set->world, piece->handles[side]);
        if (piece->worn) {
            piece->handles[side] =
                muster_wear(set->world, show->characters[side], piece->kinds[side], form_of(show));
            stage_check(set, piece->handles[side].generation != 0);
        }
    }
}

static void add_garment(stage *set, demo *show, const char *label, char key, const char *path) {
    clothing *piece = &show->clothes[show->clothes_count++];
    *piece = (clothing){.label = label, .key = key, .worn = true};
    for (int side = 0; side < BINDING_COUNT; side++) {
        piece->kinds[side] = stage_prepare(set, asset_builder_bind(set->builder, path, side == PLAIN), NULL);
    }
    update_garment(set, show, piece);
}

static void play(stage *set, demo *show, uint32_t clip) {
    show->clip = clip;
    for (int side = 0; side < BINDING_COUNT; side++) {
        stage_fade_to(set, show->characters[side], clip);
    }
}

// The two are turned alike toward the camera, so that only their bindings differ.
static muster_transform place_of(const stage *set, const demo *show, int side) {
    float across = (side == PLAIN) != show->swapped ? -1 : 1;
    return standing_at(0.325F * across * set->look.unit, 0, 0.4F - 0.19F * across);
}

static void compare(stage *set, demo *show) {
    bool moved = panel_toggle(set->ui, "Swap sides", 'x', &show->swapped);
    for (int side = 0; side < BINDING_COUNT; side++) {
        muster_transform place = place_of(set, show, side);
        if (moved) {
            muster_teleport(set->world, show->characters[side], &place);
        }
        place.translation.y = -0.09F * set->look.unit;
        stage_tag(set, place.translation, side == PLAIN ? "Plain binding" : "Default binding");
    }
}

static void start(stage *set, void *state) {
    demo *show = state;
    const muster_strings *own = &set->sources->garments;
    if ((set->file && (own->count == 0 || !is_model_file(set->file))) || own->count > MOST_GARMENTS) {
        give_up("the wrap demo takes your body as glTF or FBX, and 1 to %d garments, each as --garment FILE",
                MOST_GARMENTS);
    }
    show->body =
        asset_builder_build(set->builder, &(asset_request){.file = set->file, .sample = "guard.glb"});
    muster_kind kind = stage_prepare(set, show->body, NULL);
    stage_look_at(set, show->body);
    set->orbit.yaw = 0;
    for (int side = 0; side < BINDING_COUNT; side++) {
        muster_transform place = place_of(set, show, side);
        show->characters[side] = muster_spawn(set->world, kind, &place);
    }
    play(set, show, stage_find_clip(show->body, "walk", 0));

    for (size_t i = 0; i < own->count; i++) {
        add_garment(set, show, file_name(own->items[i]), (char)('1' + i), own->items[i]);
    }
    if (own->count == 0) {
        add_garment(set, show, "Shirt", 's', asset_builder_sample(set->builder, "garments/shirt.glb"));
        add_garment(set, show, "Gloves", 'g', asset_builder_sample(set->builder, "garments/gloves.glb"));
        add_garment(set, show, "Hat", 'h', asset_builder_sample(set->builder, "garments/hat.glb"));
    }
}

static void control_body(stage *set, demo *show) {
    const muster_asset_info *info = muster_asset_get_info(show->body);
    panel_heading(set->ui, "Body");
    if (info->clip_count > 0) {
        panel_value(set->ui, "Clip", "%s", muster_asset_clip(show->body, show->clip)->name);
        panel_row(set->ui, 2);
        if (panel_button(set->ui, "Next clip", 'n')) {
            play(set, show, (show->clip + 1) % info->clip_count);
        }
        panel_toggle(set->ui, "Pause", 'p', &show->paused);
    }
    if (info->morph_count == 0) {
        return;
    }
    bool changed = panel_slider(set->ui, muster_asset_morph(show->body, show->morph)->name, "<>",
                                (slider_range){0, 1, false, "%.2f"}, &show->morph_weight);
    for (int side = 0; changed && side < BINDING_COUNT; side++) {
        muster_set_morph(set->world, show->characters[side], show->morph, show->morph_weight);
    }
    if (info->morph_count > 1 && panel_button(set->ui, "Next morph", 'o')) {
        for (int side = 0; side < BINDING_COUNT; side++) {
            muster_clear_morph(set->world, show->characters[side], show->morph);
        }
        show->morph = (show->morph + 1) % info->morph_count;
        show->morph_weight = 0;
    }
}

static void step(stage *set, void *state) {
    demo *show = state;
    panel_heading(set->ui, "Wear");
    for (clothing *piece = show->clothes; piece < show->clothes + show->clothes_count; piece++) {
        if (panel_toggle(set->ui, piece->label, piece->key, &piece->worn)) {
            update_garment(set, show, piece);
        }
    }
    if (panel_toggle(set->ui, "Fitted weights, as for crowds", 'f', &show->fitted)) {
        for (size_t i = 0; i < show->clothes_count; i++) {
            for (int side = 0; side < BINDING_COUNT; side++) {
                muster_set_garment_form(set->world, show->clothes[i].handles[side], form_of(show));
            }
        }
    }
    control_body(set, show);
    panel_heading(set->ui, "Compare");
    compare(set, show);
    panel_toggle(set->ui, "Wireframe", 'w', &set->look.wireframe);
    panel_toggle(set->ui, "Motion vectors", 'm', &set->look.motion_vectors);
    if (set->look.motion_vectors) {
        panel_note(set->ui, "The hue is the direction on screen, and grey is still.");
    }

    set->seconds = show->paused ? 0 : set->seconds;
    stage_update(set);

    panel_heading(set->ui, "Shown");
    stage_show_cost(set);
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
