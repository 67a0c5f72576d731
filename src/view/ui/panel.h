// The panel of controls. It keeps no widgets: call one each frame, and it says whether it was used.
// Each answers to the mouse, to its key (0 for none), and to its label in a --set option.
#ifndef VIEW_PANEL_H
#define VIEW_PANEL_H

#include "view/support.h"
#include "view/ui/canvas.h"

#include <stdio.h>

#define PANEL_WIDTH 300

typedef struct panel panel;

// One --set LABEL[=VALUE][@FRAME].
typedef struct panel_action {
    const char *label;
    const char *value; // may be NULL
    uint32_t frame;
    bool done;
} panel_action;

typedef struct slider_range {
    float low, high;
    bool logarithmic;
    const char *format; // for the value, which is a double
} slider_range;

// The actions must outlive the panel.
panel *panel_create(panel_action *actions, size_t action_count);
void panel_destroy(panel *ui);

// If `record` is not NULL, the frame's widgets are written there as a line of JSON.
void panel_begin(panel *ui, const input *user, uint32_t frame, FILE *record);
void panel_end(panel *ui);
void panel_draw(panel *ui);

void panel_title(panel *ui, const char *text);
void panel_heading(panel *ui, const char *text);
void panel_note(panel *ui, const char *text);
void panel_value(panel *ui, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);

void panel_count(panel *ui, const char *label, uint64_t count);
void panel_legend(panel *ui, const char *label, uint32_t colour);

// The next `columns` widgets share a row.
void panel_row(panel *ui, size_t columns);

bool panel_button(panel *ui, const char *label, char key);
bool panel_option(panel *ui, const char *label, char key, bool lit);
bool panel_toggle(panel *ui, const char *label, char key, bool *value);

// A button with no place on the panel, which only --set can press.
bool panel_unlisted(panel *ui, const char *label);

// `keys` has two: down, then up. "\0" is none.
bool panel_slider(panel *ui, const char *label, const char *keys, slider_range range, float *value);

// A caption over the scene, below a point in panel units.
void panel_tag(panel *ui, float x, float y, const char *text);

#endif
