// A wardrobe in the file viewer. Its looks need a world, so that holds a character at each level, and poses
// them as the sampled frame's instances are.
#ifndef VIEW_DRESSED_LEVELS_H
#define VIEW_DRESSED_LEVELS_H

#include "view/wardrobe_panel.h"

typedef struct dressed_levels {
    wardrobe_panel controls;
    muster_character characters[MUSTER_MAX_LEVELS];
    uint32_t held_morph;
} dressed_levels;

// False if the asset has no wardrobe.
bool dressed_levels_init(dressed_levels *self, viewer *app, const muster_asset *asset);

// Shows the controls, and hides every level until it is placed.
void dressed_levels_begin(dressed_levels *self, viewer *app);

// `transform` only turns about the vertical. `phase` is from 0 to 1.
void dressed_levels_place(const dressed_levels *self, viewer *app, uint32_t level,
                          const muster_matrix *transform, uint32_t clip, float phase);

// Holds one morph at a weight, or none for MUSTER_NONE, and gives the one before back to the clip.
void dressed_levels_hold_morph(dressed_levels *self, viewer *app, uint32_t morph, float weight);

// Updates the world, and presents its frame.
void dressed_levels_present(viewer *app);

#endif
