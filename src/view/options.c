#include "view/options.h"

#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 24
#define MAX_FRAME 1000000 // over four hours at 60 Hz
#define MIN_SIDE 16       // pixels
#define MAX_SIDE 8192     // the largest framebuffer that OpenGL 3.3 cards commonly have

static const scene *const demos[] = {&equipment_demo, &lod_demo,  &crowd_demo,
                                     &outfit_demo,    &wrap_demo, &player_demo};

static const option table[] = {
    {"--demo", "NAME", "equipment, lod, crowd, outfit, wrap or player"},
    {"--screenshot", "OUT.png", "draw one frame to a file and exit; this needs no display"},
    {"--frame", "N", "the frame to draw, at a fixed 60 Hz (default: 0); repeat both for more"},
    {"--benchmark", "FRAMES", "time that many frames with no display, and print their medians as JSON"},
    {"--size", "WIDTHxHEIGHT", "in pixels (default: 1280x720)"},
    {"--set", "LABEL[=N][@N]", "press the control with that label, or set its slider, in frame 0 or @N"},
    {"--camera", "YAW,PITCH[,DISTANCE]", "in degrees and metres"},
    {"--no-panel", NULL, "draw the scene alone"},
    {"--json", NULL, "print the panel's labels, values and places for each frame that is drawn"},
    {"--clips", "FILE", "add the clips of another file; may be repeated"},
    {"--socket", "KEY=BONE", "add a socket to your character; may be repeated"},
    {"--controller", "FILE", "a controller for your character"},
    {"--garment", "FILE", "for the wrap demo on your character; may be repeated"},
    BONE_MAP_OPTION,
    OUTSIDE_FILES_OPTION,
    {"--samples", "DIR", "where the guard and his kit are"},
    {"--help", NULL, NULL},
    {"--version", NULL, NULL},
    {0},
};

static void print_help(const arguments *args) {
    puts("Usage: muster-view FILE [OPTIONS]              a glTF, FBX or .muster file\n"
         "       muster-view --demo NAME [FILE] [OPTIONS]  on the sample guard, or on your own character\n");
    arguments_print_help(args, HELP_COLUMN);
    puts("\nDrag to orbit, drag with another button to pan, and zoom with the wheel or - and =. Esc quits.");
}

// Reads digits, and steps past them. -1 if there are none, or if the number is above `most`.
static long read_count(const char **text, long most) {
    if (**text < '0' || **text > '9') {
        return -1;
    }
    char *end;
    long value = strtol(*text, &end, 10);
    *text = end;
    return value <= most ? value : -1;
}

static bool parse_frame(arguments *args, const char *text, uint32_t *frame) {
    const char *rest = text;
    long number = read_count(&rest, MAX_FRAME);
    *frame = (uint32_t)number;
    return (number >= 0 && !*rest) ||
           arguments_refuse(args, "a frame is a number from 0 to %d, not %s", MAX_FRAME, text);
}

static bool read_size(options *chosen) {
    const char *text = arguments_value(&chosen->args, "--size");
    const char *rest = text ? text : "1280x720";
    chosen->width = (int)read_count(&rest, MAX_SIDE);
    rest += *rest == 'x';
    chosen->height = (int)read_count(&rest, MAX_SIDE);
    return (chosen->width >= MIN_SIDE && chosen->height >= MIN_SIDE && !*rest) ||
           arguments_refuse(&chosen->args, "--size takes sides of %d to %d, as in 1280x720, not %s", MIN_SIDE,
                            MAX_SIDE, text);
}

static bool read_camera(options *chosen) {
    const char *text = arguments_value(&chosen->args, "--camera");
    float *orbit = chosen->orbit;
    orbit[0] = orbit[1] = orbit[2] = NAN;
    return !text ||
           (parse_numbers(text, COUNT(chosen->orbit), orbit) >= 2 && fabsf(orbit[1]) < 90 &&
            !(orbit[2] <= 0)) ||
           arguments_refuse(
               &chosen->args,
               "--camera takes a yaw, a pitch under 90 and perhaps a distance, as in 30,10,4, not %s", text);
}

static bool read_actions(options *chosen) {
    arguments *args = &chosen->args;
    muster_strings texts = arguments_values(args, "--set");
    chosen->actions = arguments_allocate(args, texts.count, sizeof *chosen->actions);
    chosen->action_count = texts.count;
    for (size_t i = 0; i < texts.count; i++) {
        const char *text = texts.items[i];
        const char *at = strrchr(text, '@');
        if (at && !parse_frame(args, at + 1, &chosen->actions[i].frame)) {
            return false;
        }
        char *label = arguments_copy(args, text, at ? (size_t)(at - text) : strlen(text));
        char *equals = strrchr(label, '=');
        chosen->actions[i].label = label;
        if (equals) {
            *equals = '\0';
            chosen->actions[i].value = equals + 1;
        }
    }
    return true;
}

static bool read_scene(options *chosen) {
    arguments *args = &chosen->args;
    if (args->operands.count > 1) {
        return arguments_refuse(args, "give one FILE, and not also %s", args->operands.items[1]);
    }
    chosen->file = args->operands.count > 0 ? args->operands.items[0] : NULL;
    const char *name = arguments_value(args, "--demo");
    if (!name) {
        chosen->shown = &file_scene;
        return chosen->file || arguments_refuse(args, "give a FILE, or --demo NAME");
    }
    for (size_t i = 0; i < COUNT(demos); i++) {
        if (strcmp(demos[i]->name, name) == 0) {
            chosen->shown = demos[i];
            return true;
        }
    }
    return arguments_refuse(args, "the demos are equipment, lod, crowd, outfit, wrap and player, not %s",
                            name);
}

static bool read_screenshots(options *chosen) {
    arguments *args = &chosen->args;
    muster_strings paths = arguments_values(args, "--screenshot");
    muster_strings frames = arguments_values(args, "--frame");
    if (frames.count != paths.count && (frames.count > 0 || paths.count > 1)) {
        return arguments_refuse(args, "give one --frame for each --screenshot");
    }
    screenshot *shots = chosen->screenshots = arguments_allocate(args, paths.count, sizeof *shots);
    chosen->screenshot_count = paths.count;
    for (size_t i = 0; i < paths.count; i++) {
        shots[i].path = paths.items[i];
        if (i < frames.count && !parse_frame(args, frames.items[i], &shots[i].frame)) {
            return false;
        }
        // This also keeps a slip of the hand from overwriting a model.
        if (!has_extension(shots[i].path, ".png")) {
            return arguments_refuse(args, "--screenshot takes a name that ends in .png, not %s",
                                    shots[i].path);
        }
        if (i > 0 && shots[i].frame <= shots[i - 1].frame) {
            return arguments_refuse(args, "frames must ascend, and do not at %s", shots[i].path);
        }
    }
    for (size_t i = 0; paths.count > 0 && i < chosen->action_count; i++) {
        if (chosen->actions[i].frame > shots[paths.count - 1].frame) {
            return arguments_refuse(args, "the last --frame comes before that of --set %s",
                                    chosen->actions[i].label);
        }
    }
    return true;
}

static bool read_benchmark(options *chosen) {
    arguments *args = &chosen->args;
    const char *text = arguments_value(args, "--benchmark");
    const char *rest = text;
    long count = text ? read_count(&rest, MAX_FRAME) : 0;
    chosen->benchmark_frames = (uint32_t)count;
    if (text && (count < 1 || *rest)) {
        return arguments_refuse(args, "--benchmark takes a number of frames from 1 to %d, not %s", MAX_FRAME,
                                text);
    }
    return !text || chosen->screenshot_count == 0 ||
           arguments_refuse(args, "give --benchmark or --screenshot, not both");
}

static bool read_options(options *chosen) {
    arguments *args = &chosen->args;
    chosen->panel_hidden = arguments_has(args, "--no-panel") || arguments_has(args, "--benchmark");
    chosen->json = arguments_has(args, "--json") && !arguments_has(args, "--benchmark");
    chosen->sources.samples = arguments_value(args, "--samples");
    chosen->sources.load = arguments_load_options(args);
    chosen->sources.garments = arguments_values(args, "--garment");
    return read_size(chosen) && read_camera(chosen) && read_actions(chosen) &&
           arguments_bake_options(args, &chosen->sources.bake) && read_scene(chosen) &&
           read_screenshots(chosen) && read_benchmark(chosen);
}

void options_parse(options *chosen, int count, char **words) {
    *chosen = (options){.args.tables = {table}};
    arguments *args = &chosen->args;
    bool parsed = arguments_parse(args, count - 1, words + 1);
    int status = 0;
    if (arguments_has(args, "--help")) {
        print_help(args);
    } else if (arguments_has(args, "--version")) {
        printf("muster-view %s\n", muster_version());
    } else if (parsed && read_options(chosen)) {
        return;
    } else {
        bool is_question = strchr(args->problem, '\0')[-1] == '?';
        fprintf(stderr, "muster-view: %s%s muster-view --help\n", args->problem,
                is_question ? " See" : "; see");
        status = 2;
    }
    arguments_free(args);
    exit(status);
}
