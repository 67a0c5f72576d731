// Outfits: the game says where items are, and the world merges what is worn into the body's own mesh.
#include "view/stage.h"

static const struct {
    const char *label;
    char key;
    const char *container, *slot, *item;
} kit[] = {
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

static void place(stage *set, const demo *show, size_t which, bool worn) {
    stage_check(set, muster_place_item(set->world, show->guard, kit[which].container, kit[which].slot,
                                       worn ? kit[which].item : NULL));
}

static bool is_worn(stage *set, const demo *show, size_t which) {
    return muster_get_placed_item(set->world, show->guard, kit[which].container, kit[which].slot) != NULL;
}

static uint64_t count_rebuilds(const stage *set) {
    muster_outfit_stats stats;
    muster_get_outfit_stats(set->world, &stats, sizeof stats);
    return stats.rebuilds;
}

static void start(stage *set, void *state) {
    demo *show = state;
    if (set->file && is_model_file(set->file)) {
        give_up("the outfit demo takes a wardrobe with the guard's items; to see any other outfit, open the "
                "result of muster dress");
    }
    show->asset =
        asset_builder_build(set->builder, &(asset_request){.file = set->file, .sample = SAMPLE_WARDROBE});
    show->guard = muster_spawn(set->world, stage_prepare(set, show->asset, NULL), NULL);
    stage_check(set, muster_set_look_colour(set->world, show->guard, "shirt_colour", dyes[0].colour));
    stage_check(set, muster_finish_outfits(set->world));
    show->first_rebuilds = count_rebuilds(set);
    stage_look_at(set, show->asset);
}

static void control_items(stage *set, demo *show) {
    panel_heading(set->ui, "Equip");
    for (size_t i = 0; i < COUNT(kit); i++) {
        bool worn = is_worn(set, show, i);
        if (i % 2 == 0) {
            panel_row(set->ui, 2);
        }
        if (panel_toggle(set->ui, kit[i].label, kit[i].key, &worn)) {
            place(set, show, i, worn);
        }
    }
    // However many items move in one frame, there is one rebuild.
    panel_row(set->ui, 2);
    bool all = panel_button(set->ui, "All at once", 'a');
    bool none = panel_button(set->ui, "None", 'n');
    for (size_t i = 0; (all || none) && i < COUNT(kit); i++) {
        place(set, show, i, all);
    }
}

static void control_look(stage *set, demo *show) {
    panel_heading(set->ui, "Shirt colour");
    panel_row(set->ui, COUNT(dyes));
    for (size_t i = 0; i < COUNT(dyes); i++) {
        if (panel_option(set->ui, dyes[i].label, (char)('1' + i), show->dye == i)) {
            show->dye = i;
            stage_check(set, muster_set_look_colour(set->world, show->guard, "shirt_colour", dyes[i].colour));
            stage_check(set, muster_place_item(set->world, show->guard, "worn", "shirt", "shirt"));
        }
    }
    panel_heading(set->ui, "Body");
    if (panel_slider(set->ui, "Stout", "<>", (slider_range){0, 1, false, "%.2f"}, &show->stoutness)) {
        stage_check(set, muster_set_look_float(set->world, show->guard, "stout", show->stoutness));
    }
    panel_row(set->ui, 2);
    if (panel_toggle(set->ui, "Walk", ' ', &show->walking)) {
        stage_fade_to(set, show->guard, stage_find_clip(show->asset, show->walking ? "walk" : "idle", 0));
    }
    panel_toggle(set->ui, "Wireframe", 'w', &set->look.wireframe);
}

static void step(stage *set, void *state) {
    demo *show = state;
    control_items(set, show);
    control_look(set, show);
    if (set->repeatable) {
        stage_check(set,
                    muster_finish_outfits(set->world)); // a game need not wait: the old look stays meanwhile
    }

    stage_update(set);

    panel_heading(set->ui, "Shown");
    panel_count(set->ui, "Rebuilds", count_rebuilds(set) - show->first_rebuilds);
    stage_show_cost(set);
    panel_heading(set->ui, "Why");
    panel_note(set->ui, muster_outfits_available()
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
