// Outfits: the game says where items are, and the world merges what is worn into the body's own mesh.
#include "view/wardrobe_panel.h"

typedef struct demo {
    muster_character guard;
    const muster_asset *asset;
    wardrobe_panel controls;
    bool walking;
    uint64_t first_rebuilds;
} demo;

static uint64_t count_rebuilds(const viewer *app) {
    muster_outfit_stats stats;
    muster_get_outfit_stats(app->world, &stats, sizeof stats);
    return stats.rebuilds;
}

static void start(viewer *app, void *state) {
    demo *self = state;
    const char *cure = "the outfit demo takes a wardrobe, or one that is baked; muster wardrobe drafts one";
    if (app->file && is_model_file(app->file)) {
        give_up("%s", cure);
    }
    self->asset =
        asset_builder_build(app->builder, &(asset_request){.file = app->file, .sample = SAMPLE_WARDROBE});
    muster_kind kind = viewer_prepare(app, self->asset, NULL);
    self->guard = muster_spawn(app->world, kind, NULL);
    if (!wardrobe_panel_init(&self->controls, app, kind, &self->guard, 1)) {
        give_up("%s: %s", app->file, cure);
    }
    // The sample's shirt is white until it is dyed.
    (void)muster_set_look_colour(app->world, self->guard, "shirt_colour", (vec3){0.55F, 0.03F, 0.02F});
    viewer_check(app, muster_finish_outfits(app->world));
    self->first_rebuilds = count_rebuilds(app);
    if (!muster_asset_name(self->asset, MUSTER_NAME_STATE, 0)) {
        viewer_idle(app, self->guard, self->asset);
    }
    viewer_look_at(app, self->asset);
}

static void step(viewer *app, void *state) {
    demo *self = state;
    panel_row(app->ui, 2);
    if (panel_toggle(app->ui, "Walk", ' ', &self->walking)) {
        viewer_fade_to(app, self->guard, viewer_find_clip(self->asset, self->walking ? "walk" : "idle", 0));
    }
    panel_toggle(app->ui, "Wireframe", 'w', &app->render.wireframe);
    wardrobe_panel_show(&self->controls, app, true);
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
                            ? "Items on sockets are rigid, and take a call each. A colour, or a "
                              "look that was seen before, needs no rebuild."
                            : "This build has MUSTER_OUTFITS off, so only the rigid items change.");
}

static void stop(void *state) {
    wardrobe_panel_free(&((demo *)state)->controls);
}

const scene outfit_demo = {
    .name = "outfit",
    .title = "Outfit",
    .about = "What is worn is merged into the body's own mesh in the background, so it adds no draw call.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
    .stop = stop,
};
