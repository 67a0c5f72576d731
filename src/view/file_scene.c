// muster-view FILE: a character's clips and levels.
#include "view/lineup.h"
#include "view/stage.h"

#include <string.h>

#define SOCKET_PREFIX "attachment."
#define CLIP_ROWS 4   // on a page of the list
#define SHORT_NAME 14 // letters that fit half a row

typedef struct viewer {
    figure figures[LINEUP_MOST];
    uint32_t figure_count;
    uint32_t chosen;
    bool has_original; // the first figure is the file's own mesh, and the rest were built from it
    bool side_by_side;
    bool sockets;
    bool paused;
    uint32_t clip; // the clip count stands for the rest pose
    uint32_t clip_columns;
    float time;
    uint32_t morph;
    float morph_weight;
    bool morph_is_set; // by the slider, in place of the clip
    float spacing;     // between figures, in their own size
    lineup row;
} viewer;

static void add_levels(viewer *view, const muster_asset *asset) {
    for (uint32_t level = 0; level < muster_asset_get_info(asset)->level_count; level++) {
        view->figures[view->figure_count] = (figure){asset, level, view->figure_count};
        view->figure_count++;
    }
}

static uint32_t count_clip_columns(const muster_asset *asset) {
    const muster_clip *clip;
    for (uint32_t i = 0; (clip = muster_asset_clip(asset, i)); i++) {
        if (strlen(clip->name) > SHORT_NAME) {
            return 1;
        }
    }
    return 2;
}

static void start(stage *set, void *state) {
    viewer *view = state;
    const muster_asset *asset = asset_builder_build(set->builder, &(asset_request){.file = set->file});
    add_levels(view, asset);
    view->clip = stage_find_clip(asset, "idle", 0);
    view->clip_columns = count_clip_columns(asset);
    // A character is seldom as wide as its longest side.
    view->spacing = muster_asset_get_info(asset)->joint_count > 0 ? 0.8F : 1.1F;
    stage_look_at(set, asset);
}

static void name_figure(const viewer *view, uint32_t index, char *name, size_t size) {
    if (index == 0 && (view->has_original || view->figure_count == 1)) {
        snprintf(name, size, "Original");
    } else {
        snprintf(name, size, "LOD%u", view->figures[index].level);
    }
}

// Each of these three returns the clip that was picked, or else `picked`.
static uint32_t list_page(stage *set, const viewer *view, uint32_t count, uint32_t picked) {
    uint32_t page = CLIP_ROWS * view->clip_columns;
    uint32_t first = view->clip / page * page;
    for (uint32_t i = 0; i < count; i++) {
        const muster_clip *clip = muster_asset_clip(view->figures[0].asset, i);
        char number[16];
        snprintf(number, sizeof number, "#%u", i);
        const char *name = !clip ? "Rest pose" : clip->name[0] ? clip->name : number;
        bool listed = i >= first && i < first + page;
        if (listed && i % view->clip_columns == 0 && i + 1 < count) {
            panel_row(set->ui, view->clip_columns);
        }
        // --set can name any clip, on this page or not.
        if (listed ? panel_option(set->ui, name, 0, i == view->clip) : panel_unlisted(set->ui, name)) {
            picked = i;
        }
    }
    return picked;
}

static uint32_t turn_page(stage *set, const viewer *view, uint32_t count, uint32_t picked) {
    uint32_t page = CLIP_ROWS * view->clip_columns;
    uint32_t page_count = (count + page - 1) / page;
    if (page_count > 1) {
        panel_row(set->ui, 2);
        if (panel_button(set->ui, "Earlier clips", '[')) {
            picked = (view->clip / page + page_count - 1) % page_count * page;
        }
        if (panel_button(set->ui, "More clips", ']')) {
            picked = (view->clip / page + 1) % page_count * page;
        }
    }
    return picked;
}

static uint32_t step_clip(stage *set, uint32_t count, uint32_t picked) {
    panel_row(set->ui, 2);
    if (panel_button(set->ui, "Previous", 'p')) {
        picked = (picked > 0 ? picked : count) - 1;
    }
    if (panel_button(set->ui, "Next", 'n')) {
        picked = picked + 1 < count ? picked + 1 : 0;
    }
    return picked;
}

static void pick_clip(stage *set, viewer *view, uint32_t count) {
    uint32_t picked = list_page(set, view, count, view->clip);
    picked = turn_page(set, view, count, picked);
    picked = step_clip(set, count, picked);
    if (picked != view->clip) {
        view->clip = picked;
        view->time = 0;
        view->morph_is_set = false;
    }
}

static void control_clip(stage *set, viewer *view) {
    const muster_asset *asset = view->figures[0].asset;
    uint32_t clip_count = muster_asset_get_info(asset)->clip_count;
    if (clip_count == 0) {
        return;
    }
    panel_heading(set->ui, "Clip");
    pick_clip(set, view, clip_count + 1);
    const muster_clip *clip = muster_asset_clip(asset, view->clip);
    float duration = fmaxf(clip ? clip->duration : 0, 1e-6F);
    panel_toggle(set->ui, "Pause", ' ', &view->paused);
    if (!view->paused) {
        view->time = fmodf(view->time + set->seconds, duration);
    }
    view->paused |=
        panel_slider(set->ui, "Time", "<>", (slider_range){0, duration, false, "%.2f s"}, &view->time);
}

// The slider shows the clip's weight until it is moved.
static void control_morph(stage *set, viewer *view) {
    const muster_asset *asset = view->figures[0].asset;
    uint32_t count = muster_asset_get_info(asset)->morph_count;
    if (count == 0) {
        return;
    }
    if (!view->morph_is_set) {
        view->morph_weight = lineup_morph_weights(&view->row, 0)[view->morph];
    }
    panel_heading(set->ui, "Morph");
    const char *name = muster_asset_morph(asset, view->morph)->name;
    view->morph_is_set |= panel_slider(set->ui, name[0] ? name : "Weight", "du",
                                       (slider_range){0, 1, false, "%.2f"}, &view->morph_weight);
    for (uint32_t i = 0; i < view->row.frame.instance_count; i++) {
        lineup_morph_weights(&view->row, i)[view->morph] = view->morph_weight;
    }
    if (count > 1 && panel_button(set->ui, "Next morph", 'm')) {
        view->morph = (view->morph + 1) % count;
        view->morph_is_set = false;
    }
}

// Steps back or forward, so that the row of figures fills the picture as one did.
static void fit_camera(stage *set, const viewer *view) {
    float width =
        view->spacing * (float)view->figure_count * (float)set->area.height / (float)set->area.width;
    float factor = view->side_by_side ? fmaxf(0.76F * width, 1) : 1;
    set->orbit.distance = 1.7F * set->look.unit * factor;
    set->orbit.shadow_reach = 1.8F * set->look.unit * factor;
}

static void control_levels(stage *set, viewer *view) {
    panel_heading(set->ui, "Level");
    if (view->figure_count == 1) {
        if (!is_model_file(set->file)) {
            panel_note(set->ui, "This file was baked with one level.");
        } else if (panel_button(set->ui, "Build levels", 'b')) {
            add_levels(view, asset_builder_build(
                                 set->builder, &(asset_request){.file = set->file, .default_levels = true}));
            view->has_original = true;
        }
        return;
    }
    for (uint32_t i = 0; i < view->figure_count; i++) {
        char name[16];
        name_figure(view, i, name, sizeof name);
        if (i % 2 == 0 && i + 1 < view->figure_count) {
            panel_row(set->ui, 2);
        }
        char key = view->has_original && i == 0 ? 'o' : (char)('0' + view->figures[i].level);
        if (panel_option(set->ui, name, key, i == view->chosen && !view->side_by_side)) {
            view->chosen = i;
            if (view->side_by_side) {
                view->side_by_side = false;
                fit_camera(set, view);
            }
        }
    }
    if (panel_toggle(set->ui, "Side by side", 's', &view->side_by_side)) {
        fit_camera(set, view);
    }
}

static void show_sockets(stage *set, const viewer *view, const muster_asset *asset) {
    const muster_socket *socket;
    for (uint32_t i = 0; (socket = muster_asset_socket(asset, i)); i++) {
        muster_matrix axes = lineup_socket(&view->row, socket);
        renderer_mark(set->gpu, &axes, 0.07F * set->look.unit);
        if (!view->side_by_side) {
            size_t prefix =
                strncmp(socket->key, SOCKET_PREFIX, strlen(SOCKET_PREFIX)) == 0 ? strlen(SOCKET_PREFIX) : 0;
            stage_tag(set, matrix_column(&axes, 3), socket->key + prefix);
        }
    }
}

// In a row across the view, and turned so that the eye sees every figure from the same side.
static muster_matrix place_figure(const stage *set, float across) {
    float offset = set->look.unit * across;
    float turn = -atanf(offset / set->orbit.distance);
    return (muster_matrix){{{cosf(turn), 0, sinf(turn), offset * cosf(set->orbit.yaw)},
                            {0, 1, 0, 0},
                            {-sinf(turn), 0, cosf(turn), -offset * sinf(set->orbit.yaw)}}};
}

static void add_figure(stage *set, viewer *view, uint32_t index) {
    figure shown = view->figures[index];
    float across = (float)index - (float)(view->figure_count - 1) / 2;
    muster_matrix place = place_figure(set, view->side_by_side ? view->spacing * across : 0);
    bool at_rest = view->clip >= muster_asset_get_info(shown.asset)->clip_count;
    lineup_add(&view->row, shown, at_rest ? MUSTER_REST_POSE : view->clip, view->time, place);
    if (view->sockets) {
        show_sockets(set, view, shown.asset);
    }
    if (view->side_by_side) {
        char name[16];
        char caption[48];
        name_figure(view, index, name, sizeof name);
        snprintf(caption, sizeof caption, "%s: %u tris", name,
                 muster_asset_level(shown.asset, shown.level)->triangle_count);
        stage_tag(set, (vec3){place.m[0][3], set->look.ground_height - 0.04F * set->look.unit, place.m[2][3]},
                  caption);
    }
}

static void show_figures(stage *set, const viewer *view) {
    panel_heading(set->ui, "Shown");
    render_cost cost = renderer_cost(&view->row.frame);
    panel_count(set->ui, "Triangles", cost.triangles);
    panel_count(set->ui, "Draw calls", cost.draw_calls);
    if (!view->side_by_side) {
        figure shown = view->figures[view->chosen];
        const muster_level *level = muster_asset_level(shown.asset, shown.level);
        panel_count(set->ui, "Vertices", level->vertex_count);
        panel_count(set->ui, "Bones", level->entry_count);
        panel_value(set->ui, "Shows down to", "%.1f%% of the screen", 100 * level->screen_height);
    }
}

static void step(stage *set, void *state) {
    viewer *view = state;
    panel_value(set->ui, "File", "%s", file_name(set->file));
    control_clip(set, view);
    control_levels(set, view);
    panel_row(set->ui, 2);
    panel_toggle(set->ui, "Wireframe", 'w', &set->look.wireframe);
    panel_toggle(set->ui, "Sockets", 'k', &view->sockets);

    stage_set_views(set);
    lineup_begin(&view->row);
    for (uint32_t i = 0; i < view->figure_count; i++) {
        if (view->side_by_side || i == view->chosen) {
            add_figure(set, view, i);
        }
    }
    show_figures(set, view);
    control_morph(set, view);
    stage_present(set, &view->row.frame);
}

static void stop(void *state) {
    lineup_free(&((viewer *)state)->row);
}

const scene file_scene = {
    .title = "Muster",
    .about = "Drag to orbit, right-drag to pan, and turn the wheel to zoom.",
    .state_size = sizeof(viewer),
    .start = start,
    .step = step,
    .stop = stop,
};
