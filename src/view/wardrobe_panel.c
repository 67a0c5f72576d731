#include "view/wardrobe_panel.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS_PER_PAGE 12
#define SHORT_NAME 12 // letters that fit half a row
#define LABEL_SIZE 256
#define MOST_SEEDS 999

static const struct {
    const char *label;
    vec3 colour;
} colours[] = {{"Red", {0.55F, 0.03F, 0.02F}},
               {"Green", {0.05F, 0.25F, 0.06F}},
               {"Gold", {0.8F, 0.5F, 0.04F}},
               {"Own", {0, 0, 0}}};

#define OWN_COLOUR (COUNT(colours) - 1) // the wardrobe's default

// "red_shirt" becomes "Red shirt".
static void make_label(const char *name, char label[LABEL_SIZE]) {
    snprintf(label, LABEL_SIZE, "%s", name);
    for (char *space = strchr(label, '_'); space; space = strchr(space, '_')) {
        *space = ' ';
    }
    label[0] = (char)toupper((unsigned char)label[0]);
}

static bool has_effect(const wardrobe_panel *self, viewer *app, uint32_t item, uint32_t slot) {
    const muster_wardrobe_slot *place = &self->wardrobe->slots[slot];
    uint32_t effects;
    viewer_check(app, muster_get_item_effects(app->world, self->kind, place->container, place->name,
                                              self->wardrobe->items[item], &effects));
    return effects != 0;
}

bool wardrobe_panel_init(wardrobe_panel *self, viewer *app, muster_kind kind,
                         const muster_character *characters, size_t count) {
    const muster_wardrobe *wardrobe = muster_get_wardrobe(app->world, kind);
    *self = (wardrobe_panel){wardrobe, kind, characters, count, .colour = OWN_COLOUR};
    if (!wardrobe) {
        return false;
    }
    self->dyed = wardrobe->parameter_count;
    self->item_slots = allocate(wardrobe->item_count + 1, sizeof *self->item_slots);
    for (uint32_t item = 0; item < wardrobe->item_count; item++) {
        self->item_slots[item] = MUSTER_NONE;
        for (uint32_t slot = 0; self->item_slots[item] == MUSTER_NONE && slot < wardrobe->slot_count;
             slot++) {
            self->item_slots[item] = has_effect(self, app, item, slot) ? slot : MUSTER_NONE;
        }
    }
    return true;
}

void wardrobe_panel_free(wardrobe_panel *self) {
    free(self->item_slots);
}

static const char *item_in(const wardrobe_panel *self, viewer *app, uint32_t slot) {
    const muster_wardrobe_slot *place = &self->wardrobe->slots[slot];
    return muster_get_placed_item(app->world, self->characters[0], place->container, place->name);
}

static void place(const wardrobe_panel *self, viewer *app, uint32_t slot, const char *item) {
    const muster_wardrobe_slot *place = &self->wardrobe->slots[slot];
    for (size_t i = 0; i < self->character_count; i++) {
        viewer_check(app,
                     muster_place_item(app->world, self->characters[i], place->container, place->name, item));
    }
}

// The slot that holds the item, or MUSTER_NONE.
static uint32_t find_item(const wardrobe_panel *self, viewer *app, uint32_t item) {
    for (uint32_t slot = 0; slot < self->wardrobe->slot_count; slot++) {
        const char *there = item_in(self, app, slot);
        if (there && strcmp(there, self->wardrobe->items[item]) == 0) {
            return slot;
        }
    }
    return MUSTER_NONE;
}

// An item that has an effect anywhere in its container takes a free slot of it. Any other takes its first.
static uint32_t choose_slot(const wardrobe_panel *self, viewer *app, uint32_t item) {
    const muster_wardrobe *wardrobe = self->wardrobe;
    uint32_t first = self->item_slots[item];
    for (uint32_t slot = first; slot < wardrobe->slot_count && strcmp(wardrobe->slots[slot].container,
                                                                      wardrobe->slots[first].container) == 0;
         slot++) {
        if (!item_in(self, app, slot) && has_effect(self, app, item, slot)) {
            return slot;
        }
    }
    return first;
}

static void toggle_item(const wardrobe_panel *self, viewer *app, uint32_t item) {
    uint32_t slot = find_item(self, app, item);
    bool puts_on = slot == MUSTER_NONE;
    place(self, app, puts_on ? choose_slot(self, app, item) : slot,
          puts_on ? self->wardrobe->items[item] : NULL);
}

// The first letter of the label that no other control has.
static char choose_key(const char *label, char *taken) {
    for (; *label; label++) {
        char key = (char)tolower((unsigned char)*label);
        if (key >= 'a' && key <= 'z' && !strchr(taken, key)) {
            taken[strlen(taken)] = key;
            return key;
        }
    }
    return 0;
}

static void list_items(wardrobe_panel *self, viewer *app, bool keys) {
    const muster_wardrobe *wardrobe = self->wardrobe;
    char taken[32] = "anrw";
    uint32_t end = (self->page + 1) * ITEMS_PER_PAGE;
    end = end < wardrobe->item_count ? end : wardrobe->item_count;
    bool are_short = true;
    for (uint32_t item = self->page * ITEMS_PER_PAGE; item < end; item++) {
        are_short &= strlen(wardrobe->items[item]) <= SHORT_NAME && self->item_slots[item] != MUSTER_NONE;
    }
    for (uint32_t item = 0; item < wardrobe->item_count; item++) {
        char label[LABEL_SIZE];
        make_label(wardrobe->items[item], label);
        if (self->item_slots[item] == MUSTER_NONE) {
            continue;
        }
        bool listed = item / ITEMS_PER_PAGE == self->page;
        if (listed && are_short && item % 2 == 0 && item + 1 < end) {
            panel_row(app->ui, 2);
        }
        // --set can name any item, on this page or not, and by its own name too.
        bool worn = listed && find_item(self, app, item) != MUSTER_NONE;
        bool pressed = listed ? panel_toggle(app->ui, label, keys ? choose_key(label, taken) : 0, &worn)
                              : panel_unlisted(app->ui, label);
        if (pressed || panel_unlisted(app->ui, wardrobe->items[item])) {
            toggle_item(self, app, item);
        }
    }
}

// However many items move in one frame, there is one rebuild.
static void control_items(wardrobe_panel *self, viewer *app, bool keys) {
    const muster_wardrobe *wardrobe = self->wardrobe;
    uint32_t page_count = (wardrobe->item_count + ITEMS_PER_PAGE - 1) / ITEMS_PER_PAGE;
    panel_heading(app->ui, "Equip");
    list_items(self, app, keys);
    if (page_count > 1) {
        panel_row(app->ui, 2);
        self->page += panel_button(app->ui, "Earlier items", 0) ? page_count - 1 : 0;
        self->page = (self->page + panel_button(app->ui, "More items", 0)) % page_count;
    }
    panel_row(app->ui, 2);
    bool all = panel_button(app->ui, "All at once", keys ? 'a' : 0);
    bool none = panel_button(app->ui, "None", keys ? 'n' : 0);
    for (uint32_t slot = 0; none && slot < wardrobe->slot_count; slot++) {
        place(self, app, slot, NULL);
    }
    for (uint32_t item = wardrobe->item_count; all && item-- > 0;) {
        if (self->item_slots[item] != MUSTER_NONE && find_item(self, app, item) == MUSTER_NONE) {
            uint32_t slot = choose_slot(self, app, item);
            const char *there = item_in(self, app, slot);
            place(self, app, slot, there ? there : wardrobe->items[item]);
        }
    }
}

static void control_random(wardrobe_panel *self, viewer *app) {
    bool next = panel_button(app->ui, "Random look", 'r');
    self->seed = next ? fmodf(self->seed, MOST_SEEDS) + 1 : self->seed;
    if (panel_slider(app->ui, "Seed", "\0", (slider_range){0, MOST_SEEDS, false, "%.0f"}, &self->seed) ||
        next) {
        self->seed = roundf(self->seed);
        for (size_t i = 0; i < self->character_count; i++) {
            viewer_check(app, muster_set_random_look(app->world, self->characters[i], (uint64_t)self->seed));
        }
    }
    if (panel_toggle(app->ui, "Instance parts", 0, &self->instanced)) {
        viewer_check(app, muster_set_outfit_mode(app->world, self->instanced ? MUSTER_OUTFITS_INSTANCED
                                                                             : MUSTER_OUTFITS_MERGED));
    }
}

static void set_value(const wardrobe_panel *self, viewer *app, const muster_look_parameter *parameter,
                      vec3 value) {
    for (size_t i = 0; i < self->character_count; i++) {
        muster_world *world = app->world;
        muster_character who = self->characters[i];
        const char *name = parameter->name;
        viewer_check(app, parameter->type == MUSTER_LOOK_OPTION
                              ? muster_set_look_option(world, who, name, parameter->choices[(size_t)value.x])
                          : parameter->type == MUSTER_LOOK_FLOAT
                              ? muster_set_look_float(world, who, name, value.x)
                          : parameter->type == MUSTER_LOOK_COLOUR
                              ? muster_set_look_colour(world, who, name, value)
                              : muster_set_look_bool(world, who, name, value.x != 0));
    }
}

static void dye(wardrobe_panel *self, viewer *app, uint32_t colour) {
    self->colour = colour;
    for (uint32_t i = 0; i < self->wardrobe->parameter_count; i++) {
        const muster_look_parameter *parameter = &self->wardrobe->parameters[i];
        if (parameter->type == MUSTER_LOOK_COLOUR &&
            (self->dyed == i || self->dyed == self->wardrobe->parameter_count)) {
            set_value(self, app, parameter,
                      colour == OWN_COLOUR ? parameter->initial : colours[colour].colour);
        }
    }
}

static void control_colours(wardrobe_panel *self, viewer *app, bool keys) {
    const muster_wardrobe *wardrobe = self->wardrobe;
    bool any = false;
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        if (wardrobe->parameters[i].type != MUSTER_LOOK_COLOUR) {
            continue;
        }
        if (!any) {
            panel_heading(app->ui, "Colours");
            any = true;
        }
        char label[LABEL_SIZE];
        make_label(wardrobe->parameters[i].name, label);
        if (panel_option(app->ui, label, 0, self->dyed == i)) {
            self->dyed = self->dyed == i ? wardrobe->parameter_count : i;
        }
    }
    for (uint32_t i = 0; any && i < COUNT(colours); i++) {
        if (i % 2 == 0) {
            panel_row(app->ui, 2);
        }
        if (panel_option(app->ui, colours[i].label, keys ? (char)('1' + i) : 0, self->colour == i)) {
            dye(self, app, i);
        }
    }
}

// A button that steps through the choices. --set can name one, as "Cloth: red".
static bool control_option(viewer *app, const muster_look_parameter *parameter, const char *name,
                           float *value) {
    char label[2 * LABEL_SIZE];
    bool changed = false;
    for (uint32_t i = 0; i < parameter->choice_count; i++) {
        snprintf(label, sizeof label, "%s: %s", name, parameter->choices[i]);
        if (panel_unlisted(app->ui, label)) {
            *value = (float)i;
            changed = true;
        }
    }
    snprintf(label, sizeof label, "%s: %s", name, parameter->choices[(size_t)*value]);
    if (panel_button(app->ui, label, 0)) {
        *value = *value + 1 < (float)parameter->choice_count ? *value + 1 : 0;
        changed = true;
    }
    return changed;
}

// Each shows the character's value, so one that an item sets does not move while that is worn.
static void control_parameter(const wardrobe_panel *self, viewer *app, const muster_look_parameter *parameter,
                              const char *keys) {
    char name[LABEL_SIZE];
    char label[2 * LABEL_SIZE];
    make_label(parameter->name, name);
    vec3 value;
    viewer_check(app, muster_get_look_value(app->world, self->characters[0], parameter->name, &value));
    bool changed;
    if (parameter->type == MUSTER_LOOK_OPTION) {
        changed = control_option(app, parameter, name, &value.x);
    } else if (parameter->type == MUSTER_LOOK_FLOAT) {
        slider_range range = {parameter->min, fmaxf(parameter->max, parameter->min + 1e-6F), false, "%.2f"};
        changed = panel_slider(app->ui, name, keys, range, &value.x);
    } else {
        bool on = value.x != 0;
        snprintf(label, sizeof label, "%s %s", parameter->type == MUSTER_LOOK_TAG ? "Tag" : "Show",
                 parameter->name);
        changed = panel_toggle(app->ui, label, 0, &on);
        value.x = on ? 1 : 0;
    }
    if (changed) {
        set_value(self, app, parameter, value);
    }
}

void wardrobe_panel_show(wardrobe_panel *self, viewer *app, bool keys) {
    const muster_wardrobe *wardrobe = self->wardrobe;
    if (wardrobe->item_count > 0) {
        control_items(self, app, keys);
    }
    control_random(self, app);
    control_colours(self, app, keys);
    bool has_heading = false;
    for (int floats = 1; floats >= 0; floats--) {
        for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
            const muster_look_parameter *parameter = &wardrobe->parameters[i];
            if (parameter->type == MUSTER_LOOK_COLOUR || (parameter->type == MUSTER_LOOK_FLOAT) != floats) {
                continue;
            }
            if (!has_heading) {
                panel_heading(app->ui, "Parameters");
            }
            control_parameter(self, app, parameter, keys && !has_heading ? "<>" : "\0");
            has_heading = true;
        }
    }
}
