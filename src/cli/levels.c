#include "cli/levels.h"

#include <stdio.h>
#include <string.h>

bool cli_read_level_options(arguments *args, muster_lod_options *options, float *max_error_mm) {
    muster_lod_options_init(options, sizeof *options);
    options->meshes = arguments_values(args, "--mesh");
    options->excluded_meshes = arguments_values(args, "--exclude-mesh");
    options->clips = arguments_values(args, "--clip");
    options->excluded_clips = arguments_values(args, "--exclude-clip");
    return arguments_float(args, "--max-error", 0, 1e9F, max_error_mm);
}

bool cli_read_engine(arguments *args, muster_engine *engine) {
    static const choice choices[] = {{"godot", MUSTER_ENGINE_GODOT},
                                     {"web", MUSTER_ENGINE_WEB},
                                     {"unity", MUSTER_ENGINE_UNITY},
                                     {"unreal", MUSTER_ENGINE_UNREAL},
                                     {0}};
    int chosen = (int)*engine;
    bool ok = arguments_choice(args, "--for", choices, &chosen);
    *engine = (muster_engine)chosen;
    return ok;
}

void cli_print_folder(cli *call, const json_t *result) {
    const char *folder = cli_output(call);
    const char *separator = file_name(folder)[0] ? "/" : "";
    const json_t *files = json_object_get(result, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        cli_print(call, "wrote %s%s%s", folder, separator, json_string_value(json_array_get(files, i)));
    }
}

static bool is_over_visible(const json_t *level) {
    return strcmp(cli_text(level, "measured_over"), "visible") == 0;
}

static void print_level(cli *call, const json_t *level, size_t index, bool moves) {
    char weights[64] = "";
    if (json_object_get(level, "weights")) {
        bool unchanged = !moves || (index == 0 && cli_number(level, "all_frames_max_mm") == 0);
        char cut[32] = "-";
        if (json_object_get(level, "cut")) {
            snprintf(cut, sizeof cut, "%.2f", cli_number(json_object_get(level, "cut"), "motion_rms_mm"));
        }
        snprintf(weights, sizeof weights, " %-7s %7s %7.4f ", unchanged ? "-" : cli_text(level, "weights"),
                 cut, cli_number(level, "screen_height"));
    }
    char moment[256] = "";
    const json_t *worst = json_object_get(level, "worst_frame");
    if (cli_number(level, "motion_max_mm") > 0 && json_is_string(json_object_get(worst, "clip"))) {
        snprintf(moment, sizeof moment, "%.200s at %.2f s", cli_text(worst, "clip"),
                 cli_number(worst, "time"));
    }
    char label[32];
    snprintf(label, sizeof label, json_object_get(level, "file") ? "%zu" : "LOD%zu", index);
    cli_print(call, "%-5s %9.0f %8.0f %5.0f %5.0f %5.0f %4.0f px %7.2f %7.2f %10.2f %7.2f%s%s %s", label,
              cli_number(level, "triangles"), cli_number(level, "vertices"), cli_number(level, "bones"),
              cli_number(level, "influences"), cli_number(level, "draws"), cli_number(level, "good_to_px"),
              cli_number(level, "motion_rms_mm"), cli_number(level, "motion_max_mm"),
              cli_number(level, "all_frames_max_mm"), cli_number(level, "rest_max_mm"),
              is_over_visible(level) ? "*" : " ", weights, moment[0] ? moment : "-");
}

void cli_print_levels(cli *call, const json_t *result) {
    const json_t *levels = json_object_get(result, "levels");
    bool is_chain = json_object_get(json_array_get(levels, 0), "weights") != NULL;
    bool moves = strcmp(cli_text(result, "motion"), "none") != 0;
    cli_print(call, "%s: errors in mm, measured on %.0f frame%s (motion: %s)", cli_text(result, "source"),
              cli_number(result, "measuring_frames"), cli_number(result, "measuring_frames") == 1 ? "" : "s",
              cli_text(result, "motion"));
    cli_print(call,
              "Level Triangles Vertices Bones Infl. Draws Good to     RMS     Max All frames At rest %s "
              "Worst frame",
              is_chain ? " Weights Cut RMS  Switch " : "");
    bool any_over_visible = false;
    for (size_t i = 0; i < json_array_size(levels); i++) {
        print_level(call, json_array_get(levels, i), is_chain ? i : i + 1, moves);
        any_over_visible = any_over_visible || is_over_visible(json_array_get(levels, i));
    }
    if (any_over_visible) {
        cli_print(call, "* millimetres over the surfaces that can be seen");
    }
    for (size_t i = 0; !is_chain && i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        cli_print(call, "%zu: %s, LOD%.0f", i + 1, cli_text(level, "file"), cli_number(level, "level"));
    }
}
