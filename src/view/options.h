// The command line.
#ifndef VIEW_OPTIONS_H
#define VIEW_OPTIONS_H

#include "program/arguments.h"
#include "view/viewer.h"

typedef struct screenshot {
    const char *path;
    uint32_t frame;
} screenshot;

typedef struct options {
    arguments args; // holds the arrays below, until arguments_free()
    const scene *shown;
    const char *file;
    screenshot *screenshots; // by ascending frame
    size_t screenshot_count;
    uint32_t benchmark_frames; // or 0
    int width, height;
    bool panel_hidden;
    bool json;
    float orbit[3]; // yaw and pitch in degrees, then distance; NaN leaves the scene's own
    panel_action *actions;
    size_t action_count;
    asset_sources sources;
} options;

// Exits after --help or --version, and with status 2 on bad usage. The result points into `words`.
void options_parse(options *chosen, int count, char **words);

#endif
