// Controls for any wardrobe, made from what muster_get_wardrobe() says that it declares.
#ifndef VIEW_WARDROBE_PANEL_H
#define VIEW_WARDROBE_PANEL_H

#include "view/viewer.h"

typedef struct wardrobe_panel {
    const muster_wardrobe *wardrobe;
    muster_kind kind;
    const muster_character *characters; // all get the same look
    size_t character_count;
    uint32_t page;   // of the items
    uint32_t dyed;   // the colour parameter that the colour buttons set; past the last, all of them
    uint32_t colour; // the button that was pressed last
    float seed;
    bool instanced;
    uint32_t *item_slots; // per item: the first slot in which it has an effect, or MUSTER_NONE
} wardrobe_panel;

// False if the kind has no wardrobe. The characters must outlive the panel.
bool wardrobe_panel_init(wardrobe_panel *self, viewer *app, muster_kind kind,
                         const muster_character *characters, size_t count);
void wardrobe_panel_free(wardrobe_panel *self);

// With `keys`, the first controls get letters too.
void wardrobe_panel_show(wardrobe_panel *self, viewer *app, bool keys);

#endif
