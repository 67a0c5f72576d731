// What the user did since the last frame.
#ifndef VIEW_INPUT_H
#define VIEW_INPUT_H

#include <stdbool.h>

typedef struct input {
    int width; // of the picture, in pixels
    int height;
    float scale;            // pixels per panel unit
    float x, y;             // the pointer, in panel units from the top left
    float dx, dy;           // how far it moved
    float press_x, press_y; // where a button last went down
    bool clicked;           // the first button went down
    bool held;              // it is down
    bool panning;           // another is down
    float wheel;
    char key; // lower-case ASCII, or 0
} input;

#endif
