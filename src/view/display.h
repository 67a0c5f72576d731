// Where frames go: a window, or a picture with no display at all.
#ifndef VIEW_DISPLAY_H
#define VIEW_DISPLAY_H

#include "view/input.h"

typedef struct display display;

// Both make an OpenGL 3.3 context current, or give_up().
display *display_open_window(const char *title, int width, int height);
display *display_open_hidden(int width, int height);
void display_close(display *screen);

// False once the user has closed the window.
bool display_poll(display *screen, input *user);

// Draw between these two. The framebuffer is multisampled.
void display_begin_frame(display *screen);
void display_end_frame(display *screen);

// Returns once the GPU has finished the latest frame.
void display_wait(display *screen);

// Writes the latest frame as a PNG.
void display_save(display *screen, const char *path);

#endif
