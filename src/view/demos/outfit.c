// Outfits: the game says where items are, and the world merges what is worn into the body's own mesh.
#include "view/viewer.h"

static const struct {
    const char *label;
    char key;
    const char *container, *slot, *item;
} wardrobe_items[] = {
    {"Boots", 'b', "worn", "feet", "boots"},   {"Cuirass", 'c', "worn", "chest", "cuirass"},
    {"Helmet", 'h', "worn", "head", "helmet"}, {"Shirt", 't', "worn", "shirt", "shirt"},
    {"Sword", 's', "held", "right", "sword"},  {"Shield", 'd', "held", "left", "shield"},
};

static const struct {
    const char *label;
    vec3 colour;
} dyes[] = {{"Red", {0.55F, 0.03F, 0.02F}}, {"Green", {0.05F, 0.25F, 0.06F}}, {"Gold", {0.8F, 0.5F, 0.04F}}};

typedef struct demo {
    muster_character guard;
    const muster_asset *asset;
    size_t dye;
    float stoutness;
    bool walking;
    uint64_t first_rebuilds;
} demo;

static void place_item(viewer *app, const demo *self, size_t which, bool worn) {
    viewer_check(app,
                 muster_place_item(app->world, self->guard, wardrobe_items[which].container,
                                   wardrobe_items[which].slot, worn ? wardrobe_items[which].item : NULL));
}

static bool is_worn(viewer *app, const demo *self, size_t which) {
    return muster_get_placed_item(app->world, self->guard, wardrobe_items[which].container,
                                  wardrobe_items[which].slot) != NULL;
}

static uint64_t count_rebuilds(const viewer *app) {
    muster_outfit_stats stats;
    muster_get_outfit_stats(app->world, &stats, sizeof stats);
    return stats.rebuilds;
}

static void start(viewer *app, void *state) {
    demo *self = state;
    if (app->file && is_model_file(app->file)) {
        give_up("the outfit demo takes a wardrobe with the guard's items; to see any other outfit, open the "
                "result of muster dress");
    }
    self->asset =
        asset_builder_build(app->builder, &(asset_request){.file = app->file, .sample = SAMPLE_WARDROBE});
    self->guard = muster_spawn(app->world, viewer_prepare(app, self->asset, NULL), NULL);
    viewer_check(app, muster_set_look_colour(app->world, self->guard, "shirt_colour", dyes[0].colour));
    viewer_check(app, muster_finish_outfits(app->world));
    self->first_rebuilds = count_rebuilds(app);
    viewer_look_at(app, self->asset);
}

static void control_items(viewer *app, demo *self) {
    panel_heading(app->ui, "Equip");
    for (size_t i = 0; i < COUNT(wardrobe_items); i++) {
        bool worn = is_worn(app, self, i);
        if (i % 2 == 0) {
            panel_row(app->ui, 2);
        }
        if (panel_toggle(app->ui, wardrobe_items[i].label, wardrobe_items[i].key, &worn)) {
            place_item(app, self, i, worn);
        }
    }
    // However many items move in one frame, there is one rebuild.
    panel_row(app->ui, 2);
    bool all = panel_button(app->ui, "All at once", 'a');
    bool none = panel_button(app->ui, "None", 'n');
    for (size_t i = 0; (all || none) && i < COUNT(wardrobe_items); i++) {
        place_item(app, self, i, all);
    }
}

static void control_look(viewer *app, demo *self) {
    panel_heading(app->ui, "Shirt colour");
    panel_row(app->ui, COUNT(dyes));
    for (size_t i = 0; i < COUNT(dyes); i++) {
        if (panel_option(app->ui, dyes[i].label, (char)('1' + i), self->dye == i)) {
            self->dye = i;
            viewer_check(app,
                         muster_set_look_colour(app->world, self->guard, "shirt_colour", dyes[i].colour));
            viewer_check(app, muster_place_item(app->world, self->guard, "worn", "shirt", "shirt"));
        }
    }
    panel_heading(app->ui, "Body");
    if (panel_slider(app->ui, "Stout", "<>", (slider_range){0, 1, false, "%.2f"}, &self->stoutness)) {
        viewer_check(app, muster_set_look_float(app->world, self->guard, "stout", self->stoutness));
    }
    panel_row(app->ui, 2);
    if (panel_toggle(app->ui, "Walk", ' ', &self->walking)) {
        viewer_fade_to(app, self->guard, viewer_find_clip(self->asset, self->walking ? "walk" : "idle", 0));
    }
    panel_toggle(app->ui, "Wireframe", 'w', &app->render.wireframe);
}

static void step(viewer *app, void *state) {
    demo *self = state;
    control_items(app, self);
    control_look(app, self);
    if (app->deterministic) {
        viewer_check(app,
                     muster_finish_outfits(app->world)); // a game need not wait: the old look stays meanwhile
    }

    viewer_update(app);

    panel_heading(app->ui, "Shown");
    panel_count(app->ui, "Rebuilds", count_rebuilds(app) - self->first_rebuilds);
    viewer_show_cost(app);
    panel_heading(app->ui, "Why");
    panel_note(app->ui, muster_outfits_available()
                            ? "The helmet, sword and shield are rigid, and take a call each. A colour, or a "
                              "look that was seen before, needs no rebuild."
                            : "This build has MUSTER_OUTFITS off, so only the rigid items change.");
}

const scene outfit_demo = {
    .name = "outfit",
    .title = "Outfit",
    .about = "What he wears is merged into his own mesh in the background, so it adds no draw call.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
};
