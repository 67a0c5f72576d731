// muster-view FILE: a character's clips and levels.
#include "view/dressed_levels.h"
#include "view/sampled_frame.h"

#include <string.h>

#define SOCKET_PREFIX "attachment."
#define CLIP_ROWS 4   // on a page of the list
#define SHORT_NAME 14 // letters that fit half a row

typedef struct file_view {
    asset_level levels[MAX_SAMPLED_INSTANCES];
    uint32_t level_count;
    uint32_t chosen;
    bool has_original; // the first level is the file's own mesh, and the rest were built from it
    bool side_by_side;
    bool sockets;
    bool paused;
    uint32_t clip; // the clip count stands for the rest pose
    uint32_t clip_columns;
    float time;
    uint32_t morph;
    float morph_weight;
    bool morph_is_set; // by the slider, in place of the clip
    float spacing;     // between instances, in their own size
    sampled_frame sampled;
    bool is_wardrobe;
    dressed_levels dressed;
} file_view;

static void add_levels(file_view *view, const muster_asset *asset) {
    for (uint32_t level = 0; level < muster_asset_get_info(asset)->level_count; level++) {
        view->levels[view->level_count] = (asset_level){asset, level, view->level_count};
        view->level_count++;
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

static void start(viewer *app, void *state) {
    file_view *view = state;
    const muster_asset *asset = asset_builder_build(app->builder, &(asset_request){.file = app->file});
    add_levels(view, asset);
    view->is_wardrobe = !is_model_file(app->file) && muster_asset_get_info(asset)->joint_count > 0 &&
                        dressed_levels_init(&view->dressed, app, asset);
    view->clip = viewer_find_clip(asset, "idle", 0);
    view->clip_columns = count_clip_columns(asset);
    // A character is seldom as wide as its longest side.
    view->spacing = muster_asset_get_info(asset)->joint_count > 0 ? 0.8F : 1.1F;
    viewer_look_at(app, asset);
}

static void name_level(const file_view *view, uint32_t index, char *name, size_t size) {
    if (index == 0 && (view->has_original || view->level_count == 1)) {
        snprintf(name, size, "Original");
    } else {
        snprintf(name, size, "LOD%u", view->levels[index].level);
    }
}

// Each of these three returns the clip that was picked, or else `picked`.
static uint32_t list_page(viewer *app, const file_view *view, uint32_t count, uint32_t picked) {
    uint32_t page = CLIP_ROWS * view->clip_columns;
    uint32_t first = view->clip / page * page;
    for (uint32_t i = 0; i < count; i++) {
        const muster_clip *clip = muster_asset_clip(view->levels[0].asset, i);
        char number[16];
        snprintf(number, sizeof number, "#%u", i);
        const char *name = !clip ? "Rest pose" : clip->name[0] ? clip->name : number;
        bool listed = i >= first && i < first + page;
        if (listed && i % view->clip_columns == 0 && i + 1 < count) {
            panel_row(app->ui, view->clip_columns);
        }
        // --set can name any clip, on this page or not.
        if (listed ? panel_option(app->ui, name, 0, i == view->clip) : panel_unlisted(app->ui, name)) {
            picked = i;
        }
    }
    return picked;
}

static uint32_t turn_page(viewer *app, const file_view *view, uint32_t count, uint32_t picked) {
    uint32_t page = CLIP_ROWS * view->clip_columns;
    uint32_t page_count = (count + page - 1) / page;
    if (page_count > 1) {
        panel_row(app->ui, 2);
        if (panel_button(app->ui, "Earlier clips", '[')) {
            picked = (view->clip / page + page_count - 1) % page_count * page;
        }
        if (panel_button(app->ui, "More clips", ']')) {
            picked = (view->clip / page + 1) % page_count * page;
        }
    }
    return picked;
}

static uint32_t step_clip(viewer *app, uint32_t count, uint32_t picked) {
    panel_row(app->ui, 2);
    if (panel_button(app->ui, "Previous", 'p')) {
        picked = (picked > 0 ? picked : count) - 1;
    }
    if (panel_button(app->ui, "Next", 'n')) {
        picked = picked + 1 < count ? picked + 1 : 0;
    }
    return picked;
}

static void pick_clip(viewer *app, file_view *view, uint32_t count) {
    uint32_t picked = list_page(app, view, count, view->clip);
    picked = turn_page(app, view, count, picked);
    picked = step_clip(app, count, picked);
    if (picked != view->clip) {
        view->clip = picked;
        view->time = 0;
        view->morph_is_set = false;
    }
}

static void control_clip(viewer *app, file_view *view) {
    const muster_asset *asset = view->levels[0].asset;
    uint32_t clip_count = muster_asset_get_info(asset)->clip_count;
    if (clip_count == 0) {
        return;
    }
    panel_heading(app->ui, "Clip");
    pick_clip(app, view, clip_count + 1);
    const muster_clip *clip = muster_asset_clip(asset, view->clip);
    float duration = fmaxf(clip ? clip->duration : 0, 1e-6F);
    panel_toggle(app->ui, "Pause", ' ', &view->paused);
    if (!view->paused) {
        view->time = fmodf(view->time + app->seconds, duration);
    }
    view->paused |=
        panel_slider(app->ui, "Time", "<>", (slider_range){0, duration, false, "%.2f s"}, &view->time);
}

// The slider shows the clip's weight until it is moved.
static void control_morph(viewer *app, file_view *view) {
    const muster_asset *asset = view->levels[0].asset;
    uint32_t count = muster_asset_get_info(asset)->morph_count;
    if (count == 0) {
        return;
    }
    if (!view->morph_is_set) {
        view->morph_weight = sampled_frame_morph_weights(&view->sampled, 0)[view->morph];
    }
    panel_heading(app->ui, "Morph");
    const char *name = muster_asset_morph(asset, view->morph)->name;
    view->morph_is_set |= panel_slider(app->ui, name[0] ? name : "Weight", "du",
                                       (slider_range){0, 1, false, "%.2f"}, &view->morph_weight);
    for (uint32_t i = 0; i < view->sampled.frame.instance_count; i++) {
        sampled_frame_morph_weights(&view->sampled, i)[view->morph] = view->morph_weight;
    }
    if (view->is_wardrobe) {
        dressed_levels_hold_morph(&view->dressed, app, view->morph_is_set ? view->morph : MUSTER_NONE,
                                  view->morph_weight);
    }
    if (count > 1 && panel_button(app->ui, "Next morph", 'm')) {
        view->morph = (view->morph + 1) % count;
        view->morph_is_set = false;
    }
}

// Steps back or forward, so that the row of levels fills the picture as one did.
static void fit_camera(viewer *app, const file_view *view) {
    float width = view->spacing * (float)view->level_count * (float)app->area.height / (float)app->area.width;
    float factor = view->side_by_side ? fmaxf(0.76F * width, 1) : 1;
    app->orbit.distance = FRAMING_DISTANCE * app->render.unit * factor;
    app->orbit.shadow_distance = FRAMING_SHADOW_DISTANCE * app->render.unit * factor;
}

static void control_levels(viewer *app, file_view *view) {
    panel_heading(app->ui, "Level");
    if (view->level_count == 1) {
        if (!is_model_file(app->file)) {
            panel_note(app->ui, "This file was baked with one level.");
        } else if (panel_button(app->ui, "Build levels", 'b')) {
            add_levels(view, asset_builder_build(
                                 app->builder, &(asset_request){.file = app->file, .default_levels = true}));
            view->has_original = true;
        }
        return;
    }
    for (uint32_t i = 0; i < view->level_count; i++) {
        char name[16];
        name_level(view, i, name, sizeof name);
        if (i % 2 == 0 && i + 1 < view->level_count) {
            panel_row(app->ui, 2);
        }
        char key = view->has_original && i == 0 ? 'o' : (char)('0' + view->levels[i].level);
        if (panel_option(app->ui, name, key, i == view->chosen && !view->side_by_side)) {
            view->chosen = i;
            if (view->side_by_side) {
                view->side_by_side = false;
                fit_camera(app, view);
            }
        }
    }
    if (panel_toggle(app->ui, "Side by side", 's', &view->side_by_side)) {
        fit_camera(app, view);
    }
}

static void show_sockets(viewer *app, const file_view *view, const muster_asset *asset) {
    const muster_socket *socket;
    for (uint32_t i = 0; (socket = muster_asset_socket(asset, i)); i++) {
        muster_matrix axes = sampled_frame_socket(&view->sampled, socket);
        renderer_mark(app->gpu, &axes, 0.07F * app->render.unit);
        if (!view->side_by_side) {
            size_t prefix =
                strncmp(socket->key, SOCKET_PREFIX, strlen(SOCKET_PREFIX)) == 0 ? strlen(SOCKET_PREFIX) : 0;
            viewer_label(app, matrix_column(&axes, 3), socket->key + prefix);
        }
    }
}

// In a row across the view, and turned so that the camera sees every level from the same side.
static muster_matrix level_transform(const viewer *app, float across) {
    float offset = app->render.unit * across;
    float turn = -atanf(offset / app->orbit.distance);
    return (muster_matrix){{{cosf(turn), 0, sinf(turn), offset * cosf(app->orbit.yaw)},
                            {0, 1, 0, 0},
                            {-sinf(turn), 0, cosf(turn), -offset * sinf(app->orbit.yaw)}}};
}

static void add_instance(viewer *app, file_view *view, uint32_t index) {
    asset_level shown = view->levels[index];
    float across = (float)index - (float)(view->level_count - 1) / 2;
    muster_matrix transform = level_transform(app, view->side_by_side ? view->spacing * across : 0);
    bool at_rest = view->clip >= muster_asset_get_info(shown.asset)->clip_count;
    sampled_frame_add(&view->sampled, shown, at_rest ? MUSTER_REST_POSE : view->clip, view->time, transform);
    if (view->is_wardrobe) {
        float duration = at_rest ? 0 : muster_asset_clip(shown.asset, view->clip)->duration;
        dressed_levels_place(&view->dressed, app, shown.level, &transform,
                             at_rest ? MUSTER_REST_POSE : view->clip,
                             duration > 0 ? view->time / duration : 0);
    }
    if (view->sockets) {
        show_sockets(app, view, shown.asset);
    }
    if (view->side_by_side) {
        char name[16];
        char caption[48];
        name_level(view, index, name, sizeof name);
        snprintf(caption, sizeof caption, view->is_wardrobe ? "%s" : "%s: %u tris", name,
                 muster_asset_level(shown.asset, shown.level)->triangle_count);
        viewer_label(app,
                     (vec3){transform.m[0][3], app->render.ground_height - 0.04F * app->render.unit,
                            transform.m[2][3]},
                     caption);
    }
}

static void show_counts(viewer *app, const file_view *view) {
    panel_heading(app->ui, "Shown");
    render_cost cost = renderer_cost(app->frame, CAMERA_VIEW);
    panel_count(app->ui, "Triangles", cost.triangles);
    panel_count(app->ui, "Draw calls", cost.draw_calls);
    if (!view->side_by_side) {
        asset_level shown = view->levels[view->chosen];
        const muster_level *level = muster_asset_level(shown.asset, shown.level);
        if (!view->is_wardrobe) {
            panel_count(app->ui, "Vertices", level->vertex_count);
        }
        panel_count(app->ui, "Bones", level->entry_count);
        panel_value(app->ui, "Shows down to", "%.1f%% of the screen", 100 * level->screen_height);
    }
}

static void step(viewer *app, void *state) {
    file_view *view = state;
    panel_value(app->ui, "File", "%s", file_name(app->file));
    control_clip(app, view);
    control_levels(app, view);
    panel_row(app->ui, 2);
    panel_toggle(app->ui, "Wireframe", 'w', &app->render.wireframe);
    panel_toggle(app->ui, "Sockets", 'k', &view->sockets);

    if (view->is_wardrobe) {
        dressed_levels_begin(&view->dressed, app);
    }
    viewer_set_views(app);
    sampled_frame_begin(&view->sampled);
    for (uint32_t i = 0; i < view->level_count; i++) {
        if (view->side_by_side || i == view->chosen) {
            add_instance(app, view, i);
        }
    }
    control_morph(app, view);
    if (view->is_wardrobe) {
        dressed_levels_present(app);
    } else {
        viewer_present(app, &view->sampled.frame);
    }
    show_counts(app, view);
}

static void stop(void *state) {
    file_view *view = state;
    sampled_frame_free(&view->sampled);
    wardrobe_panel_free(&view->dressed.controls);
}

const scene file_scene = {
    .title = "Muster",
    .about = "Drag to orbit, right-drag to pan, and turn the wheel to zoom.",
    .state_size = sizeof(file_view),
    .start = start,
    .step = step,
    .stop = stop,
};
