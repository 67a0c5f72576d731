#include "view/ui/panel.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MARGIN 16
#define GAP 6
#define INNER_WIDTH (PANEL_WIDTH - 2 * MARGIN)
#define CONTROL_HEIGHT 28
#define LINE_HEIGHT 16
#define TEXT_SIZE 13
#define SMALL_SIZE 11
#define SLIDER_STEPS 20

#define BACKDROP 0x1B212CFFU
#define CONTROL 0x2E3747FFU
#define HOVERED 0x3D495EFFU
#define ACCENT 0x2F74D6FFU
#define INK 0xEDF1F7FFU
#define FAINT_INK 0x9CA9BDFFU

struct panel {
    canvas *sheet;
    panel_action *actions;
    size_t action_count;
    input user;
    uint32_t frame;
    FILE *record;
    size_t recorded;
    float scroll;
    float y; // where the next row starts
    rectangle last_tag;
    size_t column;
    size_t columns;
};

panel *panel_create(panel_action *actions, size_t action_count) {
    panel *ui = allocate(1, sizeof *ui);
    *ui = (panel){.sheet = canvas_create(), .actions = actions, .action_count = action_count};
    return ui;
}

void panel_destroy(panel *ui) {
    canvas_destroy(ui->sheet);
    free(ui);
}

static void record_widget(panel *ui, const char *label, rectangle box, const char *value) {
    if (!ui->record) {
        return;
    }
    fputs(ui->recorded++ > 0 ? ", {\"label\": " : "{\"label\": ", ui->record);
    write_json_string(ui->record, label);
    fputs(", \"value\": ", ui->record);
    write_json_string(ui->record, value);
    fprintf(ui->record, ", \"box\": [%.0f, %.0f, %.0f, %.0f]}", box.x, box.y, box.width, box.height);
}

void panel_begin(panel *ui, const input *user, uint32_t frame, FILE *record) {
    float height = (float)user->height / user->scale;
    float overflow = fmaxf(ui->y + ui->scroll + MARGIN - height, 0);
    ui->scroll = clamp(ui->scroll - (user->x < PANEL_WIDTH ? 40 * user->wheel : 0), 0, overflow);
    ui->user = *user;
    ui->frame = frame;
    ui->record = record;
    ui->recorded = 0;
    ui->last_tag = (rectangle){0};
    ui->y = MARGIN - ui->scroll;
    panel_row(ui, 1);
    canvas_clear(ui->sheet, user);
    canvas_box(ui->sheet, (rectangle){0, 0, PANEL_WIDTH, height}, 0, BACKDROP);
    if (overflow > 0) {
        float shown = height / (height + overflow);
        canvas_box(ui->sheet, (rectangle){PANEL_WIDTH - 7, ui->scroll * shown, 4, height * shown}, 2,
                   HOVERED);
    }
    if (record) {
        fprintf(record, "{\"frame\": %" PRIu32 ", \"panel\": [", frame);
    }
}

void panel_end(panel *ui) {
    if (ui->record) {
        fputs("]}\n", ui->record);
        fflush(ui->record);
    }
    for (size_t i = 0; i < ui->action_count; i++) {
        if (ui->actions[i].frame == ui->frame && !ui->actions[i].done) {
            give_up("--set: the panel has no control called \"%s\"; --json lists its labels",
                    ui->actions[i].label);
        }
    }
}

void panel_draw(panel *ui) {
    canvas_draw(ui->sheet);
}

void panel_row(panel *ui, size_t columns) {
    ui->column = 0;
    ui->columns = columns > 0 ? columns : 1;
}

static rectangle take_place(panel *ui, float height) {
    float pitch = (float)(INNER_WIDTH + GAP) / (float)ui->columns;
    rectangle box = {MARGIN + pitch * (float)ui->column, ui->y, pitch - GAP, height};
    if (++ui->column == ui->columns) {
        ui->y += height + GAP;
        panel_row(ui, 1);
    }
    return box;
}

static bool contains(rectangle box, float x, float y) {
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

static bool same_label(const char *a, const char *b) {
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

static const panel_action *take_action(panel *ui, const char *label) {
    for (size_t i = 0; i < ui->action_count; i++) {
        panel_action *action = &ui->actions[i];
        if (action->frame == ui->frame && !action->done && same_label(action->label, label)) {
            action->done = true;
            return action;
        }
    }
    return NULL;
}

void panel_title(panel *ui, const char *text) {
    canvas_text(ui->sheet, take_place(ui, 24), (text_style){20, INK, 0}, text);
}

void panel_heading(panel *ui, const char *text) {
    ui->y += GAP;
    canvas_text(ui->sheet, take_place(ui, 14), (text_style){SMALL_SIZE + 1, 0x7FB2FAFF, 0}, text);
}

void panel_note(panel *ui, const char *text) {
    while (*text) {
        size_t length = strcspn(text, " ");
        while (text[length]) {
            size_t longer = length + 1 + strcspn(text + length + 1, " ");
            if (canvas_text_width(ui->sheet, SMALL_SIZE + 1, text, longer) > INNER_WIDTH) {
                break;
            }
            length = longer;
        }
        char line[256];
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        canvas_text(ui->sheet, take_place(ui, LINE_HEIGHT - GAP), (text_style){SMALL_SIZE + 1, FAINT_INK, 0},
                    line);
        text += length + strspn(text + length, " ");
    }
    ui->y += GAP;
}

// A label at the left and a value at the right. If both do not fit, the shorter keeps its width.
static void show_pair(panel *ui, rectangle box, const char *label, const char *value) {
    float label_width = canvas_text_width(ui->sheet, TEXT_SIZE, label, strlen(label));
    float value_width = canvas_text_width(ui->sheet, TEXT_SIZE, value, strlen(value));
    float room = box.width - 2 * GAP;
    rectangle left = {box.x, box.y, label_width < value_width ? label_width : room - value_width, box.height};
    rectangle right = {box.x + left.width + 2 * GAP, box.y, room - left.width, box.height};
    canvas_text(ui->sheet, left, (text_style){TEXT_SIZE, FAINT_INK, 0}, label);
    canvas_text(ui->sheet, right, (text_style){TEXT_SIZE, INK, 1}, value);
}

static void show_value(panel *ui, const char *label, const char *value) {
    rectangle box = take_place(ui, LINE_HEIGHT - 2);
    record_widget(ui, label, box, value);
    show_pair(ui, box, label, value);
}

void panel_value(panel *ui, const char *label, const char *format, ...) {
    char value[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    show_value(ui, label, value);
}

void panel_count(panel *ui, const char *label, uint64_t count) {
    char text[32] = {0};
    char *first = text + sizeof text - 1;
    for (int digits = 0; digits == 0 || count > 0; digits++, count /= 10) {
        if (digits > 0 && digits % 3 == 0) {
            *--first = ',';
        }
        *--first = (char)('0' + count % 10);
    }
    show_value(ui, label, first);
}

void panel_legend(panel *ui, const char *label, uint32_t colour) {
    rectangle box = take_place(ui, LINE_HEIGHT - 2);
    canvas_box(ui->sheet, (rectangle){box.x, box.y + 1, 12, 12}, 3, colour);
    box.x += 18;
    canvas_text(ui->sheet, box, (text_style){TEXT_SIZE, FAINT_INK, 0}, label);
}

// Draws a key's cap at the right of a box, and returns what is left of the box.
static rectangle show_key(panel *ui, rectangle box, char key) {
    if (key) {
        char letter[2] = {(char)toupper((unsigned char)key), 0};
        float width = key == ' ' ? 42 : 15;
        rectangle cap = {box.x + box.width - width - 4, box.y + box.height / 2 - 8, width, 16};
        canvas_box(ui->sheet, cap, 3, 0x00000048);
        canvas_text(ui->sheet, cap, (text_style){SMALL_SIZE, 0xC3CDDCFF, 0.5F},
                    key == ' ' ? "Space" : letter);
        box.width -= width + 4;
    }
    return box;
}

static bool is_pressed(panel *ui, rectangle box, const char *label, char key) {
    bool clicked = ui->user.clicked && contains(box, ui->user.press_x, ui->user.press_y);
    return take_action(ui, label) || clicked || (key && ui->user.key == key);
}

static uint32_t control_colour(const panel *ui, rectangle box) {
    return contains(box, ui->user.x, ui->user.y) ? HOVERED : CONTROL;
}

bool panel_option(panel *ui, const char *label, char key, bool lit) {
    rectangle box = take_place(ui, CONTROL_HEIGHT);
    bool pressed = is_pressed(ui, box, label, key);
    record_widget(ui, label, box, lit ? "on" : "off");
    canvas_box(ui->sheet, box, 5, lit || pressed ? ACCENT : control_colour(ui, box));
    rectangle face = show_key(ui, box, key);
    face.x += GAP / 2.0F;
    face.width -= GAP;
    canvas_text(ui->sheet, face, (text_style){TEXT_SIZE, INK, 0.5F}, label);
    return pressed;
}

bool panel_button(panel *ui, const char *label, char key) {
    return panel_option(ui, label, key, false);
}

bool panel_unlisted(panel *ui, const char *label) {
    return take_action(ui, label) != NULL;
}

bool panel_toggle(panel *ui, const char *label, char key, bool *value) {
    rectangle box = take_place(ui, CONTROL_HEIGHT);
    bool pressed = is_pressed(ui, box, label, key);
    *value ^= pressed;
    record_widget(ui, label, box, *value ? "on" : "off");
    canvas_box(ui->sheet, box, 5, control_colour(ui, box));
    canvas_box(ui->sheet, (rectangle){box.x + 6, box.y + 8, 22, 12}, 6, *value ? ACCENT : BACKDROP);
    canvas_box(ui->sheet, (rectangle){box.x + (*value ? 17.0F : 7.0F), box.y + 9, 10, 10}, 5,
               *value ? INK : FAINT_INK);
    rectangle rest = {box.x + 33, box.y, box.width - 33, box.height};
    canvas_text(ui->sheet, show_key(ui, rest, key), (text_style){TEXT_SIZE, INK, 0}, label);
    return pressed;
}

static float slider_share(slider_range range, float value) {
    float share = range.logarithmic ? logf(value / range.low) / logf(range.high / range.low)
                                    : (value - range.low) / (range.high - range.low);
    return clamp(share, 0, 1);
}

static float slider_value(slider_range range, float share) {
    share = clamp(share, 0, 1);
    return range.logarithmic ? range.low * powf(range.high / range.low, share)
                             : range.low + (range.high - range.low) * share;
}

static float action_number(const panel_action *action, slider_range range) {
    char *end = NULL;
    float value = action->value ? strtof(action->value, &end) : NAN;
    if (!end || end == action->value || *end || !(value >= range.low && value <= range.high)) {
        give_up("--set: \"%s\" takes a number from %g to %g", action->label, range.low, range.high);
    }
    return value;
}

bool panel_slider(panel *ui, const char *label, const char *keys, slider_range range, float *value) {
    rectangle box = take_place(ui, 38);
    rectangle track = {box.x + 7, box.y + 27, box.width - 14, 4};
    const panel_action *action = take_action(ui, label);
    bool dragged = (ui->user.held || ui->user.clicked) && contains(box, ui->user.press_x, ui->user.press_y);
    int step = ui->user.key ? (ui->user.key == keys[1]) - (ui->user.key == keys[0]) : 0;
    if (action) {
        *value = action_number(action, range);
    } else if (dragged) {
        *value = slider_value(range, (ui->user.x - track.x) / track.width);
    } else if (step != 0) {
        *value = slider_value(range, (roundf(slider_share(range, *value) * SLIDER_STEPS) + (float)step) /
                                         SLIDER_STEPS);
    }

    char text[64];
    snprintf(text, sizeof text, range.format, (double)*value);
    record_widget(ui, label, box, text);
    rectangle caption =
        show_key(ui, show_key(ui, (rectangle){box.x, box.y, box.width + 4, 18}, keys[1]), keys[0]);
    caption.width -= GAP;
    show_pair(ui, caption, label, text);
    canvas_box(ui->sheet, track, 2, HOVERED);
    track.width *= slider_share(range, *value);
    canvas_box(ui->sheet, track, 2, ACCENT);
    canvas_box(ui->sheet, (rectangle){track.x + track.width - 7, track.y - 5, 14, 14}, 7, INK);
    return action || dragged || step != 0;
}

static bool overlap(rectangle a, rectangle b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

void panel_tag(panel *ui, float x, float y, const char *text) {
    float width = canvas_text_width(ui->sheet, SMALL_SIZE + 1, text, strlen(text)) + 14;
    rectangle box = {x - width / 2, y + 12, width, 20};
    if (overlap(ui->last_tag, box)) {
        box.y = ui->last_tag.y + box.height + 2;
    }
    ui->last_tag = box;
    if (box.x > PANEL_WIDTH) {
        record_widget(ui, text, box, "");
        canvas_box(ui->sheet, box, 5, 0x1B212CC8);
        canvas_text(ui->sheet, box, (text_style){SMALL_SIZE + 1, INK, 0.5F}, text);
    }
}
